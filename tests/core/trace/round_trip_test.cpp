#include "core/trace/encoder.h"
#include "core/trace/file_writer.h"
#include "core/trace/reader.h"
#include "tests/support/scratch_folder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace irstep::trace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class RoundTrip : public testing::Test {
public:
  ItemVersion item(ItemId id, std::string_view text, std::vector<std::uint32_t> operands = {}) {
    return encoder.addItem({id, ItemKind::Instruction, encoder.intern(text), {}, operands});
  }
  void step(const std::vector<ItemVersion>& items) {
    encoder.setState(unit, Language::Ir, items);
    encoder.writeStep({.pass = encoder.intern("p"), .scope = Scope::Function, .units = {&unit, 1}});
    writer.flush();
  }

  test::ScratchFolder folder;
  std::string path = folder.path("t.irtrace");
  FileWriter writer{path};
  Encoder encoder{writer};
  UnitId unit = encoder.addUnit("f");
};

TEST_F(RoundTrip, RandomEditsReadBackAsWritten) {
  std::seed_seq seed{7};
  std::mt19937 random(seed);
  std::vector<std::pair<ItemVersion, std::string>> lines;
  std::vector<std::string> expected;
  for (int round = 0; round < 200; ++round) {
    const std::string text = "line " + std::to_string(round);
    lines.emplace(lines.begin() + random() % (lines.size() + 1), item(encoder.newIdentity(), text),
                  text);
    std::swap(lines[random() % lines.size()], lines[random() % lines.size()]);
    if (random() % 3 == 0)
      lines.erase(lines.begin() + random() % lines.size());
    std::vector<ItemVersion> items;
    expected.emplace_back();
    for (const auto& [version, line] : lines) {
      items.push_back(version);
      expected.back() += line + "\n";
    }
    step(items);
  }
  const Trace trace = load(path);
  ASSERT_EQ(trace.steps().size(), expected.size());
  for (StepNumber number = 0; number < expected.size(); ++number)
    EXPECT_EQ(trace.snapshot(unit, number).text(), expected[number]) << number;
}

TEST_F(RoundTrip, RandomAmendmentsReadBackAsWritten) {
  std::seed_seq seed{7};
  std::mt19937 random(seed);
  std::vector<std::string> lines{"first\n"};
  step({item(encoder.newIdentity(), "first")});
  std::vector<std::string> expected{lines.front()};
  for (int round = 0; round < 200; ++round) {
    std::vector<Amendment> amendments;
    for (std::uint32_t at = random() % (lines.size() + 1);
         at <= lines.size() && amendments.size() < 3; at += 1 + random() % 4) {
      const std::string text = std::to_string(round) + '.' + std::to_string(at);
      const bool inserts = at == lines.size() || random() % 2 == 0;
      amendments.push_back({at, item(encoder.newIdentity(), text), inserts});
      *(inserts ? lines.emplace(lines.begin() + at) : lines.begin() + at) = text + '\n';
    }
    encoder.amendState(unit, amendments);
    std::vector items(encoder.stateOf(unit).begin(), encoder.stateOf(unit).end());
    if (round % 70 == 69) {
      items.erase(items.begin());
      lines.erase(lines.begin());
    }
    step(items);
    expected.push_back(std::accumulate(lines.begin(), lines.end(), std::string()));
  }
  const Trace trace = load(path);
  for (StepNumber number = 0; number < expected.size(); ++number)
    EXPECT_EQ(trace.snapshot(unit, number).text(), expected[number]) << number;
}

