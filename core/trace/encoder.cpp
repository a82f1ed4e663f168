#include "core/trace/encoder.h"

#include "core/trace/format_generated.h"
#include "core/trace/holes.h"
#include "core/trace/unnamed_globals.h"

#include <tsl/robin_map.h>

#include <algorithm>

namespace irstep::trace {
namespace {

/// Every so many states of a unit, one stands alone. That bounds the work of reading any one.
constexpr std::uint32_t standAloneInterval = 48;
/// A long state that is only amended stands alone less often: at this many runs for each amendment.
constexpr std::size_t runsPerAmendment = 32;
/// Functions share lines of machine code until there are this many, which still fit in the cache.
constexpr std::size_t machineStringsKept = std::size_t(1) << 15;
constexpr std::uint32_t itemsPerPage = 32;
constexpr std::size_t largeRecord = std::size_t(1) << 20;

struct KeptRecord : Sink {
  void write(std::string_view record) override { bytes = record; }
  std::string bytes;
};

template <typename Enum>
std::uint32_t raw(Enum value) {
  return static_cast<std::uint32_t>(value);
}

template <typename Body>
void send(Sink& sink, flatbuffers::FlatBufferBuilder& builder, flatbuffers::Offset<Body> body) {
  builder.FinishSizePrefixed(
      format::CreateRecord(builder, format::BodyTraits<Body>::enum_value, body.Union()));
  sink.write({reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()});
  // Step 0 holds the whole module, and no later one need be as large.
  if (builder.GetSize() > largeRecord)
    builder.Reset();
  else
    builder.Clear();
}

template <typename Element>
const std::vector<Element>* unlessEmpty(const std::vector<Element>& elements) {
  return elements.empty() ? nullptr : &elements;
}

/// Spells `next` in runs of `last` and of consecutive versions.
std::vector<format::Run> runsOf(std::span<const ItemVersion> last,
                                std::span<const ItemVersion> next) {
  constexpr std::ptrdiff_t lookAhead = 32;
  std::uint32_t firstNew = 0;
  for (const ItemVersion version : last)
    firstNew = std::max(firstNew, raw(version) + 1);
  // For what has moved. To fill the table takes as long as many searches through all.
  int searchesLeft = 16;
  tsl::robin_map<ItemVersion, std::uint32_t> positions;
  auto expected = last.begin();
  const auto findOld = [&](ItemVersion version) {
    if (raw(version) >= firstNew)
      return last.end();
    const auto limit = expected + std::min(lookAhead, last.end() - expected);
    if (const auto near = std::find(expected, limit, version); near != limit)
      return near;
    if (searchesLeft-- > 0)
      return std::ranges::find(last, version);
    if (positions.empty()) {
      positions.reserve(last.size());
      for (std::uint32_t position = 0; position < last.size(); ++position)
        positions[last[position]] = position;
    }
    const auto found = positions.find(version);
    return found == positions.end() ? last.end() : last.begin() + found->second;
  };
  std::vector<format::Run> runs;
  for (auto item = next.begin(); item != next.end();) {
    if (const auto old = findOld(*item); old != last.end()) {
      std::tie(expected, item) = std::mismatch(old, last.end(), item, next.end());
      runs.emplace_back((old - last.begin()) | fromPreviousState, expected - old);
      continue;
    }
    const std::uint32_t version = raw(*item++);
    if (!runs.empty() && runs.back().first() + runs.back().count() == version)
      runs.back() = {runs.back().first(), runs.back().count() + 1};
    else
      runs.emplace_back(version, 1);
  }
  return runs;
}

} // namespace

struct Encoder::Tables {
  struct UnitState {
    std::vector<ItemVersion> items;
    Language language = Language::Ir;
    bool exists = false;
    bool isFirst = false;
    /// How many more states may build on the one before.
    std::uint32_t leeway = 0;
  };
  struct Page {
    std::array<format::Item, itemsPerPage> items;
    bool isAllMachineCode = true;
  };
  /// By 64-bit hash, so that the strings themselves need not be kept.
  using Strings = tsl::robin_map<std::size_t, StringId>;

