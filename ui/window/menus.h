#pragma once

#include "ui/base/theme/theme.h"
#include "ui/session/view/navigation.h"

#include <QKeySequence>

#include <functional>

class QAction;
class QMenu;
class QMenuBar;
class QSettings;
class QToolButton;

namespace irstep::ui {

class Files;
class Pickers;
class PipelineBar;
class Player;
class Session;
class Workbench;

/// Every command of the window, with its shortcut, its button and when it is enabled.
class Menus : public QObject {
  Q_OBJECT

public:
  struct Parts {
    Session& session;
    Files& files;
    Pickers& pickers;
    PipelineBar& bar;
    Workbench& workbench;
    Theme& theme;
    QSettings& settings;
    Player& player;
  };

  Menus(const Parts& parts, QMenuBar& bar);

private:
  using Condition = std::function<bool()>;

  void fillFile(QMenu& menu);
  void fillEdit(QMenu& menu);
  void fillRun(QMenu& menu);
  void fillGo(QMenu& menu);
  void fillDecisions(QMenu& menu);
  void fillExperiment(QMenu& menu);
  void fillCheck(QMenu& menu);
  void fillGpu(QMenu& menu);
  void fillView(QMenu& menu);
  void fillLessons(QMenu& menu);
  void fillHelp(QMenu& menu);
  void addOverviewAndSource(QMenu& menu);
  void addClang(QMenu& run);
  void addGraph(QMenu& view);
  void addPageExport(QMenu& file);
  void addTimeouts(QMenu& menu);
  void addOtherTool(QMenu& menu);
  /// Disables what needs a replay while a log's or a plugin's trace is shown, and says why.
  void limitToOwnTraces();
  void addTools();

  QAction* add(QMenu& menu, const QString& name, const QString& text,
               const QList<QKeySequence>& keys, const std::function<void()>& act,
               Condition enabled = {});
  /// A checkable entry whose state is remembered under `view/` and its name.
  QAction* addOption(QMenu& menu, const QString& name, const QString& text, const QKeySequence& key,
                     bool atFirst, const std::function<void(bool)>& set);
  void addStep(QMenu& menu, const QString& name, const QString& text, const QKeySequence& key,
               Direction direction, Stride stride);
  void goToStep(trace::StepNumber step) const;
  [[nodiscard]] Condition hasInput() const;
  [[nodiscard]] Condition hasSteps() const;
  void refresh();

  Parts parts_;
  std::vector<std::pair<QAction*, Condition>> conditions_;
  QToolButton* addPassButton_ = nullptr;
};

} // namespace irstep::ui
