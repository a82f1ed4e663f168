// The intrinsics that work on memory, the stack or control, or that make promises.

#include "core/check/ir/descriptors.h"
#include "core/check/ir/kernels.h"
#include "core/check/ir/langref.h"
#include "core/check/ir/unwinding.h"
#include "core/check/ir/variadic.h"

#include <llvm/IR/IntrinsicInst.h>

namespace irstep::check {
namespace {

/// The key of the event.
constexpr std::uint64_t deoptimization = 8;

struct Builtin : BodilessCall {
  void assume() {
    const char* reason = "an assumption that is false";
    const Lane& condition = step.first->front();
    undefinedIf(isUndefOrPoison(condition, run.chooser), reason);
    if (!condition.isExact() || condition.bits.isZero())
      undefinedIf(condition.isExact() ? Certainty::Yes : Certainty::Maybe, reason);
    for (const llvm::CallBase::BundleOpInfo& bundle : call.bundle_op_infos()) {
      const auto operands =
          Operation::Operands(step.detail->operands).slice(bundle.Begin, bundle.End - bundle.Begin);
      const llvm::StringRef tag = bundle.Tag->getKey();
      if (tag == "ignore" || tag == "cold" || operands.empty())
        continue;
      Value value = *operands[0];
      Promises promises;
      promises.type = call.getOperand(bundle.Begin)->getType();
      promises.restricts = promises.noundef = true;
      if (tag == "nonnull") {
        promises.nonnull = true;
      } else if (tag == "align") {
        promises.align = run.number(*operands[1]);
        if (!llvm::isPowerOf2_64(promises.align))
          throw Stop{Ending::Undecided, reason};
        if (operands.size() > 2)
          value.front().bits -= run.number(*operands[2]);
      } else if (tag == "dereferenceable") {
        promises.dereferenceable = run.number(*operands[1]);
      } else if (tag == "separate_storage") {
        if (run.memory.objectOf(run.settle(value.front(), reason)) ==
            run.memory.objectOf(run.settle(operands[1]->front(), reason)))
          throw Stop{Ending::Undefined, reason};
      } else if (tag != "noundef") {
        // It may say anything of its operands, from which a pass may conclude anything of them.
        for (unsigned i = bundle.Begin; i < bundle.End; ++i)
          if (llvm::isa<llvm::Instruction, llvm::Argument>(call.getOperand(i)))
            run.doubt(const_cast<Value&>(*step.detail->operands[i]), Doubt::Assumption);
        run.noteStandIn(Doubt::Assumption, run.covers);
        continue;
      }
      // LangRef does not say that every bundle is undefined on poison, so that is no accusation.
      if (run.covers || tag == "noundef" || value.front().isExact())
        run.keep(value, promises);
    }
  }

  bool intrinsic(llvm::Intrinsic::ID id) {
    using namespace llvm::Intrinsic;
    if (const auto* memory = llvm::dyn_cast<llvm::MemIntrinsic>(&call);
        memory && memory->isVolatile() && run.number(arguments[2]) != 0)
      for (const Value& pointer :
           arguments.take_front(llvm::isa<llvm::MemTransferInst>(call) ? 2 : 1))
        if (const Object* object = run.target(pointer.front()))
          noteLooseAccess(run, *object, true);
    switch (id) {
    case llvm::Intrinsic::memcpy:
    case memcpy_inline:
    case memcpy_element_unordered_atomic:
      copyBytes(*this, false);
      return true;
    case llvm::Intrinsic::memmove:
    case memmove_element_unordered_atomic:
      copyBytes(*this, true);
      return true;
    case llvm::Intrinsic::memset:
    case memset_inline:
    case memset_element_unordered_atomic:
      setBytes(*this);
      return true;
    case experimental_memset_pattern: {
      const Shape shape(*call.getArgOperand(1)->getType(), run.layout);
      const std::uint64_t stride = allocSize(*call.getArgOperand(1)->getType(), run.layout);
      Lane pointer = arguments[0].front();
      for (std::uint64_t left = run.number(arguments[2]); left != 0;
           --left, pointer.bits += stride) {
        run.spend(1);
        accesses.write(accesses.locate(pointer, shape.size, 1, true), shape.fields, arguments[1]);
      }
      return true;
    }
    case llvm::Intrinsic::assume:
      assume();
      return true;
    case experimental_noalias_scope_decl:
      if (run.audit)
        run.audit->declareScopes(*llvm::cast<llvm::NoAliasScopeDeclInst>(call).getScopeList());
      return true;
    case invariant_start:
      if (const std::uint64_t size = run.number(arguments[0]); run.covers)
        accesses.locate(arguments[1].front(), size > 1 << 16 ? 1 : size, 1, false);
      return true;
    case threadlocal_address:
    case launder_invariant_group:
    case strip_invariant_group:
    case ptr_annotation:
    case annotation:
    case preserve_static_offset:
      step.result = arguments[0];
      return true;
    case stacksave:
      setWord(step.result.front(), stack.height() + 1, run.lowered ? run.memory.nowhere() : 0);
      return true;
    case stackrestore:
      stack.popTo(run.number(arguments[0]) - 1);
      return true;
    case vastart:
      startArguments(*this);
      return true;
    case vacopy:
      copyArguments(*this);
      return true;
    case invariant_end:
    case vaend:
      return true;
    case load_relative:
      loadRelative();
      return true;
    default:
      return false;
    }
  }

