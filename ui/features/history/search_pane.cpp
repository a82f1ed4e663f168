#include "ui/features/history/search_pane.h"

#include "core/diff/history.h"
#include "ui/base/widgets.h"
#include "ui/features/history/event_list.h"
#include "ui/session/view/comparison.h"

#include <QComboBox>

namespace irstep::ui {
namespace {

enum Scope { ThisFunction, AllFunctions };

EventRow rowOfHit(const diff::Hit& hit) {
  EventRow row{.unit = hit.unit,
               .step = hit.step,
               .line = SelectedLine{hit.appeared ? Side::After : Side::Before, hit.line},
               .what = hit.appeared ? QObject::tr("+ appears") : QObject::tr("− disappears"),
               .color = hit.appeared ? Theme::Color::Added : Theme::Color::Removed,
               .code = toQString(hit.text)};
  if (hit.step == 0) {
    row.what = QObject::tr("in the input");
    row.color = Theme::Color::Muted;
  }
  return row;
}

} // namespace

SearchPane::SearchPane(Selection& selection, Theme& theme, QWidget* parent)
    : QWidget(parent), selection_(selection),
      field_(withName("searchField",
                      makeFilter(theme.icon("search"), tr("Text to look for in every step")))),
      matchCase_(makeTool(theme.icon("type"), tr("Match case"))), scope_(new QComboBox),
      count_(makeLabel("muted")), list_(new EventList(selection, theme)) {
  field_->setFixedWidth(380);
  matchCase_->setCheckable(true);
  scope_->setObjectName("searchScope");
  scope_->addItems({tr("This function"), tr("All functions")});
  list_->setObjectName("searchList");
  setFocusProxy(field_);
  layOutColumn(*this, {makeRow("bar", {field_, matchCase_, scope_, count_}, count_), list_}, list_);

  delay_.setSingleShot(true);
  delay_.setInterval(200);
  connect(&delay_, &QTimer::timeout, this, &SearchPane::refresh);
  connect(field_, &QLineEdit::textEdited, this, &SearchPane::restart);
  connect(field_, &QLineEdit::returnPressed, this, &SearchPane::refresh);
  connect(matchCase_, &QToolButton::toggled, this, &SearchPane::restart);
  connect(scope_, &QComboBox::currentIndexChanged, this, &SearchPane::restart);
  connect(&selection, &Selection::traceChanged, this, &SearchPane::restart);
  connect(&selection, &Selection::unitChanged, this, [this] {
    if (scope_->currentIndex() == ThisFunction)
      restart();
  });
  connect(&selection, &Selection::traceGrew, this, [this] {
    stale_ = true;
    if (!jobs_.isBusy() && !delay_.isActive())
      delay_.start();
  });
  connect(&jobs_, &Jobs::failed, list_, &EventList::setMessage);
  restart();
}

void SearchPane::search(const QString& text) {
  field_->setFocus();
  if (!text.isEmpty()) {
    field_->setText(text);
    restart();
    refresh();
  }
  field_->selectAll();
}

void SearchPane::showEvent(QShowEvent* /*event*/) {
  refresh();
}

void SearchPane::restart() {
  jobs_.cancel();
  stale_ = true;
  count_->clear();
  list_->setMessage(field_->text().isEmpty() || !selection_.trace()
                        ? tr("Find the steps at which some text first appears, or is gone.")
                        : tr("Searching…"));
  delay_.start();
}

void SearchPane::refresh() {
  if (!stale_ || !isVisible() || field_->text().isEmpty() || !selection_.trace())
    return;
  stale_ = false;
  diff::Query query{.text = field_->text().toStdString(), .ignoreCase = !matchCase_->isChecked()};
  if (scope_->currentIndex() == ThisFunction && selection_.isValid())
    query.unit = selection_.unit();
  jobs_.run(
      [trace = selection_.trace(), query](const std::stop_token& stop) {
        return diff::search(*trace, query, stop);
      },
      [this, query](const std::optional<std::vector<diff::Hit>>& hits) {
        std::vector<EventRow> rows;
        std::ranges::transform(*hits, std::back_inserter(rows), rowOfHit);
        count_->setText(
            (rows.size() >= query.limit ? tr("The first %1") : tr("%1 found")).arg(rows.size()));
        list_->setColumnHidden(EventList::FunctionColumn, query.unit.has_value());
        if (rows.empty())
          list_->setMessage(query.unit ? tr("No step of this function has that text.")
                                       : tr("No step has that text."));
        else
          list_->setRows(std::move(rows));
        if (stale_)
          delay_.start();
      });
}

} // namespace irstep::ui
