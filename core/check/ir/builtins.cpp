// The intrinsics and library functions that work on memory.

#include "core/check/ir/bodiless_calls.h"

#include <llvm/IR/IntrinsicInst.h>

namespace irstep::check {
namespace {

using llvm::Attribute;

/// Which arguments of an allocation function mean what.
struct Allocator {
  std::optional<unsigned> size;
  std::optional<unsigned> count;
  std::optional<unsigned> align;
  std::optional<unsigned> freed;
  bool zeroed = false;
};

Allocator allocatorNamed(llvm::StringRef name) {
  if (name == "malloc")
    return {.size = 0};
  if (name == "calloc")
    return {.size = 0, .count = 1, .zeroed = true};
  if (name == "realloc")
    return {.size = 1, .freed = 0};
  if (name == "aligned_alloc" || name == "memalign")
    return {.size = 1, .align = 0};
  if (name == "free" || name.starts_with("_Zdl") || name.starts_with("_Zda"))
    return {.freed = 0};
  if (name.starts_with("_Znw") || name.starts_with("_Zna"))
    return {.size = 0, .align = name.contains("align_val_t") ? std::optional(1U) : std::nullopt};
  return {};
}

Allocator allocatorByAttributes(const llvm::CallBase& call, const llvm::Function& callee) {
  const auto find = [&](Attribute::AttrKind kind) {
    return call.getAttributes().hasFnAttr(kind) ? call.getAttributes().getFnAttr(kind)
                                                : callee.getFnAttribute(kind);
  };
  Allocator allocator;
  const Attribute kind = find(Attribute::AllocKind);
  if (!kind.isValid())
    return allocator;
  allocator.zeroed =
      (kind.getAllocKind() & llvm::AllocFnKind::Zeroed) != llvm::AllocFnKind::Unknown;
  if (const Attribute size = find(Attribute::AllocSize); size.isValid())
    std::tie(allocator.size, allocator.count) = size.getAllocSizeArgs();
  for (unsigned i = 0; i < callee.arg_size(); ++i) {
    if (callee.hasParamAttribute(i, Attribute::AllocAlign))
      allocator.align = i;
    if (callee.hasParamAttribute(i, Attribute::AllocatedPointer))
      allocator.freed = i;
  }
  return allocator;
}

/// Whether a call takes pointers and integers as `kinds` lists them, and gives what it starts with.
bool hasSignature(const llvm::CallBase& call, llvm::StringRef kinds) {
  const auto is = [](const llvm::Value& value, char kind) {
    return kind == 'p' ? value.getType()->isPointerTy() : value.getType()->isIntegerTy();
  };
  bool fits = call.arg_size() + 1 == kinds.size() && is(call, kinds.front());
  for (unsigned i = 0; fits && i < call.arg_size(); ++i)
    fits = is(*call.getArgOperand(i), kinds[i + 1]);
  return fits;
}

struct Builtin : BodilessCall {
  std::uint64_t argumentAlign(unsigned index) const {
    return step.detail->contract.parameters[index].align;
  }

  void transfer(bool mayOverlap) {
    const std::uint64_t size = run.number(arguments[2]);
    if (size == 0)
      return;
    const Location from = accesses.locate(arguments[1].front(), size, argumentAlign(1), false);
    const Location to = accesses.locate(arguments[0].front(), size, argumentAlign(0), true);
    if (!mayOverlap && from.object == to.object && from.offset != to.offset &&
        static_cast<std::uint64_t>(std::abs(from.offset - to.offset)) < size)
      throw Stop{Ending::Undefined, "a memcpy between ranges that overlap"};
    accesses.copy(to, from, size);
  }

