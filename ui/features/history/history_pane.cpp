#include "ui/features/history/history_pane.h"

#include "core/diff/history.h"
#include "ui/base/widgets.h"
#include "ui/features/history/event_list.h"
#include "ui/session/view/comparison.h"

namespace irstep::ui {
namespace {

using Color = Theme::Color;
using diff::EventKind;

QString invitation() {
  return QObject::tr("Select a line to see which passes created, changed and removed it.");
}

EventRow rowOf(trace::UnitId unit, const diff::Event& event) {
  EventRow row{.unit = unit,
               .step = event.step,
               .line = SelectedLine{event.side, event.line},
               .code = toQString(event.text)};
  const auto describe = [&row](const QString& what, Color color, const QString& explanation = {}) {
    row.what = what;
    row.color = color;
    row.explanation = explanation;
  };
  switch (event.kind) {
  case EventKind::Input:
    describe(QObject::tr("in the input"), Color::Muted);
    break;
  case EventKind::Created:
    describe(QObject::tr("+ created"), Color::Added);
    break;
  case EventKind::TranslatedIn:
    describe(QObject::tr("+ translated"), Color::Added,
             QObject::tr("The function changed language here. What this came from is not known."));
    break;
  case EventKind::Changed:
    describe(QObject::tr("~ changed"), Color::Changed);
    break;
  case EventKind::Moved:
    describe(QObject::tr("↕ moved"), Color::Moved);
    break;
  case EventKind::MovedAndChanged:
    describe(QObject::tr("↕ moved and changed"), Color::Moved);
    break;
  case EventKind::Removed:
    describe(QObject::tr("− removed"), Color::Removed);
    break;
  case EventKind::TranslatedOut:
    describe(QObject::tr("translated away"), Color::Muted,
             QObject::tr("The function changed language here. What became of this is not known."));
    break;
  }
  if (event.byContent)
    describe(QObject::tr("%1 (by likeness)").arg(row.what), row.color,
             QObject::tr("The pass made a new instruction. It is taken for the same because it "
                         "reads alike."));
  return row;
}

std::vector<EventRow> rowsOf(trace::UnitId unit, const diff::History& history) {
  std::vector<EventRow> rows;
  rows.reserve(history.events.size() + 1);
  for (const diff::Event& event : history.events)
    rows.push_back(rowOf(unit, event));
  if (const auto& successor = history.replacedBy) {
    // A constant has no line to go to, so its row stays with the one that was replaced.
    std::optional<SelectedLine> line;
    if (successor->line)
      line = SelectedLine{Side::After, *successor->line};
    else if (rows.back().step == successor->step)
      line = rows.back().line;
    rows.push_back({unit, successor->step, line, QObject::tr("→ replaced by"), Color::Accent,
                    toQString(successor->text)});
  }
  return rows;
}

} // namespace

HistoryPane::HistoryPane(Selection& selection, Theme& theme, QWidget* parent)
    : QWidget(parent), selection_(selection), list_(new EventList(selection, theme)) {
  layOutColumn(*this, {list_});
  list_->setObjectName("historyList");
  list_->hideColumn(EventList::FunctionColumn);
  setFocusProxy(list_);

  // A step drops the selected line, and the diff view then finds it again: wait for that.
  delay_.setSingleShot(true);
  delay_.setInterval(60);
  connect(&delay_, &QTimer::timeout, this, &HistoryPane::refresh);
  for (const auto signal :
       {&Selection::lineChanged, &Selection::positionChanged, &Selection::hideDebugChanged})
    connect(&selection, signal, this, [this] {
      jobs_.cancel();
      delay_.start();
    });
  connect(&selection, &Selection::traceChanged, this, [this] { list_->setMessage(invitation()); });
  connect(&selection, &Selection::traceGrew, this, [this] {
    if (!jobs_.isBusy() && !delay_.isActive())
      delay_.start();
  });
  connect(&jobs_, &Jobs::failed, list_, &EventList::setMessage);
}

void HistoryPane::showEvent(QShowEvent* /*event*/) {
  refresh();
}

void HistoryPane::refresh() {
  if (!isVisible())
    return;
  const auto line = selection_.line();
  if (!selection_.isValid() || !line) {
    list_->setMessage(invitation());
    return;
  }
  if (list_->topLevelItemCount() == 0)
    list_->setMessage(tr("Following the line…"));
  jobs_.run(
      [trace = selection_.trace(), unit = *selection_.unit(), step = selection_.stepOn(line->side),
       line = line->line,
       options = diff::Options{selection_.hideDebug()}](const std::stop_token& stop) {
        const auto history = diff::historyOf(*trace, unit, step, line, options, stop);
        return history ? rowsOf(unit, *history) : std::vector<EventRow>();
      },
      [this](std::vector<EventRow> rows) { list_->setRows(std::move(rows)); });
}

} // namespace irstep::ui
