#include "core/record/pipeline/edit.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopAnalysisManager.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MemorySSA.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>

namespace irstep::record {
namespace {

using namespace llvm;

/// The graph may keep edges that the code has lost, but must have all that the code has. A new
/// one fits only if it agrees with the order in which the graph is being walked.
Error addCallEdges(const trace::Edit& edit, LazyCallGraph& graph, Function& function) {
  SmallVector<Constant*> pending;
  SmallPtrSet<Constant*, 16> seen;
  for (Instruction& instruction : instructions(function))
    for (Value* operand : instruction.operand_values())
      if (auto* constant = dyn_cast<Constant>(operand); constant && seen.insert(constant).second)
        pending.push_back(constant);
  SmallVector<Function*> targets;
  LazyCallGraph::visitReferences(pending, seen,
                                 [&](Function& target) { targets.push_back(&target); });
  LazyCallGraph::Node* source = graph.lookup(function);
  LazyCallGraph::RefSCC* home = source ? graph.lookupRefSCC(*source) : nullptr;
  for (Function* target : home ? targets : ArrayRef<Function*>()) {
    LazyCallGraph::Node* node = graph.lookup(*target);
    if (node && (*source)->lookup(*node))
      continue;
    const LazyCallGraph::RefSCC* wanted = node ? graph.lookupRefSCC(*node) : nullptr;
    const auto first = find_if(graph.postorder_ref_sccs(), [&](const LazyCallGraph::RefSCC& each) {
      return &each == wanted || &each == home;
    });
    if (&*first != wanted)
      return editError(edit, "@" + function.getName() + " cannot begin to refer to @" +
                                 target->getName() +
                                 " while the call graph is being walked, as that function's turn "
                                 "comes later. Edit after a pass on the whole module");
    home->insertTrivialRefEdge(*source, *node);
  }
  return Error::success();
}

Error checkLcssa(const trace::Edit& edit, Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  if (all_of(loops,
             [&](const Loop* loop) { return loop->isRecursivelyLCSSAForm(dominators, loops); }))
    return Error::success();
  return editError(edit, "while loop passes are running, a value of a loop may be used outside it "
                         "only through a phi in an exit block (LCSSA form)");
}

/// The edges are as they were, so the dominator tree and the loops still hold.
void refreshUnderLoops(Function& function, FunctionAnalysisManager& analyses) {
  if (auto* evolution = analyses.getCachedResult<ScalarEvolutionAnalysis>(function))
    evolution->forgetAllLoops();
  if (auto* memory = analyses.getCachedResult<MemorySSAAnalysis>(function)) {
    MemorySSA* form = &memory->getMSSA();
    std::destroy_at(form);
    std::construct_at(form, function, &analyses.getResult<AAManager>(function),
                      &analyses.getResult<DominatorTreeAnalysis>(function));
  }
  analyses.invalidate(function, getLoopPassPreservedAnalyses().preserve<MemorySSAAnalysis>());
}

/// Every function's alias analysis refers to this one, so it cannot be dropped.
void refreshGlobalsAliasing(Module& module, ModuleAnalysisManager& analyses) {
  if (!analyses.getCachedResult<GlobalsAA>(module))
    return;
  PreservedAnalyses allButCalls = PreservedAnalyses::all();
  allButCalls.abandon<CallGraphAnalysis>();
  analyses.invalidate(module, allButCalls);
  RecomputeGlobalsAAPass().run(module, analyses);
  analyses.invalidate(module, allButCalls);
}

} // namespace

Error editUnderAnalyses(const trace::Edit& edit, Recorder& recorder, ModuleAnalysisManager& modules,
                        FunctionAnalysisManager& functions, const PipelinePoint& point) {
  Module& module = recorder.module();
  const auto accept = [&](const Edited& edited) -> Error {
    for (Function* function : edited.functions) {
      if (point.inCallGraph)
        if (Error error =
                addCallEdges(edit, modules.getResult<LazyCallGraphAnalysis>(module), *function))
          return error;
      if (function == point.inLoopsOf && !point.lcssaFollows)
        if (Error error = checkLcssa(edit, *function))
          return error;
    }
    return Error::success();
  };
  // Before the edit, which may delete functions that they refer to.
  if (point.betweenModulePasses) {
    modules.invalidate(module, PreservedAnalyses::none());
  }
  Expected<Edited> edited =
      applyEdit(edit, recorder, {point.betweenModulePasses, point.inLoopsOf}, accept);
  if (!edited)
    return edited.takeError();
  for (Function* function : edited->functions) {
    if (auto* assumptions = functions.getCachedResult<AssumptionAnalysis>(*function))
      assumptions->clear();
    if (function == point.inLoopsOf)
      refreshUnderLoops(*function, functions);
    else
      functions.invalidate(*function, PreservedAnalyses::none());
  }
  if (edited->reachesMemory)
    refreshGlobalsAliasing(module, modules);
  return Error::success();
}

} // namespace irstep::record
