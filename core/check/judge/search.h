#pragma once

#include "core/check/judge/mutator.h"
#include "core/check/judge/trial.h"

#include <llvm/ADT/MapVector.h>

namespace irstep::check {

/// Looks for an input on which a step changed what a function does. It keeps the inputs that take
/// new edges or take them a new number of times, and varies most those that reach changed blocks.
class Search {
public:
  struct Fault {
    Input input;
    std::uint64_t fuel = 0;
    Verdict verdict;
  };

  /// `focus` are the changed functions that `entry` is called for, perhaps only itself. `number`
  /// must be new for each search.
  Search(Trial& trial, const Symbol& entry, llvm::ArrayRef<const Symbol*> focus, std::uint64_t seed,
         std::uint64_t number);

  /// Returns whether it found a fault.
  bool attempt(const Input& input, std::uint64_t fuel);
  /// Starts from `corpus`, and leaves in it what is worth trying on the next step.
  void run(std::vector<Input>& corpus, std::uint64_t budget);

  const std::optional<Fault>& fault() const { return fault_; }
  /// The first difference that is in doubt. No number of inputs that agree takes it back.
  const std::optional<Fault>& suspicion() const { return suspicion_; }
  std::uint32_t tried() const { return tried_; }
  /// On how many inputs that ran `function` both versions came to their end.
  std::uint32_t compared(const Symbol& function) const { return compared_.lookup(&function); }
  const char* obstacle() const;
  /// The input that got furthest among those that were compared.
  const Input* best() const;

private:
  struct Entry {
    Sample sample;
    /// How many changed blocks it reached.
    unsigned reach = 0;
    bool compared = false;
    std::uint64_t cost = 0;
  };

  void findChanges(const Symbol& function);
  void consider(const Input& input, bool compared, std::uint64_t cost);
  const Entry& pickParent();
  Input next();

  Trial& trial_;
  const Symbol& entry_;
  llvm::ArrayRef<const Symbol*> focus_;
  std::uint64_t number_;
  Mutator mutator_;
  llvm::DenseSet<const llvm::BasicBlock*> changed_;
  llvm::DenseSet<const llvm::BasicBlock*> reached_;
  std::vector<Entry> entries_;
  std::optional<Fault> fault_;
  std::optional<Fault> suspicion_;
  std::uint32_t tried_ = 0;
  llvm::DenseMap<const Symbol*, std::uint32_t> compared_;
  llvm::MapVector<llvm::StringRef, std::uint32_t> obstacles_;
  bool starved_ = false;
  bool readsMore_ = false;
};

} // namespace irstep::check
