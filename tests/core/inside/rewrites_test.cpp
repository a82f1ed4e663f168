#include "core/diff/rewrites.h"
#include "core/trace/reader.h"
#include "tests/core/hunt/hunt_fixture.h"

#include <set>

namespace irstep::inside {
namespace {

using hunt::json;
using hunt::text;
using hunt::Words;
using testing::ElementsAre;
using testing::HasSubstr;
using trace::ItemKind;

const std::string examples = IRSTEP_SOURCE_DIR "/resources/examples/";

/// The instructions of a function, without the names and numbers of what they mention, which change
/// with that.
class Instructions {
public:
  explicit Instructions(const trace::Snapshot& snapshot) {
    for (const trace::Item& item : snapshot.items)
      add({item.id, item.kind, snapshot.textOf(item)});
  }
  void add(const trace::ItemText& item) {
    if (item.kind == ItemKind::Instruction)
      lines.insert(plain(item.text));
  }
  bool remove(const trace::ItemText& item) {
    return item.kind != ItemKind::Instruction || !lines.extract(plain(item.text)).empty();
  }

  std::multiset<std::string> lines;

private:
  static std::string plain(std::string_view line) {
    std::string kept;
    bool inName = false;
    for (const char each : line) {
      inName = each == '%' || each == '!' || each == '#' ||
               (inName && (std::isalnum(each) != 0 || each == '.' || each == '_'));
      if (!inName && each != '\n')
        kept += each;
    }
    return kept;
  }
};

class Rewrites : public hunt::HuntTest {
protected:
  std::vector<json> all(Words flags = {}) {
    const json last = ask("rewrites", std::move(flags));
    rows.push_back(last);
    return rows;
  }

  /// Who made each rewrite that puts in a line with this text; "null" for no name.
  Words authorsOf(const std::string& line, Words flags = {}) {
    Words names;
    for (const json& rewrite : all(std::move(flags)))
      if (text(rewrite["after"]).find(line) != std::string::npos)
        names.push_back(text(rewrite["by"]));
    return names;
  }

  /// Gives the number of rewrites.
  std::size_t expectThatTheyCompose() {
    const std::string saved = folder.path("rewrites.irtrace");
    const test::Outcome replay = test::runCli({"rewrites", trace, "--save=" + saved});
    EXPECT_EQ(replay.err, "");
    const trace::Trace first = trace::load(trace);
    const trace::Trace second = trace::load(saved);
    for (trace::StepNumber step = 1; step < first.steps().size(); ++step)
      for (const trace::UnitId unit : first.changedUnits(step))
        expectThatTheyCompose(first, second, step, unit);
    return second.rewrites().size();
  }

private:
  static void expectThatTheyCompose(const trace::Trace& first, const trace::Trace& second,
                                    trace::StepNumber step, trace::UnitId unit) {
    SCOPED_TRACE(testing::Message() << "step " << step << ", " << first.steps()[step].pass);
    const std::span<const trace::Rewrite> rewrites = second.rewrites(step, unit);
    ASSERT_FALSE(rewrites.empty());
    Instructions code(first.snapshot(unit, step - 1));
    diff::forEachRewrite(second, rewrites,
                         [&](const trace::Rewrite& rewrite, const diff::RewriteLines& lines) {
                           if (rewrite.stage)
                             return;
                           for (const trace::ItemText& item : lines.before)
                             EXPECT_TRUE(code.remove(item)) << rewrite.number << ": " << item.text;
                           for (const trace::ItemText& item : lines.after)
                             code.add(item);
                         });
    const trace::Snapshot after = first.snapshot(unit, step);
    EXPECT_EQ(code.lines, Instructions(after).lines);
    EXPECT_EQ(second.snapshotAfter(rewrites.back()).lines.size(), after.lines.size());
  }
};

TEST_F(Rewrites, TogetherGiveTheStepsDiff) {
  const std::array<Words, 4> commands{Words{"opt", "-O2", "-S"},
                                      {"llc", "-mtriple=x86_64", "-mattr=+avx2"},
                                      {"llc", "-mtriple=aarch64", "--opt=O1"},
                                      {"llc", "-mtriple=riscv64", "-O0"}};
  for (std::size_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    record(commands[seed % commands.size()],
           test::runStock("llvm-stress", {"-size=30", "-seed=" + std::to_string(seed)}).out);
    EXPECT_GT(expectThatTheyCompose(), 5);
  }
  for (const char* name : {"scale-loop.ll", "inline.ll", "global-isel.ll", "saxpy-kernel.ll"}) {
    SCOPED_TRACE(name);
    recordRunLine(examples + name, {"-o=-"});
    EXPECT_GT(expectThatTheyCompose(), 5);
  }
}

constexpr const char* twoFolds = R"(define i1 @f(i32 %x, ptr %out) {
  %m = mul i32 %x, 8
  store i32 %m, ptr %out
  %s = add nsw i32 %x, 5
  %c = icmp sgt i32 %s, 10
  ret i1 %c
})";

