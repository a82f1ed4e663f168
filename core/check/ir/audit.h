#pragma once

#include "core/check/model/observation.h"

#include <llvm/IR/InstrTypes.h>
#include <llvm/Support/ModRef.h>

#include <map>

namespace irstep::check {

/// Holds a run to the promises that concern all of its accesses together: `noalias`, `memory`
/// and the others that the table in langref.cpp marks as audited. This is slow, so the original is
/// only audited before a difference is believed. A broken promise ends the run as undefined.
class Audit {
public:
  enum class Access : std::uint8_t {
    Read,
    Write,
    /// An unknown function may look at the byte. For aliasing this counts as a write.
    Look,
  };

  /// A strict audit errs towards finding a fault, and is for the original. The other kind errs
  /// away from it, and checks only a `noalias` that the step added, and scopes within one round.
  Audit(Memory& memory, bool strict) : memory_(memory), strict_(strict) {}

  /// Gives each pointer among `arguments` a provenance of its own. What was allocated from
  /// `firstOwn` on is the function's. `earlier` is the function before the step, if it was there.
  void enter(const llvm::Function& function, const llvm::Function* earlier,
             const llvm::CallBase* call, llvm::MutableArrayRef<Value> arguments,
             std::uint32_t firstOwn);
  void leave(const Value& result);
  void unwind() { frames_.pop_back(); }
  void branches(const llvm::Instruction& terminator, bool backwards);
  void access(const Object& object, std::uint32_t provenance, std::int64_t offset,
              std::uint64_t size, Access access, const llvm::Instruction* instruction);
  /// An unknown function may have initialized the object.
  void waive(const Object& object);
  void stores(const Value& value, const Object& into);
  void frees(const Object& object, std::uint32_t provenance);
  void callsUnknown(llvm::MemoryEffects effects, bool halts);
  /// Holds what the step has newly promised against all that an unknown function may do.
  void handsOver(const Event& call, bool exits);
  void declareScopes(const llvm::MDNode& scopes);
  /// The object starts a new life.
  void forget(const Object& object);

private:
  using Spot = std::pair<const Object*, std::int64_t>;

  struct Parameter {
    std::uint32_t provenance = 0;
    const Object* object = nullptr;
    std::int64_t offset = 0;
    bool noalias = false;
    bool noRead = false;
    bool noWrite = false;
    bool noStore = false;
    bool noReturn = false;
    /// The step made these promises.
    bool newNoWrite = false;
    bool newNoStore = false;
    /// The bytes that it has yet to initialize.
    llvm::DenseSet<std::int64_t> owed;
    /// For `noalias`, how each byte was reached.
    llvm::DenseMap<Spot, std::uint8_t> reached;
  };
  struct Frame {
    const llvm::Function* function = nullptr;
    const llvm::CallBase* call = nullptr;
    llvm::MemoryEffects effects = llvm::MemoryEffects::unknown();
    bool willReturn = false;
    bool newWillReturn = false;
    bool noFree = false;
    bool newFreshResult = false;
    std::uint32_t firstOwn = 0;
    std::uint64_t serial = 0;
    std::vector<Parameter> parameters;
  };
  /// An earlier access to an aligned word of 8 bytes by an instruction with metadata.
  struct Visit {
    const llvm::Instruction* instruction = nullptr;
    bool write = false;
    std::uint64_t frame = 0;
    std::uint64_t time = 0;
    llvm::MDNode* type = nullptr;
    const llvm::MDNode* scopes = nullptr;
    const llvm::MDNode* excluded = nullptr;
    bool isInvariant = false;
    /// A bit for each byte of which it is the instruction's latest.
    std::uint8_t bytes = 0;
  };

  bool isBasedOn(std::uint32_t provenance, const Parameter& parameter) const;
  void checkFrame(Frame& frame, const Object& object, std::uint32_t provenance, std::int64_t offset,
                  std::uint64_t size, Access access);
  void visit(Spot spot, const Visit& visit);
  bool roundsExclude(const Visit& first, const Visit& second) const;
  bool scopesExclude(const Visit& first, const Visit& second) const;

  Memory& memory_;
  bool strict_;
  std::vector<Frame> frames_;
  llvm::DenseMap<std::uint32_t, std::uint32_t> parents_;
  std::map<Spot, llvm::SmallVector<Visit, 2>> visits_;
  llvm::DenseMap<std::pair<const llvm::Metadata*, std::uint64_t>, std::uint64_t> declared_;
  /// When the latest round of a parallel loop ended, by the groups of its accesses.
  llvm::DenseMap<const llvm::Metadata*, std::uint64_t> rounds_;
  std::uint64_t lastBackwards_ = 0;
  std::uint64_t time_ = 0;
};

} // namespace irstep::check
