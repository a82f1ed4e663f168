#include "core/check/ir/deeds.h"

#include "core/check/model/address_spaces.h"
#include "core/check/model/served.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace irstep::check {
namespace {

using Constraint = llvm::InlineAsm::ConstraintInfo;

constexpr Byte freeByte{.marks = Byte::Free, .free = 0xff};

/// The bytes of a value. Its padding is free, and so are pointers that the other run may not share.
llvm::SmallVector<Byte, 16> sharedBytes(Run& run, Value value, const Shape& shape) {
  for (Lane& lane : value) {
    const Object* object = run.memory.objectOf(lane.provenance);
    if (object != nullptr && lane.poison == Certainty::No &&
        (object->renamable || run.memory.isPlacedByMachine(lane.provenance, lane.width())))
      lane = Lane::anyOf(lane.width());
  }
  llvm::SmallVector<Byte, 16> bytes(shape.size, freeByte);
  llvm::ArrayRef<Lane> lanes = value;
  for (const Field& field : shape.fields) {
    run.codec.encode(field, lanes.take_front(field.lanes),
                     llvm::MutableArrayRef(bytes).slice(field.offset, field.bytes()));
    lanes = lanes.drop_front(field.lanes);
  }
  return bytes;
}

void noteBytes(Run& run, const Value& value, const Shape& shape, Deed::Kind kind,
               std::uint64_t start) {
  const llvm::SmallVector<Byte, 16> bytes = sharedBytes(run, value, shape);
  llvm::Type* type = llvm::Type::getInt8Ty(run.program.context());
  for (const Field& field : shape.fields) {
    for (std::uint64_t at = field.offset; at < field.offset + field.bytes(); ++at) {
      Deed deed{.kind = kind, .item = run.item, .key = start + at, .type = type};
      run.codec.decode({.scalar = type, .width = 8}, bytes[at], deed.value);
      run.seen.deeds.push_back(std::move(deed));
    }
  }
  run.fuel -= shape.size;
}

Value decodeBytes(const Run& run, const Shape& shape, llvm::ArrayRef<Byte> bytes) {
  Value value;
  for (const Field& field : shape.fields)
    Codec().decode(field, bytes.slice(field.offset, field.bytes()), value);
  // Which bits of a byte machine code takes for such a type is its own business.
  for (Lane& lane : value)
    if (lane.width() % 8 != 0 && run.lowered)
      lane = Lane::anyOf(lane.width());
  return value;
}

/// A value as registers hold it.
Deed inWords(Run& run, const Value& value, llvm::Type& type) {
  const Shape shape(type, run.layout);
  llvm::SmallVector<Byte, 16> bytes = sharedBytes(run, value, shape);
  // A flag may be a mask of lanes.
  if (type.getScalarType()->isIntegerTy(1))
    std::ranges::fill(bytes, freeByte);
  const unsigned size = bytes.size() <= 2 ? bytes.size() : 4;
  bytes.resize(llvm::alignTo(bytes.size(), size), freeByte);
  llvm::Type* word = llvm::Type::getIntNTy(type.getContext(), size * 8);
  Deed deed{.item = run.item};
  for (unsigned at = 0; at < bytes.size(); at += size)
    Codec().decode({.scalar = word, .width = size * 8}, llvm::ArrayRef(bytes).slice(at, size),
                   deed.value);
  deed.type = deed.value.size() == 1 ? word : llvm::FixedVectorType::get(word, deed.value.size());
  return deed;
}

bool isComment(llvm::StringRef text) {
  return llvm::all_of(llvm::split(text, '\n'), [](llvm::StringRef line) {
    return line.trim().empty() || line.trim().starts_with(";");
  });
}

bool isImmediate(const Constraint& constraint) {
  return llvm::is_contained({"i", "n", "I", "J", "A", "B", "C", "DA", "DB"},
                            constraint.Codes.front());
}

bool isScalar(const Constraint& constraint) {
  const llvm::StringRef code = llvm::StringRef(constraint.Codes.front()).ltrim('{');
  return code.starts_with("vcc") || !llvm::StringRef("vVa").contains(code.front());
}

void runAssembly(const BodilessCall& call, const llvm::InlineAsm& assembly, std::uint64_t key) {
  Run& run = call.run;
  const llvm::InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
  if (!isComment(assembly.getAsmString()) || llvm::any_of(constraints, [](const Constraint& each) {
        return each.isIndirect || each.Codes.empty() || each.Codes.front() == "m";
      }))
    throw Stop{Ending::Unsupported, "inline assembly"};
  const std::uint64_t count = run.countOf(key);
  llvm::Type& results = *call.call.getType();
  llvm::Type& word = *llvm::Type::getInt32Ty(run.program.context());
  Value outputs;
  unsigned input = 0;
  unsigned output = 0;
  unsigned words = 0;
  for (const Constraint& constraint : constraints) {
    if (constraint.Type == llvm::InlineAsm::isInput) {
      if (!isImmediate(constraint)) {
        Deed deed = inWords(run, call.arguments[input], *call.call.getArgOperand(input)->getType());
        deed.kind = Deed::Kind::Assembly;
        deed.key = mix(key, input);
        run.seen.deeds.push_back(std::move(deed));
      }
      ++input;
    } else if (constraint.Type == llvm::InlineAsm::isOutput) {
      const Shape shape(results.isStructTy() ? *results.getStructElementType(output++) : results,
                        run.layout);
      llvm::SmallVector<Byte, 16> bytes;
      while (bytes.size() < shape.size) {
        const std::uint64_t bits = wordOf(
            run.world.reply(mix(key, words++), isScalar(constraint) ? 0 : run.item, count, word));
        for (unsigned i = 0; i < 4; ++i)
          bytes.push_back({static_cast<std::uint8_t>(bits >> 8 * i)});
      }
      outputs.append(decodeBytes(run, shape, bytes));
    }
  }
  call.step.result = std::move(outputs);
}

/// Whether a selector may leave it out.
bool isDead(const llvm::Instruction& instruction, unsigned depth = 0) {
  return !instruction.mayWriteToMemory() && !instruction.isTerminator() && depth < 8 &&
         llvm::all_of(
             instruction.users(),
             [&](const llvm::User* user) {
               return isDead(*llvm::cast<llvm::Instruction>(user), depth + 1);
             });
}

/// Notes what the callee can see of a local variable at an argument.
void showLocal(Run& run, Deed deed, const Lane& pointer, std::uint64_t count) {
  constexpr std::int64_t mostShown = 64;
  Object* object = pointer.isExact() ? run.memory.objectOf(pointer) : nullptr;
  if (object == nullptr || object->kind != Object::Kind::Stack || !object->alive ||
      object->doubt != Doubt::None || !object->holds(object->offsetOf(pointer), 1))
    return;
  const std::int64_t begin = object->offsetOf(pointer);
  deed.kind = Deed::Kind::Pointee;
  deed.value.clear();
  for (std::int64_t at = begin; at < std::min(object->end, begin + mostShown); ++at) {
    const Byte byte = run.memory.byteAt(*object, at, run.memory.epoch());
    deed.value.push_back(byte.marks == 0 ? Lane(llvm::APInt(8, byte.data)) : Lane::anyOf(8));
  }
  deed.type =
      llvm::FixedVectorType::get(llvm::Type::getInt8Ty(run.program.context()), deed.value.size());
  run.spend(deed.value.size() / 4);
  run.seen.script.shownBytes[{deed.key >> 1, count}] = deed.value.size();
  run.seen.deeds.push_back(std::move(deed));
}

/// What only a CPU's executor does for a call: it may not come back, or give back an argument.
/// False if it gives a result of its own.
bool endsOtherwise(const BodilessCall& call, std::uint64_t count) {
  Run& run = call.run;
  const llvm::Function& callee = *call.callee->before->function;
  if (isDead(call.call))
    throw Stop{Ending::Unsupported, "a call that the back end may leave out"};
  const bool halts = call.call.doesNotReturn() || callee.doesNotReturn();
  if (!call.call.doesNotThrow() && !callee.doesNotThrow() &&
      (halts ? !run.world.happens(3, 4)
             : run.world.happens(2, 4) && run.world.happens(mix(call.callee->key, count), 3))) {
    run.thrown = run.drawObject(Place::exceptions, run.seen.script.throws.size());
    run.seen.script.throws.push_back({call.callee, count, wordOf(*run.thrown)});
    return true;
  }
  if (callee.doesNotReturn())
    throw Stop{Ending::Halted, "a call that does not return"};
  unsigned index = 0;
  if (callee.getAttributes().hasAttrSomewhere(llvm::Attribute::Returned, &index)) {
    call.step.result = call.arguments[index - llvm::AttributeList::FirstArgIndex];
    return true;
  }
  if (call.call.getReturnedArgOperand() != nullptr)
    throw Stop{Ending::Unsupported, "a call that promises more than its callee"};
  return false;
}

/// x86-64 has the guard of the stack in the thread's own memory, where the cage has zeros.
bool accessThread(Step& step, const llvm::Value& pointer) {
  constexpr unsigned firstSegment = 256;
  const unsigned space = pointer.getType()->getPointerAddressSpace();
  if (space - firstSegment > 2)
    return false;
  if (step.op != Op::Load || space != firstSegment + 1 ||
      !step.instruction->getType()->isPointerTy() ||
      step.instruction->getDataLayout().getPointerSize() != 8 ||
      !llvm::isa<llvm::Constant>(pointer) || wordOf(step.first->front()) != stackGuardOffset)
    throw Stop{Ending::Unsupported, "an access through a segment register"};
  step.result = {Lane(llvm::APInt(64, 0))};
  return true;
}

/// Runs an access to local or private memory at a plain number. Machine code may keep anything
/// there, so a store is harmless only in local memory that holds no variable.
bool accessByOffset(Run& run, Step& step, unsigned addressSpace) {
  constexpr std::uint64_t segmentSize = 1 << 16;
  const Lane& pointer = (step.op == Op::Load ? step.first : step.second)->front();
  if (!space::isSegment(addressSpace) || !pointer.isExact() || pointer.provenance != 0 ||
      wordOf(pointer) + step.detail->shape.size > segmentSize)
    return false;
  step.result = unknownValue(*step.instruction->getType(), run.layout);
  return step.op == Op::Load ||
         (addressSpace == space::local &&
          llvm::none_of(run.program.all(), [](const Symbol& symbol) {
            return symbol.before && symbol.before->addressSpace == space::local;
          }));
}

} // namespace

