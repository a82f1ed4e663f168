#include "ui/decisions/decision_page.h"

namespace irstep::ui {
namespace {

using Color = Theme::Color;
using trace::Fact;
using trace::Verdict;

constexpr std::string_view busGroup = "Constant bus";
/// Rich text is slow to lay out, so no list on a page is longer.
constexpr std::size_t mostRows = 200;

QString escaped(std::string_view text) {
  return fromUtf8(text).toHtmlEscaped();
}

QString tinted(const QString& html, Color color, const Theme& theme) {
  return QString("<span style='color:%1'>%2</span>").arg(theme.color(color).name(), html);
}

QString link(const QString& target, const QString& html, const Theme& theme) {
  return QString("<a href=\"%1\" style='text-decoration:none; color:%2'>%3</a>")
      .arg(target.toHtmlEscaped(), theme.color(Color::Accent).name(), html);
}

QString paragraph(const QString& html, int above = 4) {
  return QString("<p style='margin-top:%1px; margin-bottom:0'>").arg(above) + html + "</p>";
}

QString heading(const QString& html) {
  return paragraph("<b>" + html + "</b>", 8);
}

QString more(std::size_t count) {
  return count <= mostRows ? QString()
                           : paragraph(QObject::tr("And %1 more.").arg(count - mostRows));
}

QString linkedName(const Fact& fact, const Theme& theme) {
  return fact.item == trace::ItemId::None
             ? escaped(fact.name)
             : link(QString("item:%1").arg(std::uint32_t(fact.item)), escaped(fact.name), theme);
}

QString factTable(std::span<const Fact> facts, const Theme& theme) {
  const bool judged =
      std::ranges::any_of(facts, [](const Fact& fact) { return fact.verdict != Verdict::None; });
  QString html = "<table cellspacing='0' cellpadding='1'>";
  for (const Fact& fact : facts) {
    const bool failed = fact.verdict == Verdict::Failed;
    html += "<tr>";
    if (judged)
      html += "<td width='18'>" +
              (fact.verdict == Verdict::None
                   ? QString()
                   : tinted(failed ? "✗" : "✓", failed ? Color::Error : Color::Success, theme)) +
              "</td>";
    html += "<td style='padding-right:12px'>" + linkedName(fact, theme) + "</td><td>" +
            tinted(escaped(fact.value), failed ? Color::Error : Color::Muted, theme) + "</td></tr>";
  }
  return html + "</table>";
}

QString busTable(std::span<const Fact> facts, const Theme& theme) {
  QString html = "<table cellspacing='4' cellpadding='5'><tr>";
  for (const Fact& fact : facts) {
    const bool failed = fact.verdict == Verdict::Failed;
    const bool free = fact.name == "free";
    const Color surface = failed ? Color::ErrorSurface : free ? Color::Surface : Color::Selection;
    const Color edge = failed ? Color::Error : free ? Color::Faint : Color::Accent;
    QString words = free ? tinted(QObject::tr("free"), Color::Muted, theme)
                         : "<b>" + linkedName(fact, theme) + "</b>";
    if (!fact.value.empty())
      words += "<br>" + tinted(escaped(fact.value), Color::Muted, theme);
    if (failed)
      words += "<br>" + tinted(QObject::tr("✗ does not fit"), Color::Error, theme);
    html += QString("<td width='110' align='center' valign='middle' bgcolor='%1' "
                    "style='border:1px %2 %3'>%4</td>")
                .arg(theme.color(surface).name(), failed || free ? "dashed" : "solid",
                     theme.color(edge).name(), words);
  }
  return html + "</tr></table>";
}

QString factsSection(std::span<const Fact> all, const Theme& theme) {
  QString html;
  for (auto facts = all.first(std::min(all.size(), mostRows)); !facts.empty();) {
    const std::string_view group = facts.front().group;
    const std::size_t count =
        std::ranges::find_if(facts, [&](const Fact& fact) { return fact.group != group; }) -
        facts.begin();
    html += heading(group.empty() ? QObject::tr("Facts") : escaped(group));
    html += (group == busGroup ? busTable : factTable)(facts.first(count), theme);
    facts = facts.subspan(count);
  }
  return html + more(all.size());
}

QString ruleSection(const Experiment& experiment, const trace::Decision& decision,
                    const Theme& theme) {
  if (decision.remark)
    return paragraph(tinted(QObject::tr("LLVM’s own remark, %1.").arg(escaped(decision.rule)),
                            Color::Muted, theme));
  const QString id = fromUtf8(decision.rule);
  QString html = heading(QObject::tr("Our rule %1").arg(id.toHtmlEscaped()));
  const KnownRule* rule = experiment.findRule(id);
  if (!rule)
    return html;
  html += paragraph(tinted(rule->explanation.toHtmlEscaped(), Color::Muted, theme), 1);
  if (rule->whenOff == KnownRule::Off::Fixed)
    return html + paragraph(tinted(QObject::tr("It cannot be switched off."), Color::Muted, theme));
  if (experiment.rulesOff().contains(id))
    return html + paragraph(link("switch:" + id, QObject::tr("Switch it on again"), theme));
  if (!experiment.canSwitch(id))
    return html;
  QString offer = link("switch:" + id, QObject::tr("What if it were off?"), theme);
  if (rule->whenOff == KnownRule::Off::Unsound)
    offer += ' ' + tinted(QObject::tr("The pass would be unsound."), Color::Warning, theme);
  return html + paragraph(offer);
}

QString stepList(const trace::Trace& trace, trace::UnitId unit,
                 std::span<const trace::StepNumber> steps, const Theme& theme) {
  QString html;
  for (const trace::StepNumber step : steps.first(std::min(steps.size(), mostRows)))
    html += paragraph(
        link(QString("step:%1").arg(step), stepTitle(trace, step).toHtmlEscaped(), theme) + ' ' +
            tinted(tallyOf(trace, {unit, step}).ours() != 0 ? QObject::tr("our decisions")
                                                            : QObject::tr("LLVM’s remarks"),
                   Color::Muted, theme),
        2);
  return html + more(steps.size());
}

std::vector<trace::StepNumber> stepsWith(const trace::Trace& trace, const auto& wanted) {
  std::vector<trace::StepNumber> steps;
  for (const trace::Decision& decision : trace.decisions())
    if (wanted(decision) && (steps.empty() || steps.back() != decision.step))
      steps.push_back(decision.step);
  return steps;
}

} // namespace

QString decisionPage(const Experiment& experiment, std::uint32_t index, const Theme& theme) {
  const StepDecisions& decisions = *experiment.decisions();
  const trace::Decision& decision = decisions.at(index);
  QString html = paragraph(escaped(decision.reason), 0);
  if (decision.operand >= 0)
    html += paragraph(
        tinted(QObject::tr("About operand %1.").arg(decision.operand), Color::Muted, theme), 1);
  html += ruleSection(experiment, decision, theme) + factsSection(decisions.factsOf(index), theme);
  const auto others = decisions.about(decisions.itemOf(index));
  if (others.size() < 2)
    return html;
  html += heading(QObject::tr("Also about this line"));
  for (const std::uint32_t other : others.first(std::min(others.size(), mostRows)))
    if (other != index)
      html += paragraph(
          link(QString("decision:%1").arg(other), escaped(decisions.at(other).reason), theme), 2);
  return html + more(others.size());
}

QString undecidedLinePage(const trace::Trace& trace, Position position,
                          std::span<const trace::ItemId> identities, bool madeByStep,
                          const Theme& theme) {
  QString html =
      paragraph("<b>" + QObject::tr("No decision about this line in this step.") + "</b>", 0);
  if (madeByStep)
    html += paragraph(
        QObject::tr("The line is new. Decisions are about the instructions before the step."));
  const auto steps = stepsWith(trace, [&](const trace::Decision& decision) {
    return decision.step != position.step && decision.item != trace::ItemId::None &&
           decision.unit == position.unit && std::ranges::count(identities, decision.item) != 0;
  });
  if (steps.empty())
    return html + paragraph(tinted(QObject::tr("No other step reports one."), Color::Muted, theme));
  return html + paragraph(QObject::tr("These steps decided about it:")) +
         stepList(trace, position.unit, steps, theme);
}

QString undecidedStepPage(const trace::Trace& trace, Position position, const Theme& theme) {
  const auto steps = stepsWith(
      trace, [&](const trace::Decision& decision) { return decision.unit == position.unit; });
  if (steps.empty())
    return tinted(QObject::tr("No step reports a decision about this function."), Color::Muted,
                  theme);
  return paragraph(QObject::tr("These steps report decisions about this function:"), 0) +
         stepList(trace, position.unit, steps, theme);
}

} // namespace irstep::ui
