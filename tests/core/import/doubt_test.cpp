#include "tests/core/import/import_fixture.h"

#include <filesystem>
#include <random>

namespace irstep::import {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class DoubtTest : public ImportTest {
protected:
  static std::string doubtAt(const trace::Trace& trace, std::string_view pass) {
    return std::string(trace.steps()[stepOf(trace, pass)].doubt);
  }
  static Words doubted(const trace::Trace& trace) {
    Words names;
    for (const trace::Step& step : trace.steps())
      if (!step.doubt.empty())
        names.emplace_back(step.pass);
    return names;
  }
  /// The passes that are said to have changed a function, with no doubt.
  static Words blamed(const trace::Trace& trace, trace::StepNumber from = 1) {
    Words names;
    for (trace::StepNumber number = from; number < trace.steps().size(); ++number)
      if (const trace::Step& step = trace.steps()[number];
          step.doubt.empty() && step.pass != firstDumpPass && !trace.changedUnits(number).empty())
        names.emplace_back(step.pass);
    return names;
  }
  static void expectNoPassLeftOut(const trace::Trace& trace) {
    for (const trace::Step& step : trace.steps())
      EXPECT_THAT(std::string(step.doubt), Not(HasSubstr("may leave passes out"))) << step.pass;
  }
  /// The folder that `opt` fills.
  std::string dumpsOf(const Words& flags, const std::string& name = "dumps") {
    logOf("opt", flags, {"-ir-dump-directory=" + folder.path(name)}, nest);
    return folder.path(name);
  }
  trace::Trace importFolder(const std::string& path) {
    const test::Outcome outcome = test::runCli({"import", path, "--trace=" + imported});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return trace::load(imported);
  }

