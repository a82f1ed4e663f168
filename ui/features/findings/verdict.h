#pragma once

#include "core/diff/diff.h"
#include "core/trace/model.h"

#include <QJsonObject>
#include <QStringList>

#include <array>

/// What `irstep-cli check` and `reduce` print, as values. All text is plain.
namespace irstep::ui {

struct RunValue {
  /// An index into `Snapshot::lines`. Arguments are on the `define` line.
  std::uint32_t line = 0;
  QString name;
  QString value;
  qint64 count = 1;
  /// The first few, if it ran more than once.
  QStringList rounds;
  bool isFirstDifference = false;
};

struct RunAccount {
  QString outcome;
  std::vector<RunValue> values;

  /// Null if the runs do not part in this function.
  [[nodiscard]] const RunValue* firstDifference() const;
};

/// The code before and after a step, run on one input.
struct Witness {
  enum class Relation { Refines, Differs, ProvesNothing };

  /// The function that was called, which may be a caller of the one that changed.
  QString entry;
  /// As `--input` takes it.
  QString input;
  std::vector<std::pair<QString, QString>> inputs;
  Relation relation = Relation::ProvesNothing;
  QString summary;
  std::array<RunAccount, 2> runs;

  [[nodiscard]] const RunAccount& on(diff::Side side) const { return runs.at(std::size_t(side)); }
};

/// How the check of one changed step went.
struct StepStatus {
  enum class Kind { Ran, Verified, Fault, Unchecked };

  trace::StepNumber step = 0;
  QString function;
  Kind kind = Kind::Unchecked;
  qint64 inputs = 0;
  QString obstacle;
};

struct Verdict {
  enum class Kind { Miscompile, Invalid, Crash, Hang, NoFaultFound, Unchecked };

  struct Obstacle {
    QString reason;
    qint64 steps = 0;
  };
  struct Opinion {
    QString verdict;
    QString text;
  };

  Kind kind = Kind::Unchecked;
  std::optional<trace::StepNumber> step;
  QString pass;
  QString function;
  /// Changed steps that were run, and the rest.
  qint64 checked = 0;
  qint64 unchecked = 0;
  qint64 inputs = 0;
  QString summary;
  /// What the verifier or the crash printed.
  QString message;
  /// Whole sentences on what else bears on the verdict.
  QStringList notes;
  std::vector<Obstacle> obstacles;
  std::optional<Opinion> alive;
  std::optional<Witness> witness;

  [[nodiscard]] bool isFault() const { return kind < Kind::NoFaultFound; }
  /// As the command line has it, such as `miscompile`.
  [[nodiscard]] QString word() const;
};

/// The first instruction of a function that a verifier's message quotes, as an index into its
/// lines.
std::optional<std::uint32_t> lineQuotedBy(const QString& message, const trace::Snapshot& function);

struct Reduction {
  /// A file name without a folder.
  QString name;
  QByteArray test;
  QByteArray report;
  qint64 instructionsBefore = 0;
  qint64 instructionsAfter = 0;
  bool wasStopped = false;
  /// The RUN line was run on the test, and showed the fault.
  bool isConfirmed = false;
  QStringList notes;

  bool operator==(const Reduction&) const = default;
};

/// A word that is not known reads as `Unchecked`, never as success.
StepStatus stepStatusOf(const QJsonObject& line);
Verdict verdictOf(const QJsonObject& line);

} // namespace irstep::ui
