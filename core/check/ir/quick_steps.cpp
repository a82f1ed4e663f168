#include "core/check/ir/quick_steps.h"

#include "core/check/ir/pointers.h"

#include <llvm/ADT/ScopeExit.h>

#include <cstring>

namespace irstep::check {
namespace {

using llvm::CmpInst;
using llvm::SignExtend64;

std::uint64_t maskOf(unsigned width) {
  return ~std::uint64_t{0} >> (64 - width);
}

/// Whether a result that was worked out with room to spare keeps the step's wrap flags.
[[gnu::always_inline]] inline bool fits(const Step& step, unsigned __int128 asUnsigned,
                                        __int128 asSigned, unsigned width) {
  if (step.has(Step::NoUnsignedWrap) && (asUnsigned >> width) != 0)
    return false;
  return !step.has(Step::NoSignedWrap) ||
         asSigned == SignExtend64(static_cast<std::uint64_t>(asSigned), width);
}

/// False if the result is poison.
[[gnu::always_inline]] inline bool arithmetic(Op op, const Step& step, std::uint64_t left,
                                              std::uint64_t right, std::uint64_t& result) {
  const unsigned width = step.width;
  const unsigned __int128 wide = left;
  const __int128 signedLeft = SignExtend64(left, width);
  switch (op) {
  case Op::Add:
    result = left + right;
    return step.flags == 0 ||
           fits(step, wide + right, signedLeft + SignExtend64(right, width), width);
  case Op::Sub:
    result = left - right;
    return step.flags == 0 ||
           fits(step, wide - right, signedLeft - SignExtend64(right, width), width);
  case Op::Mul:
    result = left * right;
    return step.flags == 0 ||
           fits(step, wide * right, signedLeft * SignExtend64(right, width), width);
  case Op::And:
    result = left & right;
    return true;
  case Op::Or:
    result = left | right;
    return step.flags == 0 || (left & right) == 0;
  case Op::Xor:
    result = left ^ right;
    return true;
  default:
    break;
  }
  if (right >= width)
    return false;
  if (op == Op::Shl) {
    result = left << right;
    return fits(step, wide << right, signedLeft * (__int128{1} << right), width);
  }
  result = op == Op::LShr ? left >> right : static_cast<std::uint64_t>(signedLeft >> right);
  return step.flags == 0 || (left >> right << right) == left;
}

bool holds(unsigned predicate, std::uint64_t left, std::uint64_t right) {
  // From ICMP_EQ on, a bit each for less, equal and greater.
  static constexpr std::uint8_t outcomes[] = {2, 5, 4, 6, 1, 3, 4, 6, 1, 3};
  const unsigned order = (left >= right ? 1 : 0) + (left > right ? 1 : 0);
  return (outcomes[predicate - CmpInst::ICMP_EQ] >> order & 1) != 0;
}

[[gnu::always_inline]] inline bool compareExactly(Run& run, Step& step, std::uint64_t left,
                                                  std::uint64_t right) {
  const std::uint64_t sign = std::uint64_t{1} << (step.width - 1);
  if (step.has(Step::Strict) && ((left ^ right) & sign) != 0)
    return false;
  if (step.has(Step::Pointer) && run.covers &&
      mayCoincide(run.memory, step.first->front(), step.second->front(),
                  step.predicate > CmpInst::ICMP_NE)) {
    step.result.front() = Lane::anyOf(1);
    step.result.front().poison = step.has(Step::Strict) ? Certainty::Maybe : Certainty::No;
    return true;
  }
  const std::uint64_t bias = step.predicate >= CmpInst::ICMP_SGT ? sign : 0;
  const bool outcome = holds(step.predicate, left ^ bias, right ^ bias);
  Probe& probe = step.detail->outcomes[outcome];
  run.coverage.hit(probe);
  if (probe.hits <= 2 && !step.has(Step::Pointer))
    run.coverage.compared.push_back({left, right, step.width});
  setWord(step.result.front(), outcome);
  return true;
}

/// `op` is the step's. Where it is a constant, only its own case is left of this.
[[gnu::always_inline]] inline bool shortcut(Run& run, Op op, Step& step) {
  const Lane& first = step.first->front();
  if (!isExactWord(first))
    return false;
  const std::uint64_t left = wordOf(first);
  Lane& result = step.result.front();
  switch (op) {
  case Op::Select:
    result = step.detail->operands[left != 0 ? 1 : 2]->front();
    return true;
  case Op::Trunc:
    setWord(result, left);
    return fits(step, left, SignExtend64(left, step.width), result.width());
  case Op::ZExt:
    setWord(result, left);
    return step.flags == 0 || left <= maskOf(step.width) / 2;
  case Op::SExt:
    setWord(result, SignExtend64(left, step.width));
    return true;
  default:
    break;
  }
  const Lane& second = step.second->front();
  if (!isExactWord(second))
    return false;
  if (op == Op::Compare)
    return compareExactly(run, step, left, wordOf(second));
  std::uint64_t word = 0;
  if (!arithmetic(op, step, left, wordOf(second), word))
    return false;
  setWord(result, word);
  return true;
}

constexpr std::uint64_t pointerMarks = 0x0101'0101'0101'0101 * Byte::Pointer | Byte::PointerStart;

[[gnu::always_inline]] inline std::uint64_t readWord(const std::uint8_t* from, unsigned size) {
  const auto as = [&](auto word) -> std::uint64_t {
    std::memcpy(&word, from, sizeof word);
    return word;
  };
  if (size <= 2)
    return size == 1 ? *from : as(std::uint16_t{});
  return size == 4 ? as(std::uint32_t{}) : as(std::uint64_t{});
}

[[gnu::always_inline]] inline void writeWord(std::uint8_t* to, unsigned size, std::uint64_t word) {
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

[[gnu::always_inline]] inline bool loadWord(Memory& memory, Step& step) {
  if (!step.has(Step::Simple))
    return false;
  const Lane& pointer = step.first->front();
  unsigned at = 0;
  const Page* page = pageFor(step, pointer, memory.known(pointer.provenance), at);
  if (page == nullptr)
    return false;
  const unsigned size = step.width / 8;
  std::uint32_t provenance = 0;
  if (const std::uint64_t marks = readWord(&page->marks[at], size); marks != 0) {
    if (marks != (pointerMarks & maskOf(step.width)) || page->tags[at] != page->tags[at + size - 1])
      return false;
    provenance = step.has(Step::Pointer) ? page->tags[at] : 0;
  }
  setWord(step.result.front(), readWord(&page->data[at], size), provenance);
  return true;
}

[[gnu::always_inline]] inline bool storeWord(Memory& memory, const Step& step) {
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

/// With a case for each, a step takes one jump to its code, and not two.
template <Op... Ops>
[[gnu::always_inline]] inline bool shortcutAmong(Run& run, Step& step) {
  const Op op = step.op;
  return ((op == Ops && shortcut(run, Ops, step)) || ...);
}

} // namespace

bool computeQuickly(Run& run, Step& step) {
  return shortcut(run, step.op, step);
}

bool loadQuickly(Memory& memory, Step& step) {
  return loadWord(memory, step);
}

bool storeQuickly(Memory& memory, const Step& step) {
  return storeWord(memory, step);
}

Step* hurry(Run& run, Step* step) {
  if (run.doubts)
    return step;
  // A store of bytes may alias the run's own count, which would be loaded again at each step.
  std::int64_t fuel = run.fuel;
  const llvm::scope_exit settle([&] { run.fuel = fuel; });
  for (; !step->doubted; --fuel) {
    Edge* edge = nullptr;
    bool isDone = false;
    switch (step->op) {
    case Op::Load:
      isDone = !run.hasDeeds &&
               !(step->has(Step::Promised) && step->detail->contract.result.restricts) &&
               loadWord(run.memory, *step);
      break;
    case Op::Store:
      isDone = !run.hasDeeds && storeWord(run.memory, *step);
      break;
    case Op::Offset:
      isDone = offsetQuickly(run, *step);
      break;
    case Op::Jump:
      edge = step->detail->edges.data();
      break;
    case Op::Branch:
      if (const Lane& condition = step->first->front();
          isExactWord(condition) && condition.doubt == Doubt::None)
        edge = &step->detail->edges[wordOf(condition) ^ 1];
      break;
    default:
      using enum Op;
      isDone = shortcutAmong<Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr, Compare, Trunc, ZExt,
                             SExt, Select>(run, *step);
    }
    if (isDone) {
      ++step;
      continue;
    }
    if (edge == nullptr || edge->target == nullptr || edge->entangled || edge->fastMath ||
        fuel <= 1)
      break;
    run.coverage.hit(edge->probe);
    fuel -= edge->moves.size();
    for (const Edge::Move& move : edge->moves)
      assign(move.phi->result, *move.from);
    step = edge->target;
  }
  return step;
}

} // namespace irstep::check
