// The intrinsics and library functions that work on memory.

#include "core/check/run/machine.h"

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

std::uint64_t alignmentOf(const Step& step, unsigned argument) {
  return step.detail->contract.parameters[argument].align;
}

} // namespace

void Machine::transfer(const Step& step, Arguments arguments, bool mayOverlap) {
  const std::uint64_t size = number(arguments[2]);
  if (size == 0)
    return;
  const Location from = locate(arguments[1].front(), size, alignmentOf(step, 1), false);
  const Location to = locate(arguments[0].front(), size, alignmentOf(step, 0), true);
  if (!mayOverlap && from.object == to.object && from.offset != to.offset &&
      static_cast<std::uint64_t>(std::abs(from.offset - to.offset)) < size)
    throw Stop{Ending::Undefined, "a memcpy between ranges that overlap"};
  copy(to, from, size);
}

void Machine::set(const Step& step, Arguments arguments) {
  const std::uint64_t size = number(arguments[2]);
  if (size == 0)
    return;
  Lane value = arguments[1].front();
  value.bits = value.bits.trunc(8);
  value.free = value.free.trunc(8);
  Byte byte;
  codec_.encode({.scalar = llvm::Type::getInt8Ty(program_.context()), .width = 8}, value, byte);
  fill(locate(arguments[0].front(), size, alignmentOf(step, 0), true), byte, size);
}

void Machine::lifetime(const Lane& pointer, bool starts) {
  Object* object = pointer.isExact() ? memory_.known(pointer.provenance) : nullptr;
  if (object == nullptr || object->kind != Object::Kind::Stack || object->freedIn != 0)
    return;
  if (object->alive)
    memory_.wipe(*object);
  object->alive = starts;
  if (audit_)
    audit_->forget(*object);
}

void Machine::assume(const Step& step) {
  const auto& call = llvm::cast<llvm::CallBase>(*step.instruction);
  const char* reason = "an assumption that is false";
  const Lane& condition = step.first->front();
  undefinedIf(isUndefOrPoison(condition, options_.chooser), reason);
  if (!condition.isExact() || condition.bits.isZero())
    undefinedIf(condition.isExact() ? Certainty::Yes : Certainty::Maybe, reason);
  for (const llvm::CallBase::BundleOpInfo& bundle : call.bundle_op_infos()) {
    const Operands operands =
        Operands(step.detail->operands).slice(bundle.Begin, bundle.End - bundle.Begin);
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
      promises.align = number(*operands[1]);
      if (!llvm::isPowerOf2_64(promises.align))
        throw Stop{Ending::Undecided, reason};
      if (operands.size() > 2)
        value.front().bits -= number(*operands[2]);
    } else if (tag == "dereferenceable") {
      promises.dereferenceable = number(*operands[1]);
    } else if (tag == "separate_storage") {
      if (memory_.objectOf(settle(value.front(), reason)) ==
          memory_.objectOf(settle(operands[1]->front(), reason)))
        throw Stop{Ending::Undefined, reason};
    } else if (tag != "noundef") {
      doubt_ = "an assumption that is not modelled";
      continue;
    }
    // LangRef does not say that every bundle is undefined on poison, so that is no accusation.
    if (covers() || tag == "noundef" || value.front().isExact())
      keep(value, promises);
  }
}

