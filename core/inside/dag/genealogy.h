#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>

#include <deque>
#include <optional>

namespace llvm {
class Instruction;
class SDNode;
class SDValue;
} // namespace llvm

namespace irstep::inside::dag {

/// Counts the nodes of one DAG as they are made. Unlike an address, it is not used again.
using NodeId = std::uint32_t;

/// An instruction of the IR that a node does work for.
struct Source {
  const llvm::Instruction* instruction = nullptr;
  /// It was an operand, which the node goes past.
  bool absorbed = false;
  bool inferred = false;
};

struct Node {
  struct Operand {
    NodeId node = 0;
    /// Not a chain, and not glue.
    bool isValue = false;
  };

  /// Null once it is deleted.
  const llvm::SDNode* live = nullptr;
  /// The list only grows.
  llvm::SmallVector<Source, 1> sources;
  /// As they were before it was deleted, or changed in place in this round.
  std::optional<llvm::SmallVector<Operand, 3>> formerOperands;
  /// The last whose place it took.
  std::optional<NodeId> forerunner;
  /// In which it was made.
  std::uint32_t round = 0;
  /// It is known what it was made for, even if that is no instruction.
  bool isClaimed = false;
  /// It computes nothing, so it has no sources and passes none on.
  bool isBare = false;
  /// It depends on no value of the running program.
  bool isConstant = false;
  /// It may serve instructions that have nothing to do with each other, so a node that goes past it
  /// does not take its sources.
  bool isShared = false;
  bool isReplaced = false;
};

/// A constant, a register or the like, which is only ever an operand.
bool isLeaf(const llvm::SDNode& node);

/// Which instructions of the IR are behind each node of one DAG. A round is one rewrite. The nodes
/// that it makes take the sources of those that they replace, and of the operands that they go
/// past.
class Genealogy {
public:
  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] NodeId size() const { return nodes_.size(); }
  [[nodiscard]] std::optional<NodeId> find(const llvm::SDNode* node) const;
  /// Adds a node that it does not know.
  NodeId idOf(const llvm::SDNode* node);

  NodeId add(const llvm::SDNode* node);
  /// The node was built for that instruction, or for none.
  void build(NodeId id, const llvm::Instruction* instruction);
  void inherit(NodeId heir, NodeId old, bool inferred = false);
  /// Before the uses of one go to the other.
  void replace(llvm::SDValue old, llvm::SDValue heir);
  /// Before it is changed in place.
  void touch(NodeId id);
  void remove(NodeId id);
  /// `subject` is what the round was all about, if that is known.
  void endRound(std::optional<NodeId> subject);
  /// A node with no sources, such as one that makes a constant, takes those of its users.
  llvm::ArrayRef<Source> sourcesAtLast(NodeId id);

  /// Off while a legalizer keeps replacements in maps: an operand then only seems to be passed.
  bool seesOperands = true;
  /// Each node with one that does its work from then on.
  std::vector<std::pair<NodeId, NodeId>> descents;

private:
  using Ids = llvm::SmallVector<NodeId, 8>;
  struct Look;

  llvm::SmallVector<Node::Operand, 3> operandsNow(NodeId id);
  llvm::SmallVector<Node::Operand, 3> operandsBefore(NodeId id);
  void share(NodeId id, const llvm::Instruction& user);
  template <typename IsNew>
  void collect(Ids& found, IsNew isNew);
  bool doesTheSame(NodeId old, NodeId heir);
  void absorb(NodeId old, const Ids& heirs);
  std::optional<NodeId> absorbOperands(Look& look, NodeId old);

  std::deque<Node> nodes_;
  llvm::DenseMap<const llvm::SDNode*, NodeId> ids_;
  std::uint32_t round_ = 0;
  NodeId firstOfRound_ = 0;
  Ids touched_;
  /// The instruction that is being built, and the nearest of those that it depends on.
  const llvm::Instruction* building_ = nullptr;
  llvm::SmallPtrSet<const llvm::Instruction*, 16> feeders_;
  /// Those for which a node was built.
  llvm::SmallPtrSet<const llvm::Instruction*, 16> built_;
};

} // namespace irstep::inside::dag
