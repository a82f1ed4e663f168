#pragma once

#include "core/decision/log.h"
#include "core/record/capture/machine_tracker.h"
#include "core/record/capture/module_tracker.h"
#include "core/record/process/channel.h"

#include <chrono>

namespace llvm {
class Pass;
} // namespace llvm

namespace irstep::record {

/// One run of one pass.
struct PassRun {
  llvm::StringRef pass;
  llvm::StringRef parameters;
  trace::StringId detail = trace::StringId::Empty;
  trace::Scope scope = trace::Scope::Module;
  llvm::SmallVector<llvm::Function*, 1> functions;
  /// It may have changed any function, not only its own.
  bool reachesModule = false;
  /// An analysis, a printer or an adaptor: a step only if it changes the code.
  bool onlyIfChanged = false;
  /// Left out by `--skip`.
  bool skipped = false;
  /// Under the legacy manager: the way to the analyses that the pass has left.
  llvm::Pass* legacyPass = nullptr;
  /// The printer appends to this, if the run records assembly.
  const llvm::SmallVectorImpl<char>* assembly = nullptr;
};

/// Hears of every run, also of those that are skipped or become no step.
class Listener {
public:
  virtual ~Listener() = default;
  virtual void beforePass(const PassRun& /*run*/) {}
  /// A pass of ours has decided something, and has yet to act on it.
  virtual void decided(const decision::Report& /*report*/) {}
  /// The pass has returned, and nothing has looked at the code yet.
  virtual void passEnded(const PassRun& /*run*/) {}
  /// The new states are stored, and the step is not yet written.
  virtual void afterPass(const PassRun& /*run*/) {}
  /// A step is written, step 0 too. No pass is running, so none is timed or blamed. A unit can be
  /// listed twice.
  virtual void afterStep(const PassRun& /*run*/, std::span<const trace::UnitId> /*changed*/) {}
};

/// Turns what the pass managers report into the steps of a trace.
class Recorder {
public:
  using MachineFunctions = std::function<llvm::MachineFunction*(llvm::Function&)>;

  explicit Recorder(Channel& channel) : channel_(channel), encoder_(channel) {}

  void listen(Listener& listener) { listeners_.push_back(&listener); }
  void forget(Listener& listener) { llvm::erase(listeners_, &listener); }
  /// Puts off a fatal error of the running pass until its step and decisions are written.
  void failAfterStep(std::function<void()> raise) { raise_ = std::move(raise); }
  [[nodiscard]] bool isFailing() const { return bool(raise_); }
  void recordInput(const trace::Input& input);

  /// Writes step 0. `machineFunctions` gives the machine code of a function, if it has any.
  void start(llvm::Module& module, MachineFunctions machineFunctions = {});
  /// Lets go of the module, which must not be destroyed before this.
  void finish();

  void begin(const PassRun& run);
  /// Begins the run of a manager or an adaptor anew, as one of its passes has ended.
  void resume(llvm::StringRef pass);
  /// Tells whether the run became a step.
  bool end(const PassRun& run);
  /// While a pass runs: the function as it is now, which is not stored. Empty if only the step's
  /// end can tell, as for a function that it makes, empties or turns into machine code.
  /// None while an operand is missing, or is a value of another function or of none.
  std::optional<std::span<const trace::ItemVersion>> peek(llvm::Function& function);
  /// The run that is about to end printed this assembly, for a function or else the module.
  void addAssembly(const llvm::Function* function, llvm::StringRef text,
                   llvm::StringRef commentMark);
  /// Files a decision under `function`, or else under the one that its subject is in. `identify`
  /// is for subjects in a copy.
  void addDecision(const decision::Report& report, const llvm::Function* function,
                   llvm::function_ref<trace::ItemId(const decision::Subject&)> identify = nullptr);
  /// Ends the trace with a pass that cannot run.
  void refuse(llvm::StringRef pass, const llvm::Function* function, const std::string& reason);

  /// No listener will ask about a function once it is compiled, so its memory can go. Nor need any
  /// hear of `resume`.
  void expectNoQuestions() { answers_ = false; }

  /// Steps are marked as inserted while this is on.
  void setInserting(bool inserting) { inserting_ = inserting; }

  [[nodiscard]] llvm::Module& module() const { return *module_; }
  [[nodiscard]] trace::StepNumber lastStep() const { return steps_ - 1; }
  [[nodiscard]] trace::Language languageOf(const llvm::Function& function) const;
  [[nodiscard]] std::optional<trace::UnitId> unitOf(const llvm::Function& function) const;
  /// Both are null unless the function is in MIR.
  [[nodiscard]] llvm::MachineFunction* machineCodeOf(llvm::Function& function) const {
    return machineFunctions_ ? machineFunctions_(function) : nullptr;
  }
  [[nodiscard]] const MachineTracker* machineTrackerOf(const llvm::Function& function) const;
  [[nodiscard]] trace::ItemId identityOf(const decision::Subject& subject,
                                         const llvm::Function* function);
  [[nodiscard]] ModuleTracker& ir() { return *ir_; }
  [[nodiscard]] Numbering& numbering() { return *numbering_; }
  [[nodiscard]] trace::Encoder& encoder() { return encoder_; }
  trace::StringId intern(llvm::StringRef text) { return encoder_.intern(text); }

private:
  /// A function that has become machine code. The tracker goes when it becomes assembly.
  using Lowered = std::unique_ptr<MachineTracker>;

  void update(const PassRun& run);
  void updateMachineCode(llvm::Function& function, bool evenIfEmpty);
  void forgetWhatIsCompiled();

  Channel& channel_;
  trace::Encoder encoder_;
  llvm::SmallVector<Listener*, 4> listeners_;
  std::function<void()> raise_;
  llvm::Module* module_ = nullptr;
  MachineFunctions machineFunctions_;
  std::optional<Numbering> numbering_;
  std::optional<ModuleTracker> ir_;
  std::optional<MachineTextWriter> machineText_;
  llvm::DenseMap<const Body*, Lowered> lowered_;
  /// The functions whose machine code is not yet forgotten, and how many of the first are compiled.
  std::vector<Body*> remembered_;
  std::size_t compiled_ = 0;
  bool answers_ = true;
  trace::StepNumber steps_ = 0;
  bool inserting_ = false;
  /// Of the run that began last; its functions may be gone when it ends.
  llvm::SmallVector<trace::UnitId, 1> units_;
  std::chrono::steady_clock::time_point began_;
};

} // namespace irstep::record
