#include "ui/session/run/recording.h"

#include <QDir>
#include <QJsonDocument>
#include <QProcess>

namespace irstep::ui {
namespace {

using namespace std::chrono_literals;

/// Most runs are over by then, and are shown once and whole.
constexpr auto firstPoll = 500ms;
constexpr auto laterPolls = 250ms;
constexpr auto timeToStop = 3000ms;
constexpr qsizetype longestError = 2000;

void askToEnd(QProcess* process) {
  process->terminate();
  QTimer::singleShot(timeToStop, process, &QProcess::kill);
}

} // namespace

Recording::Recording(QString recorder, QObject* parent)
    : QObject(parent), recorder_(std::move(recorder)) {
  pollTimer_.setSingleShot(true);
  connect(&pollTimer_, &QTimer::timeout, this, &Recording::poll);
  connect(&jobs_, &Jobs::failed, this, &Recording::finish);
}

Recording::~Recording() {
  abandon();
  // Left to itself QProcess would kill the recorder, which then could not end its worker.
  for (QProcess* process : findChildren<QProcess*>())
    process->waitForFinished(timeToStop.count());
}

void Recording::begin() {
  abandon();
  busy_ = true;
  recorded_ = {.folder = std::make_shared<QTemporaryDir>(QDir::temp().filePath("irstep-XXXXXX"))};
}

QString Recording::inputFile(const Source& source) {
  if (QFile file(source.path);
      !source.path.isEmpty() && QFileInfo(file).isFile() && file.open(QIODevice::ReadOnly) &&
      sourceOfBytes({}, {}, file.readAll().toStdString()).bytes == source.bytes)
    return source.path;
  QDir(recorded_.folder->path()).mkdir("input");
  const QString copy = recorded_.folder->filePath("input/" + source.name);
  writeFile(copy, source.bytes);
  return copy;
}

void Recording::record(const Pipeline& pipeline, const Source& source) {
  begin();
  if (!recorded_.folder->isValid())
    return finish(tr("Cannot make a folder for the trace in %1: %2.")
                      .arg(QDir::tempPath(), recorded_.folder->errorString()));
  QStringList arguments{pipeline.tool};
  try {
    arguments << argumentsFor(pipeline, inputFile(source), source.format());
  } catch (const trace::Error& error) {
    return finish(error.what());
  }
  arguments << (pipeline.tool == "opt" ? QStringList{"-disable-output"} : QStringList{"-o", "-"})
            << "--trace=" + recorded_.path();
  launch(arguments, false);
}

void Recording::import(const Source& log) {
  begin();
  recorded_.isFromFile = true;
  recorded_.openedPath = log.path;
  percentImported_ = 0;
  if (!recorded_.folder->isValid())
    return finish(tr("Cannot make a folder for the trace in %1: %2.")
                      .arg(QDir::tempPath(), recorded_.folder->errorString()));
  try {
    launch({"import", log.path.isEmpty() ? inputFile(log) : log.path, "--progress", "--json",
            "--trace=" + recorded_.path()},
           true);
  } catch (const trace::Error& error) {
    finish(error.what());
  }
}

void Recording::launch(const QStringList& arguments, bool withProgress) {
  reader_ = std::make_shared<trace::Reader>(recorded_.path().toStdString());
  process_ = new QProcess(this);
  process_->setStandardInputFile(QProcess::nullDevice());
  if (!withProgress)
    process_->setStandardOutputFile(QProcess::nullDevice());
  connect(process_, &QProcess::readyReadStandardOutput, this, [this] {
    while (process_->canReadLine())
      percentImported_ =
          QJsonDocument::fromJson(process_->readLine())["percent"].toInt(percentImported_);
  });
  // Not in a file, which could not tell of a full disk.
  lastErrors_.clear();
  connect(process_, &QProcess::readyReadStandardError, this, [this] {
    lastErrors_ = (lastErrors_ + process_->readAllStandardError()).right(longestError);
  });
  connect(process_, &QProcess::finished, this, &Recording::poll);
  connect(process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error == QProcess::FailedToStart)
      finish(tr("Cannot start the recorder %1: %2.").arg(recorder_, process_->errorString()));
  });
  pollTimer_.start(firstPoll);
  process_->start(recorder_, arguments);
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
  const bool last = process_->state() == QProcess::NotRunning;
  jobs_.run(
      [reader = reader_](const std::stop_token&) {
        return reader->poll() ? reader->trace() : nullptr;
      },
      [this, last](const std::shared_ptr<const trace::Trace>& trace) {
        if (trace)
          recorded_.trace = trace;
        if (last)
          return finish(recorded_.trace && recorded_.trace->ending() ? QString() : whyUnfinished());
        pollTimer_.start(process_->state() == QProcess::NotRunning ? 0ms : laterPolls);
        if (trace && !trace->steps().empty() && !trace->ending())
          emit grew(Recorded(recorded_));
      });
}

QString Recording::whyUnfinished() const {
  if (process_->property("stopped").toBool())
    return {};
  const QString message = QString::fromUtf8(lastErrors_).trimmed();
  // The importer names the cause after the file, which may be a copy of ours.
  if (const qsizetype cause = message.indexOf("': ");
      message.contains("cannot import '") && cause >= 0)
    return message.mid(cause + 3, 1).toUpper() + message.mid(cause + 4) + '.';
  if (message.contains("cannot write the trace '"))
    return tr("Cannot write the trace in the temporary folder %1: %2. Make room there, or set "
              "TMPDIR to another folder.")
        .arg(QDir::tempPath(), message.section("': ", -1));
  if (process_->exitStatus() == QProcess::CrashExit)
    return tr("The recorder was ended by signal %1. %2").arg(process_->exitCode()).arg(message);
  return tr("The recorder ended with status %1 and did not finish the trace. %2")
      .arg(process_->exitCode())
      .arg(message);
}

void Recording::stop() {
  if (!process_)
    return;
  process_->setProperty("stopped", true);
  askToEnd(process_);
}

void Recording::abandon() {
  busy_ = false;
  pollTimer_.stop();
  jobs_.cancel();
  reader_.reset();
  if (QProcess* process = std::exchange(process_, nullptr)) {
    process->disconnect(this);
    if (process->state() == QProcess::NotRunning) {
      process->deleteLater();
    } else {
      connect(process, &QProcess::finished, process,
              [process, stillInUse = recorded_.folder] { process->deleteLater(); });
      askToEnd(process);
    }
  }
  recorded_ = {};
}

void Recording::finish(const QString& problem) {
  const Recorded recorded = recorded_;
  abandon();
  emit finished(recorded, problem);
}

} // namespace irstep::ui
