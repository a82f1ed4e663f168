#include "ui/session/session.h"

#include "core/import/recognition.h"
#include "core/trace/copy.h"
#include "core/trace/includes.h"
#include "ui/session/input/log_text.h"
#include "ui/session/pipeline/presets.h"

#include <QDir>
#include <QFileInfo>

namespace irstep::ui {
namespace {

/// It gets no path: a trace must not choose the file that Save writes.
Source sourceOf(const trace::Input& input) {
  QString name = QFileInfo(toQString(input.path)).fileName();
  if (name.isEmpty() || name == "-" || name.startsWith('.'))
    name = "input.ll";
  if (!dialectOfName(name).isEmpty())
    name += ".ll";
  if (input.format == trace::InputFormat::Mir && !name.endsWith(".mir"))
    name = QFileInfo(name).completeBaseName() + ".mir";
  return sourceOfBytes(name, {}, input.bytes);
}

} // namespace

Session::Session(QString recorder, QObject* parent)
    : QObject(parent), recording_(recorder), compiler_(std::move(recorder)) {
  connect(&recording_, &Recording::grew, this, [this](const Recorded& recorded) {
    if (activity_ == Activity::Recording)
      show(recorded, false);
    else if (activity_ == Activity::Importing)
      showImport(recorded, false);
  });
  connect(&recording_, &Recording::finished, this, &Session::finish);
  connect(&document_, &Document::reloaded, this, [this] { run(pipeline_); });
  connect(&selection_, &Selection::positionChanged, this, [this] {
    if ((activity_ == Activity::Recording || activity_ == Activity::Importing) &&
        coming_.recorded.trace)
      wish_.reset();
  });
}

QStringList Session::withheldIncludes() const {
  QStringList paths;
  if (shown_.recorded.trace && !allowsIncludes_)
    for (const std::string& path : trace::withheldIncludes(*shown_.recorded.trace))
      paths << toQString(path);
  return paths;
}

bool Session::isStale() const {
  const Source& used = compiler_.result().ir.isEmpty() ? shown_.source : compiler_.result().source;
  return !isBusy() && shown_.recorded.trace && used.bytes != reading_.input().bytes;
}

QString Session::triple() const {
  if (const auto named = pipeline_.value("mtriple"))
    return *named;
  const auto& trace = selection_.trace();
  if (trace && !trace->steps().empty() && !trace->steps()[0].parameters.empty())
    return toQString(trace->steps()[0].parameters);
  return tripleOfText(reading_.input().text());
}

void Session::openFile(const QString& path, const std::optional<Pipeline>& pipeline, Wish wish) {
  if (QFileInfo(path).isFile() && trace::isTrace(path.toStdString())) {
    tracePath_ = QFileInfo(path).absoluteFilePath();
    pipelineForTrace_ = pipeline;
    wish_ = std::move(wish);
    activity_ = Activity::Loading;
    recording_.load(path);
    emit stateChanged();
    return;
  }
  if (const QFileInfo log(QDir::cleanPath(QFileInfo(path).absoluteFilePath())); isLogFile(path))
    return openLog({log.fileName(), log.filePath()}, std::move(wish));
  try {
    open(readSource(path), pipeline, std::move(wish));
  } catch (const trace::Error& error) {
    report({error.what()});
    emit finished();
  }
}

void Session::open(Source source, const std::optional<Pipeline>& pipeline, Wish wish) {
  if (isLog(source.bytes))
    return openLog(
        {source.name == "pasted.ll" ? "pasted.log" : source.name, source.path, source.bytes},
        std::move(wish));
  close();
  document_.reset(std::move(source));
  const Source& now = document_.source();
  const std::optional<Pipeline> runLine = reading_.begin(!pipeline);
  if (pipeline)
    setPipeline(*pipeline, false);
  else if (isSourceCode(now))
    setPipeline(compiler_.startingCommand(), false);
  else if (runLine)
    setPipeline(*runLine, true);
  else
    setPipeline(defaultPipeline(reading_.input().format(), reading_.input().text()), false);
  emit opened(now.path);
  start(std::move(wish));
}

void Session::close() {
  recording_.abandon();
  activity_ = Activity::Idle;
  forget();
  emit stateChanged();
}

void Session::forget() {
  shown_ = {};
  sources_.clear();
  earlier_.clear();
  withheld_.clear();
  allowsIncludes_ = false;
  compiler_.reset();
  lastPlace_ = {};
  selection_.setTrace(nullptr);
  reading_ = Reading(document_);
  document_.reset({});
  report({});
}

void Session::setPipeline(const Pipeline& pipeline, bool vetted) {
  const VettedPipeline result = vetted ? vet(pipeline) : VettedPipeline{pipeline};
  // Running the same again is no answer to whether the rest may run.
  if (vetted || pipeline != pipeline_ || pipeline == unvetted_) {
    unvetted_ = pipeline;
    withheld_ = result.withheld;
  }
  pipeline_ = result.safe;
  emit pipelineChanged();
}

void Session::run(const Pipeline& pipeline) {
  Wish wish = selection_.isValid() ? wishToStay(selection_) : lastPlace_;
  // The decisions on show move between a stock step and a step of our own, so follow them.
  if (selection_.isValid() && pipeline.list("own") != shown_.pipeline.list("own") &&
      tallyOf(*selection_.trace(), {*selection_.unit(), selection_.step()}).ours() != 0)
    wish.landmark = Landmark{};
  run(pipeline, std::move(wish));
}

void Session::run(const Pipeline& pipeline, Wish wish) {
  if (!canRun())
    return report({.text = whyUnavailable(tr("A new run")), .isError = false});
  if (pipeline != pipeline_)
    reading_.dropNotice();
  setPipeline(pipeline, false);
  start(std::move(wish));
}

void Session::runVetted(const RunLine& line) {
  const bool isOtherPart = line.part && line.part != reading_.module();
  reading_.follow(line);
  reading_.dropNotice();
  setPipeline(line.pipeline, true);
  isOtherPart ? start({}) : run(Pipeline(pipeline_));
}

void Session::runModule(std::size_t module) {
  const std::vector<RunLine> lines = runLinesOf(document_.source()).usable;
  if (const auto line = std::ranges::find(lines, module, &RunLine::part); line != lines.end())
    return runVetted(*line);
  const trace::InputFormat before = reading_.input().format();
  reading_.choose(module);
  reading_.dropNotice();
  if (const Source input = reading_.input(); input.format() != before)
    setPipeline(defaultPipeline(input.format(), input.text()), false);
  start({});
}

void Session::allowWithheld() {
  compiler_.allowWithheld();
  allowsIncludes_ |= !withheldIncludes().isEmpty();
  run(Pipeline(unvetted_));
}

void Session::stop() {
  if (compiler_.isBusy() && activity_ == Activity::Recording)
    return endWithoutIr({.text = tr("Stopped while clang was running."), .isError = false});
  recording_.stop();
}

void Session::start(Wish wish) {
  lastPlace_ = wish;
  wish_ = std::move(wish);
  if (const QStringList outdated = reading_.renew(); !outdated.isEmpty()) {
    for (const QString& flag : outdated) {
      pipeline_.arguments.removeOne(flag);
      unvetted_.arguments.removeOne(flag);
    }
    emit pipelineChanged();
  }
  Run run{reading_.input(), pipeline_};
  run.insertion = Insertion::takeFrom(run.pipeline);
  if (isSourceCode(run.source))
    return compileAndRecord(std::move(run));
  compiler_.reset();
  record(std::move(run), Activity::Recording);
}

Pipeline Session::commandOf(const Run& run) const {
  Pipeline pipeline = editFiles_.resolved(run.insertion.appliedTo(run.pipeline));
  if (passTimeout_ != 0 && !pipeline.value("pass-timeout"))
    pipeline.arguments << QString("--pass-timeout=%1").arg(passTimeout_);
  pipeline.takeValues("remarks");
  pipeline.arguments << "--remarks";
  if (!allowsIncludes_)
    pipeline.arguments << toQString(trace::withholdIncludesFlag);
  return pipeline;
}

void Session::record(Run run, Activity activity) {
  coming_ = std::move(run);
  activity_ = activity;
  const Pipeline pipeline = commandOf(coming_);
  report({});
  emit stateChanged();
  recording_.record(pipeline, coming_.source);
}

void Session::show(const Recorded& recorded, bool ended) {
  // Moving the selection here must not pass for the user's doing.
  std::optional<Wish> wish = std::exchange(wish_, {});
  const bool first = !std::exchange(coming_.recorded, recorded).trace;
  shown_ = coming_;
  if (first) {
    earlier_.clear();
    selection_.setTrace(recorded.trace);
  } else {
    selection_.growTrace(recorded.trace);
  }
  if (!recorded.trace || recorded.trace->steps().empty())
    return;
  if (ended)
    report(outcomeOf(*recorded.trace, shown_.pipeline));
  if (wish)
    fulfil(*wish, first, ended);
  if (ended && !(wish && wish->step))
    showFailure();
}

void Session::fulfil(Wish wish, bool first, bool ended) {
  const Placement placement = place(selection_, wish, ended);
  // One move on arrival and one to the final place: none in between. Decisions of ours come late
  // in a long run, and are worth one more.
  if (wish.awaitsDecisions ? ended && placement.decided : first || placement.final)
    selection_.goTo(placement.position.unit, placement.position.step);
  if (placement.final && !placement.decided && !wish.step && !wish.landmark)
    wish.awaitsDecisions = true;
  if (!ended && (!placement.final || wish.awaitsDecisions))
    wish_ = std::move(wish);
  if (!placement.unmet.isEmpty() && outcome_.text.isEmpty())
    report({.text = placement.unmet, .isError = false});
}

void Session::finish(const Recorded& recorded, const QString& problem) {
  if (activity_ == Activity::Recording && retry(recorded))
    return;
  const Activity activity = std::exchange(activity_, Activity::Idle);
  if (activity == Activity::Recording)
    show(recorded, true);
  else if (activity == Activity::Importing && recorded.trace && !recorded.trace->steps().empty())
    showImport(recorded, true);
  else if (activity == Activity::Loading && recorded.trace)
    finishLoad(recorded);
  else if (activity == Activity::Replaying && recorded.trace && problem.isEmpty())
    finishReplay(recorded);

  if (const Notice& refusal = coming_.refusal;
      activity == Activity::Importing && !refusal.text.isEmpty())
    report(!problem.isEmpty() ? refusal
                              : Notice{tr("This dump cannot be run, so it is shown as a log"),
                                       refusal.text + ": " + refusal.detail, false});
  else if (!problem.isEmpty() && activity == Activity::Importing)
    report({tr("%1 cannot be imported").arg(coming_.source.name), problem});
  else if (!problem.isEmpty())
    report({activity == Activity::Loading ? tr("The trace cannot be opened") : tr("The run failed"),
            problem.trimmed()});
  else if (recorded.trace && recorded.trace->steps().empty() && activity != Activity::Replaying)
    report(outcomeOf(*recorded.trace, shown_.pipeline));
  if (const auto& build = compiler_.result().build;
      build && !build->caveat.isEmpty() &&
      (activity == Activity::Recording || activity == Activity::Replaying))
    report(withCaveat(outcome_, build->caveat));
  emit stateChanged();
  emit finished();
}

/// If the input did not parse: runs again if there is a way to make it, or else imports a dump.
bool Session::retry(const Recorded& recorded) {
  if (!recorded.trace || !recorded.trace->steps().empty() || !recorded.trace->ending() ||
      isSourceCode(document_.source()))
    return false;
  const trace::Ending& ending = *recorded.trace->ending();
  const std::optional<QStringList> flags = reading_.recover(ending, pipeline_);
  if (!flags) {
    const Source source = document_.source();
    const bool isRefused = ending.line != 0 || toQString(ending.log).contains("input module ");
    if (!isRefused || !reading_.isAsOpened() ||
        !import::isLog({source.bytes.begin(), source.bytes.end()}, true))
      return false;
    const Notice refusal = outcomeOf(*recorded.trace, pipeline_);
    openLog(source, lastPlace_);
    coming_.refusal = refusal;
    return true;
  }
  pipeline_.arguments << *flags;
  unvetted_.arguments << *flags;
  emit pipelineChanged();
  start(lastPlace_);
  return true;
}

void Session::finishLoad(const Recorded& recorded) {
  Source source = sourceOf(recorded.trace->input());
  const bool isOfLog = recorded.trace->command().origin == trace::Origin::Log;
  if (isOfLog)
    source.bytes = noInputNote();
  const bool runsAnew = pipelineForTrace_ && !isOfLog;
  runsAnew ? open(source, pipelineForTrace_, wish_.value_or(Wish{})) : close();
  sources_.assign(recorded.trace->sources().begin(), recorded.trace->sources().end());
  if (runsAnew)
    return;
  document_.reset(source);
  // The plugin stores the command of the compiler that loaded it, which is none that we can run.
  Pipeline stored = recorded.trace->command().origin == trace::Origin::Plugin
                        ? defaultPipeline(source.format(), source.text())
                        : pipelineOfTrace(recorded.trace->command(), recorded.trace->input());
  // How long to wait is the setting of whoever recorded it.
  stored.takeValues("pass-timeout");
  stored.takeValues("remarks");
  stored.takeValues("replace");
  setPipeline(stored, true);
  adoptEdits(recorded.trace->command());
  const Insertion insertion = Insertion::takeFrom(pipeline_);
  coming_ = {source, pipeline_, insertion};
  emit pipelineChanged();
  emit opened(tracePath_);
  show(recorded, true);
}

/// The text comes from the trace, so no file that the trace names is read.
void Session::adoptEdits(const trace::Command& command) {
  for (const trace::Edit& edit : command.edits) {
    QString flag = QString("--replace=%1:").arg(edit.after);
    try {
      flag += editFiles_.add(QByteArray::fromStdString(edit.text));
    } catch (const trace::Error&) {
      // The trace can still be read, and a run says that the edit cannot.
      flag += "unsaved-edit";
    }
    pipeline_.arguments << flag;
    unvetted_.arguments << flag;
  }
}

void Session::addPass(const QString& pass) {
  if (!canAddPass())
    return;
  const Insertion insertion =
      shown_.insertion.with(pass, *selection_.trace(), {*selection_.unit(), selection_.step()});
  shown_.position = {*selection_.unit(), selection_.step()};
  record({shown_.source, shown_.pipeline, insertion}, Activity::Replaying);
}

void Session::finishReplay(const Recorded& recorded) {
  const trace::Trace& trace = *recorded.trace;
  const Insertion::Pass& added = coming_.insertion.passes.back();
  if (!trace.ending() || trace.ending()->stopped)
    return report({.text = tr("Stopped: %1 was not added.").arg(added.name), .isError = false});
  if (trace.failure() && trace.failure()->kind == trace::FailureKind::Refused)
    return report({toQString(trace.failure()->summary)});
  if (trace.steps().size() <= added.firstStep) {
    const QString error = toQString(trace.ending()->error);
    return report({tr("%1 was not added").arg(added.name),
                   error.isEmpty() ? tr("It found nothing to run on.") : error, !error.isEmpty()});
  }

  Run run = coming_;
  run.recorded = recorded;
  const std::string& name = selection_.trace()->unit(shown_.position.unit).name;
  run.position = {trace.findUnit(name).value_or(trace::UnitId::Globals), added.firstStep};
  // A pass is a step for each loop, and for each pass that it needs. Show one that did something.
  std::vector<trace::StepNumber> steps = trace.stepsOf(run.position.unit);
  std::erase_if(steps, [&](trace::StepNumber step) { return step < added.firstStep; });
  const auto change = std::find_if(steps.rbegin(), steps.rend(), [&](trace::StepNumber step) {
    return changeAt(trace, {run.position.unit, step}) != nullptr;
  });
  if (!steps.empty())
    run.position.step = change == steps.rend() ? steps.back() : *change;
  else
    run.position.unit = unitForStep(trace, added.firstStep, run.position.unit);
  earlier_.push_back(shown_);
  restore(std::move(run));
  showFailure();
}

void Session::restore(Run run) {
  shown_ = std::move(run);
  selection_.setTrace(shown_.recorded.trace);
  selection_.goTo(shown_.position.unit, shown_.position.step);
  report(outcomeOf(*shown_.recorded.trace, shown_.pipeline));
  emit stateChanged();
}

void Session::undoPass() {
  if (!canUndoPass())
    return;
  if (!earlier_.empty()) {
    Run run = std::move(earlier_.back());
    earlier_.pop_back();
    return restore(std::move(run));
  }
  // The passes came with an opened trace, so the run before them has to be made again.
  Run run{shown_.source, shown_.pipeline, shown_.insertion};
  run.insertion.passes.pop_back();
  wish_ = Wish{.function = wishToStay(selection_).function, .step = run.insertion.after};
  record(std::move(run), Activity::Recording);
}

void Session::undoAllPasses() {
  if (!canUndoPass())
    return;
  if (!earlier_.empty() && earlier_.front().insertion.passes.empty()) {
    earlier_.resize(1);
  } else {
    earlier_.clear();
    shown_.insertion.passes.resize(1);
  }
  undoPass();
}

void Session::saveTrace(const QString& path, bool withSource) const {
  if (!canSaveTrace())
    throw trace::Error(tr("The trace cannot be saved until the run has ended.").toStdString());
  const trace::Trace& trace = *shown_.recorded.trace;
  trace::Command command = trace.command();
  // The window is often started in the source's folder.
  if (!sources_.empty())
    command.directory.clear();
  const std::array<std::filesystem::path, 2> inputs{document_.source().path.toStdString(),
                                                    shown_.recorded.openedPath.toStdString()};
  trace::saveCopy(trace, path.toStdString(), command,
                  withSource ? sources_ : std::span<const trace::SourceFile>(), inputs);
}

void Session::showFailure() {
  const auto& trace = selection_.trace();
  if (!trace || trace->steps().empty() || !trace->steps().back().failed)
    return;
  // Our pass fails in a step of its own, after the one that has its reasons.
  if (const trace::Decision* missing = missingBankRule(*trace);
      missing && missing->step + 2 == trace->steps().size())
    return selection_.goTo(missing->unit, missing->step);
  const trace::UnitId unit =
      trace->steps().back().unit.value_or(selection_.unit().value_or(trace::UnitId::Globals));
  selection_.goTo(unit, trace->steps().size() - 1);
}

void Session::report(Notice notice) {
  // The errors of `core` are worded to follow a program's name.
  if (notice.text.startsWith("cannot "))
    notice.text[0] = 'C';
  outcome_ = std::move(notice);
  emit outcomeChanged();
}

} // namespace irstep::ui
