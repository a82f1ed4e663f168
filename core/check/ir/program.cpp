#include "core/check/ir/program.h"

#include "core/check/ir/code.h"
#include "core/check/ir/constants.h"
#include "core/check/ir/langref.h"
#include "core/check/ir/library.h"
#include "core/check/ir/restate.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/xxhash.h>

namespace irstep::check {
namespace {

using llvm::GlobalValue;

constexpr std::uint64_t symbolAlignment = 4096;
constexpr std::uint64_t pastLinked = 0x3800'0000;

std::uint64_t sizeOf(const GlobalValue& global, const llvm::DataLayout& layout) {
  if (!llvm::isa<llvm::GlobalVariable>(global) || !global.getValueType()->isSized())
    return 0;
  return allocSize(*global.getValueType(), layout);
}

std::uint64_t alignmentOf(const GlobalValue& global, const llvm::DataLayout& layout) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  if (variable == nullptr || !variable->getValueType()->isSized())
    return 0;
  if (const llvm::MaybeAlign stated = variable->getAlign())
    return stated->value();
  return layout.getPreferredAlign(variable).value();
}

bool isMergeable(const GlobalValue& global) {
  return global.hasGlobalUnnamedAddr() ||
         (global.hasAtLeastLocalUnnamedAddr() && global.isDiscardableIfUnused());
}

llvm::Constant* initializerOf(const GlobalValue& global) {
  const bool has = llvm::isa<llvm::GlobalAlias>(global) ||
                   (llvm::isa<llvm::GlobalVariable>(global) && !global.isDeclaration());
  return has ? llvm::cast<llvm::Constant>(global.getOperand(0)) : nullptr;
}

bool isCurrent(const Definition& known, const GlobalValue& global, llvm::Constant* initializer,
               const llvm::DataLayout& layout) {
  if (known.internal != global.hasLocalLinkage() || known.weak != global.hasExternalWeakLinkage() ||
      known.mergeable != isMergeable(global))
    return false;
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&global))
    return known.function != nullptr && known.hasBody() != function->isDeclaration() &&
           known.function->getFunctionType() == function->getFunctionType() &&
           known.function->getCallingConv() == function->getCallingConv() &&
           known.function->getAttributes() == function->getAttributes();
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  return known.variable != nullptr && initializerOf(*known.variable) == initializer &&
         known.alias == (variable == nullptr) && known.size == sizeOf(global, layout) &&
         known.align == alignmentOf(global, layout) &&
         known.variable->isConstant() == (variable != nullptr && variable->isConstant());
}

/// The only kind of definition that a program holds. Its code and its image are made on first use,
/// for a program with its weak symbols and for one without.
struct Copy : Definition {
  ~Copy() {
    if (function != nullptr)
      function->eraseFromParent();
    if (variable != nullptr)
      variable->eraseFromParent();
  }

  std::unique_ptr<Code> code[2];
  std::optional<Image> image[2];
  /// How often it refers to each symbol that has a purpose.
  llvm::MapVector<const Symbol*, unsigned> purposeful;
};

const char* purposeOf(const GlobalValue& global) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&global);
  const langref::Row* row =
      function != nullptr && function->getIntrinsicID() != llvm::Intrinsic::not_intrinsic
          ? langref::find(
                langref::Kind::Intrinsic,
                llvm::Intrinsic::getBaseName(function->getIntrinsicID()).split('.').second)
          : langref::find(langref::Kind::Runtime, global.getName());
  return row != nullptr && row->treatment == langref::Treatment::Purposeful ? row->meaning
                                                                            : nullptr;
}

/// Of a function that has a body on both sides.
const char* purposeOf(const Copy& before, const Copy& after) {
  for (const Symbol* symbol : after.purposeful.keys())
    if (!before.purposeful.contains(symbol))
      return symbol->purpose;
  // An intrinsic goes when it is lowered, but a call of a runtime has to stay.
  for (const auto& [symbol, uses] : before.purposeful)
    if (symbol->name.starts_with("llvm.") && after.purposeful.lookup(symbol) != uses)
      return symbol->purpose;
  return nullptr;
}

} // namespace