  void loadRelative() {
    Lane entry = arguments[0].front();
    entry.bits += run.settle(arguments[1].front(), "an offset that is poison")
                      .bits.sextOrTrunc(entry.width());
    Value distance;
    accesses.read(accesses.locate(entry, 4, 1, false),
                  fieldOf(*llvm::Type::getInt32Ty(call.getContext()), run.layout), nullptr,
                  distance);
    const Lane settled = run.settle(distance.front(), "an offset that is poison");
    step.result.front() = Lane(arguments[0].front().bits + settled.bits.sextOrTrunc(entry.width()));
  }

  /// The original leaves for its runtime, and so must the result. A pass may make it leave earlier.
  void deoptimize() {
    const Script::Reply* next = run.nextReply();
    if (!run.covers && (next == nullptr || next->key != deoptimization))
      throw Stop{Ending::Undecided, "a deoptimization"};
    run.record({.key = deoptimization, .callee = callee, .understood = true, .noReturn = true},
               true);
    throw Stop{Ending::Halted, "a deoptimization"};
  }

  bool control(llvm::Intrinsic::ID id) {
    using namespace llvm::Intrinsic;
    switch (id) {
    // The cage's guard is zero, and only the back end's own code reads the copy.
    case stackguard:
    case stackprotector:
      if (run.native && id == stackguard)
        step.result = {Lane(llvm::APInt(run.layout.getPointerSizeInBits(), 0))};
      else if (run.native)
        accesses.fill(accesses.locate(arguments[1].front(), run.layout.getPointerSize(), 1, true),
                      Byte{}, run.layout.getPointerSize());
      return run.native;
    case eh_typeid_for:
      setWord(step.result.front(), selectorOf(run, call, arguments[0].front()));
      return true;
    // The tables that a type may have are those of the module, and no buffer of an input.
    case type_test:
    case public_type_test:
    case type_checked_load:
    case type_checked_load_relative:
      if (const Object* table = run.memory.objectOf(arguments[0].front());
          table == nullptr || table->symbol == nullptr)
        throw Stop{Ending::Unsupported, "a test of an unknown table's type"};
      return false;
    case experimental_guard:
      if (!run.settle(arguments[0].front(), "a guard on poison").bits.isZero())
        return true;
      [[fallthrough]];
    case experimental_deoptimize:
      deoptimize();
      return true;
    // Its other outcome mostly leads to a deoptimization, which proves nothing.
    case experimental_widenable_condition:
      setWord(step.result.front(), 1);
      break;
    case set_loop_iterations:
    case test_set_loop_iterations: {
      const std::uint64_t count = run.number(arguments[0]);
      if (count != 0 || id == set_loop_iterations)
        run.loopCounters.push_back(count);
      if (id == test_set_loop_iterations)
        setWord(step.result.front(), count != 0 ? 1 : 0);
      return true;
    }
    // A loop that was left early leaves its counter behind, so this may be another loop's.
    case loop_decrement: {
      if (run.loopCounters.empty())
        return false;
      const bool more = (run.loopCounters.back() -= run.number(arguments[0])) != 0;
      if (!more)
        run.loopCounters.pop_back();
      setWord(step.result.front(), more ? 1 : 0);
      break;
    }
    default:
      return false;
    }
    run.doubt(step.result, Doubt::Intrinsic);
    return true;
  }

