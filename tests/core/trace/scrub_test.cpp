#include "core/trace/scrub.h"

#include <gtest/gtest.h>

namespace irstep::trace {
namespace {

std::string forTest(std::string_view code) {
  return withoutSource(code, foldersIn(code));
}

TEST(Scrub, TakesOutSourceMacrosAndFolders) {
  EXPECT_EQ(forTest(R"ir(; ModuleID = '/home/z\C3\A9/f.c'
source_filename = "/home/z\C3\A9/f.c"
@place = constant [13 x i8] c"/home/z\C3\A9/f.c\00"
@other = constant [28 x i8] c"!DIFile(source: 1) /data/zed"
; An odd " in a comment.
!0 = distinct !DICompileUnit(file: !1, flags: "-DKEY=1", emissionKind: FullDebug)
!1 = !DIFile(filename: "src/f.c", source: "f(\22a\22),
b: c)",
             directory: "/home/z\C3\A9", checksum: "12")
!2 = !DIFile(filename: "C:\\Users\\ann\\g.c", directory: "C:\\Users")
!3 = !DIMacro(type: DW_MACINFO_define, name: "KEY(x)", value: "x + 1")
)ir"),
            R"ir(; ModuleID = 'f.c'
source_filename = "f.c"
@place = constant [13 x i8] c"_________/f.c\00"
@other = constant [28 x i8] c"!DIFile(source: 1) /data/zed"
; An odd " in a comment.
!0 = distinct !DICompileUnit(file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c",
             directory: "", checksum: "12")
!2 = !DIFile(filename: "g.c", directory: "")
!3 = !DIMacro(type: DW_MACINFO_define, name: "MACRO", value: "")
)ir");
}

TEST(Scrub, LeavesValidCodeWithoutCommandsOrEmbeddedFiles) {
  EXPECT_EQ(forTest(R"(@m = constant [4 x i8] c"BC\C0\DE", section ".llvmbc"
@"/home/a/f" = alias i8, ptr @"/home/b/f"
!0 = !{!"clang -D PASSWORD=1"}
!llvm.commandline = !{!0}
!dx.source.contents = !{!1}
!1 = !{!"a.hlsl", !"int x;"}
!10 = !{!"kept"})"),
            R"(@m = constant [4 x i8] c"____", section ".llvmbc"
@"_______/f" = alias i8, ptr @"______2/f"
!0 = !{!""}
!llvm.commandline = !{!0}
!dx.source.contents = !{!1}
!1 = !{!"", !""}
!10 = !{!"kept"})");
}

std::string shown(std::string_view text) {
  const Folders folders{"/srv/café - old",
                        "/w",
                        "/tmp",
                        "src/inner/mod.rs",
                        R"(D:\my work)",
                        "/build/a-very-long-name-for-a-folder"};
  return Scrubber(folders, Scrubber::Use::Reading).text(text);
}

void expectShown(std::initializer_list<std::pair<std::string_view, std::string_view>> cases) {
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(shown(text), expected);
    EXPECT_EQ(shown(expected), expected);
  }
}

