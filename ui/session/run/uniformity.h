#pragma once

#include "ui/session/run/recording.h"
#include "ui/session/view/navigation.h"

#include <QHash>

#include <deque>

namespace irstep::ui {

enum class Uniformity : std::uint8_t { Uniform, NotKnown, Divergent };

QString nameOf(Uniformity uniformity);

/// An IR value or a virtual register. Lines are indexes into `Snapshot::lines`.
struct ValueFacts {
  struct Cause {
    /// `source`, `operand`, `branch`, `loop-exit` or `caution`.
    QString kind;
    /// The next value of the chain; empty at its end.
    QString value;
    std::optional<std::uint32_t> line;
    QString reason;
  };

  QString name;
  std::optional<std::uint32_t> line;
  QString type;
  QString bank;
  /// None until the analysis has told.
  std::optional<Uniformity> uniformity;
  std::optional<Cause> cause;
};

struct ValueTable {
  std::vector<ValueFacts> values;
  /// Why the analysis gave no answer.
  QString problem;

  void add(ValueFacts value);
  [[nodiscard]] const ValueFacts* find(const QString& name) const;
  /// From the value to the source of its divergence; empty if there is no such value.
  [[nodiscard]] std::vector<const ValueFacts*> chainFrom(const QString& name) const;

private:
  QHash<QString, std::size_t> indexes_;
};

/// Asks the recorder for the uniformity of a function's values. That replays the run, so answers
/// are kept, and a new question ends the one before.
class UniformityQuery : public QObject {
  Q_OBJECT

public:
  explicit UniformityQuery(QString recorder) : recorder_(std::move(recorder)) {}

  /// Null if the answer is yet to come; `answered` then follows.
  std::shared_ptr<const ValueTable> ask(const Recorded& recorded, Position position);
  void cancel() { process_.abandon(); }
  [[nodiscard]] bool isBusy() const { return process_.isBusy(); }

signals:
  void answered();

private:
  void finish(const Process::Exit& exit);

  std::weak_ptr<const trace::Trace> trace_;
  std::deque<std::pair<Position, std::shared_ptr<const ValueTable>>> answers_;
  Position asked_;
  QString recorder_;
  Process process_;
};

} // namespace irstep::ui
