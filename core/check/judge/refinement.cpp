#include "core/check/judge/refinement.h"

#include "core/check/judge/deeds.h"
#include "core/check/model/text.h"

#include <llvm/ADT/Sequence.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace irstep::check {
namespace {

/// In bytes and pages, for one run. One that needs more proves nothing.
constexpr std::uint64_t mostWork = 20'000'000;

/// LLVM may replace or drop these calls, but does not pass other numbers to the same one.
bool reportsOtherNumbers(const Event& before, const Event& after) {
  static constexpr llvm::StringRef reporters[] = {"printf", "fprintf", "putchar"};
  return before.callee != nullptr && before.callee == after.callee &&
         llvm::is_contained(reporters, before.callee->name) &&
         llvm::equal(before.arguments, after.arguments, [](const auto& first, const auto& second) {
           return first.type == second.type &&
                  (!first.type->isPointerTy() ||
                   first.value.front().bits == second.value.front().bits);
         });
}

/// Whether the callee gets the same arguments in other registers, or with other upper bits.
bool passesOtherwise(const Event& before, const Event& after) {
  return before.convention != after.convention ||
         !llvm::equal(before.arguments, after.arguments, [](const auto& first, const auto& second) {
           return (first.passing & ~second.passing) == 0;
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
    return fmt::format("a volatile store {}to {}",
                       arguments.size() > 1 ? "of " + arguments[1] + " " : "", arguments[0]);
  return fmt::format("a call of {}({})",
                     event.callee != nullptr ? "@" + event.callee->name : "an unknown function",
                     fmt::join(arguments, ", "));
}

std::optional<Doubt> Refinement::compareValues(const Value& before, const Value& after,
                                               llvm::Type& type, bool follow) {
  std::optional<Doubt> found;
  if (before.empty())
    return found;
  for (const auto& [expected, lane, scalar] : llvm::zip(before, after, laneTypes(type)))
    if (found != Doubt::None &&
        (scalar->isPointerTy() ? !memory_.pointersAgree(expected, lane, follow)
                               : !allows(expected, lane, *scalar)))
      found = expected.doubt | lane.doubt;
  return found;
}

void Refinement::compareMemory(const Event* call, bool follow) {
  while (!isDecided() && memory_.hasPending()) {
    const Span span = memory_.compareNext(follow, [&](const Span& each, std::int64_t at) {
      reportMemory(each, at, call);
      return !isDecided();
    });
    // A call that may be rewritten settles nothing, since a difference that it sees is in doubt.
    memory_.settle(span, call == nullptr || !difference_ || doubtOfEvent(*call) == Doubt::None);
  }
  memory_.endLook();
  if (work() > mostWork && !isDecided())
    throw Stop{Ending::Unsupported, "too much memory to compare"};
}

void Refinement::reportMemory(const Span& span, std::int64_t at, const Event* call) {
  const bool atCall = call != nullptr;
  const Byte before = original_.memory.byteAt(*span.before, span.beforeOffset + at, memory_.epoch);
  const Byte after = result_.memory.byteAt(*span.after, span.afterOffset + at, memory_.epoch);
  const auto describe = [this, span, at, atCall, epoch = memory_.epoch, index = matched_] {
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
    const std::optional<unsigned> writer =
        original_.races.writerOf(span.before->address + span.beforeOffset + at);
    std::string type;
    llvm::raw_string_ostream(type) << *field.scalar;
    return fmt::format("{}, the {} at {}{:+}{} is {} before the step and {} after it.",
                       atCall ? "At " + print(original_, original_.events[index]) : "On return",
                       type, original_.memory.nameOf(*span.before, entry_),
                       span.beforeOffset + start,
                       writer ? fmt::format(", which {} writes,", nameOfItem(entry_, *writer)) : "",
                       contents(original_, *span.before, span.beforeOffset),
                       contents(result_, *span.after, span.afterOffset));
  };
  report({.kind = after.has(Byte::Poison) ? "poison" : "memory",
          .describe = describe,
          .event = atCall ? std::optional(matched_) : std::nullopt,
          .addresses = std::pair(span.before->address + span.beforeOffset + at,
                                 span.after->address + span.afterOffset + at),
          .doubt = before.doubt() | after.doubt() | span.before->doubt | span.after->doubt |
                   (atCall ? doubtOfEvent(*call) : Doubt::None)});
}

const Path& Refinement::expectedPath() const {
  return matched_ < original_.events.size() ? original_.events[matched_].path : original_.path;
}

void Refinement::report(Difference difference) {
  difference.doubt |= result_.path.turns.against(expectedPath().turns);
  if (!difference.item)
    difference.item = difference.addresses ? original_.races.writerOf(difference.addresses->first)
                                           : result_.lastItem;
  if (!difference_ || (!isDecided() && difference.doubt == Doubt::None))
    difference_ = std::move(difference);
  else if (!isDecided())
    llvm::append_range(difference_->rewritten, difference.rewritten);
}

Doubt Refinement::doubtOfEvent(const Event& event) const {
  if (event.understood && !event.stays)
    return event.doubt | Doubt::RewrittenCall;
  const auto isMixed = [&](const Observation& run) {
    return run.script.manners.lookup(event.key >> 1) == Script::mixedManners;
  };
  return isMixed(original_) || isMixed(result_) ? Doubt::MixedAttributes : event.doubt;
}

bool Refinement::isPlain(const Event& event) const {
  const Symbol* callee = event.callee;
  return event.kind == Event::Kind::Call && doubtOfEvent(event) == Doubt::None &&
         (callee == nullptr || (callee->purpose == nullptr && !callee->changed()));
}

/// Where the runs make other events, or only one of them makes any.
void Refinement::reportEvents(const Event* expected, const Event* event,
                              std::function<std::string()> describe) {
  Difference difference{.kind = "call", .describe = std::move(describe), .event = matched_};
  // However a trap or an exit is rewritten, the program still ends there.
  difference.stands =
      expected != nullptr && expected->noReturn && (event == nullptr || !event->noReturn);
  difference.ofPlainCalls =
      (expected == nullptr || isPlain(*expected)) && (event == nullptr || isPlain(*event));
  // And a trap stands for nothing but another way to end it.
  const bool traps = event != nullptr && event->noReturn && event->callee != nullptr &&
                     event->callee->name.ends_with("trap") &&
                     event->callee->name.starts_with("llvm.");
  for (const Event* each : {difference.stands ? nullptr : expected, traps ? nullptr : event}) {
    if (const Doubt doubt = each != nullptr ? doubtOfEvent(*each) : Doubt::None;
        doubt != Doubt::None) {
      difference.doubt |= doubt;
      difference.rewritten.push_back(each->key);
    }
  }
  // A pass may bring in a function, or assembly, for work of its own.
  const bool isNew = event != nullptr &&
                     (event->callee != nullptr
                          ? !event->callee->before
                          : event->stays && !original_.script.manners.contains(event->key >> 1));
  if (isNew && !traps)
    difference.doubt |= Doubt::RewrittenCall;
  if (isNew || (event != nullptr && event->callee != nullptr && event->callee->purpose != nullptr))
    difference.rewritten.push_back(event->key);
  report(std::move(difference));
}

std::optional<Doubt> Refinement::compareArguments(const Event::Argument& before,
                                                  const Event::Argument& after) {
  if (!before.type->isPointerTy())
    return compareValues(before.value, after.value, *before.type, false);
  const Lane& first = before.value.front();
  const Lane& second = after.value.front();
  const Doubt doubt = first.doubt | second.doubt;
  // A pass may hand over the source of a copy in place of the copy.
  const Object* object = first.isExact() ? original_.memory.objectOf(first) : nullptr;
  const bool replaced = before.byContents && object != nullptr && second.isExact() &&
                        (object->renamable || before.copied != 0) && !second.bits.isZero();
  if ((!replaced && !memory_.pointersAgree(first, second, false)) ||
      (doubt != Doubt::None && first.isExact() && second.isExact() && first.bits != second.bits &&
       first.doubt != second.doubt))
    return doubt;
  if (!replaced && object != nullptr && object->kind == Object::Kind::Stack && before.captures &&
      after.captures && second.isExact())
    if (const Object* other = result_.memory.objectOf(second);
        other != nullptr && other->kind == object->kind && !memory_.canStandFor(*object, *other))
      return doubt;
  if (before.reads && after.reads)
    memory_.pair(first, second, before.copied != 0 ? before.copied : MemoryComparison::longestSpan);
  return std::nullopt;
}

/// Of two calls of one function.
void Refinement::compareManners(const Event& expected, const Event& event) {
  const auto describe = [this](const char* what) {
    return [this, what, index = matched_] {
      return fmt::format("After the step, {} {}.", print(result_, result_.events[index]), what);
    };
  };
  if (passesOtherwise(expected, event))
    report({.kind = "call",
            .describe = describe("passes its arguments in another way"),
            .event = matched_,
            .doubt = doubtOfEvent(expected)});
  if (event.misusesTail && !expected.misusesTail && !event.understood)
    report({.kind = "undefined-behaviour",
            .describe = describe("is a tail call that is given its caller's stack"),
            .event = matched_});
}

/// Memory that the original only reads may be read-only, or be written by another thread.
void Refinement::findNewWrites() {
  // A target may do an atomic read as an exchange.
  if (original_.script.usedAtomics)
    return;
  for (const Object* object : result_.memory.written()) {
    if (object->kind != Object::Kind::Buffer)
      continue;
    const Buffer& buffer = world_.buffer(object->source);
    const Object& other = *original_.memory.objectOf(object->provenance);
    if (!other.written && other.freedIn == 0 && !buffer.writable && !buffer.exclusive)
      report({.kind = "memory",
              .describe =
                  [this, object] {
                    return fmt::format("Only after the step is {} written, which may be read-only.",
                                       result_.memory.nameOf(*object, entry_));
                  },
              .doubt = other.doubt | result_.path.standIns.against(original_.path.standIns)});
  }
}

void Refinement::findLostAccesses() {
  if (original_.memory.setup().lowered)
    return;
  for (const std::uint32_t name : original_.script.volatileCopies)
    if (!result_.script.reached.contains(name))
      report({.kind = "call",
              .describe =
                  [this, name] {
                    const Object& object = *original_.memory.objectOf(name);
                    return fmt::format(
                        "Only before the step does a volatile copy or atomic reach {}.",
                        object.kind == Object::Kind::Nowhere
                            ? "an object of its own"
                            : original_.memory.nameOf(object, entry_));
                  },
              .doubt = result_.path.standIns.against(original_.path.standIns)});
}

void Refinement::compareDeeds(const Deed* before, const Deed* after) {
  ++work_;
  const Deed& either = before != nullptr ? *before : *after;
  const bool returns = either.kind == Deed::Kind::Return;
  if (either.kind == Deed::Kind::Store) {
    // A volatile copy may become any accesses, and far memory is compared only at the end.
    const Object* object = original_.bus.objectAt(either.key);
    if (object == nullptr || original_.script.volatileCopies.contains(object->provenance))
      return;
  }
  std::optional<Doubt> doubt = Doubt::None;
  if (before == nullptr || after == nullptr)
    doubt = result_.path.standIns.against(original_.path.standIns);
  else if (before->value.empty() || after->value.empty())
    doubt.reset();
  else if (!returns && either.kind != Deed::Kind::Call)
    doubt = allowsWords(before->value, after->value)
                ? std::nullopt
                : std::optional(doubtOf(before->value) | doubtOf(after->value));
  else if (before->type == after->type)
    doubt = compareValues(before->value, after->value, *before->type, returns);
  if (!doubt)
    return;
  report({.kind = returns || either.kind == Deed::Kind::Register ? "return-value" : "call",
          .describe =
              [this, before, after] {
                return describeDeeds(original_, before, result_, after, world_, entry_);
              },
          .doubt = *doubt | (either.kind == Deed::Kind::Sink ? Doubt::Sink : Doubt::None),
          .item = either.item});
}

void Refinement::compareFarMemory() {
  for (const Observation* run : {&original_, &result_}) {
    for (const std::uint64_t address : llvm::make_first_range(run->bus.far())) {
      work_ += 2;
      const Byte before = original_.bus.read(address);
      const Byte after = result_.bus.read(address);
      if (allowsByte(before, after))
        continue;
      const auto describe = [this, address, before, after] {
        llvm::Type& type = *llvm::Type::getInt8Ty(entry_.getContext());
        Value bytes;
        for (const Byte byte : {before, after})
          Codec().decode({.scalar = &type, .width = 8}, byte, bytes);
        return fmt::format("On return, the i8 at {:#x} is {} before the step and {} after it.",
                           address, printLane(bytes[0], type), printLane(bytes[1], type));
      };
      report({.kind = after.has(Byte::Poison) ? "poison" : "memory",
              .describe = describe,
              .addresses = std::pair(address, address),
              .doubt = before.doubt() | after.doubt()});
      if (isDecided())
        return;
    }
  }
}

/// Of what the runs printed since the last event.
void Refinement::compareOutput(std::size_t before, std::size_t after) {
  const auto since = [&](const Observation& run, std::size_t end) {
    const std::size_t start = matched_ == 0 ? 0 : run.events[matched_ - 1].printed;
    return llvm::ArrayRef(run.output).slice(start, end - start);
  };
  const llvm::ArrayRef<Printed> expected = since(original_, before);
  const llvm::ArrayRef<Printed> found = since(result_, after);
  work_ += found.size();
  const auto [first, second] =
      std::ranges::mismatch(expected, found, [](const Printed& one, const Printed& other) {
        return one.stream == other.stream && allowsByte(one.byte, other.byte);
      });
  if (first == expected.end() && second == found.end())
    return;
  // A doubtful number may be longer or shorter, which moves all that follows.
  Doubt doubt = Doubt::None;
  const std::size_t agreed = first - expected.begin();
  for (const Printed& each :
       llvm::concat<const Printed>(expected.take_front(agreed + 1), found.take_front(agreed + 1)))
    doubt |= each.byte.doubt();
  const auto quote = [start = agreed -
                              std::min<std::size_t>(agreed, 20)](llvm::ArrayRef<Printed> text) {
    std::string shown;
    for (const Printed& each : text.drop_front(start).take_front(40))
      shown += static_cast<char>(each.byte.data);
    return shown.empty() ? "nothing" : fmt::format("{:?}", shown);
  };
  const bool elsewhere =
      first != expected.end() && second != found.end() && first->stream != second->stream;
  report({.kind = "call",
          .describe = [text = fmt::format("It prints {} before the step and {} after it{}.",
                                          quote(expected), quote(found),
                                          elsewhere ? ", to another stream" : "")] { return text; },
          .doubt = doubt});
}

/// Returns whether the result can go on as the original did.
bool Refinement::compareEvents(const Event& expected, const Event& event) {
  const auto describe = [this, index = matched_] {
    return fmt::format("Before the step there is {}, and after it {}.",
                       print(original_, original_.events[index]),
                       print(result_, result_.events[index]));
  };
  const Doubt ofEvent = doubtOfEvent(expected) | event.doubt;
  const bool keepsArguments =
      ofEvent == Doubt::None || (ofEvent == Doubt::OperandBundle && !expected.understood);
  const auto isAlike = [](const auto& first, const auto& second) {
    return first.type == second.type;
  };
  if (expected.key != event.key || !llvm::equal(expected.arguments, event.arguments, isAlike)) {
    reportEvents(&expected, &event, describe);
    return false;
  }
  compareOutput(expected.printed, event.printed);
  compareManners(expected, event);
  llvm::SmallVector<std::pair<Lane, Lane>, 2> captured;
  for (const auto& [before, after] : llvm::zip(expected.arguments, event.arguments)) {
    const std::optional<Doubt> doubt = compareArguments(before, after);
    if (!doubt) {
      if (before.captures && after.captures && !expected.understood)
        captured.emplace_back(before.value.front(), after.value.front());
    } else if (keepsArguments || reportsOtherNumbers(expected, event)) {
      report({.kind = "call",
              .describe = describe,
              .event = matched_,
              .doubt = *doubt,
              .stands = isPlain(expected) && !before.type->isPtrOrPtrVectorTy()});
    } else {
      reportEvents(&expected, &event, describe);
      return false;
    }
  }
  const bool readsAnything = expected.readsAnything && event.readsAnything;
  if (readsAnything)
    memory_.addVisible(event.callsBack ? &expected : &event);
  compareMemory(&expected, readsAnything);
  for (const auto& [before, after] : captured)
    memory_.escape(before, after);
  return !isDecided();
}

void Refinement::match() {
  const Event& event = result_.events.back();
  memory_.epoch = event.epoch;
  if (matched_ == original_.events.size()) {
    reportEvents(nullptr, &event, [this] {
      return fmt::format("Only after the step is there {}.", print(result_, result_.events.back()));
    });
  } else if (compareEvents(original_.events[matched_], event)) {
    ++matched_;
    return;
  }
  throw Stop{Ending::Diverged, "another call"};
}

/// The result may have ended within code that replaces one of the original's next calls, and that
/// touches more of an argument than the stand-in did.
Doubt Refinement::doubtOfExpansion() const {
  for (const Event& event : llvm::drop_begin(original_.events, matched_)) {
    const Doubt doubt = doubtOfEvent(event);
    if (doubt == Doubt::None || llvm::any_of(event.arguments, [&](const Event::Argument& argument) {
          return argument.type->isPointerTy() &&
                 llvm::is_contained(result_.lastPointers, argument.value.front().provenance);
        }))
      return doubt;
  }
  return Doubt::None;
}

void Refinement::compareEnding() {
  const Stop stop = result_.stop;
  if (stop.ending == Ending::OutOfFuel)
    report({"no-return", [this] {
              return fmt::format("Before the step it ends within {} instructions, and after it is "
                                 "still running at {}.",
                                 original_.fuelUsed, result_.fuelUsed);
            }});
  if (stop.ending != Ending::Undefined)
    return;
  const auto describe = [this, stop, stray = result_.strayed] {
    if (stray.object == nullptr)
      return fmt::format("Only after the step is there undefined behaviour: {}.", stop.reason);
    const Object& object = *stray.object;
    const std::string name = result_.memory.nameOf(object, entry_);
    return fmt::format(
        "Only after the step is there undefined behaviour: {} at {}{:+}, where {} {} bytes{}.",
        stop.reason, name, stray.offset,
        object.kind == Object::Kind::Buffer ? "the original needs only" : name + " has",
        object.end - object.begin,
        object.begin != 0 ? fmt::format(" from {} on", object.begin) : "");
  };
  report({.kind = "undefined-behaviour",
          .describe = describe,
          .doubt = stop.doubt | result_.path.standIns.against(expectedPath().standIns) |
                   doubtOfExpansion()});
}

void Refinement::compareReturn() {
  memory_.epoch = result_.memory.epoch();
  compareOutput(original_.output.size(), result_.output.size());
  llvm::Type& type = *entry_.getReturnType();
  const bool threw = original_.stop.ending == Ending::Unwound;
  if (original_.stop.ending != result_.stop.ending)
    report({"return-value", [threw] {
              return threw ? "It throws before the step and returns after it."
                           : "It returns before the step and throws after it.";
            }});
  else if (threw && original_.value.front().bits != result_.value.front().bits)
    report({"return-value", [] { return "It throws another exception after the step."; }});
  else if (const std::optional<Doubt> doubt =
               threw ? std::nullopt : compareValues(original_.value, result_.value, type, true))
    report({.kind = hasNewPoison(original_.value, result_.value) ? "poison" : "return-value",
            .describe =
                [this, &type] {
                  return fmt::format("{} returns {} before the step and {} after it.",
                                     subjectOf(world_, entry_, world_.launch(entry_).firstItem()),
                                     original_.memory.print(original_.value, type, entry_),
                                     result_.memory.print(result_.value, type, entry_));
                },
            .doubt = *doubt});
  for (const Object* object : result_.memory.shared()) {
    if (object->freedIn == 0 || world_.buffer(object->source).disposable)
      continue;
    if (const Object& other = *original_.memory.objectOf(object->provenance); other.freedIn == 0)
      report({.kind = "memory",
              .describe =
                  [this, object] {
                    return fmt::format("Only after the step is {} freed.",
                                       result_.memory.nameOf(*object, entry_));
                  },
              .doubt = other.doubt});
  }
  pairDeeds(original_.deeds, result_.deeds,
            [this](const Deed* before, const Deed* after) { compareDeeds(before, after); });
  if (isDecided())
    return;
  memory_.addVisible(nullptr);
  compareMemory(nullptr, true);
  compareFarMemory();
  findNewWrites();
  findLostAccesses();
}

std::optional<Difference> Refinement::finish() {
  // Where calls are no events, nothing has compared the one that did not return.
  if (original_.events.empty() && result_.finished() &&
      (original_.stop.ending == Ending::Halted || result_.stop.ending == Ending::Halted)) {
    pairDeeds(original_.deeds, result_.deeds,
              [this](const Deed* before, const Deed* after) { compareDeeds(before, after); });
  } else if (!result_.cameBack()) {
    compareEnding();
  } else if (matched_ < original_.events.size()) {
    const Event& missing = original_.events[matched_];
    reportEvents(&missing, nullptr, [this, &missing] {
      return fmt::format("Only before the step is there {}.", print(original_, missing));
    });
  } else {
    compareReturn();
  }
  return difference_;
}

} // namespace irstep::check
