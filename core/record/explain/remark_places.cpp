#include "core/record/explain/remark_places.h"

#include "core/record/explain/remark_text.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/CodeGen/MachineDominators.h>
#include <llvm/CodeGen/MachineLoopInfo.h>
#include <llvm/CodeGen/MachineOptimizationRemarkEmitter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

namespace irstep::record {
namespace {

using namespace llvm;

/// To sort a function's sites takes about as long as so many searches through all of them.
constexpr unsigned searchesBeforeSorting = 48;

/// The opcodes that remarks are about, by the start of their names.
constexpr std::pair<StringLiteral, StringLiteral> subjects[] = {
    {"Load", "load"},
    {"StoresVectorized", "store"},
    {"CantVectorizeLibcall", "call"},
    {"CantVectorizeCall", "call"},
    {"tailcall", "call"},
};

/// The arguments that are other instructions, and what those are to the remark.
constexpr std::pair<StringLiteral, StringLiteral> roles[] = {
    {"ClobberedBy", "Clobbered by"},
    {"OtherAccess", "In favor of"},
};

std::uint64_t kindOfOpcode(StringRef spelled) {
  return xxh3_64bits(spelled.split(' ').first);
}

std::uint64_t kindOfOpcode(unsigned opcode) {
  static std::array<std::uint64_t, Instruction::OtherOpsEnd> kinds;
  if (kinds[opcode] == 0)
    kinds[opcode] = kindOfOpcode(Instruction::getOpcodeName(opcode));
  return kinds[opcode];
}

std::uint64_t kindOfCallee(StringRef symbol) {
  return ~xxh3_64bits(symbol);
}

std::uint64_t kindOf(const DiagnosticInfoOptimizationBase& remark) {
  if (!isa<DiagnosticInfoIROptimization>(remark))
    return 0;
  if (const StringRef callee = calleeOf(remark); !callee.empty())
    return kindOfCallee(callee);
  for (const auto& argument : remark.getArgs())
    if (argument.Key == "Inst")
      return kindOfOpcode(argument.Val);
  for (const auto& [name, opcode] : subjects)
    if (remark.getRemarkName().starts_with(name))
      return kindOfOpcode(opcode);
  return 0;
}

std::uint64_t positionOf(const auto& place) {
  return std::uint64_t{place.getLine()} << 32 | place.getColumn();
}

auto headersOf(const auto& loops) {
  auto headers = std::make_shared<DenseMap<const void*, const void*>>();
  for (const auto* loop : loops.getLoopsInPreorder())
    for (const auto* block : loop->blocks())
      (*headers)[block] = loop->getHeader();
  return headers;
}

std::string spellSource(const DiagnosticLocation& location) {
  return location.isValid() && location.getLine() != 0
             ? (location.getRelativePath() + ":" + Twine(location.getLine()) + ":" +
                Twine(location.getColumn()))
                   .str()
             : "";
}

} // namespace

void RemarkPlaces::survey(const PassRun& run) {
  for (const Function* function : run.functions)
    surveyOf(*function);
  if (run.functions.empty())
    for (const Function& function : recorder_.module())
      surveyOf(function);
}

std::shared_ptr<const RemarkPlaces::Loops> RemarkPlaces::loopsOf(Function& function) {
  Hash edges;
  BitVector passed(function.getMaxBlockNumber());
  bool leadsBack = false;
  for (const BasicBlock& block : function) {
    passed.set(block.getNumber());
    edges.add(0, &block);
    for (const BasicBlock* successor : successors(&block)) {
      edges.add(successor);
      leadsBack |= successor->getParent() != &function || passed[successor->getNumber()];
    }
  }
  if (!leadsBack)
    return nullptr;
  if (std::exchange(lastEdges_, edges.value()) != edges.value())
    lastLoops_ = headersOf(LoopInfo(DominatorTree(function)));
  return lastLoops_;
}

RemarkPlaces::Survey& RemarkPlaces::surveyOf(const Function& function) {
  const auto [entry, isNew] = surveys_.try_emplace(&function);
  Survey& survey = entry->second;
  if (!isNew || function.empty())
    return survey;
  const auto add = [&](const auto& instruction, const Value* value, trace::ItemId item,
                       std::uint64_t kind, bool isPlain) {
    const DILocation* place = instruction.getDebugLoc();
    survey.sites.push_back({place ? positionOf(*place) : 0, kind, instruction.getParent(),
                            place ? place->getFile() : nullptr, value, item, isPlain});
  };
  auto& live = const_cast<Function&>(function);
  if (const MachineTracker* tracker = recorder_.machineTrackerOf(function)) {
    MachineFunction* code = recorder_.machineCodeOf(live);
    if (!code || code->empty())
      return survey;
    MachineDominatorTree dominators(*code);
    survey.loops = headersOf(MachineLoopInfo(dominators));
    for (const MachineBasicBlock& block : *code)
      for (const MachineInstr& instruction : block.instrs())
        if (!instruction.isTerminator() && !instruction.isMetaInstruction())
          add(instruction, nullptr, tracker->identityOf(&instruction), 0, true);
  } else {
    survey.loops = loopsOf(live);
    survey.deletions = recorder_.ir().functions().deletions();
    if (const Body* body = recorder_.ir().bodyOf(function))
      survey.sites.reserve(body->items.size());
    for (const Instruction& instruction : instructions(function)) {
      const auto* call = dyn_cast<CallBase>(&instruction);
      if (call && call->getCalledFunction())
        add(instruction, &instruction, {}, kindOfCallee(call->getCalledFunction()->getName()),
            false);
      add(instruction, &instruction, {}, kindOfOpcode(instruction.getOpcode()),
          !instruction.isTerminator() && !isa<PHINode>(instruction));
    }
  }
  return survey;
}

const RemarkPlaces::Site* RemarkPlaces::find(Survey& survey, const DiagnosticLocation& location,
                                             std::uint64_t kind, const void* block) {
  if (kind == 0 && location.getLine() == 0)
    return nullptr;
  const auto keyOf = [&](const Site& site) {
    return std::tuple(site.position, kind != 0 ? site.kind : 0,
                      kind != 0 && block ? site.block : nullptr);
  };
  if (++survey.searches == searchesBeforeSorting)
    std::ranges::sort(survey.sites, {}, [](const Site& site) {
      return std::tie(site.position, site.kind, site.block);
    });
  const auto key = keyOf({positionOf(location), kind, block});
  std::span<Site> sites = survey.sites;
  if (survey.searches >= searchesBeforeSorting)
    sites = std::ranges::equal_range(sites, key, {}, keyOf);
  Site* found = nullptr;
  for (Site& site : sites)
    if (keyOf(site) == key && (kind != 0 || (site.isPlain && site.block == block)) &&
        (site.file != nullptr) == location.isValid() &&
        (!site.file || site.file->getFilename() == location.getRelativePath()) &&
        std::exchange(found, &site))
      return nullptr;
  if (found && found->value)
    found->item = recorder_.ir().functions().identityOf(found->value, survey.deletions);
  return found;
}

Place RemarkPlaces::placeOf(const DiagnosticInfoOptimizationBase& remark) {
  Place place{.source = spellSource(remark.getLocation())};
  const void* block = nullptr;
  if (const auto* onIr = dyn_cast<DiagnosticInfoIROptimization>(&remark)) {
    block = onIr->getCodeRegion();
    place.item = recorder_.ir().functions().identityOf(onIr->getCodeRegion());
  } else if (const MachineTracker* tracker = recorder_.machineTrackerOf(remark.getFunction())) {
    const MachineBasicBlock* label = cast<DiagnosticInfoMIROptimization>(remark).getBlock();
    block = label;
    place.item = tracker->labelOf(label);
  }
  if (!block)
    return place;
  Survey& survey = surveyOf(remark.getFunction());
  const std::uint64_t kind = kindOf(remark);
  // Inlining one call moves those after it to other blocks.
  const bool isCall = !calleeOf(remark).empty();
  const Site* site = find(survey, remark.getLocation(), kind, isCall ? nullptr : block);
  const bool isAboutLoop =
      kind == 0 && remark.isPassed() && remark.getPassName().starts_with("loop-");
  if (site && site->item != trace::ItemId::None && !isAboutLoop) {
    place.item = site->item;
    place.isInstruction = true;
    block = site->block;
  }
  place.loop = survey.loops ? survey.loops->lookup(block) : nullptr;
  place.isVague =
      !place.isInstruction && (kind != 0 || (place.source.empty() && place.loop != block));
  return place;
}

std::vector<Mention> RemarkPlaces::mentionsOf(const DiagnosticInfoOptimizationBase& remark) {
  std::vector<Mention> mentions;
  for (const auto& argument : remark.getArgs())
    for (const auto& [key, role] : roles) {
      if (argument.Key != key)
        continue;
      const Site* site =
          find(surveyOf(remark.getFunction()), argument.Loc, kindOfOpcode(argument.Val), nullptr);
      if (site || argument.Loc.isValid())
        mentions.push_back(
            {role.str(), spellSource(argument.Loc), site ? site->item : trace::ItemId::None});
    }
  return mentions;
}

} // namespace irstep::record
