#include "core/diff/diff.h"
#include "tests/core/import/import_fixture.h"

#include <random>
#include <regex>

namespace irstep::import {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string withMatchesReplaced(const std::string& text, const char* pattern, const char* by) {
  return std::regex_replace(text, std::regex(pattern), by);
}

std::string dump(const std::string& pass, const std::string& body, const std::string& name = "f") {
  return "; *** IR Dump After " + pass + " on " + name + " ***\ndefine i32 @" + name +
         "(ptr %0) {\n" + body + "}\n";
}

std::string moduleDump(const std::string& pass, const std::string& text,
                       const std::string& name = "m") {
  return "; *** IR Dump After " + pass + " on [module] ***\n; ModuleID = '" + name + "'\n" + text;
}

TEST_F(ImportTest, HowALogWasSavedMakesNoDifference) {
  for (const char* name : {"opt-19.txt", "llc-14.txt"}) {
    const std::string log = fixture(name);
    const std::string clean = everything(parse(log));
    EXPECT_EQ(everything(parse(log, 1)), clean);
    EXPECT_EQ(everything(parse("\xef\xbb\xbf" + withMatchesReplaced(log, "\n", "\r\n"))), clean);
    EXPECT_EQ(everything(parse(withMatchesReplaced(log, "\n", "\x1b[0m\n\x1b[1;32m"))), clean);
    const char* noise =
        "\n   Compiling a v0.1.0\nremark: a.c:1:2: hoisted\nwarning: unused\n    Finished x\n";
    const trace::Trace noisy = parse(withMatchesReplaced(log, "\n", noise) +
                                     "; ModuleID = 'out'\n" + walk + "\t.text\nwalk:\n\tretq\n");
    EXPECT_EQ(everything(noisy), clean);
    EXPECT_THAT(noisy.ending().value().log, HasSubstr("remark: a.c:1:2: hoisted"));
  }
}

TEST_F(ImportTest, NumberingAloneIsNoChange) {
  const trace::Trace trace = parse(
      dump("A", "  %2 = add i32 1, 1\n  %3 = load i32, ptr %0, !tbaa !7\n  call void @g(ptr @4) "
                "#3\n  ret i32 %3\n") +
      dump("B", "  %2 = add i32 1, 1\n  %3 = load i32, ptr %0, !tbaa !9\n  call void @g(ptr @2) "
                "#5\n  ret i32 %3\n") +
      dump("C", "  %2 = load i32, ptr %0, !tbaa !2\n  call void @g(ptr @2) #1\n  ret i32 %2\n"));
  EXPECT_THAT(changes(trace, "f"), ElementsAre("C"));
  const trace::UnitId unit = trace.findUnit("f").value();
  const trace::StepNumber step = stepOf(trace, "C");
  const diff::Counts counts =
      diff::compare(trace.snapshot(unit, step - 1), trace.snapshot(unit, step)).counts;
  EXPECT_EQ(counts, (diff::Counts{.removed = 1, .linesRemoved = 1}));
}

TEST_F(ImportTest, ANodeKeepsItsNumberWhenLookAlikesGo) {
  const trace::Trace trace = parse(dump("A", R"(  %2 = load ptr, ptr %0, !tbaa !1
  %3 = getelementptr i8, ptr %2, i32 8
  %4 = load ptr, ptr %3, !tbaa !2
  %5 = load ptr, ptr %0, !tbaa !1
  %6 = getelementptr i8, ptr %5, i32 16
  ret i32 0
)") + dump("B", R"(  %2 = getelementptr i8, ptr %0, i32 8
  %3 = load ptr, ptr %2, !tbaa !1
  %4 = getelementptr i8, ptr %0, i32 16
  ret i32 0
)"));
  EXPECT_THAT(textAfter(trace, "B", "f"), HasSubstr("%3 = load ptr, ptr %2, !tbaa !2"));
}

TEST_F(ImportTest, AModuleTellsWhenAGroupStandsForSomethingElse) {
  const auto with = [](const std::string& number, const std::string& attributes) {
    return "define void @f() {\n  call void @g() #" + number + "\n  ret void\n}\nattributes #" +
           number + " = { " + attributes + " }\n";
  };
  EXPECT_THAT(
      changes(parse(moduleDump("A", with("0", "cold")) + moduleDump("B", with("1", "cold")) +
                    moduleDump("C", with("1", "cold nounwind"))),
              "f"),
      ElementsAre("C"));
}

TEST_F(ImportTest, WhatANumberStandsForIsNotShownAsAFact) {
  const std::string load = "  %2 = load i32, ptr %0, !range !0\n";
  const trace::Trace trace = parse(moduleDump("A", "define i32 @f(ptr %0) {\n" + load +
                                                       "  ret i32 0\n}\n!0 = !{i32 0, i32 9}\n") +
                                   dump("B", load + "  ret i32 %2\n"));
  std::string text;
  const trace::Snapshot state = trace.snapshot(trace.findUnit("f").value(), stepOf(trace, "B"));
  for (const trace::Line& line : state.lines)
    text.append(line.text).push_back('\n');
  EXPECT_THAT(text, testing::ContainsRegex("Inferred, and may be wrong.*\n!0 = "));
}

TEST_F(ImportTest, ModulesKeepTheirFunctionsApart) {
  const std::string function = "define i32 @f(ptr %0) {\n  ret i32 1\n}\n";
  const trace::Trace trace =
      parse(moduleDump("A", function + "define void @only() {\n  ret void\n}\n", "one") +
            moduleDump("A", function, "two") + dump("B", "  ret i32 2\n"));
  EXPECT_THAT(changes(trace, "only"), ElementsAre());
  EXPECT_THAT(changes(trace, "f"), ElementsAre());
  EXPECT_THAT(changes(trace, "f#2"), ElementsAre("B"));
}

TEST_F(ImportTest, AModulePassCreatesAndDeletes) {
  const auto only = [](const std::string& name) {
    return "define void @" + name + "() {\n  ret void\n}\n";
  };
  const trace::Trace trace =
      parse(moduleDump("A", only("old")) + moduleDump("B", only("\"n\\C3\\A9w one\"")));
  const trace::StepNumber step = stepOf(trace, "B");
  EXPECT_FALSE(trace.snapshot(trace.findUnit("old").value(), step).exists);
  EXPECT_EQ(trace.unit(trace.findUnit("néw one").value()).revisions.front().step, step);
}

TEST_F(ImportTest, AStackDumpNamesThePass) {
  const std::string start = dump("A", "  ret i32 1\n") +
                            "Stack dump:\n0.\tProgram arguments: opt\n"
                            "1.\tRunning pass \"function(a,gvn<pre>)\" on module \"m\"\n";
  const trace::Trace named = parse(start + "2.\tRunning pass \"gvn<pre>\" on function \"f\"\n");
  EXPECT_EQ(named.steps().back().pass, "gvn");
  EXPECT_TRUE(named.steps().back().failed);
  EXPECT_EQ(named.failure().value().summary, "gvn crashed in f.");
  EXPECT_THAT(parse(start).failure().value().summary, HasSubstr("does not name the pass"));
}

TEST_F(ImportTest, ADumpThatIsCutOffIsLeftOut) {
  const std::string log =
      dump("A", "  ret i32 1\n") + dump("B", "  %2 = add i32 1, 1\n  ret i32 %2\n");
  const trace::Trace trace = parse(log.substr(0, log.size() - 12));
  EXPECT_THAT(changes(trace, "f"), ElementsAre());
  EXPECT_EQ(trace.ending().value().error, "The log ends inside the dump after B.");

  const std::string one = "define void @f() {\n  ret void\n}\n";
  const trace::Trace between =
      parse(moduleDump("A", one + "define void @g() {\n  ret void\n}\nattributes #0 = { cold }\n") +
            moduleDump("B", one));
  EXPECT_THAT(changes(between, "g"), ElementsAre());
}

TEST_F(ImportTest, ThreadsThatWriteAtOnceAreRefused) {
  const std::string log = dump("A", "  ret i32" + dump("B", "  ret i32 1\n", "g"));
  EXPECT_THAT([&] { parse(log); },
              testing::ThrowsMessage<trace::Error>(HasSubstr("codegen-units=1")));
}

TEST_F(ImportTest, ADamagedLogGivesATraceOrAnError) {
  std::size_t traces = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    std::string log = fixture(
        std::array{"opt-14.txt", "opt-14-legacy.txt", "opt-19.txt", "llc-14.txt"}.at(seed % 4));
    for (int edit = 0; edit < 1 + int(seed % 12); ++edit) {
      const std::string_view marks = "\n%!#@\":\x01\x06 09";
      log.replace(random() % log.size(), random() % 8, 1, marks[random() % marks.size()]);
    }
    try {
      const std::string text = everything(parse(log.substr(0, log.size() - random() % 500)));
      EXPECT_THAT(text, testing::StartsWith("input\n")) << seed;
      ++traces;
    } catch (const trace::Error& error) {
      EXPECT_THAT(error.what(), testing::Not(HasSubstr("damaged"))) << seed;
    }
  }
  EXPECT_GT(traces, 20U);
}

} // namespace
} // namespace irstep::import
