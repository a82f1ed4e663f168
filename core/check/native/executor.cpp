#include "core/check/native/executor.h"

#include "core/check/native/marks.h"
#include "core/check/native/runtime.h"

#include <llvm/ADT/StringExtras.h>

#include <fmt/format.h>
#include <sys/mman.h>

#include <csignal>

namespace irstep::check::native {
namespace {

/// Nothing is there, so a return to it stops the process.
constexpr std::uint64_t wayOut = layout::declared - layout::page;
constexpr std::uint64_t mostInputBytes = 1 << 20;
/// How much of the stack holds new junk in each run.
constexpr std::uint64_t spoiledStack = 1024;
constexpr unsigned armShadowStack = 18;
constexpr unsigned armLink = 30;
/// In instructions of IR: what a run and a new process cost, and how many a second stands for at
/// the very least.
constexpr std::uint64_t pauseCost = 300;
constexpr std::uint64_t restartCost = 100'000;
constexpr double fuelPerSecond = 1e7;

llvm::ArrayRef<unsigned> savedRegisters(Architecture architecture) {
  static constexpr unsigned x86[] = {3, 6, 12, 13, 14, 15};
  static constexpr unsigned narrow[] = {3, 4, 5, 6};
  static constexpr unsigned arm[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
  return architecture == Architecture::X86    ? llvm::ArrayRef(x86)
         : architecture == Architecture::I386 ? llvm::ArrayRef(narrow)
                                              : arm;
}

std::vector<std::uint64_t> savedValues(Cage& cage, bool isScalable) {
  std::vector<std::uint64_t> values;
  for (const unsigned number : savedRegisters(cage.architecture()))
    values.push_back(cage.general(number) & llvm::maxUIntN(cage.wordBytes() * 8ULL));
  for (unsigned number = 8;
       cage.architecture() == Architecture::Arm && number < (isScalable ? 24 : 16); ++number)
    cage.getVector(number, {reinterpret_cast<std::uint8_t*>(&values.emplace_back()), 8});
  return values;
}

/// Of the value that `savedValues` has at `index`.
std::string nameOfSaved(Architecture architecture, std::size_t index) {
  static constexpr const char* x86[] = {"rbx", "rbp", "r12", "r13", "r14", "r15"};
  static constexpr const char* narrow[] = {"ebx", "esi", "edi", "ebp"};
  const llvm::ArrayRef<unsigned> numbers = savedRegisters(architecture);
  if (architecture != Architecture::Arm)
    return architecture == Architecture::X86 ? x86[index] : narrow[index];
  return index < numbers.size() ? fmt::format("x{}", numbers[index])
                                : fmt::format("d{}", 8 + index - numbers.size());
}

/// Whether `code` starts with an instruction that is meant to fault: `ud2`, `ud1` or `udf`.
bool isTrap(llvm::ArrayRef<std::uint8_t> code, Architecture architecture) {
  const llvm::StringRef bytes = llvm::toStringRef(code);
  if (architecture == Architecture::Arm)
    return bytes.substr(2, 2).count('\0') == 2;
  return llvm::is_contained({"\x0f\x0b", "\x0f\xb9"}, bytes.ltrim('\x67').take_front(2));
}

} // namespace

void Processor::load(World& world, Observation& observation) {
  std::vector<layout::Protection> pages = {
      {layout::stackBegin, layout::stackEnd - layout::stackBegin, PROT_READ | PROT_WRITE}};
  for (const Linked::Segment& segment : linked_.segments) {
    pages.push_back(segment.pages);
    if (!isLoaded_)
      llvm::copy(segment.bytes, cage_.at(segment.pages.begin, segment.bytes.size()).begin());
  }
  isLoaded_ = true;
  spans_.clear();
  std::uint64_t total = 0;
  for (std::uint32_t number = 1; number <= world.bufferCount(); ++number) {
    const Buffer& buffer = world.buffer(number);
    const Symbol* global = buffer.global;
    if (global == nullptr && buffer.address == 0)
      throw Stop{Ending::Unsupported, "memory at null"};
    if (global != nullptr && !linked_.addresses.contains(global->name))
      continue;
    const std::uint64_t address = global != nullptr ? global->address : buffer.address;
    const std::uint64_t size = global != nullptr ? global->after->size : 0;
    Span span{.provenance = global != nullptr ? global->provenance : number,
              .begin = global != nullptr ? address : address + buffer.begin,
              .end = address + (global == nullptr ? buffer.end
                                : size != 0       ? size
                                                  : layout::page)};
    total += span.end - span.begin;
    if (total > mostInputBytes)
      throw Stop{Ending::Unsupported, "too much memory"};
    if (span.begin == span.end)
      continue;
    const bool hasOwnPages = span.begin >= layout::declared;
    span.first = hasOwnPages ? llvm::alignDown(span.begin, layout::page) : span.begin;
    span.bytes.resize((hasOwnPages ? llvm::alignTo(span.end, layout::page) : span.end) - span.first,
                      junk());
    for (std::uint64_t at = span.begin; at < span.end; ++at) {
      const Byte byte = world.peek(number, at - address);
      span.bytes[at - span.first] =
          byte.data ^ (junk() & (byte.has(Byte::Poison) ? 0xff : byte.freeBits()));
    }
    llvm::copy(span.bytes, cage_.at(span.first, span.bytes.size()).begin());
    if (hasOwnPages)
      pages.push_back({span.first, span.bytes.size(), PROT_READ | PROT_WRITE});
    spans_.push_back(std::move(span));
  }
  observation.fuelUsed += total / 2;
  cage_.allow(std::move(pages));
}

void Processor::unload(Observation& observation) {
  for (const Span& span : spans_) {
    const llvm::ArrayRef<std::uint8_t> now = cage_.at(span.first, span.bytes.size());
    if (now == llvm::ArrayRef(span.bytes))
      continue;
    Object& object = *observation.memory.objectOf(span.provenance);
    for (std::uint64_t i = 0; i < now.size(); ++i) {
      const std::uint64_t address = span.first + i;
      const bool isInside = address >= span.begin && address < span.end;
      if (now[i] == span.bytes[i])
        continue;
      if (!isInside) {
        observation.strayed = {&object, static_cast<std::int64_t>(address - object.address)};
        throw Stop{Ending::Undefined, "a write out of bounds"};
      }
      observation.memory.write(object, address - object.address, Byte{now[i]});
    }
  }
}

/// With `all`, also those that a callee keeps.
void Processor::spoilRegisters(bool all) {
  const bool isArm = cage_.architecture() == Architecture::Arm;
  for (unsigned number = 0; number < (isArm ? 30 : 16); ++number)
    if (&cage_.general(number) != &cage_.stackPointer() &&
        (all || !(llvm::is_contained(savedRegisters(cage_.architecture()), number) ||
                  alsoKept.contains(number))))
      cage_.general(number) = junk();
  for (unsigned number = 0; number < (isArm ? 32 : 16); ++number) {
    const std::array words = {junk(), junk()};
    if (all || !isArm || number / 8 != 1)
      cage_.setVector(number, {reinterpret_cast<const std::uint8_t*>(words.data()), 16});
  }
}

const Signature& Processor::signatureOf(const Symbol* function) const {
  const Signature& signature = signatures.at(function);
  if (signature.obstacle != nullptr)
    throw Stop{Ending::Unsupported, signature.obstacle};
  return signature;
}

void Processor::raise(std::uint64_t exception, World& world, Observation& observation) {
  spoilRegisters(false);
  if (unwinder_.unwind(exception, std::bind_front(&World::isOfType, &world, exception)))
    return;
  if (cage_.counter() != wayOut)
    throw Stop{Ending::Undefined, "unwind tables that lead to no caller"};
  observation.stop = {Ending::Unwound, "an exception"};
  observation.value = {Lane(llvm::APInt(cage_.wordBytes() * 8, exception))};
}

void Processor::noteArguments(const Symbol& callee, std::uint64_t count, const Script& script,
                              Observation& observation) {
  const llvm::Function& function = *callee.after->function;
  if (function.arg_empty())
    observation.deeds.push_back(
        {.kind = Deed::Kind::Call, .key = mix(callee.key, 0), .name = callee.name});
  for (const llvm::Argument& argument : function.args()) {
    Deed deed{.kind = Deed::Kind::Call,
              .key = mix(callee.key, argument.getArgNo()),
              .name = callee.name,
              .value = signatureOf(&callee).take(cage_, cage_.stackPointer(), argument.getArgNo()),
              .type = argument.getType()};
    observation.deeds.push_back(deed);
    const unsigned size = script.shownBytes.lookup({deed.key >> 1, count});
    if (size == 0)
      continue;
    const llvm::ArrayRef<std::uint8_t> bytes = cage_.reach(wordOf(deed.value.front()), size, false);
    deed.kind = Deed::Kind::Pointee;
    deed.type = llvm::FixedVectorType::get(llvm::Type::getInt8Ty(function.getContext()), size);
    deed.value.clear();
    for (const std::uint8_t byte : bytes)
      deed.value.emplace_back(llvm::APInt(8, byte));
    observation.deeds.push_back(std::move(deed));
  }
}

void Processor::callImport(llvm::StringRef name, World& world, const Script& script,
                           Observation& observation) {
  const bool isArm = cage_.architecture() == Architecture::Arm;
  cage_.counter() = isArm ? cage_.general(armLink) : cage_.wordAt(cage_.stackPointer());
  cage_.stackPointer() += isArm ? 0 : cage_.wordBytes();
  if (serve(name, cage_))
    return;
  const Symbol* symbol = world.symbols().find(name);
  if (name == "__stack_chk_fail")
    throw Stop{Ending::Undefined, "a guard of the stack that is overwritten"};
  if (!signatures.contains(symbol))
    throw Stop{Ending::Unsupported, lasting("a call of " + name.str())};
  const Signature& signature = signatureOf(symbol);
  if (name == "_Unwind_Resume") {
    raise(wordOf(signature.take(cage_, cage_.stackPointer(), 0).front()), world, observation);
    return;
  }
  const llvm::Function& callee = *symbol->after->function;
  if (signature.isScalable)
    throw Stop{Ending::Unsupported, "a call with scalable vectors"};
  const std::uint64_t count = calls_[symbol]++;
  noteArguments(*symbol, count, script, observation);
  for (const Script::Throw& each : script.throws) {
    if (each.callee == symbol && each.count == count) {
      raise(each.address, world, observation);
      return;
    }
  }
  if (callee.doesNotReturn())
    throw Stop{Ending::Halted, "a call that does not return"};
  Value value;
  if (unsigned index = 0;
      callee.getAttributes().hasAttrSomewhere(llvm::Attribute::Returned, &index))
    value = signature.take(cage_, cage_.stackPointer(), index - llvm::AttributeList::FirstArgIndex);
  else
    for (llvm::Type* scalar : laneTypes(*callee.getReturnType()))
      value.push_back(world.reply(mix(symbol->key, value.size()), 0, count, *scalar));
  spoilRegisters(false);
  cage_.stackPointer() += signature.poppedBytes;
  signature.put(cage_, 0, Signature::result, value, junk());
}

/// After a trap. False if that was no mark.
bool Processor::passMark(bool looks) {
  const std::uint64_t address =
      cage_.counter() + (cage_.architecture() == Architecture::Arm ? 4 : 0);
  const llvm::ArrayRef<std::uint8_t> bytes = linked_.bytesAt(address);
  if (bytes.size() < sizeof(Mark))
    return false;
  const auto mark = std::bit_cast<Mark>(llvm::support::endian::read32le(bytes.data()));
  if (mark.kind != Mark::tag || mark.number >= marks)
    return false;
  cage_.counter() = address + sizeof(Mark);
  if (looks && mark.place < firstVector) {
    sightings.push_back({mark.number, {64, cage_.general(mark.place)}});
  } else if (looks) {
    std::array<std::uint64_t, 8> words{};
    cage_.getVector(mark.place - firstVector,
                    {reinterpret_cast<std::uint8_t*>(words.data()), cage_.vectorBytes()});
    sightings.push_back({mark.number, {cage_.vectorBytes() * 8, words}});
  }
  return true;
}

void Processor::runToEnd(World& world, const Request& request, Observation& observation) {
  const std::uint64_t entry = cage_.counter();
  while (cage_.counter() != wayOut) {
    observation.fuelUsed += pauseCost;
    if (observation.fuelUsed > request.fuel * pauseCost)
      throw Stop{Ending::OutOfFuel, "too long a run"};
    const Cage::Pause pause =
        cage_.resume(0.05 + static_cast<double>(request.fuel) / fuelPerSecond);
    const std::uint64_t counter = cage_.counter();
    if (counter == wayOut || (pause.signal == SIGTRAP && passMark(request.traced != nullptr)))
      continue;
    if (layout::stackBegin + layout::page - cage_.stackPointer() < std::uint64_t{1} << 40)
      throw Stop{Ending::Unsupported, "more than 8 MB of stack"};
    if (const auto found = linked_.imports.find(counter); found != linked_.imports.end())
      callImport(found->second, world, *request.script, observation);
    else if (pause.signal == SIGTRAP ||
             (pause.signal == SIGILL && isTrap(linked_.bytesAt(counter), cage_.architecture())))
      throw Stop{Ending::Unsupported, "a trap"};
    else if (pause.signal == SIGILL)
      throw Stop{Ending::Unsupported, lackedInstruction};
    else if (cage_.wordBytes() == 4 && counter == entry && pause.faultAddress == 0)
      throw Stop{Ending::Unsupported, "32-bit code, which this system may not allow"};
    else if (world.bufferNear(counter) != 0)
      throw Stop{Ending::Unsupported, "a call of a function of no known type"};
    else if (pause.signal == SIGFPE)
      throw Stop{Ending::Undefined, "a division that faults"};
    else
      throw Stop{Ending::Undefined, "an access out of bounds, or one that is misaligned"};
  }
}

/// A function that only its module can call may have a convention of its own.
void Processor::checkReturn(const llvm::Function& function, llvm::ArrayRef<Value> arguments,
                            llvm::ArrayRef<std::uint64_t> saved, bool threw) {
  if (function.hasLocalLinkage())
    return;
  // Only a function with scalable vectors has more of them.
  const std::vector<std::uint64_t> now = savedValues(cage_, true);
  for (std::size_t index = 0; index < saved.size(); ++index)
    if (now[index] != saved[index])
      throw Stop{Ending::Undefined,
                 lasting(fmt::format("a return with {} changed, which the caller may count on",
                                     nameOfSaved(cage_.architecture(), index)))};
  if (!threw && cage_.architecture() != Architecture::Arm && function.hasStructRetAttr() &&
      function.getReturnType()->isVoidTy() &&
      (cage_.general(0) & llvm::maxUIntN(cage_.wordBytes() * 8ULL)) !=
          wordOf(
              arguments[function.hasParamAttribute(0, llvm::Attribute::StructRet) ? 0 : 1].front()))
    throw Stop{Ending::Undefined, "a return that does not give back the address of the result"};
}

void Processor::run(const Symbol& entry, World& world, const Request& request,
                    Observation& observation) {
  observation.changedRun.push_back(&entry);
  observation.fuelUsed = 0;
  runOnce(entry, world, request, observation);
  if (observation.stop.reason != llvm::StringRef(lackedInstruction))
    return;
  if (!cage_.isEmulated() && emulations.lookup(&entry) != Emulation::Never) {
    emulations[&entry] = Emulation::Always;
    observation.deeds.clear();
    observation.stop = {};
    runOnce(entry, world, request, observation);
  }
  if (cage_.hasProcess() && observation.stop.reason == llvm::StringRef(lackedInstruction))
    lackedCode = linked_.bytesAt(cage_.counter());
}

void Processor::runOnce(const Symbol& entry, World& world, const Request& request,
                        Observation& observation) {
  junkSeed_ = mix(world.input().seed, request.setup.variant);
  junkCount_ = 0;
  calls_.clear();
  sightings.clear();
  const bool isArm = cage_.architecture() == Architecture::Arm;
  const llvm::Function& function = *entry.after->function;
  bool hadProcess = false;
  try {
    const Signature& signature = signatureOf(&entry);
    if (!linked_.addresses.contains(entry.name))
      throw Stop{Ending::Unsupported, "a function that has no name in the object"};
    cage_.reset(emulations.lookup(&entry) == Emulation::Always);
    hadProcess = true;
    std::vector<Value> arguments;
    arguments.reserve(function.arg_size());
    for (unsigned index = 0; index < function.arg_size(); ++index)
      arguments.push_back(world.argument(entry, index, 0));
    load(world, observation);
    const std::uint64_t stack =
        llvm::alignDown(layout::stackEnd - layout::page - signature.stackSize, 64);
    for (std::uint64_t at = stack - spoiledStack; at < stack; at += 8)
      llvm::support::endian::write64le(cage_.at(at, 8).data(), junk());
    spoilRegisters(true);
    if (isArm)
      cage_.general(armShadowStack) = layout::stackBegin;
    for (const auto& [index, value] : llvm::enumerate(arguments))
      signature.put(cage_, stack, index, value, junk());
    const unsigned word = cage_.wordBytes();
    cage_.stackPointer() = isArm ? stack : stack - word;
    if (isArm)
      cage_.general(armLink) = wayOut;
    else
      std::memcpy(cage_.at(stack - word, word).data(), &wayOut, word);
    cage_.counter() = entry.address;
    const std::vector<std::uint64_t> saved = savedValues(cage_, signature.isScalable);
    runToEnd(world, request, observation);
    const bool threw = observation.stop.ending == Ending::Unwound;
    // A callee may pop its own arguments, so that it can make tail calls.
    if (cage_.stackPointer() != stack + (threw ? 0 : signature.poppedBytes) &&
        function.getCallingConv() == llvm::CallingConv::C)
      throw Stop{Ending::Undefined, "a return with another stack pointer"};
    checkReturn(function, arguments, saved, threw);
    if (!threw)
      observation.value = signature.take(cage_, stack, Signature::result);
    unload(observation);
  } catch (const Stop& stop) {
    observation.stop = stop;
    observation.fuelUsed += hadProcess && !cage_.hasProcess() ? restartCost : 0;
  }
}

} // namespace irstep::check::native