  /// The loads and stores of which targets build atomics. With one thread, every store succeeds.
  bool exclusive(llvm::StringRef name) {
    const auto is = [&](std::initializer_list<llvm::StringRef> names) {
      return llvm::is_contained(names, name);
    };
    if (is({"arm.dmb", "arm.clrex", "aarch64.clrex", "ppc.sync", "ppc.lwsync", "ppc.isync",
            "ppc.cfence"}))
      return true;
    const bool pair = is({"arm.ldrexd", "arm.ldaexd", "aarch64.ldxp", "aarch64.ldaxp", "arm.strexd",
                          "arm.stlexd", "aarch64.stxp", "aarch64.stlxp"});
    if (!pair && !is({"arm.ldrex", "arm.ldaex", "aarch64.ldxr", "aarch64.ldaxr", "arm.strex",
                      "arm.stlex", "aarch64.stxr", "aarch64.stlxr"}))
      return false;
    const unsigned last = arguments.size() - 1;
    llvm::Type* type = call.getParamElementType(last);
    if (pair)
      type = llvm::ArrayType::get(
          last == 0 ? call.getType()->getContainedType(0) : call.getArgOperand(0)->getType(), 2);
    if (!pair && !type->isIntegerTy())
      return false;
    const Shape shape(*type, run.layout);
    const Location location =
        accesses.locate(arguments[last].front(), shape.size,
                        name.starts_with("aarch64") ? shape.size : 1, last != 0);
    noteLooseAccess(run, *location.object, false);
    Value value;
    if (last == 0)
      accesses.read(location, shape.fields, nullptr, value);
    for (const Value& part : arguments.drop_back())
      value.push_back(part.front());
    for (Lane& lane : value) {
      const unsigned width = last == 0 ? step.result.front().width() : shape.fields.front().width;
      lane.bits = lane.bits.zextOrTrunc(width);
      lane.free = lane.free.zextOrTrunc(width);
      lane.undef &= !lane.free.isZero();
    }
    if (last == 0) {
      step.result = std::move(value);
    } else {
      accesses.write(location, shape.fields, value);
      setWord(step.result.front(), 0);
    }
    return true;
  }

  Stack& stack;
};

} // namespace

void copyBytes(const BodilessCall& call, bool mayOverlap) {
  const std::uint64_t size = call.run.number(call.arguments[2]);
  if (size == 0)
    return;
  const auto& promises = call.step.detail->contract.parameters;
  const Location from = call.accesses.locate(call.arguments[1][0], size, promises[1].align, false);
  const Location to = call.accesses.locate(call.arguments[0][0], size, promises[0].align, true);
  if (!mayOverlap && from.object == to.object && from.offset != to.offset &&
      static_cast<std::uint64_t>(std::abs(from.offset - to.offset)) < size)
    throw Stop{Ending::Undefined, "a memcpy between ranges that overlap"};
  call.accesses.copy(to, from, size);
}

void setBytes(const BodilessCall& call) {
  const std::uint64_t size = call.run.number(call.arguments[2]);
  if (size == 0)
    return;
  Lane value = call.arguments[1].front();
  value.bits = value.bits.trunc(8);
  value.free = value.free.trunc(8);
  Byte byte;
  call.run.codec.encode({.scalar = llvm::Type::getInt8Ty(call.call.getContext()), .width = 8},
                        value, byte);
  const std::uint64_t align = call.step.detail->contract.parameters[0].align;
  call.accesses.fill(call.accesses.locate(call.arguments[0][0], size, align, true), byte, size);
}

bool callIntrinsic(const BodilessCall& call, Stack& stack) {
  const llvm::Intrinsic::ID id = call.call.getIntrinsicID();
  Builtin builtin{call, stack};
  if (builtin.intrinsic(id) || builtin.control(id) || callKernelIntrinsic(call) ||
      callBufferIntrinsic(call))
    return true;
  const llvm::StringRef name = llvm::Intrinsic::getBaseName(id).split('.').second;
  const langref::Row* row = langref::find(langref::Kind::Intrinsic, name);
  return row != nullptr ? row->treatment == langref::Treatment::Ignored : builtin.exclusive(name);
}

} // namespace irstep::check
