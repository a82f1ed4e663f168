#include "ui/features/help/commands.h"
#include "ui/window/menus.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QMenuBar>
#include <QMessageBox>

namespace irstep::ui {

void Menus::fillHelp(QMenu& menu) {
  auto& bar = *qobject_cast<QMenuBar*>(menu.parentWidget());
  Theme& theme = parts_.theme;
  add(menu, "palette", tr("Find a &Command…"), {tr("Ctrl+Shift+P"), tr("Ctrl+P")},
      [&] { showPalette(bar, theme); });
  add(menu, "shortcuts", tr("&Shortcuts"), {tr("F1")}, [&] { showShortcuts(bar, theme); });
  addOption(menu, "passNote", tr("&Describe Each Pass"), tr("Shift+F1"), true,
            [this](bool on) { parts_.workbench.findChild<QWidget*>("passNote")->setVisible(on); });
  menu.addSeparator();
  add(menu, "about", tr("&About irstep"), {}, [this] {
    QMessageBox::about(&parts_.workbench, tr("About irstep"),
                       tr("irstep %1 records LLVM’s pipelines and steps through them.\n\n"
                          "The window uses Qt and QScintilla, and is under the GNU GPL, version 3.")
                           .arg(QApplication::applicationVersion()));
  });
}

} // namespace irstep::ui
