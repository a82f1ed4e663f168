#pragma once

#include "core/check/judge/memory_comparison.h"

#include <functional>

namespace irstep::check {

/// Something that the result did and the original does not allow.
struct Difference {
  /// As in `Witness::kind`.
  const char* kind = "";
  /// Works until the next run.
  std::function<std::string()> describe;
  /// The event at which it showed.
  std::optional<std::size_t> event;
  /// For memory, the address of the first byte in each run.
  std::optional<std::pair<std::uint64_t, std::uint64_t>> addresses;
  /// Why this need not be a fault.
  Doubt doubt = Doubt::None;
  /// The keys of the events here that a pass may rewrite. The runs can be compared further
  /// without them.
  llvm::SmallVector<std::uint64_t, 2> rewritten;
  /// No call that was added or left out explains it: the original stops here for good and the
  /// result goes on, or a plain call gets other numbers.
  bool stands = false;
  /// The events that differ are all plain calls.
  bool ofPlainCalls = false;
  /// The work-item that shows it, if that is known.
  std::optional<unsigned> item;
};

/// Holds a run of the result against a finished run of the original. A difference in doubt is kept,
/// and the comparison goes on in search of another.
class Refinement {
public:
  Refinement(Observation& original, Observation& result, World& world, const llvm::Function& entry)
      : original_(original), result_(result), world_(world), entry_(entry),
        memory_(original, result, world, entry) {}

  /// Ends the result's run if its latest event is not the original's next.
  void match();
  /// Once the result's run has ended.
  std::optional<Difference> finish();
  /// What the comparisons cost, in fuel.
  std::uint64_t work() const { return work_ + memory_.work(); }

private:
  using Span = MemoryComparison::Span;

  /// Keeps the first difference that is not in doubt, or else the first of all.
  void report(Difference difference);
  bool isDecided() const { return difference_ && difference_->doubt == Doubt::None; }
  /// The original's path at the event that the result is to make next, or else at its end.
  const Path& expectedPath() const;
  Doubt doubtOfEvent(const Event& event) const;
  /// Whether it is a call that no pass has a reason to add, drop or replace.
  bool isPlain(const Event& event) const;
  Doubt doubtOfExpansion() const;
  void reportEvents(const Event* expected, const Event* event,
                    std::function<std::string()> describe);
  void compareManners(const Event& expected, const Event& event);
  void compareOutput(std::size_t before, std::size_t after);
  void findNewWrites();
  void findLostAccesses();
  void compareDeeds(const Deed* before, const Deed* after);
  void compareFarMemory();
  void compareEnding();
  void compareReturn();
  bool compareEvents(const Event& expected, const Event& event);
  /// None if they agree, and else the doubt of the difference.
  std::optional<Doubt> compareArguments(const Event::Argument& before,
                                        const Event::Argument& after);
  std::optional<Doubt> compareValues(const Value& before, const Value& after, llvm::Type& type,
                                     bool follow);
  /// What a call sees of it, or with none the caller.
  void compareMemory(const Event* call, bool follow);
  void reportMemory(const Span& span, std::int64_t at, const Event* call);
  std::string print(Observation& run, const Event& event) const;

  Observation& original_;
  Observation& result_;
  World& world_;
  const llvm::Function& entry_;
  MemoryComparison memory_;
  std::size_t matched_ = 0;
  std::optional<Difference> difference_;
  std::uint64_t work_ = 0;
};

} // namespace irstep::check