  [[nodiscard]] const format::Item& itemOf(ItemVersion version) const {
    return pages[raw(version) / itemsPerPage]->items[raw(version) % itemsPerPage];
  }
  StringId intern(Strings& table, std::string_view text);
  ItemVersion addItem(const ItemContent& content, ItemVersion previous, bool isMachineCode);

  [[nodiscard]] std::span<const std::uint32_t> operandsOf(const format::Item& item) const {
    return std::span(operands).subspan(item.first_operand(), item.operand_count());
  }
  [[nodiscard]] bool readTheSame(std::span<const ItemVersion> before,
                                 std::span<const ItemVersion> after, bool withNames) const;
  flatbuffers::Offset<format::Additions> takeAdditions();

  flatbuffers::FlatBufferBuilder builder;
  Strings strings;
  Strings machineStrings;
  std::array<std::pair<std::string, StringId>, 512> recentStrings;
  std::uint32_t stringCount = 0;
  /// By whether they have parameters, and whether they took time.
  std::array<std::array<KeptRecord, 2>, 2> idleSteps;
  /// For the strings that have any, which of the first 64 holes take a metadata number.
  tsl::robin_map<StringId, std::uint64_t> metadataHoles;
  /// For the strings that mention unnamed globals, their numbers.
  tsl::robin_map<StringId, std::vector<std::uint32_t>> mentions;
  std::vector<ItemId> unnamedGlobals;
  /// Null once forgotten.
  std::vector<std::unique_ptr<Page>> pages;
  std::size_t pagesSwept = 0;
  std::uint32_t itemCount = 0;
  std::vector<std::uint32_t> operands;
  std::vector<UnitState> units;
  std::uint32_t identities = 0;

