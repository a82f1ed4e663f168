// An llc whose table has twins with planted faults, chosen by the name of the function.

#include "core/decision/pass.h"
#include "core/record/driver/llc.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>

#include <csignal>
#include <thread>

namespace {

using namespace irstep::decision;

constexpr Rule removeDead{"planted.remove-dead", "Removes a move that nothing reads."};
constexpr Rule keepUsed{"planted.keep-used", "Keeps a move that is read.", Rule::Switch::Fixed};
constexpr const Rule* rules[] = {&removeDead, &keepUsed};
constexpr std::string_view stockPasses[] = {"dead-mi-elimination"};

bool removeDeadMoves(llvm::MachineFunction& function, Log& log) {
  if (function.getName() == "crashes")
    std::raise(SIGSEGV);
  if (function.getName() == "hangs")
    std::this_thread::sleep_for(std::chrono::hours(1));
  bool changed = false;
  for (llvm::MachineInstr& instruction : make_early_inc_range(function.front())) {
    if (!instruction.isMoveImmediate())
      continue;
    if (!function.getRegInfo().use_empty(instruction.getOperand(0).getReg())) {
      log.refuse(keepUsed, &instruction, "It is read.");
    } else if (log.apply(removeDead, {&instruction, 0}, "Nothing reads it.", {{"Uses", "0"}})) {
      instruction.eraseFromParent();
      changed = true;
    }
  }
  return changed;
}

const PassDefinition planted{.name = "irstep-planted",
                             .description = "Remove dead moves",
                             .run = removeDeadMoves,
                             .rules = rules,
                             .twin = {.stockPasses = stockPasses}};

} // namespace

int main(int argc, char** argv) {
  const std::array table{&planted};
  return irstep::record::runLlc(std::span(argv, argc).subspan(2), table, {});
}