  std::string nest = fixture("nest.ll");
};

TEST_F(DoubtTest, ALoopThatIsNamedByItsHeaderAloneIsReadAsInLaterVersions) {
  const Words passes{"-passes=loop-mssa(licm),loop(indvars,loop-unroll-full)", "-print-changed"};
  for (const auto& [name, flags] :
       {std::pair{"opt-16.txt", Words{}}, {"opt-16-modules.txt", {"-print-module-scope"}}}) {
    const trace::Trace old = import(fixture(name));
    EXPECT_THAT(changes(old, "outer"), IsEmpty()) << name;
    EXPECT_THAT(changes(old, "nest"), Contains("licm")) << name;
    EXPECT_THAT(changes(old, "nest"), Contains("loop-unroll-full")) << name;
    const trace::Revision& last = old.unit(old.findUnit("nest").value()).revisions.back();
    EXPECT_THAT(old.steps()[last.step].doubt, HasSubstr("loop-unroll-full")) << name;
    EXPECT_EQ(changes(old, "nest"), changes(import(logOf("opt", passes, flags, nest)), "nest"));
  }
}

TEST_F(DoubtTest, ALogOfAllPassesLeavesNoDoubt) {
  for (const Words& flags : std::vector<Words>{{"-print-after-all", "-print-module-scope"},
                                               {"-print-changed", "-print-loop-func-scope"}})
    EXPECT_THAT(doubted(import(logOf("opt", {"-O2", "-filter-print-funcs=walk"}, flags, walk))),
                testing::Each("unattributed"));
  EXPECT_THAT(
      doubted(import(logOf("llc", {"-O0"}, {"-print-before-all", "-print-after-all"}, walk))),
      IsEmpty());
}

TEST_F(DoubtTest, ALogOfChosenPassesDoubtsTheirChanges) {
  const Words passes{"-passes=no-op-function,loop-mssa(licm),reg2mem,no-op-function"};
  for (const char* flag :
       {"-print-after=no-op-function,reg2mem", "-print-before=no-op-function,reg2mem"}) {
    const trace::Trace trace = import(logOf("opt", passes, {flag}, nest));
    EXPECT_THAT(doubtAt(trace, "reg2mem"), HasSubstr("may leave passes out")) << flag;
  }
  const trace::Trace enclosed =
      import(logOf("opt", passes, {"-print-before=reg2mem", "-print-after=reg2mem"}, nest));
  EXPECT_EQ(doubtAt(enclosed, "reg2mem"), "");
}

TEST_F(DoubtTest, NeitherOnePassNorTheirCountProvesThatAllAreShown) {
  const std::string many = "simplifycfg,early-cse,ipsccp,globalopt,instcombine,inline,reassociate,"
                           "gvn,sccp,bdce,adce,dse,loop-unroll,instsimplify";
  for (const auto& [tool, flags] : std::vector<std::pair<std::string, Words>>{
           {"opt", {"-print-after=forceattrs,instcombine"}},
           {"opt", {"-print-after=annotation2metadata,forceattrs,inferattrs,instcombine"}},
           {"opt", {"-print-after=" + many}},
           {"opt", {"-print-before=" + many}},
           {"opt", {"-print-changed=quiet", "-filter-passes=" + many}},
           {"llc", {"-print-after=verify,finalize-isel,prologepilog"}}}) {
    const trace::Trace trace = import(logOf(tool, {"-O2"}, flags, walk));
    EXPECT_THAT(blamed(trace), IsEmpty()) << flags[0];
    EXPECT_THAT(doubted(trace), Not(IsEmpty())) << flags[0];
  }
}

TEST_F(DoubtTest, ChoresDoNotProveThatAllAreShown) {
  const std::string chores = "annotation2metadata,forceattrs,inferattrs,coro-early,lower-expect,"
                             "openmp-opt,called-value-propagation,cg-profile,instcombine";
  for (const auto& [tool, list] : std::vector<std::pair<std::string, std::string>>{
           {"opt", chores},
           {"opt", chores + ","},
           {"llc", "pre-isel-intrinsic-lowering,gc-lowering,safe-stack,finalize-isel,"
                   "localstackalloc,prologepilog,fentry-insert,funclet-layout"}})
    for (const char* flag : {"-print-after=", "-print-before="}) {
      const trace::Trace trace = import(logOf(tool, {"-O2"}, {flag + list}, walk));
      EXPECT_THAT(blamed(trace), IsEmpty()) << flag << list;
      EXPECT_THAT(doubted(trace), Not(IsEmpty())) << flag << list;
    }
}

TEST_F(DoubtTest, AListThatLacksOnePassDoubtsTheStepThatGetsItsChange) {
  for (const auto& [tool, target, missing] : {std::tuple{"opt", "x86_64", "inline"},
                                              {"llc", "x86_64", "x86-isel"},
                                              {"llc", "x86_64", "twoaddressinstruction"},
                                              {"llc", "amdgcn", "si-insert-waitcnts"}}) {
    SCOPED_TRACE(missing);
    const Words flags{"-O2", std::string("-mtriple=") + target};
    const std::string input = tool == std::string("opt") ? walk : nest;
    const trace::Trace whole = import(logOf(tool, flags, {"-print-after-all"}, input));
    ASSERT_THAT(blamed(whole), Contains(missing));
    std::string list = "-print-after=verify,structurizecfg"; // Neither has a step.
    for (const trace::Step& step : whole.steps())
      if (step.pass != missing)
        list.append(",").append(step.pass);
    const trace::Trace trace = import(logOf(tool, flags, {list}, input));
    EXPECT_GT(doubted(trace).size(), doubted(whole).size());
    const Words truth = blamed(whole);
    for (const std::string& pass : blamed(trace))
      EXPECT_THAT(truth, Contains(pass));
    if (tool == std::string("llc"))
      expectNoPassLeftOut(import(logOf(tool, flags, {list + "," + missing}, input)));
  }
}

TEST_F(DoubtTest, OnlyASelectorIsSureToHaveMadeMachineCode) {
  std::string log = fixture("llc-14.txt");
  expectNoPassLeftOut(import(log));
  const std::size_t start = log.find("# *** IR Dump After X86 DAG->DAG");
  log.erase(start, log.find("# *** IR Dump After Finalize ISel") - start);
  EXPECT_THAT(doubtAt(import(log), "finalize-isel"), HasSubstr("may leave passes out"));
}

TEST_F(DoubtTest, ATargetsPassIsMissedInAnOlderVersion) {
  std::string log = logOf("llc", {"-O2", "-mtriple=amdgcn"}, {"-print-after-all"}, nest);
  const std::string newer = "(expand-ir-insts)";
  ASSERT_THAT(log, HasSubstr(newer));
  log.replace(log.find(newer), newer.size(), "(expand-large-div-rem)");
  expectNoPassLeftOut(import(log));
  const Words truth = blamed(trace::load(imported));
  const std::size_t doubts = doubted(trace::load(imported)).size();
  for (std::size_t at = 0; (at = log.find("(si-insert-waitcnts)")) != std::string::npos;) {
    const std::size_t start = log.rfind("# *** IR Dump", at);
    log.erase(start, log.find("# *** IR Dump", at) - start);
  }
  const trace::Trace trace = import(log);
  EXPECT_GT(doubted(trace).size(), doubts);
  EXPECT_THAT(truth, testing::IsSupersetOf(blamed(trace)));
}

TEST_F(DoubtTest, TheFirstPassesOfAStockPipelineDoNotProveThatAllAreShown) {
  const trace::Trace trace =
      import(logOf("opt", {"-passes=annotation2metadata,forceattrs,function(reg2mem),inferattrs"},
                   {"-print-after=annotation2metadata,forceattrs,inferattrs"}, nest));
  EXPECT_THAT(doubtAt(trace, "inferattrs"), HasSubstr("may leave passes out"));
}

TEST_F(DoubtTest, AWholeLogThatEndsEarlyLeavesNoPassOut) {
  const std::string log = logOf("opt", {"-O2"}, {"-print-after-all"}, walk);
  for (const char* next : {"IPSCCPPass", "JumpThreadingPass"})
    expectNoPassLeftOut(
        import(log.substr(0, log.find(std::string("; *** IR Dump After ") + next))));
  for (const char* level : {"-O0", "-O2"})
    expectNoPassLeftOut(
        import(logOf("llc", {level, "-stop-after=finalize-isel"}, {"-print-after-all"}, nest)));
}

TEST_F(DoubtTest, WholeLogsOfStockPipelinesLeaveNoPassOut) {
  for (const char* flag : {"-print-after-all", "-print-before-all", "-print-changed"})
    for (const auto& [tool, flags] : std::vector<std::pair<std::string, Words>>{
             {"opt", {"-O0"}},
             {"opt", {"-passes=thinlto-pre-link<O2>"}},
             {"opt", {"-passes=lto<O2>"}},
             {"llc", {"-mtriple=aarch64", "-enable-machine-outliner"}},
             {"llc", {"-mtriple=wasm32", "-O0"}}}) {
      SCOPED_TRACE(flags[0] + " " + flag);
      const std::string log = logOf(tool, flags, {flag}, walk);
      expectNoPassLeftOut(import(log + log));
    }
}

TEST_F(DoubtTest, WhatOneRunShowsSaysNothingOfTheNext) {
  for (const auto& [tool, chosen] : {std::pair{"opt", "-print-after=instcombine,gvn"},
                                     {"llc", "-print-after=finalize-isel,prologepilog"}})
    for (const char* flag : {"-print-changed", "-print-after-all"})
      for (const std::string& input : {walk, nest}) {
        SCOPED_TRACE(std::string(tool) + " " + flag);
        const std::string whole = logOf(tool, {"-O2"}, {flag}, input);
        const std::string some = logOf(tool, {"-O2"}, {chosen}, walk);
        const auto end = trace::StepNumber(import(whole).steps().size());
        const trace::Trace trace = import(whole + some);
        EXPECT_GT(trace.steps().size(), end);
        EXPECT_THAT(blamed(trace, end), IsEmpty());
        const trace::Trace alone = import(some);
        const trace::Trace first = import(some + whole);
        for (trace::StepNumber step = 0; step < alone.steps().size(); ++step)
          EXPECT_EQ(first.steps()[step].doubt, alone.steps()[step].doubt) << step;
      }
}

TEST_F(DoubtTest, AQuietLogDoubtsTheStepThatALoopIsMissingFrom) {
  const trace::Trace trace =
      import(logOf("opt",
                   {"-passes=function-attrs,function(instcombine,loop-mssa(licm),loop(indvars),"
                    "loop(loop-unroll-full),simplifycfg,reg2mem)"},
                   {"-print-changed=quiet", "-print-loop-func-scope"}, nest));
  EXPECT_THAT(doubtAt(trace, "reg2mem"), Not(HasSubstr("removes a loop")));
  EXPECT_THAT(doubtAt(trace, "simplifycfg"), HasSubstr("removes a loop"));
}

TEST_F(DoubtTest, PassesThatAFilterHidesAreNamed) {
  const trace::Trace trace = import(logOf("opt", {"-passes=instcombine,loop-mssa(licm)"},
                                          {"-print-changed", "-filter-passes=licm"}, nest));
  EXPECT_THAT(doubtAt(trace, "licm"), HasSubstr("may include what instcombine"));
}

TEST_F(DoubtTest, SelectionMayIncludeTheIrPassesThatPrintChangedLeavesOut) {
  const std::string log = logOf("opt", {"-passes=dce"}, {"-print-changed"}, walk) +
                          logOf("llc", {}, {"-print-changed"}, walk);
  EXPECT_THAT(doubtAt(import(log), "x86-isel"), HasSubstr("IR passes"));
}

TEST_F(DoubtTest, ALoopIsNotGivenToAFunctionThatOnlyCameBeforeIt) {
  const std::string log = fixture("opt-16.txt");
  const auto dumpAt = [&](std::size_t at) {
    return log.substr(at, log.find("\n***", at) + 1 - at);
  };
  const trace::Trace trace =
      import("*** IR Dump After SROAPass on other ***\ndefine void @other() {\n  ret void\n}\n" +
             dumpAt(log.find("*** IR Dump After LICMPass on outer ***")));
  EXPECT_THAT(changes(trace, "other"), IsEmpty());
}

TEST_F(DoubtTest, EachCommandShowsIt) {
  const trace::Trace trace = import(logOf("opt", {"-passes=no-op-function,dce,instcombine"},
                                          {"-print-after=no-op-function,instcombine"}, walk));
  const std::string doubt = doubtAt(trace, "instcombine");
  ASSERT_THAT(doubt, HasSubstr("another pass"));
  const trace::StepNumber step = stepOf(trace, "instcombine");
  const std::string at = "--step=" + std::to_string(step);
  const std::string text = textAfter(trace, "instcombine", "walk");
  const auto line = std::ranges::count(text.substr(0, text.find(" = shl ")), '\n') + 1;
  for (Words command : std::vector<Words>{
           {"steps", imported},
           {"diff", imported, at, "--function=walk"},
           {"history", imported, at, "--function=walk", "--line=" + std::to_string(line)}}) {
    EXPECT_THAT(test::runCli(command).out, HasSubstr(doubt)) << command[0];
    command.emplace_back("--json");
    EXPECT_THAT(test::runCli(command).out, HasSubstr("\"doubt\":\"" + doubt)) << command[0];
  }
}

TEST_F(DoubtTest, AFolderImportsAsTheLogDoes) {
  const Words flags{"-O2", "-print-before-all", "-print-after-all"};
  const std::string log = everything(import(logOf("opt", flags, {}, nest)));
  const std::string dumps = dumpsOf(flags);
  folder.write("dumps/notes.txt", "*** IR Dump After");
  EXPECT_EQ(everything(importFolder(dumps)), log);
}

TEST_F(DoubtTest, AFoldersNumbersTellWhetherPassesAreLeftOut) {
  const std::string passes = "-passes=no-op-function,dce,reg2mem";
  EXPECT_EQ(doubtAt(importFolder(dumpsOf({passes, "-print-after-all"})), "reg2mem"), "");
  EXPECT_NE(doubtAt(importFolder(dumpsOf({passes, "-print-after=no-op-function,reg2mem"}, "some")),
                    "reg2mem"),
            "");
}

TEST_F(DoubtTest, AFoldersTimesTellRunsApartUnlessCopyingChangedThem) {
  namespace fs = std::filesystem;
  const auto filesOf = [](const std::string& path) {
    std::vector<fs::path> files(fs::directory_iterator(path), {});
    std::ranges::sort(files);
    return files;
  };
  const std::string dumps = dumpsOf({"-O2", "-print-after=instcombine"});
  for (const fs::path& file : filesOf(dumps))
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::seconds(1));
  dumpsOf({"-passes=early-cse,dce", "-print-after-all"});
  EXPECT_THAT(test::runCli({"import", dumps, "--trace=" + imported}).err,
              HasSubstr("different runs, since the one with the lower number was written later"));

