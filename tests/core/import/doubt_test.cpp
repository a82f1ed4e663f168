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
