#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irstep::test {
namespace {

using testing::HasSubstr;

TEST(Compare, NamesTheStepAndTellsByItsStatus) {
  ScratchFolder folder;
  const auto record = [&](const char* name, const char* flag) {
    run({IRSTEP_CLI, "opt", "-disable-output", "-passes=dce,instsimplify", flag,
         "--trace=" + folder.path(name)},
        "define i8 @f(i8 %x) {\n%y = or i8 %x, 0\nret i8 %y\n}\ndefine void @g() {\nret void\n}");
    return folder.path(name);
  };
  const std::string plain = record("plain", "-S");
  const std::string skipped = record("skipped", "--skip=2");
  const Outcome text = run({IRSTEP_CLI, "compare", plain, skipped});
  EXPECT_EQ(text.status, 1);
  EXPECT_THAT(text.out,
              AllOf(HasSubstr("step 2, instsimplify (skipped)"), HasSubstr("+   %y = or i8 %x, 0"),
                    HasSubstr("differs in 1 of 2 functions")));
  EXPECT_THAT(run({IRSTEP_CLI, "compare", plain, skipped, "--json"}).out,
              HasSubstr(R"({"step":2,"pass":"instsimplify","function":"f")"));
  EXPECT_THAT(run({IRSTEP_CLI, "steps", skipped, "--json"}).out, HasSubstr(R"("skipped":true)"));
  EXPECT_EQ(run({IRSTEP_CLI, "compare", plain, skipped, "--function=g"}).status, 0);
  EXPECT_EQ(run({IRSTEP_CLI, "compare", plain, skipped, "--function=h"}).status, 2);
}

} // namespace
} // namespace irstep::test
