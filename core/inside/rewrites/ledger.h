#pragma once

#include "core/inside/rewrites/draft.h"
#include "core/record/recorder.h"

namespace irstep::inside {

/// The deeds whose changes show only when the step is over.
struct Unseen {
  Origin origin;
  /// SelectionDAG is at work, whose DAGs are the step's rewrites. That holds also where GlobalISel
  /// has given up, and the function is machine code already.
  bool selects = false;
  /// The identities of the globals and declarations that were acted on.
  llvm::DenseSet<std::uint32_t> globals;
  /// Functions that were made, and may be gone again.
  std::vector<const llvm::Value*> declared;
  /// The unit of globals before the step, if either of those has any.
  std::vector<trace::ItemVersion> formerGlobals;
};

/// Writes the rewrites of a step into the trace, each with the state that it left.
class Ledger {
public:
  /// `verifies` is whether to tell which states are half done.
  Ledger(record::Recorder& recorder, bool verifies) : recorder_(recorder), verifies_(verifies) {}

  /// Stores the function as it is now, if that is another state. What has changed in place and is
  /// not accounted for by the draft becomes a rewrite of its own, with no name.
  void enter(llvm::Function& function, llvm::ArrayRef<trace::ItemVersion> now, const Draft& draft);
  /// Once the step's own states are stored, adds what its rewrites still lack.
  void closeStep(const Unseen& unseen, std::optional<trace::UnitId> only);

  /// How many rewrites a unit has in this step.
  std::uint32_t countOf(trace::UnitId unit) const;
  /// Some rewrite has left a state that an earlier one had.
  bool hasComeRound() const { return cameRound_; }
  /// Keeps the recent states, to find that out.
  void watchForCircles() { watchesCircles_ = true; }

private:
  using Items = std::vector<trace::ItemVersion>;
  struct Account {
    Items items;
    trace::Language language{};
    std::uint32_t count = 0;
    std::vector<Items> recent;
    /// How many in a row have left the code as it was.
    std::size_t idleDrafts = 0;
  };

  Items withoutStrays(const Account& account, llvm::ArrayRef<trace::ItemVersion> items,
                      llvm::Function& function, const Draft& draft);
  Items withFormerNotes(const Account& account, llvm::ArrayRef<trace::ItemVersion> items) const;
  void closeGlobals(Account& account, const Unseen& unseen);
  void write(trace::UnitId unit, Account& account, llvm::ArrayRef<trace::ItemVersion> items,
             const Origin& origin, trace::RewriteContent content);

  record::Recorder& recorder_;
  trace::Encoder& encoder_ = recorder_.encoder();
  bool verifies_;
  bool watchesCircles_ = false;
  bool cameRound_ = false;
  std::map<trace::UnitId, Account> accounts_;
  llvm::DenseMap<const Stack*, trace::StringId> spelled_;
};

} // namespace irstep::inside
