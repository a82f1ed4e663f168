#include "core/record/capture/numbering.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

namespace irstep::record {

using namespace llvm;

namespace {

/// The first mention of an unnamed global. LLVM prints `<badref>` for one that it has no number
/// for, and `%ir.<badref>` for such a local value. Empty, and at the end, if there is none.
StringRef unnamedGlobalIn(StringRef text) {
  constexpr StringRef unknown = "<badref>";
  for (std::size_t at = 0; at + 1 < text.size(); ++at)
    if (text[at] == '@' && isDigit(text[at + 1]))
      return text.slice(at, text.find_if_not(isDigit, at + 1));
    else if (text[at] == '<' && text.substr(at).starts_with(unknown) &&
             !text.take_front(at).ends_with("."))
      return text.substr(at, unknown.size());
  return text.drop_front(text.size());
}

std::string withNumbers(StringRef text, const DenseMap<unsigned, unsigned>& numbers) {
  std::string result;
  for (bool quoted = false; !text.empty();) {
    result += text.front();
    text = text.drop_front();
    quoted ^= result.back() == '"';
    if (unsigned number = 0; !quoted && result.back() == '!' && !text.consumeInteger(10, number))
      result += std::to_string(numbers.lookup_or(number, number));
  }
  return result;
}

void visitGlobals(const Value& constant, function_ref<void(const Value*)> visit) {
  if (const auto* address = dyn_cast<BlockAddress>(&constant))
    visit(address->getFunction());
  else if (isa<GlobalValue>(constant))
    visit(&constant);
  else
    for (const Value* inner : cast<Constant>(constant).operand_values())
      visitGlobals(*inner, visit);
}

} // namespace

void forEachGlobalIn(const MDNode& node, function_ref<void(const Value*)> visit) {
  for (const MDOperand& operand : node.operands())
    if (const auto* constant = dyn_cast_or_null<ConstantAsMetadata>(operand.get()))
      visitGlobals(*constant->getValue(), visit);
}

Numbering::Numbering(const Module& module, trace::Encoder& encoder)
    : module_(module), encoder_(encoder), slots_(&module) {
  slots_.setProcessHook(
      [this](AbstractSlotTrackerStorage* storage, const Module*, bool) { storage_ = storage; });
  // The tracker reads the module, and calls the hook, when it is first asked for a number.
  MDTuple::get(module.getContext(), {})->printAsOperand(nulls(), slots_);
  for (const GlobalVariable& variable : module.globals())
    if (variable.hasAttributes())
      numberOf(variable.getAttributes());
  for (const Function& function : module)
    if (function.getAttributes().hasFnAttrs())
      numberOf(function.getAttributes().getFnAttrs());
}

unsigned Numbering::slotOf(const MDNode& node) {
  if (const int slot = storage_->getMetadataSlot(&node); slot >= 0)
    return slot;
  storage_->createMetadataSlot(&node);
  return storage_->getMetadataSlot(&node);
}

unsigned Numbering::numberOf(const MDNode& node) {
  const unsigned number = slotOf(node);
  if (isa<DIExpression>(node) || (number < defined_.size() && defined_[number]))
    return number; // An expression is printed in place.
  defined_.resize(storage_->getNextMetadataSlot());
  SmallVector<const MDNode*> pending{&node};
  SmallVector<const MDNode*> tuples;
  bool leadsToGlobal = false;
  while (!pending.empty()) {
    const MDNode& next = *pending.pop_back_val();
    const unsigned slot = slotOf(next);
    leadsToGlobal |= mayChange(next);
    if (slot >= defined_.size() || defined_[slot])
      continue;
    // Debug nodes reach all the types of a program, so only those that code names are stored, and
    // those that lead from a location to its file and function.
    const bool debug = !isa<MDTuple>(next);
    define(slot, next);
    if (!debug) {
      tuples.push_back(&next);
      forEachGlobalIn(next, [&](const Value*) { leadsToGlobal = true; });
    }
    for (const MDOperand& operand : debug ? ArrayRef<MDOperand>() : next.operands())
      if (const auto* inner = dyn_cast_or_null<MDNode>(operand.get()))
        pending.push_back(inner);
    if (isa<DILocation, DILocalScope>(next))
      for (const MDOperand& operand : next.operands())
        if (isa_and_nonnull<DILocation, DILocalScope, DIFile>(operand.get()))
          pending.push_back(cast<MDNode>(operand.get()));
  }
  if (!leadsToGlobal)
    return number;
  for (const MDNode* tuple : tuples)
    parents_.try_emplace(tuple);
  for (const MDNode* tuple : tuples) {
    noteMentions(*tuple);
    for (const MDOperand& operand : tuple->operands())
      if (const auto* inner = dyn_cast_or_null<MDNode>(operand.get()); inner && mayChange(*inner))
        parents_[inner].push_back(tuple);
  }
  return number;
}

void Numbering::define(unsigned number, const MDNode& node) {
  const std::string text = latestDefinitionOf(node);
  defined_[number] = xxh3_64bits(text);
  encoder_.define("!" + std::to_string(number), text, !isa<MDTuple>(node));
}

void Numbering::noteMentions(const MDNode& node) {
  forEachGlobalIn(node, [&](const Value* global) { mentions_[global].insert(&node); });
}

void Numbering::addAncestors(SetVector<const MDNode*>& nodes, std::size_t from) const {
  for (; from < nodes.size(); ++from)
    nodes.insert_range(parents_.at(nodes[from]));
}

ArrayRef<const MDNode*> Numbering::doubt(const Value* global) {
  const std::size_t known = doubted_.size();
  doubted_.insert_range(mentions_.lookup(global));
  addAncestors(doubted_, known);
  return doubted_.getArrayRef().drop_front(known);
}

unsigned Numbering::presentNumberOf(const MDNode& node) {
  const unsigned first = numberOf(node);
  if (!doubted_.empty())
    renewOutgrown();
  return latest_.lookup_or(first, first);
}

void Numbering::renewOutgrown() {
  SetVector<const MDNode*> outgrown;
  for (const MDNode* node : doubted_.takeVector()) {
    noteMentions(*node);
    if (const unsigned first = slotOf(*node);
        !wasDefinedAs(latest_.lookup_or(first, first), latestDefinitionOf(*node)))
      outgrown.insert(node);
  }
  addAncestors(outgrown, 0);
  // An empty node holds each new number in LLVM's table.
  for (const MDNode* node : outgrown)
    latest_[slotOf(*node)] = slotOf(*MDTuple::getDistinct(module_.getContext(), {}));
  defined_.resize(storage_->getNextMetadataSlot());
  for (const MDNode* node : outgrown)
    define(latest_.at(slotOf(*node)), *node);
}

std::string Numbering::latestDefinitionOf(const MDNode& node) {
  return latest_.empty() ? definitionOf(node) : withNumbers(definitionOf(node), latest_);
}

std::string Numbering::definitionOf(const MDNode& node) {
  slotOf(node);
  return textOf(
      [&](raw_ostream& out, ModuleSlotTracker& slots) { node.print(out, slots, &module_); });
}

bool Numbering::wasDefinedAs(unsigned number, StringRef text) const {
  return number < defined_.size() && defined_[number] == xxh3_64bits(text);
}

std::string Numbering::textOf(function_ref<void(raw_ostream&, ModuleSlotTracker&)> print) {
  const auto printWith = [&](ModuleSlotTracker& slots) {
    SmallString<256> text;
    raw_svector_ostream out(text);
    print(out, slots);
    return std::string(text);
  };
  std::string text = printWith(slots_);
  if (!present_ || unnamedGlobalIn(text).empty())
    return text;
  const std::string other = printWith(*present_);
  std::string merged;
  for (StringRef rest = text, otherRest = other; !rest.empty();) {
    const StringRef old = unnamedGlobalIn(rest);
    const StringRef present = unnamedGlobalIn(otherRest);
    merged.append(rest.begin(), old.begin()).append(present);
    rest = rest.drop_front(old.end() - rest.begin());
    otherRest = otherRest.drop_front(present.end() - otherRest.begin());
  }
  return merged;
}

unsigned Numbering::numberOf(AttributeSet attributes) {
  const auto [entry, added] = groups_.try_emplace(attributes, groups_.size());
  if (added) {
    const std::string key = "#" + std::to_string(entry->second);
    encoder_.define(key, "attributes " + key + " = { " + attributes.getAsString(true) + " }",
                    false);
  }
  return entry->second;
}

} // namespace irstep::record
