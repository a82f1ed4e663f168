#include "ui/session/session.h"

#include "core/import/recognition.h"
#include "core/trace/copy.h"
#include "core/trace/includes.h"
#include "core/trace/origin.h"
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

QByteArray noInputNote() {
  return Session::tr("; A log does not hold its input. Step 0 shows the first code in it.\n")
      .toUtf8();
}

/// The flags that name a step or a rewrite by its number, which holds for one text only.
QStringList experimentsIn(QStringList arguments) {
  static const QStringList flags{"skip", "replace", "insert", "stop-at"};
  arguments.removeIf([](const QString& argument) {
    return !flags.contains(flagName(argument)) && !leavesRewritesOut(argument);
  });
  return arguments;
}

Pipeline withoutExperiments(Pipeline pipeline) {
  for (const QString& flag : experimentsIn(pipeline.arguments))
    pipeline.arguments.removeOne(flag);
  return pipeline;
}

} // namespace

Session::Session(QString recorder, QObject* parent)
    : QObject(parent), recording_(recorder), rewrites_(recorder), lineage_(recorder),
      compiler_(std::move(recorder)) {
  const auto follow = [this] {
    rewrites_.follow(shown_.recorded, !isBusy());
    lineage_.follow(shown_.recorded, !isBusy());
  };
  connect(&selection_, &Selection::traceChanged, this, follow);
  connect(&selection_, &Selection::traceGrew, this, follow);
  connect(this, &Session::finished, this, follow);
  connect(&recording_, &Recording::grew, this, [this](const Recorded& recorded) {
    if (activity_ == Activity::Recording && !isLive())
      show(recorded, false);
    else if (activity_ == Activity::Importing)
      showImport(recorded, false);
  });
  connect(&recording_, &Recording::finished, this, &Session::finish);
  connect(&document_, &Document::reloaded, this, [this] { run(pipeline()); });
  pause_.setSingleShot(true);
  pause_.setInterval(250);
  connect(&document_, &Document::edited, this, [this](bool isWhole) {
    if (!isScratch_)
      return;
    isPasted_ |= isWhole;
    pause_.start();
  });
  connect(&pause_, &QTimer::timeout, this, [this] {
    if (activity_ != Activity::Loading && activity_ != Activity::Importing)
      start(guide_.wish(), true);
  });
}

QStringList Session::withheldIncludes() const {
  const auto& trace = shown_.recorded.trace;
  return trace && !command_.trustedInput ? toQStrings(trace::withheldIncludes(*trace))
                                         : QStringList();
}

bool Session::hasUnsavedWork() const {
  const Source& source = document_.source();
  return isScratch_ && source.path.isEmpty() ? !isNewScratch(source.bytes) : document_.isModified();
}

bool Session::isStale() const {
  const Source& used = compiler_.result().ir.isEmpty() ? shown_.source : compiler_.result().source;
  return !isBusy() && shown_.recorded.trace && (slip_ || used.bytes != reading_.input().bytes);
}

QString Session::triple() const {
  if (const auto named = pipeline().value("mtriple"))
    return *named;
  const auto& trace = selection_.trace();
  if (trace && !trace->steps().empty() && !trace->steps()[0].parameters.empty())
    return toQString(trace->steps()[0].parameters);
  return tripleOfText(reading_.input().text());
}

bool Session::canReplay() const {
  return !shown_.recorded.trace ||
         shown_.recorded.trace->command().origin == trace::Origin::Recorder;
}

bool Session::canRun() const {
  return !shown_.recorded.trace || shown_.recorded.trace->command().origin != trace::Origin::Log;
}

QString Session::whyUnavailable(const QString& what) const {
  if (canReplay())
    return {};
  return tr("%1 needs irstep’s own recorder, but %2.")
      .arg(what, toQString(trace::whyNoReplay(shown_.recorded.trace->command().origin)));
}

