#pragma once

#include "ui/base/theme/theme.h"
#include "ui/features/gpus/gpu_table.h"
#include "ui/session/pipeline/catalog.h"
#include "ui/session/session.h"

#include <QWidget>

class QCheckBox;
class QHBoxLayout;
class QLabel;
class QToolButton;

namespace irstep::ui {

class GpuGrid;

/// Runs the session's command on several CPUs, one after the other, and compares the selected
/// pass's decisions. It does nothing while it is hidden.
class GpusPane : public QWidget {
  Q_OBJECT

public:
  GpusPane(Session& session, Theme& theme, QWidget* parent = nullptr);

  [[nodiscard]] bool isBusy() const {
    return compiling_.isBusy() || recording_.isBusy() || comparing_.isBusy();
  }

signals:
  /// The session now shows the run that the user asked for, at the step with that decision.
  void decisionOpened(std::uint32_t decision);

protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

private:
  [[nodiscard]] QString ownCpu() const;
  [[nodiscard]] QStringList defaultCpus() const;
  void setCpus(QStringList cpus);
  void pickCpu();
  void finishSessionRun();
  void refresh();
  void record(const Pipeline& pipeline);
  void abandon();
  void display();
  void say(const QString& text);
  void explain(const QString& text);
  void open(const QString& cpu, std::optional<std::uint32_t> decision);

  Session& session_;
  Theme& theme_;
  QHBoxLayout* chips_;
  QToolButton* add_;
  QCheckBox* onlyDifferences_;
  QLabel* summary_;
  /// Stands in for a grid without rows.
  QLabel* message_;
  GpuGrid* grid_;
  Catalog catalog_;
  /// None until they are first needed for this input.
  std::optional<QStringList> cpus_;
  /// That of the run on show, when last looked at.
  QString own_;
  std::map<QString, GpuTable::Run> runs_;
  QString running_;
  /// The function and the pass that the table is of.
  Wish place_;
  GpuTable table_;

  struct Opening {
    Pipeline pipeline;
    std::optional<std::uint32_t> decision;
  };
  std::optional<Opening> opening_;
  Recording recording_;
  Jobs compiling_;
  Jobs comparing_;
};

} // namespace irstep::ui
