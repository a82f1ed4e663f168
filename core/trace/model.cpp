#include "core/trace/model.h"

#include "core/trace/decision.h"

#include <array>

namespace irstep::trace {

std::string_view nameOf(Scope scope) {
  constexpr std::array names{"module", "cgscc", "function", "loop", "region", "machine-function"};
  return names.at(static_cast<std::size_t>(scope));
}

std::string_view nameOf(FailureKind kind) {
  constexpr std::array names{"crash", "fatal-error", "timeout", "out-of-memory", "refused"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view nameOf(Outcome outcome) {
  constexpr std::array names{"applied", "refused", "noted"};
  return names.at(static_cast<std::size_t>(outcome));
}

} // namespace irstep::trace
