#include "core/import/recognition.h"
#include "core/text/encoding.h"
#include "tests/core/import/import_fixture.h"

#include <fmt/core.h>

#include <sstream>

namespace irstep::import {
namespace {

using testing::HasSubstr;
using Damage = std::function<std::string(int, const std::string&)>;

std::string eachLine(const std::string& log, const Damage& damage) {
  std::string result;
  std::istringstream lines(log);
  int number = 0;
  for (std::string line; std::getline(lines, line);)
    result += damage(++number, line) + '\n';
  return result;
}

std::string replaced(std::string text, std::string_view part, std::string_view by) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += by.size())
    text.replace(at, part.size(), by);
  return text;
}

/// In the pattern, {0} is the line and {1} its number.
Damage as(const char* pattern) {
  return [pattern](int number, const std::string& line) {
    return fmt::format(fmt::runtime(pattern), line, number, number % 7 == 0 ? "WARN" : "TRACE",
                       std::hash<std::string>()(line) % 0xffffff);
  };
}

std::vector<Damage> damages() {
  return {as("{0} "),
          as("    {0}"),
          as("\t{0}"),
          as("> > {0}"),
          as("# {0}"),
          as("# | {0}"),
          as("{1:6}\t{0}"),
          as("{1:<5}{0}"),
          as("{1}:{0}"),
          as("#8 {1}.250 {0}"),
          as("build\tRun tests\t2026-03-01T10:00:00.{1:07}Z {0}"),
          as("Mar 01 10:00:00 host opt[{1}]: {0}"),
          as("[{1:4}.5] {2:5} {0}"),
          as("[job-{3:x}] {0}"),
          as("warning: shim@0.1.0: {0}"),
          as("[10:00:{1}] #8 0.1 # |   {0}"),
          as("\x1b[1m{0}\x1b(B\x1b[m\x0f"),
          as("\x1b]0;make\a\x1b_bk;t={1}\a{0}\x1b]8;;\x1b\\"),
          as("\x1b[8mha:////{3:x}\x1b[0m{0}"),
          as("[{1}/9] Building a.o\r\x1b[K{0}\r"),
          as("{0}\n[{1}/900] Building CXX object a.o\n"),
          [](int, const std::string& line) { return replaced(line, "\t", "     "); },
          [](int, const std::string& line) { return replaced(line, "  ", "\t"); },
          [](int, const std::string& line) { return replaced(line, " ", "\u00a0"); },
          [](int, const std::string& line) {
            return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
          }};
}

constexpr const char* throwing = R"(
declare i32 @personality(...)
declare void @use(i32)
define i32 @f(i32 %x) personality ptr @personality {
  %same = add i32 %x, 0
  switch i32 %same, label %done [ i32 1, label %one
                                  i32 2, label %done ]
one:
  invoke void @use(i32 %x) to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null
  resume { ptr, i32 } %caught
done:
  ret i32 %same
})";

TEST_F(ImportTest, ALogThatWasCopiedAboutReadsAsTheCleanOne) {
  for (const std::string& log :
       {fixture("opt-14-legacy.txt"), fixture("opt-19.txt"), fixture("opt-16.txt"),
        logOf("opt", {"-passes=instsimplify"}, {"-print-changed"}, throwing),
        logOf("llc", {"-mtriple=amdgcn", "-mcpu=gfx900", "-filter-print-funcs=walk"},
              {"-print-after=greedy,virtregrewriter,postmisched"}, walk)}) {
    const std::string clean = everything(parse(log));
    for (const Damage& damage : damages()) {
      const std::string damaged = eachLine(log, damage);
      SCOPED_TRACE(damage(1, "  a\tline"));
      EXPECT_TRUE(isLog(damaged));
      EXPECT_NO_THROW(EXPECT_TRUE(everything(parse(damaged)) == clean));
    }
    EXPECT_EQ(everything(parse(eachLine(log, as("; {0}")))), clean);
    EXPECT_EQ(everything(parse(log.substr(0, log.size() - 1))), clean);
    for (const char* encoding : {"UTF-16LE", "UTF-16BE"})
      EXPECT_EQ(everything(parse(text::fromUtf8(log, encoding), 3)), clean);
  }
}

TEST_F(ImportTest, AStackDumpIsReadThroughAPrefix) {
  const std::string log = "*** IR Dump After A on f ***\ndefine void @f() {\n  ret void\n}\n"
                          "Stack dump:\n1.      Running pass \"gvn\" on function \"f\"\n";
  EXPECT_EQ(parse(eachLine(log, as("[{1}] {0}"))).failure().value().summary, "gvn crashed in f.");
}

TEST_F(ImportTest, AWrappedLogIsRefusedAtItsFirstWrappedLine) {
  for (const char* name : {"opt-14-legacy.txt", "opt-19.txt", "llc-14.txt"})
    for (const std::size_t width : {40, 60, 72, 80}) {
      int first = 0;
      const std::string log = eachLine(fixture(name), [&](int number, std::string line) {
        if (line.size() > width && first == 0)
          first = number;
        return line.size() > width ? line.insert(width, "\n") : line;
      });
      if (first == 0)
        continue;
      EXPECT_TRUE(isLog(log));
      EXPECT_THAT([&] { parse(log); }, testing::ThrowsMessage<trace::Error>(testing::AnyOf(
                                           HasSubstr(fmt::format("line {} ", first)),
                                           HasSubstr(fmt::format("line {} ", first + 1)))))
          << name << " at " << width;
    }
}

