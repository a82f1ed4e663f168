#pragma once

#include "ui/base/theme/theme.h"
#include "ui/session/run/uniformity.h"
#include "ui/session/session.h"

#include <QWidget>

class QLabel;
class QTextBrowser;

namespace irstep::ui {

class ShownCode;
class ValueList;
struct Comparison;

/// The registers or values on one side of the diff, and for the selected one the chain that makes
/// it divergent. It does nothing while it is hidden.
class RegistersPane : public QWidget {
  Q_OBJECT

public:
  RegistersPane(Session& session, ShownCode& code, Theme& theme, QWidget* parent = nullptr);

  [[nodiscard]] bool isBusy() const { return query_.isBusy() || pause_.isActive(); }
  /// Explains the value at the diff's caret, and gives the chain the keyboard.
  void explainCaret();

protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

private:
  void followDiff();
  void followCaret();
  void refresh();
  void select(const QString& name);
  void showPage();
  void goToLine(std::optional<std::uint32_t> line);
  [[nodiscard]] QString valueAtCaret() const;
  [[nodiscard]] QString whyUnknown() const;

  Session& session_;
  ShownCode& code_;
  Theme& theme_;
  QLabel* title_;
  QLabel* note_;
  ValueList* list_;
  QTextBrowser* page_;
  UniformityQuery query_;
  /// Lets the user step past a state without replaying the run for it.
  QTimer pause_;
  Side side_ = Side::After;
  std::shared_ptr<const trace::Snapshot> snapshot_;
  std::shared_ptr<const ValueTable> table_;
  /// Null while it is not there.
  std::shared_ptr<const ValueTable> answer_;
  QString current_;
  /// The caret chose the value, and chooses again when the answer brings more values.
  bool followsCaret_ = true;
  bool steering_ = false;
};

} // namespace irstep::ui