Program::Program(const llvm::Module& module, llvm::StringMap<std::uint64_t> addresses)
    : module_(module), addresses_(std::move(addresses)),
      copy_(std::make_unique<llvm::Module>("copy", module.getContext())),
      libraryInfo_(std::make_unique<llvm::TargetLibraryInfoImpl>(module.getTargetTriple())) {
  copy_->setDataLayout(module.getDataLayout());
  copy_->setTargetTriple(module.getTargetTriple());
  for (const llvm::StringRef name : {"wchar_size", "amdhsa_code_object_version"})
    if (llvm::Metadata* flag = module.getModuleFlag(name))
      copy_->addModuleFlag(llvm::Module::Error, name, flag);
  if (!addresses_.empty())
    nextAddress_ = pastLinked;
  stage({}, true);
  commit();
}

Program::~Program() {
  symbols_.clear(); // They erase themselves from the copy.
}

void Program::stage(llvm::ArrayRef<llvm::Function*> functions, bool globals) {
  ++step_;
  llvm::SmallVector<llvm::Module::ModuleFlagEntry> flags;
  module_.getModuleFlagsMetadata(flags);
  doubtsFlags_ = llvm::any_of(flags, [](const auto& flag) {
    return langref::isDoubted(langref::Kind::ModuleFlag, flag.Key->getString());
  });
  for (const llvm::Function* function : functions) {
    Symbol& symbol = symbolOf(*function);
    symbol.seenInStep = step_;
    define(symbol, *function, nullptr);
    if (auto* before = static_cast<Copy*>(symbol.before.get());
        before != nullptr && before->hasBody() &&
        loosenForcedSums(*before->function, *symbol.after->function))
      for (std::unique_ptr<Code>& code : before->code)
        code.reset();
  }
  if (globals)
    for (const GlobalValue& global : module_.global_values())
      refresh(global);
  while (!mentioned_.empty()) {
    const GlobalValue* global = mentioned_.back();
    mentioned_.pop_back();
    refresh(*global);
  }
  if (!globals)
    return;
  for (Symbol& symbol : symbols_) {
    if (symbol.seenInStep != step_ && symbol.after) {
      symbol.after.reset();
      staged_.push_back(&symbol);
    }
  }
}

void Program::commit() {
  for (Symbol* symbol : staged_) {
    if (symbol->changed() && symbol->before) {
      owners_.erase(symbol->before->function);
      owners_.erase(symbol->before->variable);
    }
    symbol->before = symbol->after;
  }
  staged_.clear();
}

Symbol& Program::symbolOf(const GlobalValue& original) {
  Symbol*& symbol = original.hasName() ? named_[original.getName()] : unnamed_[&original];
  if (symbol != nullptr)
    return *symbol;
  symbol = &symbols_.emplace_back();
  symbol->name =
      original.hasName() ? original.getName().str() : std::to_string(unnamed_.size() - 1);
  symbol->key = llvm::xxh3_64bits(symbol->name);
  symbol->provenance = firstSymbolProvenance + symbols_.size() - 1;
  symbol->purpose = purposeOf(original);
  if (const std::uint64_t align = alignmentOf(original, layout()); align != 0 && align <= 1 << 22)
    nextAddress_ = llvm::alignTo(nextAddress_, align);
  const std::uint64_t linked = addresses_.lookup(symbol->name);
  symbol->address = linked != 0 ? linked : nextAddress_;
  byAddress_.insert(std::ranges::upper_bound(byAddress_, symbol->address, {}, &Symbol::address),
                    symbol);
  // The addresses of a huge array may run into those of the next symbol. Provenance parts them.
  const std::uint64_t room = std::min<std::uint64_t>(sizeOf(original, layout()), 1 << 22);
  nextAddress_ += llvm::alignTo(room + 256, symbolAlignment);
  if (!original.hasName())
    named_.try_emplace(symbol->name, symbol);
  return symbols_.back();
}

