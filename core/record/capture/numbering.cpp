#include "core/record/capture/numbering.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace irstep::record {

using namespace llvm;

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
  while (!pending.empty()) {
    const MDNode& next = *pending.pop_back_val();
    const unsigned slot = slotOf(next);
    if (slot >= defined_.size() || defined_[slot])
      continue;
    defined_.set(slot);
    // Debug nodes reach all the types of a program, so only those that code names are stored, and
    // those that lead from a location to its file and function.
    const bool debug = !isa<MDTuple>(next);
    encoder_.define("!" + std::to_string(slot), definitionOf(next), debug);
    for (const MDOperand& operand : debug ? ArrayRef<MDOperand>() : next.operands())
      if (const auto* inner = dyn_cast_or_null<MDNode>(operand.get()))
        pending.push_back(inner);
    if (isa<DILocation, DILocalScope>(next))
      for (const MDOperand& operand : next.operands())
        if (isa_and_nonnull<DILocation, DILocalScope, DIFile>(operand.get()))
          pending.push_back(cast<MDNode>(operand.get()));
  }
  return number;
}

std::string Numbering::definitionOf(const MDNode& node) {
  slotOf(node);
  std::string text;
  raw_string_ostream stream(text);
  node.print(stream, slots_, &module_);
  return text;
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
