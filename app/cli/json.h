#pragma once

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <optional>

namespace irstep::cli {

using Json = nlohmann::ordered_json;

/// One object a line. Symbols and messages can hold any bytes: those that are no UTF-8 are
/// replaced.
inline void printJson(const Json& object) {
  fmt::print("{}\n", object.dump(-1, ' ', false, Json::error_handler_t::replace));
}

/// The command line counts lines from 1.
inline Json lineNumber(std::optional<std::uint32_t> line) {
  return line ? Json(*line + 1) : Json();
}

inline Json textOrNull(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

} // namespace irstep::cli
