#include "core/import/coverage.h"

#include "core/diff/tokens.h"
#include "core/import/code.h"
#include "core/import/pass_names.h"
#include "core/import/text.h"
#include "core/text/pass_traits.h"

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

bool isChore(std::string_view pass) {
  return onlyLooksOn(pass) || traits::choreTitles.has(pass);
}

/// The empty name that a stray comma leaves stands for nameless passes. So they count only after
/// the whole opening, or beside these, which every optimizing pipeline runs early.
constexpr std::array moduleStaples{"IPSCCPPass", "CalledValuePropagationPass", "GlobalOptPass"};
constexpr std::array functionStaples{"PromotePass",  "InstCombinePass", "SimplifyCFGPass",
                                     "SROAPass",     "SCCPPass",        "BDCEPass",
                                     "MemCpyOptPass"};

/// What a function goes through before the first pass without a name. `?` marks what only some
/// versions or levels run.
constexpr auto opening = std::to_array<std::string_view>({"?VerifierPass",
                                                          "?MemProfRemoveInfo",
                                                          "Annotation2MetadataPass",
                                                          "ForceFunctionAttrsPass",
                                                          "?AssignmentTrackingPass",
                                                          "InferFunctionAttrsPass",
                                                          "?CoroEarlyPass",
                                                          "?EntryExitInstrumenterPass",
                                                          "LowerExpectIntrinsicPass",
                                                          "SimplifyCFGPass",
                                                          "SROAPass",
                                                          "EarlyCSEPass",
                                                          "?CoroEarlyPass",
                                                          "?CallSiteSplittingPass",
                                                          "OpenMPOptPass",
                                                          "IPSCCPPass",
                                                          "CalledValuePropagationPass",
                                                          "GlobalOptPass",
                                                          "PromotePass",
                                                          "?DeadArgumentEliminationPass",
                                                          "InstCombinePass",
                                                          "SimplifyCFGPass",
                                                          "?AlwaysInlinerPass"});

/// A log that ends within the opening must get through the first passes on functions. The few
/// before them are too easily a list of chosen ones.
constexpr std::size_t enoughOpening =
    std::ranges::find(opening, std::string_view("EarlyCSEPass")) - opening.begin() + 1;

bool wrapsUp(std::string_view pass) {
  return traits::closingTitles.has(pass) || traits::trailingTitles.has(pass) || onlyLooksOn(pass);
}

} // namespace

CoverageSigns::Stage CoverageSigns::stageOf(const Dump::Function& function, const Banner& banner) {
  if (function.language != Language::Mir)
    return Stage::Ssa;
  if (traits::assemblyPrinterTitles.has(banner.pass))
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
      (traits::openingTitles.has(banner.pass) ||
       (banner.pass == "EntryExitInstrumenterPass" && run_.chores == 0)))
    return true;
  return std::ranges::any_of(dump.functions, [&](const Dump::Function& function) {
    const bool isMir = function.language == Language::Mir;
    const auto known = stages_.find(function.name);
    // The optimizer makes functions on its way, and its next chores may be far off.
    if (known == stages_.end())
      return (isMir && !function.name.starts_with("OUTLINED_FUNCTION")) ||
             (!isMir && !dump.module && run_.module && (banner.legacy || run_.ofChanges));
    // A function keeps its IR while it is machine code.
    return (isMir || known->second == Stage::Emitted) && stageOf(function, banner) < known->second;
  });
}

void CoverageSigns::add(const Dump& dump) {
  const Banner& banner = dump.banner;
  if (banner.legacy && !run_.hasIdleLines)
    addLegacyPass(dump);
  for (const Dump::Function& function : dump.functions) {
    Stage& stage = stages_[function.name];
    if (function.language == Language::Mir || stage == Stage::Emitted)
      stage = stageOf(function, banner);
  }
  if (dump.module)
    run_.module = dump.module;
  if (dump.module || !dump.functions.empty())
    run_.isLegacy = banner.legacy;
  run_.hasEnded |= traits::closingTitles.has(banner.pass);
  run_.ofChanges |= banner.ofChanges;
  run_.ofEveryRun |= banner.ofEveryRun;
  if (banner.kind != Kind::Before && banner.kind != Kind::After)
    run_.hasIdleLines |= banner.ofChanges;
  else if (!isSettled() || !run_.passes.contains(banner.pass))
    weigh(dump);
}

void CoverageSigns::addLegacyPass(const Dump& dump) {
  const Banner& banner = dump.banner;
  if (dump.module && dump.module != run_.module) {
    std::string_view globals = dump.globals;
    takeUntil(globals, "target triple = \"");
    triple_ = takeUntil(globals, "\"");
  }
  // Loop passes have no banner in code without loops. The first dumps tell, or one of a loop.
  const bool hadLoops = run_.hasLoops;
  run_.hasLoops |= !dump.loop.empty();
  for (const Dump::Function& function : dump.functions)
    if (!run_.hasLoops && function.language == Language::Ir &&
        (run_.passes.empty() || !stages_.contains(function.name)))
      run_.hasLoops = parseIr(function.text).flow().loops != 0;
  const std::size_t count = run_.arguments.size();
  run_.arguments.insert(banner.argument);
  if (!run_.passes.contains(banner.pass) && names_) // An older version may name it otherwise.
    run_.arguments.insert(names_(banner.pass));
  if (run_.arguments.size() != count || hadLoops != run_.hasLoops)
    run_.gaps.reset();
}

