#pragma once

#include "ui/session/session.h"

#include <deque>

namespace irstep::ui {

/// Skips steps of the session's run and edits its code, by way of `--skip` and `--replace` in its
/// command. Each is first tried in a short run, so that a refusal leaves the trace on show alone.
///
/// A detour changes the numbers of the steps after it. So the later ones are taken out, and put
/// back one run at a time, each at the same run of the same pass on the same function.
class Detours : public QObject {
  Q_OBJECT

public:
  explicit Detours(Session& session, QObject* parent = nullptr);

  [[nodiscard]] bool isBusy() const { return trial_.isBusy() || !later_.empty(); }
  /// The session's run is one of those in between.
  [[nodiscard]] bool isUnderWay() const { return !later_.empty(); }
  [[nodiscard]] qsizetype skipCount() const;
  [[nodiscard]] qsizetype editCount() const;

  /// Of the trace on show.
  [[nodiscard]] bool isDetour(trace::StepNumber step) const;
  [[nodiscard]] bool canSwitch(trace::StepNumber step) const;
  [[nodiscard]] bool canEdit(Position position) const;
  /// Skips a pass, brings a skipped one back, or takes an edit out.
  void switchStep(trace::StepNumber step);

  /// What to start from: the code there, or the edit that stands there already.
  [[nodiscard]] QByteArray textToEdit(Position position) const;
  /// `editAccepted` or `editRefused` follows.
  void edit(Position position, const QByteArray& text);
  void cancel() { trial_.abandon(); }
  void undoAll();

signals:
  void editAccepted();
  /// `line` and `column` count from 1, and are 0 if the fault has no place.
  void editRefused(const QString& reason, int line, int column);

private:
  struct Detour {
    /// The step that is skipped, or that is the edit.
    trace::StepNumber step = 0;
    /// Empty for a skip.
    QString file;
    /// The skipped step, or the last pass before the edit.
    std::string function;
    Landmark landmark;
  };
  struct Change {
    Pipeline pipeline;
    std::deque<Detour> later;
    Wish wish;
    bool isEdit = false;
  };

  [[nodiscard]] bool isReady() const;
  [[nodiscard]] const trace::Trace& trace() const { return *session_.selection().trace(); }
  [[nodiscard]] trace::StepNumber editStepAt(Position position) const;
  [[nodiscard]] Detour detourAt(trace::StepNumber step, const QString& file) const;
  /// The command without the detours from `step` on. Those after it are to be put back.
  [[nodiscard]] Change cutAt(trace::StepNumber step) const;
  static void add(const Detour& detour, Pipeline& pipeline);
  void attempt(Change change, trace::StepNumber step);
  void finishTrial(const Recorded& recorded, const QString& problem);
  void commit(Change change);
  void putBackNext();

  Session& session_;
  Change attempted_;
  std::deque<Detour> later_;
  Wish wish_;
  /// The command of the run that `later_` waits for.
  Pipeline awaited_;
  QStringList lost_;
  Recording trial_;
};

} // namespace irstep::ui
