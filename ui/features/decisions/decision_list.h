#pragma once

#include "ui/session/decisions/step_decisions.h"

#include <QFrame>

class QComboBox;
class QLineEdit;
class QListView;
class QToolButton;

namespace irstep::ui {

/// The decisions of a step, under filters for outcome, rule and text. Each is known by its index in
/// `StepDecisions`.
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

signals:
  void chosen(std::uint32_t decision);
  /// By Enter or a double click.
  void activated(std::uint32_t decision);

protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

private:
  class Model;
  class Delegate;

  void refilter();
  void showCurrent();

  Model* model_;
  std::array<QToolButton*, 3> outcomes_{};
  QComboBox* rule_;
  QLineEdit* text_;
  QListView* view_;
  std::optional<std::uint32_t> current_;
  bool steering_ = false;
};

} // namespace irstep::ui
