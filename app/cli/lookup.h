#pragma once

#include "core/trace/lineage.h"
#include "core/trace/trace.h"

/// What the reading commands look up in a trace. Each throws an error that says what is there.
namespace irstep::cli {

constexpr const char* traceHelp = "A file that --trace wrote";
constexpr const char* functionHelp = "The function's symbol or demangled name, or <globals>";
constexpr const char* jsonHelp = "Print one JSON object a line";
constexpr const char* hideDebugHelp = "Leave debug information out";
constexpr const char* noLineageHelp = "Do not replay the run to find its lineage";

/// Refuses a trace without steps, with the reason why its input did not load.
trace::Trace openTrace(const std::string& path);

/// As `names::findFunctions`, where the name must fit one function alone.
trace::UnitId requireUnit(const trace::Trace& trace, std::string_view name);

void requireStep(const trace::Trace& trace, trace::StepNumber step);

/// The unit must exist after that step.
trace::Snapshot requireSnapshot(const trace::Trace& trace, trace::UnitId unit,
                                trace::StepNumber step);

/// The trace itself if it has the rewrites of that step and unit, or of all, and else its replay.
trace::Trace withRewrites(trace::Trace trace, std::optional<trace::StepNumber> step,
                          std::optional<trace::UnitId> unit, bool trusts);
const trace::Rewrite& requireRewrite(const trace::Trace& trace, trace::StepNumber step,
                                     trace::UnitId unit, std::uint32_t number);

/// From a replay. Where there can be none, it says why on standard error.
std::optional<trace::Lineage> findLineage(const trace::Trace& trace, bool trusts);

/// The pass with its parameters, as a pipeline would spell it.
std::string spellPass(const trace::Trace& trace, trace::StepNumber step);

} // namespace irstep::cli
