#include "core/record/pipeline/edit.h"
#include "core/record/pipeline/hooks.h"
#include "core/record/stock/managers.h"
#include "core/text/pass_traits.h"

#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/StringSaver.h>

namespace irstep::record {
namespace {

using namespace llvm;
using trace::Scope;

enum class Role : std::uint8_t {
  Pass,
  /// Runs a list of passes, each at its own place.
  Manager,
  /// Runs one pass or list, on each of many units.
  Adaptor,
  /// Only looks at the code.
  Observer,
};

Role roleOf(StringRef className) {
  if (traits::managerTitles.has(className))
    return Role::Manager;
  if (traits::adaptorTitles.has(className))
    return Role::Adaptor;
  return traits::onlookerTitles.has(className) ? Role::Observer : Role::Pass;
}

/// As a pipeline spells it. Any other class that has no name keeps its own.
StringRef nameOfAdaptor(StringRef className) {
  if (className.contains("ToPostOrderCGSCCPassAdaptor"))
    return "cgscc";
  if (className.contains("ToFunctionPassAdaptor"))
    return "function";
  return className.contains("ToLoopPassAdaptor") ? "loop" : className;
}

/// Whether a call-graph pass is known to have changed no more than `ModuleTracker::update` finds.
/// Others work on the whole module, whatever they report.
bool stayedInItsScc(StringRef pass, bool preservedAll, const Module& module) {
  return traits::stayInScc.has(pass) || (preservedAll && traits::stayInSccIfIdle.has(pass)) ||
         (traits::stayInSccWithoutOpenMp.has(pass) && !module.getModuleFlag("openmp"));
}

class Hooks {
public:
  Hooks(PassBuilder& builder, Recorder& recorder, Plan* plan, OwnPasses* own, Sequel sequel)
      : builder_(builder), recorder_(recorder), plan_(plan), own_(own), sequel_(sequel),
        frames_(1) {}
  ~Hooks() {
    if (sequel_ == Sequel::Follows)
      return;
    if (plan_ && started_)
      plan_->finish();
    if (plan_)
      recorder_.finish();
  }
  Hooks(const Hooks&) = delete;
  Hooks& operator=(const Hooks&) = delete;

  void before(StringRef className, const Any& unit);
  void after(bool preservedAll);
  /// Asked only of passes that LLVM does not require.
  bool shouldRun(StringRef className, const Any& unit);
  /// The pass does not run, for `--skip` or for a reason of LLVM's.
  void skip(StringRef className, const Any& unit);

  ModuleAnalysisManager* moduleAnalyses = nullptr;
  FunctionAnalysisManager* functionAnalyses = nullptr;

private:
  /// A place in the pipeline, which many runs share.
  struct Place {
    Role role = Role::Pass;
    StringRef pass;
    bool foreign = false;
    std::optional<StringRef> parameters;
  };
  struct Frame {
    PassRun run;
    Role role = Role::Manager;
    std::uint64_t place = 0;
    unsigned children = 0;
  };

  void start();
  /// Runs ours if `--own` asks for it here, and tells whether the stock pass is still to run.
  bool runOwn(StringRef className, const Any& unit);
  [[nodiscard]] bool isInside(StringRef adaptor) const {
    return any_of(frames_, [&](const Frame& frame) { return frame.run.pass == adaptor; });
  }
  Error replace(const PassRun& lastRun, const trace::Edit& edit, bool last);
  std::uint64_t placeOf(StringRef className);
  void describeUnit(const Any& unit, PassRun& run);
  void followPlan(const PassRun& lastRun);
  Error insert(const PassRun& lastRun, StringRef pass, bool last);

