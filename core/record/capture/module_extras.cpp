#include "core/record/capture/module_extras.h"

#include "core/record/capture/hash.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace irstep::record {
namespace {

using namespace llvm;

/// Lists of named metadata can be as long as the module, and passes only add to them. Module flags
/// are few, and are changed in place.
std::uint64_t hashOfNamedMetadata(const Module& module) {
  Hash hash;
  for (const NamedMDNode& named : module.named_metadata())
    hash.add(&named, named.getNumOperands());
  if (const NamedMDNode* flags = module.getModuleFlagsMetadata())
    for (const MDNode* flag : flags->operands())
      for (const MDOperand& operand : flag->operands())
        hash.add(operand.get());
  return hash.value();
}

} // namespace

bool ModuleExtras::areOutOfDate() const {
  return hash_ != hashOfNamedMetadata(module_) || layout_ != module_.getDataLayoutStr() ||
         triple_ != module_.getTargetTriple().str();
}

trace::ItemVersion ModuleExtras::lineOf(const std::string& key, const std::string& text) {
  Line& line = lines_[key];
  if (line.id == trace::ItemId::None)
    line.id = encoder_.newIdentity();
  line.version =
      encoder_.addItem({line.id, trace::ItemKind::Global, encoder_.intern(text)}, line.version);
  return line.version;
}

trace::ItemVersion ModuleExtras::lineOf(std::uint32_t node) {
  const MDNode& tuple = *nodes_[node];
  forEachGlobalIn(tuple, [&](const Value* global) { mentions_[global].insert(node); });
  return lineOf(std::to_string(numbering_.numberOf(tuple)), numbering_.definitionOf(tuple));
}

bool ModuleExtras::write() {
  hash_ = hashOfNamedMetadata(module_);
  layout_ = module_.getDataLayoutStr();
  triple_ = module_.getTargetTriple().str();
  const auto oldHeading =
      std::exchange(heading_, {lineOf("layout", "target datalayout = \"" + layout_ + "\""),
                               lineOf("triple", "target triple = \"" + triple_ + "\"")});
  const auto oldFooting = std::exchange(footing_, {});
  nodes_.clear();
  mentions_.clear();
  stale_.clear();
  for (const NamedMDNode& named : module_.named_metadata()) {
    std::string text = "!" + named.getName().str() + " = !{";
    for (ListSeparator separator; const MDNode* node : named.operands()) {
      text += StringRef(separator).str() + "!" + std::to_string(numbering_.numberOf(*node));
      if (isa<MDTuple>(node))
        nodes_.insert(node);
    }
    footing_.push_back(lineOf("!" + named.getName().str(), text + "}"));
  }
  // Module flags are changed in place, so these nodes are printed anew each time.
  for (std::uint32_t node = 0; node < nodes_.size(); ++node)
    footing_.push_back(lineOf(node));
  return heading_ != oldHeading || footing_ != oldFooting;
}

bool ModuleExtras::markMentionsStale(const Value* global) {
  const auto found = mentions_.find(global);
  if (found != mentions_.end())
    stale_.insert_range(found->second);
  return found != mentions_.end();
}

SmallVector<std::uint32_t> ModuleExtras::refresh() {
  SmallVector<std::uint32_t> positions;
  for (const std::uint32_t node : stale_.takeVector()) {
    const std::uint32_t position = footing_.size() - nodes_.size() + node;
    if (const trace::ItemVersion line = lineOf(node);
        std::exchange(footing_[position], line) != line)
      positions.push_back(position);
  }
  return positions;
}

} // namespace irstep::record
