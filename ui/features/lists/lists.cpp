#include "ui/features/lists/lists.h"

#include "ui/features/lists/function_model.h"
#include "ui/features/lists/pass_model.h"

#include <QLineEdit>
#include <QListView>
#include <QLocale>
#include <QMenu>
#include <QMouseEvent>
#include <QToolButton>

namespace irstep::ui {
namespace {

/// A right click names a step to compare the selected one against, so it must not select.
class RightClickFilter : public QObject {
public:
  using QObject::QObject;

  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    return event->type() == QEvent::MouseButtonPress &&
           static_cast<QMouseEvent*>(event)->button() == Qt::RightButton;
  }
};

} // namespace

FunctionList::FunctionList(Selection& selection, Theme& theme, QWidget* parent)
    : FunctionList(selection, new FunctionModel(selection), theme, parent) {}

FunctionList::FunctionList(Selection& selection, FunctionModel* model, Theme& theme,
                           QWidget* parent)
    : FilteredList(tr("Functions"), model, theme, parent), selection_(selection), model_(model),
      library_(new QToolButton) {
  setObjectName("functions");
  library_->setProperty("role", "small");
  library_->setCheckable(true);
  library_->setFocusPolicy(Qt::TabFocus);
  library_->setToolTip(
      tr("Show the functions of libraries and of irstep’s headers. The filter always finds them."));
  addTool(library_);
  library_->hide();
  connect(library_, &QToolButton::toggled, this, [this] {
    refresh();
    reveal();
  });
  connect(&selection_, &Selection::traceGrew, this, &FunctionList::refresh);
  for (const auto signal : {&Selection::traceChanged, &Selection::unitChanged})
    connect(&selection_, signal, this, [this] {
      refresh();
      reveal();
    });
  connect(this, &FilteredList::chosen, this, &FunctionList::choose);
  connect(this, &FilteredList::filtered, this, &FunctionList::refresh);
}

void FunctionList::refresh() {
  const auto& trace = selection_.trace();
  change([&] { model_->update(library_->isChecked()); },
         selection_.unit() ? std::optional(std::uint32_t(*selection_.unit())) : std::nullopt);
  library_->setVisible(model_->libraryCount() != 0 && field().text().isEmpty());
  library_->setText(tr("+%L1 from libraries").arg(model_->libraryCount()));
  if (!trace || trace->steps().empty())
    return setSummary({});
  const qsizetype all = qsizetype(trace->units().size()) - 1;
  const qsizetype shown = model_->rowCount() - (model_->indexOf(0).isValid() ? 1 : 0);
  setSummary(field().text().isEmpty() ? QLocale().toString(all - model_->libraryCount())
                                      : tr("%L1 of %L2").arg(shown).arg(all));
}

void FunctionList::choose(std::uint32_t id) {
  const auto unit = trace::UnitId(id);
  if (selection_.isValid() && unit != selection_.unit())
    selection_.goTo(
        unit, stepForUnit(*selection_.trace(), {*selection_.unit(), selection_.step()}, unit));
}

void FunctionList::turn(Direction direction) {
  if (!selection_.isValid())
    return;
  const std::vector<std::uint32_t>& ids = model_->ids();
  const auto [lower, upper] = std::ranges::equal_range(ids, std::uint32_t(*selection_.unit()));
  if (direction == Direction::Forward && upper != ids.end())
    choose(*upper);
  else if (direction == Direction::Back && lower != ids.begin())
    choose(*std::prev(lower));
}

PassList::PassList(Selection& selection, Theme& theme, QWidget* parent)
    : PassList(selection, new PassModel(selection), theme, parent) {}

PassList::PassList(Selection& selection, PassModel* model, Theme& theme, QWidget* parent)
    : FilteredList(tr("Passes"), model, theme, parent), selection_(selection), model_(model) {
  setObjectName("passes");
  view().setContextMenuPolicy(Qt::CustomContextMenu);
  view().viewport()->installEventFilter(new RightClickFilter(this));
  connect(&view(), &QWidget::customContextMenuRequested, this, &PassList::showMenu);
  connect(&selection_, &Selection::traceChanged, this, [this] { refresh(false); });
  for (const auto signal : {&Selection::traceGrew, &Selection::hideDebugChanged})
    connect(&selection_, signal, this, [this] { refresh(true); });
  connect(&selection_, &Selection::positionChanged, this, [this] {
    refresh(true);
    reveal();
  });
  connect(this, &FilteredList::chosen, &selection_, &Selection::setStep);
}

void PassList::setMarker(std::function<void(Position, ListRow&)> marker) {
  model_->setMarker(std::move(marker));
}

void PassList::setShowUnchanged(bool show) {
  change([&] { model_->setShowUnchanged(show); }, selection_.step());
  reveal();
}

void PassList::refresh(bool sameRun) {
  change([&] { model_->update(sameRun); }, selection_.step());
  setSummary(selection_.isValid()
                 ? tr("%1 of %2 changed it").arg(model_->changeCount()).arg(model_->passCount())
                 : QString());
}

void PassList::showMenu(const QPoint& point) {
  const QModelIndex index = view().indexAt(point);
  if (!index.isValid())
    return;
  const trace::StepNumber step = model_->ids()[index.row()];
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addAction(tr("Compare Against Step %1").arg(step), this,
                  [this, step] { selection_.setAgainst(step); });
  if (selection_.against())
    menu->addAction(tr("Stop Comparing"), this, [this] { selection_.setAgainst({}); });
  emit menuOpening(*menu, step);
  menu->popup(view().viewport()->mapToGlobal(point));
}

} // namespace irstep::ui
