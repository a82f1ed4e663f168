#pragma once

#include "core/inside/hooks/table.h"
#include "core/inside/rewrites/stacks.h"
#include "core/trace/snapshot.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace irstep::inside {

/// The innermost function that some deeds were all done in.
struct Origin {
  void add(const Stack& stack) {
    path = example == nullptr ? Path(stack) : commonPath(path, stack);
    example = &stack;
  }
  void add(const Origin& other) {
    if (other.example == nullptr)
      return;
    path = example == nullptr ? other.path : commonPath(path, other.path);
    example = other.example;
  }

  Path path;
  /// That of the last of them.
  const Stack* example = nullptr;
};

/// One question to a debug counter.
struct Tick {
  llvm::StringRef counter;
  std::int64_t count = 0;
  const Routine* asker = nullptr;
};

/// The deeds of a rewrite that is under way. A rewrite mostly builds new code, and then acts on the
/// old. So it goes on while it only builds, and ends where its function starts over or another
/// turns to other code.
struct Draft {
  bool isEmpty() const { return all.example == nullptr; }
  /// Whether a deed is the next of this rewrite. `subject` may be null.
  bool continuesWith(Deed deed, const void* subject, const Stack& stack) const;
  /// Whether it is, whoever does it.
  bool concerns(Deed deed, const void* subject) const;
  void add(Deed deed, const void* subject, const Stack& stack);
  /// Who decided it: who built what has lasted, or else who first acted.
  Origin origin() const;

  struct Making {
    const Stack* stack = nullptr;
    /// The outliner makes instructions of both kinds in one go.
    bool isIr = false;
  };
  /// The instructions that it made and that still exist.
  llvm::DenseMap<const void*, Making> made;
  bool madeIr = false;
  const llvm::Instruction* lastMade = nullptr;
  /// The old code that it has acted on, and the operands of what it erased.
  llvm::SmallPtrSet<const void*, 8> concerned;
  /// The lines that its deeds account for, and in machine code their registers.
  llvm::DenseSet<std::uint32_t> reached;
  llvm::DenseSet<unsigned> registers;
  llvm::SmallSetVector<llvm::Function*, 1> functions;
  /// It changed a global or a declaration, or something that no function's lines show.
  bool reachesFurther = false;
  /// It took in deeds that were not its own, since the code could not be stored between them.
  bool isMixed = false;
  /// It is all of InstCombine's visit to an instruction.
  bool isVisit = false;
  /// All that has changed is its doing, though no hook saw it.
  bool accountsForAll = false;
  std::optional<Tick> tick;
  /// Of our own pass's decision that it carries out.
  std::uint32_t decision = 0;
  std::size_t deeds = 0;
  Origin all;

private:
  Origin acted_;
  const Stack* last_ = nullptr;
  llvm::SmallPtrSet<const Stack*, 8> seen_;
};

} // namespace irstep::inside
