#include "ui/banks/uniformity.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QRegularExpression>

#include <unistd.h>

#include <csignal>

namespace irstep::ui {
namespace {

constexpr std::size_t answersKept = 16;

std::optional<std::uint32_t> lineOf(const QJsonObject& object) {
  const int line = object["line"].toInt();
  return line > 0 ? std::optional<std::uint32_t>(line - 1) : std::nullopt;
}

ValueTable tableOf(const QByteArray& lines) {
  ValueTable table;
  for (const QByteArray& line : lines.split('\n')) {
    const QJsonObject row = QJsonDocument::fromJson(line).object();
    if (row.isEmpty())
      continue;
    ValueFacts value{row["value"].toString(), lineOf(row), row["type"].toString(),
                     row["bank"].toString(), row["uniform"].toBool()};
    if (const QJsonObject cause = row["because"].toObject(); !cause.isEmpty())
      value.cause = {cause["kind"].toString(), cause["value"].toString(), lineOf(cause),
                     cause["reason"].toString()};
    table.add(std::move(value));
  }
  return table;
}

ValueTable failed(QString problem) {
  static const QRegularExpression prefix(R"(\Airstep-cli[^:]*: (error: )?)");
  ValueTable table;
  table.problem = problem.remove(prefix).trimmed();
  if (table.problem.isEmpty())
    table.problem = QObject::tr("the query ended without an answer");
  return table;
}

} // namespace

void ValueTable::add(ValueFacts value) {
  indexes_.insert(value.name, values.size());
  values.push_back(std::move(value));
}

const ValueFacts* ValueTable::find(const QString& name) const {
  const auto found = indexes_.find(name);
  return found == indexes_.end() ? nullptr : &values[*found];
}

std::vector<const ValueFacts*> ValueTable::chainFrom(const QString& name) const {
  std::vector<const ValueFacts*> chain;
  for (const ValueFacts* value = find(name); value && chain.size() < values.size();
       value = value->cause ? find(value->cause->value) : nullptr)
    chain.push_back(value);
  return chain;
}

UniformityQuery::UniformityQuery(QString recorder, QObject* parent)
    : QObject(parent), recorder_(std::move(recorder)) {}

UniformityQuery::~UniformityQuery() {
  cancel();
  for (QProcess* process : findChildren<QProcess*>())
    process->waitForFinished(3000);
}

std::shared_ptr<const ValueTable> UniformityQuery::ask(const Recorded& recorded,
                                                       Position position) {
  if (trace_.lock() != recorded.trace) {
    cancel();
    answers_.clear();
    trace_ = recorded.trace;
  }
  for (const auto& [place, table] : answers_)
    if (place == position) {
      cancel();
      return table;
    }
  if (process_ && asked_ == position)
    return nullptr;
  cancel();
  asked_ = position;
  process_ = new QProcess(this);
  // In a group of its own, so that its replay can be ended with it.
  process_->setChildProcessModifier([] { ::setpgid(0, 0); });
  connect(process_, &QProcess::finished, this,
          [this, stillInUse = recorded.folder](int status, QProcess::ExitStatus how) {
            finish(how == QProcess::NormalExit && status == 0
                       ? tableOf(process_->readAllStandardOutput())
                       : failed(QString::fromUtf8(process_->readAllStandardError())));
          });
  connect(process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error == QProcess::FailedToStart)
      finish(failed(tr("cannot start %1: %2").arg(recorder_, process_->errorString())));
  });
  process_->start(recorder_,
                  {"query", recorded.path(), QString("--step=%1").arg(position.step),
                   "--function=" + QString::fromStdString(recorded.trace->unit(position.unit).name),
                   "uniformity", "--json"});
  return nullptr;
}

void UniformityQuery::cancel() {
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

void UniformityQuery::finish(ValueTable table) {
  cancel();
  answers_.emplace_front(asked_, std::make_shared<const ValueTable>(std::move(table)));
  if (answers_.size() > answersKept)
    answers_.pop_back();
  emit answered();
}

} // namespace irstep::ui
