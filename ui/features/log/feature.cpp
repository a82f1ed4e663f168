#include "ui/features/context.h"

#include <QPlainTextEdit>

namespace irstep::ui {

void addLog(Context& context) {
  Session& session = context.session;
  auto* log = new QPlainTextEdit;
  log->setObjectName("log");
  log->setReadOnly(true);
  log->setFont(context.theme.codeFont());
  log->setPlaceholderText(tr("LLVM printed nothing."));
  const auto hasNews = std::make_shared<bool>();
  context.bench.addPane(log, {"log", tr("Log"), tr("What LLVM printed (Ctrl+Shift+L)"),
                              [hasNews] { return *hasNews; }});
  context.commands.add(Group::Pages, {"log", tr("Log"), "Ctrl+Shift+L",
                                      [&] { context.bench.bringUp("log"); }, context.hasInput});

  QObject::connect(&session, &Session::pipelineChanged, log, &QPlainTextEdit::clear);
  QObject::connect(&session, &Session::finished, log, [&, log, hasNews] {
    const auto& trace = context.selection.trace();
    const Compiled& compiled = session.compiler().result();
    const QString text = compiled.log + (trace ? logOf(*trace) : QString());
    // Flags such as -print-after-all fill the log with more than a text widget can lay out.
    constexpr qsizetype limit = 500'000;
    log->setPlainText(text.size() > limit
                          ? tr("[Only the end of the log is shown.]\n") + text.right(limit)
                          : text);
    // The first line of clang's is only its command.
    *hasNews = text.size() > compiled.log.indexOf('\n') + 1;
    context.bench.refresh();
    if (*hasNews && !session.slip() &&
        (compiled.error ||
         (trace && trace->steps().empty() && trace->ending() && trace->ending()->line == 0)))
      context.bench.panes().prefer("log");
  });
}

} // namespace irstep::ui
