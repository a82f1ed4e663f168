#pragma once

#include "core/record/recorder.h"

#include <llvm/IR/PassManager.h>
#include <llvm/Support/Error.h>

/// Going on from text that the user wrote.
///
/// The text is parsed apart and merged into the live code, so whatever reads as before stays the
/// same object: it keeps its identity, the order of its uses, and all that printing leaves out.
/// An error can leave the code half edited, and so must end the run.
namespace irstep::record {

/// What the running passes hold on to, and an edit must therefore leave alone.
struct EditLimits {
  /// Functions and globals may come, go and change their types.
  bool betweenModulePasses = false;
  /// A function whose blocks and edges must stay.
  const llvm::Function* fixedEdges = nullptr;
};

struct Edited {
  llvm::SmallVector<llvm::Function*, 1> functions;
  /// Something changed that could touch memory or mention a global.
  bool reachesMemory = false;
};

/// Counted from 1; 0 if unknown.
struct TextPlace {
  unsigned line = 0;
  unsigned column = 0;
};

/// Reads `PATH:LINE:COLUMN: message`, or `PATH: message`.
llvm::Error editError(const trace::Edit& edit, const llvm::Twine& message, TextPlace place = {});

/// Changes the code, verifies it and records the step. `accept` has the last word before that.
llvm::Expected<Edited> applyEdit(const trace::Edit& edit, Recorder& recorder,
                                 const EditLimits& limits,
                                 llvm::function_ref<llvm::Error(const Edited&)> accept = nullptr);

/// The two halves of `applyEdit`, which record nothing.
llvm::Expected<Edited> editIr(const trace::Edit& edit, Recorder& recorder,
                              const EditLimits& limits);
llvm::Expected<Edited> editMachineCode(const trace::Edit& edit, Recorder& recorder);

/// How the text of a machine function starts.
constexpr llvm::StringRef machineCodeHeading = "# Machine code for function ";

/// Where a pipeline of the new pass manager stands.
struct PipelinePoint {
  bool betweenModulePasses = false;
  bool inCallGraph = false;
  /// The function that a loop adaptor is running on.
  llvm::Function* inLoopsOf = nullptr;
  /// That adaptor has yet to put the loops in LCSSA form.
  bool lcssaFollows = false;
};

/// Applies an edit. Analyses that the running adaptors refer to are brought up to date in place,
/// and the others are dropped.
llvm::Error editUnderAnalyses(const trace::Edit& edit, Recorder& recorder,
                              llvm::ModuleAnalysisManager& modules,
                              llvm::FunctionAnalysisManager& functions, const PipelinePoint& point);

} // namespace irstep::record
