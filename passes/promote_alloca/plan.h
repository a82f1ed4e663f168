#pragma once

#include "core/decision/log.h"
#include "core/decision/pass.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassManager.h>
#include <llvm/IR/ValueHandle.h>

namespace irstep::passes::promote_alloca {

/// `variable * scale + constant`, in elements.
struct ElementIndex {
  /// Null if the index is constant. It may be a load that another promotion replaces.
  llvm::WeakTrackingVH variable;
  std::int64_t scale = 0;
  std::int64_t constant = 0;
};

/// A decision that is held back until the fate of the alloca is known. Its text is made at once,
/// because the values that it names may be gone by then.
struct Finding {
  const decision::Rule* rule;
  /// Null once the promotion of another alloca has removed it.
  llvm::WeakVH instruction;
  int operand = -1;
  /// A sentence; for an obstacle, a clause that follows "stays in memory:".
  std::string text;
  decision::Facts facts;
};

/// All that is needed to turn one alloca into a vector, or the obstacle to it.
struct Plan {
  llvm::AllocaInst* alloca = nullptr;
  std::string name;
  llvm::FixedVectorType* type = nullptr;
  /// Of the alloca and of every getelementptr that is derived from it.
  llvm::SmallVector<llvm::Use*> uses;
  llvm::DenseMap<const llvm::Value*, ElementIndex> indexes;
  /// What reads or writes the vector.
  llvm::SmallVector<llvm::Instruction*> accesses;
  /// The loads of a sub-vector that take exactly one piece when the vector is cut into pieces of
  /// that size.
  llvm::SmallPtrSet<const llvm::Instruction*, 4> pieces;
  /// The stores whose value is frozen before it is cast to elements.
  llvm::SmallPtrSet<const llvm::Instruction*, 4> frozen;
  /// The loads and stores whose address may wrap around, and the bits of an index that reach it.
  llvm::SmallPtrSet<const llvm::Instruction*, 4> wrapping;
  unsigned indexBits = 0;
  /// The addresses whose flags let them wrap. Once an index is a constant, the chain no longer
  /// tells.
  llvm::SmallPtrSet<const llvm::Value*, 4> allowedToWrap;
  /// What each call of `llvm.objectsize` gives.
  llvm::SmallDenseMap<const llvm::Instruction*, llvm::Constant*> sizes;
  /// What is simply deleted: addresses and markers.
  llvm::SmallVector<llvm::WeakVH> leftovers;
  std::vector<Finding> findings;
  std::optional<Finding> obstacle;
};

/// The most 32-bit registers for one vector, and what set that number.
struct SizeLimit {
  unsigned registers = 0;
  std::string source;
};

/// Changes nothing, and reports nothing: the log only tells names and which rules are on.
Plan makePlan(llvm::AllocaInst& alloca, const SizeLimit& limit,
              llvm::FunctionAnalysisManager& analyses, const decision::Log& log);

/// The stores that put a lane which may be poison in one element with another, where a load may
/// then read those apart. The plan has all its accesses and indexes.
llvm::SmallPtrSet<const llvm::Instruction*, 4> storesThatSpreadPoison(const Plan& plan);

/// Carries out a plan without an obstacle. It reports only the indexes that wrap, since whether
/// that matters shows once the accesses are folded.
void rewrite(const Plan& plan, decision::Log& log);

std::string textOf(const llvm::Type& type);

/// How much of a function's registers its vectors may take.
struct Limits {
  SizeLimit size;
  /// For all vectors together.
  std::uint64_t budgetBits = 0;
  /// How the budget came about.
  decision::Facts facts;
};

/// From the target, the function's attributes and LLVM's flags. `countLds` is whether the
/// function's use of LDS limits its waves: LLVM's early pass runs before that use is known.
Limits limitsOf(const llvm::Function& function, const llvm::TargetMachine& machine, bool countLds);

} // namespace irstep::passes::promote_alloca
