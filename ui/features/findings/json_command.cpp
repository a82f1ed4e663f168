#include "ui/features/findings/json_command.h"

#include <QJsonDocument>
#include <QProcess>
#include <QTimer>

namespace irstep::ui {
namespace {

using namespace std::chrono_literals;

/// A reduction that is stopped still confirms and writes its best test.
constexpr auto timeToStop = 20s;
constexpr auto timeToQuit = 3000ms;

void askToEnd(QProcess* process) {
  process->terminate();
  QTimer::singleShot(timeToStop, process, &QProcess::kill);
}

} // namespace

JsonCommand::JsonCommand(QString program, QObject* parent)
    : QObject(parent), program_(std::move(program)) {}

JsonCommand::~JsonCommand() {
  abandon();
  // Left to itself QProcess would kill the command, which then could not end its children.
  for (QProcess* process : findChildren<QProcess*>())
    process->waitForFinished(timeToQuit.count());
}

void JsonCommand::start(const QStringList& arguments, std::shared_ptr<QTemporaryDir> folder) {
  abandon();
  stopped_ = false;
  process_ = new QProcess(this);
  process_->setStandardInputFile(QProcess::nullDevice());
  connect(process_, &QProcess::readyReadStandardOutput, this, &JsonCommand::readLines);
  connect(process_, &QProcess::finished, this, [this] {
    readLines();
    finish(lastWords());
  });
  connect(process_, &QProcess::finished, process_,
          [process = process_, stillInUse = std::move(folder)] { process->deleteLater(); });
  connect(process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error != QProcess::FailedToStart)
      return;
    process_->deleteLater();
    finish(tr("Cannot start %1: %2.").arg(program_, process_->errorString()));
  });
  process_->start(program_, arguments);
}

void JsonCommand::stop() {
  if (process_ && !std::exchange(stopped_, true))
    askToEnd(process_);
}

void JsonCommand::abandon() {
  if (QProcess* process = std::exchange(process_, nullptr)) {
    process->disconnect(this);
    if (process->state() != QProcess::NotRunning)
      askToEnd(process);
  }
}

void JsonCommand::readLines() {
  while (process_ && process_->canReadLine())
    if (const auto line = QJsonDocument::fromJson(process_->readLine()); line.isObject())
      emit printed(line.object());
}

QString JsonCommand::lastWords() const {
  QString message = QString::fromUtf8(process_->readAllStandardError().right(2000)).trimmed();
  for (const char* prefix : {"irstep-cli: ", "error: "})
    if (message.startsWith(prefix))
      message.remove(0, qstrlen(prefix));
  if (process_->exitStatus() == QProcess::CrashExit)
    return tr("irstep-cli was ended by signal %1. %2").arg(process_->exitCode()).arg(message);
  return message.isEmpty()
             ? tr("irstep-cli ended with status %1 and gave no result.").arg(process_->exitCode())
             : message;
}

void JsonCommand::finish(const QString& problem) {
  abandon();
  emit finished(problem.trimmed());
}

} // namespace irstep::ui
