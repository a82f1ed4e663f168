#include "core/text/encoding.h"
#include "tests/support/scratch_folder.h"
#include "ui/session/input/document.h"

#include <QSignalSpy>

#include <gmock/gmock.h>

namespace irstep::ui {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using trace::InputFormat;

struct DocumentTest : testing::Test {
  DocumentTest() { document.reset(readSource(path)); }

  test::ScratchFolder folder;
  QString path = QString::fromStdString(folder.write("café au lait.ll", "one"));
  Document document;
};

TEST(Source, TellsTheFormatByContent) {
  EXPECT_EQ((Source{"a.txt", {}, "---\r\nname: f\r\nbody: |\r\n"}.format()), InputFormat::Mir);
  EXPECT_EQ((Source{"a.ll", {}, "BC\xC0\xDE"}.format()), InputFormat::Bitcode);
  EXPECT_EQ((Source{"A.MIR", {}, ""}.format()), InputFormat::Mir);
  EXPECT_EQ((Source{"a.ll", {}, "define void @f() {\nname:\n  br label %body\nbody:\n"}.format()),
            InputFormat::Ir);
}

TEST_F(DocumentTest, NamesWhyAFileCannotBeReadOrSaved) {
  EXPECT_THAT([&] { readSource(path + "x"); },
              ThrowsMessage<trace::Error>(HasSubstr("No such file")));
  EXPECT_THAT([&] { readSource(folder.path("").c_str()); },
              ThrowsMessage<trace::Error>(HasSubstr("folder")));
  document.edit("two");
  EXPECT_THAT([&] { document.saveAs(folder.path("no/such.ll").c_str()); },
              ThrowsMessage<trace::Error>(HasSubstr("cannot write")));
  EXPECT_TRUE(document.isModified());
  std::filesystem::resize_file(path.toStdString(), (text::maxInputMegabytes << 20) + 1);
  EXPECT_THAT([&] { readSource(path); }, ThrowsMessage<trace::Error>(HasSubstr("limit of 512 MB")));
}

TEST_F(DocumentTest, KnowsWhetherItsFileHoldsItsText) {
  EXPECT_TRUE(document.source().isOnDisk());
  document.edit("two");
  EXPECT_FALSE(document.source().isOnDisk());
  document.saveAs(path);
  EXPECT_TRUE(document.source().isOnDisk());
  writeFile(path, "three");
  EXPECT_FALSE(document.source().isOnDisk());
}

TEST_F(DocumentTest, FollowsAFileThatIsReplacedAgainAndAgain) {
  QSignalSpy reloaded(&document, &Document::reloaded);
  for (const char* text : {"two", "three"}) {
    writeFile(path, text);
    ASSERT_TRUE(reloaded.wait());
    EXPECT_EQ(document.source().bytes.toStdString(), text);
    EXPECT_FALSE(document.isModified());
  }
}

TEST_F(DocumentTest, KeepsEditsWhenTheFileChanges) {
  QSignalSpy conflict(&document, &Document::conflictFound);
  document.edit("mine");
  writeFile(path, "theirs");
  ASSERT_TRUE(conflict.wait());
  EXPECT_EQ(document.source().bytes.toStdString(), "mine");
  EXPECT_TRUE(document.isInConflict());
  document.reload();
  EXPECT_EQ(document.source().bytes.toStdString(), "theirs");
  EXPECT_FALSE(document.isInConflict());
}

} // namespace
} // namespace irstep::ui
