#include "ui/features/findings/finding_pages.h"

#include "core/diff/rewrites.h"
#include "core/text/pair_pass.h"
#include "ui/base/text.h"
#include "ui/base/theme/markup.h"
#include "ui/session/view/comparison.h"

#include <QLocale>
#include <QRegularExpression>

#include <ranges>

namespace irstep::ui {
namespace {

using namespace markup;
using Color = Theme::Color;
using report::Status;
using report::Verdict;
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

QString sentence(const std::string& text) {
  return sentence(toQString(text));
}

QString escaped(const std::string& text) {
  return toQString(text).toHtmlEscaped();
}

QString muted(const QString& html, const Theme& theme) {
  return tinted(html, Color::Muted, theme);
}

QString verbatim(const std::string& printed, const Theme& theme) {
  const QString text = toQString(printed).trimmed();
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

const char* titleOf(Verdict fault) {
  switch (fault) {
  case Verdict::Miscompile:
    return "%1 miscompiles";
  case Verdict::Invalid:
    return "%1 leaves invalid code";
  case Verdict::Suspect:
    return "%1 is suspect";
  default:
    return fault == Verdict::Hang ? "%1 hangs" : "%1 crashes";
  }
}

Headline faultHeadline(const report::Report& verdict, bool bisected) {
  const char* title = bisected ? "Your test fails from %1 on" : titleOf(verdict.verdict);
  const bool isPair = verdict.pass == pairPass && !bisected;
  if (isPair)
    title = isFault(verdict.verdict) ? "%1 is wrong" : "%1 is suspect";
  QStringList place;
  if (verdict.function)
    place << tr("in %1").arg(toQString(*verdict.function));
  const bool isOpen = !verdict.candidates.empty();
  if (isOpen)
    place << tr("at one of %1 steps").arg(verdict.candidates.size());
  else if (verdict.step)
    place << tr("at step %1").arg(*verdict.step);
  if (verdict.by)
    place << tr("by %1").arg(toQString(diff::shortName(*verdict.by)));
  const bool sure = isFault(verdict.verdict);
  return {sure ? "bug" : "exclamation-triangle", sure ? Color::Error : Color::Warning,
          tr(title).arg(isPair   ? tr("The rewrite")
                        : isOpen ? tr("The back end")
                                 : toQString(verdict.pass.value_or(""))),
          place.join(", ")};
}

QString introduction(const Theme& theme) {
  return paragraph(
             tr("<b>Find miscompile</b> replays the pipeline and verifies the code after "
                "each pass. Where a pass changes IR or AMDGPU machine code, it runs the function "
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
    const auto first = std::ranges::find(statuses, reason, &report::Row::obstacle);
    const QString text = escaped(reason);
    rows += row(steps(count),
                first == statuses.end()
                    ? text
                    : link(QString("status:%1").arg(first - statuses.begin()), text, theme),
                theme);
  }
  return rows.isEmpty() ? rows : heading(tr("What could not be run")) + table(rows);
}

QString suspects(const Investigation& investigation, const Theme& theme) {
  constexpr qsizetype mostListed = 50;
  QStringList rows;
  qsizetype count = 0;
  const auto& statuses = investigation.statuses();
  for (std::size_t index = 0; index < statuses.size(); ++index)
    if (const report::Row& status = statuses[index];
        status.status == Status::Suspect && ++count <= mostListed)
      rows << row(tr("step %1").arg(status.step),
                  tr("%1 in %2: %3")
                      .arg(link(QString("status:%1").arg(index), escaped(status.pass), theme),
                           escaped(status.function), escaped(status.obstacle)),
                  theme);
  if (count > mostListed)
    rows << row({}, tr("and %1 more").arg(count - mostListed), theme);
  // The verdict tells of a lone suspect itself.
  const bool isTold = count == 1 && investigation.verdict()->verdict == Verdict::Suspect;
  return count == 0 || isTold ? QString() : heading(tr("Suspect steps")) + table(rows.join(""));
}

QString candidates(const Investigation& investigation, const Theme& theme) {
  const report::Report& verdict = *investigation.verdict();
  QStringList links;
  const auto& statuses = investigation.statuses();
  for (std::size_t index = 0; index < statuses.size(); ++index)
    if (const report::Row& status = statuses[index];
        status.status == Status::Suspect &&
        std::ranges::count(verdict.candidates, status.step) != 0)
      links << link(QString("status:%1").arg(index), escaped(status.pass), theme) +
                   (status.function == verdict.function
                        ? ""
                        : tr(" in %1").arg(escaped(status.function)));
  return heading(tr("Steps that may have the fault")) + paragraph(links.join(", "), 0);
}

QString notesOf(const std::vector<std::string>& notes, const Theme& theme) {
  QString html;
  static const QRegularExpression quotedCode("`([^`]+)`");
  for (const std::string& note : notes)
    html += paragraph(muted(escaped(note).replace(quotedCode, "<code>\\1</code>"), theme));
  return html;
}

QString reductionPage(const report::Reduced& reduction, const Theme& theme) {
  QString html =
      link("reduction", tr("The reduced test"), theme) + ' ' +
      tr("has %1.").arg(counted(reduction.instructionsAfter, "instruction", "instructions"));
  if (reduction.confirmed)
    html += tr(" Its command was run, and showed the fault.");
  return paragraph(html) + notesOf(reduction.notes, theme);
}

QString faultPage(const Investigation& investigation, const Theme& theme) {
  const report::Report& verdict = *investigation.verdict();
  // The step's own page, beside this one, says how the runs differ.
  QString html = !verdict.witness || !investigation.fault() ? sentence(verdict.summary)
                 : verdict.candidates.empty()
                     ? tr("On at least one input, the code after this pass does something that "
                          "the code before it does not allow.")
                     : tr("On at least one input, the final code does something that the IR "
                          "does not allow.");
  if (investigation.fault())
    html += ' ' + link("fault", tr("Go&nbsp;there"), theme);
  html = paragraph(html, 0);
  if (verdict.rewrite && investigation.fault())
    html += paragraph((verdict.by ? tr("It is %1, by %2.") : tr("It is %1%2, which has no name."))
                          .arg(link("rewrite", tr("rewrite&nbsp;%1").arg(*verdict.rewrite), theme),
                               verdict.by ? "<b>" + escaped(*verdict.by) + "</b>" : QString()));
  if (investigation.reduction())
    html += reductionPage(*investigation.reduction(), theme);
  html += notesOf(verdict.notes, theme);
  if (const std::size_t unrun = investigation.stepsUnrunBeforeFault();
      unrun != 0 && verdict.witness)
    html += notesOf({tr("%1 did not run, so this may not be the first fault.")
                         .arg(counted(qint64(unrun), "earlier step", "earlier steps"))
                         .toStdString()},
                    theme);
  html += verdict.candidates.empty() ? suspects(investigation, theme)
                                     : candidates(investigation, theme);
  return verdict.message.empty() ? html : html + verbatim(verdict.message, theme);
}

QString suspectPage(const Investigation& investigation, const Theme& theme) {
  return paragraph(
             tr("On at least one input, the code after this pass does something else than the "
                "code before it. The check cannot decide whether that is a fault.") +
                 ' ' + link("fault", tr("Go&nbsp;there"), theme),
             0) +
         notesOf(investigation.verdict()->notes, theme) + suspects(investigation, theme) +
         obstacles(investigation, theme);
}

QString noFaultPage(const Investigation& investigation, const Theme& theme) {
  const report::Report& verdict = *investigation.verdict();
  QString html = paragraph(sentence(verdict.summary), 0) + notesOf(verdict.notes, theme);
  if (investigation.isBisected())
    return verdict.message.empty() ? html : html + verbatim(verdict.message, theme);
  if (verdict.checked != 0)
    html += paragraph(muted(tr("This is no proof: another input may still show a fault. "), theme) +
                      link("harder", tr("Search&nbsp;harder"), theme));
  return html + obstacles(investigation, theme);
}

QString statusLine(const report::Row& status) {
  switch (status.status) {
  case Status::Ran:
    return tr("The check ran this step on %1 and found no difference.").arg(inputs(status.inputs));
  case Status::Verified:
    return tr("The verifier accepts this step’s result, which was not run.");
  case Status::Unchecked:
    return tr("The check could not run this step: %1").arg(sentence(status.obstacle));
  case Status::Suspect:
    return tr("The check saw a difference that it cannot decide, as it rests on %1")
        .arg(sentence(status.obstacle));
  case Status::Fault:
    break;
  }
  return {};
}

QString witnessPage(const report::Witness& witness, const std::string& function, bool hasLanes,
                    const Theme& theme) {
  const bool differs = witness.relation == report::Relation::Differs;
  QString title = tinted(tr("This input proves nothing."), Color::Warning, theme);
  if (differs)
    title = tinted(tr("The runs differ."), Color::Error, theme);
  else if (witness.relation == report::Relation::Suspect)
    title = tinted(tr("The runs differ, which may be no fault."), Color::Warning, theme);
  else if (witness.relation == report::Relation::Refines)
    title = tr("No fault on this input.");
  QString html = "<b>" + title + "</b> " + sentence(witness.summary);
  if (hasLanes)
    html += ' ' + link("lanes", tr("Show&nbsp;the&nbsp;lanes"), theme);
  html = paragraph(html, 0);

  QString rows;
  if (!witness.doubt.empty())
    rows += row(tr("It rests on"), escaped(witness.doubt), theme);
  if (witness.entry != function)
    rows += row(tr("Called"), code('@' + escaped(witness.entry), theme), theme);
  const bool endsWrongly =
      differs && runOn(Side::Before, witness).outcome != runOn(Side::After, witness).outcome;
  for (const Side side : bothSides) {
    const QString outcome = code(escaped(runOn(side, witness).outcome), theme);
    // Machine code is held against what entered selection, not against the step before.
    rows +=
        side == Side::Before
            ? row(hasLanes ? tr("Original") : tr("Before"), outcome, theme)
            : row(tr("After"), endsWrongly ? tinted(outcome, Color::Error, theme) : outcome, theme);
  }
  const report::LineValue* after = firstDifferenceIn(runOn(Side::After, witness));
  if (const report::LineValue* first =
          after ? after : firstDifferenceIn(runOn(Side::Before, witness))) {
    const QString place =
        (after ? tr("line %1 on the right") : tr("line %1 on the left")).arg(*first->line);
    rows += row(tr("They part at"),
                link("difference",
                     first->name.empty() ? place : escaped(first->name) + ", " + place, theme),
                theme);
  }
  QStringList values;
  // A whole wave has a value for each lane of each argument.
  constexpr std::size_t mostValues = 24;
  for (const auto& [name, value] : witness.inputs | std::views::take(mostValues))
    values << escaped(name) + " = " + escaped(value);
  if (witness.inputs.size() > mostValues)
    values << muted(tr("and %1 more, in the field above").arg(witness.inputs.size() - mostValues),
                    theme);
  if (!values.isEmpty())
    rows += row(tr("Input"), code(values.join("<br>"), theme), theme);
  return html + table(rows);
}

QString hoverOf(const report::LineValue& value) {
  QString text = toQString(value.name.empty() ? value.value : value.name + " = " + value.value);
  if (value.firstDifference)
    text += tr("\nHere the two runs first differ.");
  if (value.count <= 1)
    return text;
  text += (value.firstDifference ? tr("\nThat is the round in which they part, of %1:")
                                 : tr("\nThat is the last of %1 rounds:"))
              .arg(value.count);
  for (std::size_t round = 0; round < value.rounds.size(); ++round)
    text += QString("\n  %1:  %2").arg(round + 1).arg(toQString(value.rounds[round]));
  return value.rounds.size() < value.count ? text + "\n  …" : text;
}

} // namespace

Headline headlineOf(const Investigation& investigation) {
  if (investigation.isBusy())
    return {"hourglass-split", Color::Muted,
            investigation.isStopping() ? tr("Stopping") : titleOf(investigation.task()),
            toQString(investigation.progress().text)};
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
  if (isFault(verdict->verdict) || verdict->verdict == Verdict::Suspect)
    return faultHeadline(*verdict, investigation.isBisected());
  if (verdict->verdict == Verdict::Unchecked)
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
  if (investigation.verdict()->verdict == Verdict::Suspect)
    return html + suspectPage(investigation, theme);
  return html + (isFault(investigation.verdict()->verdict) ? faultPage(investigation, theme)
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
    html = witnessPage(*trial->witness, selection.trace()->unit(position.unit).name,
                       investigation.isLaneCode(position), theme);
  } else if (trial) {
    html = paragraph(sentence(trial->note), 0);
  } else {
    const report::Row* status = investigation.statusAt(position);
    if (const QString line = status ? statusLine(*status) : QString(); !line.isEmpty())
      html = paragraph(line, 0);
    QString hint = investigation.whyStepCannotRun().toHtmlEscaped();
    if (hint.isEmpty())
      hint =
          tr("%1 Name the arguments, as in %2, or leave the field empty to have an input chosen.")
              .arg(investigation.isLaneCode(position)
                       ? tr("Run this step to check it on one input, and then follow that lane by "
                            "lane.")
                       : tr("Run this step to see each instruction’s value beside it."),
                   code("n=4 v=&lt;4,-1&gt; src=[1,2,3]", theme));
    html += paragraph(muted(hint, theme), html.isEmpty() ? 0 : 4);
  }
  if (trial && trial->alive)
    html += heading(tr("Alive2: %1").arg(escaped(trial->alive->verdict))) +
            verbatim(trial->alive->text, theme);
  return html;
}

LineValues lineValuesOf(const report::RunAccount& run) {
  LineValues lines;
  for (const report::LineValue& value : run.values) {
    if (!value.line)
      continue;
    LineValue& line = lines[*value.line - 1];
    // Only arguments share a line.
    line.text += (line.text.isEmpty() ? "" : ", ") + toQString(value.value);
    line.hover += (line.hover.isEmpty() ? "" : "\n") + hoverOf(value);
    line.isFirstDifference = line.isFirstDifference || value.firstDifference;
    if (value.count > 1 && !value.firstDifference)
      line.count = QString("×%1").arg(value.count);
  }
  return lines;
}

const report::RunAccount& runOn(Side side, const report::Witness& witness) {
  return side == Side::Before ? witness.before : witness.after;
}

const report::LineValue* firstDifferenceIn(const report::RunAccount& run) {
  const auto found = std::ranges::find_if(run.values, [](const report::LineValue& value) {
    return value.firstDifference && value.line;
  });
  return found == run.values.end() ? nullptr : &*found;
}

std::optional<std::uint32_t> lineQuotedBy(const std::string& message,
                                          const trace::Snapshot& function) {
  // The machine verifier prints the whole function ahead of its complaint.
  const QString mark = "- instruction:";
  const QString all = toQString(message);
  const QString complaint = all.contains(mark) ? all.section(mark, 1) : all;
  for (const QString& quoted : complaint.split('\n').mid(0, 20)) {
    // A slot index may stand before a machine instruction.
    const std::string text = quoted.section('\t', -1).trimmed().toStdString();
    for (const trace::Item& item : function.items)
      if (item.kind == trace::ItemKind::Instruction &&
          function.lines.at(item.firstLine).text == "  " + text)
        return item.firstLine;
  }
  return {};
}

} // namespace irstep::ui
