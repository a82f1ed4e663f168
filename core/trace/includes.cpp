#include "core/trace/includes.h"

#include <fmt/format.h>

namespace irstep::trace {
namespace {

constexpr std::string_view opening = "irstep-cli: warning: the code was not given the file ";

} // namespace

std::string warningOfInclude(std::string_view path) {
  return fmt::format("{}{:?}\n", opening, path);
}

std::vector<std::string> withheldIncludes(const Trace& trace) {
  std::vector<std::string> paths;
  std::string_view log = trace.ending() ? trace.ending()->log : std::string_view();
  for (std::size_t at = 0; (at = log.find(opening)) != std::string_view::npos;) {
    log.remove_prefix(at + opening.size());
    paths.emplace_back(log.substr(0, log.find('\n')));
  }
  return paths;
}

} // namespace irstep::trace
