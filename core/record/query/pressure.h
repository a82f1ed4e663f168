#pragma once

#include "core/decision/log.h"
#include "core/record/query/replay.h"

namespace irstep::record {

class Recorder;

/// One class of registers after one step.
struct Pressure {
  trace::StepNumber step = 0;
  std::string name;
  unsigned live = 0;
  /// None while the class has virtual registers.
  std::optional<unsigned> used;
  /// Of the first instruction at the peak, from 0.
  std::optional<std::uint32_t> line;
  std::string instruction;
};

/// The topics of `ask`: the pressure after one step, and after each change up to it.
constexpr std::string_view pressureTopic = "pressure";
constexpr std::string_view pressureStepsTopic = "pressure-steps";

/// In the replay: the facts of a note for each class, on the state after the recorder's last step.
/// None if the function is not in MIR.
std::vector<decision::Facts> measurePressure(Recorder& recorder, llvm::Function& function);

/// In the process that asked: those notes. Throws if a state is not as `trace` has it.
std::vector<Pressure> readPressure(const Answer& answer, const trace::Trace& trace,
                                   trace::UnitId unit);

} // namespace irstep::record
