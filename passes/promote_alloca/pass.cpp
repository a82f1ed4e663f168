// Plans every alloca of a function, ranks those that could be vectors, and promotes them in that
// order while the register budget lasts. One alloca is one step: the code is valid after each.

#include "passes/promote_alloca/plan.h"
#include "passes/promote_alloca/rules.h"
#include "passes/table.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Target/TargetMachine.h>

#include <fmt/format.h>

namespace irstep::passes {

using namespace llvm;
using namespace promote_alloca;
using decision::Facts;
using decision::FunctionContext;
using decision::Log;
using decision::Verdict;
using fmt::format;

namespace {

constexpr std::string_view earlyStockPass = "amdgpu-promote-alloca-to-vector";
constexpr std::array<std::string_view, 2> stockPasses{"amdgpu-promote-alloca", earlyStockPass};

struct Candidate {
  Plan plan;
  std::uint64_t score = 0;
};

SmallVector<AllocaInst*> allocasOf(Function& function) {
  SmallVector<AllocaInst*> allocas;
  for (Instruction& instruction : instructions(function))
    if (auto* alloca = dyn_cast<AllocaInst>(&instruction))
      allocas.push_back(alloca);
  return allocas;
}

bool hasWork(const Function& function) {
  return any_of(instructions(function), IsaPred<AllocaInst>);
}

void refuseAll(Function& function, Log& log, std::string_view why) {
  for (const AllocaInst* alloca : allocasOf(function))
    log.refuse(rules::enabled, alloca, format("{} stays in memory: {}.", log.nameOf(*alloca), why));
}

void explainOff(Function& function, const FunctionContext& context) {
  refuseAll(function, context.log, "the flag -disable-promote-alloca-to-vector is set");
}

/// Reports the obstacle where it lies, and points there from the alloca and from `others`.
void reportObstacle(const Plan& plan, const Finding& obstacle, ArrayRef<Instruction*> others,
                    Log& log) {
  const Value* culprit = obstacle.instruction;
  log.refuse(*obstacle.rule, {culprit, obstacle.operand},
             format("{} stays in memory: {}.", plan.name, obstacle.text), obstacle.facts);
  const Facts link{{"Obstacle", obstacle.text, {}, culprit, Verdict::Failed}};
  if (culprit != plan.alloca)
    log.refuse(
        rules::allOrNothing, plan.alloca,
        format("{} is not promoted, because one of its uses, a{} {}, cannot be.", plan.name,
               StringRef("aeiou").contains(*cast<Instruction>(culprit)->getOpcodeName()) ? "n" : "",
               cast<Instruction>(culprit)->getOpcodeName()),
        link);
  for (const Instruction* other : others)
    if (other != culprit)
      log.refuse(
          rules::allOrNothing, other,
          format("This {} is kept, because {} stays in memory.", other->getOpcodeName(), plan.name),
          link);
}

SmallVector<Instruction*> memoryAccessesOf(const Plan& plan) {
  SmallSetVector<Instruction*, 8> accesses;
  for (const Use* use : reverse(plan.uses))
    if (isa<LoadInst, StoreInst, MemIntrinsic>(use->getUser()))
      accesses.insert(cast<Instruction>(use->getUser()));
  return {accesses.begin(), accesses.end()};
}

void rank(std::vector<Candidate>& candidates, Function& function, const FunctionContext& context) {
  if (candidates.size() < 2)
    return;
  if (!context.log.isOn(rules::order)) {
    context.log.refuse(rules::order, &function,
                       "The allocas keep the order of the code: the rule is switched off.");
    return;
  }
  const LoopInfo& loops = context.analyses.getResult<LoopAnalysis>(function);
  const std::uint64_t weight =
      decision::stockFlag<unsigned>("promote-alloca-vector-loop-user-weight");
  for (Candidate& candidate : candidates)
    for (const Use* use : candidate.plan.uses)
      if (const auto* user = cast<Instruction>(use->getUser()); !isa<GetElementPtrInst>(user))
        candidate.score += 1 + weight * loops.getLoopDepth(user->getParent());
  sort(candidates, [](const Candidate& one, const Candidate& other) {
    return one.score != other.score ? one.score > other.score
                                    : one.plan.alloca->comesBefore(other.plan.alloca);
  });

  Facts facts;
  for (const auto& [plan, score] : candidates)
    facts.push_back({plan.name, format("score {}", score), "Order", plan.alloca});
  context.log.accept(rules::order, &function,
                     format("Of {} candidates, {} goes first with a score of {}: each use counts "
                            "1, plus {} for each loop around it.",
                            candidates.size(), candidates.front().plan.name,
                            candidates.front().score, weight),
                     facts);
}

void reportParts(const Plan& plan, Log& log) {
  SmallVector<const Finding*> findings;
  for (const Finding& finding : plan.findings)
    if (finding.instruction)
      findings.push_back(&finding);

  // Uses are found in no order that a reader would recognise.
  DenseMap<const BasicBlock*, unsigned> positions;
  for (const auto& [position, block] : enumerate(*plan.alloca->getFunction()))
    positions[&block] = position;
  sort(findings, [&](const Finding* left, const Finding* right) {
    const auto* one = cast<Instruction>(left->instruction);
    const auto* other = cast<Instruction>(right->instruction);
    return one->getParent() == other->getParent()
               ? one->comesBefore(other)
               : positions[one->getParent()] < positions[other->getParent()];
  });
  for (const Finding* finding : findings)
    log.accept(*finding->rule, {finding->instruction, finding->operand}, finding->text,
               finding->facts);

  SmallPtrSet<const BasicBlock*, 8> blocks{plan.alloca->getParent()};
  for (const Instruction* access : plan.accesses)
    blocks.insert(access->getParent());
  if (blocks.size() > 1)
    log.accept(rules::controlFlow, plan.alloca,
               format("{} lives across {} blocks, so its vector is handed from block to block, "
                      "through a phi where paths with different contents meet.",
                      plan.name, blocks.size()));
}

/// Promotes a plan's alloca if it fits, and takes its size from `bitsLeft`.
bool promote(const Plan& plan, const Limits& limits, std::uint64_t& bitsLeft, Log& log) {
  const std::uint64_t bits = plan.alloca->getDataLayout().getTypeSizeInBits(plan.type);
  const bool fits = bits <= bitsLeft;
  Facts facts = limits.facts;
  facts.push_back({"Left before this alloca", format("{} bits", bitsLeft), "Budget"});
  facts.push_back(
      {"Needed", format("{} bits", bits), "Budget", {}, fits ? Verdict::Passed : Verdict::Failed});
  if (!fits && log.isOn(rules::budget)) {
    const std::string why = format("it needs {} bits of registers, and {} of the budget of {} are "
                                   "left",
                                   bits, bitsLeft, limits.budgetBits);
    reportObstacle(plan, {&rules::budget, plan.alloca, -1, why, facts}, plan.accesses, log);
    return false;
  }

  const std::string reason = format(
      "{} becomes a {} in registers: every use can work on a vector, and its {} bits {} "
      "the {} left of the budget.",
      plan.name, textOf(*plan.type), bits, fits ? "fit in" : "are allowed to exceed", bitsLeft);
  if (!log.apply(rules::promote, plan.alloca, reason, facts))
    return false;
  reportParts(plan, log);
  rewrite(plan, log);
  bitsLeft -= std::min(bits, bitsLeft);
  return true;
}

bool run(Function& function, const FunctionContext& context) {
  if (!hasWork(function))
    return false;
  Log& log = context.log;
  const TargetMachine* machine = context.machine;
  if (!machine || !machine->getTargetTriple().isAMDGPU()) {
    refuseAll(function, log, "the target is not an AMD GPU (try -mtriple=amdgcn-amd-amdhsa)");
    return false;
  }
  if (!machine->getSubtargetImpl(function)->checkFeatures("+promote-alloca")) {
    refuseAll(function, log, "the target feature promote-alloca is off");
    return false;
  }

  const Limits limits =
      limitsOf(function, *machine, context.stockPass != StringRef(earlyStockPass));
  std::vector<Candidate> candidates;
  for (AllocaInst* alloca : allocasOf(function)) {
    Plan plan = makePlan(*alloca, limits.size, context.analyses, log);
    if (plan.obstacle)
      reportObstacle(plan, *plan.obstacle, memoryAccessesOf(plan), log);
    else
      candidates.push_back({std::move(plan)});
  }
  rank(candidates, function, context);

  std::uint64_t bitsLeft = limits.budgetBits;
  bool changed = false;
  for (const Candidate& candidate : candidates)
    changed |= promote(candidate.plan, limits, bitsLeft, log);
  return changed;
}

/// Tells the fate of each alloca from a handle on it. One that became a vector is simply deleted,
/// while one that moved to LDS is replaced by its new address.
class AllocaObserver final : public decision::PartObserver {
public:
  explicit AllocaObserver(Function& function) : function_(function) {
    decision::Settings settings;
    Log names(settings, {});
    names.numberValues(function);
    for (AllocaInst* alloca : allocasOf(function))
      allocas_.emplace_back(names.nameOf(*alloca), alloca);
  }

