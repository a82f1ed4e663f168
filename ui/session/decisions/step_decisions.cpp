#include "ui/session/decisions/step_decisions.h"

#include "core/text/pass_traits.h"
#include "ui/session/run/notice.h"

namespace irstep::ui {

using trace::ItemId;
using Color = Theme::Color;

StepDecisions::StepDecisions(std::shared_ptr<const trace::Trace> trace, Position position,
                             const trace::Snapshot* shownBefore)
    : trace_(std::move(trace)), position_(position) {
  for (const trace::Decision& decision : trace_->decisions(position.step))
    if (decision.unit == position.unit)
      all_.push_back(&decision);
  if (position.step != 0 && (!all_.empty() || shownBefore || explanation()))
    before_ = trace_->snapshot(position.unit, position.step - 1);
  // A rule that is off may have changed earlier steps, and then no instruction is known to match.
  const trace::Snapshot& shown = shownBefore ? *shownBefore : before_;
  const bool same =
      std::ranges::equal(before_.items, shown.items, {}, &trace::Item::name, &trace::Item::name) &&
      (!shownBefore || before_.text() == shown.text());
  for (std::uint32_t index = 0; index < before_.items.size(); ++index)
    if (const ItemId id = before_.items[index].id; id != ItemId::None)
      known_.try_emplace(id, Known{index, same ? shown.items[index].id : ItemId::None});
  for (std::uint32_t index = 0; index < size(); ++index) {
    if (at(index).ordinal != 0)
      changes_.push_back(index);
    if (const ItemId item = itemOf(index); item != ItemId::None)
      byItem_[item].push_back(index);
  }
}

const trace::Explanation* StepDecisions::explanation() const {
  return trace_->explanation(position_.step, position_.unit);
}

ItemId StepDecisions::shownId(ItemId item) const {
  const auto found = known_.find(item);
  return found == known_.end() ? ItemId::None : found->second.shown;
}

std::span<const std::uint32_t> StepDecisions::about(ItemId item) const {
  const auto found = byItem_.find(item);
  return found == byItem_.end() ? std::span<const std::uint32_t>() : found->second;
}

std::optional<std::uint32_t> StepDecisions::firstToMention(ItemId item) const {
  for (std::uint32_t index = 0; item != ItemId::None && index < size(); ++index)
    if (std::ranges::count(factsOf(index), item, &trace::Fact::item) != 0)
      return index;
  return std::nullopt;
}

ItemId StepDecisions::itemOf(std::uint32_t index) const {
  return shownId(at(index).item);
}

std::vector<trace::Fact> StepDecisions::factsOf(std::uint32_t index) const {
  std::vector<trace::Fact> facts = trace_->factsOf(at(index));
  for (trace::Fact& fact : facts)
    fact.item = shownId(fact.item);
  return facts;
}

QString StepDecisions::instructionOf(std::uint32_t index) const {
  const auto found = known_.find(at(index).item);
  if (found == known_.end())
    return toQString(at(index).instruction).simplified();
  const trace::Item& item = before_.items[found->second.index];
  const bool byName = item.kind == trace::ItemKind::Block || item.lineCount == 0;
  return toQString(byName ? item.name : before_.textOf(item)).simplified();
}

trace::Snapshot StepDecisions::result() const {
  trace::Snapshot result = explanation() ? trace_->resultOf(*explanation())
                                         : trace_->snapshot(position_.unit, position_.step);
  for (trace::Item& item : result.items)
    item.id = shownId(item.id);
  return result;
}

bool isOnlyWatched(const trace::Trace& trace, trace::StepNumber step) {
  const std::string_view pass = trace.steps()[step].pass;
  return traits::onlyWatched.has(pass);
}

QString suggestedRow(std::span<const trace::Fact> facts) {
  const auto found = std::ranges::find(facts, "Suggested row", &trace::Fact::name);
  return found == facts.end() ? QString() : toQString(found->value);
}

OutcomeLook lookOf(trace::Outcome outcome) {
  if (outcome == trace::Outcome::Applied)
    return {"check-circle-fill", Color::Success, QObject::tr("Applied")};
  if (outcome == trace::Outcome::Refused)
    return {"x-circle", Color::Error, QObject::tr("Refused")};
  return {"info-circle", Color::Muted, QObject::tr("Noted")};
}

Provenance provenanceOf(const StepDecisions& decisions) {
  if (decisions.trace().command().origin == trace::Origin::Log)
    return {"info-circle", Color::Muted, QObject::tr("Unavailable"),
            QObject::tr(
                "Decisions need irstep’s own recorder, but the trace was imported from a log.")};
  const Tally tally = tallyOf(decisions.trace(), decisions.position());
  const QString pass = toQString(decisions.trace().steps()[decisions.position().step].pass);
  const QString remarks =
      tally.remarks == 0 ? QString() : QObject::tr(" Rows marked LLVM are its own remarks.");
  if (const trace::Explanation* explanation = decisions.explanation()) {
    const QString twin = toQString(explanation->twin);
    const QString rest = (' ' + toQString(explanation->note)).trimmed() + remarks;
    switch (explanation->agreement) {
    case trace::Agreement::Agrees:
      return {"check-lg", Color::Success, QObject::tr("Agrees with LLVM"),
              QObject::tr("The reasons are ours, from %1 run on a copy. %2").arg(twin, rest)};
    case trace::Agreement::Differs:
      return {"exclamation-triangle", Color::Warning, QObject::tr("Differs from LLVM"),
              QObject::tr("The reasons are those of our %1, and do not explain LLVM’s result. %2")
                  .arg(twin, rest)};
    case trace::Agreement::TwinFailed:
      break;
    }
    return {
        "exclamation-octagon", Color::Error, QObject::tr("Our pass failed"),
        QObject::tr("%1 gives no reasons here; LLVM’s result is untouched. %2").arg(twin, rest)};
  }
  if (tally.ours() != 0 && traits::askForMappings.has(pass.toStdString()))
    return {"info-circle", Color::Accent, QObject::tr("Observed"),
            QObject::tr("The mappings that RegisterBankInfo offers when we ask again, and the one "
                        "that the result of %1 matches.%2")
                .arg(pass, remarks)};
  if (tally.ours() != 0 && isOnlyWatched(decisions.trace(), decisions.position().step))
    return {"info-circle", Color::Accent, QObject::tr("Observed"),
            QObject::tr("Found by comparing the code before and after %1, which gives no reasons "
                        "itself.%2")
                .arg(pass, remarks)};
  if (tally.ours() != 0)
    return {"info-circle", Color::Accent, QObject::tr("Our pass"),
            QObject::tr("%1 ran in the pipeline itself, and was not compared with LLVM.%2")
                .arg(pass, remarks)};
  if (tally.remarks != 0)
    return {"info-circle", Color::Accent, QObject::tr("LLVM’s remarks"),
            QObject::tr("What %1 reported, in its own words. It need not report all that it did.")
                .arg(pass)};
  return {"info-circle", Color::Muted, QObject::tr("No decisions"),
          decisions.position().step == 0
              ? QObject::tr("This is the input.")
              : QObject::tr("%1 reported nothing about this function.").arg(pass)};
}

} // namespace irstep::ui
