#include "core/hunt/first_value.h"

#include "core/check/native/marks.h"
#include "core/diff/relatives.h"
#include "core/hunt/inspection.h"
#include "core/hunt/object_code.h"
#include "core/inside/lineage.h"
#include "core/replay/listener.h"

#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/Target/TargetMachine.h>

#include <fmt/format.h>

namespace irstep::hunt {
namespace {

struct MarksQuestion {
  static constexpr std::string_view topic = "marks";
  /// For each mark in turn, the identity of its instruction.
  using Answer = trace::ItemId;
};

/// As `Mark::place`, if that has a number for a register which starts with this one.
std::optional<unsigned> placeOfRegister(const llvm::MachineFunction& code, llvm::MCRegister part) {
  const llvm::TargetRegisterInfo& registers = *code.getSubtarget().getRegisterInfo();
  const bool isArm = code.getTarget().getTargetTriple().isAArch64();
  for (const llvm::MCRegister whole : registers.superregs_inclusive(part)) {
    const std::int64_t number = registers.getDwarfRegNum(whole, false);
    if (number < 0)
      continue;
    if (whole != part && registers.getSubRegIdxOffset(registers.getSubRegIndex(whole, part)) != 0)
      break;
    if (number < (isArm ? 31 : 16))
      return number;
    if (isArm ? number >= 64 && number < 128 : number >= 17 && number < 33)
      return check::native::firstVector + (isArm ? number % 32 : number - 17);
    break;
  }
  return std::nullopt;
}

class MarksListener : public replay::Listener<MarksQuestion> {
public:
  using Listener::Listener;

private:
  struct Marker : llvm::AsmPrinterHandler {
    explicit Marker(MarksListener& listener) : listener(listener) {}
    void endModule() override {}
    void beginFunction(const llvm::MachineFunction* /*code*/) override {}
    void endFunction(const llvm::MachineFunction* /*code*/) override {}
    void beginInstruction(const llvm::MachineInstr* next) override { instruction = next; }
    void endInstruction() override { listener.mark(*instruction); }

    MarksListener& listener;
    const llvm::MachineInstr* instruction = nullptr;
  };

  void hear(const record::PassRun& /*run*/, std::span<const trace::UnitId> /*changed*/) override {}
  void beforePass(const record::PassRun& run) override {
    if (auto* printer = dynamic_cast<llvm::AsmPrinter*>(run.legacyPass);
        printer != nullptr && std::exchange(printer_, printer) != printer)
      printer->addAsmPrinterHandler(std::make_unique<Marker>(*this));
  }

  void mark(const llvm::MachineInstr& instruction) {
    const llvm::MachineFunction& code = *instruction.getMF();
    if (&code.getFunction() != functionOf(extent().unit) || instruction.isTerminator() ||
        instruction.isMetaInstruction())
      return;
    for (const llvm::MachineOperand& written : instruction.all_defs()) {
      const std::optional<unsigned> place = placeOfRegister(code, written.getReg());
      if (!place || written.isDead())
        continue;
      if (code.getTarget().getTargetTriple().isAArch64())
        printer_->OutStreamer->emitInt32(0xd420'0000); // brk
      else
        printer_->OutStreamer->emitInt8(0xcc); // int3
      printer_->OutStreamer->emitInt32(
          std::bit_cast<std::uint32_t>(check::native::Mark{*place, marks_++}));
      send(recorder().machineTrackerOf(code.getFunction())->identityOf(&instruction));
    }
  }

  llvm::AsmPrinter* printer_ = nullptr;
  std::uint32_t marks_ = 0;
};

/// The indexes of the items that are instructions.
std::vector<std::uint32_t> instructionsIn(const trace::Snapshot& state) {
  std::vector<std::uint32_t> indexes;
  for (const auto& [index, item] : llvm::enumerate(state.items))
    if (item.kind == trace::ItemKind::Instruction)
      indexes.push_back(index);
  return indexes;
}

std::string plainly(const trace::Snapshot& state, std::uint32_t item) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(
      llvm::StringRef(state.lines[state.items[item].firstLine].text).split(", !").first, words);
  return llvm::join(words, " ");
}

/// Runs the witness on marked code, and relates the states of one function to its last MIR.
class Follower {
public:
  Follower(const trace::Trace& trace, const replay::Job& job, trace::UnitId unit)
      : trace_(trace), job_(job), unit_(unit), printing_(*printingOf(trace, unit)),
        genealogy_(trace, inside::askLineage(trace, job.withheld.empty())) {}