TEST_F(Rewrites, NameTheFunctionThatDecided) {
  record({"opt", "-passes=instcombine", "-S"}, twoFolds);
  const std::vector<json> found = all({"--step=1"});
  ASSERT_GE(found.size(), 2);
  EXPECT_EQ(found[0]["by"], "InstCombinerImpl::visitMul");
  EXPECT_EQ(found[0]["before"], json::array({"  %m = mul i32 %x, 8"}));
  EXPECT_EQ(found[0]["after"], json::array({"  %m = shl i32 %x, 3"}));
  EXPECT_EQ(found[0]["half_done"], false);
  EXPECT_EQ(found[1]["by"], "InstCombinerImpl::foldICmpAddConstant");
  EXPECT_THAT(text(found[1]["stack"]), HasSubstr("InstCombinerImpl::visitICmpInst"));

  const std::string between =
      text(ask("show", {"--step=1", "--function=f", "--rewrite=1"})["text"]);
  EXPECT_THAT(between, testing::AllOf(HasSubstr("shl i32 %x, 3"), HasSubstr("sgt i32 %s, 10")));
  EXPECT_THAT(refusal("show", {"--step=1", "--function=f", "--rewrite=9"}),
              HasSubstr("there is no rewrite 9"));

  const std::string without =
      test::runStock(
          "opt", {"-passes=instcombine<no-verify-fixpoint>", "-S", found[0]["leave_out"]}, twoFolds)
          .out;
  EXPECT_THAT(without, testing::AllOf(HasSubstr("mul i32 %x, 8"), HasSubstr("sgt i32 %x, 5")));
}

TEST_F(Rewrites, AVisitThatSortsAPhiKeepsThatFromTheNextFold) {
  record({"opt", "-passes=instcombine<no-verify-fixpoint>", "-S"}, R"(
define i8 @f(i1 %c, i8 %a, i8 %b, ptr %out) {
entry:
  br i1 %c, label %other, label %end
other:
  store i8 0, ptr %out
  br label %end
end:
  %p = phi i8 [ %a, %entry ], [ %b, %other ]
  %q = phi i8 [ %a, %other ], [ %b, %entry ]
  %s = udiv i8 %p, %q
  %t = add i8 3, %s
  ret i8 %t
})");
  const std::vector<json> found = all();
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0]["after"], json::array({"  %q = phi i8 [ %b, %entry ], [ %a, %other ]"}));
  EXPECT_EQ(found[1]["after"], json::array({"  %t = add i8 %s, 3"}));
}

TEST_F(Rewrites, GlobalsThatNoHookSawChangeHaveNoName) {
  record({"opt", "-passes=globalopt", "-S"}, R"(
@dead = internal global i8 0
declare void @g()
define void @f() { call void @g()  ret void })");
  const std::vector<json> found = all({"--function=<globals>"});
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0]["by"], "deleteIfDead");
  EXPECT_EQ(found[0]["before"], json::array({"@dead = internal global i8 0"}));
  EXPECT_EQ(found[1]["by"], nullptr);
  EXPECT_EQ(found[1]["after"], json::array({"declare void @g() local_unnamed_addr"}));
}

