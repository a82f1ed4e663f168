#pragma once

#include "ui/base/process.h"

#include <QHash>

#include <vector>

namespace irstep::ui {

struct KnownPass {
  QString name;
  /// `module`, `cgscc`, `function`, `loop` or `machine`.
  QString kind;
  QString parameters;
  QString description;
};

struct KnownTarget {
  QString name;
  QString description;
  QString triple;
  QStringList cpus;
};

struct KnownRule {
  enum class Off { Safe, Unsound, Fixed };

  QString id;
  QString pass;
  QString explanation;
  Off whenOff = Off::Fixed;
};

/// The target that compiles for a triple, or that `-march` names; null if LLVM has none.
const KnownTarget* findTarget(const std::vector<KnownTarget>& targets, const QString& triple);

/// What a pass does, in two or three sentences, from resources/passes. Empty if we have none.
QString noteOnPass(const QString& pass);

/// Asks the recorder, once, which passes, targets and rules it has. Only the last question is
/// answered.
class Catalog : public QObject {
  Q_OBJECT

public:
  explicit Catalog(QString recorder) : recorder_(std::move(recorder)) {}

  void passes(const QString& triple,
              const std::function<void(const std::vector<KnownPass>&)>& done);
  void targets(const std::function<void(const std::vector<KnownTarget>&)>& done);
  void rules(const std::function<void(const std::vector<KnownRule>&)>& done);

signals:
  void failed(const QString& message);

private:
  using Rows = QList<QJsonObject>;

  void ask(const QStringList& arguments, const std::function<void(const Rows&)>& done);

  QString recorder_;
  QHash<QStringList, Rows> answers_;
  Process process_;
};

} // namespace irstep::ui
