#include "core/page/redaction.h"

#include <gtest/gtest.h>

namespace irstep::page {
namespace {

using Cases = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void expectAll(Cases cases) {
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(redacted(text), expected);
    EXPECT_EQ(redacted(expected), expected);
  }
}

TEST(Redaction, TakesEmbeddedSourceAndMacros) {
  expectAll({
      {R"(  .file 0 "/a" "b/c.odd" md5 0x1 source "x = \"y\\\"; // z")",
       R"(  .file 0 "…" "…/c.odd" md5 0x1 source "…")"},
      {R"(!1 = !DIFile(filename: "a\\b", directory: "home", source: "int \22x\22;\0A"))",
       R"(!1 = !DIFile(filename: "…/b", directory: "…", source: "…"))"},
      {R"(!1 = !DIFile(filename: "a.c", directory: "", source: "cut sho)",
       R"(!1 = !DIFile(filename: "a.c", directory: "", source: "…)"},
      {R"(!2 = !DIMacro(line: 3, name: "KEY", value: "7"))",
       R"(!2 = !DIMacro(line: 3, name: "…", value: "…"))"},
      {R"(!0 = !DICompileUnit(producer: "clang", flags: "-DKEY=7"))",
       R"(!0 = !DICompileUnit(producer: "clang", flags: "…"))"},
      {"!dx.source.contents = !{!1, !3}\n!1 = !{!\"a\", !\"int x;\"}\n!2 = !{!\"b\"}\n!3 = "
       "!{!\"c\"}",
       "!dx.source.contents = !{!1, !3}\n!1 = !{!\"…\", !\"…\"}\n!2 = !{!\"b\"}\n!3 = !{!\"…\"}"},
      {R"(@llvm.cmdline = constant [7 x i8] c"-DKEY=7", section ".llvmcmd")",
       R"(@llvm.cmdline = constant [7 x i8] c"…", section ".llvmcmd")"},
      {"\t.section .debug_str\n\t.b8 47\n\t.b8 97\n\t.section .text.debug\n\tret",
       "\t.section .debug_str\n\t…\n\t.section .text.debug\n\tret"},
  });
}

TEST(Redaction, TakesFoldersWhereverTheyStand) {
  expectAll({
      {"\t.loc 1 2 3 # /my own work/a.c:2:3 @[ my headers/vector:4:5 @[ ../b.h:6 ] ]",
       "\t.loc 1 2 3 # …/a.c:2:3 @[ …/vector:4:5 @[ …/b.h:6 ] ]"},
      {R"(RET debug-location !4; C:\Program Files (x86)\me\a.c:8:21)",
       R"(RET debug-location !4; …\a.c:8:21)"},
      {R"(@s = constant [9 x i8] c"/home/caf\C3\A9 - old/a.cpp\00")",
       R"(@s = constant [9 x i8] c"…/a.cpp\00")"},
      {R"(@s = constant [9 x i8] c"src/inner/mod.rs")", R"(@s = constant [9 x i8] c"…/mod.rs")"},
      {R"(@s = constant [9 x i8] c";/home/me/a.c;main;3;1;;\00")",
       R"(@s = constant [9 x i8] c";…/a.c;main;3;1;;\00")"},
      {R"(.asciz "/home/me/my project")", R"(.asciz "…")"},
      {R"(%"box<(lambda at /home/me/a.cpp:3:6)>")", R"(%"box<(lambda at …/a.cpp:3:6)>")"},
      {"leaq ??_C@_0CF@HAMDFIHL@?1home?1me@(%rip), ??_C@_0BA@ABCD@word@",
       "leaq ??_C@_0CF@HAMDFIHL@…@(%rip), ??_C@_0BA@ABCD@word@"},
      {"the same as accessed at my work/a.c:3:4", "the same as accessed at …/a.c:3:4"},
      {"; ModuleID = '/home/o'brien/a.c'", "; ModuleID = '…/a.c'"},
      {R"(source_filename = "work/shader")", R"(source_filename = "…/shader")"},
      {"cannot read '/home/me/rules': no such file", "cannot read '…': no such file"},
      {"0.\tProgram arguments: opt --remarks a.ll\n1.\tRunning",
       "0.\tProgram arguments: …\n1.\tRunning"},
  });
}

TEST(Redaction, LeavesCodeAlone) {
  for (const char* text :
       {"\tadd z0.s, p0/m, z0.s, z1.s // a/b", "\t.set n, (a+b)/4 /* c */",
        R"(call void @"github.com/a/b.Run"())", R"(c"%d/%d/%d\0Aline:1\00")",
        "see https://github.com/llvm/llvm-project/issues/ and", "\t.loc 1 2 # a.c:2",
        R"(call void asm "a\0A\09b", "~{dirflag}"())", "", "\n\n", "/", "\\", "\""})
    EXPECT_EQ(redacted(text), text);
}

} // namespace
} // namespace irstep::page
