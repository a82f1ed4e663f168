#pragma once

#include "core/check/model/executor.h"
#include "core/check/native/features.h"
#include "core/check/native/signature.h"
#include "core/check/native/unwinder.h"

#include <set>

namespace irstep::check::native {

/// What a register held when the code came to a `Mark`.
struct Sighting {
  std::uint32_t mark = 0;
  llvm::APInt bits;
};

/// Runs a function of a linked object in a cage. The original must have run on the same world,
/// since only it can tell how large the buffers are.
class Processor : public Executor {
public:
  Processor(Architecture architecture, std::string folder, const Linked& linked)
      : cage_(architecture, std::move(folder)), linked_(linked) {}

  void run(const Symbol& entry, World& world, const Request& request,
           Observation& observation) override;

  /// Of the functions that are run, and of the declared ones that they call.
  llvm::DenseMap<const Symbol*, Signature> signatures;
  /// A function is always emulated once it has needed that.
  llvm::DenseMap<const Symbol*, Emulation> emulations;
  /// The general registers that the code takes its callees to keep, beyond those of the ABI.
  llvm::SmallDenseSet<unsigned> alsoKept;
  /// From the last instruction that could not be run on.
  llvm::ArrayRef<std::uint8_t> lackedCode;
  /// How many the code has, and what they saw in the last run that kept a history.
  std::size_t marks = 0;
  std::vector<Sighting> sightings;

private:
  /// Memory of the input, and the rest of its pages.
  struct Span {
    std::uint32_t provenance = 0;
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    /// What is compared afterwards, and what it held.
    std::uint64_t first = 0;
    std::vector<std::uint8_t> bytes;
  };

  void load(World& world, Observation& observation);
  void unload(Observation& observation);
  void spoilRegisters(bool all);
  void callImport(llvm::StringRef name, World& world, const Script& script,
                  Observation& observation);
  void raise(std::uint64_t exception, World& world, Observation& observation);
  bool passMark(bool looks);
  void noteArguments(const Symbol& callee, std::uint64_t count, const Script& script,
                     Observation& observation);
  void checkReturn(const llvm::Function& function, llvm::ArrayRef<Value> arguments,
                   llvm::ArrayRef<std::uint64_t> saved, bool threw);
  /// For a `Stop`, which does not own its reason.
  const char* lasting(const std::string& reason) { return reasons_.insert(reason).first->c_str(); }
  void runOnce(const Symbol& entry, World& world, const Request& request, Observation& observation);
  void runToEnd(World& world, const Request& request, Observation& observation);
  const Signature& signatureOf(const Symbol* function) const;
  std::uint64_t junk() { return mix(junkSeed_, ++junkCount_); }

  Cage cage_;
  const Linked& linked_;
  Unwinder unwinder_{cage_, linked_};
  std::set<std::string> reasons_;
  bool isLoaded_ = false;
  std::vector<Span> spans_;
  llvm::DenseMap<const Symbol*, std::uint64_t> calls_;
  std::uint64_t junkSeed_ = 0;
  std::uint64_t junkCount_ = 0;
};

} // namespace irstep::check::native
