#include "ui/features/context.h"
#include "ui/features/notices/banner.h"
#include "ui/session/pipeline/shell_words.h"

namespace irstep::ui {

namespace {

/// What the user has to answer, or know, about the input and its command.
Notice questionOf(Session& session) {
  if (session.document().isInConflict())
    return {tr("%1 has changed on disk").arg(session.document().source().name),
            tr("You have unsaved edits, so it was not reloaded."),
            false,
            {Remedy::Reload}};
  if (const QStringList files = session.withheldIncludes(); !files.isEmpty())
    return {session.withheld().isEmpty()
                ? tr("The code asks for files of yours, which were taken to be empty")
                : tr("Files that the code asks for were taken to be empty, and part of "
                     "the command was left out"),
            (files.join(' ') + '\n' + joinWords(session.withheld())).trimmed(),
            false,
            {Remedy::AllowWithheld}};
  if (!session.withheld().isEmpty())
    return {tr("Part of the file’s command was left out, as it is not known to be harmless"),
            joinWords(session.withheld()),
            false,
            {Remedy::AllowWithheld}};
  return session.reading().notice();
}

} // namespace

void addNotices(Context& context) {
  Session& session = context.session;
  const auto addBanner = [&](const char* name) {
    auto* banner = new Banner(context.theme);
    banner->setObjectName(name);
    context.bench.addTopBar(banner);
    QObject::connect(banner, &Banner::commandChosen, banner,
                     [&](const QString& command) { context.commands.request(command); });
    return banner;
  };
  Banner* question = addBanner("question");
  Banner* outcome = addBanner("outcome");
  QObject::connect(&session, &Session::outcomeChanged, outcome,
                   [&, outcome] { outcome->setNotice(session.outcome()); });
  // A question that was dismissed stays so.
  const auto ask = [&, question, asked = std::make_shared<QString>()] {
    const Notice notice = questionOf(session);
    if (const QString words = notice.text + notice.detail; std::exchange(*asked, words) != words)
      question->setNotice(notice);
  };
  QObject::connect(&session, &Session::stateChanged, question, ask);
  for (const auto signal : {&Document::conflictFound, &Document::statusChanged})
    QObject::connect(&session.document(), signal, question, ask);

  context.commands.serve("allowWithheld", [&](const QVariant&) { session.allowWithheld(); });
  context.commands.serve("reload", [&](const QVariant&) { context.files.reload(); });
  context.commands.serve("showFailure", [&](const QVariant&) {
    context.bench.bringUp("diff");
    session.showFailure();
  });
}

} // namespace irstep::ui
