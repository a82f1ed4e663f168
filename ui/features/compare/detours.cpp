#include "ui/features/compare/detours.h"

#include "core/trace/edits.h"

#include <QRegularExpression>

namespace irstep::ui {

using trace::StepNumber;

Detours::Detours(Session& session, QObject* parent)
    : QObject(parent), session_(session), trial_(session.recorder()) {
  connect(&trial_, &Recording::finished, this, &Detours::finishTrial);
  connect(&session, &Session::finished, this, &Detours::putBackNext, Qt::QueuedConnection);
  connect(&session, &Session::stateChanged, this, [this] {
    if (session_.isBusy() && trial_.isBusy()) {
      trial_.abandon();
      emit editRefused(tr("Another run began meanwhile."), 0, 0);
    }
  });
}

qsizetype Detours::skipCount() const {
  return session_.pipeline().list("skip").size();
}

qsizetype Detours::editCount() const {
  return Pipeline(session_.pipeline()).takeValues("replace").size();
}

bool Detours::isReady() const {
  return session_.selection().isValid() && !session_.isBusy() && !session_.isStale() && !isBusy() &&
         trace().command().origin == trace::Origin::Recorder;
}

bool Detours::isDetour(StepNumber step) const {
  return session_.selection().isValid() && step < trace().steps().size() &&
         (trace().steps()[step].skipped || trace::isEdit(trace().steps()[step]));
}

bool Detours::canSwitch(StepNumber step) const {
  return isReady() && step != 0 && !trace().steps()[step].inserted;
}

bool Detours::canEdit(Position position) const {
  if (!isReady())
    return false;
  const trace::Step& step = trace().steps()[position.step];
  const trace::Revision* revision = trace().revisionAt(position.unit, position.step);
  return position.unit != trace::UnitId::Globals && !step.inserted &&
         (!step.failed || trace::isEdit(step)) && revision && revision->exists &&
         revision->language != trace::Language::Assembly;
}

Detours::Detour Detours::detourAt(StepNumber step, const QString& file) const {
  StepNumber anchor = std::min<StepNumber>(step, trace().steps().size() - 1);
  while (!file.isEmpty() && anchor != 0 &&
         (anchor == step || trace::isEdit(trace().steps()[anchor])))
    --anchor;
  const trace::UnitId unit = unitForStep(trace(), anchor, trace::UnitId::Globals);
  return {step, file, trace().unit(unit).name, landmarkOf(trace(), {unit, anchor})};
}

void Detours::add(const Detour& detour, Pipeline& pipeline) {
  if (detour.file.isEmpty())
    pipeline.setList("skip", pipeline.list("skip") << QString::number(detour.step));
  else
    pipeline.arguments << QString("--replace=%1:").arg(detour.step - 1) + detour.file;
}

Detours::Change Detours::cutAt(StepNumber step) const {
  Change change{session_.pipeline()};
  std::map<StepNumber, QString> files;
  for (const QString& skip : change.pipeline.list("skip"))
    files.try_emplace(skip.toUInt());
  change.pipeline.takeValues("skip");
  for (const QString& value : change.pipeline.takeValues("replace"))
    files[value.section(':', 0, 0).toUInt() + 1] = value.section(':', 1);
  for (const auto& [at, file] : files)
    if (at < step)
      add({at, file}, change.pipeline);
    else if (at < trace().steps().size())
      change.later.push_back(detourAt(at, file));
  change.wish = {.function = wishToStay(session_.selection()).function, .step = step};
  return change;
}

void Detours::switchStep(StepNumber step) {
  if (!canSwitch(step))
    return;
  Change change = cutAt(step);
  const bool wasDetour = !change.later.empty() && change.later.front().step == step;
  if (!wasDetour) {
    add({step}, change.pipeline);
    return attempt(std::move(change), step);
  }
  if (!change.later.front().file.isEmpty())
    change.wish.step = step - 1;
  change.later.pop_front();
  commit(std::move(change));
}

StepNumber Detours::editStepAt(Position position) const {
  const std::span<const trace::Step> steps = trace().steps();
  if (trace::isEdit(steps[position.step]) &&
      (steps[position.step].failed || changeAt(trace(), position)))
    return position.step;
  // Edits of other functions may follow the step.
  StepNumber step = position.step + 1;
  while (step < steps.size() && trace::isEdit(steps[step]) && !steps[step].failed &&
         !changeAt(trace(), {position.unit, step}))
    ++step;
  return step;
}

QByteArray Detours::textToEdit(Position position) const {
  for (const trace::Edit& edit : trace().command().edits)
    if (edit.after + 1 == editStepAt(position))
      return QByteArray::fromStdString(edit.text);
  std::string text;
  for (const trace::Line& line : trace().snapshot(position.unit, position.step).lines)
    text.append(line.text).push_back('\n');
  return QByteArray::fromStdString(text);
}

void Detours::edit(Position position, const QByteArray& text) {
  if (!isReady() || position.step >= trace().steps().size())
    return emit editRefused(tr("The run has changed, or has not ended yet."), 0, 0);
  const StepNumber step = editStepAt(position);
  Change change = cutAt(step);
  if (!change.later.empty() && change.later.front().step == step &&
      !change.later.front().file.isEmpty())
    change.later.pop_front();
  try {
    add({step, session_.command().addEdit(text)}, change.pipeline);
  } catch (const trace::Error& error) {
    return emit editRefused(error.what(), 0, 0);
  }
  change.isEdit = true;
  attempt(std::move(change), step);
}

void Detours::attempt(Change change, StepNumber step) {
  attempted_ = std::move(change);
  Pipeline pipeline = session_.command().forRecorder(attempted_.pipeline);
  // One step further, since a run that stops at an edit takes any.
  if (!pipeline.value("stop-at"))
    pipeline.arguments << QString("--stop-at=%1").arg(step + 1);
  trial_.record(pipeline, session_.shownSource());
}

void Detours::finishTrial(const Recorded& recorded, const QString& problem) {
  QString reason = problem;
  if (const auto& trial = recorded.trace;
      trial && trial->failure() && trial->steps().size() - 1 <= attempted_.wish.step)
    reason = toQString(trial->failure()->summary);
  else if (trial && trial->ending() && trial->steps().size() <= attempted_.wish.step)
    reason = capitalized(toQString(trial->ending()->error));
  if (reason.isEmpty()) {
    if (attempted_.isEdit)
      emit editAccepted();
    return commit(std::move(attempted_));
  }
  if (!attempted_.isEdit)
    return session_.report({reason});
  static const QRegularExpression placed(R"(\A.*?/edit-\d+(?::(\d+):(\d+))?: (.*))");
  const QRegularExpressionMatch match = placed.match(reason);
  emit editRefused(match.hasMatch() ? match.captured(3) : reason, match.captured(1).toInt(),
                   match.captured(2).toInt());
}

void Detours::commit(Change change) {
  later_ = std::move(change.later);
  wish_ = std::move(change.wish);
  awaited_ = std::move(change.pipeline);
  session_.run(awaited_, wish_);
}

void Detours::putBackNext() {
  if (session_.isBusy())
    return;
  if (session_.pipeline() != awaited_ || !session_.selection().isValid()) {
    later_.clear();
    lost_.clear();
  }
  while (!later_.empty()) {
    Detour detour = std::move(later_.front());
    later_.pop_front();
    const std::optional<trace::UnitId> unit = trace().findUnit(detour.function);
    const std::optional<StepNumber> step =
        unit ? findLandmark(trace(), *unit, detour.landmark) : std::nullopt;
    if (!step || landmarkOf(trace(), {*unit, *step}).earlierRuns != detour.landmark.earlierRuns) {
      lost_ << (detour.file.isEmpty() ? tr("the skip of %1") : tr("the edit after %1"))
                   .arg(toQString(detour.landmark.pass));
      continue;
    }
    detour.step = *step;
    if (!detour.file.isEmpty())
      for (++detour.step;
           detour.step < trace().steps().size() && trace::isEdit(trace().steps()[detour.step]);)
        ++detour.step;
    add(detour, awaited_);
    return session_.run(awaited_, wish_);
  }
  if (!lost_.isEmpty())
    session_.report({tr("The run no longer has the step for %1")
                         .arg(std::exchange(lost_, {}).join(tr(", nor for "))),
                     tr("It goes on without."), false});
}

void Detours::undoAll() {
  trial_.abandon();
  later_.clear();
  Pipeline pipeline = session_.pipeline();
  pipeline.takeValues("skip");
  pipeline.takeValues("replace");
  Wish wish = wishToStay(session_.selection());
  if (wish.landmark && wish.landmark->pass == trace::editName) {
    const Detour edit = detourAt(session_.selection().step(), "edit");
    wish.landmark = edit.function == wish.function ? edit.landmark : Landmark{};
  }
  session_.run(pipeline, wish);
}

} // namespace irstep::ui
