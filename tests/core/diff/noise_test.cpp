#include "core/diff/noise.h"
#include "tests/core/diff/sketch.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ranges>

namespace irstep::diff {
namespace {

/// Each cell less its noise, but for the rows that are noise in whole.
std::vector<std::string> withoutNoise(const trace::Snapshot& before, const trace::Snapshot& after) {
  const Diff diff = compare(before, after);
  const Noise noise(diff, before, after);
  std::vector<std::string> lines;
  for (std::uint32_t row = 0; row < diff.rows.size(); ++row) {
    for (const Side side : {Side::Before, Side::After}) {
      const auto& cell = side == Side::Before ? diff.rows[row].before : diff.rows[row].after;
      if (!cell || noise.covers(row))
        continue;
      std::string& text = lines.emplace_back(cell->text);
      const auto spans = noise.in(row, side);
      for (const auto& span : std::views::reverse(spans))
        text.erase(span.begin, span.end - span.begin);
    }
  }
  return lines;
}

TEST(Noise, InMirIsWhatSaysNothingOfTheResult) {
  constexpr std::pair<std::string_view, std::string_view> samples[] = {
      {"renamable $v0 = nsw nofpexcept ADD killed renamable $v1, 1, implicit $mode, implicit $exec",
       "$v0 = nsw ADD $v1, 1"},
      {"dead %1:gr32 = LOAD %0, implicit-def dead $eflags, debug-location !7 :: (load (s32)); "
       "a.c:1",
       "%1:gr32 = LOAD %0 :: (load (s32))"},
      {"undef %1.sub0:vreg_64 = COPY undef %0", "%1.sub0:vreg_64 = COPY undef %0"},
      {"RET implicit killed $v0(tied-def 0), implicit %5", "RET implicit %5"},
      {"NOP debug-location !DILocation(line: 1, scope: !5)", "NOP"},
      {"INLINEASM &\"a killed b; implicit $x\", 1", "INLINEASM &\"a killed b; implicit $x\", 1"},
      {"NOP implicit ", "NOP implicit "}};
  for (const auto& [line, quiet] : samples)
    EXPECT_THAT(withoutNoise(test::mir(line), test::mir(line)), testing::ElementsAre(quiet, quiet));
}

TEST(Noise, IsNeverAChange) {
  EXPECT_THAT(withoutNoise(test::mir("1|ADD killed $a, $b, implicit-def $scc\n"
                                     "2|SUB killed $a, $b, implicit $exec\n"
                                     "3|MUL killed $a, implicit $exec"),
                           test::mir("1|ADD killed $a, $b, implicit-def dead $scc\n"
                                     "2|SUB killed $a, killed $b, implicit $exec\n"
                                     "4|NOP implicit killed $c")),
              testing::ElementsAre("ADD $a, $b, implicit-def $scc",
                                   "ADD $a, $b, implicit-def dead $scc", "SUB killed $a, $b",
                                   "SUB killed $a, killed $b", "MUL killed $a, implicit $exec",
                                   "NOP implicit killed $c"));
}

TEST(Noise, OfAMovedLineIsKeptWhereItChanged) {
  EXPECT_THAT(withoutNoise(test::mir("1|A killed $a, implicit $m\n2|B\n3|C"),
                           test::mir("2|B\n3|C\n1|A $a, implicit $m")),
              testing::ElementsAre("A killed $a", "B", "B", "C", "C", "A $a"));
}

TEST(Noise, InAssemblyIsTheDirectivesThatDidNotChange) {
  const auto assembly = [](std::string_view text) {
    return test::sketch(trace::Language::Assembly, text);
  };
  const trace::Snapshot first = assembly(".globl f\n.p2align 4\n.Ltmp0:\n.LBB0_1:\n.long 7");
  EXPECT_THAT(withoutNoise(first, assembly(".globl f\n.p2align 8\n.Ltmp0:\n.LBB0_1:\n.long 7")),
              testing::ElementsAre(".p2align 4", ".p2align 8", ".LBB0_1:", ".LBB0_1:", ".long 7",
                                   ".long 7"));
  EXPECT_THAT(withoutNoise(test::mir("MOV\nRET implicit $a"), assembly(".text\nmov\n.loc 1\nret")),
              testing::ElementsAre("MOV", "mov", "RET", "ret"));
}

TEST(Noise, OfAnAddedOrRemovedLineIsItsLocation) {
  EXPECT_THAT(
      withoutNoise(
          test::mir("1|A killed $a, debug-location !7; a.c:1"),
          test::mir("2|$b = B 1, 2, implicit $m, debug-location !8 :: (load (s32)); a.c:2")),
      testing::ElementsAre("A killed $a", "$b = B 1, 2, implicit $m :: (load (s32))"));
}

TEST(Noise, InAssemblyIsNeitherCodeNorDataNorALabelThatTheyName) {
  constexpr std::pair<std::string_view, bool> lines[] = {
      {".weak f", true},
      {".weak .func (.param .b32 r) w(", false},
      {".global .align 4 .b8 tab[1] = {1};", false},
      {".const .u32 c = 7;", false},
      {".octa 1", false},
      {".set alias, f", false},
      {".set f.num_vgpr, 3", true},
      {".Ltmp1:", false},
      {"jne .Ltmp1", false},
      {".Ltmp2:", false},
      {"movl $.Ltmp2, %eax", false},
      {".Ltmp11:", true},
      {".Lfunc_end0:", true},
      {".size f, .Lfunc_end0-f", true},
      {".section .debug_info", true},
      {".Lcu_begin0:", true},
      {".long .Ltmp11", true},
      {".data", true},
      {".long 7", false},
      {".amdgpu_metadata", true},
      {"amdhsa.kernels:", true},
      {".end_amdgpu_metadata", true},
      {"nop", false}};
  std::string text;
  for (const auto& [line, isNoise] : lines)
    text.append(text.empty() ? "" : "\n").append(line);
  const std::vector<bool> found = findDirectives(test::sketch(trace::Language::Assembly, text));
  ASSERT_EQ(found.size(), std::size(lines));
  for (std::size_t index = 0; index < found.size(); ++index)
    EXPECT_EQ(found[index], lines[index].second) << lines[index].first;
}

} // namespace
} // namespace irstep::diff
