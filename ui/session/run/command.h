#pragma once

#include "ui/session/input/document.h"
#include "ui/session/run/insertion.h"

#include <QHash>
#include <QTemporaryDir>

namespace irstep::ui {

/// The command that the window shows, what of it waits for the user's leave, and what the recorder
/// is given besides.
class RunCommand {
public:
  [[nodiscard]] const Pipeline& pipeline() const { return pipeline_; }
  [[nodiscard]] const QStringList& withheld() const { return withheld_; }
  /// With what is withheld.
  [[nodiscard]] const Pipeline& whole() const { return whole_; }
  [[nodiscard]] Pipeline forRecorder(Pipeline pipeline) const;

  void set(const Pipeline& pipeline, bool isSomeoneElses);
  /// To the one that stands for clang's flags.
  void follow(const Pipeline& pipeline);
  void change(const QStringList& added, const QStringList& removed = {});
  /// Takes the command of an opened trace, and gives the passes that were added to it.
  Insertion adopt(const trace::Trace& trace, const Source& input);
  /// Gives the short name that a command shows, as in `--replace=12:edit-1`. Throws `trace::Error`.
  QString addEdit(const QByteArray& text);
  /// Drops what is withheld, and the leave that was given.
  void forget();

  /// The input whose inline assembly may read files. It must be reset before any other is run.
  std::optional<QByteArray> trustedInput;
  int passTimeout = 0;

private:
  Pipeline pipeline_;
  Pipeline whole_;
  QStringList withheld_;
  std::optional<QTemporaryDir> editFolder_;
  QHash<QString, QString> editPaths_;
};

} // namespace irstep::ui
