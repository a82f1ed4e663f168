#include "ui/session/pipeline/catalog.h"

#include "ui/base/text.h"

#include <QDir>
#include <QRegularExpression>

namespace irstep::ui {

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

QString noteOnPass(const QString& pass) {
  static const QHash<QString, QString> all = [] {
    QHash<QString, QString> notes;
    for (const QFileInfo& file : QDir(":/passes").entryInfoList()) {
      const QJsonObject rows = jsonResource(file.filePath()).object();
      for (const QString& names : rows.keys())
        for (const QString& name : names.split(", "))
          notes.insert(name, rows[names].toString());
    }
    return notes;
  }();
  return all.value(pass);
}

void Catalog::passes(const QString& triple,
                     const std::function<void(const std::vector<KnownPass>&)>& done) {
  QStringList arguments{"passes", "--json"};
  if (!triple.isEmpty())
    arguments << "--triple=" + triple;
  ask(arguments, [done](const Rows& rows) {
    std::vector<KnownPass> passes;
    for (const QJsonObject& row : rows)
      passes.push_back({row["name"].toString(), row["kind"].toString(),
                        row["parameters"].toString(), row["description"].toString()});
    done(passes);
  });
}

void Catalog::targets(const std::function<void(const std::vector<KnownTarget>&)>& done) {
  ask({"targets", "--json"}, [done](const Rows& rows) {
    std::vector<KnownTarget> targets;
    for (const QJsonObject& row : rows)
      targets.push_back({row["name"].toString(), row["description"].toString(),
                         row["triple"].toString(), row["cpus"].toVariant().toStringList()});
    done(targets);
  });
}

void Catalog::rules(const std::function<void(const std::vector<KnownRule>&)>& done) {
  ask({"rules", "--json"}, [done](const Rows& rows) {
    using Off = KnownRule::Off;
    const QHash<QString, Off> switches{{"safe", Off::Safe}, {"unsound", Off::Unsound}};
    std::vector<KnownRule> rules;
    for (const QJsonObject& row : rows)
      rules.push_back({row["rule"].toString(), row["pass"].toString(),
                       row["explanation"].toString(),
                       switches.value(row["when_off"].toString(), Off::Fixed)});
    done(rules);
  });
}

void Catalog::ask(const QStringList& arguments, const std::function<void(const Rows&)>& done) {
  process_.abandon();
  if (answers_.contains(arguments))
    return done(answers_[arguments]);
  process_.start({recorder_, arguments}, [=, this](const Process::Exit& exit) {
    if (!exit.succeeded())
      return emit failed(exit.complaint());
    done(*answers_.insert(arguments, exit.rows()));
  });
}

} // namespace irstep::ui
