// Turns a load of under 32 bits from constant memory into a 32-bit load and a truncation, so that
// the scalar unit, which reads whole 32-bit words, can do it once for all lanes.

#include "core/decision/stock_fault.h"
#include "passes/table.h"
#include "passes/widen_constant_loads/observer.h"

#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/ScopedPrinter.h>

#include <fmt/format.h>

namespace irstep::passes {
namespace widen {
namespace {

using namespace llvm;
using decision::Facts;
using decision::FunctionContext;
using decision::Log;
using decision::Rule;
using decision::Verdict;
using enum Rule::Switch;

constexpr Rule widenLoad{
    "widen-constant-loads.widen",
    "A narrow load that passes every check becomes a 32-bit load and a truncation, which the "
    "scalar unit can do once for all lanes."};
constexpr Rule narrow{"widen-constant-loads.narrow",
                      "Only a load of under 32 bits has anything to gain.", Fixed};
constexpr Rule constantMemory{
    "widen-constant-loads.constant-memory",
    "The load must read AMDGPU's constant memory, address space 4 or 6. Elsewhere another thread "
    "could be writing the extra bytes, or they might not exist.",
    Unsound};
constexpr Rule simple{
    "widen-constant-loads.simple",
    "The load must be neither volatile nor atomic: such a load has to happen exactly as written.",
    Unsound};
constexpr Rule aligned{
    "widen-constant-loads.aligned",
    "The address must be a multiple of 4. Then the extra bytes lie in the same word, so reading "
    "them cannot fault.",
    Unsound};
constexpr Rule uniform{
    "widen-constant-loads.uniform",
    "All lanes must load the same value. Otherwise the vector unit does the load, and it reads "
    "narrow values directly."};
constexpr Rule plainBits{
    "widen-constant-loads.plain-bits",
    "The type must be a number or a vector of numbers, so that a bitcast can rebuild it from the "
    "loaded bits.",
    Fixed};
constexpr Rule used{"widen-constant-loads.used",
                    "A load whose value nothing uses is left for dead code elimination."};
constexpr Rule keepMetadata{
    "widen-constant-loads.keep-metadata",
    "The wide load takes over the narrow load's metadata, such as !invariant.load."};
constexpr Rule rewriteRange{
    "widen-constant-loads.rewrite-range",
    "The high bits of the wide load are unknown, so its !range keeps only the first lower bound. "
    "With the rule off, the !range is dropped."};
constexpr Rule dropRange{
    "widen-constant-loads.drop-range",
    "A !range that starts at 0 is dropped: without its upper bound it allows every value.", Fixed};
constexpr Rule rangeSpansZero{
    "widen-constant-loads.range-spans-zero",
    "A !range with both negative and other values is dropped: read as unsigned, its first lower "
    "bound is not its least value. LLVM lacks this rule.",
    Unsound};
constexpr Rule dropNoundef{
    "widen-constant-loads.drop-noundef",
    "The wide load loses !noundef: the extra bytes may be padding, which is undefined. LLVM lacks "
    "this rule.",
    Unsound};
constexpr Rule switchedOff{
    "widen-constant-loads.switched-off",
    "amdgpu-codegenprepare widens loads only under -amdgpu-codegenprepare-widen-constant-loads. By "
    "default that is left to amdgpu-late-codegenprepare.",
    Fixed};

constexpr std::array rules{&widenLoad,    &narrow,       &constantMemory, &simple,
                           &aligned,      &uniform,      &plainBits,      &used,
                           &keepMetadata, &rewriteRange, &rangeSpansZero, &dropRange,
                           &dropNoundef,  &switchedOff};

constexpr unsigned wordBits = 32;
constexpr Align wordAlignment = Align::Constant<wordBits / 8>();
constexpr std::string_view stockFlag = "amdgpu-codegenprepare-widen-constant-loads";

TypeSize bitsOf(const LoadInst& load) {
  return load.getDataLayout().getTypeSizeInBits(load.getType());
}

bool isNarrow(const LoadInst& load) {
  return bitsOf(load).isFixed() && bitsOf(load).getFixedValue() < wordBits;
}

bool isForAmdgpu(const LoadInst& load) {
  return load.getModule()->getTargetTriple().isAMDGPU();
}

bool readsConstantMemory(const LoadInst& load) {
  return isForAmdgpu(load) &&
         is_contained({AMDGPUAS::CONSTANT_ADDRESS, AMDGPUAS::CONSTANT_ADDRESS_32BIT},
                      load.getPointerAddressSpace());
}

struct Check {
  const Rule& rule;
  bool holds;
  std::string_view name;
  std::string value;
  /// Completes "Not widened: ...".
  std::string objection;
  decision::Subject about;
};

std::vector<Check> checksOf(const LoadInst& load, const UniformityInfo& uniformity,
                            const Log& log) {
  const std::string type = llvm::to_string(*load.getType());
  const std::string bits = llvm::to_string(bitsOf(load));
  const unsigned space = load.getPointerAddressSpace();
  const std::uint64_t alignment = load.getAlign().value();
  const std::string_view kind = load.isVolatile() ? "volatile"
                                : load.isAtomic() ? "atomic"
                                                  : "plain";
  const Value* address = load.getPointerOperand();
  const bool isUniform = uniformity.isUniform(&load);
  const bool isNumeric = load.getType()->isIntOrIntVectorTy() || load.getType()->isFPOrFPVectorTy();
  return {
      {narrow, isNarrow(load), "Under 32 bits", fmt::format("{}, {} bits", type, bits),
       fmt::format("{} has {} bits, and only loads of under 32 need it", type, bits)},
      {constantMemory, readsConstantMemory(load), "Constant memory",
       fmt::format("address space {}", space),
       isForAmdgpu(load)
           ? fmt::format("the load reads address space {}, and only 4 and 6 are constant", space)
           : "the module's target triple is not AMDGPU's, so no memory is known to be constant"},
      {simple, load.isSimple(), "Neither volatile nor atomic", std::string(kind),
       fmt::format("the load is {}, so it must read exactly its own {} bits", kind, bits)},
      {aligned, load.getAlign() >= wordAlignment, "4-byte aligned",
       fmt::format("align {}", alignment),
       fmt::format("the load is {}-byte aligned, and a 32-bit scalar load needs 4", alignment)},
      {uniform, isUniform, "The same in all lanes", isUniform ? "uniform" : "divergent",
       fmt::format("what is read through {} can differ between lanes, and a scalar load gives one "
                   "value for all",
                   log.nameOf(*address)),
       isa<Instruction, Argument>(address) ? address : nullptr},
      {plainBits, isNumeric, "A number or a vector of numbers", type,
       fmt::format("no bitcast turns an integer into {}", type)},
      {used, !load.use_empty(), "Used", load.use_empty() ? "no" : "yes",
       fmt::format("nothing uses {}", log.nameOf(load))},
  };
}

struct Assessment {
  LoadInst* load;
  Facts facts;
  /// The first check that failed and is switched on; null if the load can be widened.
  const Rule* obstacle = nullptr;
  std::string objection;
  /// The first check that failed and is switched off.
  const Rule* ignored = nullptr;
};

Assessment assess(LoadInst& load, const FunctionContext& context) {
  const auto& uniformity = context.analyses.getResult<UniformityInfoAnalysis>(*load.getFunction());
  Assessment result{&load};
  for (Check& check : checksOf(load, uniformity, context.log)) {
    const bool isOn = check.rule.whenOff == Fixed || context.log.isOn(check.rule);
    result.facts.push_back({std::string(check.name), check.value + (isOn ? "" : " (rule off)"),
                            "Checks", check.about,
                            check.holds ? Verdict::Passed : Verdict::Failed});
    if (!check.holds && !isOn && !result.ignored)
      result.ignored = &check.rule;
    if (!check.holds && isOn && !result.obstacle) {
      result.obstacle = &check.rule;
      result.objection = std::move(check.objection);
    }
  }
  return result;
}

SmallVector<LoadInst*> loadsOf(Function& function) {
  SmallVector<LoadInst*> loads;
  for (Instruction& instruction : instructions(function))
    if (auto* load = dyn_cast<LoadInst>(&instruction))
      loads.push_back(load);
  return loads;
}

const APInt& boundOf(const MDNode& range, unsigned index) {
  return mdconst::extract<ConstantInt>(range.getOperand(index))->getValue();
}

std::uint64_t unsignedMinimum(const MDNode& range) {
  std::uint64_t least = UINT64_MAX;
  for (unsigned index = 0; index < range.getNumOperands(); index += 2) {
    const ConstantRange part(boundOf(range, index), boundOf(range, index + 1));
    least = std::min(least, part.getUnsignedMin().getZExtValue());
  }
  return least;
}

/// The `!range` for the wide load; null for none.
MDNode* decideRange(const LoadInst& load, Log& log) {
  const MDNode* range = load.getMetadata(LLVMContext::MD_range);
  if (!range)
    return nullptr;
  const std::uint64_t lower = boundOf(*range, 0).getZExtValue();
  if (lower == 0) {
    log.accept(dropRange, &load,
               "The !range is dropped: it starts at 0, and with unknown high bits it has no upper "
               "bound either.");
    return nullptr;
  }
  if (!log.isOn(rewriteRange)) {
    log.refuse(rewriteRange, &load, "The !range is dropped: rewriting it is switched off.");
    return nullptr;
  }
  if (const std::uint64_t least = unsignedMinimum(*range); least < lower) {
    if (log.isOn(rangeSpansZero)) {
      log.refuse(rangeSpansZero, &load,
                 fmt::format("The !range is dropped: read as unsigned it starts at {}, but it also "
                             "allows {}.",
                             lower, least),
                 {decision::stockFault(
                     fmt::format("promises that the widened {} is at least {}, which is wrong: it "
                                 "can be {}",
                                 log.nameOf(load), lower, least))});
      return nullptr;
    }
    log.note(rangeSpansZero, &load,
             fmt::format("With this rule off, as in LLVM, the new !range promises too much: the "
                         "old one allowed {}, which is below {}.",
                         least, lower));
  }
  log.accept(rewriteRange, &load,
             fmt::format("The !range becomes \"at least {}\", unsigned: the high bits are unknown, "
                         "so no upper bound is left.",
                         lower),
             {{"New range", fmt::format("[{}, 2^32)", lower)}});
  return MDBuilder(load.getContext()).createRange(APInt(wordBits, lower), APInt::getZero(wordBits));
}

/// The kinds of metadata, apart from `!range`, that the wide load takes over.
SmallVector<unsigned> decideMetadata(const LoadInst& load, Log& log) {
  SmallVector<std::pair<unsigned, MDNode*>> attached;
  load.getAllMetadataOtherThanDebugLoc(attached);
  SmallVector<StringRef> names;
  load.getContext().getMDKindNames(names);
  SmallVector<unsigned> kinds;
  std::vector<std::string> listed;
  for (const unsigned kind : make_first_range(attached))
    if (kind == LLVMContext::MD_noundef && log.isOn(dropNoundef)) {
      log.refuse(dropNoundef, &load,
                 "The wide load loses !noundef: that says nothing of the extra bytes.",
                 {decision::stockFault(
                     fmt::format("keeps !noundef on the widened {}, which is wrong where the extra "
                                 "bytes are undefined",
                                 log.nameOf(load)))});
    } else if (kind != LLVMContext::MD_range) {
      kinds.push_back(kind);
      listed.push_back("!" + names[kind].str());
    }
  if (kinds.empty())
    return {};
  if (!log.isOn(keepMetadata)) {
    log.refuse(keepMetadata, &load,
               fmt::format("The wide load loses {}: keeping metadata is switched off.",
                           fmt::join(listed, ", ")));
    return {};
  }
  log.accept(keepMetadata, &load, fmt::format("The wide load keeps {}.", fmt::join(listed, ", ")));
  return kinds;
}

void rewrite(LoadInst& load, ArrayRef<unsigned> keptMetadata, MDNode* range) {
  IRBuilder<> builder(&load);
  LoadInst* wide = builder.CreateAlignedLoad(builder.getIntNTy(wordBits), load.getPointerOperand(),
                                             std::min(load.getAlign(), wordAlignment));
  for (const unsigned kind : keptMetadata)
    wide->setMetadata(kind, load.getMetadata(kind));
  wide->setMetadata(LLVMContext::MD_range, range);
  Value* bits = builder.CreateTrunc(wide, builder.getIntNTy(bitsOf(load).getFixedValue()));
  load.replaceAllUsesWith(builder.CreateBitCast(bits, load.getType()));
  load.eraseFromParent();
}

std::string reasonToWiden(const Assessment& assessment) {
  const LoadInst& load = *assessment.load;
  if (assessment.ignored)
    return fmt::format("Widened to 32 bits although it fails {}, which is switched off.",
                       assessment.ignored->id);
  return fmt::format("Widened: all lanes read the same {} from {}-byte aligned constant memory, so "
                     "one 32-bit scalar load and a truncation to {} bits give it.",
                     llvm::to_string(*load.getType()), load.getAlign().value(),
                     bitsOf(load).getFixedValue());
}

bool run(Function& function, const FunctionContext& context) {
  Log& log = context.log;
  // All are assessed first, since uniformity is known only for the code as it came.
  std::vector<Assessment> assessments;
  for (LoadInst* load : loadsOf(function))
    assessments.push_back(assess(*load, context));

  bool changed = false;
  for (const Assessment& assessment : assessments) {
    LoadInst& load = *assessment.load;
    if (assessment.obstacle) {
      log.refuse(*assessment.obstacle, &load, "Not widened: " + assessment.objection + ".",
                 assessment.facts);
    } else if (log.apply(widenLoad, &load, reasonToWiden(assessment), assessment.facts)) {
      const SmallVector<unsigned> kept = decideMetadata(load, log);
      rewrite(load, kept, decideRange(load, log));
      changed = true;
    }
  }
  return changed;
}

void explainOff(Function& function, const FunctionContext& context) {
  for (LoadInst* load : loadsOf(function)) {
    if (!isNarrow(*load) || !readsConstantMemory(*load))
      continue;
    Assessment assessment = assess(*load, context);
    assessment.facts.insert(assessment.facts.begin(),
                            {"With the flag", assessment.obstacle
                                                  ? "still not widened: " + assessment.objection
                                                  : "it would be widened here"});
    context.log.refuse(switchedOff, load,
                       fmt::format("Not widened here: this is switched off without -{}, so see "
                                   "amdgpu-late-codegenprepare, which has that job by default.",
                                   stockFlag),
                       assessment.facts);
  }
}

bool hasNarrowLoad(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* load = dyn_cast<LoadInst>(&instruction);
    return load && isNarrow(*load);
  });
}

constexpr std::array<std::string_view, 1> stockPasses{"amdgpu-codegenprepare"};

} // namespace
} // namespace widen

const decision::PassDefinition widenConstantLoads{
    .name = "irstep-widen-constant-loads",
    .description = "Widens uniform loads of under 32 bits from AMDGPU constant memory",
    .run = &widen::run,
    .rules = widen::rules,
    .twin = {.stockPasses = widen::stockPasses,
             .hasWork = widen::hasNarrowLoad,
             .part = "the widening of constant loads",
             .observePart = widen::observeLoads,
             .partFlag = widen::stockFlag,
             .partOffValue = false,
             .explainOff = widen::explainOff}};

} // namespace irstep::passes
