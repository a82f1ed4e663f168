#include "core/hunt/check.h"
#include "core/text/pair_pass.h"
#include "core/trace/reader.h"

#include <fmt/format.h>

namespace irstep::hunt {

trace::Trace recordPair(const std::string& path) {
  const replay::Job job{.tool = "opt",
                        .flags = {fmt::format("-passes={}", pairPass), "-disable-output"},
                        .input = replay::readFile(path)};
  replay::Replay replay(job);
  const std::string recording = replay.folder().path("trace");
  replay.run(std::array{"--trace=" + recording}, "/dev/null");
  trace::Trace trace = trace::load(recording);
  const std::optional<trace::Ending>& ending = trace.ending();
  if (ending && ending->line != 0)
    throw std::runtime_error(fmt::format("{} is neither a trace nor IR: line {}, column {}: {}",
                                         path, ending->line, ending->column, ending->error));
  std::string problem = ending ? ending->error : "its recording was cut short";
  if (trace.failure())
    problem = trace.failure()->message;
  if (!problem.empty())
    throw std::runtime_error(fmt::format("{} cannot be checked: {}", path, problem));
  return trace;
}

} // namespace irstep::hunt
