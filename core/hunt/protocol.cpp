#include "core/hunt/protocol.h"

#include <nlohmann/json.hpp>

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  // NOLINTBEGIN(readability-identifier-naming): the library looks for these names.
  static void to_json(json& stored, const std::optional<Value>& value) {
    stored = value ? json(*value) : json();
  }
  static void from_json(const json& stored, std::optional<Value>& value) {
    value = stored.is_null() ? std::nullopt : std::optional(stored.get<Value>());
  }
  // NOLINTEND(readability-identifier-naming)
};

namespace irstep::trace {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RuleFile, path, text)
} // namespace irstep::trace

namespace irstep::check {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InputValue, name, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LineValue, instruction, name, value, count, rounds,
                                   firstDifference)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunAccount, outcome, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Witness, entry, input, inputs, relation, summary, kind, before,
                                   after)
} // namespace irstep::check

namespace irstep::hunt {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, task, first, last, verifyStart, unit, onlyPass, inputs,
                                   hint, hintFunction, hintMilliseconds, expectedSteps, effort,
                                   irFile, eventFile)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, step, unit, status, inputs, obstacle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fault, verdict, step, unit, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Event, step, rows, fault, witness, error, optionalRuns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, verdict, pass, kind, site)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Probe, tool, flags, options, bankRules, directory, isMir,
                                   passTimeoutSeconds, signature, hint, hintFunction,
                                   hintMilliseconds, instructions, bestFile)

namespace {

std::string lineOf(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

} // namespace

std::string_view nameOf(Verdict verdict) {
  constexpr std::array names{"miscompile", "invalid",        "crash",
                             "hang",       "no-fault-found", "unchecked"};
  return names.at(std::size_t(verdict));
}

std::string_view nameOf(Status status) {
  constexpr std::array names{"ran", "verified", "unchecked", "fault"};
  return names.at(std::size_t(status));
}

std::string encode(const Request& request) {
  return lineOf(request);
}

std::string encode(const Event& event) {
  return lineOf(event);
}

std::string encode(const Probe& probe) {
  return lineOf(probe);
}

Request decodeRequest(std::string_view line) {
  return nlohmann::json::parse(line);
}

Event decodeEvent(std::string_view line) {
  return nlohmann::json::parse(line);
}

Probe decodeProbe(std::string_view line) {
  return nlohmann::json::parse(line);
}

} // namespace irstep::hunt