void CoverageSigns::followOpening(const Banner& banner) {
  if (run_.firstFunction.empty())
    run_.firstFunction = banner.functions;
  if (!run_.opening || (!banner.functions.empty() && banner.functions != run_.firstFunction))
    return;
  const auto* next = std::find_if(opening.begin() + *run_.opening, opening.end(), [&](auto pass) {
    return !dropFront(pass, "?") || pass == banner.pass;
  });
  run_.hasOpened |= *run_.opening + 1 >= opening.size() && traits::namelessTitles.has(banner.pass);
  if (next != opening.end() && trimFront(*next, "?") == banner.pass)
    run_.opening = next - opening.begin() + 1;
  else
    run_.opening.reset();
}

bool CoverageSigns::hasEveryStaple() const {
  const auto isShown = [&](const char* pass) { return run_.passes.contains(pass); };
  if (run_.isUnoptimized) // LLVM 14 has no wrapper around the passes on coroutines.
    return isShown("CoroConditionalWrapper") ||
           (isShown("CoroSplitPass") && isShown("CoroCleanupPass"));
  // No pass runs on a function that is optnone, and the lowest levels at link time run few.
  const bool optimizesFunctions = isShown("InvalidateAnalysisPass<llvm::AAManager>") ||
                                  std::ranges::any_of(functionStaples, isShown);
  return std::ranges::any_of(run_.passes,
                             [](const auto& pass) { return traits::namelessTitles.has(pass); }) &&
         ((isShown("CrossDSOCFIPass") && !optimizesFunctions) ||
          (std::ranges::all_of(moduleStaples, isShown) &&
           (!optimizesFunctions || std::ranges::all_of(functionStaples, isShown))));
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
  if (!isAfter || run_.lastWasAfter || run_.lastPass != banner.pass)
    followOpening(banner);
  run_.lastWasAfter = isAfter;
  const bool isNew = run_.passes.insert(banner.pass).second;
  if (isNew && isChore(banner.pass))
    ++run_.chores;
  // Only at -O0 does the lowering of coroutines come straight after this inliner.
  run_.isUnoptimized |= std::exchange(run_.lastPass, banner.pass) == "AlwaysInlinerPass" &&
                        (banner.pass == "CoroConditionalWrapper" || banner.pass == "CoroEarlyPass");
  if (isNew)
    run_.hasEveryStaple = hasEveryStaple();
}

bool CoverageSigns::isSettled() const {
  const std::size_t enough = run_.isUnoptimized ? choresWithoutOptimizing : manyChores;
  return noneIsLeftOut_ || run_.hasIdleLines ||
         (run_.showsIdle && run_.chores >= enough && (run_.hasOpened || run_.hasEveryStaple));
}

Coverage CoverageSigns::coverage() {
  if (isSettled())
    return Coverage::All;
  if (run_.showsIdle && (run_.isLegacy == true ? run_.chores >= manyChores && gaps().areFew()
                                               : run_.opening.value_or(0) >= enoughOpening))
    return Coverage::All;
  return !run_.showsIdle && run_.passes.size() >= manyChangingPasses ? Coverage::Changes
                                                                     : Coverage::Some;
}

const Gaps& CoverageSigns::gaps() {
  if (!run_.gaps) {
    const auto [entry, added] = pipelines_.try_emplace({triple_, run_.hasLoops});
    if (added) {
      entry->second = Gaps::ofOptimizer(run_.hasLoops);
      if (lookUpPipelines_)
        std::ranges::move(lookUpPipelines_(triple_, run_.hasLoops),
                          std::back_inserter(entry->second));
    }
    run_.gaps.emplace(run_.arguments, entry->second);
  }
  return *run_.gaps;
}

bool CoverageSigns::followsGap(const Banner& banner) {
  if (!banner.legacy || isSettled() || onlyLooksOn(banner.pass) || coverage() != Coverage::All)
    return false;
  const bool isAfter = banner.kind == Kind::After;
  if (std::exchange(run_.announced, isAfter ? "" : banner.pass) == banner.pass && isAfter)
    return false;
  const std::string pass =
      gaps().knows(banner.argument) || !names_ ? banner.argument : names_(banner.pass);
  const bool follows = gaps().liesBetween(run_.lastKnown, pass);
  if (gaps().knows(pass))
    run_.lastKnown = pass;
  return follows;
}

bool CoverageSigns::showsOnlyChanges() {
  return run_.ofChanges || coverage() == Coverage::Changes;
}

} // namespace irstep::import
