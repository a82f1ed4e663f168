#pragma once

#include "core/trace/reader.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irstep::test {

using Words = std::vector<std::string>;

inline std::string recorderInput(std::string_view name) {
  return IRSTEP_SOURCE_DIR "/tests/core/record/inputs/" + std::string(name);
}

/// A run of `irstep-cli opt` or `llc`, and its trace.
struct Recording {
  explicit Recording(Words command, std::string_view input = {}, const char* program = IRSTEP_CLI) {
    const ScratchFolder folder;
    command.push_back("--trace=" + folder.path("t"));
    command.insert(command.begin(), program);
    outcome = run(command, input);
    trace = trace::load(folder.path("t"));
  }

  [[nodiscard]] trace::StepNumber last() const { return trace.steps().size() - 1; }
  [[nodiscard]] trace::UnitId unit(std::string_view name) const {
    return trace.findUnit(name).value();
  }
  [[nodiscard]] std::string text(std::string_view name, trace::StepNumber step) const {
    return trace.snapshot(unit(name), step).text();
  }
  /// The first step of a pass that ran on or changed the unit.
  [[nodiscard]] trace::StepNumber stepOf(std::string_view pass, std::string_view name) const {
    for (const trace::StepNumber step : trace.stepsOf(unit(name)))
      if (trace.steps()[step].pass == pass)
        return step;
    throw std::out_of_range("no step of " + std::string(pass));
  }
  [[nodiscard]] Words passes() const {
    Words names;
    for (const trace::Step& step : trace.steps())
      names.push_back((step.inserted ? "+" : "") + std::string(step.pass));
    return names;
  }
  /// The passes that changed a unit, the input left out.
  [[nodiscard]] Words changers(std::string_view name) const {
    Words names;
    for (const trace::Revision& revision : trace.unit(unit(name)).revisions)
      if (revision.changed && revision.step != 0)
        names.emplace_back(trace.steps()[revision.step].pass);
    return names;
  }

  Outcome outcome;
  trace::Trace trace;
};

inline const std::string sum = recorderInput("sum.ll");

} // namespace irstep::test