  std::string follow(trace::StepNumber lastOfIr, trace::StepNumber shown, Witness& witness) const;

private:
  /// For each item of the last MIR, the positions of the instructions after `step` that it came
  /// from, in order.
  std::map<std::uint32_t, std::vector<std::uint32_t>> originsAfter(trace::StepNumber step) const;

  const trace::Trace& trace_;
  const replay::Job& job_;
  trace::UnitId unit_;
  trace::StepNumber printing_;
  diff::Genealogy genealogy_;
};

std::map<std::uint32_t, std::vector<std::uint32_t>>
Follower::originsAfter(trace::StepNumber step) const {
  const std::vector<std::uint32_t> instructions = instructionsIn(trace_.snapshot(unit_, step));
  std::map<std::uint32_t, std::vector<std::uint32_t>> origins;
  const auto relations = diff::relationsOf(genealogy_, unit_, step, printing_ - 1);
  for (const diff::Relation& each : *relations)
    if (const auto found = llvm::lower_bound(instructions, each.earlier);
        each.unit == unit_ && found != instructions.end() && *found == each.earlier)
      origins[each.later].push_back(found - instructions.begin());
  return origins;
}

std::string Follower::follow(trace::StepNumber lastOfIr, trace::StepNumber shown,
                             Witness& witness) const {
  const replay::Job compilation = asObject(job_);
  replay::Replay compiler(compilation);
  Request request{.task = Task::Show,
                  .first = printing_,
                  .verifyStart = false,
                  .inputs = {witness.input},
                  .object = compiler.folder().path("marked.o")};
  std::vector<trace::ItemId> marked;
  const trace::Trace compiled =
      compiler
          .ask({.unit = unit_}, MarksQuestion(), [&](trace::ItemId id) { marked.push_back(id); },
               {"-o=" + request.object})
          .trace;
  if (compiled.failure() || !std::filesystem::exists(request.object) ||
      !replay::haveSameText(trace_, compiled, unit_, printing_ - 1))
    return {};
  const trace::Snapshot last = compiled.snapshot(unit_, printing_ - 1);
  std::map<trace::ItemId, std::uint32_t> items;
  for (const auto& [index, item] : llvm::enumerate(last.items))
    items[item.id] = index;
  auto ofIr = originsAfter(lastOfIr);
  for (const trace::ItemId id : marked)
    request.origins.push_back(ofIr[items[id]]);
  replay::Replay replay(job_);
  const std::optional<Event> event = inspect(replay, {printing_, unit_}, request).event;
  if (!event || !event->witness || event->witness->after.values.empty() ||
      event->witness->summary != witness.summary)
    return {};

  report::LineValue given = event->witness->after.values.front();
  const std::uint32_t item = items[marked[*given.instruction]];
  witness.before = event->witness->before;
  if (const std::vector<std::uint32_t> lines =
          shown < printing_ ? originsAfter(shown)[item] : std::vector<std::uint32_t>();
      lines.size() == 1) {
    given.instruction = lines.front();
    witness.after.values = {given};
  }
  std::string instruction = plainly(last, item);
  const auto printed = diff::relationsOf(genealogy_, unit_, printing_ - 1, printing_);
  for (const diff::Relation& each : *printed)
    if (each.earlier == item)
      instruction = llvm::StringRef(plainly(trace_.snapshot(unit_, printing_), each.later))
                        .split(" # ")
                        .first.split(" // ")
                        .first;
  const report::LineValue& expected =
      *std::ranges::find_if(witness.before.values, &report::LineValue::firstDifference);
  const trace::Snapshot ir = trace_.snapshot(unit_, lastOfIr);
  return fmt::format(
      "The first value found to differ is that of `{}`. It is {} in the IR, and `{}`, "
      "which comes from it, gives {}.",
      plainly(ir, instructionsIn(ir).at(*expected.instruction)), expected.value, instruction,
      given.value);
}

} // namespace

const replay::Topic marksTopic = replay::topicOf<MarksListener>();

std::string placeFirstValue(const trace::Trace& trace, const replay::Job& job, trace::UnitId unit,
                            trace::StepNumber step, Witness& witness) {
  const trace::StepNumber selection = machineStepsOf(trace, unit).front();
  std::string sentence;
  try {
    if (llvm::Triple(llvm::StringRef(trace.steps().front().parameters)).isArch64Bit())
      sentence = Follower(trace, job, unit).follow(selection - 1, step, witness);
  } catch (const replay::Stopped&) {
    throw;
  } catch (const std::runtime_error&) {
    sentence.clear(); // The fault stands without lineage.
  }
  if (step != selection)
    witness.before.values.clear();
  return sentence;
}

} // namespace irstep::hunt
