#include "ui/base/shell/tabs.h"

#include <QScopedValueRollback>

namespace irstep::ui {

Tabs::Tabs() : bar_(new QTabBar) {
  bar_->setUsesScrollButtons(false);
  bar_->setExpanding(false);
  connect(bar_, &QTabBar::currentChanged, this, [this](int index) {
    if (!refreshing_ && index >= 0)
      prefer(tabs_.at(index).name);
  });
}

void Tabs::add(QWidget* widget, Tab tab) {
  const QScopedValueRollback guard(refreshing_, true);
  bar_->setTabToolTip(bar_->addTab(tab.title), tab.toolTip);
  tabs_.push_back(std::move(tab));
  addWidget(widget);
}

int Tabs::find(const QString& name) const {
  const auto found = std::ranges::find(tabs_, name, &Tab::name);
  return found == tabs_.end() ? -1 : int(found - tabs_.begin());
}

bool Tabs::bringUp(const QString& name) {
  if (find(name) < 0)
    return false;
  if (!askedFor_.contains(name))
    askedFor_ << name;
  prefer(name);
  return true;
}

void Tabs::prefer(const QString& name) {
  chosen_ = name;
  refresh();
}

void Tabs::setTitle(const QString& name, const QString& title) {
  bar_->setTabText(find(name), title);
}

void Tabs::forgetRequests() {
  askedFor_.clear();
  refresh();
}

void Tabs::refresh() {
  int front = 0;
  {
    const QScopedValueRollback guard(refreshing_, true);
    for (int index = 0; index < count(); ++index) {
      const Tab& tab = tabs_[index];
      const bool visible = !tab.applies || askedFor_.contains(tab.name) || tab.applies();
      if (visible && tab.name == chosen_)
        front = index;
      if (visible == bar_->isTabVisible(index))
        continue;
      bar_->setTabVisible(index, visible);
      // The bar lays its tabs out anew, and asks for room, only when a text is set.
      bar_->setTabText(index, bar_->tabText(index));
      bar_->updateGeometry();
    }
    bar_->setCurrentIndex(front);
  }
  setCurrentIndex(front);
}

} // namespace irstep::ui
