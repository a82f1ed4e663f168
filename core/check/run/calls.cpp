// Entering and leaving functions.

#include "core/check/run/machine.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/xxhash.h>

namespace irstep::check {
namespace {

using llvm::Attribute;

/// The result gets more room, since a pass may turn a loop's work into calls.
constexpr unsigned deepestOriginal = 100;
constexpr unsigned deepestResult = 400;

bool isAllocaOf(const Object* object, const llvm::CallBase& site) {
  const auto* alloca =
      object != nullptr ? llvm::dyn_cast_or_null<llvm::AllocaInst>(object->creator) : nullptr;
  return alloca != nullptr && alloca->getFunction() == site.getFunction();
}

bool isMasked(llvm::Intrinsic::ID id) {
  using namespace llvm::Intrinsic;
  return id == masked_load || id == masked_store || id == masked_gather || id == masked_scatter ||
         id == masked_expandload || id == masked_compressstore;
}

} // namespace

void Machine::start(const Symbol& entry) {
  const Definition& definition = *entry.on(options_.setup.side);
  const llvm::Function& function = *definition.function;
  llvm::SmallVector<Value, 4> arguments;
  for (const llvm::Argument& argument : function.args()) {
    if (!isModelled(*argument.getType()))
      throw Stop{Ending::Unsupported, "a type that is not modelled"};
    const unsigned index = argument.getArgNo();
    Value& value = arguments.emplace_back();
    for (llvm::Type* scalar : laneTypes(*argument.getType()))
      value.push_back(world_.draw(Place::ofArgument(index, value.size()), *scalar,
                                  &definition.contract.parameters[index], true));
    if (covers() && argument.getType()->isPointerTy() && value.front().provenance != 0) {
      Buffer& buffer = world_.buffer(value.front().provenance);
      buffer.exclusive |= argument.hasNoAliasAttr() || argument.hasStructRetAttr() ||
                          argument.hasAttribute(Attribute::DeadOnUnwind);
      buffer.disposable |= argument.hasAttribute(Attribute::DeadOnReturn);
      buffer.exclusive |= buffer.disposable || argument.hasByValAttr();
    }
  }
  callBody(entry, nullptr, arguments, result_);
}

void Machine::copyByValue(const llvm::Argument& parameter, Lane& pointer) {
  llvm::Type& type = *parameter.getParamByValType();
  const std::uint64_t size = allocSize(type, program_.layout());
  const llvm::Align align =
      parameter.getParamAlign().value_or(program_.layout().getPrefTypeAlign(&type));
  const Location from = locate(pointer, size, 1, false);
  Object& object = memory_.allocate(Object::Kind::Stack, size, align.value(), &parameter);
  stack_.push_back(&object);
  copy({&object, 0}, from, size);
  setWord(pointer, object.address, object.provenance);
}

void Machine::popStack(std::size_t height) {
  for (; stack_.size() > height; stack_.pop_back())
    memory_.release(*stack_.back());
}

void Machine::callBody(const Symbol& symbol, const llvm::CallBase* site, Arguments arguments,
                       Value& result) {
  Definition& definition = *symbol.on(options_.setup.side);
  const llvm::Function& function = *definition.function;
  if (depth_ == (covers() ? deepestOriginal : deepestResult))
    throw Stop{Ending::Unsupported, "deep recursion"};
  if (function.isPresplitCoroutine() || function.hasFnAttribute(Attribute::Naked))
    throw Stop{Ending::Unsupported, "a coroutine or a naked function"};
  if (symbol.changed() && !ran(symbol))
    changedRun_.push_back(&symbol);
  spend(8);
  const std::size_t height = stack_.size();
  const std::uint32_t firstOwn = memory_.nextProvenance();
  for (const llvm::Argument& parameter : function.args()) {
    Value& value = arguments[parameter.getArgNo()];
    if (parameter.hasByValAttr())
      copyByValue(parameter, value.front());
    keep(value, definition.contract.parameters[parameter.getArgNo()]);
  }
  if (audit_)
    audit_->enter(function, site, arguments, firstOwn);

  // A function has one set of values, which a call within a call of it has to put back.
  Code& code = program_.codeOf(definition);
  std::vector<Value> outer;
  if (code.active != 0) {
    spend(code.steps.size() / 2);
    outer = code.arguments;
    for (const Step& step : code.steps)
      outer.push_back(step.result);
  }
  std::copy_n(arguments.begin(), code.arguments.size(), code.arguments.begin());
  Value returned;
  {
    ++code.active;
    ++depth_;
    const llvm::scope_exit leave([&] {
      --code.active;
      --depth_;
    });
    execute(code, returned);
  }
  for (std::size_t i = 0; i < outer.size(); ++i)
    if (const std::size_t count = code.arguments.size(); !outer[i].empty())
      (i < count ? code.arguments[i] : code.steps[i - count].result) = std::move(outer[i]);

  keep(returned, definition.contract.result);
  finishCall(function, arguments, returned);
  popStack(height);
  result = std::move(returned);
}

void Machine::finishCall(const llvm::Function& function, llvm::ArrayRef<Value> arguments,
                         const Value& result) {
  if (function.doesNotReturn())
    throw Stop{Ending::Undefined, "a return from a noreturn function"};
  if (audit_)
    audit_->leave(result);
  for (const llvm::Argument& parameter : function.args()) {
    const Value& value = arguments[parameter.getArgNo()];
    if (parameter.hasReturnedAttr() && value.size() == 1 && result.size() == 1 &&
        value.front().isExact() && result.front().isExact() &&
        !llvm::APInt::isSameValue(value.front().bits, result.front().bits))
      throw Stop{Ending::Undefined, "a result that is not the returned argument"};
    if (!covers() || depth_ == 0 || !parameter.hasAttribute(Attribute::DeadOnReturn))
      continue;
    Object* object = value.front().isExact() ? memory_.objectOf(value.front()) : nullptr;
    if (object != nullptr && object->alive && !object->constant) {
      Byte dead = Byte::undef();
      dead.marks |= Byte::MaybePoison;
      fill({object, object->begin}, dead, object->end - object->begin);
    }
  }
}

void Machine::call(Step& step) {
  const auto& site = llvm::cast<llvm::CallBase>(*step.instruction);
  Detail& detail = *step.detail;
  const llvm::Intrinsic::ID id = site.getIntrinsicID();
  if (id == llvm::Intrinsic::lifetime_start || id == llvm::Intrinsic::lifetime_end) {
    lifetime(step.first->front(), id == llvm::Intrinsic::lifetime_start);
    return;
  }
  const Symbol* symbol = nullptr;
  std::uint64_t key = 0;
  if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(site.getCalledOperand())) {
    key = llvm::xxh3_64bits(assembly->getAsmString());
  } else {
    const Lane target = settle(detail.operands.back()->front(), "a call of poison");
    const Object* object = memory_.objectOf(target);
    if (object == nullptr || (object->kind != Object::Kind::Buffer &&
                              (object->kind != Object::Kind::Function || object->offsetOf(target))))
      throw Stop{Ending::Undefined, "a call of what is no function"};
    symbol = object->symbol;
    key = symbol != nullptr ? symbol->key : mix(wordOf(target), 3);
  }
  const Definition* callee = symbol != nullptr ? symbol->on(options_.setup.side) : nullptr;
  if (callee != nullptr && callee->function->getFunctionType() != site.getFunctionType())
    throw Stop{Ending::Unsupported, "a call with the wrong signature"};
  const bool hasBody = callee != nullptr && callee->hasBody();
  if (hasBody && callee->function->getCallingConv() != site.getCallingConv())
    throw Stop{Ending::Unsupported, "a call with the wrong calling convention"};

