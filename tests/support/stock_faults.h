#pragma once

#include "tests/support/process.h"

#include <gtest/gtest.h>

namespace irstep::test {

inline std::string faultInput(const std::string& file) {
  return IRSTEP_SOURCE_DIR "/tests/faults/" + file;
}

/// Whether stock LLVM still has a fault that `stock_faults.py` lists. If not, the test counts as
/// skipped, with the reason. The name may end as its input's does.
inline bool llvmHasFault(const std::string& name) {
  constexpr int fixed = 77;
  const Outcome asked = run(
      {"python3", faultInput("stock_faults.py"), IRSTEP_LLVM_BIN, name.substr(0, name.find('.'))});
  if (asked.status == fixed)
    [&] { GTEST_SKIP() << asked.out; }();
  else
    EXPECT_EQ(asked.status, 0) << asked.err;
  return asked.status == 0;
}

} // namespace irstep::test
