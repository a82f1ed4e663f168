#pragma once

#include "core/diff/runs.h"
#include "ui/base/theme/theme.h"
#include "ui/features/compare/detours.h"

#include <QFrame>

class QLabel;
class QPushButton;
class QTreeWidget;

namespace irstep::ui {

class ShownCode;

/// Compares the session's run with another: lists the functions in which they part, and shows the
/// other run in the diff's left pane and this one in the right.
class RunsPane : public QFrame {
  Q_OBJECT

public:
  RunsPane(Session& session, const Detours& detours, ShownCode& code, QWidget* parent = nullptr);

  [[nodiscard]] bool isBusy() const { return jobs_.isBusy(); }
  [[nodiscard]] bool canCompare() const;
  [[nodiscard]] bool hasPreviousRun() const { return previous_ != nullptr; }

  /// With any trace that has steps. `label` names it above its pane.
  void compareWith(std::shared_ptr<const trace::Trace> other, const QString& label);
  void compareWithPreviousRun();
  void compareWithFile(const QString& path);
  void askForTrace();

signals:
  /// The pane and the diff should come into view.
  void wanted();
  void previousRunChanged();

private:
  void noteRun();
  void reset(const QString& summary);
  void list();
  void showCurrent();

  Session& session_;
  const Detours& detours_;
  ShownCode& code_;
  std::shared_ptr<const trace::Trace> latest_;
  std::shared_ptr<const trace::Trace> previous_;
  std::shared_ptr<const trace::Trace> other_;
  QString label_;
  diff::RunComparison result_;
  QLabel* summary_;
  QPushButton* final_;
  QTreeWidget* functions_;
  Jobs jobs_;
};

} // namespace irstep::ui