TEST_F(RoundTrip, MachineCodeThatTheEncoderForgetsStaysInTheTrace) {
  const ItemVersion ir = item(encoder.newIdentity(), "ret void");
  step({ir});
  std::vector<UnitId> units;
  for (const char* name : {"g", "h"}) {
    encoder.forgetMachineCode(units);
    std::vector<ItemVersion> items(40'000);
    for (std::size_t line = 0; line < items.size(); ++line)
      items[line] = encoder.addMachineItem(encoder.newIdentity(), ItemKind::Instruction,
                                           std::to_string(line), {});
    encoder.setState(units.emplace_back(encoder.addUnit(name)), Language::Mir, items);
    step({item(encoder.newIdentity(), "ret void")});
  }
  const Trace trace = load(path);
  EXPECT_THAT(trace.changedUnits(2), ElementsAre(units[1]));
  EXPECT_EQ(trace.snapshot(units[0], 2).lines.back().text, "39999");
  EXPECT_TRUE(trace.snapshot(units[0], 2).text() == trace.snapshot(units[1], 2).text());
}

TEST_F(RoundTrip, UnnamedValuesAreNumberedWhenRead) {
  const ItemVersion dead = item(ItemId(1), "\x02 = dead");
  const ItemVersion live = item(ItemId(2), "\x02 = live");
  const ItemVersion user = item(ItemId(3), "ret \x01", {2});
  step({dead, live, user});
  step({live, user});
  const Trace trace = load(path);
  EXPECT_EQ(trace.snapshot(unit, 0).text(), "%0 = dead\n%1 = live\nret %1\n");
  EXPECT_EQ(trace.snapshot(unit, 1).text(), "%0 = live\nret %0\n");
}

TEST_F(RoundTrip, AnInstructionRebuiltAsItWasIsNoChange) {
  step({item(ItemId(1), "\x02 = x"), item(ItemId(2), "ret \x01", {1})});
  step({item(ItemId(3), "\x02 = x"), item(ItemId(2), "ret \x01", {3})});
  step({item(ItemId(3), "\x02 = y"), item(ItemId(2), "ret \x01", {3})});
  const Trace trace = load(path);
  EXPECT_TRUE(trace.changedUnits(1).empty());
  EXPECT_EQ(trace.snapshot(unit, 1).items[0].id, ItemId(3));
  EXPECT_EQ(trace.changedUnits(2).size(), 1U);
}

TEST_F(RoundTrip, DefinitionsFollowTheFunction) {
  encoder.define("!4", "!4 = !{!5}", false);
  encoder.define("!5", "!5 = !{}", false);
  encoder.define("!6", "!6 = !DILocation()", true);
  step({item(ItemId(1), "br !loop \x03, !dbg \x03", {4, 6})});
  const Trace trace = load(path);
  std::vector<std::string> lines;
  for (const Line& line : trace.snapshot(unit, 0).lines)
    lines.push_back(line.text);
  EXPECT_THAT(lines, ElementsAre("br !loop !4, !dbg !6", " ", "!4 = !{!5}", "!5 = !{}"));
  EXPECT_EQ(trace.definition("!6"), "!6 = !DILocation()");
}

TEST_F(RoundTrip, EditsSkipsAndTheOriginAreKept) {
  writeCommand(writer, {.edits = {{4, "a b.ll", "define"}}, .origin = Origin::Log});
  step({});
  encoder.writeStep({.pass = encoder.intern("gvn"), .skipped = true});
  writer.flush();
  const Trace trace = load(path);
  EXPECT_THAT(trace.command().edits, ElementsAre(testing::FieldsAre(4U, "a b.ll", "define")));
  EXPECT_EQ(trace.command().origin, Origin::Log);
  EXPECT_FALSE(trace.steps()[0].skipped);
  EXPECT_TRUE(trace.steps()[1].skipped);
}

TEST_F(RoundTrip, CanBeReadWhileItIsWritten) {
  Reader reader(path);
  step({item(ItemId(1), "a")});
  ASSERT_TRUE(reader.poll());
  const auto early = reader.trace();
  EXPECT_FALSE(reader.poll());
  step({item(ItemId(1), "b")});
  ASSERT_TRUE(reader.poll());
  EXPECT_EQ(early->steps().size(), 1U);
  EXPECT_EQ(reader.trace()->snapshot(unit, 1).text(), "b\n");
  EXPECT_FALSE(reader.trace()->ending());
}

TEST_F(RoundTrip, ATruncatedFileOpensAsFarAsItGoes) {
  step({item(ItemId(1), "a")});
  const std::size_t oneStep = test::readFile(path).size();
  step({item(ItemId(1), "b")});
  const std::string bytes = test::readFile(path);
  for (std::size_t size = headerSize; size < bytes.size(); ++size)
    EXPECT_EQ(load(folder.write("cut", bytes.substr(0, size))).steps().size(), size >= oneStep);
}

TEST_F(RoundTrip, OtherFilesAreRefusedWithTheCause) {
  step({item(ItemId(1), "a")});
  const auto loadAltered = [&](std::size_t at) {
    std::string bytes = test::readFile(path);
    ++bytes[at];
    return [file = folder.write("altered", bytes)] { load(file); };
  };
  EXPECT_THAT(loadAltered(0), ThrowsMessage<Error>(HasSubstr("not an irstep trace")));
  EXPECT_THAT(loadAltered(magic.size()), ThrowsMessage<Error>(HasSubstr("newer irstep")));
  EXPECT_THAT(loadAltered(headerSize + 30), ThrowsMessage<Error>(HasSubstr("damaged")));
  EXPECT_THAT([&] { load(folder.path("none")); }, ThrowsMessage<Error>(HasSubstr("No such file")));
}

} // namespace
} // namespace irstep::trace
