#pragma once

#include "core/check/search/refinement.h"
#include "core/report/finding.h"

namespace irstep::check {

/// What a step may rely on.
struct Rules {
  /// As in `Setup`.
  bool wholeModule = false;
  /// The step changed what a function promises, so the result is audited too.
  bool auditsResult = false;
  /// The pass knows that the target may read and write whole aligned words.
  bool widensAccesses = false;
  /// If set, why no difference proves anything.
  const char* excuse = nullptr;
};

struct Verdict {
  Relation relation = Relation::ProvesNothing;
  /// Why it proves nothing, in words that suit `Finding::obstacle`.
  const char* obstacle = nullptr;
  /// As in `Witness::kind`.
  const char* kind = "";
  /// The way in which the result's choices were made.
  Chooser::Policy policy = Chooser::Policy::Zeros;
  /// More fuel might settle it.
  bool starved = false;
};

/// Runs both versions of a function on one input after another.
class Trial {
public:
  explicit Trial(Program& program);

  void setRules(const Rules& rules) { rules_ = rules; }
  /// A difference is only reported once it has survived every test that could explain it away.
  Verdict judge(const Symbol& entry, const Input& input, std::uint64_t fuel);
  /// Runs an input again as it was judged, and keeps what the instructions gave.
  std::optional<Difference> retrace(const Symbol& entry, const Input& input, std::uint64_t fuel,
                                    const Verdict& verdict, History* before, History* after);
  /// Runs only the original.
  void explore(const Symbol& entry, const Input& input, std::uint64_t fuel);

  Program& program() { return program_; }
  World& world() { return world_; }
  Machine& original() { return original_; }
  Machine& result() { return result_; }
  const Coverage& coverage() const { return coverage_; }
  /// All fuel used so far.
  std::uint64_t spent() const { return spent_; }

private:
  void runOriginal(const Symbol& entry, RunOptions options);
  std::optional<Difference> runResult(const Symbol& entry, RunOptions options);
  std::uint64_t fuelFor(bool patient) const;
  const char* explainAway(const Symbol& entry, const Difference& difference, const Chooser& chooser,
                          std::uint64_t fuel);

  Program& program_;
  Rules rules_;
  World world_;
  Coverage coverage_;
  Machine original_;
  Machine result_;
  std::optional<Refinement> refinement_;
  std::uint64_t spent_ = 0;
};

} // namespace irstep::check
