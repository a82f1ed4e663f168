#include "core/record/capture/shortcuts.h"
#include "core/record/pipeline/hooks.h"
#include "core/record/stock/managers.h"
#include "core/text/pass_traits.h"

#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/CallGraphSCCPass.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopPass.h>
#include <llvm/Analysis/RegionInfo.h>
#include <llvm/Analysis/RegionPass.h>
#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/PassInfo.h>

namespace irstep::record {
namespace {

using namespace llvm;
using trace::Scope;

/// A pass of the pipeline that is no manager.
struct Subject {
  Pass* pass = nullptr;
  std::string name;
  trace::StringId description{};
  bool isMachinePass = false;
  bool onlyIfChanged = false;
  const AsmPrinter* printer = nullptr;
  bool foreign = false;
};

/// Says no to the one pass that runs while it lives. Only a pass that LLVM can do without asks.
class ClosedGate : public OptPassGate {
public:
  explicit ClosedGate(LLVMContext& context) : context_(context), usual_(context.getOptPassGate()) {
    context.setOptPassGate(*this);
  }
  ~ClosedGate() override { context_.setOptPassGate(usual_); }
  ClosedGate(const ClosedGate&) = delete;
  ClosedGate& operator=(const ClosedGate&) = delete;

  [[nodiscard]] bool isEnabled() const override { return true; }
  [[nodiscard]] bool shouldRunPass(StringRef /*pass*/, StringRef /*unit*/) const override {
    asked_ = true;
    return false;
  }
  [[nodiscard]] bool wasAsked() const { return asked_; }

private:
  LLVMContext& context_;
  OptPassGate& usual_;
  mutable bool asked_ = false;
};

class LegacyHooks {
public:
  LegacyHooks(const LegacyPipeline& pipeline, Recorder& recorder, Plan& plan)
      : assembly_(pipeline.assembly), drain_(pipeline.drain), recorder_(recorder), plan_(plan) {}

  void addProbes(PMTopLevelManager& top);

  /// Ends the run that is open, if any, and opens one of `next`. A loop manager skips the rest of
  /// its passes when a loop is deleted, so it is not always the next probe that ends a run.
  void cross(PMDataManager& manager, const Subject* next, Scope scope,
             ArrayRef<Function*> functions, const BasicBlock* loop);
  /// The same, for a pass's work before the first function or after the last.
  void crossOutside(const Subject* next, bool finalizing);

private:
  void findRequirements(PMDataManager& manager);
  const Subject* describe(Pass* pass);
  void addProbes(PMDataManager& manager);
  bool close();

  const SmallVectorImpl<char>* assembly_;
  std::function<void()> drain_;
  Recorder& recorder_;
  Plan& plan_;
  std::deque<Subject> subjects_;
  SmallPtrSet<AnalysisID, 32> required_;
  const Subject* open_ = nullptr;
  PassRun run_;
  std::optional<ClosedGate> gate_;
  bool finalizing_ = false;
  std::size_t printed_ = 0;
  /// What the printer wrote outside any function.
  std::string moduleAssembly_;
};

struct Position {
  LegacyHooks& hooks;
  PMDataManager& manager;
  const Subject* previous;
  const Subject* next;
};

template <typename Base>
class Probe : public Base {
public:
  explicit Probe(const Position& position) : Base(ID), position_(position) {}
  [[nodiscard]] StringRef getPassName() const override { return "irstep probe"; }
  void getAnalysisUsage(AnalysisUsage& usage) const override { usage.setPreservesAll(); }