bool Machine::intrinsic(Step& step, llvm::Intrinsic::ID id, Arguments arguments) {
  using namespace llvm::Intrinsic;
  const auto& call = llvm::cast<llvm::CallBase>(*step.instruction);
  if (const auto* memory = llvm::dyn_cast<llvm::MemIntrinsic>(&call);
      memory && memory->isVolatile())
    doubt_ = "a volatile copy";
  switch (id) {
  case llvm::Intrinsic::memcpy:
  case memcpy_inline:
  case llvm::Intrinsic::memmove:
    transfer(step, arguments, id == llvm::Intrinsic::memmove);
    return true;
  case llvm::Intrinsic::memset:
  case memset_inline:
    set(step, arguments);
    return true;
  case experimental_memset_pattern: {
    const Shape shape(*call.getArgOperand(1)->getType(), program_.layout());
    const std::uint64_t stride = allocSize(*call.getArgOperand(1)->getType(), program_.layout());
    Lane pointer = arguments[0].front();
    for (std::uint64_t left = number(arguments[2]); left != 0; --left, pointer.bits += stride) {
      spend(1);
      write(locate(pointer, shape.size, 1, true), shape.fields, arguments[1]);
    }
    return true;
  }
  case llvm::Intrinsic::assume:
    assume(step);
    return true;
  case experimental_noalias_scope_decl:
    if (audit_)
      audit_->declareScopes(*llvm::cast<llvm::NoAliasScopeDeclInst>(call).getScopeList());
    return true;
  case invariant_start:
    if (const std::uint64_t size = number(arguments[0]); covers())
      locate(arguments[1].front(), size > 1 << 16 ? 1 : size, 1, false);
    return true;
  case threadlocal_address:
  case launder_invariant_group:
  case strip_invariant_group:
  case ptr_annotation:
  case annotation:
    step.result = arguments[0];
    return true;
  case stacksave:
    setWord(step.result.front(), stack_.size() + 1);
    return true;
  case stackrestore:
    popStack(number(arguments[0]) - 1);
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

void Machine::free(const Lane& pointer) {
  const Lane address = settle(pointer, "a free of poison");
  if (address.bits.isZero())
    return;
  Object* object = memory_.objectOf(address);
  if (object == nullptr || !object->alive || object->offsetOf(address) != 0 ||
      (object->kind != Object::Kind::Heap && object->kind != Object::Kind::Buffer))
    throw Stop{Ending::Undefined, "a free of what is not allocated"};
  // LLVM takes a dereferenceable argument to stay so until the function returns.
  if (object->pinned && object->kind == Object::Kind::Buffer)
    doubt_ = "a free of dereferenceable memory";
  if (audit_)
    audit_->frees(*object, address.provenance);
  memory_.release(*object);
}

bool Machine::allocation(Step& step, const Symbol& callee, Arguments arguments) {
  const auto& call = llvm::cast<llvm::CallBase>(*step.instruction);
  const Definition& definition = *callee.on(options_.setup.side);
  const Allocator allocator = definition.library
                                  ? allocatorNamed(callee.name)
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
        llvm::SaturatingMultiply(number(arguments[*allocator.size]),
                                 allocator.count ? number(arguments[*allocator.count]) : 1);
    const std::uint64_t align = allocator.align ? number(arguments[*allocator.align]) : 16;
    if (!llvm::isPowerOf2_64(align) || align > 1 << 20 || step.result.front().width() < 32)
      throw Stop{Ending::Unsupported, "an allocation that would fail"};
    Object& object = memory_.allocate(Object::Kind::Heap, size,
                                      std::max(align, step.detail->contract.result.align), &call);
    object.zeroed = allocator.zeroed;
    setWord(step.result.front(), object.address, object.provenance);
    Object* old =
        allocator.freed
            ? memory_.objectOf(settle(arguments[*allocator.freed].front(), "a free of poison"))
            : nullptr;
    if (old != nullptr && old->alive) {
      if (covers())
        memory_.stretch(*old, 0, std::min<std::uint64_t>(size, 256));
      copy({&object, 0}, {old, 0}, std::min<std::uint64_t>(size, old->end));
    }
  }
  if (allocator.freed)
    free(arguments[*allocator.freed].front());
  return true;
}

std::uint8_t Machine::character(const Lane& pointer, std::uint64_t index) {
  Lane address = pointer;
  address.bits += index;
  spend(2);
  Value value;
  read(locate(address, 1, 1, false),
       Field{.scalar = llvm::Type::getInt8Ty(program_.context()), .width = 8}, nullptr, value);
  if (!value.front().isExact())
    throw Stop{Ending::Undecided, "a string that is not settled"};
  return wordOf(value.front());
}

bool Machine::stringFunction(Step& step, llvm::StringRef name, Arguments arguments) {
  const auto& call = llvm::cast<llvm::CallBase>(*step.instruction);
  const auto is = [&](llvm::StringRef known, llvm::StringRef kinds) {
    return name == known && hasSignature(call, kinds);
  };
  if (is("memcpy", "pppi") || is("memmove", "pppi") || is("memset", "ppii")) {
    if (name == "memset")
      set(step, arguments);
    else
      transfer(step, arguments, name == "memmove");
    step.result = arguments[0];
    return true;
  }
  const std::uint64_t endless = ~std::uint64_t{0};
  if (is("strlen", "ip") || is("strnlen", "ipi")) {
    const std::uint64_t limit = name == "strnlen" ? number(arguments[1]) : endless;
    std::uint64_t length = 0;
    while (length < limit && character(arguments[0].front(), length) != 0)
      ++length;
    setWord(step.result.front(), length);
    return true;
  }
  if (is("strchr", "ppi") || is("memchr", "ppii")) {
    const bool string = name == "strchr";
    const std::uint64_t limit = string ? endless : number(arguments[2]);
    const std::uint8_t wanted = number(arguments[1]);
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
  const std::uint64_t limit = name == "strcmp" ? endless : number(arguments[2]);
  if (blocks && limit != 0)
    for (const Value& block : arguments.take_front(2))
      locate(block.front(), limit, 1, false);
  int difference = 0;
  for (std::uint64_t i = 0; i < limit && difference == 0; ++i) {
    const std::uint8_t left = character(arguments[0].front(), i);
    const std::uint8_t right = character(arguments[1].front(), i);
    coverage_.compared.push_back({left, right, 8});
    difference = left - right;
    if (!blocks && left == 0)
      break;
  }
  // Only the sign is specified, and for bcmp not even that. Variants find code that relies on more.
  const int variant = static_cast<int>(options_.setup.variant);
  const int scale = name == "bcmp" && variant % 2 != 0 ? -1 - variant : 1 + variant;
  setWord(step.result.front(), static_cast<std::int64_t>(difference) * scale);
  return true;
}

} // namespace irstep::check
