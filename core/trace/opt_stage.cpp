#include "core/trace/opt_stage.h"

#include "core/trace/vetting.h"

#include <algorithm>

namespace irstep::trace {
namespace {

/// Stock `opt` refuses these, reads them otherwise, or has no use for them.
bool isOnlyForLlc(std::string_view name) {
  constexpr std::string_view starts[] = {
      "O",          "M",           "I",          "start-",         "stop-",
      "filetype",   "run-pass",    "passes",     "enable-new-pm",  "regalloc",
      "asm-",       "show-mc-",    "output-asm", "preserve-as-",   "binutils-",
      "dwarf-dir",  "split-dwarf", "print-mir2", "global-isel",    "verify-machine",
      "compile-tw", "time-compil", "pgo-kind",   "new-reg-bank-se"};
  return name == "x" || name == "p" || std::ranges::any_of(starts, [&](std::string_view start) {
           return name.starts_with(start);
         });
}

} // namespace

bool isLevel(std::string_view word) {
  return word.size() == 2 && word[0] == 'O' &&
         std::string_view("0123sz").find(word[1]) != std::string_view::npos;
}

bool isOnlyForOpt(std::string_view name) {
  constexpr std::string_view names[] = {"vectorize-loops",
                                        "vectorize-slp",
                                        "interleave-loops",
                                        "vectorizers",
                                        "disable-loop-unrolling",
                                        "enable-loopfusion",
                                        "enable-loopinterchange",
                                        "enable-merge-functions",
                                        "data-layout"};
  return std::ranges::find(names, name) != std::end(names);
}

std::string optFlagOf(std::string_view pipeline) {
  return (isLevel(pipeline) ? "-" : "-passes=") + std::string(pipeline);
}

std::optional<StockPipe> stockPipeOf(std::span<const std::string> flags) {
  StockPipe pipe;
  std::optional<std::string> pipeline;
  for (const std::string& flag : flags) {
    const std::string name = flagName(flag);
    if (name == "opt") {
      pipeline = flag.substr(flag.find('=') + 1);
      continue;
    }
    if (!isOnlyForOpt(name))
      pipe.llc.push_back(flag);
    if (!isOnlyForLlc(name) && name != "vectorizers")
      pipe.opt.push_back(flag);
  }
  if (!pipeline)
    return std::nullopt;
  pipe.opt.insert(pipe.opt.begin(), optFlagOf(*pipeline));
  return pipe;
}

} // namespace irstep::trace
