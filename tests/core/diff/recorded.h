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

} // namespace irstep::test
