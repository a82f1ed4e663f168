#include "core/page/page.h"
#include "ui/features/context.h"
#include "ui/session/pipeline/shell_words.h"

namespace irstep::ui {

namespace {

std::vector<std::string> clangFlagsOf(Session& session) {
  std::vector<std::string> flags;
  const auto stages = splitStages(session.compiler().result().flags.text);
  if (isSourceCode(session.document().source()) && stages && !stages->empty())
    for (const QString& word : stages->front().words)
      flags.push_back(word.toStdString());
  return flags;
}

/// The files that are open, which no export may replace.
std::vector<std::filesystem::path> openFilesOf(Session& session) {
  std::vector<std::filesystem::path> paths = trace::inputsOf(*session.selection().trace());
  for (const QString& path :
       {session.document().source().path, session.shownRecording().openedPath})
    paths.emplace_back(QFile::encodeName(path).toStdString());
  return paths;
}

QString reportOn(const page::Page& made, bool withSource, const QString& path) {
  QString report = tr("Saved the page as %1.").arg(path);
  if (withSource)
    report += made.sourceLines == 0 ? tr(" The run holds no source lines for it.")
                                    : tr(" Source lines in it: %L1.").arg(made.sourceLines);
  if (!made.leftOut.empty())
    report += tr(" Functions past its limit, which it lists: %L1.").arg(made.leftOut.size());
  return report;
}

void exportPage(Context& context, Jobs& exporting, bool ofAll, bool withSource) {
  Session& session = context.session;
  const Selection& selection = context.selection;
  const QString path = context.files.askWhereToSave(
      tr("Export as a web page"), context.files.nameWith(".html"), tr("Web pages (*.html)"));
  if (path.isEmpty() || !selection.isValid())
    return;
  emit context.said(tr("Exporting…"));
  page::Options options{ofAll ? std::nullopt : selection.unit(), selection.hideDebug(), withSource};
  options.clangFlags = clangFlagsOf(session);
  if (withSource)
    options.sources = session.shownSources();
  exporting.run(
      [trace = selection.trace(), options, path,
       inputs = openFilesOf(session)](const std::stop_token& stop) {
        trace::Destination destination(QFile::encodeName(path).toStdString(), trace::FileKind::Page,
                                       inputs);
        const page::Page made = page::render(*trace, options, stop);
        if (!stop.stop_requested())
          destination.commit(made.html);
        return reportOn(made, options.withSource, path);
      },
      [&context](const QString& report) { emit context.said(report); });
}

} // namespace

void addSharing(Context& context) {
  Session& session = context.session;
  Commands& commands = context.commands;
  const Condition hasSource = [&] { return !session.shownSources().empty(); };
  commands.add(Group::Save,
               {"saveTrace", tr("Save Trace…"), "Ctrl+Shift+S", [&] { context.files.saveTrace(); },
                [&] { return session.canSaveTrace(); }});
  commands.add(Group::Save, {"saveTraceWithSource",
                             tr("Save Trace with Source Text…"),
                             {},
                             [&] { context.files.saveTrace(true); },
                             [&, hasSource] { return session.canSaveTrace() && hasSource(); },
                             hasSource});

  auto* exporting = new Jobs(&context.bench);
  context.busy.emplace_back([=] { return exporting->isBusy(); });
  QObject::connect(exporting, &Jobs::failed, exporting,
                   [&](const QString& message) { session.report({capitalized(message)}); });
  QMenu* menu = commands.addMenu(Group::Save, {"export", tr("Export as a Web Page")});
  const auto add = [&](const char* name, const QString& text, bool ofAll) {
    const auto act = [&context, menu, exporting, ofAll] {
      exportPage(context, *exporting, ofAll, menu->actions().last()->isChecked());
    };
    commands.add(menu,
                 {name, text, {}, act, [&] { return context.hasSteps() && !session.isBusy(); }});
  };
  add("exportPage", tr("A Page of This Function…"), false);
  add("exportPageOfAll", tr("A Page of All Changed Functions…"), true);
  menu->addSeparator();
  // Not a setting: consent to share one file's text is none for the next.
  QAction* withSource =
      commands.add(menu, {"exportWithSource", tr("Include the Functions' Source Lines")});
  withSource->setCheckable(true);
  QObject::connect(&session, &Session::opened, withSource, [=] { withSource->setChecked(false); });
}

} // namespace irstep::ui