  // LLVM adds attributes to the library functions it knows, from knowledge that we may lack.
  const bool trusted = !covers() && callee != nullptr && callee->library;
  llvm::SmallVector<Value, 4> arguments;
  for (unsigned i = 0; i < site.arg_size(); ++i) {
    Value& value = arguments.emplace_back(*detail.operands[i]);
    if (trusted || isMasked(id))
      continue;
    keep(value, detail.contract.parameters[i]);
    if (callee != nullptr && !hasBody && i < callee->contract.parameters.size())
      keep(value, callee->contract.parameters[i]);
  }
  fuel_ -= 2 + arguments.size();
  if (audit_ && covers() && site.isTailCall() &&
      llvm::any_of(site.args(), [&](const llvm::Use& use) {
        const Value& value = arguments[use.getOperandNo()];
        return !value.empty() && !site.isByValArgument(use.getOperandNo()) &&
               isAllocaOf(memory_.known(value.front().provenance), site);
      }))
    throw Stop{Ending::Undefined, "a tail call that is given the caller's stack"};

  if (hasBody) {
    if (callee->library)
      doubt_ = "a library function that the module defines";
    callBody(*symbol, &site, arguments, step.result);
    current_ = &step;
  } else if (detail.operation) {
    const auto operands = llvm::to_vector_of<const Value*, 4>(llvm::make_pointer_range(arguments));
    detail.operation->run(Operands(operands).take_front(detail.operation->operandCount()),
                          step.result, options_.chooser);
    fuel_ -= 4 * step.result.size();
  } else if (isMasked(id)) {
    maskedAccess(step, id);
  } else if (id != llvm::Intrinsic::not_intrinsic
                 ? !intrinsic(step, id, arguments)
                 : callee == nullptr ||
                       !(allocation(step, *symbol, arguments) ||
                         (callee->library && stringFunction(step, symbol->name, arguments)))) {
    callUnknown(step, symbol, key, arguments);
  }

  if (site.hasFnAttr(Attribute::NoReturn) && hasBody)
    throw Stop{Ending::Undefined, "a return from a noreturn function"};
  if (!detail.operation && llvm::isa<llvm::FPMathOperator>(site) && site.getFastMathFlags().any())
    applyFastMath(step.result, *site.getType(), site.getFastMathFlags(), options_.chooser);
  if (trusted && !detail.operation)
    return;
  if (callee != nullptr && !hasBody)
    keep(step.result, callee->contract.result);
  keep(step.result, detail.contract.result);
}

} // namespace irstep::check
