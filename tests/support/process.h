#pragma once

#include <string>
#include <vector>

namespace irstep::test {

struct Outcome {
  /// As a shell reports it: 128 and the signal's number if one ended the program.
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a program to its end, without a shell. `command` starts with its path, or a name on PATH.
Outcome run(const std::vector<std::string>& command, std::string_view input = {});

/// Runs the `irstep-cli` of this build. The test's target must depend on it.
Outcome runCli(std::vector<std::string> arguments, std::string_view input = {});

/// Runs a stock tool of the LLVM that we link, such as `opt` or `llvm-stress`.
Outcome runStock(std::string_view tool, std::vector<std::string> arguments,
                 std::string_view input = {});

} // namespace irstep::test