bool accessSink(Run& run, Step& step) {
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(step.instruction);
  if (run.native)
    return accessThread(step, *pointer);
  const bool isVolatile = step.has(Step::Volatile);
  if (!llvm::isa<llvm::UndefValue>(pointer) &&
      !(isVolatile && llvm::isa<llvm::ConstantPointerNull>(pointer)))
    return accessByOffset(run, step, pointer->getType()->getPointerAddressSpace());
  if (!isVolatile) {
    run.doubtTheRest(Doubt::Sink);
    step.result = poisonValue(*step.instruction->getType(), run.layout);
  } else if (step.op == Op::Store) {
    noteBytes(run, *step.first, step.detail->shape, Deed::Kind::Sink, 0);
  } else {
    const Shape& shape = step.detail->shape;
    llvm::Type& type = *llvm::Type::getInt8Ty(run.program.context());
    llvm::SmallVector<Byte, 16> bytes(shape.size);
    for (unsigned at = 0; at < shape.size; ++at)
      bytes[at].data = wordOf(run.world.reply(at, run.item, run.countOf(mix(at, 0)), type));
    step.result = decodeBytes(run, shape, bytes);
    run.fuel -= 2 * shape.size;
  }
  return true;
}

void noteVolatileStore(Run& run, Location to, const Value& value, const Shape& shape) {
  const Object& object = *to.object;
  if (run.hasDeeds && !run.native && !object.renamable && !run.memory.isInSegment(object))
    noteBytes(run, value, shape, Deed::Kind::Store, object.address + to.offset);
}

