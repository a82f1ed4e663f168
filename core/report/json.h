#pragma once

#include "core/report/report.h"

#include <nlohmann/json.hpp>

// NOLINTBEGIN(readability-identifier-naming): the library looks for these names.
template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(ordered_json& json, const std::optional<Value>& value) {
    json = value ? ordered_json(*value) : ordered_json();
  }
  static void from_json(const ordered_json& json, std::optional<Value>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<Value>());
  }
};
// NOLINTEND(readability-identifier-naming)

#define IRSTEP_JSON_PUT(field) json[::irstep::report::keyOf(#field)] = value.field;
#define IRSTEP_JSON_GET(field)                                                                     \
  if (const auto found = json.find(::irstep::report::keyOf(#field)); found != json.end())          \
    found->get_to(value.field);

/// Maps these fields of a struct to JSON and back. A key that is missing leaves its field alone.
#define IRSTEP_JSON(Type, ...)                                                                     \
  inline void to_json(::irstep::report::Json& json, const Type& value) {                           \
    NLOHMANN_JSON_PASTE(IRSTEP_JSON_PUT, __VA_ARGS__)                                              \
  }                                                                                                \
  inline void from_json(const ::irstep::report::Json& json, Type& value) {                         \
    NLOHMANN_JSON_PASTE(IRSTEP_JSON_GET, __VA_ARGS__)                                              \
  }

namespace irstep::report {

using Json = nlohmann::ordered_json;

/// `partly_checked` for `partlyChecked`.
std::string keyOf(std::string_view field);
/// Symbols and messages can hold any bytes: those that are no UTF-8 are replaced.
std::string lineOf(const Json& json);

// A word that is not known reads as the first of its list.
NLOHMANN_JSON_SERIALIZE_ENUM(Verdict, {{Verdict::Unchecked, "unchecked"},
                                       {Verdict::NoFaultFound, "no-fault-found"},
                                       {Verdict::Suspect, "suspect"},
                                       {Verdict::Miscompile, "miscompile"},
                                       {Verdict::Invalid, "invalid"},
                                       {Verdict::Crash, "crash"},
                                       {Verdict::Hang, "hang"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Status, {{Status::Unchecked, "unchecked"},
                                      {Status::Ran, "ran"},
                                      {Status::Verified, "verified"},
                                      {Status::Suspect, "suspect"},
                                      {Status::Fault, "fault"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Relation, {{Relation::ProvesNothing, "proves-nothing"},
                                        {Relation::Refines, "refines"},
                                        {Relation::Suspect, "suspect"},
                                        {Relation::Differs, "differs"}})

IRSTEP_JSON(InputValue, name, value)
IRSTEP_JSON(LineValue, line, name, value, count, rounds, firstDifference, instruction)
IRSTEP_JSON(RunAccount, outcome, values)
IRSTEP_JSON(Witness, entry, input, inputs, relation, kind, doubt, summary, before, after)
IRSTEP_JSON(Row, step, pass, function, status, inputs, obstacle, unit)

} // namespace irstep::report
