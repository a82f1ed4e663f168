#include "ui/features/lessons/director.h"

#include "ui/features/banks/rules_pane.h"
#include "ui/features/decisions/decisions_pane.h"
#include "ui/features/diff/diff_view.h"
#include "ui/features/lists/lists.h"
#include "ui/session/lessons/cues.h"
#include "ui/session/pipeline/shell_words.h"
#include "ui/window/workbench.h"

#include <QAction>
#include <QSettings>

namespace irstep::ui {
namespace {

constexpr const char* scratchRules = "lesson.rules";
constexpr const char* firstWords = "# This file is the lesson's. Your own rules are untouched.\n";

bool usesRules(const Page& page) {
  const auto shows = [](const Passage& passage) {
    return passage.cue && passage.cue->views.contains("rules");
  };
  return shows(page.opening) || shows(page.reveal);
}

/// Every run of a lesson starts at the input, which gives nothing away.
Wish wishForInput(const Cue& cue) {
  return {.function = cue.function.toStdString(), .step = 0};
}

void setPassNoteShown(const Workbench& bench, bool shown) {
  const auto* option = bench.window()->findChild<QAction*>("passNote");
  bench.findChild<QWidget*>("passNote")->setVisible(shown && option->isChecked());
}

} // namespace

Director::Director(Session& session, Workbench& workbench, QSettings& settings)
    : session_(session), bench_(workbench), settings_(settings) {
  pace_.setInterval(10);
  connect(&pace_, &QTimer::timeout, this, &Director::advance);
  connect(
      &bench_.bankRules().file().document(), &Document::statusChanged, this,
      [this] { keepUsersRuleFile(); }, Qt::QueuedConnection);
}

bool Director::begin(const Lesson& lesson) {
  const bool needsRules = std::ranges::any_of(lesson.pages, usesRules);
  if (needsRules && !borrowsRules_ && !bench_.bankRules().file().settleEdits())
    return false;
  end();
  const Cue& first = *lesson.pages.front().opening.cue;
  session_.open(lesson.input, vet(*first.pipeline).safe, wishForInput(first));
  bench_.showDiff();
  hadPanes_ = bench_.arePanesShown();
  if (needsRules)
    borrowRules();
  return true;
}

void Director::borrowRules() {
  RulesPane& pane = bench_.bankRules();
  pane.showRow("integer.rules:1"); // The pane fills its built-in side on first use.
  if (!scratch_)
    scratch_.emplace();
  usersRuleFile_ = settings_.value(RuleFile::setting);
  borrowsRules_ = true;
  const QString path = scratch_->filePath(scratchRules);
  QFile::remove(path);
  pane.file().document().reset({scratchRules, path, firstWords});
}

/// Saving the lesson's rows makes their file the one that the pane opens next time.
void Director::keepUsersRuleFile() {
  if (!borrowsRules_ || settings_.value(RuleFile::setting) != scratch_->filePath(scratchRules))
    return;
  if (usersRuleFile_.isValid())
    settings_.setValue(RuleFile::setting, usersRuleFile_);
  else
    settings_.remove(RuleFile::setting);
}

void Director::end() {
  moves_.clear();
  pace_.stop();
  if (!hadPanes_)
    return;
  bench_.setPanesShown(*std::exchange(hadPanes_, {}));
  setListsShown(true);
  setPassNoteShown(bench_, true);
  if (cue_.aspect != Cue::Aspect::Step)
    bench_.diff().setSubstitute({});
  keepUsersRuleFile();
  RuleFile& file = bench_.bankRules().file();
  if (std::exchange(borrowsRules_, false) && file.path() == scratch_->filePath(scratchRules)) {
    file.document().reset({});
    file.restore();
  }
}

void Director::setListsShown(bool shown) {
  bench_.widget(0)->setVisible(shown);
}

bool Director::areListsShown() const {
  return !bench_.widget(0)->isHidden();
}

void Director::follow(const Cue& cue) {
  cue_ = cue;
  problems_.clear();
  setListsShown(cue.views.contains("lists"));
  bench_.showDiff(); // First, as a page that has borrowed the panes gives them back.
  // Whatever pane is open may hold the answer to a question.
  if (cue.rule.isEmpty() && cue.views.size() == cue.views.count("lists"))
    bench_.setPanesShown(false);
  run();
  moves_ = {&Director::goToStep, &Director::switchRulesOff, &Director::select,
            &Director::showViews};
  pace_.start();
  advance();
}

void Director::advance() {
  const DiffView& diff = bench_.diff();
  if (moves_.empty() || session_.isBusy() || bench_.experiment().isBusy() ||
      (diff.isVisible() && !diff.isSettled()))
    return;
  // One at a time, so that a pane has its size before anything is scrolled to in it.
  const auto move = moves_.front();
  moves_.pop_front();
  (this->*move)();
  if (!moves_.empty())
    return;
  pace_.stop();
  if (!problems_.isEmpty() && session_.document().isModified())
    problems_ << tr("You have edited the input, which may be why.");
  emit arrived();
}

void Director::run() {
  if (!cue_.pipeline)
    return;
  const VettedPipeline vetted = vet(*cue_.pipeline);
  if (!vetted.withheld.isEmpty())
    problems_ << tr("Part of the lesson’s command was left out, as it is not known to be "
                    "harmless: %1")
                     .arg(joinWords(vetted.withheld));
  const auto& trace = session_.selection().trace();
  const bool isWhole = trace && trace->ending() && !trace->ending()->stopped;
  if (session_.pipeline() != vetted.safe || !session_.insertion().passes.empty() ||
      session_.isStale() || (!session_.isBusy() && !isWhole))
    session_.run(vetted.safe, wishForInput(cue_));
}

void Director::goToStep() {
  Selection& selection = session_.selection();
  const auto trace = selection.trace();
  const Located located = trace && !trace->steps().empty()
                              ? locate(*trace, cue_)
                              : Located{.problem = tr("The lesson’s command gave no steps.")};
  if (!located.problem.isEmpty())
    problems_ << located.problem;
  if (!located.position)
    return moves_.clear();
  bench_.showDiff();
  bench_.experiment().leave();
  selection.goTo(located.position->unit, located.position->step);
  selection.setAgainst(located.against);
  std::optional<Substitute> alone;
  if (cue_.aspect != Cue::Aspect::Step) {
    const auto code = std::make_shared<const trace::Snapshot>(
        trace->snapshot(located.position->unit, located.position->step));
    const bool before = cue_.aspect == Cue::Aspect::Before;
    const QString pass = cue_.step.pass == "last" ? stepTitle(*trace, located.position->step)
                                                  : toQString(cue_.step.pass);
    alone = Substitute{{{}, {}, code}, {before ? tr("Before") : tr("After"), pass, code}};
  }
  bench_.diff().setSubstitute(std::move(alone));
  // It would describe the pass before the one that the header names.
  setPassNoteShown(bench_, cue_.aspect != Cue::Aspect::Before);
  if (!cue_.rule.isEmpty())
    bench_.showDecisions();
}

void Director::switchRulesOff() {
  Experiment& experiment = bench_.experiment();
  for (const QString& rule : cue_.rulesOff) {
    if (!experiment.canSwitch(rule))
      problems_ << tr("The step has no rule %1 to switch off.").arg(rule);
    else if (!experiment.rulesOff().contains(rule))
      experiment.switchRule(rule);
  }
}

void Director::select() {
  const Experiment& experiment = bench_.experiment();
  const Selection& selection = session_.selection();
  if (!experiment.problem().isEmpty())
    problems_ << experiment.problem();
  if (!selection.isValid() || !experiment.decisions())
    return;
  if (const Comparison* comparison = bench_.diff().comparison())
    problems_ << falseClaims(*comparison->on(Side::After).snapshot, cue_);
  bench_.diff().goToLine({});
  selectLine(Side::Before, cue_.oldLine);
  selectLine(Side::After, cue_.line);
  // They would be the decisions of the pass before the one that the header names.
  if (cue_.aspect == Cue::Aspect::Before) {
    bench_.diff().setMarks(Side::After, {});
    bench_.diff().setJoinedLines({});
  }
  if (cue_.rule.isEmpty())
    return;
  if (const std::optional<std::uint32_t> decision = decisionOf(*experiment.decisions(), cue_))
    bench_.decisions().goToDecision(*decision);
  else
    problems_ << missingDecision(cue_);
}

void Director::selectLine(Side side, const QString& text) {
  const Comparison* comparison = bench_.diff().comparison();
  if (text.isEmpty() || !comparison)
    return;
  if (const std::optional<std::uint32_t> line = lineWith(*comparison->on(side).snapshot, text))
    bench_.diff().goToLine(SelectedLine{side, *line});
  else
    problems_ << tr("There is no line with “%1”.").arg(text);
}

void Director::showViews() {
  for (const LessonView& view : lessonViews) {
    if (!view.action || !cue_.views.contains(view.name))
      continue;
    auto* action = bench_.window()->findChild<QAction*>(view.action);
    if (action && action->isEnabled())
      action->trigger();
    else
      problems_ << tr("The window cannot show “%1” here.").arg(view.name);
  }
}

} // namespace irstep::ui
