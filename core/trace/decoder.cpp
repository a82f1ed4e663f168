#include "core/trace/decoder.h"

#include "core/trace/container.h"
#include "core/trace/format_generated.h"
#include "core/trace/holes.h"

namespace irstep::trace {
namespace {

void require(bool condition, const char* fault) {
  if (!condition)
    throw Error(fault);
}

std::string_view view(const flatbuffers::String* text) {
  return text ? text->string_view() : std::string_view();
}

/// Absent vectors read as empty ones.
template <typename Element, typename Visit>
void forEach(const flatbuffers::Vector<Element>* vector, Visit visit) {
  for (flatbuffers::uoffset_t index = 0; vector && index < vector->size(); ++index)
    visit(vector->Get(index));
}

template <typename Element>
std::span<const std::uint32_t> wordsOf(const flatbuffers::Vector<Element>* vector,
                                       std::size_t wordsEach) {
  if (!vector)
    return {};
  return {reinterpret_cast<const std::uint32_t*>(vector->Data()), wordsEach * vector->size()};
}

template <typename Enum>
Enum enumerator(std::uint32_t value, Enum last) {
  require(value <= static_cast<std::uint32_t>(last), "an enumerator is out of range");
  return static_cast<Enum>(value);
}

std::span<const NodeLink> linksOf(const format::Rewrite& rewrite) {
  static_assert(sizeof(NodeLink) == sizeof(format::NodeLink));
  const auto* links = rewrite.node_links();
  if (!links)
    return {};
  forEach(links, [](auto* link) { enumerator(link->kind(), NodeLink::Kind::Emitted); });
  return {reinterpret_cast<const NodeLink*>(links->Data()), links->size()};
}

} // namespace

void Decoder::decodeFrame(const std::shared_ptr<const std::string>& frame) {
  trace_.frames_.push_back(frame);
  std::span rest(reinterpret_cast<const std::uint8_t*>(frame->data()), frame->size());
  while (!rest.empty()) {
    require(rest.size() >= sizeof(flatbuffers::uoffset_t), "a record is cut off");
    const std::size_t size =
        sizeof(flatbuffers::uoffset_t) + flatbuffers::GetPrefixedSize(rest.data());
    require(size <= rest.size() && size % 4 == 0, "a record has an impossible size");
    flatbuffers::Verifier verifier(rest.data(), size, 64, ~0U);
    require(format::VerifySizePrefixedRecordBuffer(verifier), "a record is malformed");
    const format::Record& record = *format::GetSizePrefixedRecord(rest.data());
    if (const auto* step = record.body_as_Step())
      decode(*step);
    else if (const auto* start = record.body_as_Start())
      decode(*start);
    else if (const auto* input = record.body_as_Input())
      decode(*input);
    else if (const auto* failure = record.body_as_Failure())
      decode(*failure);
    else if (const auto* end = record.body_as_End())
      decode(*end);
    else if (const auto* file = record.body_as_SourceFile())
      trace_.sources_.push_back({std::string(view(file->path())), std::string(view(file->text()))});
    rest = rest.subspan(size);
  }
}

void Decoder::indexReplacements() {
  std::shared_ptr<const Replacements>& index = trace_.replacements_;
  if (!index)
    index = std::make_shared<const Replacements>();
  if (!replacements_.empty())
    index = std::make_shared<const Replacements>(*index, std::exchange(replacements_, {}));
}

void Decoder::decode(const format::Start& start) {
  Command& command = trace_.command_;
  command.llvmVersion = view(start.llvm_version());
  command.tool = view(start.tool());
  command.directory = view(start.directory());
  forEach(start.bank_rules(), [&](const format::RuleFile* file) {
    command.bankRules.push_back({std::string(view(file->path())), std::string(view(file->text()))});
  });
  forEach(start.edits(), [&](const format::Edit* edit) {
    command.edits.push_back(
        {edit->after(), std::string(view(edit->path())), std::string(view(edit->text()))});
  });
  command.origin = enumerator(start.origin(), Origin::Plugin);
  forEach(start.arguments(), [&](auto* word) { command.arguments.emplace_back(view(word)); });
  forEach(start.options(), [&](auto* word) { command.options.emplace_back(view(word)); });
}

void Decoder::decode(const format::Input& input) {
  trace_.input_ = {std::string(view(input.path())), enumerator(input.format(), InputFormat::Mir)};
  if (const auto* bytes = input.bytes())
    trace_.input_.bytes = {reinterpret_cast<const char*>(bytes->data()), bytes->size()};
}

void Decoder::decode(const format::Step& stored) {
  if (stored.additions())
    decode(*stored.additions());
  Step step{.pass = string(stored.pass()),
            .parameters = string(stored.parameters()),
            .detail = string(stored.detail()),
            .scope = enumerator(stored.scope(), Scope::MachineFunction),
            .microseconds = stored.microseconds(),
            .inserted = stored.inserted(),
            .skipped = stored.skipped(),
            .doubt = string(stored.doubt())};
  forEach(stored.units(), [&](std::uint32_t number) {
    trace_.storedUnits_[std::size_t(unit(number))].visits.push_back(stepNumber());
    if (stored.units()->size() == 1)
      step.unit = UnitId(number);
  });
  finish(step);
}

void Decoder::decode(const format::Failure& stored) {
  trace_.failure_ = {enumerator(stored.kind(), FailureKind::Refused),
                     std::string(view(stored.summary())), std::string(view(stored.message()))};
  Step step{.pass = view(stored.pass()), .inserted = stored.inserted(), .failed = true};
  if (stored.unit() >= 0) {
    step.unit = unit(stored.unit());
    const std::vector<Revision>& revisions = trace_.unit(*step.unit).revisions;
    const bool machine = !revisions.empty() && revisions.back().language != Language::Ir;
    step.scope = machine ? Scope::MachineFunction : Scope::Function;
    trace_.storedUnits_[stored.unit()].visits.push_back(stepNumber());
  }
  finish(step);
}

void Decoder::finish(const Step& step) {
  if (step.scope == Scope::Module)
    trace_.moduleSteps_.push_back(stepNumber());
  trace_.steps_.push_back(step);
  trace_.changeEnds_.push_back(std::uint32_t(trace_.changes_.size()));
}

void Decoder::decode(const format::End& end) {
  trace_.ending_ = {end.exit_status(), end.stopped(), std::string(view(end.error())),
                    end.line(),        end.column(),  std::string(view(end.log()))};
}

void Decoder::decode(const format::Additions& additions) {
  forEach(additions.strings(), [&](auto* text) { trace_.strings_.push_back(view(text)); });
  forEach(additions.unit_names(),
          [&](auto* name) { nameUnit(name->unit(), string(name->name())); });
  forEach(additions.definitions(), [&](const format::Definition* definition) {
    const std::string_view key = string(definition->key());
    const std::string_view text = string(definition->text());
    if (const auto index = definition->debug() ? debugIndexOf(key) : std::nullopt) {
      auto& table = trace_.debugDefinitions_;
      table.resize(std::max<std::size_t>(table.size(), *index + 1));
      table[*index] = {definition->key(), definition->text()};
    } else {
      trace_.definitions_[key] = text;
    }
  });
  const auto* operands = additions.operands();
  forEach(additions.items(), [&](const format::Item* item) {
    require(std::uint64_t(item->first_operand()) + item->operand_count() <=
                (operands ? operands->size() : 0),
            "an item's operands are out of range");
    require(std::max(item->text(), item->name()) < trace_.strings_.size(), "a string is missing");
    const ItemKind kind = enumerator(item->kind(), ItemKind::Definition);
    const bool isValue = kind == ItemKind::Argument || kind == ItemKind::Block ||
                         trace_.strings_[item->text()].find(hole::self) != std::string_view::npos;
    trace_.items_.push_back({ItemId(item->id()), kind, isValue, item->text(), item->name(),
                             item->operand_count(),
                             operands ? operands->data() + item->first_operand() : nullptr});
  });
  forEach(additions.states(), [&](auto* state) { decode(*state); });
  forEach(additions.decisions(), [&](auto* decision) { decode(*decision); });
  forEach(additions.explanations(), [&](auto* explanation) { decode(*explanation); });
  decodeRewrites(additions);
  forEach(additions.replacements(), [&](const format::Replacement* stored) {
    replacements_.emplace_back(
        ItemId(stored->item()),
        Replacement{stepNumber(), ItemId(stored->by()), string(stored->text())});
  });
}

void Decoder::decode(const format::Decision& decision) {
  static_assert(sizeof(format::Fact) == wordsPerFact * sizeof(std::uint32_t));
  forEach(decision.facts(), [&](const format::Fact* fact) {
    require(std::max({fact->group(), fact->name(), fact->value()}) < trace_.strings_.size(),
            "a string is missing");
    enumerator(fact->verdict(), Verdict::Failed);
  });
  trace_.decisions_.push_back({stepNumber(), unit(decision.unit()), string(decision.rule()),
                               enumerator(decision.outcome(), Outcome::Noted), decision.remark(),
                               decision.ordinal(), ItemId(decision.item()), decision.operand(),
                               string(decision.instruction()), string(decision.reason()),
                               wordsOf(decision.facts(), wordsPerFact)});
}

void Decoder::decode(const format::Explanation& explanation) {
  forEach(explanation.result(), [&](std::uint32_t item) {
    require(item < trace_.items_.size(), "a result holds an item that is missing");
  });
  trace_.explanations_.push_back({stepNumber(), unit(explanation.unit()),
                                  string(explanation.twin()),
                                  enumerator(explanation.agreement(), Agreement::TwinFailed),
                                  string(explanation.note()), wordsOf(explanation.result(), 1)});
}

void Decoder::nameUnit(std::uint32_t number, std::string_view name) {
  trace_.bearers_.emplace(name, UnitId(number));
  if (number == trace_.units_.size()) {
    trace_.units_.push_back({.name = std::string(name)});
    trace_.storedUnits_.emplace_back();
    return;
  }
  Unit& renamed = trace_.units_[std::size_t(unit(number))];
  renamed.formerNames.push_back(std::exchange(renamed.name, name));
}

Trace::StoredState Decoder::decodeRuns(std::span<const std::uint32_t> runs,
                                       std::uint32_t previous) const {
  std::uint64_t size = 0;
  bool standsAlone = true;
  for (std::size_t word = 0; word < runs.size(); word += 2) {
    const bool copied = runs[word] & fromPreviousState;
    require(std::uint64_t(runs[word] & ~fromPreviousState) + runs[word + 1] <=
                (copied ? previous : trace_.items_.size()),
            "a state holds an item that is missing");
    require(!copied || previous != 0, "a state builds on one that is missing");
    standsAlone &= !copied;
    size += runs[word + 1];
  }
  require(size <= trace_.items_.size(), "a state holds more items than there are");
  return {runs, std::uint32_t(size), standsAlone};
}

void Decoder::decodeRewrites(const format::Additions& additions) {
  std::vector<Rewrite>& all = trace_.rewrites_;
  const std::size_t first = all.size();
  forEach(additions.rewrites(), [&](const format::Rewrite* stored) {
    require(stepNumber() != 0, "the input has a rewrite");
    Rewrite& rewrite =
        all.emplace_back(Rewrite{.step = stepNumber(),
                                 .unit = unit(stored->unit()),
                                 .number = std::uint32_t(all.size()),
                                 .by = string(stored->by()),
                                 .stack = string(stored->stack()),
                                 .counter = string(stored->counter()),
                                 .count = stored->count(),
                                 .decision = stored->decision(),
                                 .block = string(stored->block()),
                                 .irBlock = ItemId(stored->ir_block()),
                                 .nodeLinks = linksOf(*stored),
                                 .storedLanguage = enumerator(stored->language(), Language::Dag),
                                 .storedRuns = wordsOf(stored->runs(), 2)});
    rewrite.halfDone = stored->half_done();
    rewrite.restores = stored->restores();
    if (stored->stage())
      rewrite.stage = enumerator(*stored->stage(), Stage::Scheduled);
    require(rewrite.stage.has_value() == (rewrite.storedLanguage == Language::Dag),
            "a rewrite has a stage or a DAG without the other");
  });
  std::ranges::sort(std::span(all).subspan(first), {},
                    [](const Rewrite& each) { return std::pair(each.unit, each.number); });
  for (std::size_t at = first; at < all.size(); ++at) {
    const Rewrite* previous =
        at > first && all[at - 1].unit == all[at].unit ? &all[at - 1] : nullptr;
    all[at].number = previous ? previous->number + 1 : 1;
    const bool goesOn = !all[at].startsFromStep();
    require(!all[at].stage || all[at].stage == Stage::Built ||
                (goesOn && previous->stage && previous->stage <= all[at].stage),
            "the stages of a DAG are out of order");
    all[at].storedSize = decodeRuns(all[at].storedRuns, goesOn ? previous->storedSize : 0).size;
  }
}

void Decoder::decode(const format::State& state) {
  const UnitId id = unit(state.unit());
  std::vector<Trace::StoredState>& states = trace_.storedUnits_[std::size_t(id)].states;
  states.push_back(decodeRuns(wordsOf(state.runs(), 2), states.empty() ? 0 : states.back().size));

  // An analysis that only renumbers is no step, so its state arrives with the next one's.
  std::vector<Revision>& revisions = trace_.units_[std::size_t(id)].revisions;
  std::vector<std::uint32_t>& revisionStates = trace_.storedUnits_[std::size_t(id)].revisionStates;
  if (revisions.empty() || revisions.back().step != stepNumber()) {
    revisions.push_back({.step = stepNumber(), .changed = false});
    revisionStates.emplace_back();
  }
  Revision& revision = revisions.back();
  revisionStates.back() = states.size() - 1;
  revision.language = enumerator(state.language(), Language::Assembly);
  revision.exists = state.exists();
  if (state.changed() && !std::exchange(revision.changed, true))
    trace_.changes_.push_back(id);
}

std::string_view Decoder::string(std::uint32_t number) const {
  require(number < trace_.strings_.size(), "a string is missing");
  return trace_.strings_[number];
}

UnitId Decoder::unit(std::uint32_t number) const {
  require(number < trace_.units_.size(), "a function is missing");
  return UnitId(number);
}

} // namespace irstep::trace
