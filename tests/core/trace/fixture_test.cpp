#include "core/trace/container.h"
#include "core/trace/reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irstep::trace {
namespace {

using testing::HasSubstr;

/// A fixture is never recorded again: it stands for the traces that users have kept.
std::filesystem::path fixture(std::uint32_t version) {
  return IRSTEP_SOURCE_DIR "/tests/core/trace/fixtures/format-" + std::to_string(version) +
         ".irtrace";
}

TEST(Fixtures, ExistForEveryFormat) {
  for (std::uint32_t version = 1; version <= formatVersion; ++version)
    EXPECT_TRUE(isTrace(fixture(version))) << version;
}

TEST(Fixtures, Format1OpensWhole) {
  const Trace trace = load(fixture(1));
  EXPECT_EQ(trace.command().tool, "llc");
  EXPECT_THAT(std::string(trace.input().bytes), HasSubstr("%pair = alloca"));
  EXPECT_EQ(trace.ending().value().exitStatus, 0);
  const UnitId unit = trace.findUnit("either").value();
  const auto after = [&](std::string_view pass) {
    return StepNumber(std::ranges::find(trace.steps(), pass, &Step::pass) - trace.steps().begin());
  };
  EXPECT_THAT(trace.snapshot(unit, 0).text(),
              HasSubstr("  %at = getelementptr i32, ptr addrspace(5) %pair, i32 %index\n"));
  EXPECT_THAT(trace.snapshot(unit, after("amdgpu-isel")).text(), HasSubstr("SI_RETURN"));
  EXPECT_THAT(trace.snapshot(unit, trace.steps().size() - 1).text(), HasSubstr("s_setpc_b64"));

  const StepNumber promotion = after("amdgpu-promote-alloca");
  ASSERT_NE(trace.explanation(promotion, unit), nullptr);
  EXPECT_EQ(trace.explanation(promotion, unit)->agreement, Agreement::Agrees);
  const auto decisions = trace.decisions(promotion);
  const auto promoted = std::ranges::find(decisions, 1U, &Decision::ordinal);
  ASSERT_NE(promoted, decisions.end());
  EXPECT_EQ(promoted->rule, "promote-alloca.promote");
  EXPECT_FALSE(trace.factsOf(*promoted).empty());
}

} // namespace
} // namespace irstep::trace