  using Base::doFinalization;
  using Base::doInitialization;
  bool doInitialization(Module& /*module*/) override {
    position_.hooks.crossOutside(position_.next, false);
    return false;
  }
  bool doFinalization(Module& /*module*/) override {
    position_.hooks.crossOutside(position_.previous, true); // Passes finalize from last to first.
    return false;
  }

protected:
  bool cross(Scope scope, ArrayRef<Function*> functions, const BasicBlock* loop = nullptr) {
    position_.hooks.cross(position_.manager, position_.next, scope, functions, loop);
    return false;
  }

private:
  inline static char ID = 0;
  Position position_;
};

struct ModuleProbe : Probe<ModulePass> {
  using Probe::Probe;
  bool runOnModule(Module& /*module*/) override { return cross(Scope::Module, {}); }
};

struct SccProbe : Probe<CallGraphSCCPass> {
  using Probe::Probe;
  bool runOnSCC(CallGraphSCC& component) override {
    SmallVector<Function*, 1> functions;
    for (const CallGraphNode* node : component)
      if (Function* function = node->getFunction(); function && !function->isDeclaration())
        functions.push_back(function);
    return cross(Scope::CallGraphScc, functions);
  }
};

struct FunctionProbe : Probe<FunctionPass> {
  using Probe::Probe;
  bool runOnFunction(Function& function) override { return cross(Scope::Function, &function); }
};

struct LoopProbe : Probe<LoopPass> {
  using Probe::Probe;
  bool runOnLoop(Loop* loop, LPPassManager& /*manager*/) override {
    return cross(Scope::Loop, loop->getHeader()->getParent(), loop->getHeader());
  }
};

struct RegionProbe : Probe<RegionPass> {
  using Probe::Probe;
  bool runOnRegion(Region* region, RGPassManager& /*manager*/) override {
    return cross(Scope::Region, region->getEntry()->getParent());
  }
};

Pass* makeProbe(const Position& position) {
  switch (position.manager.getPassManagerType()) {
  case PMT_CallGraphPassManager:
    return new SccProbe(position);
  case PMT_FunctionPassManager:
    return new FunctionProbe(position);
  case PMT_LoopPassManager:
    return new LoopProbe(position);
  case PMT_RegionPassManager:
    return new RegionProbe(position);
  default:
    return new ModuleProbe(position);
  }
}

/// The only way from a `legacy::PassManager` to its insides is through a pass in it.
struct Anchor : ImmutablePass {
  Anchor() : ImmutablePass(ID) {}
  [[nodiscard]] StringRef getPassName() const override { return "irstep anchor"; }
  inline static char ID = 0;
};

void LegacyHooks::addProbes(PMTopLevelManager& top) {
  for (PMDataManager* manager : managersOf(top))
    findRequirements(*manager);
  for (PMDataManager* manager : managersOf(top))
    addProbes(*manager);
}

void LegacyHooks::findRequirements(PMDataManager& manager) {
  for (Pass* pass : passesOf(manager)) {
    required_.insert_range(manager.getTopLevelManager()->findAnalysisUsage(pass)->getRequiredSet());
    if (PMDataManager* inner = pass->getAsPMDataManager())
      findRequirements(*inner);
  }
}

const Subject* LegacyHooks::describe(Pass* pass) {
  if (PMDataManager* inner = pass->getAsPMDataManager()) {
    addProbes(*inner);
    return nullptr;
  }
  // Many analyses are not registered as such, and some passes that change code are.
  AnalysisUsage usage;
  pass->getAnalysisUsage(usage);
  const PassInfo* info = Pass::lookupPassInfo(pass->getPassID());
  const bool isAnalysis = required_.contains(pass->getPassID()) ||
                          (info && info->isAnalysis() && usage.getPreservesAll());
  const std::string name = nameOf(*pass);
  return &subjects_.emplace_back(
      Subject{pass, name, recorder_.intern(pass->getPassName()),
              dynamic_cast<MachineFunctionPass*>(pass) != nullptr,
              isAnalysis || traits::verifiers.has(name) || traits::plumbing.has(name),
              dynamic_cast<AsmPrinter*>(pass), isForeign(*pass)});
}

void LegacyHooks::addProbes(PMDataManager& manager) {
  SmallVector<Pass*> probed;
  const Subject* previous = nullptr;
  for (Pass* pass : passesOf(manager)) {
    const Subject* next = describe(pass);
    probed.append({makeProbe({*this, manager, std::exchange(previous, next), next}), pass});
  }
  probed.push_back(makeProbe({*this, manager, previous, nullptr}));
  passesOf(manager).assign(probed);
}

bool LegacyHooks::close() {
  const Subject* subject = std::exchange(open_, nullptr);
  if (!subject)
    return false;
  if (subject->printer && assembly_) {
    const StringRef text = StringRef(assembly_->data(), assembly_->size()).substr(printed_);
    const StringRef commentMark = subject->printer->MAI->getCommentString();
    if (!run_.functions.empty())
      recorder_.addAssembly(run_.functions.front(), text, commentMark);
    else if (moduleAssembly_ += text; finalizing_)
      recorder_.addAssembly(nullptr, moduleAssembly_, commentMark);
    if (drain_)
      drain_();
    printed_ = assembly_->size();
  }
  if (gate_ && !gate_->wasAsked())
    plan_.refuseToSkip(run_, "LLVM treats it as required");
  gate_.reset();
  return recorder_.end(run_);
}

void LegacyHooks::cross(PMDataManager& manager, const Subject* next, Scope scope,
                        ArrayRef<Function*> functions, const BasicBlock* loop) {
  const bool stepped = close();
  if (plan_.isDue()) {
    const PassRun lastRun = stepped ? run_ : PassRun();
    plan_.carryOut(
        lastRun,
        [&](StringRef pass, bool last) {
          return runInLegacyPipeline(manager, pass, recorder_, lastRun, last);
        },
        [&](const trace::Edit& edit, bool last) {
          return editInLegacyPipeline(manager, edit, recorder_, lastRun, last);
        });
  }
  if (!next || (scope != Scope::Module && functions.empty()))
    return;
  open_ = next;
  run_ = {.pass = next->name,
          .detail = loop ? recorder_.intern(loop->getName()) : next->description,
          .scope = next->isMachinePass ? Scope::MachineFunction : scope,
          .functions = {functions.begin(), functions.end()},
          .reachesModule = scope == Scope::Module || next->foreign,
          .onlyIfChanged = next->onlyIfChanged,
          .skipped = !next->onlyIfChanged && plan_.skipsNextStep(),
          .legacyPass = next->pass,
          .assembly = assembly_};
  if (run_.skipped)
    gate_.emplace(recorder_.module().getContext());
  recorder_.begin(run_);
}

void LegacyHooks::crossOutside(const Subject* next, bool finalizing) {
  close();
  finalizing_ = finalizing;
  if (!next)
    return;
  open_ = next;
  run_ = {.pass = next->name,
          .detail = next->description,
          .reachesModule =
              !takesShortcuts() || (finalizing ? hasWindDown(*next->pass) : hasSetUp(*next->pass)),
          .onlyIfChanged = true};
  recorder_.begin(run_);
}

} // namespace

void recordPipeline(const LegacyPipeline& pipeline, Recorder& recorder, Plan& plan) {
  auto* anchor = new Anchor;
  pipeline.manager.legacy::PassManager::add(anchor);
  PMTopLevelManager& top = *anchor->getResolver()->getPMDataManager().getTopLevelManager();
  LegacyHooks hooks(pipeline, recorder, plan);
  hooks.addProbes(top);
  // Passes look at the module when they are set up, ahead of the first probe.
  plan.applyEdits({}, [&](const trace::Edit& edit, bool /*last*/) {
    return applyEdit(edit, recorder, {.betweenModulePasses = true}).takeError();
  });
  pipeline.run();
  plan.finish();
  recorder.finish();
}

} // namespace irstep::record
