#pragma once

#include "ui/base/jobs.h"
#include "ui/base/theme/theme.h"
#include "ui/session/view/selection.h"

#include <QTimer>
#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QToolButton;

namespace irstep::ui {

class EventList;

/// Finds the steps at which some text appears in the trace, or disappears from it.
class SearchPane : public QWidget {
  Q_OBJECT

public:
  SearchPane(Selection& selection, Theme& theme, QWidget* parent = nullptr);

  /// Takes the focus, and searches for `text` unless it is empty.
  void search(const QString& text = {});

protected:
  void showEvent(QShowEvent* event) override;

private:
  void restart();
  void refresh();

  Selection& selection_;
  QLineEdit* field_;
  QToolButton* matchCase_;
  QComboBox* scope_;
  QLabel* count_;
  EventList* list_;
  /// The list does not answer the present query on the present trace.
  bool stale_ = true;
  QTimer delay_;
  Jobs jobs_;
};

} // namespace irstep::ui
