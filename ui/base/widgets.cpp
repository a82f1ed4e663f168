#include "ui/base/widgets.h"

#include <QSplitter>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace irstep::ui {

int ask(QWidget& window, const QString& title, const QString& question,
        QMessageBox::StandardButtons buttons) {
  QMessageBox box(QMessageBox::NoIcon, title, question, buttons, &window);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(buttons.testFlag(QMessageBox::Discard) ? QMessageBox::Save
                                                              : QMessageBox::Cancel);
  return box.exec();
}

void layOutListAndPage(QWidget& pane, QWidget* header, QWidget* list, QTextBrowser* page,
                       int listPercent) {
  page->setOpenLinks(false);
  page->document()->setDocumentMargin(9);
  auto* body = new QSplitter;
  body->setHandleWidth(1);
  body->setChildrenCollapsible(false);
  body->addWidget(list);
  body->addWidget(page);
  body->setSizes({100 * listPercent, 100 * (100 - listPercent)});
  auto* layout = new QVBoxLayout(&pane);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(header);
  layout->addWidget(body, 1);
  pane.setFocusProxy(list);
}

} // namespace irstep::ui
