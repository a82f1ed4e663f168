#pragma once

#include "ui/base/lists/filtered_list.h"
#include "ui/session/view/navigation.h"
#include "ui/session/view/selection.h"

class QMenu;
class QToolButton;

namespace irstep::ui {

class FunctionModel;
class PassModel;

class FunctionList : public FilteredList {
  Q_OBJECT

public:
  FunctionList(Selection& selection, Theme& theme, QWidget* parent = nullptr);

  /// To the next function that the filter lets through.
  void turn(Direction direction);

private:
  FunctionList(Selection& selection, FunctionModel* model, Theme& theme, QWidget* parent);
  void refresh();
  void choose(std::uint32_t id);

  Selection& selection_;
  FunctionModel* model_;
  QToolButton* library_;
};

class PassList : public FilteredList {
  Q_OBJECT

public:
  PassList(Selection& selection, Theme& theme, QWidget* parent = nullptr);

  [[nodiscard]] const PassModel& model() const { return *model_; }
  void setShowUnchanged(bool show);
  void setMarker(std::function<void(Position, ListRow&)> marker);

signals:
  /// The context menu of a step is about to show, and can be added to.
  void menuOpening(QMenu& menu, trace::StepNumber step);

private:
  PassList(Selection& selection, PassModel* model, Theme& theme, QWidget* parent);
  void refresh(bool sameRun);
  void showMenu(const QPoint& point);

  Selection& selection_;
  PassModel* model_;
};

} // namespace irstep::ui
