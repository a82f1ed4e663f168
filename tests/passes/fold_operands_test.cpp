#include "tests/passes/fold_operands_generator.h"
#include "tests/support/process.h"

#include <llvm/ADT/StringExtras.h>

#include <gtest/gtest.h>

#include <map>

namespace irstep::test {
namespace {

using Bodies = std::map<std::string, std::string>;

/// By function, without kill flags, and with registers numbered as they appear.
Bodies bodiesOf(llvm::StringRef mir) {
  Bodies bodies;
  for (const llvm::StringRef document : llvm::drop_begin(llvm::split(mir, "\nname:"))) {
    std::string& body = bodies[document.split('\n').first.trim().str()];
    std::map<unsigned, std::size_t> numbers;
    for (llvm::StringRef rest = document.split("\nbody:").second; !rest.empty();) {
      if (rest.consume_front("killed "))
        continue;
      body += rest.front();
      rest = rest.drop_front();
      if (unsigned reg = 0; body.back() == '%' && !rest.consumeInteger(10, reg))
        body += std::to_string(numbers.try_emplace(reg, numbers.size()).first->second);
    }
  }
  return bodies;
}

std::vector<std::string> llcArguments(const std::string& cpu, const std::string& pass) {
  return {"-mtriple=amdgcn", "-mcpu=" + cpu,      "-mattr=+wavefrontsize64",
          "-x=mir",          "-run-pass=" + pass, "-o=-"};
}

Outcome runOurs(const std::string& cpu, const std::string& input,
                const std::vector<std::string>& options = {}) {
  std::vector<std::string> arguments = llcArguments(cpu, "irstep-fold-operands");
  arguments.insert(arguments.begin(), {"llc", "-verify-machineinstrs"});
  llvm::append_range(arguments, options);
  return runCli(arguments, input);
}

/// Each function on which the passes differ, with both results.
std::string differences(const std::string& cpu, const std::string& input,
                        const std::vector<std::string>& options = {}) {
  const Outcome stock = runStock("llc", llcArguments(cpu, "si-fold-operands"), input);
  const Outcome ours = runOurs(cpu, input, options);
  if (stock.status != 0 || ours.status != 0)
    return "stock: " + stock.err + "\nours: " + ours.err;
  const Bodies expected = bodiesOf(stock.out);
  Bodies actual = bodiesOf(ours.out);
  EXPECT_GE(expected.size(), 100U);
  std::string result;
  for (const auto& [name, body] : expected)
    if (actual[name] != body)
      result += llvm::join_items("\n", name, "stock:", body, "ours:", actual[name]);
  return result;
}

class FoldOperandsOn : public testing::TestWithParam<std::string> {};

TEST_P(FoldOperandsOn, AgreesWithLlvmOnRandomFunctions) {
  const std::string found = differences(GetParam(), randomFoldInput(GetParam(), 1, 150));
  EXPECT_TRUE(found.empty()) << found;
}

INSTANTIATE_TEST_SUITE_P(Gpus, FoldOperandsOn,
                         testing::Values("gfx700", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942",
                                         "gfx1030", "gfx1100", "gfx1200"),
                         [](const auto& info) { return info.param; });

TEST(FoldOperands, AgreesWithLlvmAcrossOpcodes) {
  unsigned seed = 0;
  for (const char* cpu :
       {"gfx803", "gfx908", "gfx950", "gfx1010", "gfx1151", "gfx1200", "gfx1250"}) {
    const std::string found = differences(cpu, opcodeSweepInput(cpu, ++seed, 7));
    EXPECT_TRUE(found.empty()) << cpu << '\n' << found;
  }
}

TEST(FoldOperands, TheComparisonSeesAMissingFold) {
  EXPECT_TRUE(llvm::StringRef(differences("gfx900", randomFoldInput("gfx900", 1, 150),
                                          {"--disable-rule=fold-operands.commute"}))
                  .contains("V_SUBREV"));
}

TEST(FoldOperands, IsValidAfterEveryDecision) {
  const std::string input = randomFoldInput("gfx908", 2, 2);
  const std::string finished = runOurs("gfx908", input).out;
  unsigned limit = 0;
  for (Outcome outcome; outcome.out != finished; ++limit) {
    outcome = runOurs("gfx908", input, {"--decision-limit=" + std::to_string(limit)});
    ASSERT_EQ(outcome.status, 0) << limit << outcome.err;
  }
  EXPECT_GT(limit, 5U);
}

} // namespace
} // namespace irstep::test
