#pragma once

#include "ui/base/shell/commands.h"

#include <QStackedWidget>
#include <QTabBar>

namespace irstep::ui {

struct Tab {
  QString name;
  QString title;
  QString toolTip;
  /// It has a tab while this holds, and from when it is asked for until another file is opened.
  Condition applies;
  /// A page that hides the lower panes while it is shown.
  bool needsRoom = false;
  /// A page that gives way to the diff when the user goes to a step.
  bool isOffStep = false;
  /// A pane by which people go from step to step, so that no other may push in front of it.
  bool staysInFront = false;
  /// A pane that starts long work when it is shown, so that the window never opens on it.
  bool isCostly = false;
};

/// Named widgets, of which one is shown. Its owner places the bar.
class Tabs : public QStackedWidget {
  Q_OBJECT

public:
  Tabs();

  [[nodiscard]] QTabBar* bar() const { return bar_; }
  [[nodiscard]] const Tab& current() const { return tabs_.at(currentIndex()); }
  [[nodiscard]] const Tab& first() const { return tabs_.front(); }
  /// The last that was asked for. It comes back to the front when it applies again.
  [[nodiscard]] const QString& chosen() const { return chosen_; }

  void add(QWidget* widget, Tab tab);
  /// Does nothing if there is none of that name, and then is false.
  bool bringUp(const QString& name);
  /// The same, but only as long as it applies.
  void prefer(const QString& name);
  void setTitle(const QString& name, const QString& title);
  void forgetRequests();
  void refresh();

private:
  [[nodiscard]] int find(const QString& name) const;

  QTabBar* bar_;
  std::vector<Tab> tabs_;
  QStringList askedFor_;
  QString chosen_;
  bool refreshing_ = false;
};

} // namespace irstep::ui