TEST_F(Rewrites, AValueGivesUpItsNameWhenAnotherTakesIt) {
  record({"opt", "-passes=simplifycfg", "-S"}, R"(
    declare void @g()
    define void @f(i1 %a, ptr %p) {
      br i1 %a, label %end, label %next
    next:
      %null = icmp eq ptr %p, null
      br i1 %null, label %end, label %call
    call:
      call void @g()
      br label %end
    end:
      ret void
    })");
  EXPECT_THAT(authorsOf("%null.old = "), ElementsAre("performBranchToCommonDestFolding"));
}

TEST_F(Rewrites, OfASelectorThatTakesOverFromGlobalIselAreItsDags) {
  record({"llc", "-mtriple=aarch64", "-mattr=+sve", "-global-isel", "-global-isel-abort=0"}, R"(
    define void @f(ptr %p, i64 %n) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [ 0, %entry ], [ %next, %loop ]
      %at = getelementptr <vscale x 4 x i32>, ptr %p, i64 %i
      store <vscale x 4 x i32> zeroinitializer, ptr %at
      %next = add i64 %i, 1
      %more = icmp ult i64 %next, %n
      br i1 %more, label %loop, label %end
    end:
      ret void
    })");
  Words stages;
  for (const json& rewrite : all())
    if (rewrite["pass"] == "aarch64-isel" && rewrite["function"] == "f")
      stages.push_back(text(rewrite["stage"]));
  EXPECT_EQ(std::ranges::count(stages, "built"), 3);
  EXPECT_EQ(std::ranges::count(stages, "null"), 1);
  EXPECT_GT(expectThatTheyCompose(), 5);
}

TEST_F(Rewrites, OfTheOutlinerMakeIrAndMachineCodeInOneGo) {
  std::string module;
  for (const char* name : {"one", "two", "three"})
    module.append("define void @").append(name).append(R"((ptr %p) minsize {
      store volatile i32 11, ptr %p
      store volatile i32 22, ptr %p
      store volatile i32 33, ptr %p
      ret void
    })");
  record({"llc", "-mtriple=aarch64"}, module);
  EXPECT_THAT(authorsOf("@OUTLINED_FUNCTION_0"), testing::Contains(HasSubstr("Outline")).Times(3));
  EXPECT_GT(expectThatTheyCompose(), 5);
}

TEST_F(Rewrites, CodeThatMovesOutOfABlockBelongsToWhatMovesIt) {
  record({"opt", "-passes=simplifycfg", "-S"}, R"(
declare void @g(i32)
define void @f(i1 %c) {
entry: br i1 %c, label %a, label %b
a:     call void @g(i32 1)
       br label %a2
a2:    call void @g(i32 2)
       ret void
b:     call void @g(i32 3)
       br label %b2
b2:    call void @g(i32 4)
       unreachable
})");
  const std::vector<json> found = all();
  ASSERT_EQ(found.size(), 2);
  for (const json& merge : found)
    EXPECT_EQ(merge["after"], json::array()) << merge;
}

TEST_F(Rewrites, AMergeIsNoPartOfWhatMadeWayForIt) {
  record({"opt", "-passes=simplifycfg", "-S"}, R"(
declare void @g()
define void @f(i1 %c) {
entry: br i1 %c, label %a, label %b
a:     br label %b
b:     call void @g()
       ret void
})");
  const std::vector<json> found = all();
  ASSERT_EQ(found.size(), 2);
  EXPECT_THAT(found[0]["after"].dump(), testing::HasSubstr("br i1 %c, label %b, label %b"));
  EXPECT_EQ(found[1]["after"], json::array());
}

TEST_F(Rewrites, OpenWhereANewFunctionRenumbersALabelInATable) {
  record({"opt", "-passes=deadargelim", "-S"}, R"(@table = global ptr blockaddress(@f, %2)
define internal void @f(ptr %p, i32 %0) { indirectbr ptr %p, [label %2]  2: ret void }
define void @caller(ptr %p) { call void @f(ptr %p, i32 1)  ret void })");
  EXPECT_EQ(all().size(), 2);
}

