#include "tests/fuzz/targets.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace irstep::fuzz {
namespace {

const std::filesystem::path root = IRSTEP_SOURCE_DIR;

std::map<std::string_view, std::string> goodFiles() {
  const std::string example = root / "resources/examples/clamp.ll";
  return {{"trace", test::readFile(root / "tests/core/trace/fixtures/format-1.irtrace")},
          {"log", test::runStock("opt", {"-O1", "-print-changed", "-disable-output", example}).err},
          {"rules", test::readFile(root / "resources/bank-rules/float.rules")},
          {"run-lines",
           "; DEFINE: %{a} = -O1 \\\n; DEFINE: %if !(a || b{{.*}}) %{ -S %} %else %{ -f %}\n"
           "; RUN: split-file %s %t && opt %{a} -p 'function(dce)' %t/a.ll\n"
           "; REDEFINE: %{a} = %{a} %{a}\n; RUN: %llc_dwarf %{a} < %s\n"
           ";--- a.ll\ndefine void @f() {\n  ret void\n}\n"},
          {"lesson", test::readFile(root / "resources/lessons/1-ssa.md")}};
}

TEST(Fuzzing, EachTargetTakesAGoodFileAndRefusesABadOne) {
  const auto good = goodFiles();
  for (const Target& target : targets()) {
    EXPECT_TRUE(target.run(good.at(target.name))) << target.name;
    EXPECT_FALSE(target.run("neither fish nor fowl")) << target.name;
  }
}

TEST(Fuzzing, DamagedFilesAreTakenOrRefused) {
  const auto good = goodFiles();
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): it must repeat.
  for (const Target& target : targets())
    for (int round = 0; round < 40; ++round) {
      std::string bytes = good.at(target.name);
      bytes[random() % bytes.size()] = char(random());
      bytes.erase(random() % bytes.size(), round % 2 == 0 ? random() % 50 : bytes.size());
      EXPECT_NO_THROW(target.run(bytes)) << target.name << ", round " << round;
    }
}

} // namespace
} // namespace irstep::fuzz
