#include "ui/features/lists/function_model.h"

#include "ui/session/run/notice.h"
#include "ui/session/view/demangle.h"

namespace irstep::ui {

void FunctionModel::update(bool showLibrary) {
  showLibrary_ = showLibrary;
  const auto& trace = selection_.trace();
  // Views may ask for a row while it is being removed.
  if (!trace || (trace_ && trace->units().size() < trace_->units().size()))
    setIds({});
  if (!trace)
    titles_.clear();
  trace_ = trace;
  refilter();
}

void FunctionModel::refilter() {
  std::vector<std::uint32_t> ids;
  const std::size_t count = trace_ && !trace_->steps().empty() ? trace_->units().size() : 0;
  const Library& library = selection_.library();
  libraryCount_ = 0;
  for (std::uint32_t id = 0; id < count; ++id) {
    const auto unit = trace::UnitId(id);
    const trace::Step& last = trace_->steps().back();
    libraryCount_ += int(library.has(unit));
    const bool isListed = showLibrary_ || !library.has(unit) || unit == selection_.unit() ||
                          (last.failed && last.unit == unit);
    if (filterWords().isEmpty() ? isListed
                                : matches(titleOf(id) + ' ' + toQString(trace_->unit(unit).name)))
      ids.push_back(id);
  }
  setIds(ids);
}

const QString& FunctionModel::titleOf(std::uint32_t id) const {
  const std::string& symbol = trace_->units()[id].name;
  const auto [entry, isNew] = titles_.try_emplace(symbol);
  if (isNew)
    entry->second = id == 0 ? QObject::tr("Globals and declarations") : demangle(symbol);
  return entry->second;
}

ListRow FunctionModel::rowFor(std::uint32_t id) const {
  const trace::Unit& unit = trace_->units()[id];
  ListRow row{.title = titleOf(id),
              .dimmed = id == 0 || selection_.library().has(trace::UnitId(id))};
  QStringList tip{row.title};
  if (id != 0 && row.title != toQString(unit.name)) {
    tip << toQString(unit.name);
    row.title = briefName(row.title);
    // The parameters tell overloads apart, where there is room.
    if (titleOf(id).startsWith(row.title + '('))
      row.detail = titleOf(id).mid(row.title.size());
  }
  const auto mark = [&](const QString& word, Theme::Color color, const QString& sentence,
                        trace::StepNumber step) {
    row.badges.push_back({word, color, true});
    tip << sentence.arg(step).arg(toQString(trace_->steps()[step].pass));
  };
  if (!unit.revisions.empty() && id != 0) {
    if (const trace::Revision& first = unit.revisions.front(); first.step != 0)
      mark(QObject::tr("created"), Theme::Color::Added, QObject::tr("Created at step %1 by %2"),
           first.step);
    if (const trace::Revision& last = unit.revisions.back(); !last.exists)
      mark(QObject::tr("deleted"), Theme::Color::Removed, QObject::tr("Deleted at step %1 by %2"),
           last.step);
  }
  if (const trace::Step& last = trace_->steps().back();
      last.failed && last.unit == trace::UnitId(id))
    mark(QObject::tr("failed"), Theme::Color::Error, QObject::tr("Step %1, %2, failed on it"),
         trace_->steps().size() - 1);
  const auto changes = std::ranges::count_if(unit.revisions, [](const trace::Revision& revision) {
    return revision.changed && revision.step != 0;
  });
  if (changes != 0)
    row.badges.push_back({QString::number(changes)});
  tip << QObject::tr("Steps that change it: %1").arg(changes);
  row.toolTip = tip.join('\n');
  return row;
}

} // namespace irstep::ui
