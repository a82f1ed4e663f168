#pragma once

#include "ui/base/jobs.h"
#include "ui/base/theme/theme.h"
#include "ui/session/view/selection.h"

#include <QTimer>
#include <QWidget>

namespace irstep::ui {

class EventList;

/// The steps that created, changed, moved and removed the selected line. It waits while hidden.
class HistoryPane : public QWidget {
  Q_OBJECT

public:
  HistoryPane(Selection& selection, Theme& theme, QWidget* parent = nullptr);

protected:
  void showEvent(QShowEvent* event) override;

private:
  void refresh();

  Selection& selection_;
  EventList* list_;
  QTimer delay_;
  Jobs jobs_;
};

} // namespace irstep::ui
