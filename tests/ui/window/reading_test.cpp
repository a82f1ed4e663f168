#include "tests/ui/window/window_fixture.h"

#include <QMenu>

namespace irstep::ui {
namespace {

using testing::HasSubstr;

constexpr const char* lacksDeclarations =
    "define void @f() #0 {\n  call void @g(), !note !3\n  ret void\n}\n";

std::string shader(const std::string& name) {
  return "shader: " + name + "\n\n; ModuleID = 'shader'\ndefine void @" + name +
         "() {\n  ret void\n}\n\n";
}

class ReadingTest : public WindowTest {
protected:
  static QMenu& menu() { return *qobject_cast<QMenu*>(QApplication::activePopupWidget()); }

  void reloadWith(const std::string& text) {
    write("f.ll", text);
    window->session().document().reload();
    pressAndSettle("F5");
  }

  void chooseModule(int index) {
    clickButton(*window, "module");
    menu().setActiveAction(menu().actions().at(index));
    pressAndSettle("Return");
    activate();
  }
};

TEST_F(ReadingTest, AddsTheFlagsThatTheParserNeeds) {
  open(write("f.ll", std::string("target datalayout = \"e-i8:32-i64:64\"\n") + lacksDeclarations));
  EXPECT_EQ(command(), "opt -O2 -data-layout=e-i64:64 -allow-incomplete-ir");
  EXPECT_THAT(banner("question"), HasSubstr("use of undefined value '@g'"));
  EXPECT_EQ(banner(), "");
  EXPECT_EQ(function(), "f");
  run("llc -mtriple=x86_64");
  EXPECT_EQ(command(), "llc -mtriple=x86_64 -allow-incomplete-ir");
  EXPECT_EQ(banner(), "");
  run("opt -O1 | llc -mtriple=x86_64");
  EXPECT_EQ(command(), "opt -O1 -data-layout=e-i64:64 | llc -mtriple=x86_64 -allow-incomplete-ir");
  EXPECT_EQ(banner(), "");
}

TEST_F(ReadingTest, ShowsASlipInAnEditAsAnError) {
  open(write("f.ll", foldable));
  window->session().document().edit(lacksDeclarations);
  run("opt -O1");
  EXPECT_EQ(command(), "opt -O1");
  EXPECT_THAT(banner(), HasSubstr("use of undefined value"));
}

TEST_F(ReadingTest, ShowsASlipInAWholeModuleAsAnError) {
  const std::string module = "target triple = \"x86_64\"\ndefine void @ok() {\n  ret void\n}\n";
  open(write("f.ll", module + "defin void @mine() {\n  ret void\n}\n"));
  EXPECT_THAT(banner(), HasSubstr("error at line 5,"));
  EXPECT_EQ(banner("question"), "");
  open(write("g.ll", module + "define void @f() {\n  call void @okk()\n  ret void\n}\n"));
  EXPECT_EQ(command(), "opt -O2");
  EXPECT_THAT(banner(), HasSubstr("add -allow-incomplete-ir"));
}

TEST_F(ReadingTest, WorksAllOutAnewWhenTheTextChanges) {
  open(write("f.ll", "shader\ntarget triple = \"x86_64\"\n" + std::string(lacksDeclarations)));
  EXPECT_THAT(banner("question"), HasSubstr("lines 2 to 6"));
  EXPECT_EQ(command(), "opt -O2 -allow-incomplete-ir");
  const std::string module = "; ModuleID = 'a'\ndefine void @f() {\n  ret void\n}\n";
  reloadWith(module);
  EXPECT_EQ(command(), "opt -O2");
  EXPECT_EQ(banner("question") + banner(), "");
  reloadWith(module + "words\n");
  EXPECT_THAT(banner(), HasSubstr("error at line 5,"));
}

TEST_F(ReadingTest, OffersTheOtherModulesIfTheFirstHasAnError) {
  open(write("f.ll", "; ModuleID = 'a'\ndefine i8 @a() {\n  ret i8 %x\n}\n" + shader("tint")));
  EXPECT_THAT(banner(), HasSubstr("error at line 3,"));
  chooseModule(1);
  EXPECT_EQ(function(), "tint");
}

TEST_F(ReadingTest, CompletesAFunctionWithAComdatAndDebugRecords) {
  const std::string text = "define linkonce_odr void @f(i8 %x) #2 comdat !dbg !4 {\n"
                           "    #dbg_value(i8 %x, !5, !DIExpression(), !6)\n"
                           "  call void @g(), !dbg !6\n  ret void\n}\n";
  open(write("f.ll", text));
  EXPECT_EQ(banner(), "");
  EXPECT_THAT(banner("question"), HasSubstr("comdats"));
  EXPECT_EQ(function(), "f");
  EXPECT_EQ(window->session().document().source().bytes.toStdString(), text);
}

TEST_F(ReadingTest, RunsADumpBesideASentence) {
  open(write("f.ll",
             "*** IR Dump After SROAPass on f ***\n  define void @f() {\n    ret void\n  }\n"
             "Why is this not folded?\n"));
  EXPECT_EQ(banner(), "");
  EXPECT_EQ(command() + ' ' + function(), "opt -O2 f");
}

TEST_F(ReadingTest, ImportsADumpThatDoesNotParse) {
  open(write("f.ll", "; *** IR Dump After SROAPass on f ***\ndefine void @f() {\n"
                     "  %a = alloca %struct.P, align 4\n  ret void\n}\n"));
  EXPECT_FALSE(window->session().canRun());
  EXPECT_EQ(function(), "f");
  EXPECT_THAT(banner(), HasSubstr("definition of %struct.P is missing"));
}

TEST_F(ReadingTest, RunsOneModuleOfSeveralAndSavesThemAll) {
  const std::string text = shader("tint") + shader("nudge");
  const QString path = write("dump.txt", text);
  open(path);
  EXPECT_THAT(banner("question"), HasSubstr("2 modules"));
  EXPECT_EQ(function(), "tint");
  chooseModule(1);
  EXPECT_EQ(function(), "nudge");
  EXPECT_FALSE(window->session().isStale());

  Document& document = window->session().document();
  document.edit(QByteArray(document.source().bytes).replace("@nudge() {", "@nudge() ? {"));
  pressAndSettle("F5");
  EXPECT_THAT(banner(), HasSubstr("line 11,"));
  press("Ctrl+S");
  EXPECT_EQ(test::readFile(path.toStdString()), std::string(text).insert(text.rfind('{'), "? "));
}

TEST_F(ReadingTest, RunsEachPartOfASplitFileWithItsOwnLine) {
  open(write("f.ll", "; RUN: split-file %s %t\n; RUN: opt -O1 %t/b.ll\n; RUN: opt -O3 %t/a.ll\n"
                     ";--- a.ll\ndefine void @a() {\n  ret void\n}\n"
                     ";--- b.ll\ndefine void @b() {\n  ret void\n}\n"));
  EXPECT_EQ(command() + ' ' + function(), "opt -O1 b");
  chooseModule(0);
  EXPECT_EQ(command() + ' ' + function(), "opt -O3 a");
}

TEST_F(ReadingTest, SaysWhenTheCommandIsNotTheTests) {
  open(write("f.ll", "; RUN: sed s/a/b/ %s | llc\ndefine void @f() {\n  ret void\n}\n"));
  EXPECT_THAT(banner("question"), HasSubstr("No RUN line"));
  EXPECT_THAT(banner("question"), HasSubstr("Line 1: llc reads the output of sed"));
  press("Ctrl+L");
  press("Down");
  EXPECT_EQ(menu().findChild<QMenu*>()->actions().at(0)->text().toStdString(),
            "Line 1: llc reads the output of sed");
  press("Escape");
  activate();
  run("opt -O1");
  EXPECT_EQ(banner("question"), "");
}

TEST_F(ReadingTest, NamesAnOptimizationRecord) {
  open(write("f.opt.yaml", "--- !Passed\nPass: licm\nName: Hoisted\n...\n"));
  EXPECT_THAT(banner(), testing::StartsWith("This is an optimization record"));
}

} // namespace
} // namespace irstep::ui
