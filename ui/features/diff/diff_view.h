#pragma once

#include "ui/base/jobs.h"
#include "ui/base/theme/theme.h"
#include "ui/session/view/comparison.h"
#include "ui/session/view/line_marks.h"
#include "ui/session/view/selection.h"

#include <QWidget>

class QMenu;
class QToolButton;

namespace irstep::ui {

class CodeEditor;
class FindBar;
class PanePair;

/// The selected unit before and after the selected step, side by side. It handles F12 and copying
/// itself; the window gives keys to the rest. Its `actions` lead the context menu.
class DiffView : public QWidget {
  Q_OBJECT

public:
  DiffView(Selection& selection, Theme& theme, QWidget* parent = nullptr);

  [[nodiscard]] CodeEditor& editor(Side side) const;
  /// False while what is shown lags behind the selection.
  [[nodiscard]] bool isSettled() const;
  [[nodiscard]] int zoom() const;
  [[nodiscard]] bool isFolding() const;
  [[nodiscard]] bool isBlameVisible() const { return blameVisible_; }
  /// In the pane that last had the focus.
  [[nodiscard]] QString selectedText() const;

  /// Null while there is none, or it lags behind the selection.
  [[nodiscard]] const Comparison* comparison() const;
  [[nodiscard]] std::optional<SelectedLine> currentLine() const;
  /// Of the caret in the current line, in bytes.
  [[nodiscard]] int currentColumn() const;
  void goToLine(std::optional<SelectedLine> line);
  /// Shown in place of the step until the selection moves. Its lines are not the trace's, so the
  /// selection has no line meanwhile.
  void setSubstitute(std::optional<Substitute> substitute);
  /// These three last until the panes show something else.
  void setMarks(Side side, LineMarks marks);
  void setValues(Side side, LineValues values);
  void setJoinedLines(std::span<const SelectedLine> lines);

  /// Within this diff. False if there is no further change that way.
  bool nextChange();
  bool previousChange();

  void find();
  void findNext();
  void findPrevious();
  void copy();
  void goToDefinition();
  void zoomIn();
  void zoomOut();
  void resetZoom();
  void setZoom(int points);
  /// Whether long unchanged runs are folded. On at first.
  void setFolding(bool fold);
  /// The margin that names the pass that last touched each line. Off at first.
  void setBlameVisible(bool visible);
  /// Whether MIR registers are coloured by bank. On at first.
  void setBanksVisible(bool visible);

signals:
  /// The panes now hold the selected position.
  void shown();
  void caretMoved();
  void zoomChanged(int points);
  /// From the context menu: the window should raise the history pane, or the search pane.
  void historyRequested();
  void searchRequested(const QString& text);

private:
  void addCompareButtons(Theme& theme);
  void fillCompareMenu(QMenu& menu);
  void showMenu(QPoint point);
  void refresh();
  void display(std::shared_ptr<const Comparison> comparison);
  void lookAhead(bool forward);
  void publishLine();
  void lookUpValue(bool goToDefinition);
  void refreshBlame();
  void goToBlame(Side side, trace::StepNumber step, std::uint32_t line);

  Selection& selection_;
  PanePair* panes_;
  FindBar* findBar_;
  QToolButton* endComparison_ = nullptr;
  /// What the panes hold is of the selection's run.
  bool sameRun_ = false;
  bool blameVisible_ = false;
  /// The name of the highlighted value, if any, and whether it is defined in this unit.
  QString valueName_;
  bool valueIsDefined_ = false;
  /// The change that the user is likely to step to next.
  std::shared_ptr<const Comparison> ahead_;
  std::optional<Substitute> substitute_;
  Jobs comparing_;
  Jobs lookingAhead_;
  Jobs findingValue_;
  Jobs blaming_;
};

} // namespace irstep::ui
