#pragma once

#include "core/record/capture/numbering.h"

#include <llvm/ADT/StringMap.h>

namespace irstep::record {

/// The lines of the unit of globals that are no globals: the data layout and the triple above them,
/// and named metadata with its nodes below.
class ModuleExtras {
public:
  ModuleExtras(const llvm::Module& module, trace::Encoder& encoder, Numbering& numbering)
      : module_(module), encoder_(encoder), numbering_(numbering) {}

  [[nodiscard]] std::span<const trace::ItemVersion> heading() const { return heading_; }
  [[nodiscard]] std::span<const trace::ItemVersion> footing() const { return footing_; }

  /// Whether they need `write`, as far as a pass on some functions can bring that about.
  [[nodiscard]] bool areOutOfDate() const;
  /// Writes all anew, and tells whether a line differs.
  bool write();

  /// For `refresh`. Tells whether a node mentions the global, or a block of it.
  bool markMentionsStale(const llvm::Value* global);
  [[nodiscard]] bool areStale() const { return !stale_.empty(); }
  /// Writes the stale nodes anew, and gives the positions in `footing` of those that differ.
  llvm::SmallVector<std::uint32_t> refresh();

private:
  struct Line {
    trace::ItemId id = trace::ItemId::None;
    trace::ItemVersion version = trace::ItemVersion::None;
  };

  trace::ItemVersion lineOf(const std::string& key, const std::string& text);
  trace::ItemVersion lineOf(std::uint32_t node);

  const llvm::Module& module_;
  trace::Encoder& encoder_;
  Numbering& numbering_;
  std::uint64_t hash_ = 0;
  std::string layout_;
  std::string triple_;
  llvm::StringMap<Line> lines_;
  std::vector<trace::ItemVersion> heading_;
  std::vector<trace::ItemVersion> footing_;
  /// `footing_` ends with their lines.
  llvm::SetVector<const llvm::MDNode*> nodes_;
  /// Positions in `nodes_`. A global that is a key may be gone.
  llvm::DenseMap<const llvm::Value*, llvm::SmallSetVector<std::uint32_t, 1>> mentions_;
  llvm::SetVector<std::uint32_t> stale_;
};

} // namespace irstep::record
