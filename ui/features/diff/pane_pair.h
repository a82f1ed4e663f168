#pragma once

#include "ui/base/editor/find_bar.h"
#include "ui/features/diff/side_pane.h"

class QSplitter;
class QToolButton;

namespace irstep::ui {

class OverviewStrip;

/// The two panes as one: what is folded, where they are scrolled to, and which line is current.
/// It is given comparisons, and knows nothing of the selection.
class PanePair : public QWidget {
  Q_OBJECT

public:
  explicit PanePair(Theme& theme, QWidget* parent = nullptr);

  [[nodiscard]] SidePane& pane(Side side) const { return *panes_.at(std::size_t(side)); }
  [[nodiscard]] DiffEditor& editor(Side side) const { return pane(side).editor(); }
  [[nodiscard]] const std::shared_ptr<const Comparison>& comparison() const {
    return sheet_.comparison;
  }
  [[nodiscard]] const Sheet& sheet() const { return sheet_; }
  /// The side that the user was last in.
  [[nodiscard]] Side activeSide() const;
  [[nodiscard]] std::optional<Place> current() const { return sheet_.current; }
  /// The editor that shows the active side.
  [[nodiscard]] DiffEditor& activeEditor() const { return editorOf(activeSide()); }

  /// Within one unit of one run, the current line and the place on screen carry over. If no change
  /// would then be in view, the first is shown.
  void display(std::shared_ptr<const Comparison> next, bool sameRun);
  void display(const PaneNotice& notice);
  /// To the header that names a side.
  void addButton(Side side, QToolButton* button);
  void setOption(bool DiffOptions::* option, bool on);
  /// Sets a part of the sheet, or of one side's notes.
  template <class Part>
  void set(Part Sheet::* part, std::type_identity_t<Part> value) {
    sheet_.*part = std::move(value);
    refresh();
  }
  template <class Part>
  void set(Side side, Part Sheet::Notes::* part, std::type_identity_t<Part> value) {
    sheet_.notes.at(std::size_t(side)).*part = std::move(value);
    refresh();
  }

  /// Makes a place current, unfolds it and scrolls to it, and selects some of its bytes.
  void goTo(Place place, diff::Span bytes = {});
  void goToOtherEnd(std::uint32_t row);
  void reveal(std::span<const Place> places);
  /// Unfolds these places, and marks them as belonging together.
  void join(std::span<const Place> places);
  /// `direction` is 1 or -1.
  bool goToChange(int direction);
  FindResult find(const FindRequest& request);

signals:
  /// By the user, or by `goTo`.
  void caretMoved();

protected:
  void resizeEvent(QResizeEvent* event) override;

private:
  void connectEditor(Side side);
  /// Shows the panes that the sheet needs, and lays out its rows anew.
  void layOut();
  [[nodiscard]] RowLayout::Columns columns() const;
  void rewrap();
  void load(diff::Span selected = {});
  /// Loads the layout that `change` leaves, with the same row at the top.
  void changeLayout(const std::function<void()>& change);
  /// Likewise, but if the current line is in view, that stays put. False if it is not.
  bool changeLayoutAroundCurrent(const std::function<void()>& change);
  void scrollTo(int topSlot, int xOffset);
  void updateStrip();
  void refresh();
  void showFirstChange();
  void showColumnsOfChange(std::uint32_t row);
  [[nodiscard]] DiffEditor& editorOf(Side side) const {
    return editor(sheet_.isUnified() ? Side::After : side);
  }
  [[nodiscard]] int topSlot() const { return editor(Side::After).firstVisibleLine(); }
  [[nodiscard]] int slotsInView() const { return editor(Side::After).slotsInView(); }
  [[nodiscard]] bool isInView(int index) const;
  [[nodiscard]] bool isChange(int index) const;
  [[nodiscard]] Place placeIn(std::uint32_t row) const;
  [[nodiscard]] int carriedTop(const Comparison& from, const RowLayout& fromLayout, int top,
                               std::optional<Place> fromCurrent) const;

  Sheet sheet_;
  std::array<SidePane*, 2> panes_;
  QSplitter* splitter_;
  OverviewStrip* strip_;
  std::array<QWidget*, 2> buttons_{new QWidget, new QWidget};
  Side active_ = Side::After;
  /// We are moving the editors, so their reports are only echoes.
  bool steering_ = false;
};

} // namespace irstep::ui
