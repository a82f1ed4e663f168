// Passes can change code and still report that all is preserved, so after each we hash all that it
// could reach. That is everything after a pass on the module, a legacy pass's set-up or wind-down,
// a pass that is neither LLVM's nor ours, and a pass on an SCC that `traits::stayInScc` and its kin
// do not list. Otherwise it is the whole of each function, and its surroundings:
//
// - the globals and signatures that it mentions, and all library functions, which are found by name
// - the lists of globals and named metadata, the module flags, the triple and the data layout
// - what holds the address of one of its blocks
// - any function whose signature changed, or that lost or replaced a value, and its surroundings
//
// The lists of globals are walked whole only if a step did more to them than to add named globals
// at their ends, alter lines in place, and delete or replace named functions with bodies.
//
// An address is no identity, since LLVM reuses memory at once. A value is the same while its handle
// lives. A function also stays the same if a new one takes its name in the step that deletes it. A
// debug record is the same while its address, function and variable are.

#include "core/record/capture/module_tracker.h"

#include "core/record/capture/code_hash.h"
#include "core/record/capture/shortcuts.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Support/SaveAndRestore.h>

namespace irstep::record {
namespace {

using namespace llvm;
using trace::ItemKind;
using trace::ItemVersion;

constexpr std::size_t footprintBudget = std::size_t(12) << 20;

bool isListed(const GlobalValue& global) {
  return !isa<Function>(global) || global.isDeclaration();
}

/// The inliner leaves a dead function like this, and its adaptor erases it at the very end.
bool isEmptied(const Function& function) {
  return function.use_empty() && function.isDiscardableIfUnused() && !function.empty() &&
         isa<UnreachableInst>(function.front().front());
}

bool isLibraryFunction(const GlobalValue& global) {
  static const TargetLibraryInfoImpl library{Triple()};
  LibFunc which{};
  return isa<Function>(global) && library.getLibFunc(global.getName(), which);
}

/// In the order of printing.
std::uint8_t listOf(const GlobalValue& global) {
  return isa<Function>(global) ? 3 : isa<GlobalIFunc>(global) ? 2 : isa<GlobalAlias>(global);
}

std::array<const GlobalValue*, 4> endsOf(const Module& module) {
  const auto last = [](auto list) { return list.empty() ? nullptr : &*std::prev(list.end()); };
  return {last(module.globals()), last(module.aliases()), last(module.ifuncs()),
          last(module.functions())};
}

/// Differs once a global is added: a named one anywhere, or an unnamed one at the end.
std::uint64_t hashOfLists(const Module& module) {
  const auto ends = endsOf(module);
  return Hash()
      .add(module.getValueSymbolTable().size(), ends[0], ends[1], ends[2], ends[3])
      .value();
}

/// Of the unnamed blocks whose address is taken.
std::uint64_t hashOfLabelNumbers(const Function& function) {
  const auto takesNumber = [](const Value& value) {
    return !value.hasName() && !value.getType()->isVoidTy();
  };
  Hash hash;
  std::size_t number = count_if(function.args(), takesNumber);
  for (const BasicBlock& block : function) {
    if (block.hasAddressTaken() && takesNumber(block))
      hash.add(number);
    number += takesNumber(block) + count_if(block, takesNumber);
  }
  return hash.value();
}

} // namespace

void ModuleTracker::Global::deleted() {
  tracker.globals_.erase(getValPtr());
  tracker.markNodesStale(*getValPtr(), true);
  tracker.rollNeeded_ |= !definition || line || all_of(name, isDigit);
  --tracker.symbols_;
  tracker.listsHash_ = 0;
  if (definition) {
    definition->function = nullptr;
    tracker.orphans_[definition->name] = definition;
  }
  setValPtr(nullptr);
}

void ModuleTracker::Global::allUsesReplacedWith(Value* /*replacement*/) {
  tracker.markUsersStale(*getValPtr(), true); // Constants are changed in place.
}

ModuleTracker::ModuleTracker(Module& module, trace::Encoder& encoder, Numbering& numbering)
    : module_(module), encoder_(encoder), numbering_(numbering),
      writer_(module, encoder, numbering), functions_(encoder, writer_, footprintBudget),
      extras_(module, encoder, numbering), types_(module.getIdentifiedStructTypes()) {}

Body* ModuleTracker::bodyOf(const Function& function) const {
  const Global* global = globals_.lookup(&function);
  return global ? global->definition : nullptr;
}

void ModuleTracker::findFunctions() {
  noteTypeNames();
  callRoll();
}

void ModuleTracker::updateAll() {
  for (const Global* global : lists_.back().roll)
    if (global->definition)
      scan(*global->definition);
  settle();
  storeGlobals(true);
}

void ModuleTracker::update(ArrayRef<Function*> functions, bool inlined) {
  const SaveAndRestore inlining(inlined_, inlined);
  if (listsHash_ != hashOfLists(module_))
    listsHash_ = 0;
  updateRoll();
  const Definition* last = nullptr;
  // The pass may have deleted a function, so the pointer is only a key.
  for (const Function* function : functions)
    if (const Global* global = globals_.lookup(function); global && global->definition) {
      scanWithMentions(*global->definition);
      last = global->definition;
    }
  if (!functions.empty())
    for (Global* global : libraryFunctions_)
      if (!last || !last->mentioned.contains(global))
        look(*global);
  settle();
  const bool extras = extras_.areOutOfDate();
  if (extras || rollCalled_)
    storeGlobals(extras);
  else if (!touched_.empty() || extras_.areStale())
    amendGlobals();
}

std::optional<std::span<const ItemVersion>> ModuleTracker::peek(Function& function) {
  auto* definition = static_cast<Definition*>(bodyOf(function));
  if (!definition || definition->dead || definition->items.empty() || function.isDeclaration() ||
      function.front().empty() || isEmptied(function))
    return std::span<const ItemVersion>();
  peeked_.insert(definition);
  return scan(*definition, true) ? std::optional(std::span(definition->items)) : std::nullopt;
}

trace::ItemId ModuleTracker::identityOfGlobal(const Value* global) const {
  const Global* entry = globals_.lookup(global);
  return entry ? entry->id : trace::ItemId::None;
}

void ModuleTracker::scanWithMentions(Definition& definition) {
  scan(definition);
  for (Global* global : definition.mentioned)
    look(*global);
}

/// A pass may raise a variable's alignment, add attributes to a function that it calls, or lower
/// the profile counts of one that it inlines.
void ModuleTracker::look(Global& global) {
  const GlobalValue* value = global.get();
  if (!value || !global.list)
    return;
  Definition* definition = global.definition;
  if (isListed(*value)) {
    if (global.hash == global.current.of(*value))
      return;
    touched_.insert(&global);
    rollNeeded_ |= !global.line || value->getName() != global.name || !takesShortcuts();
  } else if (!definition || global.line) {
    rollNeeded_ = true;
  } else if (!definition->lowered && !definition->dead && !definition->dirty &&
             definition->headerHash != definition->currentHeader.of(*value)) {
    functions_.markDirty(*definition);
  }
}

void ModuleTracker::noteTypeNames() {
  Hash names;
  for (const StructType* type : types_)
    names.add(type->getName());
  if (std::exchange(typeNames_, names.value()) == typeNames_ || globals_.empty())
    return;
  writer_.forgetShapes();
  for (const auto& [value, global] : globals_)
    markStale(*global, true);
}

ModuleTracker::Global& ModuleTracker::entryOf(const GlobalValue& value) {
  Global*& global = globals_[&value];
  if (!global) {
    global = &allGlobals_.emplace_back(*this, const_cast<GlobalValue&>(value));
    global->id = encoder_.newIdentity();
    ++strangers_;
  }
  return *global;
}

void ModuleTracker::enrol(Global& global) {
  global.list = listOf(*global.get());
  List& list = lists_[*global.list];
  list.roll.push_back(&global);
  global.line = isListed(*global.get()) ? std::optional(list.lines++) : std::nullopt;
}

void ModuleTracker::noteEnds() {
  for (const auto& [list, last] : zip(lists_, endsOf(module_)))
    list.last = globals_.lookup(last);
  listsHash_ = hashOfLists(module_);
  symbols_ = module_.getValueSymbolTable().size();
  strangers_ = 0;
}

/// None if they do not account for all that has happened to the lists.
std::optional<SmallVector<const GlobalValue*>> ModuleTracker::findNewcomers() const {
  SmallSetVector<const GlobalValue*, 4> found;
  const auto isEnrolled = [&](const GlobalValue& value) {
    const Global* global = globals_.lookup(&value);
    return global && global->list;
  };
  const auto takeTail = [&](const auto& values, const List& list) {
    auto first = values.end();
    while (first != values.begin() && !isEnrolled(*std::prev(first)))
      --first;
    found.insert_range(make_pointer_range(make_range(first, values.end())));
    return !list.last || !list.last->get() ||
           (first != values.begin() && &*std::prev(first) == list.last->get());
  };
  if (!takeTail(module_.globals(), lists_[0]) || !takeTail(module_.aliases(), lists_[1]) ||
      !takeTail(module_.ifuncs(), lists_[2]) || !takeTail(module_.functions(), lists_[3]))
    return {};
  for (const auto& orphan : orphans_)
    if (const Function* heir = module_.getFunction(orphan.first());
        heir && !isListed(*heir) && !isEnrolled(*heir))
      found.insert(heir);
  std::size_t known = 0;
  for (const GlobalValue* value : found) {
    const Global* bearer = bearers_.lookup(value->getName());
    if (!value->hasName() || (bearer && bearer->get()))
      return {};
    known += globals_.count(value);
  }
  if (known != strangers_ || symbols_ + found.size() != module_.getValueSymbolTable().size())
    return {};
  return SmallVector<const GlobalValue*>(found.getArrayRef());
}

void ModuleTracker::updateRoll() {
  if (!rollNeeded_ && listsHash_ != 0 && strangers_ == 0)
    return;
  const auto newcomers = rollNeeded_ || !takesShortcuts() ? std::nullopt : findNewcomers();
  if (!newcomers)
    return callRoll();
  for (const GlobalValue* value : *newcomers) {
    Global& global = entryOf(*value);
    enrol(global);
    noteName(global, value->getName().str());
    noteBody(global);
    touched_.insert(&global);
  }
  noteEnds();
}

void ModuleTracker::callRoll() {
  for (List& list : lists_) {
    list.roll.clear();
    list.lines = 0;
  }
  std::vector<trace::ItemId> unnamed;
  bool renumbered = false;
  for (GlobalValue& value : concat<GlobalValue>(module_.globals(), module_.aliases(),
                                                module_.ifuncs(), module_.functions())) {
    Global& global = entryOf(value);
    enrol(global);
    std::string number;
    if (!value.hasName()) {
      number = std::to_string(unnamed.size());
      unnamed.push_back(global.id);
    }
    if (const StringRef name = value.hasName() ? value.getName() : number; name != global.name) {
      renumbered |= !value.hasName();
      noteName(global, name.str());
    }
  }
  encoder_.setUnnamedGlobals(std::move(unnamed));
  if (renumbered) {
    writer_.forgetShapes();
    numbering_.renumberGlobals();
  }
  for (Global* global : lists_.back().roll)
    noteBody(*global);
  noteEnds();
  rollNeeded_ = false;
  rollCalled_ = true;
}

void ModuleTracker::noteName(Global& global, std::string name) {
  const bool wasNumber = all_of(global.name, isDigit);
  if (!global.name.empty() || !global.get()->hasName() || global.printedMidPass) {
    const bool countsAsChange = !global.name.empty() && (global.get()->hasName() || !wasNumber);
    markStale(global, countsAsChange);
    markUsersStale(*global.get(), countsAsChange);
  }
  global.name = std::move(name);
  bearers_[global.name] = &global;
  if (isLibraryFunction(*global.get()))
    libraryFunctions_.insert(&global);
  if (global.definition) {
    global.definition->name = global.name;
    encoder_.renameUnit(global.definition->unit, global.name);
  }
}

void ModuleTracker::noteBody(Global& global) {
  auto* function = dyn_cast<Function>(global.get());
  if (!function || function->isDeclaration() || global.definition)
    return;
  // A pass that changes a signature makes a new function, and gives it the old one's name.
  if (const auto orphan = orphans_.find(global.name); orphan != orphans_.end()) {
    global.definition = orphan->second;
    orphans_.erase(orphan);
  } else {
    global.definition = &definitions_.emplace_back();
    global.definition->unit = encoder_.addUnit(global.name);
    global.definition->name = global.name;
    global.definition->stale = true; // So code that has moved here tells what it mentions.
  }
  global.definition->function = function;
  functions_.markDirty(*global.definition);
}

void ModuleTracker::markStale(Global& global, bool countsAsChange) {
  global.stale = true;
  touched_.insert(&global);
  rollNeeded_ |= !takesShortcuts();
  if (Definition* definition = global.definition) {
    definition->stale = true;
    definition->operandReplaced |= countsAsChange;
    functions_.markDirty(*definition);
  } else {
    globalsReplaced_ |= countsAsChange;
  }
}

/// Visits the functions and other globals whose text has the value in it, and not as a hole.
void ModuleTracker::forEachHolder(const Value& value, function_ref<void(Global&)> visit) {
  const auto visitOwner = [&](const Value* holder) {
    if (const auto* instruction = dyn_cast_or_null<Instruction>(holder))
      holder = instruction->getParent() ? instruction->getFunction() : nullptr;
    if (Global* global = globals_.lookup(holder))
      visit(*global);
  };
  for (const Use& use : value.uses())
    if (!isa<Instruction, GlobalValue>(use.getUser()))
      forEachHolder(*use.getUser(), visit);
    else if (!isOwnAddress(use))
      visitOwner(use.getUser());
  ValueAsMetadata* wrapped =
      value.isUsedByMetadata() ? ValueAsMetadata::getIfExists(const_cast<Value*>(&value)) : nullptr;
  if (!wrapped)
    return;
  SmallVector<DbgVariableRecord*> records = wrapped->getAllDbgVariableRecordUsers();
  for (Metadata* list : wrapped->getAllArgListUsers())
    append_range(records, cast<DIArgList>(list)->getAllDbgVariableRecordUsers());
  for (const DbgVariableRecord* record : records)
    visitOwner(record->getMarker() ? record->getMarker()->MarkedInstr : nullptr);
  if (const auto* operand = MetadataAsValue::getIfExists(value.getContext(), wrapped))
    forEachHolder(*operand, visit);
}

void ModuleTracker::markUsersStale(const Value& value, bool countsAsChange) {
  forEachHolder(value, [&](Global& holder) { markStale(holder, countsAsChange); });
  markNodesStale(value, countsAsChange);
}

void ModuleTracker::markNodesStale(const Value& global, bool countsAsChange) {
  globalsReplaced_ |= extras_.markMentionsStale(&global) && countsAsChange;
  // A node is no part of the functions that use it, so they only get its new number.
  for (const MDNode* node : numbering_.doubt(&global))
    for (const Definition* definition : nodeHolders_.lookup(node))
      if (Global* holder = globals_.lookup(definition->function))
        markStale(*holder, false);
}

/// To delete, merge, rename or renumber a block alters the constants that hold its address,
/// wherever they are.
void ModuleTracker::noteAddresses(Definition& definition, bool midPass) {
  Hash blocks;
  bool anyUnnamed = false;
  for (const BasicBlock& block : *definition.function)
    if (const BlockAddress* address =
            block.hasAddressTaken() ? BlockAddress::lookup(&block) : nullptr) {
      blocks.add(functions_.identityOf(&block), hashOfName(block), StringRef(definition.name));
      anyUnnamed |= !block.hasName();
      forEachHolder(*address, [&](Global& holder) { definition.addressHolders.insert(&holder); });
    }
  const auto markHoldersStale = [&](bool countsAsChange) {
    for (Global* holder : definition.addressHolders)
      markStale(*holder, countsAsChange);
    markNodesStale(*definition.function, countsAsChange);
  };
  if (std::exchange(definition.addresses, blocks.value()) != blocks.value()) {
    markStale(entryOf(*definition.function), true);
    markHoldersStale(true);
  }
  if (midPass || !anyUnnamed)
    return;
  const std::uint64_t numbers = hashOfLabelNumbers(*definition.function);
  if (std::exchange(definition.labelNumbers, numbers) != numbers)
    markHoldersStale(false);
}

bool ModuleTracker::scan(Definition& definition, bool midPass) {
  if (!definition.function || definition.lowered)
    return true;
  definition.dead |= inlined_ && definition.dirty && isEmptied(*definition.function);
  if (definition.dead || definition.function->isDeclaration()) {
    rollNeeded_ |= !definition.items.empty() && isListed(*definition.function);
    definition.items = std::vector<ItemVersion>();
    functions_.release(definition);
    definition.dirty = false;
    changed_.erase(&definition);
    encoder_.deleteUnit(definition.unit);
    return true;
  }
  const auto change = functions_.scan(
      definition,
      [&](const GlobalValue& value) {
        Global& global = entryOf(value);
        global.printedMidPass |= midPass;
        definition.mentioned.insert(&global);
      },
      midPass);
  for (const MDNode* node : writer_.takeChangeableNodes())
    nodeHolders_[node].insert(&definition);
  if (change == FunctionTracker::Change::None || change == FunctionTracker::Change::Unprintable)
    return change == FunctionTracker::Change::None;
  rollNeeded_ |=
      definition.function->hasName() && definition.function->getName() != definition.name;
  const bool replaced = std::exchange(definition.operandReplaced, false);
  changed_.try_emplace(&definition, true).first->second &=
      change == FunctionTracker::Change::OnlyText && !replaced;
  noteAddresses(definition, midPass);
  return !definition.stale || scan(definition, midPass);
}

void ModuleTracker::settle() {
  // Such as the order of predecessors, which is looked at only in a function that has changed.
  for (Definition* definition : peeked_.takeVector())
    if (changed_.contains(definition))
      functions_.markDirty(*definition);
  for (bool settled = false; !settled;) {
    updateRoll();
    const std::vector<Body*> dirty = functions_.takeDirty();
    for (Body* body : dirty)
      if (body->dirty)
        scanWithMentions(static_cast<Definition&>(*body));
    settled = dirty.empty();
  }
  for (const auto& [definition, renumbered] : changed_)
    encoder_.setState(definition->unit, trace::Language::Ir, definition->items, renumbered);
  changed_.clear();
  if (!orphans_.empty()) {
    SmallVector<trace::UnitId> gone;
    for (const auto& orphan : orphans_)
      gone.push_back(orphan.second->unit);
    sort(gone);
    for (const trace::UnitId unit : gone)
      encoder_.deleteUnit(unit);
    orphans_.clear();
  }
  functions_.endStep();
}

/// Brings a line up to date, and tells whether the global's hash has changed.
bool ModuleTracker::refresh(Global& global) {
  const GlobalValue& value = *global.get();
  const bool differs = std::exchange(global.hash, global.current.of(value)) != global.hash;
  if (std::exchange(global.stale, false) || differs) {
    const IrText& text = writer_.write(value);
    SmallVector<std::uint32_t> operands;
    for (const IrText::Operand& operand : text.operands)
      operands.push_back(operand.metadata);
    global.version = encoder_.addItem(
        {global.id, ItemKind::Global, text.text, trace::StringId::Empty, operands}, global.version);
  }
  return differs;
}

void ModuleTracker::storeGlobals(bool withExtras) {
  if (globalsReleased_)
    return;
  // First, since a new number in a node is no change.
  extras_.refresh();
  bool changed = std::exchange(globalsReplaced_, false);
  changed |= withExtras && extras_.write();
  std::vector<ItemVersion> items;
  append_range(items, extras_.heading());
  for (const List& list : lists_)
    for (Global* global : list.roll)
      if (global->line) {
        changed |= refresh(*global);
        items.push_back(global->version);
      }
  append_range(items, extras_.footing());
  changed |= std::exchange(listed_, items.size()) != listed_;
  encoder_.setState(trace::UnitId::Globals, trace::Language::Ir, items, !changed);
  touched_.clear();
  rollCalled_ = false;
}

void ModuleTracker::amendGlobals() {
  SmallVector<trace::Amendment> amendments;
  bool changed = std::exchange(globalsReplaced_, false);
  for (Global* global : touched_.takeVector()) {
    if (!global->get() || !global->line || globalsReleased_)
      continue;
    const ItemVersion previous = global->version;
    changed |= refresh(*global);
    std::uint32_t position = extras_.heading().size() + *global->line;
    for (const List& earlier : ArrayRef(lists_).take_front(*global->list))
      position += earlier.lines;
    if (global->version != previous)
      amendments.push_back({position, global->version, previous == ItemVersion::None});
    listed_ += previous == ItemVersion::None;
  }
  if (!globalsReleased_)
    for (const std::uint32_t line : extras_.refresh())
      amendments.push_back(
          {std::uint32_t(listed_ - extras_.footing().size() + line), extras_.footing()[line]});
  std::ranges::sort(amendments, {}, &trace::Amendment::position);
  encoder_.amendState(trace::UnitId::Globals, amendments, !changed);
}

} // namespace irstep::record
