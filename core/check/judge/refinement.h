#pragma once

#include "core/check/model/observation.h"

#include <functional>
#include <map>
#include <set>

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

/// Holds a run of the result against a finished run of the original. Buffers and globals are the
/// same objects in both. Allocations are paired as pointers to them are met, and need only agree in
/// what they hold. A difference in doubt is kept, and the comparison goes on in search of another.
class Refinement {
public:
  Refinement(Observation& original, Observation& result, World& world, const llvm::Function& entry)
      : original_(original), result_(result), world_(world), entry_(entry) {}

  /// Ends the result's run if its latest event is not the original's next.
  void match();
  /// Once the result's run has ended.
  std::optional<Difference> finish();
  /// What the comparisons cost, in fuel.
  std::uint64_t work() const { return work_; }

private:
  struct Span {
    Object* before;
    std::int64_t beforeOffset;
    Object* after;
    std::int64_t afterOffset;
    std::int64_t size;
  };

  /// What an earlier comparison of a span settled.
  struct Settled {
    std::uint32_t epoch = 0;
    std::int64_t size = 0;
  };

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
  void pairEscaped();
  std::int64_t unchangedFrom(const Span& span, std::int64_t at, std::uint32_t since) const;
  bool compareEvents(const Event& expected, const Event& event);
  /// None if they agree, and else the doubt of the difference.
  std::optional<Doubt> compareArguments(const Event::Argument& before,
                                        const Event::Argument& after);
  std::optional<Doubt> compareValues(const Value& before, const Value& after, llvm::Type& type,
                                     bool follow);
  bool pointersAgree(const Lane& before, const Lane& after, bool follow);
  /// Whether an allocation of the result has room for the original's, and stands for no other.
  bool canStandFor(const Object& before, const Object& after);
  void pair(const Lane& before, const Lane& after, std::int64_t limit);
  /// For a call that may look at anything, or with none for the caller.
  void addShared(const Event* call);
  void compareMemory(bool follow);
  void compareSpan(const Span& span, bool follow);
  /// How many bytes from `at` on are plainly alike, up to the end of a page.
  std::int64_t alikeFrom(const Span& span, std::int64_t at) const;
  /// How many bytes from `at` on agree: 1, those of a pointer, or 0.
  unsigned agreeing(const Span& span, std::int64_t at, bool follow);
  void reportMemory(const Span& span, std::int64_t at, Doubt doubt);
  std::string print(Observation& run, const Event& event) const;

  Observation& original_;
  Observation& result_;
  World& world_;
  const llvm::Function& entry_;
  std::size_t matched_ = 0;
  std::uint32_t epoch_ = 0;
  std::vector<Span> pending_;
  std::set<std::tuple<const Object*, const Object*, std::int64_t>> seen_;
  /// The original's allocation for each of the result's, within one call or return.
  llvm::SmallDenseMap<const Object*, const Object*> partners_;
  /// Pointers that unknown functions may have kept.
  std::vector<std::pair<Lane, Lane>> escaped_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> escapedAddresses_;
  std::map<std::tuple<const Object*, std::int64_t, const Object*, std::int64_t>, Settled> settled_;
  /// The span that is being compared holds a pointer to an allocation.
  bool metPointer_ = false;
  /// Of the memory that is being compared: the call that sees it may see less than we think.
  const Event* onlooker_ = nullptr;
  std::optional<Difference> difference_;
  std::uint64_t work_ = 0;
};

} // namespace irstep::check
