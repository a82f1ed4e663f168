#include "ui/features/decisions/decision_list.h"

#include "ui/base/widgets.h"
#include "ui/features/decisions/fitting_bar.h"
#include "ui/session/run/notice.h"

#include <QApplication>
#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QLineEdit>
#include <QListView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QToolButton>

#include <map>

namespace irstep::ui {

using Color = Theme::Color;

class DecisionList::Model : public QAbstractListModel {
public:
  using QAbstractListModel::QAbstractListModel;

  [[nodiscard]] const StepDecisions* decisions() const { return decisions_.get(); }
  [[nodiscard]] const std::vector<std::uint32_t>& rows() const { return rows_; }

  void setDecisions(std::shared_ptr<const StepDecisions> decisions) {
    setRows({});
    decisions_ = std::move(decisions);
  }

  void setRows(std::vector<std::uint32_t> rows) {
    beginResetModel();
    rows_ = std::move(rows);
    endResetModel();
  }

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : int(rows_.size());
  }

  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
    if (!index.isValid() || role != Qt::DisplayRole)
      return {};
    return toQString(decisions_->at(rows_[index.row()]).reason);
  }

private:
  std::shared_ptr<const StepDecisions> decisions_;
  std::vector<std::uint32_t> rows_;
};

/// The reason, and after it as much of the instruction as fits.
class DecisionList::Delegate : public QStyledItemDelegate {
public:
  Delegate(DecisionList& list, const Theme& theme)
      : QStyledItemDelegate(&list), list_(list), model_(*list.model_), theme_(theme) {}

  [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option,
                               const QModelIndex& /*index*/) const override {
    return {0, option.fontMetrics.height() + 3};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const std::uint32_t row = model_.rows()[index.row()];
    const trace::Decision& decision = model_.decisions()->at(row);
    painter->save();
    if (option.state & (QStyle::State_Selected | QStyle::State_MouseOver))
      painter->fillRect(
          option.rect,
          theme_.color(option.state & QStyle::State_Selected ? Color::Selection : Color::Hover));
    if ((option.state & QStyle::State_Selected) && option.widget->hasFocus())
      painter->fillRect(QRect(0, option.rect.top(), 2, option.rect.height()),
                        theme_.color(Color::Accent));
    QRect room = option.rect.adjusted(28, 0, -6, 0);
    const bool isRoutine = model_.decisions()->isRoutine(row);
    const OutcomeLook look = lookOf(decision.outcome);
    theme_.icon(look.icon, isRoutine ? Color::Muted : look.color)
        .paint(painter, QRect(9, room.top(), 13, room.height()));
    const auto draw = [&](const QString& text, Color color, Qt::Alignment edge) {
      const QString shown = painter->fontMetrics().elidedText(text, Qt::ElideRight, room.width());
      painter->setPen(theme_.color(color));
      painter->drawText(room, int(edge | Qt::AlignVCenter) | Qt::TextSingleLine, shown);
      const int used = painter->fontMetrics().horizontalAdvance(shown) + 10;
      room.adjust(edge == Qt::AlignLeft ? used : 0, 0, edge == Qt::AlignLeft ? 0 : -used, 0);
    };
    if (decision.remark)
      draw("LLVM", Color::Muted, Qt::AlignRight);
    if (list_.laterFoldOf(row))
      draw(tr("folded later"), Color::Success, Qt::AlignRight);
    draw(toQString(decision.reason).simplified(), isRoutine ? Color::Muted : Color::Text,
         Qt::AlignLeft);
    QFont code = theme_.codeFont();
    code.setPointSizeF(option.font.pointSizeF() * 0.88);
    painter->setFont(code);
    if (room.width() > 80)
      draw(model_.decisions()->instructionOf(row), Color::Muted, Qt::AlignLeft);
    painter->restore();
  }

private:
  const DecisionList& list_;
  const Model& model_;
  const Theme& theme_;
};