TEST(Scrub, ShowsNoEmbeddedSourceOrMacros) {
  expectShown({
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

TEST(Scrub, ShowsNoFolderWhereAPathBelongs) {
  expectShown({
      {"\t.loc 1 2 3 # /my own work/a.c:2:3 @[ my headers/vector:4:5 @[ ../b.h:6 ] ]",
       "\t.loc 1 2 3 # …/a.c:2:3 @[ …/vector:4:5 @[ …/b.h:6 ] ]"},
      {R"(RET debug-location !4; C:\Program Files (x86)\me\a.c:8:21)",
       "RET debug-location !4; …/a.c:8:21"},
      {"the same as accessed at my work/a.c:3:4", "the same as accessed at …/a.c:3:4"},
      {"; ModuleID = '/o'brien/a.c'", "; ModuleID = '…/a.c'"},
      {R"(source_filename = "work/caf\C3\A9")", R"(source_filename = "…/caf\C3\A9")"},
      {"0.\tProgram arguments: opt --remarks a.ll\n1.\tRunning",
       "0.\tProgram arguments: …\n1.\tRunning"},
  });
}

TEST(Scrub, ShowsNoKnownFolderHoweverItIsSpelled) {
  expectShown({
      {R"(c"/srv/caf\C3\A9 - old/a.cpp\00")", R"(c"…/a.cpp\00")"},
      {R"(.asciz "in\n/srv/caf\303\251 - old")", R"(.asciz "in\n…")"},
      {R"(c"D:\\my work\5Csub\\\\a.c")", R"(c"…\\\\a.c")"},
      {R"(c"src/inner/mod.rs")", R"(c"…/mod.rs")"},
      {R"(c"[/home/alice/acme/a.x]\00")", R"(c"[…/a.x]\00")"},
      {R"(c"err\0A/home/alice/acme/dat\00")", R"(c"err\0A…/dat\00")"},
      {R"(c"file:///Users/al/a.c")", R"(c"file://…/a.c")"},
      {R"(%"box<(lambda at /w/a.cpp:3:6)>")", R"(%"box<(lambda at …/a.cpp:3:6)>")"},
      {"leaq ??_C@_0CF@HAMDFIHL@?1home?1me@(%rip), ??_C@_0BA@ABCD@word@",
       "leaq ??_C@_0CF@HAMDFIHL@…@(%rip), ??_C@_0BA@ABCD@word@"},
      {"??_C@_0CF@HAMDFIHL@?1build?1a?9very?9long?9name?9for?9a?9fo@", "??_C@_0CF@HAMDFIHL@…@"},
      {"cannot read '/w/rules' in /w.", "cannot read '…/rules' in …."},
  });
}

TEST(Scrub, ShowsOtherCodeAsItIs) {
  for (const char* text :
       {"\tadd z0.s, p0/m, z0.s, z1.s // a/b",
        R"(call void @"github.com/a/pkg.F"(ptr @"pkg.gr\C3\B6\C3\9Fe.Inc"))",
        R"(c"/dev/null\00", c"/tmp/log", c"/world/a.c", c"a/w/b")",
        R"(c"GET /api/v1/users HTTP/1.1\0A", c"\C3\A4.c\00")",
        R"(c"speed in km/h:%d and I/O:3 errors", c"a/b.c:1:2")", R"(.file "caf\303\251.c")",
        "??_C@_09ABCD@?1dev?1null?$AA@", "inlined at callsite github.com/a/pkg.F:1:2;",
        "see https://example.com/home/a/b.txt and", "\t.loc 1 2 # a.c:2",
        R"(call void asm "a\0A\09b", "~{dirflag}"())", "", "\n\n", "/", "\\", "\""})
    EXPECT_EQ(shown(text), text);
}

TEST(Scrub, HidesFoldersInMessages) {
  EXPECT_EQ(withoutSource("cannot read /a b/src/f.c or /usr/include/x.h",
                          {"/a b", "/a b/src/", "/usr/include", "/", ""}),
            "cannot read ________/f.c or /usr/include/x.h");
}

TEST(Scrub, LeavesTextThatIsCutOff) {
  const std::string whole = R"(source_filename = "f.c" !DIFile(filename: "f.c", directory: ""))";
  for (std::size_t size = 0; size <= whole.size(); ++size)
    EXPECT_EQ(forTest(whole.substr(0, size)), whole.substr(0, size));
}

TEST(Scrub, KeepsSourceBesideTheIr) {
  const SeparatedSource separated = separateSource(R"(
!DIFile(filename: "../src/f.c", directory: "/p/build", source: "a\0A\\b")
!DIFile(filename: "/p/src/f.c", directory: "/p/build")
!DIFile(filename: "/p/src/inc/n.h", directory: "", source: "c")
!DIFile(filename: "/q/f.c", directory: "", source: "d")
!DIFile(filename: "/usr/lib/../include/e.h", directory: "/p/build", source: "e"))",
                                                   "/p/src");
  EXPECT_EQ(separated.ir, R"(
!DIFile(filename: "f.c", directory: "")
!DIFile(filename: "f.c", directory: "")
!DIFile(filename: "inc/n.h", directory: "")
!DIFile(filename: "2/f.c", directory: "")
!DIFile(filename: "/usr/include/e.h", directory: ""))");
  std::string files;
  for (const SourceFile& file : separated.files)
    files += file.path + '=' + file.text + ' ';
  EXPECT_EQ(files, "f.c=a\n\\b inc/n.h=c 2/f.c=d /usr/include/e.h=e ");
}

} // namespace
} // namespace irstep::trace
