#include "core/trace/scrub.h"

#include <gtest/gtest.h>

namespace irstep::trace {
namespace {

TEST(Scrub, TakesOutSourceMacrosAndFolders) {
  EXPECT_EQ(withoutSource(R"ir(; ModuleID = '/home/z\C3\A9/f.c'
source_filename = "/home/z\C3\A9/f.c"
@place = constant [13 x i8] c"/home/z\C3\A9/f.c\00"
@other = constant [28 x i8] c"!DIFile(source: 1) /home/zed"
; An odd " in a comment.
!0 = distinct !DICompileUnit(file: !1, flags: "-DKEY=1", emissionKind: FullDebug)
!1 = !DIFile(source: "f(\22a\22), b: c)",
             filename: "src/f.c", directory: "/home/z\C3\A9", checksum: "12")
!2 = !DIFile(filename: "C:\\Users\\ann\\g.c", directory: "C:\\Users")
!3 = !DIMacro(type: DW_MACINFO_define, name: "KEY(x)", value: "x + 1")
)ir"),
            R"ir(; ModuleID = 'f.c'
source_filename = "f.c"
@place = constant [13 x i8] c"_________/f.c\00"
@other = constant [28 x i8] c"!DIFile(source: 1) /home/zed"
; An odd " in a comment.
!0 = distinct !DICompileUnit(file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "", checksum: "12")
!2 = !DIFile(filename: "g.c", directory: "")
!3 = !DIMacro(type: DW_MACINFO_define, name: "MACRO")
)ir");
}

TEST(Scrub, HidesFoldersInMessages) {
  EXPECT_EQ(withoutSource("RET debug-location !4; /a b/src/f.c:1:2 @[ /usr/include/x.h:3 ]",
                          {"/a b", "/a b/src/", "/usr/include", "/", ""}),
            "RET debug-location !4; ________/f.c:1:2 @[ /usr/include/x.h:3 ]");
}

TEST(Scrub, LeavesTextThatIsCutOff) {
  const std::string whole = R"(source_filename = "f.c" !DIFile(filename: "f.c", directory: ""))";
  for (std::size_t size = 0; size <= whole.size(); ++size)
    EXPECT_EQ(withoutSource(whole.substr(0, size)), whole.substr(0, size));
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