std::vector<const Symbol*> Program::referrers(const Symbol& symbol) const {
  std::vector<const Symbol*> found;
  llvm::SmallVector<const llvm::Value*> pending;
  if (symbol.standIn != nullptr)
    pending.push_back(symbol.standIn);
  while (!pending.empty()) {
    for (const llvm::User* user : pending.pop_back_val()->users()) {
      const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
      if (const Symbol* owner = owners_.lookup(instruction ? instruction->getFunction() : user))
        found.push_back(owner);
      else if (instruction == nullptr)
        pending.push_back(user);
    }
  }
  std::ranges::sort(found, {}, &Symbol::provenance);
  found.erase(llvm::unique(found), found.end());
  return found;
}

Code& Program::codeOf(Definition& function) {
  std::unique_ptr<Code>& code = static_cast<Copy&>(function).code[weakMissing_];
  if (!code)
    code = std::make_unique<Code>(*function.function, *this);
  return *code;
}

const Image* Program::imageOf(Definition& variable) {
  std::optional<Image>& image = static_cast<Copy&>(variable).image[weakMissing_];
  if (!image && !paintConstant(*variable.variable->getInitializer(), *this, 0, image.emplace()))
    image.reset();
  return image ? &*image : nullptr;
}

bool Program::doubts(llvm::AttributeList attributes) {
  const auto [known, isNew] = doubtedLists_.try_emplace(attributes);
  if (isNew)
    for (const llvm::AttributeSet set : attributes)
      for (const llvm::Attribute each : set)
        known->second |= langref::isDoubted(
            langref::Kind::Attribute,
            each.isStringAttribute() ? each.getKindAsString()
                                     : llvm::Attribute::getNameFromAttrKind(each.getKindAsEnum()));
  return known->second;
}

bool Program::doubts(const llvm::User& annotated) {
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>, 4> nodes;
  if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&annotated))
    instruction->getAllMetadataOtherThanDebugLoc(nodes);
  else if (const auto* global = llvm::dyn_cast<llvm::GlobalObject>(&annotated))
    global->getAllMetadata(nodes);
  // They are sorted by kind.
  if (!nodes.empty() && nodes.back().first >= doubtedKinds_.size()) {
    llvm::SmallVector<llvm::StringRef> names;
    context().getMDKindNames(names);
    for (const llvm::StringRef name : llvm::drop_begin(names, doubtedKinds_.size()))
      doubtedKinds_.push_back(langref::isDoubted(langref::Kind::Metadata, name));
  }
  return llvm::any_of(nodes, [&](const auto& node) { return doubtedKinds_[node.first]; });
}

const char* Program::purpose() const {
  bool makesGlobal = false;
  bool dropsGlobal = false;
  for (const Symbol* symbol : staged_) {
    const auto* before = static_cast<const Copy*>(symbol->before.get());
    const auto* after = static_cast<const Copy*>(symbol->after.get());
    makesGlobal |= before == nullptr && after != nullptr && after->variable != nullptr;
    // An optimizer may split an internal global, and is judged in full. A GPU's shared memory is
    // laid out for each kernel, which no function can be run without.
    dropsGlobal |= before != nullptr && before->variable != nullptr && !before->alias &&
                   (after == nullptr || after->alias) && symbol->standIn != nullptr &&
                   (!before->internal || symbol->standIn->getAddressSpace() != 0);
    if (before == nullptr || after == nullptr || !before->function || !after->function)
      continue;
    if (!before->internal &&
        before->function->getFunctionType() != after->function->getFunctionType())
      return "the step changes how functions are called";
    if (const char* purpose = after->hasBody() ? purposeOf(*before, *after) : nullptr)
      return purpose;
  }
  return makesGlobal && dropsGlobal ? "the step moves globals" : nullptr;
}

bool Program::dropsHandlers() const {
  const auto invokes = [](const llvm::BasicBlock& block) {
    return llvm::isa<llvm::InvokeInst>(block.getTerminator());
  };
  return llvm::any_of(staged_, [&](const Symbol* symbol) {
    return symbol->before && symbol->after && symbol->before->hasBody() &&
           symbol->after->hasBody() && llvm::any_of(*symbol->before->function, invokes) &&
           llvm::none_of(*symbol->after->function, invokes) &&
           llvm::any_of(*symbol->after->function, std::mem_fn(&llvm::BasicBlock::isEHPad));
  });
}