TEST_F(ImportTest, ALogWithLongLinesCutIsRefusedAtTheFirst) {
  const std::string whole = logOf("llc", {"-mtriple=x86_64", "-filter-print-funcs=walk"},
                                  {"-print-after=finalize-isel,slotindexes,machine-cp"}, walk);
  for (const std::size_t width : {130, 160, 200}) {
    int first = 0;
    const std::string log = eachLine(whole, [&](int number, const std::string& line) {
      first = first == 0 && line.size() > width ? number : first;
      return line.substr(0, width);
    });
    EXPECT_THAT([&] { parse(log); }, testing::ThrowsMessage<trace::Error>(HasSubstr(fmt::format(
                                         "line {} is part of a dump, but lacks its end", first))));
  }
}

TEST_F(ImportTest, ACutThatLeavesNothingOpenInventsNoChange) {
  const std::string whole = logOf("llc", {"-mtriple=x86_64", "-filter-print-funcs=walk"},
                                  {"-print-after=finalize-isel,slotindexes"}, walk);
  for (std::size_t width = 260; width < 330; ++width) {
    const std::string log =
        eachLine(whole, [&](int, const std::string& line) { return line.substr(0, width); });
    try {
      EXPECT_EQ(changes(parse(log), "walk"), changes(parse(whole), "walk")) << width;
    } catch (const trace::Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("lacks its end"));
    }
  }
}

TEST_F(ImportTest, LinesThatWereCutAtOneWidthAreRefusedThoughNoneIsOpen) {
  const auto logWith = [](const Words& lines, std::size_t width) {
    std::string log = "*** IR Dump After A on f ***\ndefine void @f() {\n";
    for (const std::string& line : lines)
      log.append(("  " + line).substr(0, width)).push_back('\n');
    return log + "  ret void\n}\n";
  };
  const std::string name(60, 'v');
  const std::string twice = name + name;
  const std::string load = " = load i32, ptr %" + name + ", align 4, !tbaa !1";
  for (const auto& [lines, width] : std::vector<std::pair<Words, std::size_t>>{
           {{"%9" + load}, 87},
           {{"%9" + load}, 97},
           {{"%9 = add i32 %" + name + ", %x", "%10000 = add i32 %" + name + ", %x"}, 80},
           {{"%9 = getelementptr %" + name + ", ptr %p, i32 0, i32 1"}, 102},
           {{"%a = add i32 %a" + twice + ", 1", "%b = mul i32 %b" + twice + ", 1",
             "%c = or i32 %c" + twice + ", 1", "store i32 %d" + twice + ", ptr %p"},
            100}}) {
    EXPECT_NO_THROW(parse(logWith(lines, 1000)));
    EXPECT_THAT([&] { parse(logWith(lines, width)); },
                testing::ThrowsMessage<trace::Error>(HasSubstr("lacks its end")))
        << lines[0] << " at " << width;
  }
}

TEST_F(ImportTest, ALineThatEndsEarlyIsRefusedThoughOthersAreLonger) {
  const std::string name(100, 'f');
  const auto ir = [&](const std::string& line) {
    return "*** IR Dump After A on f ***\ndefine void @f() {\n  call void @" + name + "()\n  " +
           line + "\n  ret void\n}\n";
  };
  const auto isCut = testing::ThrowsMessage<trace::Error>(HasSubstr("lacks its end"));
  for (const std::string type : {"i32", "ptr", "ptr addrspace(5)", "<4 x float>", "[2 x i8]"}) {
    const std::string select = fmt::format("%s = select i1 %c, {0} %x, {0}", type);
    EXPECT_THAT([&] { parse(ir(select)); }, isCut) << type;
    EXPECT_NO_THROW(parse(ir(select + " %y"))) << type;
    EXPECT_NO_THROW(parse(ir("%v = va_arg ptr %list, " + type))) << type;
  }
  std::string mir = logOf("llc", {"-mtriple=x86_64"}, {"-print-after=finalize-isel"}, walk);
  EXPECT_NO_THROW(parse(mir));
  mir.erase(mir.rfind("%)\n") + 1, 1);
  EXPECT_THAT([&] { parse(mir); }, isCut);
}

TEST_F(ImportTest, WholeLinesOfOneWidthAreNotTakenForCut) {
  const std::string address = " = getelementptr inbounds [4096 x [4096 x float]], ptr %p, i64 ";
  for (const Words& indexes :
       {Words{"%x", "%y", "%z", "%w"}, Words{"0, i64 1, i64 2", "10000, i64 1000"}}) {
    std::string log = "*** IR Dump After A on f ***\ndefine void @f() {\n";
    for (std::size_t each = 0; each < indexes.size(); ++each)
      log += fmt::format("  %address{}{}{}\n", each, address, indexes[each]);
    EXPECT_THAT(everything(parse(log + "  ret void\n}\n")), HasSubstr(address + indexes.back()));
  }
}

