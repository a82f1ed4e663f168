#include "core/record/capture/module_tracker.h"

#include "core/record/capture/ir_hash.h"

#include <llvm/Support/SaveAndRestore.h>

namespace irstep::record {
namespace {

using namespace llvm;
using trace::ItemKind;
using trace::ItemVersion;

bool isListed(const GlobalValue& global) {
  return !isa<Function>(global) || global.isDeclaration();
}

/// The inliner leaves a dead function like this, and its adaptor erases it at the very end.
bool isEmptied(const Function& function) {
  return function.use_empty() && function.isDiscardableIfUnused() && !function.empty() &&
         isa<UnreachableInst>(function.front().front());
}

} // namespace

void ModuleTracker::Global::deleted() {
  tracker.globals_.erase(getValPtr());
  tracker.rollNeeded_ = true;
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
      writer_(module, encoder, numbering), functions_(encoder, writer_),
      types_(module.getIdentifiedStructTypes()) {}

Body* ModuleTracker::bodyOf(const Function& function) const {
  const Global* global = globals_.lookup(&function);
  return global ? global->definition : nullptr;
}

void ModuleTracker::findFunctions() {
  noteTypeNames();
  callRoll();
}

void ModuleTracker::updateAll() {
  for (const Global* global : roll_)
    if (global->definition)
      scan(*global->definition);
  settle();
  storeGlobals(true);
}

void ModuleTracker::update(ArrayRef<Function*> functions, bool inlined) {
  const SaveAndRestore inlining(inlined_, inlined);
  if (rollNeeded_ || lastGlobals_ != lastGlobals())
    callRoll();
  for (const Function* function : functions) {
    // The pass may have deleted the function, so the pointer is only a key.
    const Global* global = globals_.lookup(function);
    if (!global || !global->definition || global->definition->lowered)
      continue;
    scan(*global->definition);
    // A pass may raise a variable's alignment, or add attributes to a declaration that it calls.
    for (const Global* mentioned : global->definition->mentioned)
      if (mentioned->get() && !mentioned->definition &&
          mentioned->hash != hashOf(*mentioned->get()))
        rollNeeded_ = true;
  }
  settle();
  if (globalsTouched_)
    storeGlobals(false);
}

std::pair<const void*, const void*> ModuleTracker::lastGlobals() const {
  return {module_.empty() ? nullptr : &module_.getFunctionList().back(),
          module_.global_empty() ? nullptr : &*std::prev(module_.global_end())};
}

void ModuleTracker::noteTypeNames() {
  Hash names;
  for (const StructType* type : types_)
    names.add(type->getName());
  if (std::exchange(typeNames_, names.value()) == typeNames_ || roll_.empty())
    return;
  writer_.forgetShapes();
  for (const auto& [value, global] : globals_)
    markStale(*global, true);
}

void ModuleTracker::callRoll() {
  roll_.clear();
  unsigned unnamed = 0;
  bool renumbered = false;
  for (GlobalValue& value : concat<GlobalValue>(module_.globals(), module_.aliases(),
                                                module_.ifuncs(), module_.functions())) {
    Global*& global = globals_[&value];
    if (!global) {
      global = &allGlobals_.emplace_back(*this, value);
      global->id = encoder_.newIdentity();
    }
    roll_.push_back(global);
    const std::string number = value.hasName() ? "" : std::to_string(unnamed++);
    if (const StringRef name = value.hasName() ? value.getName() : number; name != global->name) {
      renumbered |= !value.hasName();
      noteName(*global, name.str());
    }
  }
  if (renumbered)
    writer_.forgetShapes();
  for (Global* global : roll_)
    noteBody(*global);
  lastGlobals_ = lastGlobals();
  rollNeeded_ = false;
  globalsTouched_ = true;
}

void ModuleTracker::noteName(Global& global, std::string name) {
  const bool wasNumber = all_of(global.name, isDigit);
  if (!global.name.empty() || !global.get()->hasName()) {
    const bool countsAsChange = global.get()->hasName() || !wasNumber;
    markStale(global, countsAsChange);
    markUsersStale(*global.get(), countsAsChange);
  }
  global.name = std::move(name);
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
  }
  global.definition->function = function;
  functions_.markDirty(*global.definition);
}

void ModuleTracker::markStale(Global& global, bool countsAsChange) {
  global.stale = true;
  globalsTouched_ = true;
  if (Definition* definition = global.definition) {
    definition->stale = true;
    definition->operandReplaced |= countsAsChange;
    functions_.markDirty(*definition);
  } else {
    globalsReplaced_ |= countsAsChange;
  }
}

void ModuleTracker::markUsersStale(const Value& value, bool countsAsChange) {
  for (const User* user : value.users()) {
    const Value* holder = user;
    if (const auto* instruction = dyn_cast<Instruction>(user))
      holder = instruction->getParent() ? instruction->getFunction() : nullptr;
    else if (!isa<GlobalValue>(user))
      markUsersStale(*user, countsAsChange);
    if (Global* global = globals_.lookup(holder))
      markStale(*global, countsAsChange);
  }
}

void ModuleTracker::scan(Definition& definition) {
  if (!definition.function || definition.lowered)
    return;
  definition.dead |= inlined_ && definition.dirty && isEmptied(*definition.function);
  if (definition.dead || definition.function->isDeclaration()) {
    rollNeeded_ |= !definition.items.empty() && isListed(*definition.function);
    definition.items = std::vector<ItemVersion>();
    definition.sightings = std::vector<Body::Sighting>();
    definition.stored = std::vector<Body::Stored>();
    definition.dirty = false;
    encoder_.deleteUnit(definition.unit);
    return;
  }
  const auto change = functions_.scan(definition, [&](const GlobalValue& value) {
    Global* global = globals_.lookup(&value);
    if (!global)
      rollNeeded_ = true;
    else if (!global->definition)
      definition.mentioned.insert(global);
  });
  if (change == FunctionTracker::Change::None)
    return;
  rollNeeded_ |=
      definition.function->hasName() && definition.function->getName() != definition.name;
  const bool replaced = std::exchange(definition.operandReplaced, false);
  changed_.try_emplace(&definition, true).first->second &=
      change == FunctionTracker::Change::OnlyText && !replaced;
}

void ModuleTracker::settle() {
  for (bool settled = false; !settled;) {
    if (rollNeeded_)
      callRoll();
    const std::vector<Body*> dirty = functions_.takeDirty();
    for (Body* body : dirty)
      if (body->dirty)
        scan(static_cast<Definition&>(*body));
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

void ModuleTracker::writeExtras() {
  const auto line = [&](const std::string& key, const std::string& text) {
    Extra& extra = extras_[key];
    if (extra.id == trace::ItemId::None)
      extra.id = encoder_.newIdentity();
    const ItemVersion previous = extra.version;
    extra.version = encoder_.addItem({extra.id, ItemKind::Global, encoder_.intern(text)}, previous);
    globalsReplaced_ |= extra.version != previous;
    return extra.version;
  };
  heading_ = {line("layout", "target datalayout = \"" + module_.getDataLayoutStr() + "\""),
              line("triple", "target triple = \"" + module_.getTargetTriple().str() + "\"")};
  footing_.clear();
  SetVector<const MDNode*> nodes;
  for (const NamedMDNode& named : module_.named_metadata()) {
    std::string text = "!" + named.getName().str() + " = !{";
    for (ListSeparator separator; const MDNode* node : named.operands()) {
      text += StringRef(separator).str() + "!" + std::to_string(numbering_.numberOf(*node));
      if (isa<MDTuple>(node))
        nodes.insert(node);
    }
    footing_.push_back(line("!" + named.getName().str(), text + "}"));
  }
  // Module flags are changed in place, so these nodes are printed anew each time.
  for (const MDNode* node : nodes)
    footing_.push_back(
        line(std::to_string(numbering_.numberOf(*node)), numbering_.definitionOf(*node)));
}

void ModuleTracker::storeGlobals(bool withExtras) {
  if (globalsReleased_)
    return;
  if (withExtras)
    writeExtras();
  std::vector<ItemVersion> items = heading_;
  bool changed = std::exchange(globalsReplaced_, false);
  for (Global* global : roll_) {
    const GlobalValue& value = *global->get();
    if (!isListed(value))
      continue;
    const bool differs = std::exchange(global->hash, hashOf(value)) != global->hash;
    changed |= differs;
    if (std::exchange(global->stale, false) || differs) {
      const IrText& text = writer_.write(value);
      SmallVector<std::uint32_t> operands;
      for (const IrText::Operand& operand : text.operands)
        operands.push_back(operand.metadata);
      global->version = encoder_.addItem(
          {global->id, ItemKind::Global, text.text, trace::StringId::Empty, operands},
          global->version);
    }
    items.push_back(global->version);
  }
  append_range(items, footing_);
  changed |= std::exchange(listed_, items.size()) != listed_;
  encoder_.setState(trace::UnitId::Globals, trace::Language::Ir, items, !changed);
  globalsTouched_ = false;
}

} // namespace irstep::record