DecisionList::DecisionList(Theme& theme, QWidget* parent)
    : QFrame(parent), model_(new Model(this)),
      bar_(new FittingBar([this](bool isBrief) { showCounts(isBrief); })),
      routine_(new QToolButton), rule_(new QComboBox), text_(new QLineEdit),
      noMatch_(makeLabel("muted", tr("Nothing matches."))), view_(new QListView) {
  setProperty("role", "page");
  bar_->layout()->setContentsMargins(4, 0, 4, 0);
  bar_->layout()->setSpacing(2);
  for (std::size_t outcome = 0; outcome < outcomes_.size(); ++outcome) {
    const OutcomeLook look = lookOf(trace::Outcome(outcome));
    auto* button = outcomes_.at(outcome) = new QToolButton;
    button->setObjectName("only" + toQString(trace::nameOf(trace::Outcome(outcome))));
    button->setIcon(theme.icon(look.icon, look.color));
    button->setIconSize({14, 14});
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setToolTip(tr("Show only what was %1").arg(look.word.toLower()));
    button->setCheckable(true);
    button->setFocusPolicy(Qt::TabFocus);
    connect(button, &QToolButton::clicked, this, &DecisionList::refilter);
    bar_->add(button);
  }
  routine_->setToolTip(tr("Show the refusals that every function has, such as those of PHI, "
                          "REG_SEQUENCE and physical registers"));
  routine_->setProperty("role", "small");
  routine_->setCheckable(true);
  routine_->setFocusPolicy(Qt::TabFocus);
  bar_->add(routine_);
  rule_->setObjectName("ruleFilter");
  rule_->setAccessibleName(tr("Rule"));
  rule_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  rule_->setMinimumContentsLength(6);
  rule_->setMaxVisibleItems(20);
  text_->setObjectName("decisionFilter");
  text_->setPlaceholderText(tr("Filter"));
  text_->setClearButtonEnabled(true);
  text_->addAction(theme.icon("search"), QLineEdit::LeadingPosition);
  bar_->add(rule_, 1);
  text_->setMinimumWidth(90);
  bar_->add(text_, 1);
  noMatch_->setContentsMargins(8, 4, 8, 4);
  view_->setObjectName("decisionList");
  view_->setAccessibleName(tr("Decisions"));
  view_->setModel(model_);
  view_->setItemDelegate(new Delegate(*this, theme));
  view_->setUniformItemSizes(true);
  view_->setMouseTracking(true);
  view_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  view_->installEventFilter(this);
  text_->installEventFilter(this);
  setFocusProxy(view_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(bar_);
  layout->addWidget(noMatch_);
  layout->addWidget(view_);

  connect(routine_, &QToolButton::clicked, this, &DecisionList::refilter);
  connect(routine_, &QToolButton::clicked, this, &DecisionList::routineToggled);
  connect(rule_, &QComboBox::activated, this, &DecisionList::refilter);
  connect(text_, &QLineEdit::textChanged, this, &DecisionList::refilter);
  const auto choose = [this](const QModelIndex& index) {
    if (steering_ || !index.isValid())
      return;
    current_ = shown()[index.row()];
    emit chosen(*current_);
  };
  connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [choose](const QItemSelection& selected) { choose(selected.indexes().value(0)); });
  // A click on the row that was selected for the user must show its line too.
  connect(view_, &QListView::clicked, this, choose);
  connect(view_, &QListView::doubleClicked, this,
          [this](const QModelIndex& index) { emit activated(shown()[index.row()]); });
}

const std::vector<std::uint32_t>& DecisionList::shown() const {
  return model_->rows();
}

void DecisionList::setDecisions(std::shared_ptr<const StepDecisions> decisions) {
  counts_ = {};
  routineCount_ = 0;
  std::map<std::string_view, int> rules;
  for (std::uint32_t index = 0; decisions && index < decisions->size(); ++index) {
    ++(decisions->isRoutine(index) ? routineCount_
                                   : counts_.at(std::size_t(decisions->at(index).outcome)));
    ++rules[decisions->at(index).rule];
  }
  for (std::size_t outcome = 0; outcome < outcomes_.size(); ++outcome) {
    QToolButton* button = outcomes_.at(outcome);
    button->setVisible(counts_.at(outcome) != 0 || button->isChecked());
  }
  routine_->setVisible(routineCount_ != 0);
  bar_->fit();
  laterFolds_.clear();
  const QVariant chosenRule = rule_->currentData();
  rule_->clear();
  rule_->addItem(tr("All rules"));
  for (const auto& [rule, count] : rules)
    rule_->addItem(toQString(rule) + QString(" (%1)").arg(count), toQString(rule));
  rule_->setCurrentIndex(std::max(0, rule_->findData(chosenRule)));
  rule_->view()->setMinimumWidth(rule_->view()->sizeHintForColumn(0) + 24);
  current_.reset();
  model_->setDecisions(std::move(decisions));
  refilter();
}

