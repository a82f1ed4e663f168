#include "ui/session/run/query_process.h"

#include <QJsonDocument>
#include <QProcess>
#include <QRegularExpression>

#include <unistd.h>

#include <csignal>

namespace irstep::ui {

QueryProcess::QueryProcess(QString recorder, QObject* parent)
    : QObject(parent), recorder_(std::move(recorder)) {}

QueryProcess::~QueryProcess() {
  cancel();
  for (QProcess* process : findChildren<QProcess*>())
    process->waitForFinished(3000);
}

void QueryProcess::start(const Recorded& recorded, trace::UnitId unit, const QStringList& words) {
  cancel();
  process_ = new QProcess(this);
  // In a group of its own, so that its replay can be ended with it.
  process_->setChildProcessModifier([] { ::setpgid(0, 0); });
  connect(process_, &QProcess::finished, this,
          [this, stillInUse = recorded.folder](int status, QProcess::ExitStatus how) {
            if (how != QProcess::NormalExit || status != 0)
              return fail(QString::fromUtf8(process_->readAllStandardError()));
            QList<QJsonObject> rows;
            for (const QByteArray& line : process_->readAllStandardOutput().split('\n'))
              if (const QJsonObject row = QJsonDocument::fromJson(line).object(); !row.isEmpty())
                rows.push_back(row);
            cancel();
            emit answered(rows);
          });
  connect(process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error == QProcess::FailedToStart)
      fail(tr("cannot start %1: %2").arg(recorder_, process_->errorString()));
  });
  const QString function = QString::fromStdString(recorded.trace->unit(unit).name);
  process_->start(
      recorder_, QStringList{"query", recorded.path(), "--function=" + function, "--json"} + words);
}

void QueryProcess::cancel() {
  QProcess* process = std::exchange(process_, nullptr);
  if (!process)
    return;
  process->disconnect(this);
  if (process->state() == QProcess::NotRunning)
    return process->deleteLater();
  connect(process, &QProcess::finished, process, &QObject::deleteLater);
  if (process->processId() <= 0 || ::kill(-pid_t(process->processId()), SIGTERM) != 0)
    process->kill();
}

void QueryProcess::fail(QString problem) {
  static const QRegularExpression prefix(R"(\Airstep-cli[^:]*: (error: )?)");
  cancel();
  problem = problem.remove(prefix).trimmed();
  emit failed(problem.isEmpty() ? tr("the query ended without an answer") : problem);
}

} // namespace irstep::ui
