#include "core/record/capture/stand_in_printer.h"

#include "core/record/capture/code_hash.h"
#include "core/trace/holes.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRPrintingPasses.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/TypeFinder.h>

namespace irstep::record {
namespace {

using namespace llvm;

constexpr StringLiteral standInName = "\x01irstep";
/// How that name starts in print, behind its sigil.
constexpr StringLiteral printedStandIn = "\"\\01irstep";

/// Stand-ins need their names even under -discard-value-names.
class KeepNames {
public:
  explicit KeepNames(LLVMContext& context)
      : context_(context), discarded_(context.shouldDiscardValueNames()) {
    context.setDiscardValueNames(false);
  }
  ~KeepNames() { context_.setDiscardValueNames(discarded_); }
  KeepNames(const KeepNames&) = delete;
  KeepNames& operator=(const KeepNames&) = delete;

private:
  LLVMContext& context_;
  bool discarded_;
};

void replaceFirst(std::string& text, StringRef old, StringRef replacement) {
  if (const std::size_t at = text.find(old); at != std::string::npos)
    text.replace(at, old.size(), replacement);
}

const Function* functionAddressedIn(const User& user) {
  for (const Value* inner : user.operand_values())
    if (const Function* found = functionAddressedBy(inner))
      return found;
  return nullptr;
}

} // namespace

const Function* functionAddressedBy(const Value* operand) {
  if (const auto* address = dyn_cast_or_null<BlockAddress>(operand))
    return address->getFunction();
  return isa_and_nonnull<Constant>(operand) && !isa<GlobalValue>(operand)
             ? functionAddressedIn(*cast<User>(operand))
             : nullptr;
}

bool isPlainSymbol(const Value* operand) {
  const auto* function = dyn_cast_or_null<Function>(operand);
  return isa_and_nonnull<GlobalValue>(operand) && operand->hasName() &&
         !(function && function->isIntrinsic());
}

bool isOwnAddress(const Use& operand) {
  const auto* address = dyn_cast_or_null<BlockAddress>(operand.get());
  const auto* user = dyn_cast<Instruction>(operand.getUser());
  return address && user && user->getParent() && address->getFunction() == user->getFunction();
}

std::string symbolOf(const Value& global) {
  std::string symbol = "@";
  raw_string_ostream stream(symbol);
  printLLVMNameWithoutPrefix(stream, global.getName());
  return symbol;
}

const MDNode* numberedNodeIn(const Value* operand) {
  const auto* wrapper = dyn_cast_or_null<MetadataAsValue>(operand);
  const auto* node = wrapper ? dyn_cast<MDNode>(wrapper->getMetadata()) : nullptr;
  return isa_and_nonnull<DIExpression>(node) ? nullptr : node;
}

const Value* localValueIn(const Value* operand) {
  if (isa_and_nonnull<Instruction, Argument, BasicBlock>(operand))
    return operand;
  const auto* wrapper = dyn_cast_or_null<MetadataAsValue>(operand);
  const auto* local = wrapper ? dyn_cast<LocalAsMetadata>(wrapper->getMetadata()) : nullptr;
  return local ? local->getValue() : nullptr;
}

StandInPrinter::StandInPrinter(const Module& module, Numbering& numbering)
    : numbering_(numbering), scratch_("scratch", module.getContext()), slots_(&module, false),
      labels_(&module, false) {
  scratch_.setDataLayout(module.getDataLayout());
  // Unnamed types are numbered in the order in which their module mentions them.
  TypeFinder types;
  types.run(module, /*onlyNamed=*/false);
  for (StructType* type : types)
    if (!type->hasName() && !type->isLiteral())
      numbering.unnamedTypes().insert(type);
  for (StructType* type : numbering.unnamedTypes())
    scratch_.getOrInsertGlobal(standInName.str() + "type" + std::to_string(scratch_.global_size()),
                               type);
  LLVMContext& context = module.getContext();
  auto* host = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                GlobalValue::ExternalLinkage, standInName + "host", scratch_);
  block_ = BasicBlock::Create(context, "", host);
}

StandInPrinter::~StandInPrinter() {
  for (const auto& [key, standIn] : standIns_)
    standIn->deleteValue();
}

Value* StandInPrinter::standInFor(const Value* operand, unsigned index) {
  LLVMContext& context = scratch_.getContext();
  const auto name = [&] { return standInName.str() + std::to_string(index); };
  if (numberedNodeIn(operand))
    return MetadataAsValue::get(context, MDString::get(context, name()));
  if (isa<MetadataAsValue>(operand))
    return MetadataAsValue::get(context,
                                ValueAsMetadata::get(standInFor(localValueIn(operand), index)));
  Value*& standIn = standIns_[{operand->getType(), index}];
  if (!standIn) {
    const KeepNames keep(context);
    if (isa<BasicBlock>(operand))
      standIn = BasicBlock::Create(context, name());
    else
      standIn = new Argument(operand->getType(), name());
  }
  return standIn;
}

ModuleSlotTracker& StandInPrinter::slotsFor(const Function* addressed) {
  if (!addressed)
    return slots_;
  labels_.incorporateFunction(*addressed);
  return labels_;
}

std::string StandInPrinter::textOf(const Value& value) {
  std::string text;
  raw_string_ostream stream(text);
  const auto* variable = dyn_cast<GlobalVariable>(&value);
  value.print(stream, slotsFor(variable ? functionAddressedIn(*variable) : nullptr));
  return text;
}