void DecisionList::showCounts(bool isBrief) {
  for (std::size_t outcome = 0; outcome < outcomes_.size(); ++outcome) {
    const int count = counts_.at(outcome);
    const QString full =
        QString(" %1 %2").arg(count).arg(lookOf(trace::Outcome(outcome)).word.toLower());
    outcomes_.at(outcome)->setText(isBrief ? QString(" %1").arg(count) : full);
    outcomes_.at(outcome)->setAccessibleName(full);
  }
  routine_->setText((isBrief ? tr("+%1") : tr("+%1 routine")).arg(routineCount_));
}

void DecisionList::refilter() {
  const StepDecisions* decisions = model_->decisions();
  const bool anyOutcome = std::ranges::none_of(outcomes_, &QToolButton::isChecked);
  const std::string rule = rule_->currentData().toString().toStdString();
  const QStringList words = text_->text().split(' ', Qt::SkipEmptyParts);
  const auto hasWords = [&](std::uint32_t index) {
    const trace::Decision& decision = decisions->at(index);
    const QString text = toQString(decision.reason) + ' ' + toQString(decision.rule) + ' ' +
                         decisions->instructionOf(index);
    return std::ranges::all_of(
        words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
  };
  const bool withRoutine = showsRoutine() || !rule.empty() || !words.isEmpty();
  std::vector<std::uint32_t> rows;
  for (std::uint32_t index = 0; decisions && index < decisions->size(); ++index)
    if (const trace::Decision& decision = decisions->at(index);
        (anyOutcome || outcomes_.at(std::size_t(decision.outcome))->isChecked()) &&
        (withRoutine || !decisions->isRoutine(index) || index == current_) &&
        (rule.empty() || decision.rule == rule) && (words.isEmpty() || hasWords(index)))
      rows.push_back(index);
  noMatch_->setVisible(rows.empty() && !(anyOutcome && rule.empty() && words.isEmpty()));
  model_->setRows(std::move(rows));
  showCurrent();
}

void DecisionList::setCurrent(std::optional<std::uint32_t> decision) {
  current_ = decision;
  if (!decision || std::ranges::binary_search(shown(), *decision))
    return showCurrent();
  for (QToolButton* button : outcomes_)
    button->setChecked(false);
  rule_->setCurrentIndex(0);
  text_->clear();
  refilter();
}

bool DecisionList::showsRoutine() const {
  return routine_->isChecked();
}

void DecisionList::setLaterFolds(LaterFolds folds) {
  laterFolds_ = std::move(folds);
  view_->viewport()->update();
}

const LaterFold* DecisionList::laterFoldOf(std::uint32_t decision) const {
  const auto found = laterFolds_.find(decision);
  return found == laterFolds_.end() ? nullptr : &found->second;
}

void DecisionList::showCurrent() {
  const QScopedValueRollback guard(steering_, true);
  const auto found = current_ ? std::ranges::find(shown(), *current_) : shown().end();
  view_->selectionModel()->setCurrentIndex(
      found == shown().end() ? QModelIndex() : model_->index(int(found - shown().begin())),
      QItemSelectionModel::ClearAndSelect);
}

bool DecisionList::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() != QEvent::KeyPress)
    return false;
  const int key = static_cast<QKeyEvent*>(event)->key();
  const bool enter = key == Qt::Key_Return || key == Qt::Key_Enter;
  if (watched == view_ && enter && view_->currentIndex().isValid()) {
    emit activated(shown()[view_->currentIndex().row()]);
  } else if (watched == text_ && (key == Qt::Key_Up || key == Qt::Key_Down)) {
    QApplication::sendEvent(view_, event);
  } else if (watched == text_ && key == Qt::Key_Escape) {
    text_->clear();
  } else {
    return false;
  }
  return true;
}

} // namespace irstep::ui