  void set() {
    const std::uint64_t size = run.number(arguments[2]);
    if (size == 0)
      return;
    Lane value = arguments[1].front();
    value.bits = value.bits.trunc(8);
    value.free = value.free.trunc(8);
    Byte byte;
    run.codec.encode({.scalar = llvm::Type::getInt8Ty(call.getContext()), .width = 8}, value, byte);
    accesses.fill(accesses.locate(arguments[0].front(), size, argumentAlign(0), true), byte, size);
  }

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
        memory && memory->isVolatile() && run.covers)
      for (const Value& pointer :
           arguments.take_front(llvm::isa<llvm::MemTransferInst>(call) ? 2 : 1))
        if (const Object* object = run.memory.objectOf(pointer.front()))
          run.seen.script.volatileCopies.insert(object->provenance);
    switch (id) {
    case llvm::Intrinsic::memcpy:
    case memcpy_inline:
    case llvm::Intrinsic::memmove:
      transfer(id == llvm::Intrinsic::memmove);
      return true;
    case llvm::Intrinsic::memset:
    case memset_inline:
      set();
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
      step.result = arguments[0];
      return true;
    case stacksave:
      setWord(step.result.front(), stack.height() + 1);
      return true;
    case stackrestore:
      stack.popTo(run.number(arguments[0]) - 1);
      return true;
    case invariant_end:
    case donothing:
    case sideeffect:
    case pseudoprobe:
    case prefetch:
    case var_annotation:
    case fake_use:
    case experimental_convergence_entry:
    case experimental_convergence_anchor:
    case experimental_convergence_loop:
      return true;
    case vastart:
    case vacopy:
      throw Stop{Ending::Unsupported, "variable arguments"};
    default:
      return false;
    }
  }

  void free(const Lane& pointer) {
    const Lane address = run.settle(pointer, "a free of poison");
    if (address.bits.isZero())
      return;
    Object* object = run.memory.objectOf(address);
    if (object == nullptr || !object->alive || object->offsetOf(address) != 0 ||
        (object->kind != Object::Kind::Heap && object->kind != Object::Kind::Buffer))
      throw Stop{Ending::Undefined, "a free of what is not allocated"};
    // LLVM takes a dereferenceable argument to stay so until the function returns.
    if (object->pinned && object->kind == Object::Kind::Buffer)
      object->doubt |= Doubt::FreedDereferenceable;
    if (run.audit)
      run.audit->frees(*object, address.provenance);
    run.memory.release(*object);
  }

  bool allocation() {
    const Definition& definition = *callee->on(run.side);
    const Allocator allocator = definition.library
                                    ? allocatorNamed(callee->name)
                                    : allocatorByAttributes(call, *definition.function);
    const auto fits = [&](std::optional<unsigned> index, bool pointer) {
      return !index || (*index < call.arg_size() &&
                        (pointer ? call.getArgOperand(*index)->getType()->isPointerTy()
                                 : call.getArgOperand(*index)->getType()->isIntegerTy()));
    };
    if ((!allocator.size && !allocator.freed) || !fits(allocator.size, false) ||
        !fits(allocator.count, false) || !fits(allocator.align, false) ||
        !fits(allocator.freed, true) ||
        !(allocator.size ? call.getType()->isPointerTy() : call.getType()->isVoidTy()))
      return false;
    if (allocator.size) {
      const std::uint64_t size =
          llvm::SaturatingMultiply(run.number(arguments[*allocator.size]),
                                   allocator.count ? run.number(arguments[*allocator.count]) : 1);
      const std::uint64_t align = allocator.align ? run.number(arguments[*allocator.align]) : 16;
      if (!llvm::isPowerOf2_64(align) || align > 1 << 20 || step.result.front().width() < 32)
        throw Stop{Ending::Unsupported, "an allocation that would fail"};
      Object& object = run.memory.allocate(
          Object::Kind::Heap, size, std::max(align, step.detail->contract.result.align), &call);
      object.zeroed = allocator.zeroed;
      setWord(step.result.front(), object.address, object.provenance);
      Object* old = allocator.freed ? run.memory.objectOf(run.settle(
                                          arguments[*allocator.freed].front(), "a free of poison"))
                                    : nullptr;
      if (old != nullptr && old->alive) {
        run.stretch(*old, 0, std::min<std::uint64_t>(size, 256));
        accesses.copy({&object, 0}, {old, 0}, std::min<std::uint64_t>(size, old->end));
      }
    }
    if (allocator.freed)
      free(arguments[*allocator.freed].front());
    return true;
  }