Pattern StandInPrinter::findHoles(StringRef text, AttributeSet attributes) {
  Pattern pattern;
  pattern.text.reserve(text.size());
  while (!text.empty()) {
    const char sigil = text.front();
    std::size_t length = 1;
    unsigned index = 0;
    StringRef rest = text.drop_front();
    if ((sigil == '%' || sigil == '!') && rest.consume_front(printedStandIn) &&
        !rest.consumeInteger(10, index)) {
      pattern.text += sigil == '%' ? trace::hole::value : trace::hole::metadata;
      pattern.operands.push_back(index);
      text = rest.drop_front();
      continue;
    }
    if (sigil == '#' && attributes.hasAttributes()) {
      pattern.text += "#" + std::to_string(numbering_.numberOf(attributes));
      text = text.drop_front().ltrim("-0123456789");
      continue;
    }
    if (sigil == '"')
      length = std::min(text.find('"', 1), text.size() - 1) + 1;
    pattern.text += text.take_front(length);
    text = text.drop_front(length);
  }
  return pattern;
}

Pattern StandInPrinter::print(const Instruction& instruction) {
  Instruction* copy = instruction.clone();
  // Only this way does the context forget that the copy belongs to the assignment.
  copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  copy->eraseMetadataIf([](unsigned, MDNode*) { return true; });
  for (Use& use : copy->operands())
    if (localValueIn(use) || numberedNodeIn(use) || isPlainSymbol(use) || functionAddressedBy(use))
      use.set(standInFor(use, use.getOperandNo()));
  if (auto* phi = dyn_cast<PHINode>(copy))
    for (unsigned index = 0; index < phi->getNumOperands(); ++index)
      phi->setIncomingBlock(index,
                            cast<BasicBlock>(standInFor(block_, phi->getNumOperands() + index)));
  // LLVM comments on a relocation by looking into its token, which a stand-in would not survive.
  // So for the printer this is a call of some other function.
  const auto* relocation = dyn_cast<GCRelocateInst>(&instruction);
  Function* host = block_->getParent();
  if (relocation)
    cast<CallInst>(copy)->setCalledOperand(host);
  copy->insertInto(block_, block_->end());
  std::string text = textOf(*copy);
  copy->eraseFromParent();

  if (relocation)
    replaceFirst(text, printedStandIn.str() + "host\"", relocation->getCalledFunction()->getName());
  if (!instruction.getType()->isVoidTy())
    text.replace(0, text.find(" = "), std::string("  ") + trace::hole::self);
  const auto* call = dyn_cast<CallBase>(&instruction);
  return findHoles(text, call ? call->getAttributes().getFnAttrs() : AttributeSet());
}

GlobalObject* StandInPrinter::copy(const GlobalObject& original, StringRef name) {
  const KeepNames keep(scratch_.getContext());
  if (const auto* variable = dyn_cast<GlobalVariable>(&original)) {
    auto* result = new GlobalVariable(
        scratch_, variable->getValueType(), variable->isConstant(), variable->getLinkage(),
        variable->hasInitializer() ? const_cast<Constant*>(variable->getInitializer()) : nullptr,
        name, nullptr, variable->getThreadLocalMode(), variable->getAddressSpace());
    result->copyAttributesFrom(variable);
    return result;
  }
  const auto& function = cast<Function>(original);
  Function* result = Function::Create(function.getFunctionType(), function.getLinkage(),
                                      function.getAddressSpace(), name, &scratch_);
  result->copyAttributesFrom(&function);
  if (!function.isDeclaration()) {
    BasicBlock::Create(scratch_.getContext(), "", result);
    for (Argument& argument : result->args())
      argument.setName(standInName + Twine(argument.getArgNo()));
  }
  return result;
}

Pattern StandInPrinter::print(const GlobalObject& global, StringRef name) {
  GlobalObject* standIn = copy(global, name);
  if (const Comdat* comdat = global.getComdat())
    standIn->setComdat(scratch_.getOrInsertComdat(comdat->getName()));
  std::string text = StringRef(textOf(*standIn)).trim().str();
  standIn->eraseFromParent();
  if (const auto* variable = dyn_cast<GlobalVariable>(&global))
    return findHoles(text, variable->getAttributes());
  if (!global.isDeclaration())
    text.resize(text.rfind(" {"));
  return findHoles(text, cast<Function>(global).getAttributes().getFnAttrs());
}

Pattern StandInPrinter::print(const GlobalValue& global) {
  if (!isa<Function, GlobalVariable>(global))
    return {.text = StringRef(textOf(global)).trim().str()};
  const auto& object = cast<GlobalObject>(global);
  const auto* function = dyn_cast<Function>(&global);
  Pattern pattern;
  std::string symbol;
  if (!global.hasName()) {
    pattern = print(object, standInName);
    raw_string_ostream stream(symbol);
    global.printAsOperand(stream, false, slots_);
  } else if (function && isPlainSymbol(function) && !function->hasComdat() && !function->hasGC() &&
             function->getNumOperands() == 0) {
    Hash traits;
    addTraits(traits, global);
    const auto [entry, isNew] = headers_.try_emplace(traits.value());
    if (isNew)
      entry->second = print(object, standInName);
    pattern = entry->second;
    symbol = symbolOf(global);
  } else {
    return print(object, global.getName());
  }
  replaceFirst(pattern.text, "@" + printedStandIn.str() + "\"", symbol);
  return pattern;
}

std::string StandInPrinter::print(const Constant& constant) {
  std::string text = print(*constant.getType()) + " ";
  raw_string_ostream stream(text);
  constant.printAsOperand(stream, false, slotsFor(functionAddressedBy(&constant)));
  return text;
}

std::string StandInPrinter::print(Type& type) {
  std::string text;
  raw_string_ostream stream(text);
  PoisonValue::get(&type)->printAsOperand(stream, true, &scratch_);
  return StringRef(text).rsplit(' ').first.str();
}

} // namespace irstep::record