void Program::refresh(const GlobalValue& original) {
  Symbol& symbol = symbolOf(original);
  if (std::exchange(symbol.seenInStep, step_) == step_)
    return;
  llvm::Constant* initializer = initializerOf(original);
  if (initializer != nullptr)
    initializer = copyConstant(*initializer);
  if (!symbol.after || !isCurrent(*symbol.after, original, initializer, layout()))
    define(symbol, original, initializer);
}

void Program::define(Symbol& symbol, const GlobalValue& original, llvm::Constant* initializer) {
  auto definition = std::make_shared<Copy>();
  definition->internal = original.hasLocalLinkage();
  definition->mergeable = isMergeable(original);
  definition->weak = original.hasExternalWeakLinkage();
  definition->placed = original.isAbsoluteSymbolRef();
  definition->doubted = doubts(original);
  // An object that has been linked lacks none.
  hasWeak_ |= definition->weak && addresses_.empty();
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&original)) {
    definition->doubted |= doubts(function->getAttributes());
    purposeful_.clear();
    definition->function = copyFunction(*function);
    definition->purposeful = purposeful_;
    definition->contract = Contract(function->getAttributes(), *function->getReturnType(),
                                    function->getFunctionType()->params(), layout());
    definition->library = isLibraryFunction(*function, *libraryInfo_);
    if (isAmdgcn())
      definition->launches.emplace(*function);
    owners_[definition->function] = &symbol;
  } else {
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&original);
    llvm::Type* type = variable != nullptr ? variable->getValueType() : original.getType();
    definition->variable =
        new llvm::GlobalVariable(*copy_, type, variable != nullptr && variable->isConstant(),
                                 GlobalValue::ExternalLinkage, initializer);
    definition->alias = variable == nullptr;
    definition->addressSpace = original.getAddressSpace();
    definition->size = sizeOf(original, layout());
    definition->align = alignmentOf(original, layout());
    owners_[definition->variable] = &symbol;
  }
  symbol.after = std::move(definition);
  staged_.push_back(&symbol);
}

llvm::Function* Program::copyFunction(const llvm::Function& original) {
  // A function that is made like this has no table of names, and its values can still have them.
  const bool discardsNames = context().shouldDiscardValueNames();
  context().setDiscardValueNames(true);
  auto* copy = llvm::Function::Create(original.getFunctionType(), GlobalValue::ExternalLinkage,
                                      original.getAddressSpace(), "", copy_.get());
  context().setDiscardValueNames(discardsNames);
  copy->setAttributes(original.getAttributes());
  copy->setCallingConv(original.getCallingConv());
  if (llvm::MDNode* size = original.getMetadata("reqd_work_group_size"))
    copy->setMetadata("reqd_work_group_size", size);
  copies_.clear();
  for (const llvm::Argument& argument : original.args()) {
    copies_[&argument] = copy->getArg(argument.getArgNo());
    copy->getArg(argument.getArgNo())->setName(argument.getName());
  }
  for (const llvm::BasicBlock& block : original) {
    auto* blockCopy = llvm::BasicBlock::Create(context(), block.getName(), copy);
    copies_[&block] = blockCopy;
    for (const llvm::Instruction& instruction : block) {
      llvm::Instruction* clone = instruction.clone();
      // The context lists the instructions of each assignment, and passes read that list.
      if (instruction.hasMetadata(llvm::LLVMContext::MD_DIAssignID))
        clone->setMetadata(llvm::LLVMContext::MD_DIAssignID, nullptr);
      clone->setDebugLoc({});
      clone->insertInto(blockCopy, blockCopy->end());
      if (instruction.hasName())
        clone->setName(instruction.getName());
      copies_[&instruction] = clone;
      if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
        noteVariants(*call);
    }
  }
  const auto copyOf = [&](llvm::Value* value) -> llvm::Value* {
    if (auto* constant = llvm::dyn_cast<llvm::Constant>(value))
      return copyConstant(*constant);
    if (const auto* wrapper = llvm::dyn_cast<llvm::MetadataAsValue>(value);
        wrapper != nullptr && llvm::isa<llvm::ValueAsMetadata>(wrapper->getMetadata()))
      return llvm::MetadataAsValue::get(context(), llvm::MDNode::get(context(), {}));
    return copies_.lookup_or(value, value);
  };
  for (llvm::BasicBlock& block : *copy) {
    for (llvm::Instruction& instruction : block) {
      for (llvm::Use& operand : instruction.operands())
        operand.set(copyOf(operand.get()));
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction))
        for (unsigned i = 0; i < phi->getNumIncomingValues(); ++i)
          phi->setIncomingBlock(i, llvm::cast<llvm::BasicBlock>(copyOf(phi->getIncomingBlock(i))));
    }
  }
  if (!purposeful_.empty())
    unwrapStatepoints(*copy);
  if (isAmdgcn())
    tightenDivisions(*copy);
  return copy;
}

