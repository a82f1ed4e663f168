#pragma once

#include "ui/session/jobs.h"
#include "ui/session/selection.h"
#include "ui/theme/theme.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace irstep::ui {

class EventList;

/// Finds the steps at which some text appears in the trace, or disappears from it.
class SearchPane : public QWidget {
  Q_OBJECT

public:
  SearchPane(Selection& selection, Theme& theme, QWidget* parent = nullptr);

  /// Takes the focus, and searches for `text` unless it is empty.
  void search(const QString& text = {});

private:
  void refresh();

  Selection& selection_;
  QLineEdit* field_;
  QComboBox* scope_;
  EventList* list_;
  Jobs jobs_;
};

} // namespace irstep::ui
