#include "core/page/command_line.h"

#include <gtest/gtest.h>

namespace irstep::page {
namespace {

std::string headerOf(const std::string& path, std::string_view ir,
                     const std::vector<std::string>& clangFlags = {}) {
  return commandLineOf({.tool = "llc", .arguments = {path}, .options = {"--opt=O2"}},
                       {.path = path, .bytes = ir}, clangFlags);
}

constexpr std::string_view fromClang = R"(source_filename = "src/\C3\A4.c"
!0 = !{!"clang version 22.1.8"})";

TEST(CommandLine, NamesTheSourceOfClangsIr) {
  EXPECT_EQ(headerOf("/scratch/ä.ll", fromClang), "clang’s IR of ä.c → opt -O2 | llc");
  EXPECT_EQ(headerOf("ä.ll", fromClang,
                     {"-O2", "-DKEY=1", "-D", "PIN=2", "-I", "inc", "-Wall", "-ffast-math",
                      "-fprofile-use=/a/b.profdata", "-mllvm", "-inline-threshold=9"}),
            "clang’s IR of ä.c (-O2 -ffast-math -fprofile-use=b.profdata -mllvm "
            "-inline-threshold=9) → opt -O2 | llc");
}

TEST(CommandLine, NamesAnyOtherInputByItsFile) {
  EXPECT_EQ(headerOf("/a/edited.ll", fromClang), "opt -O2 edited.ll | llc");
  EXPECT_EQ(headerOf("f.ll", R"(source_filename = "f.rs")"), "opt -O2 f.ll | llc");
}

} // namespace
} // namespace irstep::page
