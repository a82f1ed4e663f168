#include "ui/features/findings/finding_pages.h"

#include "ui/base/text.h"
#include "ui/base/theme/markup.h"
#include "ui/session/view/comparison.h"

#include <QLocale>

namespace irstep::ui {
namespace {

using namespace markup;
using Color = Theme::Color;
using Task = Investigation::Task;

QString counted(qint64 count, const char* one, const char* many) {
  return QLocale(QLocale::English).toString(count) + ' ' + tr(count == 1 ? one : many);
}

QString steps(qint64 count) {
  return counted(count, "step", "steps");
}

QString inputs(qint64 count) {
  return counted(count, "input", "inputs");
}

QString sentence(QString text) {
  if (!text.isEmpty() && !text.endsWith('.'))
    text += '.';
  return text.toHtmlEscaped();
}

QString muted(const QString& html, const Theme& theme) {
  return tinted(html, Color::Muted, theme);
}

QString verbatim(const QString& text, const Theme& theme) {
  constexpr qsizetype longest = 20'000;
  return "<p style='white-space:pre-wrap; margin-top:6px; margin-bottom:0'>" +
         code((text.size() > longest ? text.left(longest) + u'…' : text).toHtmlEscaped(), theme) +
         "</p>";
}

QString row(const QString& label, const QString& html, const Theme& theme) {
  return QString("<tr><td style='padding-right:12px; white-space:pre'>%1</td><td>%2</td></tr>")
      .arg(muted(label, theme), html);
}

QString table(const QString& rows) {
  return "<table style='margin-top:4px' cellspacing=0 cellpadding=1>" + rows + "</table>";
}

QString titleOf(Task task) {
  switch (task) {
  case Task::Bisect:
    return tr("Bisecting");
  case Task::RunStep:
    return tr("Running the step");
  case Task::AskAlive:
    return tr("Asking Alive2");
  case Task::Reduce:
    return tr("Reducing");
  default:
    return tr("Checking");
  }
}

Headline faultHeadline(const Verdict& verdict, bool bisected) {
  constexpr std::array titles{"%1 miscompiles", "%1 leaves invalid code", "%1 crashes", "%1 hangs"};
  const char* title =
      bisected ? "Your test fails from %1 on" : titles.at(std::size_t(verdict.kind));
  QStringList place;
  if (!verdict.function.isEmpty())
    place << tr("in %1").arg(verdict.function);
  if (verdict.step)
    place << tr("at step %1").arg(*verdict.step);
  return {"bug", Color::Error, tr(title).arg(verdict.pass), place.join(", ")};
}

QString introduction(const Theme& theme) {
  return paragraph(tr("<b>Find miscompile</b> replays the pipeline and verifies the code after "
                      "each pass. Where a pass changes IR, it runs the function before and after "
                      "on many inputs, and compares results, memory and calls."),
                   0) +
         paragraph(muted(tr("It sees poison and undefined behaviour, which running the compiled "
                            "program does not."),
                         theme));
}

QString obstacles(const Investigation& investigation, const Theme& theme) {
  const auto& statuses = investigation.statuses();
  QString rows;
  for (const auto& [reason, count] : investigation.verdict()->obstacles) {
    const auto first = std::ranges::find(statuses, reason, &StepStatus::obstacle);
    const QString text = reason.toHtmlEscaped();
    rows += row(steps(count),
                first == statuses.end()
                    ? text
                    : link(QString("status:%1").arg(first - statuses.begin()), text, theme),
                theme);
  }
  return rows.isEmpty() ? rows : heading(tr("What could not be run")) + table(rows);
}

QString notesOf(const QStringList& notes, const Theme& theme) {
  QString html;
  for (const QString& note : notes)
    html += paragraph(muted(note.toHtmlEscaped(), theme));
  return html;
}

QString reductionPage(const Reduction& reduction, const Theme& theme) {
  QString html =
      link("reduction", tr("The reduced test"), theme) + ' ' +
      tr("has %1.").arg(counted(reduction.instructionsAfter, "instruction", "instructions"));
  if (reduction.isConfirmed)
    html += tr(" Its command was run, and showed the fault.");
  return paragraph(html) + notesOf(reduction.notes, theme);
}

QString faultPage(const Investigation& investigation, const Theme& theme) {
  const Verdict& verdict = *investigation.verdict();
  // The step's own page, beside this one, says how the runs differ.
  QString html = verdict.witness && investigation.fault()
                     ? tr("On at least one input, the code after this pass does something that "
                          "the code before it does not allow.")
                     : sentence(verdict.summary);
  if (investigation.fault())
    html += ' ' + link("fault", tr("Go&nbsp;there"), theme);
  html = paragraph(html, 0);
  if (investigation.reduction())
    html += reductionPage(*investigation.reduction(), theme);
  html += notesOf(verdict.notes, theme);
  // The verdict's own count includes the steps after the fault, which were not reached.
  QSet<trace::StepNumber> unrun;
  for (const StepStatus& status : investigation.statuses())
    if (status.kind == StepStatus::Kind::Unchecked && status.step < verdict.step)
      unrun << status.step;
  if (!unrun.isEmpty() && verdict.witness)
    html += notesOf({tr("%1 could not be run, so this may not be the first fault.")
                         .arg(counted(unrun.size(), "earlier step", "earlier steps"))},
                    theme);
  return verdict.message.isEmpty() ? html : html + verbatim(verdict.message, theme);
}

QString noFaultPage(const Investigation& investigation, const Theme& theme) {
  const Verdict& verdict = *investigation.verdict();
  QString html = paragraph(sentence(verdict.summary), 0) + notesOf(verdict.notes, theme);
  if (investigation.isBisected())
    return verdict.message.isEmpty() ? html : html + verbatim(verdict.message, theme);
  if (verdict.checked != 0)
    html += paragraph(muted(tr("This is no proof: another input may still show a fault. "), theme) +
                      link("harder", tr("Search&nbsp;harder"), theme));
  return html + obstacles(investigation, theme);
}

QString statusLine(const StepStatus& status) {
  switch (status.kind) {
  case StepStatus::Kind::Ran:
    return tr("The check ran this step on %1 and found no difference.").arg(inputs(status.inputs));
  case StepStatus::Kind::Verified:
    return tr("The verifier accepts this step’s result, which was not run.");
  case StepStatus::Kind::Unchecked:
    return tr("The check could not run this step: %1").arg(sentence(status.obstacle));
  case StepStatus::Kind::Fault:
    break;
  }
  return {};
}

QString witnessPage(const Witness& witness, const QString& function, const Theme& theme) {
  const bool differs = witness.relation == Witness::Relation::Differs;
  QString title = tinted(tr("This input proves nothing."), Color::Warning, theme);
  if (differs)
    title = tinted(tr("The runs differ."), Color::Error, theme);
  else if (witness.relation == Witness::Relation::Refines)
    title = tr("No fault on this input.");
  QString html = paragraph("<b>" + title + "</b> " + sentence(witness.summary), 0);

  QString rows;
  if (witness.entry != function)
    rows += row(tr("Called"), code('@' + witness.entry.toHtmlEscaped(), theme), theme);
  const bool endsWrongly =
      differs && witness.on(Side::Before).outcome != witness.on(Side::After).outcome;
  for (const Side side : bothSides) {
    const QString outcome = code(witness.on(side).outcome.toHtmlEscaped(), theme);
    rows +=
        side == Side::Before
            ? row(tr("Before"), outcome, theme)
            : row(tr("After"), endsWrongly ? tinted(outcome, Color::Error, theme) : outcome, theme);
  }
  const RunValue* after = witness.on(Side::After).firstDifference();
  if (const RunValue* first = after ? after : witness.on(Side::Before).firstDifference()) {
    const QString place =
        (after ? tr("line %1 on the right") : tr("line %1 on the left")).arg(first->line + 1);
    rows +=
        row(tr("They part at"),
            link("difference",
                 first->name.isEmpty() ? place : first->name.toHtmlEscaped() + ", " + place, theme),
            theme);
  }
  QStringList values;
  for (const auto& [name, value] : witness.inputs)
    values << (name + " = " + value).toHtmlEscaped();
  if (!values.isEmpty())
    rows += row(tr("Input"), code(values.join("<br>"), theme), theme);
  return html + table(rows);
}

QString hoverOf(const RunValue& value) {
  QString text = value.name.isEmpty() ? value.value : value.name + " = " + value.value;
  if (value.isFirstDifference)
    text += tr("\nHere the two runs first differ.");
  if (value.count <= 1)
    return text;
  text += (value.isFirstDifference ? tr("\nThat is the round in which they part, of %1:")
                                   : tr("\nThat is the last of %1 rounds:"))
              .arg(value.count);
  for (qsizetype round = 0; round < value.rounds.size(); ++round)
    text += QString("\n  %1:  %2").arg(round + 1).arg(value.rounds[round]);
  return value.rounds.size() < value.count ? text + "\n  …" : text;
}

} // namespace

Headline headlineOf(const Investigation& investigation) {
  if (investigation.isBusy())
    return {"hourglass-split", Color::Muted,
            investigation.isStopping() ? tr("Stopping") : titleOf(investigation.task()),
            investigation.progress().text};
  const auto& verdict = investigation.verdict();
  const auto& [task, problem] = investigation.problem();
  if (!verdict && (task == Task::Check || task == Task::Bisect))
    return problem.isEmpty()
               ? Headline{"stop-fill", Color::Muted, tr("Stopped"), tr("There is no verdict.")}
               : Headline{"exclamation-triangle", Color::Warning,
                          tr("The check could not be made")};
  if (const QString reason = investigation.whyUnavailable(); !reason.isEmpty())
    return {"info-circle", Color::Muted, tr("Unavailable"), reason};
  if (!verdict)
    return {"bug", Color::Muted, tr("Not checked yet")};
  if (verdict->isFault())
    return faultHeadline(*verdict, investigation.isBisected());
  if (verdict->kind == Verdict::Kind::Unchecked)
    return {"exclamation-triangle", Color::Warning, tr("No verdict"),
            investigation.isBisected() ? tr("from your test command")
                                       : tr("as no step could be run")};
  if (investigation.isBisected())
    return {"info-circle", Color::Accent, tr("No fault found"), tr("by your test command")};
  if (verdict->checked == 0)
    return {"info-circle", Color::Accent, tr("No fault found"), tr("as there was nothing to run")};
  QStringList counts{tr("%1 ran on %2").arg(steps(verdict->checked), inputs(verdict->inputs))};
  if (verdict->unchecked != 0)
    counts << tr("%1 not run").arg(verdict->unchecked);
  return {"info-circle", Color::Accent, tr("No fault found"), counts.join(", ")};
}

QString verdictPage(const Investigation& investigation, const Theme& theme) {
  const auto& [task, problem] = investigation.problem();
  QString html;
  if (task == Task::Reduce)
    html = problem.isEmpty() ? tr("The reduction was stopped before it had a test.")
                             : tr("The reduction failed: %1").arg(sentence(problem));
  else if (task == Task::Check && problem.isEmpty())
    html = tr("You stopped the check. Nothing is known of the steps that it did not reach.");
  else if (task == Task::Check || task == Task::Bisect)
    html = sentence(problem);
  if (!html.isEmpty())
    html = "<p style='margin-top:0; margin-bottom:8px'>" +
           tinted(html, problem.isEmpty() ? Color::Text : Color::Error, theme) + "</p>";
  if (!investigation.verdict())
    return html.isEmpty() ? introduction(theme) : html;
  return html + (investigation.verdict()->isFault() ? faultPage(investigation, theme)
                                                    : noFaultPage(investigation, theme));
}

QString stepPage(const Investigation& investigation, const Selection& selection,
                 const Theme& theme) {
  if (!selection.isValid())
    return {};
  const Position position{*selection.unit(), selection.step()};
  const Investigation::Trial* trial = investigation.trialAt(position);
  QString html;
  if (trial && trial->witness) {
    html =
        witnessPage(*trial->witness, toQString(selection.trace()->unit(position.unit).name), theme);
  } else if (trial) {
    html = paragraph(sentence(trial->note), 0);
  } else {
    const StepStatus* status = investigation.statusAt(position);
    if (const QString line = status ? statusLine(*status) : QString(); !line.isEmpty())
      html = paragraph(line, 0);
    QString hint = investigation.whyStepCannotRun().toHtmlEscaped();
    if (hint.isEmpty())
      hint = tr("Run this step to see each instruction’s value beside it. Name the arguments, as "
                "in %1, or leave the field empty to have an input chosen.")
                 .arg(code("n=4 v=&lt;4,-1&gt; src=[1,2,3]", theme));
    html += paragraph(muted(hint, theme), html.isEmpty() ? 0 : 4);
  }
  if (trial && trial->alive)
    html += heading(tr("Alive2: %1").arg(trial->alive->verdict.toHtmlEscaped())) +
            verbatim(trial->alive->text, theme);
  return html;
}

LineValues lineValuesOf(const RunAccount& run) {
  LineValues lines;
  for (const RunValue& value : run.values) {
    LineValue& line = lines[value.line];
    // Only arguments share a line.
    line.text += (line.text.isEmpty() ? "" : ", ") + value.value;
    line.hover += (line.hover.isEmpty() ? "" : "\n") + hoverOf(value);
    line.isFirstDifference = line.isFirstDifference || value.isFirstDifference;
    if (value.count > 1 && !value.isFirstDifference)
      line.count = QString("×%1").arg(value.count);
  }
  return lines;
}

} // namespace irstep::ui