  std::uint8_t character(const Lane& pointer, std::uint64_t index) {
    Lane address = pointer;
    address.bits += index;
    run.spend(2);
    Value value;
    accesses.read(accesses.locate(address, 1, 1, false),
                  Field{.scalar = llvm::Type::getInt8Ty(call.getContext()), .width = 8}, nullptr,
                  value);
    if (!value.front().isExact())
      throw Stop{Ending::Undecided, "a string that is not settled"};
    run.turnOn(value.front());
    return wordOf(value.front());
  }

  bool stringFunction(llvm::StringRef name) {
    const auto is = [&](llvm::StringRef known, llvm::StringRef kinds) {
      return name == known && hasSignature(call, kinds);
    };
    if (is("memcpy", "pppi") || is("memmove", "pppi") || is("memset", "ppii")) {
      if (name == "memset")
        set();
      else
        transfer(name == "memmove");
      step.result = arguments[0];
      return true;
    }
    const std::uint64_t endless = ~std::uint64_t{0};
    if (is("strlen", "ip") || is("strnlen", "ipi")) {
      const std::uint64_t limit = name == "strnlen" ? run.number(arguments[1]) : endless;
      std::uint64_t length = 0;
      while (length < limit && character(arguments[0].front(), length) != 0)
        ++length;
      setWord(step.result.front(), length);
      return true;
    }
    if (is("strchr", "ppi") || is("memchr", "ppii")) {
      const bool string = name == "strchr";
      const std::uint64_t limit = string ? endless : run.number(arguments[2]);
      const std::uint8_t wanted = run.number(arguments[1]);
      const Lane& start = arguments[0].front();
      setWord(step.result.front(), 0);
      for (std::uint64_t i = 0; i < limit; ++i) {
        const std::uint8_t found = character(start, i);
        if (found == wanted)
          setWord(step.result.front(), wordOf(start) + i, start.provenance);
        if (found == wanted || (string && found == 0))
          break;
      }
      return true;
    }
    const bool blocks = is("memcmp", "ippi") || is("bcmp", "ippi");
    if (!blocks && !is("strcmp", "ipp") && !is("strncmp", "ippi"))
      return false;
    const std::uint64_t limit = name == "strcmp" ? endless : run.number(arguments[2]);
    if (blocks && limit != 0)
      for (const Value& block : arguments.take_front(2))
        accesses.locate(block.front(), limit, 1, false);
    int difference = 0;
    for (std::uint64_t i = 0; i < limit && difference == 0; ++i) {
      const std::uint8_t left = character(arguments[0].front(), i);
      const std::uint8_t right = character(arguments[1].front(), i);
      run.coverage.compared.push_back({left, right, 8});
      difference = left - right;
      if (!blocks && left == 0)
        break;
    }
    // Only the sign is specified, and for bcmp not even that. Variants find code that relies on
    // more.
    const int variant = static_cast<int>(run.request.setup.variant);
    const int scale = name == "bcmp" && variant % 2 != 0 ? -1 - variant : 1 + variant;
    setWord(step.result.front(), static_cast<std::int64_t>(difference) * scale);
    return true;
  }

  Stack& stack;
};

} // namespace

bool callBuiltin(const BodilessCall& call, Stack& stack) {
  Builtin builtin{call, stack};
  if (const llvm::Intrinsic::ID id = call.call.getIntrinsicID())
    return builtin.intrinsic(id) || callKernelIntrinsic(call);
  return call.callee != nullptr &&
         (builtin.allocation() ||
          (call.callee->on(call.run.side)->library && builtin.stringFunction(call.callee->name)));
}

} // namespace irstep::check
