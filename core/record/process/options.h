#pragma once

#include "core/trace/model.h"

#include <llvm/Support/Error.h>

#include <any>
#include <limits>
#include <span>

namespace irstep::record {

struct Insertion {
  trace::StepNumber after = 0;
  std::string pass;
};

/// How much of a replay a question is about.
struct Extent {
  /// The replay ends after it.
  trace::StepNumber last = std::numeric_limits<trace::StepNumber>::max();
  std::optional<trace::UnitId> unit;
};

/// A run of one of our twins that crashed or hung.
struct TwinFailure {
  /// Twins' runs are counted from 1.
  std::uint32_t trial = 0;
  std::string summary;
};

/// An `opt` or `llc` command, with our flags taken out of it.
struct Options {
  trace::Command command;
  std::string tracePath;
  /// The module's name, in place of the input's path; empty for that.
  std::string inputName;
  double passTimeoutSeconds = 60;
  /// 0 stands for three quarters of the machine's memory.
  std::uint64_t memoryLimitMegabytes = 0;
  std::optional<trace::StepNumber> stopAt;
  /// By step, and in the order given.
  std::vector<Insertion> insertions;
  std::vector<trace::StepNumber> skips;
  std::vector<std::string> own;
  std::vector<std::string> disabledRules;
  std::optional<std::uint32_t> decisionLimit;
  /// Their rows, once `OwnPasses::checkOptions` has read them.
  std::any bankRules;
  bool remarks = false;
  bool checkBanks = false;
  bool withholdsIncludes = false;
  /// Of the question that a replay is to answer; empty if there is none.
  std::string topic;
  Extent extent;
  /// The channel for the rest of the question, and for the answers.
  std::string inspectionFile;
  /// From the supervisor, when it repeats a run.
  std::vector<TwinFailure> twinFailures;

  /// With none of our flags, the tool runs bare.
  [[nodiscard]] bool needsRecorder() const {
    return !tracePath.empty() || !command.options.empty();
  }
  /// Whether only the tool decides where the run ends.
  [[nodiscard]] bool runsItsCourse() const {
    return !stopAt && insertions.empty() && skips.empty() && command.edits.empty() && topic.empty();
  }
  /// Fails if the tool's output would go where the trace does: LLVM writes over whatever is there.
  llvm::Error checkOutput(const std::string& path) const;
};

/// How `checkOutput` ends its complaint.
constexpr std::string_view outputClash =
    "would take both the trace and the tool's own output. Give them different names";

llvm::Expected<Options> parseOptions(std::string_view tool, std::span<const std::string> words);

/// Our flags, as `--help` lists them.
std::string describeOptions();

} // namespace irstep::record
