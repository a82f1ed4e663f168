#include "tests/fuzz/targets.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

#include <gtest/gtest.h>

#include <map>

namespace irstep::fuzz {
namespace {

const std::filesystem::path root = IRSTEP_SOURCE_DIR;

TEST(Fuzzing, EachTargetTakesAGoodFileAndRefusesABadOne) {
  const std::string example = root / "resources/examples/clamp.ll";
  const std::map<std::string_view, std::string> good{
      {"trace", test::readFile(root / "tests/core/trace/fixtures/format-1.irtrace")},
      {"log", test::runStock("opt", {"-O1", "-print-changed", "-disable-output", example}).err},
      {"rules", test::readFile(root / "resources/bank-rules/float.rules")},
      {"run-lines", test::readFile(example)},
      {"lesson", test::readFile(root / "resources/lessons/1-ssa.md")}};
  for (const Target& target : targets()) {
    EXPECT_TRUE(target.run(good.at(target.name))) << target.name;
    EXPECT_FALSE(target.run("neither fish nor fowl")) << target.name;
  }
}

/// Each file once made its target crash, hang or throw. Its name starts with the target's, and ends
/// in whether it is to be accepted or refused.
TEST(Fuzzing, WhatItFoundStaysMended) {
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(root / "tests/fuzz/found"))
    for (const Target& target : targets())
      if (file.path().filename().string().starts_with(target.name)) {
        EXPECT_EQ(target.run(test::readFile(file)), file.path().extension() == ".accepted") << file;
        ++count;
      }
  EXPECT_GT(count, 0);
}

} // namespace
} // namespace irstep::fuzz
