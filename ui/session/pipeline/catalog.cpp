#include "ui/session/pipeline/catalog.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QRegularExpression>

namespace irstep::ui {
namespace {

std::vector<QJsonObject> objectsOf(const QByteArray& lines) {
  std::vector<QJsonObject> objects;
  for (const QByteArray& line : lines.split('\n'))
    if (const QJsonDocument document = QJsonDocument::fromJson(line); document.isObject())
      objects.push_back(document.object());
  return objects;
}

} // namespace

const KnownTarget* findTarget(const std::vector<KnownTarget>& targets, const QString& triple) {
  static const QRegularExpression x86("^i[3-9]86$");
  const QString architecture =
      triple.section('-', 0, 0).replace(x86, "x86").replace("amd64", "x86_64");
  const KnownTarget* best = nullptr;
  for (const KnownTarget& target : targets) {
    if (target.name == triple || target.triple.section('-', 0, 0) == architecture)
      return &target;
    // An architecture may carry a version, as `thumbv7em` does.
    if (architecture.startsWith(target.name) && (!best || target.name.size() > best->name.size()))
      best = &target;
  }
  return best;
}

Catalog::Catalog(QString recorder, QObject* parent)
    : QObject(parent), recorder_(std::move(recorder)) {}

Catalog::~Catalog() {
  for (QProcess* process : findChildren<QProcess*>()) {
    process->disconnect(this);
    process->kill();
    process->waitForFinished();
  }
}

void Catalog::passes(const QString& triple,
                     const std::function<void(const std::vector<KnownPass>&)>& done) {
  QStringList arguments{"passes", "--json"};
  if (!triple.isEmpty())
    arguments << "--triple=" + triple;
  ask(arguments, [done](const QByteArray& lines) {
    std::vector<KnownPass> passes;
    for (const QJsonObject& row : objectsOf(lines))
      passes.push_back({row["name"].toString(), row["kind"].toString(),
                        row["parameters"].toString(), row["description"].toString()});
    done(passes);
  });
}

void Catalog::targets(const std::function<void(const std::vector<KnownTarget>&)>& done) {
  ask({"targets", "--json"}, [done](const QByteArray& lines) {
    std::vector<KnownTarget> targets;
    for (const QJsonObject& row : objectsOf(lines))
      targets.push_back({row["name"].toString(), row["description"].toString(),
                         row["triple"].toString(), row["cpus"].toVariant().toStringList()});
    done(targets);
  });
}

void Catalog::rules(const std::function<void(const std::vector<KnownRule>&)>& done) {
  ask({"rules", "--json"}, [done](const QByteArray& lines) {
    using Off = KnownRule::Off;
    const QHash<QString, Off> switches{{"safe", Off::Safe}, {"unsound", Off::Unsound}};
    std::vector<KnownRule> rules;
    for (const QJsonObject& row : objectsOf(lines))
      rules.push_back({row["rule"].toString(), row["pass"].toString(),
                       row["explanation"].toString(),
                       switches.value(row["when_off"].toString(), Off::Fixed)});
    done(rules);
  });
}

void Catalog::ask(const QStringList& arguments,
                  const std::function<void(const QByteArray&)>& done) {
  const int question = ++lastQuestion_;
  if (answers_.contains(arguments))
    return done(answers_[arguments]);
  auto* process = new QProcess(this);
  connect(process, &QProcess::errorOccurred, this, [this, process] {
    process->deleteLater();
    emit failed(tr("Cannot ask %1: %2.").arg(recorder_, process->errorString()));
  });
  connect(process, &QProcess::finished, this, [=, this](int status, QProcess::ExitStatus how) {
    process->deleteLater();
    if (how != QProcess::NormalExit)
      return;
    if (status != 0)
      return emit failed(QString::fromUtf8(process->readAllStandardError()).trimmed());
    answers_[arguments] = process->readAllStandardOutput();
    if (question == lastQuestion_)
      done(answers_[arguments]);
  });
  process->start(recorder_, arguments);
}

} // namespace irstep::ui
