#pragma once

#include "ui/base/text.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QSplitter>
#include <QTextBrowser>
#include <QToolButton>

#include <functional>

/// The pieces that panes are put together from. A `role` is one that the theme knows.
namespace irstep::ui {

template <class Widget>
Widget* withName(const QString& name, Widget* widget) {
  widget->setObjectName(name);
  return widget;
}

/// Labels never take their text for markup.
QLabel* makeLabel(const char* role, const QString& text = {});
/// One that wraps.
QLabel* makeText(const char* role, const QString& text = {});
QPushButton* makeButton(const QString& text, const QString& tip, const std::function<void()>& act);
/// With no `words`, the icon stands alone.
QToolButton* makeTool(const QIcon& icon, const QString& tip, const std::function<void()>& act = {},
                      const QString& words = {});
QLineEdit* makeFilter(const QIcon& icon, const QString& hint);

/// `grows` takes the spare room. A null part is a gap that does.
using Parts = std::initializer_list<QWidget*>;
QBoxLayout* layOutRow(QWidget& owner, Parts parts, const QWidget* grows = nullptr);
QBoxLayout* layOutColumn(QWidget& owner, Parts parts, const QWidget* grows = nullptr);
QFrame* makeRow(const char* role, Parts parts, const QWidget* grows = nullptr);
QFrame* makeColumn(const char* role, Parts parts, const QWidget* grows = nullptr);
QSplitter* makeSplit(QWidget* left, QWidget* right, int leftPercent);

/// Fills a pane with a header above a list and a page on the list's selection. The list takes the
/// focus and `listPercent` of the width. The page's links are the pane's to follow.
void layOutListAndPage(QWidget& pane, QWidget* header, QWidget* list, QTextBrowser* page,
                       int listPercent);

/// Asks in plain text, and gives the button chosen. The default one loses nothing.
int ask(QWidget& window, const QString& title, const QString& question,
        QMessageBox::StandardButtons buttons);

} // namespace irstep::ui
