#include "ui/base/process.h"

#include <QDeadlineTimer>
#include <QJsonDocument>
#include <QProcess>
#include <QTimer>

#include <unistd.h>

#include <csignal>

namespace irstep::ui {
namespace {

void signalGroup(const QProcess& process, int signal) {
  // The child may not have made its group yet.
  if (const auto id = pid_t(process.processId()); id > 0 && ::kill(-id, signal) != 0)
    ::kill(id, signal);
}

} // namespace

bool Process::Exit::succeeded() const {
  return startError.isEmpty() && status == 0 && signal == 0 && !isCutShort;
}

QList<QJsonObject> Process::Exit::rows() const {
  QList<QJsonObject> objects;
  for (const QByteArray& line : output.split('\n'))
    if (const QJsonDocument document = QJsonDocument::fromJson(line); document.isObject())
      objects << document.object();
  return objects;
}

QString Process::Exit::complaint() const {
  const QString mark = "irstep-cli: error: ";
  if (!startError.isEmpty())
    return tr("cannot start irstep-cli: %1").arg(startError);
  if (signal == 0 && errors.contains(mark))
    return errors.section(mark, -1);
  const QString how = signal != 0 ? tr("irstep-cli was ended by signal %1").arg(signal)
                                  : tr("irstep-cli ended with status %1 and no result").arg(status);
  return errors.isEmpty() ? how : how + ": " + errors;
}

Process::~Process() {
  constexpr int timeToQuit = 3000;
  abandon();
  for (QProcess* process : findChildren<QProcess*>())
    if (!process->waitForFinished(timeToQuit)) {
      signalGroup(*process, SIGKILL);
      process->waitForFinished();
    }
}

void Process::start(const Launch& launch, const std::function<void(const Exit&)>& done,
                    const std::function<void(const QJsonObject&)>& printed) {
  constexpr qsizetype errorsKept = 2000;
  abandon();
  stopped_ = false;
  errors_.clear();
  auto* process = process_ = new QProcess(this);
  process->setChildProcessModifier([] { ::setpgid(0, 0); });
  process->setWorkingDirectory(launch.directory);
  process->setStandardOutputFile(launch.outputFile);
  if (launch.mergesErrors)
    process->setProcessChannelMode(QProcess::MergedChannels);
  auto* grace = new QTimer(process);
  grace->setInterval(launch.grace);
  connect(grace, &QTimer::timeout,
          [process, needs = launch.needs] { signalGroup(*process, SIGKILL); });

  const auto end = [this, process, done](const Exit& exit) {
    process->deleteLater();
    if (process != process_)
      return;
    process_ = nullptr;
    done(exit);
  };
  connect(process, &QProcess::readyReadStandardOutput, this, [this, process, printed] {
    while (printed && process == process_ && process->canReadLine())
      if (const QJsonDocument line = QJsonDocument::fromJson(process->readLine()); line.isObject())
        printed(line.object());
  });
  connect(process, &QProcess::readyReadStandardError, this, [this, process] {
    if (const QByteArray text = process->readAllStandardError(); process == process_)
      errors_ = (errors_ + text).right(errorsKept);
  });
  connect(process, &QProcess::finished, this,
          [this, process, end](int code, QProcess::ExitStatus how) {
            const bool crashed = how == QProcess::CrashExit;
            end({.status = crashed ? 0 : code,
                 .signal = crashed ? code : 0,
                 .output = process->isReadable() ? process->readAll() : QByteArray(),
                 .errors = QString::fromUtf8(errors_).trimmed()});
          });
  connect(process, &QProcess::errorOccurred, this, [process, end](QProcess::ProcessError error) {
    if (error == QProcess::FailedToStart)
      end({.startError = process->errorString()});
  });
  process->start(launch.program, launch.arguments);
  if (process->isWritable())
    process->write(launch.input);
  process->closeWriteChannel();
}

void Process::stop() {
  if (!process_ || std::exchange(stopped_, true))
    return;
  signalGroup(*process_, SIGTERM);
  process_->findChild<QTimer*>()->start();
}

void Process::abandon() {
  // One that was stopped may still be at work on its result.
  if (process_)
    stopped_ = false;
  stop();
  process_ = nullptr;
}

Process::Exit Process::run(const Launch& launch, std::chrono::milliseconds limit,
                           const std::stop_token& stop) {
  constexpr int glance = 15;
  Exit result{.isCutShort = true};
  Process process;
  process.start(launch, [&](const Exit& exit) { result = exit; });
  for (const QDeadlineTimer deadline(limit);
       process.isBusy() && !stop.stop_requested() && !deadline.hasExpired();)
    process.process_->waitForFinished(glance);
  return result;
}

} // namespace irstep::ui
