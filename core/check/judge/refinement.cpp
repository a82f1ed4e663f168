#include "core/check/judge/refinement.h"

#include <llvm/ADT/Sequence.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace irstep::check {
namespace {

/// Memory is compared at so many calls of a run, and at its end.
constexpr std::size_t mostInspectedCalls = 32;
constexpr std::int64_t longestPairedSpan = 4096;

bool isGone(const Object& object, std::uint32_t epoch) {
  return object.freedIn != 0 && object.freedIn <= epoch;
}

bool allowsByte(const Byte& before, const Byte& after) {
  if (before.has(Byte::Poison | Byte::MaybePoison))
    return true;
  if (after.has(Byte::Poison))
    return false;
  const unsigned wrong = after.has(Byte::Undef) ? (before.data ^ after.data) | after.freeBits()
                                                : (before.data ^ after.data) & ~after.freeBits();
  return (wrong & ~before.freeBits()) == 0;
}

/// LLVM may replace or drop these calls, but does not pass other numbers to the same one.
bool reportsOtherNumbers(const Event& before, const Event& after) {
  static constexpr llvm::StringRef reporters[] = {"printf", "fprintf", "putchar", "exit"};
  return before.callee != nullptr && before.callee == after.callee &&
         llvm::is_contained(reporters, before.callee->name) &&
         llvm::equal(before.arguments, after.arguments, [](const auto& first, const auto& second) {
           return first.type == second.type &&
                  (!first.type->isPointerTy() ||
                   first.value.front().bits == second.value.front().bits);
         });
}

bool hasNewPoison(const Value& before, const Value& after) {
  for (const auto& [expected, lane] : llvm::zip(before, after))
    if (expected.poison == Certainty::No && lane.isPoison())
      return true;
  return false;
}

} // namespace

std::string Refinement::print(Observation& run, const Event& event) const {
  std::vector<std::string> arguments;
  arguments.reserve(event.arguments.size());
  for (const Event::Argument& argument : event.arguments)
    arguments.push_back(
        argument.value.empty() ? "_" : run.memory.print(argument.value, *argument.type, entry_));
  if (event.kind == Event::Kind::Load)
    return "a volatile load from " + arguments[0];
  if (event.kind == Event::Kind::Store)
    return fmt::format("a volatile store of {} to {}", arguments[1], arguments[0]);
  return fmt::format("a call of {}({})",
                     event.callee != nullptr ? "@" + event.callee->name : "an unknown function",
                     fmt::join(arguments, ", "));
}

