#pragma once

#include "ui/base/theme/theme.h"
#include "ui/session/session.h"

#include <QSplitter>

class QHBoxLayout;
class QPlainTextEdit;
class QSettings;
class QStackedWidget;
class QTabBar;
class QTabWidget;
class QToolButton;

namespace irstep::ui {

class DecisionsPane;
class Detours;
class DiffView;
class Experiment;
class FindingsPane;
class FunctionList;
class GpusPane;
class InputPane;
class Investigation;
class PassList;
class ReductionView;
class RegistersPane;
class RulesPane;
class RunsPane;
class SearchPane;

/// The lists on the left, the diff or the input beside them, and a row of panes below.
class Workbench : public QSplitter {
  Q_OBJECT

public:
  Workbench(Session& session, Theme& theme, QSettings& settings, QWidget* parent = nullptr);

  [[nodiscard]] FunctionList& functions() const { return *functions_; }
  [[nodiscard]] PassList& passes() const { return *passes_; }
  [[nodiscard]] DiffView& diff() const { return *diff_; }
  [[nodiscard]] InputPane& input() const { return *input_; }
  [[nodiscard]] Experiment& experiment() const { return *experiment_; }
  [[nodiscard]] DecisionsPane& decisions() const { return *decisions_; }
  [[nodiscard]] RulesPane& bankRules() const { return *rules_; }
  [[nodiscard]] Detours& detours() const { return *detours_; }
  [[nodiscard]] RunsPane& runs() const { return *runs_; }
  [[nodiscard]] Investigation& investigation() const { return *investigation_; }
  [[nodiscard]] FindingsPane& findings() const { return *findings_; }
  [[nodiscard]] ReductionView& reduction() const { return *reduction_; }
  /// Some pane waits for a run of its own.
  [[nodiscard]] bool isBusy() const;

  /// A button above the diff.
  QToolButton* addTool(QAction* action, bool withText = false);
  void addLegend();
  void addToolGap();
  void setBanksVisible(bool visible);

  /// A tab beside the diff.
  void addPage(QWidget* page, const QString& title, const QString& toolTip);
  void showPage(QWidget* page);
  /// A tab among the lower panes.
  void addPane(QWidget* pane, const QString& title);
  void showPane(QWidget* pane);
  /// Has `isBusy` wait for a page or pane that was added.
  void waitFor(std::function<bool()> isBusy) { waits_.push_back(std::move(isBusy)); }

  [[nodiscard]] bool isInputShown() const;
  void showInput();
  void showDiff();
  /// Any page but the input and the reduced test shows the selected step.
  void leaveInput();
  void showParseError();
  void focusPasses();

  [[nodiscard]] bool arePanesShown() const;
  void setPanesShown(bool shown);
  void showDecisions();
  void showFindings();
  void showRegisters();
  void explainDivergence();
  void showBankRules();
  [[nodiscard]] bool isEditingBankRules() const;
  /// Goes to the instruction that has no rule, and offers the suggested row.
  void addMissingBankRule();
  void showGpus();
  void showHistory();
  void showLog();
  void search(const QString& text);

  void saveLayout(QSettings& settings) const;
  void restoreLayout(const QSettings& settings);

signals:
  void panesShownChanged(bool shown);

private:
  QWidget* makeCentre(Theme& theme);
  void offerDecisions();
  void connectGpuPanes();
  void addRunsPane();
  void addFindings(Theme& theme);
  void enlargePanes(int percent);
  /// Once, after which the size is the user's. The table of GPUs borrows room while it is on top.
  void makeRoomFor(const QWidget* pane);
  void showResult();

  Session& session_;
  /// Made first, so that it hears of a move before the diff view shows it.
  Experiment* experiment_;
  FunctionList* functions_;
  PassList* passes_;
  DiffView* diff_;
  InputPane* input_;
  DecisionsPane* decisions_;
  RegistersPane* registers_;
  RulesPane* rules_;
  GpusPane* gpus_;
  Detours* detours_ = nullptr;
  RunsPane* runs_ = nullptr;
  QWidget* legend_;
  QWidget* history_;
  SearchPane* search_;
  QPlainTextEdit* log_;
  QSplitter* lists_;
  QSplitter* right_;
  QTabBar* tabs_;
  QHBoxLayout* tools_;
  QStackedWidget* pages_;
  QTabWidget* panes_;
  std::vector<std::function<bool()>> waits_;
  Investigation* investigation_ = nullptr;
  FindingsPane* findings_ = nullptr;
  ReductionView* reduction_ = nullptr;
  bool madeRoom_ = false;
  QList<int> sizesWithoutGpus_;
};

} // namespace irstep::ui