  std::size_t sentOperands = 0;
  std::vector<flatbuffers::Offset<flatbuffers::String>> newStrings;
  std::vector<format::Item> newItems;
  std::vector<format::UnitName> newNames;
  std::vector<format::Definition> newDefinitions;
  std::vector<flatbuffers::Offset<format::State>> newStates;
  std::vector<format::Replacement> newReplacements;
  std::vector<flatbuffers::Offset<format::Decision>> newDecisions;
  std::vector<flatbuffers::Offset<format::Explanation>> newExplanations;
  std::vector<flatbuffers::Offset<format::Rewrite>> newRewrites;
  std::vector<format::NodeLink> newNodeLinks;
  std::vector<UnitId> changed;
};

/// A pass may rebuild an instruction exactly as it was. Then only identities differ.
bool Encoder::Tables::readTheSame(std::span<const ItemVersion> before,
                                  std::span<const ItemVersion> after, bool withNames) const {
  const auto sameText = [&](ItemVersion left, ItemVersion right) {
    return left == right || (itemOf(left).text() == itemOf(right).text() &&
                             (!withNames || itemOf(left).name() == itemOf(right).name()));
  };
  if (!std::ranges::equal(before, after, sameText))
    return false;
  tsl::robin_map<std::uint32_t, std::uint32_t> successors;
  for (std::size_t position = 0; position < before.size(); ++position)
    if (before[position] != after[position] &&
        itemOf(before[position]).id() != itemOf(after[position]).id())
      successors[itemOf(before[position]).id()] = itemOf(after[position]).id();
  for (std::size_t position = 0; position < before.size(); ++position) {
    if (successors.empty() && before[position] == after[position])
      continue;
    const format::Item& old = itemOf(before[position]);
    // A block's operands are its predecessors, in a comment.
    if (old.kind() == raw(ItemKind::Block))
      continue;
    const auto holes = metadataHoles.find(StringId(old.text()));
    std::uint64_t isMetadata = holes == metadataHoles.end() ? 0 : holes->second;
    const auto sameOperand = [&](std::uint32_t left, std::uint32_t right) {
      const auto successor = isMetadata & 1 ? successors.end() : successors.find(left);
      isMetadata >>= 1;
      return (successor == successors.end() ? left : successor->second) == right;
    };
    if (!std::ranges::equal(operandsOf(old), operandsOf(itemOf(after[position])), sameOperand))
      return false;
  }
  return true;
}

flatbuffers::Offset<format::Additions> Encoder::Tables::takeAdditions() {
  if (newStrings.empty() && newNames.empty() && newDefinitions.empty() && newStates.empty() &&
      newReplacements.empty() && newDecisions.empty() && newExplanations.empty() &&
      newRewrites.empty() && newItems.empty())
    return {};
  const std::vector newOperands(operands.begin() + std::ptrdiff_t(sentOperands), operands.end());
  const auto additions = format::CreateAdditionsDirect(
      builder, unlessEmpty(newStrings), unlessEmpty(newNames), unlessEmpty(newDefinitions),
      unlessEmpty(newItems), unlessEmpty(newOperands), unlessEmpty(newStates),
      unlessEmpty(newReplacements), unlessEmpty(newDecisions), unlessEmpty(newExplanations),
      unlessEmpty(newRewrites));
  newItems.clear();
  if (newItems.capacity() * sizeof(format::Item) > largeRecord)
    newItems.shrink_to_fit();
  sentOperands = operands.size();
  newStrings.clear();
  newNames.clear();
  newDefinitions.clear();
  newStates.clear();
  newReplacements.clear();
  newDecisions.clear();
  newExplanations.clear();
  newRewrites.clear();
  newNodeLinks.clear();
  changed.clear();
  return additions;
}

Encoder::Encoder(Sink& sink) : tables_(std::make_unique<Tables>()), sink_(sink) {
  addUnit(globalsName);
}

Encoder::~Encoder() = default;

StringId Encoder::Tables::intern(Strings& table, std::string_view text) {
  if (text.empty())
    return StringId::Empty;
  const auto [entry, added] =
      table.try_emplace(std::hash<std::string_view>()(text), StringId(stringCount + 1));
  if (!added)
    return entry->second;
  ++stringCount;
  newStrings.push_back(builder.CreateString(text));
  if (text.find(hole::metadata) != std::string_view::npos) {
    std::uint64_t& holes = metadataHoles[entry->second];
    for (std::uint64_t bit = 1; const char character : text)
      if (character == hole::metadata || character == hole::value) {
        holes |= character == hole::metadata ? bit : 0;
        bit <<= 1;
      }
  }
  if (std::vector<std::uint32_t> numbers = unnamedGlobalsIn(text); !numbers.empty())
    mentions[entry->second] = std::move(numbers);
  return entry->second;
}

StringId Encoder::intern(std::string_view text) {
  // Every step names its pass, and the whole table is too large to stay in the cache.
  if (text.empty())
    return StringId::Empty;
  auto& [recent, id] = tables_->recentStrings[(text.size() * 61 + std::uint8_t(text.front()) * 7 +
                                               std::uint8_t(text.back())) %
                                              tables_->recentStrings.size()];
  if (recent != text) {
    id = tables_->intern(tables_->strings, text);
    recent = text;
  }
  return id;
}

ItemId Encoder::newIdentity() {
  return ItemId(++tables_->identities);
}

UnitId Encoder::addUnit(std::string_view name) {
  const auto unit = UnitId(tables_->units.size());
  tables_->units.emplace_back();
  renameUnit(unit, name);
  return unit;
}

void Encoder::renameUnit(UnitId unit, std::string_view name) {
  tables_->newNames.emplace_back(raw(unit), raw(intern(name)));
}

void Encoder::define(std::string_view key, std::string_view text, bool debug) {
  tables_->newDefinitions.emplace_back(raw(intern(key)), raw(intern(text)), debug);
}

void Encoder::addReplacement(ItemId item, ItemId by, std::string_view constant) {
  tables_->newReplacements.emplace_back(raw(item), raw(by), raw(intern(constant)));
}

void Encoder::setUnnamedGlobals(std::vector<ItemId> identities) {
  tables_->unnamedGlobals = std::move(identities);
}

ItemVersion Encoder::Tables::addItem(const ItemContent& content, ItemVersion previous,
                                     bool isMachineCode) {
  const std::size_t first = operands.size();
  operands.insert(operands.end(), content.operands.begin(), content.operands.end());
  if (const auto found = unnamedGlobals.empty() ? mentions.end() : mentions.find(content.text);
      found != mentions.end())
    for (const std::uint32_t number : found->second)
      operands.push_back(
          raw(number < unnamedGlobals.size() ? unnamedGlobals[number] : ItemId::None));
  const auto itemFrom = [&](std::size_t firstOperand) {
    return format::Item(raw(content.id), raw(content.text), raw(content.name), firstOperand,
                        operands.size() - first, raw(content.kind));
  };
  const format::Item item = itemFrom(first);
  if (previous != ItemVersion::None) {
    const format::Item& old = itemOf(previous);
    if (old.id() == item.id() && old.text() == item.text() && old.name() == item.name() &&
        std::ranges::equal(operandsOf(old), operandsOf(item))) {
      operands.resize(first);
      return previous;
    }
  }
  if (itemCount % itemsPerPage == 0)
    pages.push_back(std::make_unique<Page>());
  pages.back()->items[itemCount % itemsPerPage] = item;
  pages.back()->isAllMachineCode &= isMachineCode;
  newItems.push_back(itemFrom(first - sentOperands));
  return ItemVersion(itemCount++);
}

ItemVersion Encoder::addItem(const ItemContent& content, ItemVersion previous) {
  return tables_->addItem(content, previous, false);
}

ItemVersion Encoder::addMachineItem(ItemId id, ItemKind kind, std::string_view text,
                                    std::string_view name, ItemVersion previous) {
  return tables_->addItem({id, kind, tables_->intern(tables_->machineStrings, text), intern(name)},
                          previous, true);
}

void Encoder::forgetMachineCode(std::span<const UnitId> units) {
  Tables& tables = *tables_;
  for (const UnitId unit : units)
    tables.units[raw(unit)].items = std::vector<ItemVersion>();
  for (; tables.pagesSwept + 1 < tables.pages.size(); ++tables.pagesSwept)
    if (tables.pages[tables.pagesSwept]->isAllMachineCode)
      tables.pages[tables.pagesSwept].reset();
  if (tables.machineStrings.size() > machineStringsKept)
    tables.machineStrings.clear();
}

void Encoder::setState(UnitId unit, Language language, std::span<const ItemVersion> items,
                       bool renumbered) {
  Tables& tables = *tables_;
  Tables::UnitState& last = tables.units[raw(unit)];
  const bool comparable = last.exists && last.language == language;
  if (comparable && std::ranges::equal(last.items, items))
    return;
  const bool changed = !comparable || (!renumbered && !tables.readTheSame(last.items, items, true));
  const std::vector<format::Run> runs =
      runsOf(last.leeway == 0 ? std::span<const ItemVersion>() : last.items, items);
  last.leeway =
      (last.leeway == 0 ? standAloneInterval : std::min(last.leeway, standAloneInterval)) - 1;
  tables.newStates.push_back(
      format::CreateStateDirect(tables.builder, raw(unit), raw(language), true, changed, &runs));
  if (changed)
    tables.changed.push_back(unit);
  last.items.assign(items.begin(), items.end());
  last.language = language;
  last.exists = true;
  last.isFirst = !comparable;
}

void Encoder::amendState(UnitId unit, std::span<const Amendment> amendments, bool renumbered) {
  if (amendments.empty())
    return;
  Tables& tables = *tables_;
  Tables::UnitState& state = tables.units[raw(unit)];
  std::vector<format::Run> runs;
  std::uint32_t done = 0;
  std::uint32_t inserted = 0;
  const auto keepUntil = [&](std::uint32_t end) {
    if (done < end)
      runs.emplace_back((done - inserted) | fromPreviousState, end - done);
    done = end + 1;
  };
  for (const auto& [position, item, isInsertion] : amendments) {
    keepUntil(position);
    runs.emplace_back(raw(item), 1);
    inserted += isInsertion;
    if (isInsertion)
      state.items.insert(state.items.begin() + position, item);
    else
      state.items[position] = item;
  }
  keepUntil(state.items.size());
  if (state.leeway == 0) {
    runs = runsOf({}, state.items);
    state.leeway = std::max<std::size_t>(standAloneInterval, runs.size() / runsPerAmendment);
  }
  --state.leeway;
  tables.newStates.push_back(format::CreateStateDirect(
      tables.builder, raw(unit), raw(state.language), true, !renumbered, &runs));
  if (!renumbered)
    tables.changed.push_back(unit);
  state.isFirst = false;
}

void Encoder::deleteUnit(UnitId unit) {
  Tables::UnitState& last = tables_->units[raw(unit)];
  if (!last.exists)
    return;
  tables_->newStates.push_back(
      format::CreateState(tables_->builder, raw(unit), raw(last.language), false));
  tables_->changed.push_back(unit);
  last = {};
}

void Encoder::addDecision(const Decision& decision, std::span<const Fact> facts) {
  // Nothing compares these strings, so they may be forgotten as those of machine code are.
  const auto intern = [&](std::string_view text) {
    return tables_->intern(tables_->machineStrings, text);
  };
  std::vector<format::Fact> stored;
  stored.reserve(facts.size());
  for (const Fact& fact : facts)
    stored.emplace_back(raw(intern(fact.group)), raw(intern(fact.name)), raw(intern(fact.value)),
                        raw(fact.item), raw(fact.verdict));
  const StringId rule = this->intern(decision.rule);
  const StringId instruction = intern(decision.instruction);
  const StringId reason = intern(decision.reason);
  tables_->newDecisions.push_back(format::CreateDecisionDirect(
      tables_->builder, raw(decision.unit), raw(rule), raw(decision.outcome), decision.remark,
      decision.ordinal, raw(decision.item), decision.operand, raw(instruction), raw(reason),
      unlessEmpty(stored)));
}

void Encoder::addExplanation(const Explanation& explanation, std::span<const ItemVersion> result) {
  const StringId twin = intern(explanation.twin);
  const StringId note = intern(explanation.note);
  flatbuffers::FlatBufferBuilder& builder = tables_->builder;
  tables_->newExplanations.push_back(format::CreateExplanation(
      builder, raw(explanation.unit), raw(twin), raw(explanation.agreement), raw(note),
      builder.CreateVectorScalarCast<std::uint32_t>(result.data(), result.size())));
}

void Encoder::addRewrite(const RewriteContent& rewrite, std::span<const ItemVersion> previous,
                         std::span<const ItemVersion> items) {
  const std::vector<format::Run> runs = runsOf(previous, items);
  tables_->newRewrites.push_back(format::CreateRewriteDirect(
      tables_->builder, raw(rewrite.unit), raw(rewrite.by), raw(rewrite.stack), rewrite.halfDone,
      raw(rewrite.counter), rewrite.count, rewrite.decision, rewrite.restores,
      raw(rewrite.language), unlessEmpty(runs),
      rewrite.stage ? std::optional(std::uint8_t(*rewrite.stage)) : std::nullopt,
      raw(rewrite.block), raw(rewrite.irBlock), unlessEmpty(tables_->newNodeLinks)));
  tables_->newNodeLinks.clear();
}

void Encoder::addNodeLink(const NodeLink& link) {
  tables_->newNodeLinks.emplace_back(raw(link.node), raw(link.other), raw(link.kind));
}

bool Encoder::readTheSame(std::span<const ItemVersion> before, std::span<const ItemVersion> after,
                          bool withNames) const {
  return tables_->readTheSame(before, after, withNames);
}

std::span<const ItemVersion> Encoder::stateOf(UnitId unit) const {
  return tables_->units[raw(unit)].items;
}

bool Encoder::isNewInLanguage(UnitId unit) const {
  return tables_->units[raw(unit)].isFirst;
}

ItemContent Encoder::contentOf(ItemVersion version) const {
  const format::Item& item = tables_->itemOf(version);
  return {ItemId(item.id()), ItemKind(item.kind()), StringId(item.text()), StringId(item.name()),
          tables_->operandsOf(item)};
}

void Encoder::dropDecisions() {
  tables_->newRewrites.clear();
  tables_->newNodeLinks.clear();
  tables_->newDecisions.clear();
}

bool Encoder::matchesState(UnitId unit, std::span<const ItemVersion> items) const {
  return tables_->readTheSame(tables_->units[raw(unit)].items, items, false);
}

std::span<const UnitId> Encoder::changedUnits() const {
  return tables_->changed;
}

void Encoder::writeStep(const StepContent& step) {
  flatbuffers::FlatBufferBuilder& builder = tables_->builder;
  const auto additions = tables_->takeAdditions();
  const auto create = [&] {
    const auto units =
        builder.CreateVectorScalarCast<std::uint32_t>(step.units.data(), step.units.size());
    return format::CreateStep(builder, raw(step.pass), raw(step.parameters), raw(step.detail),
                              raw(step.scope), step.inserted, step.microseconds, units, additions,
                              step.skipped, raw(step.doubt));
  };
  if (!additions.IsNull() || step.units.size() != 1 || step.inserted || step.skipped ||
      raw(step.pass) == 0 || raw(step.scope) == 0 || raw(step.detail) != 0 || raw(step.doubt) != 0)
    return send(sink_, builder, create());
  // Most steps change nothing, and differ from an earlier one only in numbers. Zeros take no room.
  KeptRecord& idle = tables_->idleSteps[raw(step.parameters) != 0][step.microseconds != 0];
  if (idle.bytes.empty())
    send(idle, builder, create());
  using format::Step;
  auto& fields = *flatbuffers::GetMutableSizePrefixedRoot<flatbuffers::Table>(idle.bytes.data())
                      ->GetPointer<flatbuffers::Table*>(format::Record::VT_BODY);
  fields.SetField(Step::VT_PASS, raw(step.pass));
  fields.SetField(Step::VT_PARAMETERS, raw(step.parameters));
  fields.SetField(Step::VT_SCOPE, std::uint8_t(step.scope));
  fields.SetField(Step::VT_MICROSECONDS, step.microseconds);
  fields.GetPointer<flatbuffers::Vector<std::uint32_t>*>(Step::VT_UNITS)
      ->Mutate(0, raw(step.units.front()));
  sink_.write(idle.bytes);
}

void writeCommand(Sink& sink, const Command& command) {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<format::RuleFile>> bankRules;
  bankRules.reserve(command.bankRules.size());
  for (const RuleFile& file : command.bankRules)
    bankRules.push_back(format::CreateRuleFile(builder, builder.CreateString(file.path),
                                               builder.CreateString(file.text)));
  std::vector<flatbuffers::Offset<format::Edit>> edits;
  edits.reserve(command.edits.size());
  for (const Edit& edit : command.edits)
    edits.push_back(format::CreateEdit(builder, edit.after, builder.CreateString(edit.path),
                                       builder.CreateString(edit.text)));
  send(sink, builder,
       format::CreateStart(
           builder, builder.CreateString(command.llvmVersion), builder.CreateString(command.tool),
           builder.CreateVectorOfStrings(command.arguments),
           builder.CreateVectorOfStrings(command.options), builder.CreateString(command.directory),
           builder.CreateVector(bankRules), builder.CreateVector(edits), raw(command.origin)));
}

void writeInput(Sink& sink, const Input& input) {
  flatbuffers::FlatBufferBuilder builder;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(input.bytes.data());
  send(sink, builder,
       format::CreateInput(builder, builder.CreateString(input.path), raw(input.format),
                           builder.CreateVector(bytes, input.bytes.size())));
}

void writeSourceFile(Sink& sink, const SourceFile& file) {
  flatbuffers::FlatBufferBuilder builder;
  send(sink, builder,
       format::CreateSourceFile(builder, builder.CreateString(file.path),
                                builder.CreateString(file.text)));
}

void writeFailure(Sink& sink, const Step& step, const Failure& failure) {
  flatbuffers::FlatBufferBuilder builder;
  send(sink, builder,
       format::CreateFailure(builder, raw(failure.kind), builder.CreateString(step.pass),
                             step.unit ? int(*step.unit) : -1, step.inserted,
                             builder.CreateString(failure.summary),
                             builder.CreateString(failure.message)));
}

void writeEnding(Sink& sink, const Ending& ending) {
  flatbuffers::FlatBufferBuilder builder;
  send(sink, builder,
       format::CreateEnd(builder, ending.exitStatus, ending.stopped,
                         builder.CreateString(ending.error), ending.line, ending.column,
                         builder.CreateString(ending.log)));
}

} // namespace irstep::trace
