#include "ui/session/run/uniformity.h"

namespace irstep::ui {
namespace {

constexpr std::size_t answersKept = 16;

std::optional<std::uint32_t> lineOf(const QJsonObject& object) {
  const int line = object["line"].toInt();
  return line > 0 ? std::optional<std::uint32_t>(line - 1) : std::nullopt;
}

Uniformity uniformityOf(const QJsonObject& row) {
  if (row["uniform"].toBool())
    return Uniformity::Uniform;
  return row["verdict"].toString() == "divergent" ? Uniformity::Divergent : Uniformity::NotKnown;
}

ValueTable tableOf(const Process::Exit& exit) {
  ValueTable table;
  if (!exit.succeeded()) {
    table.problem = exit.complaint();
    return table;
  }
  for (const QJsonObject& row : exit.rows()) {
    ValueFacts value{row["value"].toString(), lineOf(row), row["type"].toString(),
                     row["bank"].toString(), uniformityOf(row)};
    if (const QJsonObject cause = row["because"].toObject(); !cause.isEmpty())
      value.cause = {cause["kind"].toString(), cause["value"].toString(), lineOf(cause),
                     cause["reason"].toString()};
    table.add(std::move(value));
  }
  return table;
}

} // namespace

QString nameOf(Uniformity uniformity) {
  if (uniformity == Uniformity::NotKnown)
    return QObject::tr("not known to be uniform");
  return uniformity == Uniformity::Uniform ? QObject::tr("uniform") : QObject::tr("divergent");
}

void ValueTable::add(ValueFacts value) {
  indexes_.insert(value.name, values.size());
  values.push_back(std::move(value));
}

const ValueFacts* ValueTable::find(const QString& name) const {
  const auto found = indexes_.find(name);
  return found == indexes_.end() ? nullptr : &values[*found];
}

std::vector<const ValueFacts*> ValueTable::chainFrom(const QString& name) const {
  std::vector<const ValueFacts*> chain;
  for (const ValueFacts* value = find(name); value && chain.size() < values.size();
       value = value->cause ? find(value->cause->value) : nullptr)
    chain.push_back(value);
  return chain;
}

std::shared_ptr<const ValueTable> UniformityQuery::ask(const Recorded& recorded,
                                                       Position position) {
  if (trace_.lock() != recorded.trace) {
    cancel();
    answers_.clear();
    trace_ = recorded.trace;
  }
  for (const auto& [place, table] : answers_)
    if (place == position) {
      cancel();
      return table;
    }
  if (isBusy() && asked_ == position)
    return nullptr;
  asked_ = position;
  process_.start(recorded.query(recorder_, position.unit,
                                {"uniformity", QString("--step=%1").arg(position.step)}),
                 std::bind_front(&UniformityQuery::finish, this));
  return nullptr;
}

void UniformityQuery::finish(const Process::Exit& exit) {
  answers_.emplace_front(asked_, std::make_shared<const ValueTable>(tableOf(exit)));
  if (answers_.size() > answersKept)
    answers_.pop_back();
  emit answered();
}

} // namespace irstep::ui
