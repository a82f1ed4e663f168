#pragma once

#include "core/trace/reader.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

#include <gtest/gtest.h>

namespace irstep::test {

/// The trace of `irstep-cli opt` or `llc` on a text.
inline trace::Trace record(std::vector<std::string> command, std::string_view input) {
  const ScratchFolder folder;
  command.insert(command.end(), {"-o", folder.path("out"), "--trace=" + folder.path("trace")});
  const Outcome outcome = runCli(std::move(command), input);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return trace::load(folder.path("trace"));
}

/// The same, with its rewrites.
inline trace::Trace recordRewrites(std::vector<std::string> command, std::string_view input) {
  const ScratchFolder folder;
  command.insert(command.end(), {"-o", folder.path("out"), "--trace=" + folder.path("trace")});
  EXPECT_EQ(runCli(std::move(command), input).status, 0);
  EXPECT_EQ(runCli({"rewrites", folder.path("trace"), "--save=" + folder.path("saved")}).err, "");
  return trace::load(folder.path("saved"));
}

} // namespace irstep::test
