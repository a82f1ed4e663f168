#include "core/import/coverage.h"

#include "core/diff/tokens.h"
#include "core/import/pass_names.h"
#include "core/import/text.h"

#include <array>
#include <utility>

namespace irstep::import {
namespace {

using Kind = Banner::Kind;
using trace::Language;

constexpr std::size_t manyChores = 5;
/// The pipeline of `-O0` has no more in some versions.
constexpr std::size_t choresWithoutOptimizing = 2;
constexpr std::size_t manyChangingPasses = 5;

/// Stock pipelines run these on all code, and they seldom change any. Each is the start of a class
/// or of a legacy pass's description.
constexpr auto chores = std::to_array<std::string_view>({
    "AllocTokenPass",
    "Annotation2Metadata",
    "AnnotationRemarksPass",
    "AssignmentTrackingPass",
    "CalledValuePropagationPass",
    "CGProfilePass",
    "CoroCleanupPass",
    "CoroConditionalWrapper",
    "CoroEarlyPass",
    "CrossDSOCFIPass",
    "EntryExitInstrumenterPass",
    "ForceFunctionAttrsPass",
    "InferFunctionAttrsPass",
    "InjectTLIMappings",
    "LowerExpectIntrinsicPass",
    "LowerTypeTestsPass",
    "MemProfRemoveInfo",
    "OpenMPOpt",
    "PGOIndirectCallPromotion",
    "RecomputeGlobalsAAPass",
    "RelLookupTableConverterPass",
    "WarnMissedTransformationsPass",
    // The legacy manager's optimizer.
    "Called Value Propagation",
    "Force set function attributes",
    "Infer set function attributes",
    "LCSSA Verifier",
    "Lower 'expect' Intrinsics",
    "OpenMP specific optimizations",
    // The code generator.
    "AMDGPU Printf lowering",
    "Analyze Machine Code For Garbage Collection",
    "Contiguously Lay Out Funclets",
    "Expand IR instructions",
    "Expand large ",
    "Expand reduction intrinsics",
    "Fixup Statepoint Caller Saved",
    "Implement the 'patchable-function' attribute",
    "Insert XRay ops",
    "Insert fentry calls",
    "Instrument function entry/exit",
    "Local Stack Slot Allocation",
    "Lower Garbage Collection Instructions",
    "Lower ctors and dtors",
    "Machine Sanitizer Binary Metadata",
    "Pre-ISel Intrinsic Lowering",
    "Prepare callbr",
    "Remove Redundant DEBUG_VALUE analysis",
    "Remove unreachable ",
    "Safe Stack instrumentation pass",
    "Shadow Stack GC Lowering",
    "Stack Frame Layout Analysis",
    "StackMap Liveness Analysis",
});

bool isChore(std::string_view pass) {
  return onlyLooksOn(pass) ||
         std::ranges::any_of(chores, [&](std::string_view each) { return pass.starts_with(each); });
}

constexpr std::string_view lastOfOptimizer = "AnnotationRemarksPass";

bool opensPipeline(std::string_view pass) {
  return pass == "MemProfRemoveInfo" || pass == "Annotation2MetadataPass" ||
         pass == "Pre-ISel Intrinsic Lowering";
}

/// What may follow the optimizer's last pass in the same run.
bool wrapsUp(std::string_view pass) {
  return pass == lastOfOptimizer || pass == "CanonicalizeAliasesPass" ||
         pass == "NameAnonGlobalPass" || onlyLooksOn(pass);
}

} // namespace

CoverageSigns::Stage CoverageSigns::stageOf(const Dump::Function& function, const Banner& banner) {
  if (function.language != Language::Mir)
    return Stage::Ssa;
  if (banner.pass.ends_with("Assembly Printer"))
    return Stage::Emitted;
  std::string_view text = function.text;
  const std::string_view properties = takeLine(text);
  if (contains(properties, " IsSSA"))
    return Stage::Ssa;
  return contains(properties, " NoVRegs") ? Stage::Allocated : Stage::VirtualRegisters;
}

bool CoverageSigns::mayStartRun(const Dump& dump) const {
  const Banner& banner = dump.banner;
  const bool hasCode = dump.module || !dump.functions.empty();
  if (banner.kind == Kind::Start || (run_.hasEnded && !wrapsUp(banner.pass)) ||
      (dump.module && run_.module && dump.module != run_.module) ||
      (hasCode && run_.isLegacy && run_.isLegacy != banner.legacy) ||
      (banner.ofEveryRun && run_.ofChanges && !run_.ofEveryRun))
    return true;
  // The second starts the pipeline of -O0, and comes after other chores in the rest.
  if (run_.passes.size() > run_.chores &&
      (opensPipeline(banner.pass) ||
       (banner.pass == "EntryExitInstrumenterPass" && run_.chores == 0)))
    return true;
  return std::ranges::any_of(dump.functions, [&](const Dump::Function& function) {
    const bool isMir = function.language == Language::Mir;
    const auto known = stages_.find(function.name);
    // The optimizer makes functions on its way, and its next chores may be far off.
    if (known == stages_.end())
      return isMir || (!dump.module && run_.module && (banner.legacy || run_.ofChanges));
    // A function keeps its IR while it is machine code.
    return (isMir || known->second == Stage::Emitted) && stageOf(function, banner) < known->second;
  });
}

void CoverageSigns::add(const Dump& dump) {
  const Banner& banner = dump.banner;
  for (const Dump::Function& function : dump.functions) {
    Stage& stage = stages_[function.name];
    if (function.language == Language::Mir || stage == Stage::Emitted)
      stage = stageOf(function, banner);
  }
  if (dump.module)
    run_.module = dump.module;
  if (dump.module || !dump.functions.empty())
    run_.isLegacy = banner.legacy;
  run_.hasEnded |= banner.pass == lastOfOptimizer;
  run_.ofChanges |= banner.ofChanges;
  run_.ofEveryRun |= banner.ofEveryRun;
  if (banner.kind != Kind::Before && banner.kind != Kind::After)
    run_.hasIdleLines |= banner.ofChanges;
  else if (coverage() != Coverage::All)
    weigh(dump);
}

void CoverageSigns::weigh(const Dump& dump) {
  const Banner& banner = dump.banner;
  std::uint64_t hash = diff::mix(hashText(dump.globals), hashText(dump.loop));
  for (const Dump::Function& function : dump.functions)
    hash = diff::mix(hash, hashText(function.text));
  const bool isRepeat = std::exchange(run_.lastHash, hash) == hash;
  // Under -print-before-changed, the dump before a pass repeats the one after the last.
  const bool isAfter = banner.kind == Kind::After;
  run_.showsIdle |= banner.ofEveryRun || (isRepeat && (isAfter || !run_.lastWasAfter));
  run_.lastWasAfter = isAfter;
  if (run_.passes.insert(banner.pass).second && isChore(banner.pass))
    ++run_.chores;
  // Only at -O0 does the lowering of coroutines come straight after this inliner.
  run_.isUnoptimized |= std::exchange(run_.lastPass, banner.pass) == "AlwaysInlinerPass" &&
                        (banner.pass == "CoroConditionalWrapper" || banner.pass == "CoroEarlyPass");
}

Coverage CoverageSigns::coverage() const {
  const std::size_t enough = run_.isUnoptimized ? choresWithoutOptimizing : manyChores;
  if (noneIsLeftOut_ || run_.hasIdleLines || (run_.showsIdle && run_.chores >= enough))
    return Coverage::All;
  return !run_.showsIdle && run_.passes.size() >= manyChangingPasses ? Coverage::Changes
                                                                     : Coverage::Some;
}

bool CoverageSigns::showsOnlyChanges() const {
  return run_.ofChanges || coverage() == Coverage::Changes;
}

} // namespace irstep::import