void Refinement::pair(const Lane& before, const Lane& after, std::int64_t limit) {
  if (!before.isExact() || !after.isExact())
    return;
  Object* first = original_.memory.objectOf(before);
  Object* second = result_.memory.objectOf(after);
  if (first == nullptr || second == nullptr || isGone(*first, epoch_) || isGone(*second, epoch_))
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

bool Refinement::pointersAgree(const Lane& before, const Lane& after, bool follow) {
  if (before.poison != Certainty::No || !before.free.isZero())
    return before.poison != Certainty::No || !after.isPoison();
  if (!after.isExact())
    return !after.isPoison() && !after.undef;
  const Object* first = original_.memory.objectOf(before);
  if (first != nullptr && first->renamable) {
    const Object* second = result_.memory.objectOf(after);
    if (isGone(*first, epoch_))
      return true;
    if (second == nullptr)
      return !first->holds(first->offsetOf(before), 0) || !after.bits.isZero();
    const bool twins = first->isLocal()
                           ? second->kind == first->kind && second->end == first->end
                           : second->symbol == first->symbol && !first->symbol->changed();
    if (twins && first->offsetOf(before) != second->offsetOf(after))
      return false;
  } else if (before.bits != after.bits) {
    return false;
  }
  if (follow)
    pair(before, after, longestPairedSpan);
  return true;
}

bool Refinement::valuesAgree(const Value& before, const Value& after, llvm::Type& type,
                             bool follow) {
  if (before.empty())
    return true;
  for (const auto& [expected, lane, scalar] : llvm::zip(before, after, laneTypes(type)))
    if (scalar->isPointerTy() ? !pointersAgree(expected, lane, follow)
                              : !allows(expected, lane, *scalar))
      return false;
  return true;
}

void Refinement::addShared(bool atEnd) {
  for (Observation* run : {&original_, &result_}) {
    for (std::size_t i = 0; i < run->memory.written().size(); ++i) {
      const Object& written = *run->memory.written()[i];
      if (written.renamable || written.source == 0)
        continue;
      if (const Symbol* global = written.symbol) {
        if (!global->before || !global->after || (global->before->internal && !atEnd))
          continue;
      } else if (const Buffer& buffer = world_.buffer(written.source);
                 atEnd ? buffer.disposable : buffer.exclusive) {
        continue;
      }
      Object* first = original_.memory.objectOf(written.provenance);
      Object* second = result_.memory.objectOf(written.provenance);
      if (!first->renamable && !isGone(*first, epoch_) && !isGone(*second, epoch_) &&
          seen_.insert({first, second, first->begin}).second)
        pending_.push_back({first, first->begin, second, first->begin,
                            std::min(first->end, second->end) - first->begin});
    }
  }
}

unsigned Refinement::agreeing(const Span& span, std::int64_t at, bool follow) {
  const auto before = [&](std::int64_t index) {
    return original_.memory.byteAt(*span.before, span.beforeOffset + index, epoch_);
  };
  const auto after = [&](std::int64_t index) {
    return result_.memory.byteAt(*span.after, span.afterOffset + index, epoch_);
  };
  Byte expected = before(at);
  const Byte found = after(at);
  if (expected.has(Byte::Lazy) && found.has(Byte::Lazy) && expected.tag == found.tag)
    return 1;
  if (expected.has(Byte::Undef) && expected.free == 0xff && !found.has(Byte::Poison))
    return 1;
  expected = world_.settled(expected);
  const Object* target =
      expected.has(Byte::Pointer) ? original_.memory.objectOf(expected.tag) : nullptr;
  if (target == nullptr || !target->renamable)
    return allowsByte(expected, world_.settled(found)) ? 1 : 0;

  // The bytes of a pointer to an allocation say nothing one by one.
  llvm::SmallVector<Byte, 8> first = {expected};
  llvm::SmallVector<Byte, 8> second = {world_.settled(found)};
  for (std::int64_t next = at + 1; next < span.size && first.size() < 8; ++next) {
    const Byte byte = before(next);
    if (!byte.has(Byte::Pointer) || byte.has(Byte::PointerStart) || byte.tag != expected.tag)
      break;
    first.push_back(byte);
    second.push_back(world_.settled(after(next)));
  }
  if (!expected.has(Byte::PointerStart) || first.size() != 8)
    return first.size();
  const Field field{.scalar = llvm::PointerType::get(entry_.getContext(), 0), .width = 64};
  const Codec codec{.bigEndian = entry_.getDataLayout().isBigEndian()};
  Value pointers;
  codec.decode(field, first, pointers);
  codec.decode(field, second, pointers);
  return pointersAgree(pointers[0], pointers[1], follow) ? first.size() : 0;
}

void Refinement::compareSpan(const Span& span, bool follow) {
  const bool twins = span.before->source != 0 && span.before->source == span.after->source &&
                     span.beforeOffset == span.afterOffset;
  for (std::int64_t at = 0; at < span.size;) {
    const std::int64_t offset = span.beforeOffset + at;
    if (twins && (at == 0 || Memory::within(offset) == 0)) {
      const Page* first = Memory::writtenBy(*span.before, offset, epoch_);
      const Page* second = Memory::writtenBy(*span.after, offset, epoch_);
      const auto isPlain = [](std::uint8_t marks) { return marks == 0; };
      if (first == second ||
          (first && second && first->data == second->data && first->marks == second->marks &&
           llvm::all_of(first->marks, isPlain))) {
        at += Page::size - Memory::within(offset);
        continue;
      }
    }
    const unsigned count = agreeing(span, at, follow);
    if (count == 0) {
      reportMemory(span, at);
      return;
    }
    at += count;
    ++work_;
  }
}

void Refinement::compareMemory(bool follow) {
  for (std::size_t i = 0; i < pending_.size() && !difference_; ++i)
    compareSpan(Span(pending_[i]), follow);
  pending_.clear();
  seen_.clear();
}

void Refinement::reportMemory(const Span& span, std::int64_t at) {
  const bool poison =
      result_.memory.byteAt(*span.after, span.afterOffset + at, epoch_).has(Byte::Poison);
  const auto describe = [this, span, at, epoch = epoch_, index = matched_] {
    // The whole element reads better than one byte of it.
    llvm::Type* byte = llvm::Type::getInt8Ty(entry_.getContext());
    llvm::Type* scalar =
        span.before->source != 0 ? world_.buffer(span.before->source).element : byte;
    if (scalar == nullptr)
      scalar = byte;
    Field field = fieldOf(*scalar, entry_.getDataLayout());
    const std::int64_t size = field.bytes();
    std::int64_t start = at - ((span.beforeOffset + at) % size + size) % size;
    // One poison byte would make the whole element read as poison, and hide the difference.
    const auto poisonBefore = [&](std::int64_t index) {
      return original_.memory.byteAt(*span.before, span.beforeOffset + index, epoch)
          .has(Byte::Poison);
    };
    if (start < 0 || start + size > span.size || field.width % 8 != 0 ||
        llvm::any_of(llvm::seq(start, start + size), poisonBefore)) {
      field = {.scalar = byte, .width = 8};
      start = at;
    }
    const auto contents = [&](Observation& run, Object& object, std::int64_t offset) {
      llvm::SmallVector<Byte, 8> bytes;
      for (unsigned i = 0; i < field.bytes(); ++i)
        bytes.push_back(world_.settled(run.memory.byteAt(object, offset + start + i, epoch)));
      Value value;
      Codec{.bigEndian = entry_.getDataLayout().isBigEndian()}.decode(field, bytes, value);
      return run.memory.print(value, *field.scalar, entry_);
    };
    std::string type;
    llvm::raw_string_ostream(type) << *field.scalar;
    const bool atCall = difference_->event.has_value();
    return fmt::format("{}, the {} at {}{:+} is {} before the step and {} after it.",
                       atCall ? "At " + print(original_, original_.events[index]) : "On return",
                       type, original_.memory.nameOf(*span.before, entry_),
                       span.beforeOffset + start,
                       contents(original_, *span.before, span.beforeOffset),
                       contents(result_, *span.after, span.afterOffset));
  };
  difference_ = {.kind = poison ? "poison" : "memory",
                 .describe = describe,
                 .addresses = std::pair(span.before->address + span.beforeOffset + at,
                                        span.after->address + span.afterOffset + at)};
}

bool Refinement::argumentAgrees(const Event::Argument& before, const Event::Argument& after) {
  if (before.type != after.type)
    return false;
  if (!before.type->isPointerTy())
    return valuesAgree(before.value, after.value, *before.type, false);
  const Lane& first = before.value.front();
  const Lane& second = after.value.front();
  // A pass may hand over the source of a copy in place of the copy.
  const Object* object = first.isExact() ? original_.memory.objectOf(first) : nullptr;
  const bool replaced = before.byContents && object != nullptr && second.isExact() &&
                        (object->renamable || before.copied != 0) && !second.bits.isZero();
  if (!replaced && !pointersAgree(first, second, false))
    return false;
  if (before.reads && after.reads && matched_ < mostInspectedCalls)
    pair(first, second, before.copied != 0 ? before.copied : longestPairedSpan);
  return true;
}

void Refinement::compareEvents(const Event& expected, const Event& event) {
  bool same = expected.key == event.key && expected.arguments.size() == event.arguments.size();
  for (unsigned i = 0; same && i < event.arguments.size(); ++i)
    same = argumentAgrees(expected.arguments[i], event.arguments[i]);
  if (!same) {
    difference_ = {.kind = "call", .describe = [this, &expected] {
                     return fmt::format("Before the step there is {}, and after it {}.",
                                        print(original_, expected),
                                        print(result_, result_.events.back()));
                   }};
    return;
  }
  const bool readsAnything = expected.readsAnything && event.readsAnything;
  if (readsAnything && matched_ < mostInspectedCalls) {
    addShared(false);
    for (const auto& [before, after] : escaped_)
      pair(before, after, longestPairedSpan);
  }
  compareMemory(readsAnything);
  for (const auto& [before, after] : llvm::zip(expected.arguments, event.arguments))
    if (before.captures && after.captures && !expected.understood && escaped_.size() < 32)
      escaped_.emplace_back(before.value.front(), after.value.front());
}

void Refinement::match() {
  const Event& event = result_.events.back();
  const std::vector<Event>& events = original_.events;
  const Event* expected = matched_ < events.size() ? &events[matched_] : nullptr;
  epoch_ = event.epoch;
  if (expected != nullptr)
    compareEvents(*expected, event);
  else
    difference_ = {.kind = "call", .describe = [this] {
                     return fmt::format("Only after the step is there {}.",
                                        print(result_, result_.events.back()));
                   }};
  if (!difference_) {
    ++matched_;
    return;
  }
  difference_->event = matched_;
  const bool rewritable = event.understood || (expected != nullptr && expected->understood) ||
                          (event.callee != nullptr && !event.callee->before);
  if (rewritable &&
      (expected == nullptr || difference_->addresses || !reportsOtherNumbers(*expected, event)))
    difference_->excuse = "a call that LLVM may rewrite";
  throw Stop{Ending::Diverged, "another call"};
}

std::optional<Difference> Refinement::finish() {
  if (difference_)
    return difference_;
  const Stop stop = result_.stop;
  if (const Location stray = result_.strayed; stray.object != nullptr)
    return Difference{"undefined-behaviour", [this, stop, stray] {
                        const std::string name = result_.memory.nameOf(*stray.object, entry_);
                        const Object& object = *stray.object;
                        return fmt::format(
                            "Only after the step is there undefined behaviour: {} at {}{:+}, where "
                            "{} {} bytes{}.",
                            stop.reason, name, stray.offset,
                            object.kind == Object::Kind::Buffer ? "the original needs only"
                                                                : name + " has",
                            object.end - object.begin,
                            object.begin != 0 ? fmt::format(" from {} on", object.begin) : "");
                      }};
  if (stop.ending == Ending::Undefined)
    return Difference{"undefined-behaviour", [stop] {
                        return fmt::format("Only after the step is there undefined behaviour: {}.",
                                           stop.reason);
                      }};
  if (stop.ending == Ending::OutOfFuel)
    return Difference{"no-return", [this] {
                        return fmt::format("Before the step it ends within {} instructions, and "
                                           "after it is still running at {}.",
                                           original_.fuelUsed, result_.fuelUsed);
                      }};
  if (stop.ending != Ending::Returned)
    return std::nullopt;
  if (matched_ < original_.events.size()) {
    const Event& missing = original_.events[matched_];
    return Difference{.kind = "call",
                      .describe =
                          [this, &missing] {
                            return fmt::format("Only before the step is there {}.",
                                               print(original_, missing));
                          },
                      .event = matched_,
                      .excuse = missing.understood ? "a call that LLVM may rewrite" : nullptr};
  }
  epoch_ = result_.memory.epoch();
  llvm::Type& type = *entry_.getReturnType();
  if (!valuesAgree(original_.value, result_.value, type, true))
    return Difference{hasNewPoison(original_.value, result_.value) ? "poison" : "return-value",
                      [this, &type] {
                        return fmt::format("It returns {} before the step and {} after it.",
                                           original_.memory.print(original_.value, type, entry_),
                                           result_.memory.print(result_.value, type, entry_));
                      }};
  for (const Object* object : result_.memory.shared()) {
    if (object->freedIn == 0 || world_.buffer(object->source).disposable ||
        original_.memory.objectOf(object->provenance)->freedIn != 0)
      continue;
    return Difference{"memory", [this, object] {
                        return fmt::format("Only after the step is {} freed.",
                                           result_.memory.nameOf(*object, entry_));
                      }};
  }
  addShared(true);
  for (const auto& [before, after] : escaped_)
    pair(before, after, longestPairedSpan);
  compareMemory(true);
  return difference_;
}

} // namespace irstep::check
