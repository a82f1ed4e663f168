#include "ui/features/context.h"
#include "ui/features/start/start_page.h"
#include "ui/session/lessons/library.h"

namespace irstep::ui {

void addStart(Context& context) {
  Files& files = context.files;
  Commands& commands = context.commands;
  const auto openExample = [&](const Example& example) {
    if (!files.settleEdits())
      return;
    context.session.open(example.source, {}, {.landmark = Landmark{example.pass}});
    commands.trigger(example.action);
  };
  QMenu* fresh = commands.addMenu(Group::Open, {"new", tr("New")});
  for (const ScratchKind& kind : scratchKinds)
    commands.add(fresh,
                 {QString("new.") + kind.suffix, tr("%1 Scratchpad").arg(kind.title), {}, [&] {
                    files.newScratchpad(kind.suffix);
                  }});
  fresh->addSeparator();
  commands.add(fresh, {"newScratchpad", tr("Scratchpad in the Last Language"), "Ctrl+N",
                       [&] { files.newScratchpad(); }});
  commands.add(Group::Open, {"open", tr("Open…"), "Ctrl+O", [&] { files.openByDialog(); }});
  commands.add(Group::Open, {"openDumps", tr("Open Folder of Dumps…"), {}, [&] {
                               files.openDumpFolderByDialog();
                             }});
  commands.addMenu(Group::Open, {"openRecent", tr("Open Recent")}, [&](QMenu& menu) {
    for (const QString& path : files.recent())
      menu.addAction(QString(path).replace('&', "&&"), &files,
                     [&files, path] { files.openPath(path); });
    menu.addSeparator();
    menu.addAction(tr("Clear the List"), &files, &Files::clearRecent)
        ->setEnabled(!files.recent().isEmpty());
  });
  QMenu* samples = commands.addMenu(Group::Open, {"openExample", tr("Open Example")});
  for (const Example& example : examples())
    samples->addAction(example.title, &files, [=] { openExample(example); });
  commands.add(Group::Open, {"paste", tr("Open from Clipboard"), "Ctrl+V", [&] { files.paste(); }});
  commands.add(Group::Close,
               {"close", tr("Close"), "Ctrl+W", [&] { files.close(); }, context.hasInput});
  commands.add(Group::Close,
               {"quit", tr("Quit"), "Ctrl+Q", [&] { context.bench.window()->close(); }});

  auto* page = new StartPage(context.theme);
  context.bench.setStartPage(page);
  QObject::connect(page, &StartPage::openRequested, &files, &Files::openByDialog);
  QObject::connect(page, &StartPage::newRequested, &files, [&] { files.newScratchpad(); });
  QObject::connect(page, &StartPage::pasteRequested, &files, &Files::paste);
  QObject::connect(page, &StartPage::fileChosen, &files, &Files::openPath);
  QObject::connect(page, &StartPage::exampleChosen, &files, openExample);
  const auto refresh = [&, page] {
    if (context.hasInput())
      return;
    page->setRecentFiles(files.recent());
    page->setFinishedLessons(finishedLessons(context.settings));
  };
  QObject::connect(&files, &Files::recentChanged, page, refresh);
  QObject::connect(&context.session.document(), &Document::statusChanged, page, refresh);
  refresh();
}

} // namespace irstep::ui
