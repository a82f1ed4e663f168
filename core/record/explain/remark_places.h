#pragma once

#include "core/record/recorder.h"

#include <llvm/IR/DiagnosticInfo.h>

namespace irstep::record {

struct Place {
  /// The instruction, or else its block.
  trace::ItemId item = trace::ItemId::None;
  bool isInstruction = false;
  /// It is about a part of the block, and nothing tells which.
  bool isVague = false;
  /// `file:line:column`, or empty.
  std::string source;
  /// Stands for the innermost loop around it; null if there is none.
  const void* loop = nullptr;
};

/// Another instruction that a remark names.
struct Mention {
  std::string role;
  std::string source;
  trace::ItemId item = trace::ItemId::None;
};

/// Finds the instructions that remarks mean. LLVM keeps only a block, a place in the source and
/// perhaps an opcode or a callee. An instruction is named only if no other fits those.
class RemarkPlaces {
public:
  explicit RemarkPlaces(Recorder& recorder) : recorder_(recorder) {}

  /// For each step.
  void clear() { surveys_.clear(); }
  /// Looks at a run's functions now, where else that waits for their first remark.
  void survey(const PassRun& run);

  Place placeOf(const llvm::DiagnosticInfoOptimizationBase& remark);
  std::vector<Mention> mentionsOf(const llvm::DiagnosticInfoOptimizationBase& remark);

private:
  /// The pass may delete what these point to, so they are only compared.
  struct Site {
    /// The line and the column.
    std::uint64_t position;
    /// The hash of its opcode's name. A call has a second site, for its callee.
    std::uint64_t kind;
    const void* block;
    const llvm::DIFile* file;
    /// In IR, whose identities are looked up only for the sites that remarks mean.
    const llvm::Value* value;
    trace::ItemId item;
    /// A remark that names no kind may mean it. Branches and phis share their loop's position.
    bool isPlain;
  };
  /// For each block in a loop, the header of the innermost.
  using Loops = llvm::DenseMap<const void*, const void*>;
  struct Survey {
    /// Once they have been searched often, they are sorted by position, kind and block.
    std::vector<Site> sites;
    unsigned searches = 0;
    /// As `FunctionTracker` counted them at the time.
    unsigned deletions = 0;
    /// Null if there are none.
    std::shared_ptr<const Loops> loops;
  };

  Survey& surveyOf(const llvm::Function& function);
  std::shared_ptr<const Loops> loopsOf(llvm::Function& function);
  /// Null unless exactly one fits. `kind` may be 0 and `block` null, for any.
  const Site* find(Survey& survey, const llvm::DiagnosticLocation& location, std::uint64_t kind,
                   const void* block);

  Recorder& recorder_;
  llvm::DenseMap<const llvm::Function*, Survey> surveys_;
  /// Of the last function that had any, and the hash of its edges. Most passes leave those alone.
  std::shared_ptr<const Loops> lastLoops_;
  std::uint64_t lastEdges_ = 0;
};

} // namespace irstep::record
