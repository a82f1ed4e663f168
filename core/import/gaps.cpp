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
    " xray-instrumentation patchable-function funclet-layout stackmap-liveness"
    " register-coalescer"
    // Of the targets.
    " aarch64-O0-prelegalizer-combiner aarch64-a57-fp-load-balancing aarch64-branch-targets"
    " aarch64-ccmp aarch64-cond-br-tuning aarch64-condopt aarch64-copyelim aarch64-dead-defs"
    " aarch64-expand-pseudo aarch64-falkor-hwpf-fix aarch64-falkor-hwpf-fix-late"
    " aarch64-fix-cortex-a53-835769-pass aarch64-jump-tables aarch64-ldst-opt"
    " aarch64-local-dynamic-tls-cleanup aarch64-mi-peephole-opt aarch64-post-select-optimize"
    " aarch64-postlegalizer-combiner aarch64-postlegalizer-lowering aarch64-prelegalizer-combiner"
    " aarch64-promote-const aarch64-simdinstr-opt aarch64-sls-hardening"
    " aarch64-speculation-hardening aarch64-stack-tagging aarch64-stack-tagging-pre-ra"
    " aarch64-stp-suppress amdgpu-always-inline amdgpu-annotate-uniform amdgpu-codegenprepare"
    " amdgpu-isel amdgpu-late-codegenprepare amdgpu-lower-ctor-dtor amdgpu-lower-kernel-arguments"
    " amdgpu-lower-module-lds amdgpu-nsa-reassign amdgpu-postlegalizer-combiner"
    " amdgpu-pre-ra-optimizations amdgpu-prelegalizer-combiner amdgpu-printf-runtime-binding"
    " amdgpu-promote-alloca amdgpu-regbank-combiner amdgpu-unify-divergent-exit-nodes"
    " gcn-dpp-combine riscv-expand-atomic-pseudo riscv-expand-pseudo"
    " riscv-gather-scatter-lowering riscv-insert-vsetvli riscv-merge-base-offset"
    " si-annotate-control-flow si-fix-sgpr-copies si-fix-vgpr-copies si-fold-operands"
    " si-form-memory-clauses si-i1-copies si-insert-hard-clauses si-insert-waitcnts"
    " si-late-branch-lowering si-load-store-opt si-lower-control-flow si-lower-sgpr-spills"
    " si-memory-legalizer si-mode-register si-opt-vgpr-liverange si-optimize-exec-masking"
    " si-optimize-exec-masking-pre-ra si-peephole-sdwa si-post-ra-bundler"
    " si-pre-allocate-wwm-regs si-pre-emit-peephole si-shrink-instructions si-wqm x86-cf-opt"
    " x86-cmov-conversion x86-domain-reassignment x86-execution-domain-fix x86-fixup-bw-insts"
    " x86-fixup-setcc x86-flags-copy-lowering x86-lvi-load x86-lvi-ret x86-partial-reduction"
    " x86-seses x86-slh ";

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
    {"simple-register-coalescing", "register-coalescer"},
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
