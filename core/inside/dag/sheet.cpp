#include "core/inside/dag/sheet.h"

#include "core/inside/dag/text.h"
#include "core/record/capture/hash.h"

namespace irstep::inside::dag {

using namespace llvm;
using LinkKind = trace::NodeLink::Kind;

trace::ItemId Sheet::identityOf(NodeId id) {
  if (id >= lines_.size())
    lines_.resize(nodes_.size());
  if (lines_[id].id == trace::ItemId::None)
    lines_[id].id = encoder_.newIdentity();
  return lines_[id].id;
}

void Sheet::mark(std::optional<NodeId> node, StringRef comment) {
  marked_ = node;
  comment_ = comment;
}

/// A shape names operands by address, and a new node may have that of an old one.
void Sheet::suspectUsersOfNewNodes() {
  for (; known_ < nodes_.size(); ++known_)
    if (const SDNode* node = nodes_[known_].live)
      for (const SDNode* user : node->users())
        if (const std::optional<NodeId> id = nodes_.find(user); id && *id < lines_.size())
          lines_[*id].shape = 0;
}

void Sheet::glanceAt(NodeId id) {
  const bool isBack = lines_[id].placed != round_ - 1;
  const SDNode* node = isBack ? nodes_[id].live : lines_[id].node;
  record::Hash shape;
  shape.add(node->getOpcode() * std::uint64_t{2} + (node->isDivergent() ? 1 : 0));
  for (const SDValue operand : node->op_values())
    if (operand)
      shape.add(reinterpret_cast<std::uintptr_t>(operand.getNode()) ^
                std::uint64_t{operand.getResNo()} << 48 ^ (isLeaf(*operand.getNode()) ? 1 : 0));
  lines_[id].seen = round_;
  if (std::exchange(lines_[id].shape, shape.value()) == shape.value() && !isBack)
    return;
  SmallVector<NodeId, 4> operands;
  for (const SDValue operand : node->op_values())
    if (operand && !isLeaf(*operand.getNode()))
      operands.push_back(nodes_.idOf(operand.getNode()));
  lines_.resize(nodes_.size());
  lines_[id].operands = std::move(operands);
  lines_[id].node = node;
  lines_[id].changed = round_;
}

/// It goes up the former lines, since memory is read much sooner so than along the operands.
std::vector<NodeId> Sheet::findUsed() {
  const SelectionDAG& graph = follower_.graph();
  std::vector<NodeId> fresh;
  SmallVector<NodeId> open;
  const auto use = [&](NodeId id) {
    Line& line = lines_[id];
    if (std::exchange(line.used, round_) == round_)
      return;
    if (line.placed != round_ - 1)
      fresh.push_back(id);
    if (line.placed != round_ - 1 || line.seen == round_)
      open.push_back(id);
  };
  const auto useNode = [&](const SDNode* node) {
    if (node == nullptr || isLeaf(*node))
      return;
    const NodeId id = nodes_.idOf(node);
    lines_.resize(nodes_.size());
    use(id);
  };
  const auto follow = [&](NodeId id) {
    glanceAt(id);
    std::ranges::for_each(lines_[id].operands, use);
  };
  suspectUsersOfNewNodes();
  useNode(graph.getEntryNode().getNode());
  useNode(graph.getRoot().getNode());
  if (marked_)
    useNode(nodes_[*marked_].live);
  // A DAG whose building fails has no root yet.
  if (follower_.keepsMaps() || (!comment_.empty() && follower_.stage() == trace::Stage::Built))
    for (const SDNode& node : graph.allnodes())
      if (!node.use_empty() || !nodes_[nodes_.idOf(&node)].isReplaced)
        useNode(&node);
  for (auto former = order_.rbegin(); !open.empty() || former != order_.rend();) {
    if (!open.empty())
      follow(open.pop_back_val());
    else if (const NodeId id = *former++; lines_[id].used == round_)
      follow(id);
    else
      lines_[id].seen = round_;
  }
  std::ranges::sort(fresh);
  return fresh;
}

void Sheet::place(NodeId id) {
  const auto isDue = [&](NodeId each) {
    return each < lines_.size() && lines_[each].used == round_ &&
           std::exchange(lines_[each].placed, round_) != round_;
  };
  if (!isDue(id))
    return;
  // Each with how many of its operands have been seen to.
  for (SmallVector<std::pair<NodeId, unsigned>> open{{id, 0}}; !open.empty();) {
    auto& [user, done] = open.back();
    if (done == lines_[user].operands.size())
      order_.push_back(open.pop_back_val().first);
    else if (const NodeId operand = lines_[user].operands[done++]; isDue(operand))
      open.emplace_back(operand, 0);
  }
}

void Sheet::write(NodeId id, Look look) {
  Line& line = lines_[id];
  const SDNode& node = *line.node;
  for (const Source& source : drop_begin(nodes_[id].sources, line.sourcesTold)) {
    const LinkKind kind = source.inferred ? LinkKind::InferredSource : LinkKind::Source;
    encoder_.addNodeLink({identityOf(id), recorder_.ir().functions().identityOf(source.instruction),
                          source.absorbed ? LinkKind::AbsorbedSource : kind});
  }
  line.sourcesTold = nodes_[id].sources.size();
  if (line.changed != round_ && look == Look::Quick && marked_ != id)
    return;
  if (!line.number) {
    line.number = numbers_++;
    newcomers_.push_back(id);
  }
  if (std::exchange(line.opcode, node.getOpcode()) != node.getOpcode())
    encoder_.addNodeLink({identityOf(id), {}, LinkKind::Made});
  std::string text =
      lineOf(node, follower_.graph(), recorder_.numbering().presentSlots(),
             [&](const SDNode& each) { return lines_[nodes_.idOf(&each)].number.value_or(0); });
  if (marked_ == id)
    text += ((node.isDivergent() ? ", " : "  ; ") + comment_).str();
  line.version =
      encoder_.addItem({identityOf(id), trace::ItemKind::Instruction, encoder_.intern(text),
                        encoder_.intern('t' + std::to_string(*line.number))},
                       line.version);
}

bool Sheet::refresh(Look look) {
  const MachineBasicBlock& block = follower_.block();
  ModuleSlotTracker& slots = recorder_.numbering().presentSlots();
  slots.incorporateFunction(block.getParent()->getFunction());
  if (items_.empty()) {
    raw_string_ostream out(label_);
    block.printName(out, MachineBasicBlock::PrintNameIr, &slots);
    items_.push_back(encoder_.addItem(
        {encoder_.newIdentity(), trace::ItemKind::Block, encoder_.intern(label_ + ':'),
         encoder_.intern("%bb." + std::to_string(block.getNumber()))}));
  }
  ++round_;
  const std::vector<NodeId> fresh = findUsed();
  lines_.resize(nodes_.size());
  DenseMap<NodeId, SmallVector<NodeId, 2>> heirs;
  for (const NodeId id : fresh) {
    // The node that it replaced may have come and gone unseen.
    std::optional<NodeId> old = nodes_[id].forerunner;
    for (int depth = 0; old && depth < 8 && !lines_[*old].number; ++depth)
      old = nodes_[*old].forerunner;
    if (old)
      heirs[*old].push_back(id);
  }
  const std::vector<NodeId> former = std::exchange(order_, {});
  order_.reserve(former.size() + fresh.size());
  place(nodes_.idOf(follower_.graph().getEntryNode().getNode()));
  for (const NodeId id : follower_.emitted())
    place(id);
  for (const NodeId id : former) {
    // The operands of one that is as it was have had their turn.
    if (Line& line = lines_[id]; line.used != round_ || line.changed == round_)
      place(id);
    else if (std::exchange(line.placed, round_) != round_)
      order_.push_back(id);
    if (const auto found = heirs.find(id); found != heirs.end())
      for (const NodeId heir : found->second)
        place(heir);
  }
  for (const NodeId id : fresh)
    place(id);

  newcomers_.clear();
  std::vector<trace::ItemVersion> items{items_.front()};
  items.reserve(order_.size() + 1);
  for (const NodeId id : order_) {
    write(id, look);
    items.push_back(lines_[id].version);
  }
  std::swap(items_, items);
  return items_ != items;
}

} // namespace irstep::inside::dag