  PassBuilder& builder_;
  Recorder& recorder_;
  Plan* plan_;
  OwnPasses* own_;
  Sequel sequel_;
  /// The passes that are running, outermost first, above one that stands for the whole run.
  SmallVector<Frame, 8> frames_;
  DenseMap<std::uint64_t, Place> places_;
  /// How many places of each pass have been met in the loop adaptor that is running.
  StringMap<unsigned> loopPasses_;
  BumpPtrAllocator allocator_;
  UniqueStringSaver strings_{allocator_};
  unsigned insertions_ = 0;
  bool started_ = false;
  bool skipping_ = false;
};

std::uint64_t Hooks::placeOf(StringRef className) {
  Frame& parent = frames_.back();
  const unsigned position = parent.role == Role::Adaptor ? 0 : parent.children;
  ++parent.children;
  return Hash().add(parent.place, position, className.data(), className.size()).value();
}

void Hooks::describeUnit(const Any& unit, PassRun& run) {
  const auto add = [&](Scope scope, const Function& function) {
    run.scope = scope;
    run.functions.push_back(const_cast<Function*>(&function));
  };
  if (const auto* function = any_cast<const Function*>(&unit)) {
    add(Scope::Function, **function);
  } else if (const auto* loop = any_cast<const Loop*>(&unit)) {
    add(Scope::Loop, *(*loop)->getHeader()->getParent());
    run.detail = recorder_.intern((*loop)->getHeader()->getName());
  } else if (const auto* component = any_cast<const LazyCallGraph::SCC*>(&unit)) {
    for (const LazyCallGraph::Node& node : **component)
      add(Scope::CallGraphScc, node.getFunction());
  } else if (const auto* code = any_cast<const MachineFunction*>(&unit)) {
    add(Scope::MachineFunction, (*code)->getFunction());
  }
}

void Hooks::start() {
  if (!std::exchange(started_, true))
    followPlan({});
}

bool Hooks::shouldRun(StringRef className, const Any& unit) {
  start();
  if (own_ && own_->isReplacingAny() && !runOwn(className, unit))
    return false;
  if (!plan_ || !plan_->skipsNextStep() || roleOf(className) != Role::Pass)
    return true;
  PassRun run;
  describeUnit(unit, run);
  // LLVM leaves it out by itself, and it is no step.
  if (run.scope != Scope::CallGraphScc && !run.functions.empty() &&
      run.functions.front()->hasOptNone())
    return true;
  if (run.scope == Scope::Function && isInside("loop")) {
    run.pass = builder_.getPassInstrumentationCallbacks()->getPassNameForClassName(className);
    plan_->refuseToSkip(run, "the loop passes after it rely on the form that it gives loops");
  }
  skipping_ = true;
  return false;
}

void Hooks::skip(StringRef className, const Any& unit) {
  if (!skipping_) {
    placeOf(className); // It still has its place in the list.
    return;
  }
  before(className, unit);
  after(true);
}

void Hooks::before(StringRef className, const Any& unit) {
  start();
  // A pass that turns out to run others answers for what it did before the first of them.
  if (Frame& parent = frames_.back(); parent.role == Role::Pass) {
    parent.run.onlyIfChanged = true;
    recorder_.end(parent.run);
  }
  Frame frame{.place = placeOf(className)};
  const auto [entry, added] = places_.try_emplace(frame.place);
  Place& place = entry->second;
  if (added) {
    const StringRef name =
        builder_.getPassInstrumentationCallbacks()->getPassNameForClassName(className);
    place = {roleOf(className), strings_.save(name.empty() ? nameOfAdaptor(className) : name)};
    place.foreign =
        (place.role == Role::Pass || place.role == Role::Observer) && isForeign(className);
  }
  describeUnit(unit, frame.run);
  if (place.pass == "loop")
    loopPasses_.clear();
  if (!place.parameters && place.role == Role::Pass)
    place.parameters =
        strings_.save(parametersOfRunningPass(place.pass, loopPasses_[place.pass]++));
  frame.role = place.role;
  frame.run.skipped = std::exchange(skipping_, false);
  frame.run.pass = place.pass;
  frame.run.parameters = place.parameters.value_or("");
  frame.run.onlyIfChanged = place.role != Role::Pass;
  frame.run.reachesModule =
      place.foreign || (place.role == Role::Pass && frame.run.scope == Scope::Module);
  recorder_.begin(frames_.emplace_back(std::move(frame)).run);
}

void Hooks::after(bool preservedAll) {
  Frame frame = frames_.pop_back_val();
  PassRun& run = frame.run;
  if (frame.role != Role::Pass)
    run.functions.clear();
  else if (run.scope == Scope::CallGraphScc)
    run.reachesModule |= !stayedInItsScc(run.pass, preservedAll, recorder_.module());
  if (recorder_.end(run))
    followPlan(run);
  // What goes wrong between two passes is the fault of the one that runs them.
  if (frames_.back().role == Role::Pass)
    recorder_.begin({.pass = frames_.back().run.pass});
  else if (frames_.size() > 1)
    recorder_.resume(frames_.back().run.pass);
}

bool Hooks::runOwn(StringRef className, const Any& unit) {
  const StringRef stockPass =
      builder_.getPassInstrumentationCallbacks()->getPassNameForClassName(className);
  const decision::PassDefinition* pass = own_->twinOf(stockPass);
  if (!pass || !own_->isReplacing(*pass))
    return true;
  PassRun run{.pass = pass->name};
  describeUnit(unit, run);
  Function& function = *run.functions.front();
  if (function.hasOptNone())
    return true;
  run.skipped = plan_ && plan_->skipsNextStep();
  recorder_.begin(run);
  if (!run.skipped && run.scope == Scope::MachineFunction)
    own_->run(*pass, *recorder_.machineCodeOf(function));
  else if (!run.skipped && own_->run(*pass, function, stockPass))
    functionAnalyses->invalidate(function, PreservedAnalyses::none());
  recorder_.end(run);
  followPlan(run);
  return !pass->twin.partFlag.empty();
}

void Hooks::followPlan(const PassRun& lastRun) {
  if (plan_ && plan_->isDue())
    plan_->carryOut(
        lastRun, [&](StringRef pass, bool last) { return insert(lastRun, pass, last); },
        [&](const trace::Edit& edit, bool last) { return replace(lastRun, edit, last); });
}

Error Hooks::replace(const PassRun& lastRun, const trace::Edit& edit, bool last) {
  if (!moduleAnalyses || !functionAnalyses)
    return editError(
        edit,
        "llc takes edits only without -passes and -enable-new-pm. Name the passes with -run-pass");
  if (last)
    return applyEdit(edit, recorder_, {.betweenModulePasses = true}).takeError();
  if (const auto* running =
          find_if(frames_, [](const Frame& frame) { return frame.role == Role::Pass; });
      running != frames_.end())
    return editError(edit,
                     running->run.pass + " is still running, and could not go on from other code");
  const auto* loops = find_if(frames_, [](const Frame& frame) { return frame.run.pass == "loop"; });
  return editUnderAnalyses(
      edit, recorder_, *moduleAnalyses, *functionAnalyses,
      {.betweenModulePasses =
           lastRun.scope == Scope::Module && !isInside("function") && !isInside("cgscc"),
       .inCallGraph = isInside("cgscc"),
       .inLoopsOf = loops == frames_.end() ? nullptr : loops->run.functions.front(),
       .lcssaFollows = lastRun.scope == Scope::Function && traits::precedeLcssa.has(lastRun.pass)});
}

Error Hooks::insert(const PassRun& lastRun, StringRef pass, bool last) {
  if (any_of(recorder_.module(), [&](const Function& function) {
        return recorder_.languageOf(function) != trace::Language::Ir;
      }))
    return createStringError("machine code takes inserted passes only without -passes. Name the "
                             "passes with -run-pass");
  if (!last && (isInside("loop") || lastRun.scope == Scope::CallGraphScc))
    return cannotResume();
  frames_.push_back({.place = Hash().add(++insertions_).value()});
  Error result = runIrPass(builder_, pass, recorder_, lastRun, last);
  frames_.pop_back();
  if (result || last)
    return result;
  if (lastRun.scope == Scope::Module)
    moduleAnalyses->invalidate(recorder_.module(), PreservedAnalyses::none());
  for (Function* function : lastRun.functions)
    functionAnalyses->invalidate(*function, PreservedAnalyses::none());
  return Error::success();
}

} // namespace

void recordPipelinesOf(PassBuilder& builder, Recorder& recorder, Plan* plan, OwnPasses* own,
                       Sequel sequel) {
  const auto hooks = std::make_shared<Hooks>(builder, recorder, plan, own, sequel);
  // The first managers to be set up are the pipeline's; an inserted pass brings its own.
  builder.registerAnalysisRegistrationCallback([&state = *hooks](ModuleAnalysisManager& manager) {
    state.moduleAnalyses = state.moduleAnalyses ? state.moduleAnalyses : &manager;
  });
  builder.registerAnalysisRegistrationCallback([&state = *hooks](FunctionAnalysisManager& manager) {
    state.functionAnalyses = state.functionAnalyses ? state.functionAnalyses : &manager;
  });
  PassInstrumentationCallbacks& callbacks = *builder.getPassInstrumentationCallbacks();
  if ((own && own->isReplacingAny()) || (plan && plan->skipsAny()))
    callbacks.registerShouldRunOptionalPassCallback(
        [hooks](StringRef name, const Any& unit) { return hooks->shouldRun(name, unit); });
  callbacks.registerBeforeSkippedPassCallback(
      [hooks](StringRef name, const Any& unit) { hooks->skip(name, unit); });
  callbacks.registerBeforeNonSkippedPassCallback(
      [hooks](StringRef name, const Any& unit) { hooks->before(name, unit); });
  callbacks.registerAfterPassCallback(
      [hooks](StringRef, const Any&, const PreservedAnalyses& kept) {
        hooks->after(kept.areAllPreserved());
      });
  callbacks.registerAfterPassInvalidatedCallback(
      [hooks](StringRef, const PreservedAnalyses& kept) { hooks->after(kept.areAllPreserved()); });
}

} // namespace irstep::record
