#include "core/trace/vetting.h"
#include "tests/core/record/recording.h"

#include <regex>

namespace irstep::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

/// Each flag of the stock tools whose line of help has a match, with a value.
Words stockFlagsMatching(const char* pattern) {
  const std::regex flag("^  (-[-\\w]+)");
  const std::regex wanted(pattern, std::regex::icase);
  Words flags;
  for (const char* tool : {"opt", "llc"}) {
    std::istringstream help(runStock(tool, {"--help-hidden"}).out);
    std::smatch parts;
    for (std::string line; std::getline(help, line);)
      if (line.starts_with("  -") && std::regex_search(line, wanted) &&
          std::regex_search(line, parts, flag, std::regex_constants::match_continuous))
        flags.push_back(parts.str(1) + "=x");
  }
  return flags;
}

TEST(Vetting, WithholdsEveryFlagOfLlvmsThatTakesAFileOrShowsAGraph) {
  const Words flags = stockFlagsMatching(
      R"(=<(\w*file\w*|path|directory)[> ]|dot file|pop up|graphviz\.?$|to a file in|- View )");
  EXPECT_THAT(flags, SizeIs(testing::Gt(40)));
  EXPECT_THAT(trace::vet(flags).safe, IsEmpty());
}

TEST(Vetting, WithholdsWhatItDoesNotKnow) {
  for (const Words& words : std::vector<Words>{{"-unheard-of"},
                                               {"-unheard-of", "x"},
                                               {"-passes=dce,unheard-of"},
                                               {"-passes=memprof-use<profile-filename=7>"},
                                               {"-passes=gvn<unheard-of=x>"},
                                               {"-passes-ep-peephole=dot-cfg"},
                                               {"-p", "function(view-cfg)"},
                                               {"-run-pass=dot-machine-cfg"},
                                               {"-basic-block-sections=list"},
                                               {"-use-ctx-profile=x"},
                                               {"-chr-module-list=x"},
                                               {"-print-changed=diff"},
                                               {"-polly-export"},
                                               {"-Iinclude"},
                                               {"--inspection-file", "x"},
                                               {"--answer=1:1:x"},
                                               {"other"},
                                               {"-mcpu"},
                                               {"-mcpu", "@flags"},
                                               {std::string("-load\0-disable-rule", 19)}})
    EXPECT_EQ(trace::vet(words).withheld, words) << words.front();
}

TEST(Vetting, AllowsSwitchesNumbersChoicesAndNames) {
  const Words words{"-O3",
                    "-O",
                    "2",
                    "-p",
                    "function(instcombine<max-iterations=2>)",
                    "-mtriple",
                    "x86_64-pc-linux-gnu",
                    "-mattr=+sse4.2,-avx",
                    "-pass-remarks=.*",
                    "-data-layout",
                    "e-p:32:32",
                    "-inline-threshold=1000",
                    "-relocation-model",
                    "pic",
                    "-regalloc=greedy",
                    "-profile-guided-section-prefix=0",
                    "-dwarf-directory",
                    "-passes=amdgpu-promote-alloca,internalize<preserve-gv=a.b>,print<loops>",
                    "-run-pass=none,si-fold-operands",
                    "-stop-after=greedy,1",
                    "-codegenprepare",
                    "-allow-incomplete-ir",
                    "-print-changed",
                    "--own=all",
                    "--skip",
                    "3,4",
                    "--insert=3:irstep-fold-operands"};
  EXPECT_EQ(trace::vet(words).safe, words);
}

TEST(Vetting, AValueCannotPassForAFlagOfOurs) {
  EXPECT_THAT(trace::vet(Words{"-mattr", "-sse", "-mcpu", "--trace=x"}).safe,
              ElementsAre("-mattr=-sse", "-mcpu=--trace=x"));
}

TEST(Vetting, AllowsThePipelinesThatLlvmPrints) {
  for (const char* triple : {"x86_64", "aarch64", "amdgcn-amd-amdhsa", "nvptx64", "riscv64"})
    for (const char* level : {"default<O0>", "default<O3>", "lto<O2>", "thinlto-pre-link<Oz>"}) {
      std::string passes = runStock("opt", {"-mtriple", triple, "-p", level, "-disable-output",
                                            "-print-pipeline-passes"})
                               .out;
      ASSERT_TRUE(passes.ends_with('\n'));
      passes.pop_back();
      EXPECT_THAT(trace::vet(Words{"--opt=" + passes}).withheld, IsEmpty());
    }
}

} // namespace
} // namespace irstep::test
