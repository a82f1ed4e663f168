#include "core/check/judge/memory_comparison.h"

#include <llvm/IR/Function.h>

#include <cstring>

namespace irstep::check {
namespace {

bool isGone(const Object& object, std::uint32_t epoch) {
  return object.freedIn != 0 && object.freedIn <= epoch;
}

/// Whether eight bytes are all of one kind, and alike.
bool areWordsAlike(const Page& before, unsigned from, const Page& after, unsigned to) {
  constexpr std::uint64_t each = 0x0101'0101'0101'0101;
  const auto word = [](const std::uint8_t& first) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &first, sizeof bits);
    return bits;
  };
  const std::uint64_t marks = word(before.marks[from]);
  if (marks != word(after.marks[to]))
    return false;
  if (marks == each * Byte::Lazy)
    return std::memcmp(&before.tags[from], &after.tags[to], 8 * sizeof(std::uint32_t)) == 0;
  return marks == 0 ? word(before.data[from]) == word(after.data[to])
                    : marks == each * Byte::undef().marks && word(before.free[from]) == each * 0xff;
}

} // namespace

bool allowsByte(const Byte& before, const Byte& after) {
  if (before.has(Byte::Poison | Byte::MaybePoison))
    return true;
  if (after.has(Byte::Poison))
    return false;
  const unsigned wrong = after.has(Byte::Undef) ? (before.data ^ after.data) | after.freeBits()
                                                : (before.data ^ after.data) & ~after.freeBits();
  return (wrong & ~before.freeBits()) == 0;
}

void MemoryComparison::pair(const Lane& before, const Lane& after, std::int64_t limit) {
  ++work_;
  if (!before.isExact() || !after.isExact())
    return;
  Object* first = original_.memory.objectOf(before);
  Object* second = result_.memory.objectOf(after);
  if (first == nullptr || second == nullptr || isGone(*first, epoch) || isGone(*second, epoch))
    return;
  const std::int64_t from = first->offsetOf(before);
  const std::int64_t to = second->offsetOf(after);
  if (!first->holds(from, 1) || !second->holds(to, 1) ||
      !seen_.insert({first, second, from}).second)
    return;
  if (first->constant && first->image != nullptr && first->image == second->image && from == to)
    return;
  pending_.push_back(
      {first, from, second, to, std::min({first->end - from, second->end - to, limit})});
}

bool MemoryComparison::canStandFor(const Object& before, const Object& after) {
  return before.end == 0 || (after.end >= before.end &&
                             (after.end != before.end ||
                              partners_.try_emplace(&after, &before).first->second == &before));
}

bool MemoryComparison::pointersAgree(const Lane& before, const Lane& after, bool follow) {
  if (before.poison != Certainty::No || !before.free.isZero())
    return before.poison != Certainty::No || !after.isPoison();
  if (original_.memory.isPlacedByMachine(before.provenance, before.width()))
    return true;
  if (!after.isExact())
    return !after.isPoison() && !after.undef;
  const Object* first = original_.memory.objectOf(before);
  if (first != nullptr && first->renamable) {
    const Object* second = result_.memory.objectOf(after);
    if (isGone(*first, epoch))
      return true;
    if (second == nullptr)
      return !first->holds(first->offsetOf(before), 0) || !after.bits.isZero();
    if (first->kind == Object::Kind::Heap && first->holds(first->offsetOf(before), 1) &&
        (!second->renamable || isGone(*second, epoch) || !canStandFor(*first, *second)))
      return false;
    const bool twins = first->isLocal()
                           ? second->kind == first->kind && second->end == first->end
                           : second->symbol == first->symbol && !first->symbol->changed();
    if (twins && first->offsetOf(before) != second->offsetOf(after))
      return false;
  } else if (before.bits != after.bits) {
    return false;
  }
  // What a doubtful pointer leads to may be another object in each run.
  if (follow && (before.bits == after.bits || (before.doubt | after.doubt) == Doubt::None))
    pair(before, after, longestSpan);
  return true;
}

void MemoryComparison::addVisible(const Event* call) {
  const bool unwound = original_.stop.ending == Ending::Unwound;
  for (Observation* run : {&original_, &result_}) {
    for (std::size_t i = 0; i < run->memory.written().size(); ++i) {
      const Object& written = *run->memory.written()[i];
      if (written.renamable || written.source == 0)
        continue;
      if (const Symbol* global = written.symbol) {
        if (!global->before || !global->after ||
            (global->before->internal && call != nullptr && !call->callsBack))
          continue;
      } else if (const Buffer& buffer = world_.buffer(written.source);
                 call != nullptr ? buffer.exclusive
                                 : buffer.disposable || (unwound && buffer.deadOnUnwind)) {
        continue;
      }
      Object* first = original_.memory.objectOf(written.provenance);
      Object* second = result_.memory.objectOf(written.provenance);
      if (!first->renamable && !isGone(*first, epoch) && !isGone(*second, epoch) &&
          seen_.insert({first, second, first->begin}).second)
        pending_.push_back({first, first->begin, second, first->begin,
                            std::min(first->end, second->end) - first->begin});
    }
  }
  std::erase_if(escaped_, [&](const std::pair<Lane, Lane>& pointers) {
    const Object* object = original_.memory.objectOf(pointers.first);
    return object == nullptr || isGone(*object, epoch);
  });
  for (const auto& [before, after] : escaped_)
    pair(before, after, longestSpan);
}

void MemoryComparison::escape(const Lane& before, const Lane& after) {
  if (escapedAddresses_.emplace(wordOf(before), wordOf(after)).second)
    escaped_.emplace_back(before, after);
}

