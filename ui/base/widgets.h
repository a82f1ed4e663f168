#pragma once

#include <QMessageBox>

class QTextBrowser;

/// Pieces that several panes put together in the same way.
namespace irstep::ui {

/// Asks in plain text, and gives the button chosen. The default one loses nothing.
int ask(QWidget& window, const QString& title, const QString& question,
        QMessageBox::StandardButtons buttons);

/// Fills a pane with a header above a list and a page on the list's selection. The list takes the
/// focus and `listPercent` of the width. The page's links are the pane's to follow.
void layOutListAndPage(QWidget& pane, QWidget* header, QWidget* list, QTextBrowser* page,
                       int listPercent);

} // namespace irstep::ui
