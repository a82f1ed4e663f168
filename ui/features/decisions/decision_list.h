#pragma once

#include "ui/features/decisions/later_folds.h"

#include <QFrame>

class QComboBox;
class QLabel;
class QLineEdit;
class QListView;
class QToolButton;

namespace irstep::ui {

class FittingBar;

/// The decisions of a step, under filters for outcome, rule and text. Each is known by its index in
/// `StepDecisions`. Routine refusals wait behind their count, unless a rule or text asks for them.
class DecisionList : public QFrame {
  Q_OBJECT

public:
  explicit DecisionList(Theme& theme, QWidget* parent = nullptr);

  /// The filters stay, but for a rule that these decisions lack.
  void setDecisions(std::shared_ptr<const StepDecisions> decisions);
  [[nodiscard]] const std::vector<std::uint32_t>& shown() const;
  [[nodiscard]] std::optional<std::uint32_t> current() const { return current_; }
  /// Lifts the filters if they hide it. It does not count as the user's choice.
  void setCurrent(std::optional<std::uint32_t> decision);
  [[nodiscard]] bool showsRoutine() const;
  /// Until the next `setDecisions`.
  void setLaterFolds(LaterFolds folds);
  [[nodiscard]] const LaterFold* laterFoldOf(std::uint32_t decision) const;

signals:
  void chosen(std::uint32_t decision);
  /// By Enter or a double click.
  void activated(std::uint32_t decision);
  void routineToggled();

protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

private:
  class Model;
  class Delegate;

  void showCounts(bool isBrief);
  void refilter();
  void showCurrent();

  Model* model_;
  FittingBar* bar_;
  /// By outcome, without the routine ones.
  std::array<int, 3> counts_{};
  int routineCount_ = 0;
  std::array<QToolButton*, 3> outcomes_{};
  QToolButton* routine_;
  QComboBox* rule_;
  QLineEdit* text_;
  QLabel* noMatch_;
  QListView* view_;
  std::optional<std::uint32_t> current_;
  LaterFolds laterFolds_;
  bool steering_ = false;
};

} // namespace irstep::ui