TEST_F(Rewrites, EndWithTheNameThatANewGlobalTakesLast) {
  record({"opt", "-passes=globalopt", "-S"}, R"(@flag = internal global i32 7
define void @set() { store i32 1, ptr @flag  ret void }
define i32 @one() { %v = load i32, ptr @flag  ret i32 %v }
define i32 @two() { %v = load i32, ptr @flag  ret i32 %v })");
  EXPECT_GT(expectThatTheyCompose(), 3);
}

TEST_F(Rewrites, ANewBlockBelongsToItsMaker) {
  record({"opt", "-passes=loop-simplify", "-S"}, R"(
define void @f(i1 %c, i1 %d) {
entry:
  br i1 %c, label %loop, label %end
loop:
  br i1 %d, label %loop, label %end
end:
  ret void
})");
  EXPECT_THAT(authorsOf("loop.preheader:"), ElementsAre("InsertPreheaderForLoop"));
  EXPECT_THAT(authorsOf("end.loopexit:"), ElementsAre("formDedicatedExitBlocks"));
  EXPECT_EQ(rows.size(), 2);
}

TEST_F(Rewrites, NoAnalysisOrHelperOfAUtilityIsNamed) {
  recordRunLine(examples + "scale-loop.ll", {"-o=-"});
  for (const json& rewrite : all())
    for (const char* name : {"MemorySSA", "DomTreeUpdater", "emptyAndDetachBlock", "setLoopID"})
      EXPECT_THAT(text(rewrite["by"]), testing::Not(HasSubstr(name)));
}

TEST_F(Rewrites, BanksAndLiveRegistersGoToNoBystander) {
  record({"llc", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-global-isel", "-o=-",
          examples + "saxpy-kernel.ll"});
  std::size_t banks = 0;
  for (const json& rewrite : all()) {
    if (rewrite["by"] == "LiveIntervals::addKillFlags")
      EXPECT_THAT(text(rewrite["after"]), testing::Not(HasSubstr("liveins")));
    if (rewrite["by"] == "RegBankSelect::applyMapping")
      banks += text(rewrite["before"]).find(":_(") != std::string::npos ? 1 : 0;
  }
  EXPECT_GT(banks, 0);
}

TEST_F(Rewrites, FollowAValueThatChangesItsType) {
  record({"opt", "-mtriple=armv7", "-passes=typepromotion", "-S"}, R"(
define i1 @f(i16 zeroext %a, i16 zeroext %b) {
  %m = or i16 %a, 12
  %c = icmp ult i16 %m, %b
  ret i1 %c
})");
  EXPECT_GT(expectThatTheyCompose(), 1);
}

TEST_F(Rewrites, AnEditHasNoNameAndACrashHasNone) {
  const std::string edited = folder.write("edited.ll", "define i8 @f() { ret i8 2 }");
  record({"opt", "-passes=dce", "-S", "--replace=1:" + edited}, "define i8 @f() { ret i8 1 }");
  EXPECT_THAT(authorsOf("ret i8 2"), ElementsAre("null"));
  recordPlanted("planted-crash");
  EXPECT_THAT(refusal("rewrites", {"--step=1", "--trust"}), HasSubstr("did not finish"));
}

TEST_F(Rewrites, APluginIsNamedOnlyForWhatAHookSaw) {
  recordPlanted("planted-drop,planted-swap");
  const std::vector<json> found = all({"--trust"});
  ASSERT_EQ(found.size(), 2);
  EXPECT_THAT(text(found[0]["stack"]), HasSubstr("Planted::run"));
  EXPECT_EQ(found[0]["after"], json::array());
  EXPECT_EQ(found[1]["by"], nullptr);
  EXPECT_EQ(found[1]["after"][0], "  %d = sub i32 %b, %a");
}

TEST_F(Rewrites, OfAReplayThatDiffersAreRefused) {
  recordPlanted("planted-fickle");
  EXPECT_THAT(refusal("rewrites", {"--trust"}), HasSubstr("replay"));
}

