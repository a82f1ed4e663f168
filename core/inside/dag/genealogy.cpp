#include "core/inside/dag/genealogy.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/CodeGen/SelectionDAGNodes.h>
#include <llvm/IR/Instructions.h>

namespace irstep::inside::dag {
namespace {

using namespace llvm;

constexpr std::size_t mostSources = 32;
/// How many nodes or instructions are looked at below one.
constexpr unsigned furthestLook = 48;

bool isValue(SDValue value) {
  return value.getValueType() != MVT::Other && value.getValueType() != MVT::Glue;
}

void addSource(Node& node, const Source& source) {
  const auto known = std::ranges::find(node.sources, source.instruction, &Source::instruction);
  if (known != node.sources.end() && known->inferred && !source.inferred)
    *known = source;
  else if (known == node.sources.end() && node.sources.size() < mostSources)
    node.sources.push_back(source);
}

/// The builder makes these for an operand, once, when it meets the first user.
bool onlyFetches(const SDNode& node, const Instruction* user) {
  constexpr std::array fetchers{ISD::BUILD_VECTOR, ISD::SPLAT_VECTOR,  ISD::CopyFromReg,
                                ISD::AssertSext,   ISD::AssertZext,    ISD::BUILD_PAIR,
                                ISD::MERGE_VALUES, ISD::CONCAT_VECTORS};
  // A branch hands constants to the phis of its successors.
  return is_contained(fetchers, node.getOpcode()) ||
         (node.getOpcode() == ISD::CopyToReg && isa_and_nonnull<BranchInst, SwitchInst>(user));
}

} // namespace

bool isLeaf(const SDNode& node) {
  return node.getNumOperands() == 0 && !node.isMachineOpcode() &&
         node.getOpcode() != ISD::EntryToken;
}

std::optional<NodeId> Genealogy::find(const SDNode* node) const {
  const auto found = ids_.find(node);
  return found != ids_.end() ? std::optional(found->second) : std::nullopt;
}

NodeId Genealogy::idOf(const SDNode* node) {
  const std::optional<NodeId> id = find(node);
  return id ? *id : add(node);
}

NodeId Genealogy::add(const SDNode* node) {
  const unsigned opcode = node->getOpcode();
  const bool onlyOrders = opcode == ISD::EntryToken || opcode == ISD::TokenFactor;
  const bool isConstant = !onlyOrders && opcode != ISD::INTRINSIC_WO_CHAIN &&
                          all_of(node->op_values(), [&](SDValue each) {
                            return nodes_[idOf(each.getNode())].isConstant;
                          });
  nodes_.push_back({.live = node,
                    .round = round_,
                    .isBare = onlyOrders || isLeaf(*node),
                    .isConstant = isConstant});
  return ids_[node] = size() - 1;
}

SmallVector<Node::Operand, 3> Genealogy::operandsNow(NodeId id) {
  if (nodes_[id].live == nullptr)
    return operandsBefore(id);
  SmallVector<Node::Operand, 3> operands;
  for (const SDValue operand : nodes_[id].live->op_values())
    if (operand)
      operands.push_back({idOf(operand.getNode()), isValue(operand)});
  return operands;
}

SmallVector<Node::Operand, 3> Genealogy::operandsBefore(NodeId id) {
  const auto& former = nodes_[id].formerOperands;
  return former ? *former : operandsNow(id);
}

void Genealogy::build(NodeId id, const Instruction* instruction) {
  Node& node = nodes_[id];
  const auto operands = operandsNow(id);
  node.isClaimed = true;
  node.isBare |= onlyFetches(*node.live, instruction) &&
                 all_of(operands, [&](Node::Operand each) { return nodes_[each.node].isBare; });
  if (node.isBare || instruction == nullptr)
    return;
  node.sources.push_back({instruction});
  if (std::exchange(building_, instruction) != instruction) {
    built_.insert(instruction);
    feeders_ = {instruction};
    SmallVector<const Instruction*> open{instruction};
    for (std::size_t at = 0; at < std::min<std::size_t>(open.size(), furthestLook); ++at)
      for (const Value* operand : open[at]->operand_values())
        if (const auto* feeder = dyn_cast<Instruction>(operand);
            feeder != nullptr && !isa<PHINode>(feeder) && feeders_.insert(feeder).second)
          open.push_back(feeder);
  }
  for (const Node::Operand operand : operands)
    if (operand.isValue)
      share(operand.node, *instruction);
}

/// The builder gives an instruction an older node wherever that is equal to what it asks for.
void Genealogy::share(NodeId id, const Instruction& user) {
  if (nodes_[id].sources.empty() || feeders_.contains(nodes_[id].sources.front().instruction))
    return;
  const Instruction* first = nodes_[id].sources.front().instruction;
  const Instruction* twin = nullptr;
  for (const Value* operand : user.operand_values())
    if (const auto* other = dyn_cast<Instruction>(operand);
        other != nullptr && !built_.contains(other) && other->getParent() == first->getParent() &&
        other->getOpcode() == first->getOpcode())
      twin = other;
  Ids parts{id};
  collect(parts, [&](NodeId part) {
    return !nodes_[part].sources.empty() && nodes_[part].sources.front().instruction == first;
  });
  for (const NodeId part : parts) {
    addSource(nodes_[part], {twin != nullptr ? twin : &user, false, true});
    nodes_[part].isShared |= twin == nullptr;
  }
}

void Genealogy::inherit(NodeId heir, NodeId old, bool inferred) {
  Node& node = nodes_[heir];
  const Node& former = nodes_[old];
  if (heir == old)
    return;
  if (!node.isClaimed || node.round == round_)
    node.forerunner = old;
  if (node.isBare)
    return;
  if (!std::exchange(node.isClaimed, true))
    node.isShared = former.isShared || (node.isConstant && !former.isConstant);
  descents.emplace_back(old, heir);
  for (Source source : former.sources) {
    source.inferred |= inferred;
    addSource(node, source);
  }
}

/// Adds those below the first that are reached by way of new nodes alone.
template <typename IsNew>
void Genealogy::collect(Ids& found, IsNew isNew) {
  SmallDenseSet<NodeId, 8> seen{found.front()};
  for (std::size_t at = 0; at < found.size(); ++at)
    for (const Node::Operand operand : operandsNow(found[at]))
      if (isNew(operand.node) && seen.insert(operand.node).second)
        found.push_back(operand.node);
}

/// Whether an older node computes what this one does from the same values, and is no operand of it.
bool Genealogy::doesTheSame(NodeId old, NodeId heir) {
  Ids below{old};
  for (std::size_t at = 0; at < std::min<std::size_t>(below.size(), furthestLook); ++at)
    for (const Node::Operand operand : operandsBefore(below[at]))
      if (operand.isValue)
        below.push_back(operand.node);
  return !nodes_[heir].isBare && !is_contained(below, heir) &&
         (!isa<MemSDNode>(nodes_[old].live) || nodes_[heir].live->isMachineOpcode()) &&
         all_of(operandsNow(heir), [&](Node::Operand each) {
           return !each.isValue || nodes_[each.node].isConstant || is_contained(below, each.node);
         });
}

void Genealogy::replace(SDValue old, SDValue heir) {
  if (!heir || old.getNode() == heir.getNode())
    return;
  const NodeId from = idOf(old.getNode());
  nodes_[from].isReplaced = true;
  const auto isNew = [&](NodeId id) {
    const Node& node = nodes_[id];
    // The selector turns the root of a pattern into the instruction, in place.
    return id != from && (node.round == round_ || (!node.isClaimed && !node.isBare) ||
                          (node.formerOperands && node.live->isMachineOpcode()));
  };
  Ids heirs{idOf(heir.getNode())};
  const bool isMade = isNew(heirs.front());
  if (isMade)
    collect(heirs, isNew);
  else if (!seesOperands || !isValue(old) || !doesTheSame(from, heirs.front()))
    return;
  for (const NodeId each : heirs)
    if (old.getOpcode() != ISD::TokenFactor || nodes_[each].isBare)
      inherit(each, from, isMade && nodes_[each].round != round_ && !nodes_[each].isClaimed);
  absorb(from, heirs);
}

struct Genealogy::Look {
  /// The new nodes, and what they use, each with one that does.
  SmallDenseMap<NodeId, NodeId, 16> users = SmallDenseMap<NodeId, NodeId, 16>();
  NodeId root = 0;
  unsigned left = furthestLook;
};

void Genealogy::absorb(NodeId old, const Ids& heirs) {
  if (!seesOperands)
    return;
  Look look{.root = heirs.front()};
  for (const NodeId heir : heirs)
    for (const Node::Operand operand : operandsNow(heir))
      if (operand.isValue)
        look.users[operand.node] = heir;
  look.users[look.root] = look.root;
  absorbOperands(look, old);
}

/// Gives a new node that uses some value from which `old` was computed.
std::optional<NodeId> Genealogy::absorbOperands(Look& look, NodeId old) {
  std::optional<NodeId> found;
  for (const auto [id, isData] : operandsBefore(old)) {
    const Node& operand = nodes_[id];
    if (!isData || (operand.isBare && operand.isConstant))
      continue;
    if (const auto used = look.users.find(id); used != look.users.end()) {
      found = used->second;
      continue;
    }
    if (look.left == 0)
      break;
    --look.left;
    const std::optional<NodeId> user = absorbOperands(look, id);
    if (!user && !operand.isConstant)
      continue;
    found = user ? user : found;
    for (const NodeId heir : {look.root, user.value_or(look.root)}) {
      if (nodes_[heir].isBare)
        continue;
      descents.emplace_back(id, heir);
      for (const Source& source : operand.isShared ? ArrayRef<Source>() : operand.sources)
        addSource(nodes_[heir], {source.instruction, true, true});
    }
  }
  return found;
}

void Genealogy::touch(NodeId id) {
  if (nodes_[id].formerOperands)
    return;
  nodes_[id].formerOperands = operandsNow(id);
  touched_.push_back(id);
}

void Genealogy::remove(NodeId id) {
  Node& node = nodes_[id];
  if (!node.formerOperands)
    node.formerOperands = operandsNow(id);
  ids_.erase(std::exchange(node.live, nullptr));
}

void Genealogy::endRound(std::optional<NodeId> subject) {
  const auto isUnclaimed = [&](NodeId id) {
    return id >= firstOfRound_ && !nodes_[id].isClaimed && nodes_[id].live != nullptr;
  };
  for (const NodeId id : touched_) {
    if (nodes_[id].live == nullptr)
      continue;
    Ids heirs{id};
    collect(heirs, isUnclaimed);
    for (const NodeId heir : heirs)
      inherit(heir, id);
    absorb(id, heirs);
    nodes_[id].formerOperands.reset();
  }
  for (NodeId id = firstOfRound_; subject && id < size(); ++id)
    if (isUnclaimed(id))
      inherit(id, *subject);
  touched_.clear();
  firstOfRound_ = size();
  ++round_;
}

ArrayRef<Source> Genealogy::sourcesAtLast(NodeId id) {
  Node& node = nodes_[id];
  if (!node.sources.empty() || !node.live->isMachineOpcode())
    return node.sources;
  SmallVector<const SDNode*> open{node.live};
  for (std::size_t at = 0; at < std::min<std::size_t>(open.size(), furthestLook); ++at)
    for (const SDUse& use : open[at]->uses()) {
      if (use.getValueType() == MVT::Other || use.getUser()->getOpcode() == ISD::HANDLENODE)
        continue;
      const Node& user = nodes_[idOf(use.getUser())];
      if (user.sources.empty())
        open.push_back(user.live);
      for (const Source& source : user.sources)
        if (!source.absorbed)
          addSource(node, {source.instruction, false, true});
    }
  return node.sources;
}

} // namespace irstep::inside::dag
