#include "ui/base/theme/markup.h"
#include "ui/features/context.h"
#include "ui/features/help/palette.h"
#include "ui/session/input/log_text.h"
#include "ui/session/pipeline/catalog.h"

#include <QApplication>
#include <QMessageBox>
#include <QTextBrowser>

namespace irstep::ui {

namespace {

QString noteOnStep(const trace::Trace& trace, const trace::Step& step) {
  QString note = trace.command().origin == trace::Origin::Log ? caveatOf(step) : QString();
  if (note.isEmpty())
    note = noteOnPass(toQString(step.pass));
  if (!note.isEmpty())
    return note;
  return step.scope != trace::Scope::Loop && !step.detail.empty()
             ? tr("LLVM calls it “%1”.").arg(toQString(step.detail))
             : tr("irstep has no description of this pass.");
}

/// Its height is fixed, so that stepping never lays the window out anew.
void addPassNote(Context& context) {
  auto* note = new QTextBrowser;
  note->setObjectName("passNote");
  note->setAccessibleName(tr("What this pass does"));
  note->setProperty("role", "note");
  note->setFocusPolicy(Qt::NoFocus);
  note->document()->setDocumentMargin(8);
  note->setFixedHeight(6 * QFontMetrics(context.theme.uiFont()).lineSpacing() + 20);
  context.bench.addListNote(note);
  const auto describe = [&, note] {
    if (!context.hasSteps())
      return note->clear();
    const trace::Trace& trace = *context.selection.trace();
    const trace::Step& step = trace.steps()[context.selection.step()];
    note->setHtml("<b>" + toQString(step.pass).toHtmlEscaped() + "</b>&nbsp; " +
                  markup::tinted(noteOnStep(trace, step).toHtmlEscaped(),
                                 step.doubt.empty() ? Theme::Color::Muted : Theme::Color::Warning,
                                 context.theme));
  };
  QObject::connect(&context.selection, &Selection::positionChanged, note, describe);
  QObject::connect(&context.theme, &Theme::changed, note, describe);
  context.commands.addOption(Group::Help, {"passNote", tr("Describe Each Pass"), "Shift+F1"}, true,
                             [=](bool on) { note->setVisible(on); });
}

} // namespace

void addHelp(Context& context) {
  Commands& commands = context.commands;
  commands.add(Group::Help, {"palette", tr("Find a Command…"), "Ctrl+Shift+P; Ctrl+P",
                             [&] { showPalette(commands, context.bench, context.theme); }});
  commands.add(Group::Help, {"shortcuts", tr("Shortcuts"), "F1",
                             [&] { showShortcuts(commands, context.bench, context.theme); }});
  addPassNote(context);
  const auto about = [&] {
    QMessageBox::about(&context.bench, tr("About irstep"),
                       tr("irstep %1 records LLVM’s pipelines and steps through them.\n\n"
                          "The window uses Qt and QScintilla, and is under the GNU GPL, version 3.")
                           .arg(QApplication::applicationVersion()));
  };
  commands.add(Group::Help, {"about", tr("About irstep"), {}, about});
}

} // namespace irstep::ui
