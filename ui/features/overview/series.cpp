#include "ui/features/overview/series.h"

#include <map>

namespace irstep::ui {
namespace {

using Color = Theme::Color;

constexpr QLatin1String unassigned("unassigned");

Color colorOf(const QString& name, qsizetype index) {
  static const QHash<QString, Color> banks{{"SGPR", Color::BankScalar},
                                           {"VGPR", Color::BankVector},
                                           {"AGPR", Color::BankAccumulator},
                                           {unassigned, Color::Faint}};
  constexpr std::array others{Color::BankScalar, Color::BankVector, Color::BankMask,
                              Color::BankAccumulator, Color::Changed};
  return banks.value(name, others.at(index % others.size()));
}

/// The classes after one step, by name.
using Classes = QHash<QString, QJsonObject>;

Series seriesOf(const QString& name, Series::Kind kind, std::span<const Classes* const> states) {
  Series series{name, kind};
  const Classes* before = nullptr;
  for (const Classes* state : states) {
    std::optional<Series::Sample>& sample = series.samples.emplace_back();
    const QJsonObject row = state ? state->value(name) : QJsonObject();
    const int line = row["line"].toInt();
    const QJsonValue value = row[kind == Series::Kind::Live ? "live" : "used"];
    // A class that is not listed has no live register.
    const bool isZero = state && kind == Series::Kind::Live && name != unassigned;
    if (value.isDouble() || isZero)
      sample = {value.toInt(), line > 0 ? std::optional<std::uint32_t>(line - 1) : std::nullopt,
                name == unassigned || !before || !before->contains(unassigned)};
    before = state;
  }
  return series;
}

} // namespace

int Series::riseAt(std::size_t point) const {
  const auto& here = samples[point];
  const auto& before = samples[point == 0 ? 0 : point - 1];
  return here && before && here->comparable ? here->value - before->value : 0;
}

std::vector<std::size_t> Series::largest(int direction, std::size_t count) const {
  std::vector<std::size_t> points;
  for (std::size_t point = 0; point < samples.size(); ++point)
    if (riseAt(point) * direction > 0)
      points.push_back(point);
  std::ranges::sort(
      points, {}, [&](std::size_t point) { return std::pair(-riseAt(point) * direction, point); });
  points.resize(std::min(points.size(), count));
  return points;
}

Series sizeSeries(const Profile& profile) {
  Series series{QObject::tr("Instructions")};
  std::optional<trace::Language> before;
  for (const Profile::Point& point : profile.points)
    series.samples.emplace_back(Series::Sample{
        point.instructions, {}, std::exchange(before, point.language) == point.language});
  return series;
}

std::vector<Series> pressureSeries(const Profile& profile, const QList<QJsonObject>& rows) {
  std::map<trace::StepNumber, Classes> steps;
  QStringList names;
  for (const QJsonObject& row : rows) {
    const QString name = row["class"].toString();
    steps[row["step"].toInt()].insert(name, row);
    if (!names.contains(name))
      names.push_back(name);
  }
  if (names.removeOne(unassigned))
    names.push_back(unassigned);
  std::vector<const Classes*> states;
  for (const Profile::Point& point : profile.points) {
    const auto next = steps.upper_bound(point.step);
    const bool measured = point.language == trace::Language::Mir && next != steps.begin();
    states.push_back(measured ? &std::prev(next)->second : nullptr);
  }
  std::vector<Series> all;
  for (const QString& name : names)
    for (const Series::Kind kind : {Series::Kind::Live, Series::Kind::Used}) {
      Series series = seriesOf(name, kind, states);
      series.color = colorOf(name, names.indexOf(name));
      if (kind == Series::Kind::Used)
        series.name = QObject::tr("%1 used").arg(name);
      if (std::ranges::any_of(series.samples, [](const auto& each) { return each.has_value(); }))
        all.push_back(std::move(series));
    }
  return all;
}

QString withSign(int number) {
  return number < 0 ? u'−' + QString::number(-number)
                    : (number > 0 ? "+" : "") + QString::number(number);
}

} // namespace irstep::ui