void Program::noteVariants(const llvm::CallInst& call) {
  if (call.getCalledFunction() == nullptr || !call.hasFnAttr(llvm::VFABI::MappingsAttrName))
    return;
  llvm::SmallVector<std::string> names;
  llvm::VFABI::getVectorVariantNames(call, names);
  for (const std::string& name : names)
    if (const auto variant = llvm::VFABI::tryDemangleForVFABI(name, call.getFunctionType()))
      variants_[variant->VectorName] = {&symbolOf(*call.getCalledFunction()), variant->Shape};
}

llvm::Constant* Program::copyConstant(llvm::Constant& constant) {
  if (llvm::isa<llvm::ConstantData>(constant))
    return &constant;
  if (const auto* global = llvm::dyn_cast<GlobalValue>(&constant))
    return standInFor(*global);
  if (!llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(constant)) {
    // A block address or the like becomes a global of no symbol, which has no value.
    const unsigned space = constant.getType()->getPointerAddressSpace();
    const std::string name = "irstep.unmodelled." + std::to_string(space);
    if (llvm::GlobalVariable* known = copy_->getNamedGlobal(name))
      return known;
    return new llvm::GlobalVariable(*copy_, llvm::Type::getInt8Ty(context()), false,
                                    GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                                    GlobalValue::NotThreadLocal, space);
  }
  llvm::SmallVector<llvm::Constant*> operands;
  for (llvm::Value* operand : constant.operand_values())
    operands.push_back(copyConstant(*llvm::cast<llvm::Constant>(operand)));
  if (llvm::equal(operands, constant.operand_values()))
    return &constant;
  if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant))
    return expression->getWithOperands(operands);
  if (auto* type = llvm::dyn_cast<llvm::ArrayType>(constant.getType()))
    return llvm::ConstantArray::get(type, operands);
  if (auto* type = llvm::dyn_cast<llvm::StructType>(constant.getType()))
    return llvm::ConstantStruct::get(type, operands);
  return llvm::ConstantVector::get(operands);
}

GlobalValue* Program::standInFor(const GlobalValue& original) {
  Symbol& symbol = symbolOf(original);
  if (symbol.seenInStep != step_)
    mentioned_.push_back(&original);
  if (symbol.purpose != nullptr)
    ++purposeful_[&symbol];
  const auto* function = llvm::dyn_cast<llvm::Function>(&original);
  llvm::Type* type = function ? function->getValueType() : llvm::Type::getInt8Ty(context());
  GlobalValue* old = symbol.standIn;
  if (old != nullptr && old->getType() == original.getType() && old->getValueType() == type)
    return old;
  if (old != nullptr)
    old->setName("");
  if (function != nullptr) {
    auto* standIn =
        llvm::Function::Create(function->getFunctionType(), GlobalValue::ExternalLinkage,
                               original.getAddressSpace(), original.getName(), copy_.get());
    standIn->setAttributes(function->getAttributes());
    symbol.standIn = standIn;
  } else {
    symbol.standIn = new llvm::GlobalVariable(
        *copy_, type, false, GlobalValue::ExternalLinkage, nullptr, original.getName(), nullptr,
        GlobalValue::NotThreadLocal, original.getAddressSpace());
  }
  owners_[symbol.standIn] = &symbol;
  return symbol.standIn;
}

} // namespace irstep::check
