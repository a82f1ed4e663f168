#pragma once

#include "core/check/model/observation.h"

#include <llvm/ADT/SmallSet.h>

#include <set>

namespace irstep::check {

bool allowsByte(const Byte& before, const Byte& after);

/// Holds the memory of a result against that of the original, in one look for each call and one at
/// the end. Buffers and globals are the same objects in both. Allocations are paired as pointers to
/// them are met, and need only agree in what they hold. With `follow`, what two pointers lead to
/// joins the look.
class MemoryComparison {
public:
  /// How much is compared behind a pointer, if nothing tells how much is read.
  static constexpr std::int64_t longestSpan = 4096;

  struct Span {
    Object* before;
    std::int64_t beforeOffset;
    Object* after;
    std::int64_t afterOffset;
    std::int64_t size;
  };
  /// Hears of a byte that differs, and tells whether to go on.
  using OnDifference = llvm::function_ref<bool(const Span& span, std::int64_t at)>;

  MemoryComparison(Observation& original, Observation& result, World& world,
                   const llvm::Function& entry)
      : original_(original), result_(result), world_(world), entry_(entry) {}

  bool pointersAgree(const Lane& before, const Lane& after, bool follow);
  /// Whether an allocation of the result has room for the original's, and stands for no other.
  bool canStandFor(const Object& before, const Object& after);
  /// Adds what the pointers lead to.
  void pair(const Lane& before, const Lane& after, std::int64_t limit);
  /// Adds all that a call which may look at anything can reach, or with none the caller.
  void addVisible(const Event* call);
  /// An unknown function may have kept them.
  void escape(const Lane& before, const Lane& after);

  bool hasPending() const { return next_ < pending_.size(); }
  /// Compares the first span that is pending, and gives it.
  Span compareNext(bool follow, OnDifference differs);
  /// If that comparison `stands`, later looks skip what has not been written since.
  void settle(const Span& span, bool stands);
  void endLook();
  /// What it has cost, in fuel.
  std::uint64_t work() const { return work_; }

  /// Whose end the look is at.
  std::uint32_t epoch = 0;

private:
  /// What an earlier comparison of a span settled.
  struct Settled {
    std::uint32_t epoch = 0;
    std::int64_t size = 0;
  };
  /// A part of a span that lies within one page on each side.
  struct Piece {
    /// As `Memory::writtenBy` gives them.
    const Page* before = nullptr;
    const Page* after = nullptr;
    /// In the span.
    std::int64_t end = 0;
  };

  Settled& settledOf(const Span& span) {
    return settled_[{span.before, span.beforeOffset, span.after, span.afterOffset}];
  }
  /// Whether the piece that starts at `at` needs no look.
  static bool isUnchanged(const Span& span, const Piece& piece, std::int64_t at,
                          std::uint32_t since);
  /// How many bytes of the piece are plainly alike, from `at` on.
  static std::int64_t alikeFrom(const Span& span, const Piece& piece, std::int64_t at);
  /// How many bytes from `at` on agree: 1, those of a pointer, or 0.
  unsigned agreeing(const Span& span, const Piece& piece, std::int64_t at, bool follow);

  Observation& original_;
  Observation& result_;
  World& world_;
  const llvm::Function& entry_;
  llvm::SmallVector<Span, 8> pending_;
  std::size_t next_ = 0;
  llvm::SmallSet<std::tuple<const Object*, const Object*, std::int64_t>, 8> seen_;
  /// The original's allocation for each of the result's, within one look.
  llvm::SmallDenseMap<const Object*, const Object*> partners_;
  std::vector<std::pair<Lane, Lane>> escaped_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> escapedAddresses_;
  llvm::SmallDenseMap<std::tuple<const Object*, std::int64_t, const Object*, std::int64_t>, Settled,
                      16>
      settled_;
  /// The span that was compared last holds a pointer to an allocation.
  bool metPointer_ = false;
  std::uint64_t work_ = 0;
};

} // namespace irstep::check