TEST_F(Rewrites, ThatUndoEachOtherAreShown) {
  record({"opt", hunt::plantedPlugin, "-passes=planted-seesaw", "--pass-timeout=1"},
         "define i8 @f(i8 %a, i8 %b) { %v = or i8 %a, %b  ret i8 %v }");
  const std::vector<json> found = all({"--trust"});
  ASSERT_EQ(found.size(), 2);
  EXPECT_THAT(text(found[0]["by"]), HasSubstr("Planted::run"));
  EXPECT_EQ(found[0]["restores"], nullptr);
  EXPECT_EQ(found[1]["restores"], 0);
}

TEST_F(Rewrites, ThatUndoEachOtherInOneVisitAreShown) {
  if (!test::llvmHasFault("hang-retry-handle"))
    return;
  recordRunLine(test::faultInput("hang-retry-handle.ll"), {"--pass-timeout=1"});
  const json last = ask("rewrites");
  EXPECT_EQ(rows.back()["by"], "InstCombinerImpl::tryToSinkInstruction");
  EXPECT_EQ(last["by"], "InstCombinerImpl::freezeOtherUses");
  EXPECT_EQ(last["restores"], 0);
}

TEST_F(Rewrites, NarrowAMiscompile) {
  if (!test::llvmHasFault("value-lowest-bit"))
    return;
  recordRunLine(test::faultInput("value-lowest-bit.ll"));
  const json report = ask("check");
  EXPECT_EQ(report["by"], "InstCombinerImpl::visitXor");
  const std::string blamed =
      text(ask("diff", {"--step=" + text(report["step"]), "--function=" + text(report["function"]),
                        "--rewrite=" + text(report["rewrite"])}));
  EXPECT_THAT(blamed, HasSubstr("cttz"));
}

TEST_F(Rewrites, EveryHookFires) {
  const std::string code = folder.path("hooks.ll");
  test::runStock("clang", {"-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", code,
                           std::string(IRSTEP_SOURCE_DIR) + "/tests/core/inside/hooks.c"});
  const std::string rare = folder.write("rare.ll", R"(@unread = internal global i32 0
define i32 @f(i32 %x, i32 %y, i1 %c) {
  store i32 %x, ptr @unread
  %d = sdiv i32 %x, %y
  br i1 %c, label %more, label %end
more:
  %r = srem i32 %x, %y
  %f = freeze i32 %x
  %s = mul i32 %r, %f
  ret i32 %s
end:
  ret i32 %d
}
)");
  const std::string illegal = folder.write("illegal.ll", R"(
define void @f(ptr %p, <1 x i64> %one, <3 x i16> %three, float %real) "use-soft-float"="true" {
  %twice = add <1 x i64> %one, %one
  store volatile <1 x i64> %twice, ptr %p
  %square = mul <3 x i16> %three, %three
  store volatile <3 x i16> %square, ptr %p
  %sum = fadd float %real, %real
  store volatile float %sum, ptr %p
  ret void
}
)");
  std::optional<std::set<std::string>> silent;
  for (const Words& command :
       {Words{"llc", "--opt=O3", "-mtriple=x86_64", "-o=-", code},
        {"llc", "-mtriple=x86_64", "-O0", "-o=-", code},
        {"llc", "-mtriple=x86_64", "-o=-", illegal},
        {"opt", "-mtriple=x86_64", "-passes=globalopt,function(div-rem-pairs,instcombine)", "-S",
         rare},
        {"llc", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-global-isel", "-o=-",
         examples + "saxpy-kernel.ll"}}) {
    record(command);
    const test::Outcome listed = test::runCli({"rewrites", trace, "--silent-hooks"});
    ASSERT_EQ(listed.status, 0) << listed.err;
    std::set<std::string> still;
    std::istringstream hooks(listed.out);
    for (std::string hook; hooks >> hook;)
      if (!silent || silent->contains(hook))
        still.insert(hook);
    // One run is not enough, which shows that the list can have entries.
    EXPECT_TRUE(silent || !still.empty());
    silent = still;
  }
  EXPECT_EQ(silent, std::set<std::string>());
}

} // namespace
} // namespace irstep::inside
