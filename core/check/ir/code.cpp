#include "core/check/ir/code.h"

#include "core/check/ir/constants.h"
#include "core/check/ir/crossings.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Operator.h>

namespace irstep::check {
namespace {

using llvm::Instruction;

Op unsupported(Step& step, const char* obstacle) {
  step.detail->obstacle = obstacle;
  return Op::Unsupported;
}

/// The width of an integer or a pointer that fits a word, or else 0.
unsigned wordWidth(const llvm::Type& type, const llvm::DataLayout& layout) {
  const unsigned width = type.isIntOrPtrTy() ? laneWidth(type, layout) : 0;
  return width <= 64 ? width : 0;
}

Op shortcutFor(unsigned opcode) {
  static constexpr std::pair<unsigned, Op> shortcuts[] = {
      {Instruction::Add, Op::Add},     {Instruction::Sub, Op::Sub},
      {Instruction::Mul, Op::Mul},     {Instruction::And, Op::And},
      {Instruction::Or, Op::Or},       {Instruction::Xor, Op::Xor},
      {Instruction::Shl, Op::Shl},     {Instruction::LShr, Op::LShr},
      {Instruction::AShr, Op::AShr},   {Instruction::ICmp, Op::Compare},
      {Instruction::Trunc, Op::Trunc}, {Instruction::ZExt, Op::ZExt},
      {Instruction::SExt, Op::SExt},   {Instruction::Select, Op::Select}};
  for (const auto& [known, op] : shortcuts)
    if (known == opcode)
      return op;
  return Op::Compute;
}

std::uint8_t flagsOf(const Instruction& instruction) {
  std::uint8_t flags = 0;
  if (llvm::isa<llvm::OverflowingBinaryOperator, llvm::TruncInst>(instruction))
    flags = (instruction.hasNoUnsignedWrap() ? Step::NoUnsignedWrap : 0) |
            (instruction.hasNoSignedWrap() ? Step::NoSignedWrap : 0);
  else if (instruction.hasPoisonGeneratingFlags())
    flags = Step::Strict;
  return flags;
}

bool hasNoValue(const llvm::Value& value) {
  const llvm::Type& type = *value.getType();
  return type.isLabelTy() || type.isMetadataTy() || type.isTokenTy() ||
         llvm::isa<llvm::InlineAsm>(value);
}

bool needsOtherVscale(const Instruction& instruction) {
  const llvm::Attribute range =
      instruction.getFunction()->getFnAttribute(llvm::Attribute::VScaleRange);
  if (!range.isValid() || (range.getVScaleRangeMin() <= assumedVscale &&
                           range.getVScaleRangeMax().value_or(assumedVscale) >= assumedVscale))
    return false;
  if (const auto* gep = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      gep != nullptr && gep->getSourceElementType()->isScalableTy())
    return true;
  if (const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
    return alloca->getAllocatedType()->isScalableTy();
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::vscale)
    return true;
  const auto isScalable = [](const llvm::Value* value) { return value->getType()->isScalableTy(); };
  return isScalable(&instruction) || llvm::any_of(instruction.operand_values(), isScalable);
}

} // namespace

Code::Code(const llvm::Function& function, Program& program)
    : function(function), arguments(function.arg_size()),
      steps(llvm::range_size(llvm::instructions(function))), program_(program) {
  for (const auto& [name, classes] : {std::pair("no-signed-zeros-fp-math", llvm::fcZero),
                                      {"no-nans-fp-math", llvm::fcNan},
                                      {"no-infs-fp-math", llvm::fcInf}})
    if (function.getFnAttribute(name).getValueAsString() == "true")
      looseClasses |= classes;
  for (const auto kind :
       {llvm::Attribute::PresplitCoroutine, llvm::Attribute::Naked, llvm::Attribute::NoReturn,
        llvm::Attribute::ByVal, llvm::Attribute::Returned, llvm::Attribute::DeadOnReturn})
    plain &= !function.getAttributes().hasAttrSomewhere(kind);
  steps_.reserve(steps.size());
  Step* step = steps.data();
  for (const Instruction& instruction : llvm::instructions(function)) {
    step->instruction = &instruction;
    steps_[&instruction] = step++;
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        call != nullptr && program.isAmdgcn()) {
      using namespace llvm::Intrinsic;
      const ID id = call->getIntrinsicID();
      mayWait_ |= id == not_intrinsic || crossesLanes(*call);
      wakesWave |= id == amdgcn_wwm || id == amdgcn_strict_wwm;
      wakesQuads |= id == amdgcn_wqm || id == amdgcn_strict_wqm;
    }
  }
}

const Convergence* Code::convergence() {
  if (mayWait_ && !convergence_)
    convergence_.emplace(function);
  return convergence_ ? &*convergence_ : nullptr;
}

