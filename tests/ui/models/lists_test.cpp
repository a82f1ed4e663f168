#include "tests/ui/support/script.h"
#include "ui/base/lists/picker.h"
#include "ui/features/lists/function_model.h"
#include "ui/features/lists/pass_model.h"
#include "ui/features/start/examples.h"
#include "ui/session/pipeline/presets.h"
#include "ui/session/session.h"
#include "ui/session/view/demangle.h"

#include <QAbstractItemModelTester>
#include <QTest>

#include <gmock/gmock.h>

namespace irstep::ui {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr auto fatal = QAbstractItemModelTester::FailureReportingMode::Fatal;

std::vector<std::string> rowsOf(const RowModel& model) {
  std::vector<std::string> rows;
  for (const std::uint32_t id : model.ids()) {
    const ListRow row = model.rowFor(id);
    QString text = row.title;
    for (const Badge& badge : row.badges)
      text += ' ' + badge.text;
    rows.push_back(text.toStdString());
  }
  return rows;
}

constexpr const char* twoFunctions = R"(
define internal void @"<b>unused"() {
  ret void
}
define i32 @_Z4keepi(i32 %x) {
  %dead = mul i32 %x, %x
  %same = add i32 %x, 0
  ret i32 %same
}
)";

struct RecordedTest : testing::Test {
  void record(const Source& source, const std::optional<Pipeline>& pipeline) {
    session.open(source, pipeline);
    ASSERT_TRUE(QTest::qWaitFor([&] { return !session.isBusy(); }, 60'000));
    ASSERT_TRUE(selection.isValid()) << session.outcome().detail.toStdString();
  }

  void recordTwoFunctions() {
    record(
        {"two.ll", {}, twoFunctions},
        Pipeline{"opt", {"-passes=function(dce,sroa,instsimplify),globaldce", "-disable-verify"}});
  }

  Session session{IRSTEP_CLI};
  Selection& selection = session.selection();
};

TEST(Demangle, ReadsCppAndRust) {
  EXPECT_EQ(demangle("_ZN2ns3sumEPKii").toStdString(), "ns::sum(int const*, int)");
  EXPECT_EQ(demangle("_ZN39_$LT$a..Ring$u20$as$u20$core..Clone$GT$5clone17h0123456789abcdefE")
                .toStdString(),
            "<a::Ring as core::Clone>::clone");
  EXPECT_EQ(demangle("f").toStdString(), "f");
  EXPECT_EQ(demangle("_Zbroken").toStdString(), "_Zbroken");
}

TEST(Demangle, BriefNamesKeepWhatTellsFunctionsApart) {
  const std::pair<const char*, const char*> names[] = {
      {"unsigned long ns::sum<float, pair<int, int> >(float*, void (*)(int))", "ns::sum<…>"},
      {"std::vector<int>::size() const", "std::vector<…>::size"},
      {"Box<int>::operator<(Box<int> const&)", "Box<…>::operator<"},
      {"Box::operator bool() const", "Box::operator bool"},
      {"operator new(unsigned long)", "operator new"},
      {"(anonymous namespace)::f(int)", "(anonymous namespace)::f"},
      {"<a::Ring<T> as core::Clone>::clone", "<a::Ring<…> as core::Clone>::clone"}};
  for (const auto& [name, brief] : names)
    EXPECT_EQ(briefName(name).toStdString(), brief);
}

TEST(ChoiceModel, PutsTheBestFitFirst) {
  ChoiceModel model;
  const QAbstractItemModelTester tester(&model, fatal);
  std::vector<Choice> choices;
  for (const char* name : {"adce", "licm", "dce-more", "dce"})
    choices.push_back({name, {.title = name}});
  model.setChoices(choices);
  model.setFilter("dce");
  EXPECT_THAT(rowsOf(model), ElementsAre("dce", "dce-more", "adce"));
  model.setFilter("dce<x>");
  EXPECT_THAT(rowsOf(model), ElementsAre("dce"));
}

TEST_F(RecordedTest, FunctionsAreDemangledMarkedAndFiltered) {
  ASSERT_NO_FATAL_FAILURE(recordTwoFunctions());
  FunctionModel model;
  const QAbstractItemModelTester tester(&model, fatal);
  model.setTrace(selection.trace());
  EXPECT_THAT(rowsOf(model),
              ElementsAre("Globals and declarations", "<b>unused deleted 1", "keep 2"));
  EXPECT_THAT(model.index(1).data(Qt::ToolTipRole).toString().toStdString(),
              HasSubstr("&lt;b&gt;unused"));
  for (const char* filter : {"INT keep", "_Z4"}) {
    model.setFilter(filter);
    EXPECT_THAT(rowsOf(model), ElementsAre("keep 2"));
  }
  model.setTrace(nullptr);
  EXPECT_EQ(model.rowCount(), 0);
}

TEST(PassCounts, KeepMovedLinesApartAsTheDiffDoes) {
  test::Body body = test::numberedBody(5);
  test::Script script;
  script.step("input", body);
  std::rotate(body.begin(), body.begin() + 1, body.end());
  body[1].text += "0";
  script.step("sink", body);
  Selection selection;
  selection.setTrace(script.trace());
  selection.goTo(selection.trace()->findUnit("f").value(), 1);
  PassModel model(selection);
  model.update(false);
  ASSERT_TRUE(QTest::qWaitFor([&] { return !model.isCounting(); }));
  EXPECT_THAT(rowsOf(model), ElementsAre("input IR", "sink ~1 ↕1"));
}

TEST_F(RecordedTest, PassesShowTheirCountsAndHideTheUnchanged) {
  ASSERT_NO_FATAL_FAILURE(recordTwoFunctions());
  PassModel model(selection);
  const QAbstractItemModelTester tester(&model, fatal);
  model.update(false);
  ASSERT_TRUE(QTest::qWaitFor([&] { return !model.isCounting(); }));
  EXPECT_THAT(rowsOf(model), ElementsAre("input IR", "dce −1", "instsimplify −1 ~1"));
  selection.setStep(selection.step() + 1);
  model.update(true);
  EXPECT_THAT(rowsOf(model), ElementsAre("input IR", "dce −1", "sroa", "instsimplify −1 ~1"));
  model.setShowUnchanged(true);
  model.setFilter("dce");
  EXPECT_THAT(rowsOf(model), ElementsAre("dce −1", "globaldce"));
}

TEST_F(RecordedTest, NavigationKeepsToTheFunction) {
  ASSERT_NO_FATAL_FAILURE(recordTwoFunctions());
  const trace::Trace& trace = *selection.trace();
  const auto passAt = [&](std::optional<trace::StepNumber> step) {
    return step ? trace.steps()[*step].pass : "none";
  };
  const Position here{*selection.unit(), selection.step()};
  EXPECT_EQ(trace.unit(here.unit).name, "_Z4keepi");
  EXPECT_EQ(passAt(here.step), "dce");
  EXPECT_EQ(passAt(neighbour(trace, here, Direction::Forward, Stride::AnyPass)), "sroa");
  EXPECT_EQ(passAt(neighbour(trace, here, Direction::Forward, Stride::Change)), "instsimplify");
  EXPECT_EQ(passAt(neighbour(trace, here, Direction::Back, Stride::AnyPass)), "input");
  EXPECT_EQ(passAt(neighbour(trace, {here.unit, 0}, Direction::Back, Stride::AnyPass)), "none");
  EXPECT_EQ(passAt(stepForUnit(trace, here, *trace.findUnit("<b>unused"))), "globaldce");

  EXPECT_EQ(place(trace, {.function = "keep"}, true).position, here);
  EXPECT_EQ(place(trace, {.step = 1}, true).position.unit, trace.findUnit("<b>unused"));
  EXPECT_FALSE(place(trace, {.step = 99}, false).final);
  EXPECT_THAT(place(trace, {.step = 99}, true).unmet.toStdString(), HasSubstr("no step 99"));
  EXPECT_THAT(place(trace, {.function = "g"}, true).unmet.toStdString(),
              HasSubstr("no function g"));
}

TEST_F(RecordedTest, EveryExampleOpensOnAChange) {
  ASSERT_FALSE(examples().empty());
  for (const Example& example : examples()) {
    SCOPED_TRACE(example.source.name.toStdString());
    ASSERT_NO_FATAL_FAILURE(record(example.source, {}));
    const trace::Trace& trace = *selection.trace();
    const Position start = place(trace, {.landmark = Landmark{example.pass}}, true).position;
    EXPECT_EQ(trace.steps()[start.step].pass, example.pass);
    EXPECT_NE(changeAt(trace, start), nullptr);
    EXPECT_TRUE(session.withheld().isEmpty());
    for (const auto& [pipeline, part] : runLinesOf(example.source).usable) {
      ASSERT_NO_FATAL_FAILURE(record(example.source, pipeline));
      EXPECT_EQ(session.outcome().text.toStdString(), "");
    }
  }
}

TEST_F(RecordedTest, EveryPresetForIrRuns) {
  const std::vector<Preset> presets = presetsFor(trace::InputFormat::Ir);
  ASSERT_FALSE(presets.empty());
  for (const Preset& preset : presets) {
    ASSERT_NO_FATAL_FAILURE(record({"two.ll", {}, twoFunctions}, preset.pipeline));
    EXPECT_EQ(session.outcome().text.toStdString(), "") << preset.title.toStdString();
  }
}

TEST(Session, SaysThatTheRecorderIsMissing) {
  Session session("/nonexistent/irstep-cli");
  session.open({"two.ll", {}, twoFunctions});
  ASSERT_TRUE(QTest::qWaitFor([&] { return !session.isBusy(); }));
  EXPECT_THAT(session.outcome().detail.toStdString(), HasSubstr("Cannot start the recorder"));
}

} // namespace
} // namespace irstep::ui