void Session::openFile(const QString& path, const std::optional<Pipeline>& pipeline, Wish wish) {
  if (QFileInfo(path).isFile() && trace::isTrace(path.toStdString())) {
    tracePath_ = QFileInfo(path).absoluteFilePath();
    pipelineForTrace_ = pipeline;
    guide_.expect(std::move(wish));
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
  chooseCommand(pipeline);
  emit opened(document_.source().path);
  start(std::move(wish));
}

void Session::openScratch(Source source, bool isGuess) {
  close();
  isScratch_ = true;
  if (isGuess && dialectOfName(source.name) == "c")
    compiler_.doubtLanguage();
  document_.reset(std::move(source));
  chooseCommand({});
  emit opened({});
  start({});
}

void Session::setLanguage(const QString& suffix) {
  const Source source = document_.source();
  if (source.path.isEmpty() && isNewScratch(source.bytes)) {
    const std::optional<Pipeline> own = ownCommand();
    openScratch(newScratch(suffix));
    if (own)
      run(withoutExperiments(*own));
    return;
  }
  isPasted_ = false;
  textRun_.clear();
  renew();
  readAs(suffix);
  start({});
}

std::optional<Pipeline> Session::ownCommand() const {
  return isCommandOwn_ ? std::optional(pipeline()) : std::nullopt;
}

void Session::readAs(const QString& suffix) {
  const compile::Flags flags = compiler_.flags();
  compiler_.reset();
  compiler_.setFlags(flags);
  document_.rename(QFileInfo(document_.source().name).completeBaseName() + '.' + suffix);
  chooseCommand(ownCommand());
}

void Session::recognisePaste() {
  QString suffix = suffixOfText(document_.source().bytes);
  // What looks like C can be any of its kin.
  if (suffix == "c" && isSourceCode(document_.source()))
    suffix = languageOf(document_.source());
  readAs(suffix);
  if (suffix == "c")
    compiler_.doubtLanguage();
}

void Session::chooseCommand(const std::optional<Pipeline>& pipeline) {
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
}

void Session::openLog(const Source& log, Wish wish) {
  tracePath_ = log.path;
  guide_.expect(std::move(wish));
  coming_ = {.source = {.name = log.name}};
  activity_ = Activity::Importing;
  emit stateChanged();
  recording_.import(log);
}

void Session::openImported(const Recorded& recorded, const QString& name) {
  recording_.abandon();
  activity_ = Activity::Importing;
  tracePath_.clear();
  guide_.expect(
      Wish{.function = selection_.isValid() ? wishToStay(selection_).function : std::nullopt});
  coming_ = {.source = {.name = name}};
  finish(recorded, {});
}

/// What was open stays until the log has given its first steps.
void Session::showImport(const Recorded& recorded, bool ended) {
  const bool first = !coming_.recorded.trace;
  if (first) {
    forget();
    coming_.source.bytes = noInputNote();
    document_.reset(coming_.source);
    setPipeline({.tool = "opt"}, false);
    emit opened(tracePath_);
  }
  show(recorded, ended);
  if (first)
    emit stateChanged();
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
  isScratch_ = isPasted_ = isCommandOwn_ = false;
  experimentsRun_.clear();
  undone_.clear();
  slip_.reset();
  pause_.stop();
  command_.forget();
  compiler_.reset();
  selection_.setTrace(nullptr);
  reading_ = Reading(document_);
  document_.reset({});
  report({});
}

void Session::setPipeline(const Pipeline& pipeline, bool vetted) {
  command_.set(pipeline, vetted);
  emit pipelineChanged();
}

void Session::run(const Pipeline& pipeline) {
  Wish wish = selection_.isValid() ? wishToStay(selection_) : guide_.wish();
  // The decisions on show move between a stock step and a step of our own, so follow them.
  if (selection_.isValid() && pipeline.list("own") != shown_.pipeline.list("own") &&
      tallyOf(*selection_.trace(), {*selection_.unit(), selection_.step()}).ours() != 0)
    wish.landmark = Landmark{};
  run(pipeline, std::move(wish));
}

void Session::run(const Pipeline& pipeline, Wish wish) {
  if (!canRun())
    return report({.text = whyUnavailable(tr("A new run")), .isError = false});
  if (pipeline != command_.pipeline())
    reading_.dropNotice();
  if (const Pipeline plain = withoutExperiments(pipeline);
      plain != withoutExperiments(command_.pipeline()))
    isCommandOwn_ = !compiler_.result().build || plain != compiler_.result().build->command;
  undone_.clear();
  setPipeline(pipeline, false);
  start(std::move(wish));
}

void Session::runVetted(const RunLine& line) {
  const bool isOtherPart = line.part && line.part != reading_.module();
  reading_.follow(line);
  reading_.dropNotice();
  setPipeline(line.pipeline, true);
  isCommandOwn_ = false;
  isOtherPart ? start({}) : run(Pipeline(pipeline()));
}

void Session::runModule(std::size_t module) {
  const std::vector<RunLine> lines = runLinesOf(document_.source()).usable;
  if (const auto line = std::ranges::find(lines, module, &RunLine::part); line != lines.end())
    return runVetted(*line);
  const trace::InputFormat before = reading_.input().format();
  if (module != reading_.module())
    textRun_.clear();
  reading_.choose(module);
  reading_.dropNotice();
  if (const Source input = reading_.input(); input.format() != before)
    setPipeline(defaultPipeline(input.format(), input.text()), false);
  start({});
}

void Session::allowWithheld() {
  compiler_.allowWithheld();
  if (!withheldIncludes().isEmpty())
    command_.trustedInput = shown_.source.bytes;
  run(Pipeline(command_.whole()));
}

void Session::stop() {
  if (compiler_.isBusy() && activity_ == Activity::Recording)
    return endWithoutIr(
        {.text = tr("Stopped while %1 was running.").arg(compilerOf(document_.source())),
         .isError = false});
  recording_.stop();
}

void Session::renew() {
  QStringList outdated = reading_.renew();
  if (const QByteArray& text = document_.source().bytes; std::exchange(textRun_, text) != text) {
    // Those that were typed since the last run are meant for this text.
    QStringList undone = experimentsIn(pipeline().arguments);
    undone.removeIf([&](const QString& flag) { return !experimentsRun_.contains(flag); });
    outdated << undone;
    for (const Insertion::Pass& pass : shown_.insertion.passes)
      undone << tr("the added %1").arg(pass.name);
    if (!undone.isEmpty()) {
      undone_ = undone;
      if (!isScratch_)
        reading_.tell(tr("The text has changed, so your experiments were undone"),
                      undone.join(", "));
    }
  }
  if (!outdated.isEmpty()) {
    command_.change({}, outdated);
    emit pipelineChanged();
  }
}

void Session::start(Wish wish, bool isLive) {
  pause_.stop();
  renew();
  if (std::exchange(isPasted_, false)) {
    recognisePaste();
    wish = {};
    isLive = false;
  }
  guide_.expect(std::move(wish));
  experimentsRun_ = experimentsIn(pipeline().arguments);
  Run run{.source = reading_.input(), .pipeline = pipeline(), .isLive = isLive};
  run.insertion = Insertion::takeFrom(run.pipeline);
  if (isSourceCode(run.source))
    return compileAndRecord(std::move(run));
  compiler_.reset();
  record(std::move(run), Activity::Recording);
}

void Session::compileAndRecord(Run run) {
  recording_.abandon();
  coming_ = {.isLive = run.isLive};
  activity_ = Activity::Recording;
  compiler_.compile(run.source, pipeline(), [this, run]() mutable {
    if (activity_ != Activity::Recording)
      return; // A trace or a log is being opened.
    const Compiler::Result& result = compiler_.result();
    if (result.pipeline != pipeline()) {
      command_.follow(result.pipeline);
      run.pipeline = result.pipeline;
      run.insertion = Insertion::takeFrom(run.pipeline);
      emit pipelineChanged();
    }
    if (result.source.name != run.source.name)
      document_.rename(result.source.name);
    if (result.error)
      return failToCompile(result);
    run.source = {irNameOf(run.source), {}, result.ir};
    record(run, Activity::Recording);
  });
  if (!isLive())
    report({});
  emit stateChanged();
}

void Session::failToCompile(const Compiler::Result& result) {
  const CompileError& error = *result.error;
  const QString& name = result.source.name;
  if (!result.withheld.isEmpty())
    return endWithoutIr({tr("%1 asks for files of yours, so it was not run").arg(name),
                         result.withheld.join('\n'),
                         false,
                         {Remedy::AllowWithheld}});
  if (isScratch_ && error.line != 0)
    return endWithSlip(error);
  Notice notice{tr("%1 could not be compiled").arg(name), error.message};
  if (error.line != 0) {
    notice.text =
        tr("%3 has an error at line %1, column %2").arg(error.line).arg(error.column).arg(name);
    notice.remedies.push_back(Remedy::ShowInput);
  }
  if (!result.log.isEmpty())
    notice.remedies.push_back(Remedy::ShowLog);
  endWithoutIr(notice);
}

void Session::endWithoutIr(const Notice& notice) {
  compiler_.cancel();
  activity_ = Activity::Idle;
  slip_.reset();
  if (!isScratch_) {
    shown_ = {};
    earlier_.clear();
    selection_.setTrace(nullptr);
  } else if (selection_.isValid()) {
    slip_ = CompileError{notice.text};
  }
  report(notice);
  emit stateChanged();
  emit finished();
}

/// Half-typed text may also fail the verifier, or define nothing.
std::optional<CompileError> Session::slipIn(const Recorded& recorded) const {
  if (!isScratch_ || activity_ != Activity::Recording || !recorded.trace ||
      !recorded.trace->ending())
    return std::nullopt;
  const trace::Trace& trace = *recorded.trace;
  if (const trace::Ending& ending = *trace.ending();
      ending.line != 0 && !isSourceCode(document_.source()))
    return CompileError{toQString(ending.error), int(ending.line), int(ending.column)};
  if (!isLive() || (!trace.steps().empty() && trace.units().size() > 1))
    return std::nullopt;
  const Notice outcome = outcomeOf(trace, coming_.pipeline);
  return CompileError{outcome.isError ? outcome.detail : outcome.text};
}

void Session::endWithSlip(const CompileError& slip) {
  activity_ = Activity::Idle;
  slip_ = slip;
  emit stateChanged();
  emit finished();
}

Pipeline Session::commandOf(const Run& run) const {
  return command_.forRecorder(run.insertion.appliedTo(run.pipeline));
}

void Session::record(Run run, Activity activity) {
  coming_ = std::move(run);
  activity_ = activity;
  if (command_.trustedInput != coming_.source.bytes)
    command_.trustedInput.reset();
  const Pipeline pipeline = commandOf(coming_);
  if (!isLive())
    report({});
  emit stateChanged();
  recording_.record(pipeline, coming_.source);
}

void Session::show(const Recorded& recorded, bool ended) {
  coming_.recorded = recorded;
  shown_ = coming_;
  earlier_.clear();
  slip_.reset();
  if (isScratch_ || !compiler_.result().ir.isEmpty())
    sources_ = compiler_.result().sources;
  QString unmet;
  if (isLive() && selection_.isValid() && recorded.trace && !recorded.trace->steps().empty())
    guide_.stayIn(recorded.trace);
  else
    unmet = guide_.show(recorded.trace, ended);
  if (ended && recorded.trace)
    report(outcomeOf(*recorded.trace, shown_.pipeline));
  if (!unmet.isEmpty() && outcome_.text.isEmpty())
    report({.text = unmet, .isError = false});
}

void Session::finish(const Recorded& recorded, const QString& problem) {
  if (activity_ == Activity::Recording && retry(recorded))
    return;
  if (const std::optional<CompileError> slip = slipIn(recorded))
    return endWithSlip(*slip);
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
  else if (recorded.trace && recorded.trace->steps().empty() && activity == Activity::Importing)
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
  const std::optional<QStringList> flags = reading_.recover(ending, pipeline());
  if (!flags) {
    Source source = document_.source();
    if (document_.isModified())
      source.path.clear();
    const bool isRefused = ending.line != 0 || toQString(ending.log).contains("input module ");
    if (!isRefused || !reading_.isAsOpened() ||
        !import::isLog({source.bytes.begin(), source.bytes.end()}, true))
      return false;
    const Notice refusal = outcomeOf(*recorded.trace, pipeline());
    openLog(source, guide_.wish());
    coming_.refusal = refusal;
    return true;
  }
  command_.change(*flags);
  emit pipelineChanged();
  start(guide_.wish(), isLive());
  return true;
}

void Session::finishLoad(const Recorded& recorded) {
  Source source = sourceOf(recorded.trace->input());
  const bool isOfLog = recorded.trace->command().origin == trace::Origin::Log;
  if (isOfLog)
    source.bytes = noInputNote();
  const bool runsAnew = pipelineForTrace_ && !isOfLog;
  runsAnew ? open(source, pipelineForTrace_, guide_.wish()) : close();
  sources_.assign(recorded.trace->sources().begin(), recorded.trace->sources().end());
  if (runsAnew)
    return;
  document_.reset(source);
  const Insertion insertion = command_.adopt(*recorded.trace, source);
  coming_ = {source, pipeline(), insertion};
  textRun_ = source.bytes;
  experimentsRun_ = experimentsIn(pipeline().arguments);
  emit pipelineChanged();
  emit opened(tracePath_);
  show(recorded, true);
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
  if (const std::optional<Notice> refusal = coming_.insertion.whyNotAdded(*recorded.trace))
    return report(*refusal);
  Run run = coming_;
  run.recorded = recorded;
  run.position = run.insertion.placeOfLast(*recorded.trace,
                                           selection_.trace()->unit(shown_.position.unit).name);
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
  guide_.expect(Wish{.function = wishToStay(selection_).function, .step = run.insertion.after});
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

void Session::report(Notice notice) {
  outcome_ = std::move(notice);
  emit outcomeChanged();
}

} // namespace irstep::ui
