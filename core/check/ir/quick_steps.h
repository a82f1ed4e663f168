#pragma once

#include "core/check/ir/run.h"

#include <cstring>

/// Accesses and offsets in their commonest case, in machine words. Each gives false for any other,
/// and the general rule is then run from its start.
namespace irstep::check {

constexpr std::uint64_t pointerMarks = 0x0101'0101'0101'0101 * Byte::Pointer | Byte::PointerStart;

inline std::uint64_t readWord(const std::uint8_t* from, unsigned size) {
  const auto as = [&](auto word) -> std::uint64_t {
    std::memcpy(&word, from, sizeof word);
    return word;
  };
  if (size <= 2)
    return size == 1 ? *from : as(std::uint16_t{});
  return size == 4 ? as(std::uint32_t{}) : as(std::uint64_t{});
}

inline void writeWord(std::uint8_t* to, unsigned size, std::uint64_t word) {
  switch (size) {
  case 1:
    *to = word;
    break;
  case 2:
    std::memcpy(to, &word, 2);
    break;
  case 4:
    std::memcpy(to, &word, 4);
    break;
  default:
    std::memcpy(to, &word, 8);
  }
}

/// The page that holds all of a simple access, if nothing about the access is unusual.
[[gnu::always_inline]] inline Page* pageFor(const Step& step, const Lane& pointer,
                                            const Object* object, unsigned& at) {
  if (object == nullptr || pointer.width() > 64 || !isExactWord(pointer) || !object->alive ||
      pointer.doubt != Doubt::None || object->doubt != Doubt::None)
    return nullptr;
  const std::int64_t offset = object->offsetOf(pointer);
  const unsigned size = step.width / 8;
  at = Memory::within(offset);
  if (!object->holds(offset, size) || (wordOf(pointer) & (step.align - 1)) != 0 ||
      step.align > object->align || at + size > Page::size)
    return nullptr;
  return object->pageAt(offset);
}

/// For a simple load. It leaves the promises of the result to the caller.
[[gnu::always_inline]] inline bool loadWord(Memory& memory, Step& step) {
  const Lane& pointer = step.first->front();
  unsigned at = 0;
  const Page* page = pageFor(step, pointer, memory.known(pointer.provenance), at);
  if (page == nullptr)
    return false;
  const unsigned size = step.width / 8;
  std::uint32_t provenance = 0;
  if (const std::uint64_t marks = readWord(&page->marks[at], size); marks != 0) {
    if (marks != (pointerMarks & (~std::uint64_t{0} >> (64 - step.width))) ||
        page->tags[at] != page->tags[at + size - 1])
      return false;
    provenance = step.has(Step::Pointer) ? page->tags[at] : 0;
  }
  setWord(step.result.front(), readWord(&page->data[at], size), provenance);
  return true;
}

[[gnu::always_inline]] inline bool loadQuickly(Memory& memory, Step& step) {
  return step.has(Step::Simple) &&
         !(step.has(Step::Promised) && step.detail->contract.result.restricts) &&
         loadWord(memory, step);
}

inline bool storeQuickly(Memory& memory, const Step& step) {
  if (!step.has(Step::Simple))
    return false;
  const Lane& value = step.first->front();
  const Lane& pointer = step.second->front();
  Object* object = memory.known(pointer.provenance);
  if (object != nullptr && object->pages.empty() && object->kind == Object::Kind::Stack)
    memory.writable(*object, 0);
  unsigned at = 0;
  Page* page = pageFor(step, pointer, object, at);
  if (page == nullptr || page->epoch != memory.epoch() || !isExactWord(value) ||
      value.doubt != Doubt::None)
    return false;
  const unsigned size = step.width / 8;
  const bool based = step.has(Step::Pointer) && value.provenance != 0;
  writeWord(&page->data[at], size, wordOf(value));
  writeWord(&page->marks[at], size, based ? pointerMarks : 0);
  if (based)
    std::fill_n(page->tags.begin() + at, size, value.provenance);
  return true;
}

/// For small distances within a known object, with which no wrap flag can be broken.
[[gnu::always_inline]] inline bool offsetQuickly(Run& run, Step& step) {
  const Lane& base = step.first->front();
  Object* object = run.memory.known(base.provenance);
  if (object == nullptr || !step.has(Step::Simple) || step.width != 64 || !isExactWord(base))
    return false;
  std::uint64_t address = wordOf(base);
  const auto isInBounds = [&] {
    return object->holds(static_cast<std::int64_t>(address - object->address), 0);
  };
  if (address >> 62 != 0 || !isInBounds())
    return false;
  for (const OffsetTerm& term : step.detail->terms) {
    std::int64_t index = 1;
    if (term.index != nullptr) {
      const Lane& given = term.index->front();
      if (!isExactWord(given))
        return false;
      index = llvm::SignExtend64(wordOf(given), given.width());
    }
    if (!llvm::isInt<32>(index) || term.stride >> 31 != 0 ||
        (index < 0 && step.has(Step::NoUnsignedWrap)))
      return false;
    address += index * term.stride;
    if (address >> 62 != 0 || (step.has(Step::Strict) && !isInBounds()))
      return false;
  }
  setWord(step.result.front(), address, base.provenance);
  return true;
}

} // namespace irstep::check
