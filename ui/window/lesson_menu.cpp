#include "ui/features/files.h"
#include "ui/features/lessons/player.h"
#include "ui/session/lessons/library.h"
#include "ui/window/menus.h"

#include <QMenu>

namespace irstep::ui {

void Menus::fillLessons(QMenu& menu) {
  Files& files = parts_.files;
  Player& player = parts_.player;
  for (int number = 0; const BuiltInLesson& lesson : builtInLessons())
    menu.addAction(tr("&%1  %2").arg(++number).arg(lesson.title), &files,
                   [&files, path = lesson.path] { files.openPath(path); });
  menu.addSeparator();
  add(menu, "openLesson", tr("&Open a Lesson…"), {}, [&] { files.openLessonByDialog(); });
  menu.addSeparator();
  const Condition isOpen = [&] { return player.lesson() != nullptr; };
  add(menu, "nextPage", tr("&Next Page"), {tr("Alt+PgDown")}, [&] { player.next(); }, isOpen);
  add(
      menu, "previousPage", tr("&Previous Page"), {tr("Alt+PgUp")}, [&] { player.back(); },
      [&] { return player.lesson() && player.pageNumber() > 0; });
  add(
      menu, "showPageAgain", tr("Show the Page’s Place &Again"), {}, [&] { player.showAgain(); },
      isOpen);
  add(menu, "leaveLesson", tr("&Leave the Lesson"), {}, [&] { player.close(); }, isOpen);
  for (const auto signal : {&Player::pageChanged, &Player::closed})
    connect(&player, signal, this, &Menus::refresh);
}

} // namespace irstep::ui
