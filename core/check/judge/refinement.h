#pragma once

#include "core/check/model/observation.h"

#include <functional>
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
  /// If set, why this need not be a fault.
  const char* excuse = nullptr;
};

/// Holds a run of the result against a finished run of the original. Buffers and globals are the
/// same objects in both. Allocations are paired as pointers to them are met, and need only agree in
/// what they hold.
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

  void compareEvents(const Event& expected, const Event& event);
  bool argumentAgrees(const Event::Argument& before, const Event::Argument& after);
  bool valuesAgree(const Value& before, const Value& after, llvm::Type& type, bool follow);
  bool pointersAgree(const Lane& before, const Lane& after, bool follow);
  void pair(const Lane& before, const Lane& after, std::int64_t limit);
  void addShared(bool atEnd);
  void compareMemory(bool follow);
  void compareSpan(const Span& span, bool follow);
  /// How many bytes from `at` on agree: 1, those of a pointer, or 0.
  unsigned agreeing(const Span& span, std::int64_t at, bool follow);
  void reportMemory(const Span& span, std::int64_t at);
  std::string print(Observation& run, const Event& event) const;

  Observation& original_;
  Observation& result_;
  World& world_;
  const llvm::Function& entry_;
  std::size_t matched_ = 0;
  std::uint32_t epoch_ = 0;
  std::vector<Span> pending_;
  std::set<std::tuple<const Object*, const Object*, std::int64_t>> seen_;
  /// Pointers that unknown functions may have kept.
  std::vector<std::pair<Lane, Lane>> escaped_;
  std::optional<Difference> difference_;
  std::uint64_t work_ = 0;
};

} // namespace irstep::check
