#pragma once

#include "core/inside/dag/follower.h"
#include "core/record/recorder.h"

namespace irstep::inside::dag {

/// One DAG as items of the trace: its label, and a line for each node that is in use. A line comes
/// after its operands, and moves only where that demands it. New nodes stand where those did that
/// they replace.
class Sheet {
public:
  Sheet(record::Recorder& recorder, Follower& follower)
      : recorder_(recorder), follower_(follower) {}

  enum class Look : std::uint8_t {
    /// At the nodes whose operation, operands or divergence have changed.
    Quick,
    /// Also at what changes with no hook to see it, such as flags and alignment.
    Close,
  };

  /// Brings the items up to date, adds the nodes' new links, and tells whether the items changed.
  /// No hook sees every change, so it glances at each node.
  bool refresh(Look look);
  /// From the next refresh on, the node's line ends with this comment.
  void mark(std::optional<NodeId> node, llvm::StringRef comment);

  [[nodiscard]] llvm::ArrayRef<trace::ItemVersion> items() const { return items_; }
  [[nodiscard]] llvm::StringRef label() const { return label_; }
  /// Those that the last refresh showed for the first time.
  [[nodiscard]] llvm::ArrayRef<NodeId> newcomers() const { return newcomers_; }
  [[nodiscard]] bool shows(NodeId id) const {
    return id < lines_.size() && lines_[id].placed == round_;
  }
  trace::ItemId identityOf(NodeId id);

private:
  struct Line {
    trace::ItemId id{};
    trace::ItemVersion version = trace::ItemVersion::None;
    std::optional<unsigned> number;
    unsigned opcode = 0;
    std::uint32_t sourcesTold = 0;
    /// The last refresh that found it in use, that looked at it, that found it changed, and that
    /// gave it a place.
    std::uint32_t used = 0;
    std::uint32_t seen = 0;
    std::uint32_t changed = 0;
    std::uint32_t placed = ~0U;
    /// As of that look. The operands are those with lines of their own.
    std::uint64_t shape = 0;
    const llvm::SDNode* node = nullptr;
    llvm::SmallVector<NodeId, 4> operands;
  };

  /// Gives those that had no line before, in the order of their making.
  std::vector<NodeId> findUsed();
  void suspectUsersOfNewNodes();
  void glanceAt(NodeId id);
  void place(NodeId id);
  void write(NodeId id, Look look);

  record::Recorder& recorder_;
  trace::Encoder& encoder_ = recorder_.encoder();
  Follower& follower_;
  Genealogy& nodes_ = follower_.nodes();
  std::vector<Line> lines_;
  /// How many nodes there had been by the last refresh.
  NodeId known_ = 0;
  std::vector<NodeId> order_;
  std::vector<NodeId> newcomers_;
  std::vector<trace::ItemVersion> items_;
  std::string label_;
  unsigned numbers_ = 0;
  std::uint32_t round_ = 0;
  std::optional<NodeId> marked_;
  llvm::StringRef comment_;
};

} // namespace irstep::inside::dag
