// The recorder's shortcuts must leave a trace as it would be if everything were hashed and printed.

#include "tests/core/record/recording.h"

#include <fmt/core.h>

namespace irstep::test {
namespace {

/// A line for each step, each followed by the text of what it changed.
Words storyOf(const trace::Trace& trace) {
  Words story;
  for (trace::StepNumber step = 0; step < trace.steps().size(); ++step) {
    story.push_back(fmt::format("step {}: {}", step, trace.steps()[step].pass));
    for (const trace::UnitId unit : trace.changedUnits(step))
      story.push_back(std::string(trace.unit(unit).name) + '\n' +
                      trace.snapshot(unit, step).text());
  }
  return story;
}

Recording recordBothWays(const Words& command, std::string_view input = {}) {
  setenv("IRSTEP_NO_SHORTCUTS", "1", 1);
  const Recording thorough(command, input);
  unsetenv("IRSTEP_NO_SHORTCUTS");
  Recording quick(command, input);
  EXPECT_EQ(quick.trace.ending().value().exitStatus, 0) << quick.trace.ending().value().log;
  const Words expected = storyOf(thorough.trace);
  const Words story = storyOf(quick.trace);
  const auto [left, right] = std::ranges::mismatch(expected, story);
  EXPECT_EQ(left == expected.end() ? "" : *left, right == story.end() ? "" : *right);
  return quick;
}

/// The pass makes one edit a run, and says so on standard error.
void expectEachEditSeen(const Recording& recording, std::size_t least) {
  const std::size_t edits = std::ranges::count(recording.trace.ending().value().log, '\n');
  EXPECT_GE(edits, least);
  EXPECT_EQ(recording.changers("f"), Words(edits, "planted-edit"));
}

std::string repeated(std::string_view pass, int count) {
  std::string passes(pass);
  for (int index = 1; index < count; ++index)
    passes.append(",").append(pass);
  return passes;
}

TEST(Shortcuts, MissNoKindOfQuietEditToIr) {
  expectEachEditSeen(recordBothWays({"opt", "-disable-output", "-disable-verify", LOAD_QUIET_PASSES,
                                     "-passes=function(" + repeated("planted-edit", 48) + ")",
                                     recorderInput("edited.ll")}),
                     39);
}

TEST(Shortcuts, MissNoKindOfQuietEditToMachineCode) {
  const std::string load = "-load=" QUIET_PASSES;
  expectEachEditSeen(recordBothWays({"llc", "-x=mir", "-mtriple=x86_64", load, "-o", "-",
                                     "-run-pass=" + repeated("planted-edit", 20)},
                                    R"(---
name: f
tracksRegLiveness: true
stack:
  - { id: 0, size: 4 }
body: |
  bb.0:
    successors: %bb.1, %bb.2
    %0:gr32 = MOV32ri 1
    %1:gr32 = MOV32rm %stack.0, 1, $noreg, 0, $noreg :: (load (s32))
    TEST32rr %0, %1, implicit-def $eflags
    JCC_1 %bb.2, 4, implicit $eflags
  bb.1:
    RET64
  bb.2:
    RET64
...
)"),
                     12);
}

TEST(Shortcuts, MissNoRandomEditToIr) {
  std::string module = "define void @f(i32 %x, i32, i1 %c) {\n";
  for (int index = 0; index < 12; ++index)
    module += fmt::format("b{0}:\n %s{0} = add i32 %x, {0}\n %t{0} = mul i32 %s{0}, %s{0}\n"
                          " %u{0} = xor i32 %t{0}, %0\n br i1 %c, label %b{1}, label %b12\n",
                          index, index + 1);
  const Recording recording =
      recordBothWays({"opt", "-disable-output", "-disable-verify", LOAD_QUIET_PASSES,
                      "-passes=debugify,function(" + repeated("planted-random", 600) + ")"},
                     module + "b12:\n ret void\n}");
  EXPECT_GT(recording.changers("f").size(), 300);
}

TEST(Shortcuts, MissNoRandomEditToMachineCode) {
  std::string body;
  for (int index = 0; index < 12; ++index)
    body += fmt::format("  bb.{0}:\n    %{1}:gr32 = MOV32ri {0}\n    %{2}:gr32 = COPY %{1}\n"
                        "    %{3}:gr32 = COPY %0\n    JMP_1 %bb.{4}\n",
                        index, 3 * index, 3 * index + 1, 3 * index + 2, (index + 1) % 12);
  const std::string load = "-load=" QUIET_PASSES;
  const Recording recording = recordBothWays({"llc", "-x=mir", "-mtriple=x86_64", load, "-o", "-",
                                              "-run-pass=" + repeated("planted-random", 400)},
                                             "---\nname: f\nbody: |\n" + body + "...\n");
  EXPECT_GT(recording.changers("f").size(), 200);
}

TEST(Shortcuts, TellADebugRecordFromADeadOneAtItsAddress) {
  const Recording recording =
      recordBothWays({"opt", "-disable-output", LOAD_QUIET_PASSES,
                      "-passes=debugify,function(" + repeated("planted-rebirth", 16) + ")"},
                     "define void @f(i32 %x) {\n %first = add i32 %x, 1\n ret void\n}");
  const Words story = storyOf(recording.trace);
  EXPECT_THAT(story, testing::Contains(testing::HasSubstr("#dbg_value(i32 %again,")).Times(8));
}

TEST(Shortcuts, LeaveWholePipelinesAsTheyAre) {
  recordBothWays({"opt", "-O3", "-disable-output", "--remarks", recorderInput("every-kind.ll")});
  recordBothWays({"llc", "--opt=O2", "-o", "-", sum});
  recordBothWays({"llc", "-mtriple=aarch64", "-global-isel", "-o", "-", sum});
}

TEST(Shortcuts, LeaveTheMachineCodeOfManyFunctionsAsItIs) {
  std::string module;
  for (int index = 0; index < 12; ++index)
    module += fmt::format(R"(
      define {0} @f{1}({0} %x, ptr addrspace(1) %p) {{
        %v = load {0}, ptr addrspace(1) %p
        %q = udiv {0} %x, {1}7
        %r = add {0} %q, %v
        ret {0} %r
      }})",
                          index % 2 == 0 ? "i32" : "i64", index + 1);
  for (const char* output : {"-filetype=asm", "-filetype=null"})
    recordBothWays({"llc", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", output, "-o", "-"},
                   module);
}

TEST(Shortcuts, OutliveATableThatHeldTheAddressOfABlock) {
  recordBothWays({"opt", "-disable-output", "-passes=globaldce,function(simplifycfg)"}, R"(
    @labels = internal global [2 x ptr] [ptr blockaddress(@jump, %near), ptr blockaddress(@jump, %far)]
    define i32 @jump(ptr %to) {
      indirectbr ptr %to, [label %near, label %far]
    near:
      br label %end
    far:
      store volatile i8 0, ptr %to
      br label %end
    end:
      %way = phi i32 [1, %near], [2, %far]
      ret i32 %way
    })");
}

/// Passes on single functions add variables and declarations, raise alignments and replace
/// functions, more often than a state of the globals may build on the last.
TEST(Shortcuts, FollowGlobalsThatComeAndGo) {
  std::string module = "declare i32 @printf(ptr, ...)\n@alias = alias i8, ptr @text0\n";
  for (int index = 0; index < 60; ++index)
    module += fmt::format(R"(
      @text{0} = private constant [5 x i8] c"{0:03}\0A\00"
      @cell{0} = dso_local global i64 0, align 1
      define internal i64 @get{0}(ptr %p) noinline {{ %v = load i64, ptr %p  ret i64 %v }}
      define i{1} @f{0}(i{1} %x, ptr %p) {{
        call i32 (ptr, ...) @printf(ptr @text{0})
        %v = call i64 @get{0}(ptr %p)
        store i64 %v, ptr @cell{0}, align 1
        %less = icmp slt i{1} %x, 5
        %least = select i1 %less, i{1} %x, i{1} 5
        ret i{1} %least
      }})",
                          index, index + 8);
  const Recording recording = recordBothWays(
      {"opt", "-disable-output",
       "-passes=cgscc(argpromotion,function(instcombine<no-verify-fixpoint>,infer-alignment))"},
      module);
  EXPECT_EQ(std::ranges::count(recording.changers("<globals>"), "instcombine"), 60);
  EXPECT_EQ(std::ranges::count(recording.changers("<globals>"), "infer-alignment"), 60);
  EXPECT_THAT(recording.changers("get7"), testing::Contains("argpromotion"));
}

} // namespace
} // namespace irstep::test