llvm::ArrayRef<Value*> Code::liveAcross(Step& call) {
  std::optional<std::vector<Value*>>& live = call.detail->liveAcross;
  if (live)
    return *live;
  live.emplace();
  for (const llvm::Argument& argument : function.args())
    live->push_back(&arguments[argument.getArgNo()]);
  for (Step& step : steps) {
    const llvm::BasicBlock* block = step.instruction->getParent();
    if (&step != &call && llvm::any_of(step.instruction->users(), [&](const llvm::User* user) {
          const Step* reader = stepOf(*user);
          return llvm::isa<llvm::PHINode>(user) || reader->instruction->getParent() != block ||
                 (&step < &call && &call < reader);
        }))
      live->push_back(&step.result);
  }
  return *live;
}

const Value* Code::valueOf(const llvm::Value& value) {
  static const Value none;
  if (hasNoValue(value))
    return &none;
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(&value))
    return &arguments[argument->getArgNo()];
  if (const Step* step = stepOf(value))
    return &step->result;
  const Value*& known = known_[&value];
  if (known == nullptr)
    if (std::optional<Value> constant =
            evaluateConstant(llvm::cast<llvm::Constant>(value), program_.layout(), &program_))
      known = &constants_.emplace_back(std::move(*constant));
  return known;
}

void Code::decode(Step& step) {
  const Instruction& instruction = *step.instruction;
  step.detail = std::make_unique<Detail>();
  auto& operands = step.detail->operands;
  for (const llvm::Value* operand : instruction.operand_values())
    operands.push_back(valueOf(*operand));
  if (llvm::is_contained(operands, nullptr)) {
    step.op = unsupported(step, "a constant that is not modelled");
    return;
  }
  if (!hasNoValue(instruction)) {
    if (!isModelled(*instruction.getType())) {
      step.op = unsupported(step, "a type that is not modelled");
      return;
    }
    step.result = zeroValue(*instruction.getType(), program_.layout());
  }
  if (needsOtherVscale(instruction)) {
    step.op = unsupported(step, "a vscale that is not modelled");
    return;
  }
  step.doubted = program_.doubts(instruction);
  step.first = operands.empty() ? nullptr : operands[0];
  step.second = operands.size() < 2 ? nullptr : operands[1];
  if (instruction.isTerminator())
    for (unsigned i = 0; i < instruction.getNumSuccessors(); ++i)
      step.detail->edges.emplace_back().block = instruction.getSuccessor(i);
  step.op = classify(step);
}

Op Code::classify(Step& step) {
  const Instruction& instruction = *step.instruction;
  switch (instruction.getOpcode()) {
  case Instruction::Load: {
    const auto& load = llvm::cast<llvm::LoadInst>(instruction);
    Promises& promises = step.detail->contract.result;
    promises.addMetadata(load);
    if (promises.restricts || promises.noundef)
      step.flags |= Step::Promised;
    return decodeAccess(step, *load.getType(), load.getAlign(), load.isVolatile());
  }
  case Instruction::Store: {
    const auto& store = llvm::cast<llvm::StoreInst>(instruction);
    return decodeAccess(step, *store.getAccessType(), store.getAlign(), store.isVolatile());
  }
  case Instruction::AtomicRMW: {
    const auto& update = llvm::cast<llvm::AtomicRMWInst>(instruction);
    return decodeAccess(step, *update.getType(), update.getAlign(), update.isVolatile());
  }
  case Instruction::AtomicCmpXchg: {
    const auto& swap = llvm::cast<llvm::AtomicCmpXchgInst>(instruction);
    return decodeAccess(step, *swap.getNewValOperand()->getType(), swap.getAlign(),
                        swap.isVolatile());
  }
  case Instruction::GetElementPtr:
    return decodeOffset(step);
  case Instruction::Alloca:
    return Op::Alloca;
  case Instruction::AddrSpaceCast:
    return Op::CastSpace;
  case Instruction::Fence:
  case Instruction::LandingPad:
    return Op::Nothing;
  case Instruction::Call:
  case Instruction::Invoke:
    return decodeCall(step);
  case Instruction::Br:
    return instruction.getNumSuccessors() == 1 ? Op::Jump : Op::Branch;
  case Instruction::Switch:
    return Op::Switch;
  case Instruction::Ret:
    return Op::Return;
  case Instruction::Resume:
    return Op::Resume;
  case Instruction::Unreachable:
    return Op::Unreachable;
  case Instruction::IndirectBr:
  case Instruction::CallBr:
    return unsupported(step, "an indirect branch");
  case Instruction::VAArg:
    return Op::NextArgument;
  default:
    return decodeOperation(step);
  }
}

