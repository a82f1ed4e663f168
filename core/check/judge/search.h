#pragma once

#include "core/check/judge/input_text.h"
#include "core/check/judge/mutator.h"
#include "core/check/judge/trial.h"

#include <llvm/ADT/MapVector.h>

namespace irstep::check {

/// Looks for an input on which a step changed what a function does. It keeps the inputs that take
/// new edges or take them a new number of times. It varies most those that run a seldom run change,
/// or pass by the way to one that has not run.
class Search {
public:
  struct Fault {
    Input input;
    std::uint64_t fuel = 0;
    Verdict verdict;
  };

  /// Makes an input of a text that has been read, for a run with so much fuel.
  using Completion = llvm::function_ref<Input(ParsedInput parsed, std::uint64_t fuel)>;

  /// `focus` is the changed function that `entry` is called for, perhaps itself. `number` must be
  /// new for each search.
  Search(Trial& trial, const Symbol& entry, const Symbol& focus, std::uint64_t seed,
         std::uint64_t number);

  /// Returns whether it found a fault.
  bool attempt(const Input& input, std::uint64_t fuel);
  /// The same for the hint, if there is one, and then for each of the user's inputs that fits.
  bool attemptGiven(llvm::StringRef hint, std::uint64_t hintFuel,
                    llvm::ArrayRef<std::string> inputs, std::uint64_t fuel,
                    Completion complete = nullptr);
  /// Starts from `corpus`, and leaves in it what is worth trying on the next step. It spends a few
  /// times `budget` while it is getting closer to a change that has not run.
  void run(std::vector<Input>& corpus, std::uint64_t budget);

  const std::optional<Fault>& fault() const { return fault_; }
  /// The fault, or else the first difference that is in doubt. No number of inputs that agree takes
  /// that back.
  const std::optional<Fault>& difference() const { return fault_ ? fault_ : suspicion_; }
  std::uint32_t tried() const { return tried_; }
  /// On how many inputs that ran the focus both versions came to their end.
  std::uint32_t compared() const { return compared_; }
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
    std::vector<const Probe*> probes;
  };
  /// What is known of a block of the focus.
  struct Spot {
    bool changed = false;
    /// It is changed, or a changed block may follow it.
    bool leadsToChange = false;
    std::uint32_t comparedRuns = 0;
    /// How often it was run or aimed at.
    std::uint32_t attention = 0;
    /// As in `Probe`.
    std::uint64_t lastRun = 0;
    /// The cheapest entry that runs it, if possible a compared one.
    std::optional<std::size_t> entry;
  };

  void findChanges();
  void consider(const Input& input, bool compared, std::uint64_t cost);
  void keep(const Input& input, bool compared, std::uint64_t cost);
  Spot* spotOf(const llvm::BasicBlock* block);
  void chooseTargets();
  const Entry& pickParent();
  Input next();
  std::vector<Input> cover(std::uint64_t mostCost) const;

  Trial& trial_;
  const Symbol& entry_;
  const Symbol& focus_;
  std::uint64_t number_;
  Mutator mutator_;
  llvm::MapVector<const llvm::BasicBlock*, Spot> spots_;
  /// The changed blocks that have run, and those with an untaken way to a change.
  std::vector<Spot*> targets_;
  bool targetsAreStale_ = false;
  /// How many changed blocks too few compared inputs have run.
  unsigned neglected_ = 0;
  /// The fuel spent when a block on the way to a change last ran for the first time.
  std::uint64_t lastProgress_ = 0;
  std::vector<Entry> entries_;
  std::optional<Fault> fault_;
  std::optional<Fault> suspicion_;
  std::uint32_t tried_ = 0;
  std::uint32_t compared_ = 0;
  llvm::MapVector<llvm::StringRef, std::uint32_t> obstacles_;
  bool starved_ = false;
  std::size_t mostDraws_ = 0;
  /// Some run took a value from its input.
  bool wasRead_ = false;
  bool readsMore_ = false;
};

} // namespace irstep::check
