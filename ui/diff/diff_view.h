#pragma once

#include "ui/session/selection.h"
#include "ui/theme/theme.h"

#include <QWidget>

namespace irstep::ui {

class CodeEditor;

/// The selected unit before and after the selected step, side by side. It handles F12 and copying
/// itself; the window gives keys to the rest.
class DiffView : public QWidget {
  Q_OBJECT

public:
  DiffView(Selection& selection, Theme& theme, QWidget* parent = nullptr);
  ~DiffView() override;

  [[nodiscard]] CodeEditor& editor(Side side) const;
  /// False while what is shown lags behind the selection.
  [[nodiscard]] bool isSettled() const;
  [[nodiscard]] int zoom() const;
  [[nodiscard]] bool isFolding() const;
  [[nodiscard]] bool isBlameVisible() const;
  /// In the pane that last had the focus.
  [[nodiscard]] QString selectedText() const;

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

signals:
  /// The panes now hold the selected position.
  void shown();
  void zoomChanged(int points);
  /// From the context menu: the window should raise the history pane, or the search pane.
  void historyRequested();
  void searchRequested(const QString& text);

private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

} // namespace irstep::ui
