#include "ui/session/run/recording.h"

#include "ui/session/run/notice.h"

#include <QDir>

namespace irstep::ui {
namespace {

using namespace std::chrono_literals;

/// Most runs are over by then, and are shown once and whole.
constexpr auto firstPoll = 500ms;
constexpr auto laterPolls = 250ms;

} // namespace

Process::Launch Recorded::query(const QString& recorder, trace::UnitId unit,
                                const QStringList& words) const {
  const QString function = toQString(trace->unit(unit).name);
  return {.program = recorder,
          .arguments = QStringList{"query", path(), "--function=" + function, "--json"} + words,
          .needs = folder};
}

Recording::Recording(QString recorder, QObject* parent)
    : QObject(parent), recorder_(std::move(recorder)) {
  pollTimer_.setSingleShot(true);
  connect(&pollTimer_, &QTimer::timeout, this, &Recording::poll);
  connect(&jobs_, &Jobs::failed, this, &Recording::finish);
}

void Recording::begin() {
  abandon();
  busy_ = true;
  refusal_.clear();
  recorded_ = {.folder = std::make_shared<QTemporaryDir>(QDir::temp().filePath("irstep-XXXXXX"))};
}

QString Recording::inputFile(const Source& source) {
  if (source.isOnDisk())
    return source.path;
  QDir(recorded_.folder->path()).mkdir("input");
  const QString copy = recorded_.folder->filePath("input/" + source.name);
  writeFile(copy, source.bytes);
  return copy;
}

void Recording::record(const Pipeline& pipeline, const Source& source) {
  begin();
  launch([&] {
    return QStringList{pipeline.tool}
           << argumentsFor(pipeline, inputFile(source), source.format())
           << (pipeline.tool == "opt" ? QStringList{"-disable-output"} : QStringList{"-o", "-"});
  });
}

void Recording::import(const Source& log) {
  begin();
  recorded_.isFromFile = true;
  recorded_.openedPath = log.path;
  percentImported_ = 0;
  launch([&] {
    return QStringList{"import", log.path.isEmpty() ? inputFile(log) : log.path, "--progress",
                       "--json"};
  });
}

void Recording::launch(const std::function<QStringList()>& arguments) {
  if (!recorded_.folder->isValid())
    return finish(tr("Cannot make a folder for the trace in %1: %2.")
                      .arg(QDir::tempPath(), recorded_.folder->errorString()));
  Process::Launch command{.program = recorder_, .needs = recorded_.folder};
  try {
    command.arguments = arguments() << "--trace=" + recorded_.path();
  } catch (const trace::Error& error) {
    return finish(capitalized(error.what()));
  }
  if (!recorded_.isFromFile)
    command.outputFile = "/dev/null";
  reader_ = std::make_shared<trace::Reader>(recorded_.path().toStdString());
  pollTimer_.start(firstPoll);
  const auto ended = [this](const Process::Exit& exit) {
    exit_ = exit;
    if (!exit.startError.isEmpty())
      return finish(tr("Cannot start the recorder %1: %2.").arg(recorder_, exit.startError));
    poll();
  };
  process_.start(command, ended, [this](const QJsonObject& line) {
    percentImported_ = line["percent"].toInt(percentImported_);
    refusal_ = line["refusal"].toString();
  });
}

void Recording::load(const QString& path) {
  begin();
  recorded_.isFromFile = true;
  recorded_.openedPath = path;
  jobs_.run(
      [path, copy = recorded_](const std::stop_token&) {
        auto trace = std::make_shared<const trace::Trace>(trace::load(path.toStdString()));
        if (copy.folder->isValid())
          QFile::copy(path, copy.path());
        return trace;
      },
      [this](std::shared_ptr<const trace::Trace> trace) {
        recorded_.trace = std::move(trace);
        finish({});
      });
}

void Recording::poll() {
  // A reader serves one thread at a time. The job that has it polls again when it is done.
  if (jobs_.isBusy())
    return;
  const bool last = !process_.isBusy();
  jobs_.run(
      [reader = reader_](const std::stop_token&) {
        return reader->poll() ? reader->trace() : nullptr;
      },
      [this, last](const std::shared_ptr<const trace::Trace>& trace) {
        if (trace)
          recorded_.trace = trace;
        if (last)
          return finish(recorded_.trace && recorded_.trace->ending() ? QString() : whyUnfinished());
        pollTimer_.start(process_.isBusy() ? laterPolls : 0ms);
        if (trace && !trace->steps().empty() && !trace->ending())
          emit grew(Recorded(recorded_));
      });
}

QString Recording::whyUnfinished() const {
  if (process_.wasStopped())
    return {};
  return capitalized(refusal_.isEmpty() ? exit_.complaint() : refusal_) + '.';
}

void Recording::abandon() {
  busy_ = false;
  pollTimer_.stop();
  jobs_.cancel();
  reader_.reset();
  process_.abandon();
  recorded_ = {};
}

void Recording::finish(const QString& problem) {
  const Recorded recorded = recorded_;
  abandon();
  emit finished(recorded, problem);
}

} // namespace irstep::ui
