#pragma once

#include "core/decision/log.h"

#include <llvm/IR/PassManager.h>

#include <span>
#include <variant>

namespace llvm {
class MachineFunction;
class TargetMachine;
} // namespace llvm

namespace irstep::decision {

struct FunctionContext {
  llvm::FunctionAnalysisManager& analyses;
  /// Null if the module's triple has no back end.
  const llvm::TargetMachine* machine;
  Log& log;
  /// The name of the stock pass that this run explains or replaces; empty if it was asked for by
  /// its own name.
  llvm::StringRef stockPass;
};

/// Each tells whether it changed the code. As a twin, a pass is given a copy of a function, so it
/// must leave the rest of the module alone; and a machine pass computes its own analyses.
using FunctionPass = bool (*)(llvm::Function&, const FunctionContext&);
using ModulePass = bool (*)(llvm::Module&, Log&);
using MachinePass = bool (*)(llvm::MachineFunction&, Log&);

/// Where the stock pass does more than ours, this says what it did of our part. One watches the
/// copy while ours runs, and one the function while the stock pass runs.
class PartObserver {
public:
  virtual ~PartObserver() = default;
  /// After the run. Two runs agree on the part if they give the same text.
  virtual std::string describePart() = 0;
  /// After the stock pass's run: whether it may have done more than the part, so that only the
  /// part can be compared. It may report what else was done.
  virtual bool didMore(Log& log) = 0;
};

/// How a pass of ours stands to LLVM's.
struct Twin {
  /// The names of the stock passes that it explains, and that `--own` replaces.
  std::span<const std::string_view> stockPasses;
  /// Quickly tells whether an IR function has anything to decide; null means that it may.
  bool (*hasWork)(const llvm::Function&) = nullptr;

  // The rest is for a twin of one part of a pass. `--own` then runs ours, and the stock pass with
  // that part off.

  /// It completes "LLVM and our pass agree on ...".
  std::string_view part;
  std::unique_ptr<PartObserver> (*observePart)(llvm::Function& before) = nullptr;
  /// LLVM's boolean flag for the part, and the value that switches the part off.
  std::string_view partFlag;
  bool partOffValue = false;
  /// Reports in place of the pass while that flag has the part off.
  void (*explainOff)(llvm::Function&, const FunctionContext&) = nullptr;
};

struct PassDefinition {
  std::string_view name;
  std::string_view description;
  std::variant<FunctionPass, ModulePass, MachinePass> run;
  std::span<const Rule* const> rules;
  Twin twin;
  /// Another name that `-passes=` and an old-style flag accept.
  std::string_view alias;
  /// For the pass that takes `--bank-rules`: reads the files, before anything runs.
  llvm::Expected<std::any> (*readBankRules)(std::span<const trace::RuleFile> files) = nullptr;
};

using PassTable = std::span<const PassDefinition* const>;

/// The value of one of LLVM's own flags, which must exist and have this type.
template <typename Value>
Value& stockFlag(llvm::StringRef name);

} // namespace irstep::decision