unsigned MemoryComparison::agreeing(const Span& span, const Piece& piece, std::int64_t at,
                                    bool follow) {
  Byte expected = Memory::byteIn(piece.before, *span.before, span.beforeOffset + at);
  const Byte found = Memory::byteIn(piece.after, *span.after, span.afterOffset + at);
  if (expected.has(Byte::Lazy) && found.has(Byte::Lazy) && expected.tag == found.tag)
    return 1;
  if (expected.has(Byte::Undef) && expected.free == 0xff && !found.has(Byte::Poison))
    return 1;
  expected = world_.settled(expected);
  const Object* target =
      expected.has(Byte::Pointer) ? original_.memory.objectOf(expected.tag) : nullptr;
  const bool placed = target != nullptr && original_.memory.isPlacedByMachine(expected.tag, 64);
  if (target == nullptr || !(target->renamable || placed))
    return allowsByte(expected, world_.settled(found)) ? 1 : 0;

  // The bytes of a pointer to an allocation say nothing one by one.
  metPointer_ = true;
  llvm::SmallVector<Byte, 8> first = {expected};
  llvm::SmallVector<Byte, 8> second = {world_.settled(found)};
  for (std::int64_t next = at + 1; next < span.size && first.size() < 8; ++next) {
    const Byte byte = original_.memory.byteAt(*span.before, span.beforeOffset + next, epoch);
    if (!byte.has(Byte::Pointer) || byte.has(Byte::PointerStart) || byte.tag != expected.tag)
      break;
    first.push_back(byte);
    second.push_back(
        world_.settled(result_.memory.byteAt(*span.after, span.afterOffset + next, epoch)));
  }
  if (placed && !original_.memory.isPlacedByMachine(expected.tag, first.size() * 8))
    return llvm::equal(first, second, allowsByte) ? first.size() : 0;
  if (!expected.has(Byte::PointerStart) || first.size() != 8)
    return first.size();
  const Field field{.scalar = llvm::PointerType::get(entry_.getContext(), 0), .width = 64};
  const Codec codec{.bigEndian = entry_.getDataLayout().isBigEndian()};
  Value pointers;
  codec.decode(field, first, pointers);
  codec.decode(field, second, pointers);
  return pointersAgree(pointers[0], pointers[1], follow) ? first.size() : 0;
}

bool MemoryComparison::isUnchanged(const Span& span, const Piece& piece, std::int64_t at,
                                   std::uint32_t since) {
  const std::int64_t from = span.beforeOffset + at;
  const std::int64_t to = span.afterOffset + at;
  const Page* first = piece.before;
  const Page* second = piece.after;
  const auto isOld = [&](const Page* page) { return page == nullptr || page->epoch <= since; };
  static constexpr std::array<std::uint8_t, Page::size> noMarks{};
  const bool twins =
      span.before->source != 0 && span.before->source == span.after->source && from == to;
  return (since != 0 && isOld(first) && isOld(second)) || (twins && first == second) ||
         (first && second && Memory::within(from) == Memory::within(to) &&
          first->marks == noMarks && second->marks == noMarks && first->data == second->data);
}

std::int64_t MemoryComparison::alikeFrom(const Span& span, const Piece& piece, std::int64_t at) {
  const std::int64_t end = std::min(piece.end, span.size);
  std::int64_t next = at;
  while (next < end) {
    const std::int64_t from = span.beforeOffset + next;
    const std::int64_t to = span.afterOffset + next;
    if (piece.before && piece.after && Memory::within(from) % 8 == 0 && next + 8 <= end &&
        areWordsAlike(*piece.before, Memory::within(from), *piece.after, Memory::within(to))) {
      next += 8;
      continue;
    }
    const Byte expected = Memory::byteIn(piece.before, *span.before, from);
    const Byte found = Memory::byteIn(piece.after, *span.after, to);
    if (expected.marks != found.marks ||
        !(expected.marks == 0 ? expected.data == found.data
          : expected.marks == Byte::Lazy
              ? expected.tag == found.tag
              : expected.marks == Byte::undef().marks && expected.free == 0xff))
      break;
    ++next;
  }
  return next - at;
}

MemoryComparison::Span MemoryComparison::compareNext(bool follow, OnDifference differs) {
  const Span span = pending_[next_++];
  const Settled settled = settledOf(span);
  const std::uint32_t since = settled.size >= span.size ? settled.epoch : 0;
  metPointer_ = false;
  Piece piece;
  for (std::int64_t at = 0; at < span.size;) {
    ++work_;
    if (at >= piece.end) {
      const unsigned from = Memory::within(span.beforeOffset + at);
      const unsigned to = Memory::within(span.afterOffset + at);
      piece = {Memory::writtenBy(*span.before, span.beforeOffset + at, epoch),
               Memory::writtenBy(*span.after, span.afterOffset + at, epoch),
               at + Page::size - std::max(from, to)};
      if ((at == 0 || from == 0 || to == 0) && isUnchanged(span, piece, at, since)) {
        at = piece.end;
        continue;
      }
    }
    std::int64_t count = alikeFrom(span, piece, at);
    work_ += std::max<std::int64_t>(count - 1, 0);
    if (count == 0)
      count = agreeing(span, piece, at, follow);
    if (count == 0 && !differs(span, at))
      break;
    at += std::max<std::int64_t>(count, 1);
  }
  return span;
}

void MemoryComparison::settle(const Span& span, bool stands) {
  // What a pointer leads to may change while the pointer does not.
  settledOf(span) = stands && !metPointer_ ? Settled{epoch, span.size} : Settled{};
}

void MemoryComparison::endLook() {
  pending_.clear();
  next_ = 0;
  seen_.clear();
  partners_.clear();
}

} // namespace irstep::check