void callAsDeed(const BodilessCall& call, std::uint64_t key) {
  Run& run = call.run;
  run.spend(10);
  if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.call.getCalledOperand())) {
    // On a CPU, a semicolon only ends a statement.
    if (run.native && (!call.arguments.empty() || !call.step.result.empty() ||
                       !assembly->getAsmString().trim().empty()))
      throw Stop{Ending::Unsupported, "inline assembly"};
    runAssembly(call, *assembly, key);
    return;
  }
  Deed deed{.kind = Deed::Kind::Call,
            .item = run.item,
            .key = mix(key, 0),
            .name = call.callee != nullptr ? llvm::StringRef(call.callee->name) : ""};
  const std::uint64_t count = run.countOf(key);
  if (call.arguments.empty())
    run.seen.deeds.push_back(deed);
  for (unsigned i = 0; i < call.arguments.size(); ++i) {
    deed.key = mix(key, i);
    deed.type = call.call.getArgOperand(i)->getType();
    // A pass may hand over another pointer to the same contents.
    const bool byContents = deed.type->isPointerTy() && !run.request.setup.lowered &&
                            call.call.doesNotCapture(i) && call.call.onlyReadsMemory(i);
    deed.value = byContents || call.call.isByValArgument(i) ? Value() : call.arguments[i];
    run.seen.deeds.push_back(deed);
    if (run.native && deed.type->isPointerTy() && !deed.value.empty() &&
        !call.call.onlyWritesMemory() && !call.call.onlyWritesMemory(i))
      showLocal(run, deed, deed.value.front(), count);
  }
  if (run.native && call.callee != nullptr && endsOtherwise(call, count))
    return;
  Value result;
  if (!call.step.result.empty())
    for (llvm::Type* scalar : laneTypes(*call.call.getType()))
      result.push_back(run.world.reply(mix(key, result.size()), run.item, count, *scalar));
  call.step.result = std::move(result);
}

void exportWords(const BodilessCall& call) {
  const std::uint64_t target = wordOf(call.arguments[0].front());
  const std::uint64_t enabled = wordOf(call.arguments[1].front());
  const bool packed = call.call.getIntrinsicID() == llvm::Intrinsic::amdgcn_exp_compr;
  for (unsigned channel = 0; channel < (packed ? 2 : 4); ++channel) {
    if ((packed ? enabled >> 2 * channel & 3 : enabled >> channel & 1) == 0)
      continue;
    Deed deed = inWords(call.run, call.arguments[2 + channel],
                        *call.call.getArgOperand(2 + channel)->getType());
    deed.kind = Deed::Kind::Register;
    deed.key = target * 4 + channel;
    deed.name = "export";
    call.run.seen.deeds.push_back(std::move(deed));
  }
}

} // namespace irstep::check
