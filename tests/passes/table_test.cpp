#include "core/trace/vetting.h"
#include "passes/table.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

namespace irstep::passes {
namespace {

TEST(PassTable, EachRuleHasItsOwnIdUnderItsPassAndIsExplained) {
  constexpr std::string_view prefix = "irstep-";
  std::set<std::string_view> seen;
  for (const decision::PassDefinition* pass : table()) {
    ASSERT_TRUE(pass->name.starts_with(prefix)) << pass->name;
    EXPECT_FALSE(pass->rules.empty()) << pass->name;
    const std::string idPattern = std::string(pass->name.substr(prefix.size())) + "\\.[-a-z0-9]+";
    for (const decision::Rule* rule : pass->rules) {
      EXPECT_THAT(std::string(rule->id), testing::MatchesRegex(idPattern));
      EXPECT_TRUE(seen.insert(rule->id).second) << rule->id;
      EXPECT_TRUE(rule->explanation.ends_with('.')) << rule->id;
    }
  }
}

TEST(PassTable, OtherPeoplesCommandsMayNameEachPass) {
  for (const decision::PassDefinition* pass : table())
    for (const std::string_view name : {pass->name, pass->alias}) {
      const std::array flags{"-passes=" + std::string(name)};
      EXPECT_THAT(trace::vet(flags).withheld, testing::IsEmpty());
    }
}

} // namespace
} // namespace irstep::passes
