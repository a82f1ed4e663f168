#include "core/import/gaps.h"

#include "core/import/text.h"

#include <utility>

namespace irstep::import {
namespace {

/// Each code generator from LLVM 13 to 21 runs one of these, and LLVM 22 has neither.
constexpr std::string_view ofOlderVersions = " expandvp expand-large-div-rem ";

/// Wherever LLVM 22 runs one of these, each version since 14 does.
constexpr std::string_view ofAllVersions =
    " pre-isel-intrinsic-lowering loop-simplify canon-freeze loop-reduce mergeicmps expand-memcmp"
    " gc-lowering shadow-stack-gc-lowering unreachableblockelim consthoist replace-with-veclib"
    " partially-inline-libcalls scalarize-masked-mem-intrin expand-reductions codegenprepare"
    " dwarf-eh-prepare safe-stack irtranslator legalizer instruction-select finalize-isel"
    " early-tailduplication opt-phis stack-coloring localstackalloc dead-mi-elimination"
    " early-machinelicm machine-cse machine-sink peephole-opt detect-dead-lanes processimpdefs"
    " unreachable-mbb-elimination livevars phi-node-elimination twoaddressinstruction"
    " rename-independent-subregs machine-scheduler greedy regallocfast virtregrewriter"
    " stack-slot-coloring machine-cp machinelicm removeredundantdebugvalues"
    " fixup-statepoint-caller-saved postra-machine-sink shrink-wrap prologepilog branch-folder"
    " tailduplication postrapseudos gc-analysis block-placement fentry-insert"
    " xray-instrumentation patchable-function funclet-layout stackmap-liveness ";

/// A digit is the lowest level that runs the pass, and `@` marks a pass on loops.
constexpr std::string_view legacyOptimizer =
    "lower-expect simplifycfg sroa early-cse forceattrs inferattrs 3callsite-splitting ipsccp "
    "called-value-propagation globalopt mem2reg deadargelim instcombine simplifycfg prune-eh "
    "2inline function-attrs 3argpromotion sroa early-cse-memssa "
    "2jump-threading 2correlated-propagation simplifycfg 3aggressive-instcombine instcombine "
    "2tailcallelim simplifycfg reassociate loop-simplify lcssa @licm @loop-rotate @licm "
    "@loop-unswitch simplifycfg instcombine loop-simplify lcssa @loop-idiom @indvars "
    "@loop-deletion @loop-unroll sroa 2mldst-motion 2gvn sccp bdce instcombine 2jump-threading "
    "2correlated-propagation adce memcpyopt 2dse simplifycfg instcombine 2elim-avail-extern "
    "rpo-function-attrs globalopt globaldce float2int lower-constant-intrinsics loop-simplify "
    "lcssa @loop-rotate loop-distribute loop-vectorize loop-simplify loop-load-elim instcombine "
    "simplifycfg 2slp-vectorizer vector-combine instcombine loop-simplify lcssa @loop-unroll "
    "instcombine loop-simplify lcssa @licm alignment-from-assumptions strip-dead-prototypes "
    "2globaldce 2constmerge loop-simplify lcssa @loop-sink instsimplify div-rem-pairs simplifycfg";

/// A flag or an older version has the first in the place of the second.
constexpr std::pair<const char*, const char*> substitutes[] = {
    {"amdgpu-regbankselect", "regbankselect"},
    {"regallocbasic", "greedy"},
    {"dwarfehprepare", "dwarf-eh-prepare"}};

bool lists(std::string_view list, const std::string& pass) {
  return contains(list, " " + pass + " ");
}

/// Of a pipeline, up to the last pass that the log has and that has not run before.
struct Reach {
  std::size_t shown = 0;
  std::size_t missingAtStart = 0;
  std::size_t missing = 0;
};

Reach reachOf(const Pipeline& pipeline, const Gaps::Passes& shown) {
  Reach reach;
  std::set<std::string_view> seen;
  std::size_t missing = 0;
  for (const std::string& pass : pipeline) {
    if (!shown.contains(pass)) {
      ++missing;
    } else if (seen.insert(pass).second) {
      (reach.shown == 0 ? reach.missingAtStart : reach.missing) += std::exchange(missing, 0);
      ++reach.shown;
    }
  }
  return reach;
}

} // namespace

std::vector<Pipeline> Gaps::ofOptimizer(bool codeHasLoops) {
  std::vector<Pipeline> pipelines;
  for (const std::uint32_t level : {1, 2, 3}) {
    Pipeline& pipeline = pipelines.emplace_back();
    for (std::string_view rest = legacyOptimizer; !rest.empty();) {
      std::string_view pass = takeUntil(rest, " ");
      if (takeNumber(pass).value_or(1) <= level && (!dropFront(pass, "@") || codeHasLoops))
        pipeline.emplace_back(pass);
    }
  }
  return pipelines;
}

Gaps::Gaps(const Passes& shown, const std::vector<Pipeline>& pipelines) {
  std::vector<Pipeline> closest;
  std::size_t most = 1;
  for (const Pipeline& pipeline : pipelines) {
    const std::size_t count = reachOf(pipeline, shown).shown;
    if (count > most)
      closest.clear();
    most = std::max(most, count);
    if (count == most)
      closest.push_back(pipeline);
  }
  const bool isOlder =
      std::ranges::any_of(shown, [](const auto& pass) { return lists(ofOlderVersions, pass); });
  // Early on, the pipeline of one level or target reads as another's with gaps.
  const bool tellsWhich = shown.contains("finalize-isel") || shown.contains("rpo-function-attrs");
  for (Pipeline& pipeline : closest) {
    for (const auto& [substitute, usual] : substitutes)
      if (shown.contains(substitute))
        std::ranges::replace(pipeline, usual, substitute);
    std::erase_if(pipeline, [&](const std::string& pass) {
      return isOlder && !shown.contains(pass) && !lists(ofAllVersions, pass);
    });
    const Reach reach = reachOf(pipeline, shown);
    areFew_ |= 4 * reach.missing <= reach.shown;
    if (tellsWhich && reach.missingAtStart + reach.missing == 0) {
      add(pipeline, shown);
      return;
    }
  }
  for (const Pipeline& pipeline : closest)
    add(pipeline, shown);
}

void Gaps::add(const Pipeline& pipeline, const Passes& shown) {
  std::string last;
  bool inGap = false;
  for (const std::string& pass : pipeline) {
    if (!shown.contains(pass)) {
      beforeGap_.insert(last);
      inGap = true;
      continue;
    }
    known_.insert(pass);
    if (inGap)
      afterGap_.insert(pass);
    neighbours_[{last, pass}] |= std::exchange(inGap, false);
    last = pass;
  }
}

bool Gaps::liesBetween(const std::string& last, const std::string& pass) const {
  if (!knows(pass))
    return beforeGap_.contains(last);
  // The banner before the first pass on a function is of the last pass on another.
  const auto found = neighbours_.find({last, pass});
  return found == neighbours_.end() ? afterGap_.contains(pass) : found->second;
}

} // namespace irstep::import