Op Code::decodeAccess(Step& step, llvm::Type& type, llvm::Align align, bool isVolatile) {
  // x86 reaches a thread's own data through the segments that these address spaces stand for.
  if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(step.instruction);
      llvm::isa_and_nonnull<llvm::ConstantExpr>(pointer) && !isVolatile &&
      function.getParent()->getTargetTriple().isX86() &&
      llvm::is_contained({256U, 257U}, pointer->getType()->getPointerAddressSpace()))
    return unsupported(step, "an access to a segment of the thread");
  step.detail->shape = Shape(type, program_.layout());
  step.align = std::min<std::uint64_t>(align.value(), 1U << 30);
  if (isVolatile) {
    step.flags |= Step::Volatile;
  } else if (type.isSingleValueType() && !type.isVectorTy() && program_.layout().isLittleEndian()) {
    const unsigned width = laneWidth(type, program_.layout());
    if (width >= 8 && width <= 64 && llvm::isPowerOf2_32(width)) {
      step.width = width;
      step.flags |= Step::Simple | (type.isPointerTy() ? Step::Pointer : 0);
    }
  }
  if (llvm::isa<llvm::LoadInst>(step.instruction))
    return Op::Load;
  return llvm::isa<llvm::StoreInst>(step.instruction) ? Op::Store : Op::Atomic;
}

Op Code::decodeOffset(Step& step) {
  const auto& gep = llvm::cast<llvm::GetElementPtrInst>(*step.instruction);
  const llvm::DataLayout& layout = program_.layout();
  const unsigned width = layout.getIndexTypeSizeInBits(gep.getType()->getScalarType());
  if (width > 64)
    return unsupported(step, "a type that is not modelled");
  step.width = width;
  step.flags = (gep.hasNoUnsignedWrap() ? Step::NoUnsignedWrap : 0) |
               (gep.hasNoUnsignedSignedWrap() ? Step::NoSignedWrap : 0) |
               (gep.isInBounds() ? Step::Strict : 0);
  bool simple = wordWidth(*gep.getType(), layout) == width;
  unsigned operand = 1;
  for (auto index = llvm::gep_type_begin(gep); index != llvm::gep_type_end(gep);
       ++index, ++operand) {
    if (llvm::StructType* record = index.getStructTypeOrNull()) {
      const auto field = llvm::cast<llvm::Constant>(index.getOperand())->getUniqueInteger();
      const llvm::TypeSize offset =
          layout.getStructLayout(record)->getElementOffset(field.getZExtValue());
      step.detail->terms.push_back({nullptr, offset.getKnownMinValue()});
      continue;
    }
    const llvm::TypeSize stride = index.getSequentialElementStride(layout);
    step.detail->terms.push_back(
        {step.detail->operands[operand],
         stride.getKnownMinValue() * (stride.isScalable() ? assumedVscale : 1)});
    simple &= index.getOperand()->getType()->getScalarSizeInBits() <= 64;
  }
  if (simple)
    step.flags |= Step::Simple;
  return Op::Offset;
}

Op Code::decodeCall(Step& step) {
  const auto& call = llvm::cast<llvm::CallBase>(*step.instruction);
  if (call.getIntrinsicID() == llvm::Intrinsic::amdgcn_addrspacecast_nonnull)
    return Op::CastSpace;
  Detail& detail = *step.detail;
  detail.intrinsic = call.getIntrinsicID();
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* argument : call.args())
    types.push_back(argument->getType());
  detail.contract = Contract(call.getAttributes(), *call.getType(), types, program_.layout());
  detail.contract.result.addMetadata(call);
  detail.crosses = program_.isAmdgcn() && crossesLanes(call);
  if (!detail.crosses && call.getIntrinsicID() != llvm::Intrinsic::experimental_widenable_condition)
    detail.operation = Operation::decode(call, program_.layout());
  return Op::Call;
}

Op Code::decodeOperation(Step& step) {
  const Instruction& instruction = *step.instruction;
  const llvm::DataLayout& layout = program_.layout();
  step.detail->operation = Operation::decode(instruction, layout);
  if (!step.detail->operation)
    return unsupported(step, "an instruction that is not modelled");
  const llvm::Type& operandType = *instruction.getOperand(0)->getType();
  step.width = wordWidth(operandType, layout);
  if (step.width == 0 || wordWidth(*instruction.getType(), layout) == 0)
    return Op::Compute;
  step.flags = flagsOf(instruction) | (operandType.isPointerTy() ? Step::Pointer : 0);
  if (const auto* compare = llvm::dyn_cast<llvm::ICmpInst>(&instruction))
    step.predicate = compare->getPredicate();
  return shortcutFor(instruction.getOpcode());
}

bool Code::decode(Edge& edge, const Step& from) {
  edge.moves.clear();
  for (const llvm::PHINode& phi : edge.block->phis()) {
    const llvm::Value& incoming = *phi.getIncomingValueForBlock(from.instruction->getParent());
    const Value* value = isModelled(*phi.getType()) ? valueOf(incoming) : nullptr;
    if (value == nullptr)
      return false;
    edge.moves.push_back({stepOf(phi), value});
    const auto* other = llvm::dyn_cast<llvm::PHINode>(&incoming);
    edge.entangled |= other != nullptr && other->getParent() == edge.block;
    edge.fastMath |= llvm::isa<llvm::FPMathOperator>(phi) && phi.getFastMathFlags().any();
  }
  edge.target = stepOf(*edge.block->getFirstNonPHIIt());
  edge.probe.block = edge.block;
  return true;
}

} // namespace irstep::check
