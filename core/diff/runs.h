#pragma once

#include "core/trace/trace.h"

#include <array>
#include <stop_token>

/// Comparing two runs, by what their code reads. Identities, the names of local values, the
/// numbers of attribute groups and metadata, debug information and the attributes that name the CPU
/// play no part.
namespace irstep::diff {

/// One run's side of the place where two runs part.
struct RunPlace {
  /// None if the run never has the function.
  std::optional<trace::UnitId> unit;
  /// The step whose result is compared.
  trace::StepNumber step = 0;
  /// That step changed the function. At least one side's did.
  bool changed = false;
  /// That step is no counterpart of the other run's, only the last one before it.
  bool lacksStep = false;
};

using Parting = std::array<RunPlace, 2>;

struct FunctionComparison {
  std::string name;
  /// None if the function goes through the same states in both runs.
  std::optional<Parting> parting;
  bool endsTheSame = true;
};

struct RunComparison {
  /// Those that part come first, and the earliest of them leads.
  std::vector<FunctionComparison> functions;
  /// One run failed and the other did not, or they failed in different passes.
  bool failuresDiffer = false;

  [[nodiscard]] std::size_t partingCount() const;
  /// How many functions end as different code.
  [[nodiscard]] std::size_t endingCount() const;
};

/// Functions are paired by name, and their steps by the names of the passes.
FunctionComparison compareFunction(const trace::Trace& first, const trace::Trace& second,
                                   const std::string& name);

/// All functions, and the globals if both traces have them. Gives part of the answer if stopped.
RunComparison compareRuns(const trace::Trace& first, const trace::Trace& second,
                          const std::stop_token& stop = {});

/// The two states, fit for `compare`: without identities and debug information, and with the
/// second's attribute groups and metadata numbered as the first's.
std::array<trace::Snapshot, 2> comparable(const trace::Snapshot& first,
                                          const trace::Snapshot& second);

/// `comparable`, of the states at two places.
std::array<trace::Snapshot, 2> statesAt(const trace::Trace& first, const trace::Trace& second,
                                        const Parting& places);

/// The places at which the runs leave a function.
Parting endsOf(const trace::Trace& first, const trace::Trace& second, const std::string& name);

bool isSameCode(const trace::Snapshot& first, const trace::Snapshot& second);

/// Such as `step 12, gvn (skipped)`.
std::string describe(const trace::Trace& trace, const RunPlace& place);

} // namespace irstep::diff
