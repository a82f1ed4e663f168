#include "ui/features/context.h"
#include "ui/features/lessons/lesson_panel.h"
#include "ui/session/lessons/library.h"

namespace irstep::ui {

void addLessons(Context& context) {
  Commands& commands = context.commands;
  Files& files = context.files;
  auto* player = new Player(context);
  auto* panel = new LessonPanel(*player, context.theme);
  context.bench.addSidePanel(panel);
  context.busy.emplace_back([=] { return player->director().isBusy(); });
  const auto fit = [&, panel] {
    panel->setZoom(context.theme.zoom());
    if (!panel->isHidden())
      context.bench.setSidePanelWidth(panel, panel->readingWidth());
  };
  QObject::connect(&context.theme, &Theme::zoomChanged, panel, fit);
  QObject::connect(player, &Player::opened, panel, fit);
  QObject::connect(player, &Player::opened, &files, &Files::remember);
  QObject::connect(player, &Player::finished, &files, &Files::close);
  QObject::connect(&files, &Files::lessonChosen, player, &Player::open);
  QObject::connect(&context, &Context::closing, player, &Player::close);
  for (const auto signal : {&Player::pageChanged, &Player::closed})
    QObject::connect(player, signal, panel, [&] { context.refresh(); });

  QMenu* menu = commands.addMenu(Group::Lessons, {"lessons", tr("Lessons")});
  for (int number = 0; const BuiltInLesson& lesson : builtInLessons())
    menu->addAction(tr("%1  %2").arg(++number).arg(lesson.title), &files,
                    [&files, path = lesson.path] { files.openPath(path); });
  menu->addSeparator();
  commands.add(menu, {"openLesson", tr("Open a Lesson…"), {}, [&] { files.openLessonByDialog(); }});
  const Condition isOpen = [=] { return player->lesson() != nullptr; };
  commands.add(Group::Lessons, {"nextPage", tr("Next Page"), "Alt+PgDown", [=] { player->next(); },
                                isOpen, isOpen});
  commands.add(Group::Lessons,
               {"previousPage", tr("Previous Page"), "Alt+PgUp", [=] { player->back(); },
                [=] { return isOpen() && player->pageNumber() > 0; }, isOpen});
  commands.add(Group::Lessons, {"showPageAgain",
                                tr("Show the Page’s Place Again"),
                                {},
                                [=] { player->showAgain(); },
                                isOpen,
                                isOpen});
  commands.add(
      Group::Lessons,
      {"leaveLesson", tr("Leave the Lesson"), {}, [=] { player->close(); }, isOpen, isOpen});
}

} // namespace irstep::ui