  const std::string one =
      dumpsOf({"-passes=dce,sroa,gvn,adce,sccp,dse", "-print-after-all"}, "one");
  const std::string clean = everything(importFolder(one));
  std::vector<fs::path> files = filesOf(one);
  for (unsigned seed = 0; seed < 4; ++seed) {
    fs::file_time_type time = fs::last_write_time(one);
    for (const fs::path& file : files)
      fs::last_write_time(file, time += std::chrono::milliseconds(seed % 2 == 0 ? 100 : 1));
    EXPECT_EQ(everything(importFolder(one)), clean) << seed;
    std::ranges::shuffle(files, std::mt19937(seed));
  }
}

TEST_F(DoubtTest, AStepAtWhichAFolderMayChangeRunsHasADoubt) {
  namespace fs = std::filesystem;
  const auto doubtOfMix = [&](const std::string& name, const std::string& second,
                              std::chrono::seconds pause) {
    const Words flags{"-passes=no-op-module,no-op-function,no-op-module",
                      "-ir-dump-directory=" + folder.path(name)};
    logOf("opt", flags, {"-print-after=no-op-module"}, "define i32 @f(i32 %x) {\n ret i32 1\n}");
    logOf("opt", flags, {"-print-after=no-op-function"}, second);
    const fs::file_time_type time = fs::last_write_time(folder.path(name));
    for (const fs::path& file :
         std::vector<fs::path>(fs::directory_iterator(folder.path(name)), {}))
      if (file.filename().string().starts_with('3'))
        fs::remove(file);
      else
        fs::last_write_time(file, file.filename().string().starts_with('1') ? time : time + pause);
    return doubtAt(importFolder(folder.path(name)), "no-op-function");
  };
  const std::string edited = "define i32 @f(i32 %x) {\n ret i32 2\n}";
  EXPECT_THAT(doubtOfMix("later", edited, std::chrono::seconds(5)), HasSubstr("two runs"));
  EXPECT_THAT(doubtOfMix("earlier", edited, std::chrono::seconds(-5)), HasSubstr("two runs"));
  EXPECT_THAT(doubtOfMix("copied", "define i32 @f(i64 %x) {\n ret i32 1\n}", {}),
              HasSubstr("two runs"));
}

TEST_F(DoubtTest, AFolderLosesNoFileAndIsRefusedWithItsCause) {
  const std::string dumps = dumpsOf({"-passes=dce", "-print-after-all"});
  const std::string first = std::filesystem::directory_iterator(dumps)->path();
  const std::string before = test::readFile(first);
  EXPECT_THAT(test::runCli({"import", dumps, "--trace=" + first}).err, HasSubstr("it is an input"));
  EXPECT_EQ(test::readFile(first), before);

  const auto error = [&](const std::string& path) {
    return test::runCli({"import", path, "--trace=" + imported}).err;
  };
  folder.write("dumps/9-0-module-A-after.ll",
               "; *** IR Dump After A on f ***\ndefine void @f() {\noops\n}\n");
  EXPECT_THAT(error(dumps), HasSubstr("line 3 of '9-0-module-A-after.ll'"));
  EXPECT_THAT(error(dumpsOf({"-passes=sroa", "-print-after-all"})), HasSubstr("different runs"));
  EXPECT_THAT(error(folder.path("")), HasSubstr("-ir-dump-directory"));
}

} // namespace
} // namespace irstep::import