  std::string describePart() override {
    SmallVector<StringRef> promoted;
    for (const auto& [name, handle] : allocas_)
      if (!handle)
        promoted.push_back(name);
    return promoted.empty() ? "no alloca became a vector"
                            : "became vectors: " + join(promoted, ", ");
  }

  bool didMore(Log& log) override {
    bool moved = false;
    for (const auto& [name, handle] : allocas_)
      if (handle && !isa<AllocaInst>(handle)) {
        moved = true;
        log.note(rules::lds, &function_,
                 format("LLVM moved {} to the local data share (LDS), with a copy for each "
                        "work-item; our pass does not model that choice.",
                        name));
      }
    return moved;
  }

private:
  const Function& function_;
  std::vector<std::pair<std::string, WeakTrackingVH>> allocas_;
};

std::unique_ptr<decision::PartObserver> observePart(Function& before) {
  return std::make_unique<AllocaObserver>(before);
}

} // namespace

const decision::PassDefinition promoteAlloca{
    .name = "irstep-promote-alloca",
    .description = "Turns AMDGPU private allocas into vector values, which live in registers.",
    .run = run,
    .rules = rules::all,
    .twin = {.stockPasses = stockPasses,
             .hasWork = hasWork,
             .part = "which allocas become vectors",
             .observePart = observePart,
             .partFlag = "disable-promote-alloca-to-vector",
             .partOffValue = true,
             .explainOff = explainOff}};

} // namespace irstep::passes
