#pragma once

#include "ui/session/run/recording.h"

namespace irstep::ui {

/// Runs an `opt` or `llc` that is not ours, without a shell, and imports its log.
class OtherTool : public QObject {
  Q_OBJECT

public:
  /// `recorder` is the path of irstep-cli.
  explicit OtherTool(QString recorder, QObject* parent = nullptr);

  /// `program` must be the user's own choice. It gets the pipeline without our flags.
  void run(const QString& program, const Pipeline& pipeline, const Source& source);
  /// No more is heard of the run.
  void cancel();
  [[nodiscard]] bool isBusy() const { return folder_ != nullptr; }

signals:
  /// The trace has steps. `error` is what the program said if it failed after them.
  void finished(const Recorded& recorded, const QString& error);
  void failed(const QString& message);

private:
  void start(const QStringList& arguments, const std::function<void(const Process::Exit&)>& then);
  void compile(const Pipeline& pipeline, const Source& source);
  void importLog(const Process::Exit& exit);
  void fail(const QString& message);
  [[nodiscard]] QString outputPath() const { return folder_->filePath("log"); }
  [[nodiscard]] QString complaint() const;

  QString program_;
  std::shared_ptr<QTemporaryDir> folder_;
  Process process_;
  QString error_;
  Recording import_;
};

} // namespace irstep::ui