TEST_F(ImportTest, CodeThatAPrinterWritesIsNoPartOfADump) {
  for (const auto& [pattern, printer] :
       {std::pair{"globalopt,inferattrs,function({}sroa)", "print<memoryssa>,"},
        {"function(instcombine,{}sroa)", "print<memoryssa>,"},
        {"function(instcombine,{}sroa)", "print,"},
        {"cgscc(function-attrs,function({}sroa))", "print<memoryssa>,"},
        {"cgscc(function-attrs,function({}sroa))", "print-predicateinfo,"},
        {"loop-mssa(licm,{}indvars)", "print,"}})
    for (const Words& flags : std::vector<Words>{{"-print-changed"},
                                                 {"-print-changed", "-print-module-scope"},
                                                 {"-print-before-all", "-print-after-all"},
                                                 {"-print-before-all"}}) {
      const auto changesWith = [&](const char* pass) {
        const std::string passes = "-passes=" + fmt::format(fmt::runtime(pattern), pass);
        return changes(import(logOf("opt", {passes}, flags, walk)), "walk");
      };
      EXPECT_EQ(changesWith(printer), changesWith("")) << pattern << printer << flags.back();
    }
}

TEST_F(ImportTest, AStrayLineDoesNotEndADumpOfWhichMoreFollows) {
  const std::string start = "*** IR Dump At Start ***\n; ModuleID = 'm'\n";
  const std::string function = "define void @f() {\n  ret void\n}\n";
  const std::string logs[] = {start + "@g = global i32\n0\n" + function,
                              start + "; Function Attrs: cold\nnounwind\n" + function,
                              start + "!0 = !{}\n[...]\n!9 = !{}\n"};
  for (const std::string& log : logs)
    EXPECT_THAT([&] { parse(log); }, testing::ThrowsMessage<trace::Error>(HasSubstr("line 4 ")));
}

TEST_F(ImportTest, PowerShellsNoteOnTheFirstLineIsAMessage) {
  for (const std::string& log :
       {fixture("opt-19.txt"), fixture("llc-14.txt"),
        logOf("llc", {}, {"-print-after=finalize-isel,prologepilog"}, walk)})
    for (const char* place : {"At line:1 char:1", R"(At C:\my work\b.ps1:12 char:5)",
                              "Au caractère Ligne:1 : 1", "In Zeile:1 Zeichen:1"}) {
      const std::size_t end = log.find('\n');
      const std::string noted = fmt::format(
          "opt.exe : {0}\n{1}\n+     opt -O2 a.ll 2> log\n+     ~~~~~~\n"
          "    + CategoryInfo          : NotSpecified: ({0}:String) [], RemoteExc\n   eption\n"
          "    + FullyQualifiedErrorId : NativeCommandError\n {2}",
          log.substr(0, end), place, log.substr(end));
      EXPECT_TRUE(isLog(noted));
      const trace::Trace trace = parse(noted);
      EXPECT_THAT(trace.ending().value().log, HasSubstr("NativeCommandError"));
      EXPECT_EQ(everything(trace), everything(parse(log))) << place;
    }
}

TEST_F(ImportTest, ALineThatIsNeitherCodeNorAMessageIsNamed) {
  const std::string log =
      replaced(fixture("opt-19.txt"), "  ret i32 %1\n", "  [...]\n  ret i32 %1\n");
  EXPECT_THAT([&] { parse(log); },
              testing::ThrowsMessage<trace::Error>(
                  HasSubstr("line 4 is part of a dump, but is not understood: '[...]'")));
}

TEST_F(ImportTest, OneDumpOfIrIsCodeToRunButStillImports) {
  const std::string function = "define void @f() {\n  ; why\n  ret void\n}\n";
  const std::string banner = "*** IR Dump After A on f ***\n";
  const std::string dump = banner + function;
  for (const std::string& text : {dump, "; " + dump}) {
    EXPECT_FALSE(isLog(text));
    EXPECT_FALSE(isLog("Here is what I get:\n" + text + "Why is this not folded?\n"));
    EXPECT_TRUE(isLog(text + text));
    EXPECT_TRUE(isLog(text + "Stack dump:\n"));
    EXPECT_TRUE(isLog(eachLine(text, as("> {0}"))));
    EXPECT_TRUE(parse(replaced(text, "  ; why\n", "")).findUnit("f"));
  }
  EXPECT_TRUE(isLog(logOf("opt", {"-passes=loop-mssa(licm)"}, {"-print-after=licm"}, walk)));
  EXPECT_TRUE(
      isLog(logOf("llc", {"-filter-print-funcs=walk"}, {"-print-after=finalize-isel"}, walk)));
  for (const char* quote : {"; CHECK: {0}", "# GFX9-NEXT: {0}", "// {0}", "  puts(\"{0}\");"})
    EXPECT_FALSE(isLog(eachLine(fixture("opt-19.txt"), as(quote)))) << quote;
}

} // namespace
} // namespace irstep::import
