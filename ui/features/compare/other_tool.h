#pragma once

#include "ui/session/run/recording.h"

namespace irstep::ui {

/// Runs an `opt` or `llc` that is not ours, without a shell, and imports its log.
class OtherTool : public QObject {
  Q_OBJECT

public:
  /// `recorder` is the path of irstep-cli.
  explicit OtherTool(QString recorder, QObject* parent = nullptr);

  /// `program` must be the user's own choice. It gets the pipeline without our flags. Unless
  /// the input is trusted, it cannot make the program read the user's files.
  void run(const QString& program, const Pipeline& pipeline, const Source& source, bool isTrusted);
  /// No more is heard of the run.
  void cancel();
  [[nodiscard]] bool isBusy() const { return folder_ != nullptr; }

signals:
  /// The trace has steps. `error` is what the program said if it failed after them.
  void finished(const Recorded& recorded, const QString& error);
  void failed(const QString& message);
  /// The program could not be kept from reading files, so it was not run on the input.
  void trustWanted(const QString& reason);

private:
  void start(const QStringList& arguments, const std::function<void(const Process::Exit&)>& then);
  void inspectInput();
  /// `text` is the input as IR or MIR, if that can be had.
  void compile(const std::optional<QByteArray>& text);
  void importLog(const Process::Exit& exit);
  void fail(const QString& message);
  [[nodiscard]] QString outputPath() const { return folder_->filePath("log"); }
  [[nodiscard]] QString inputPath() const { return folder_->filePath("input/" + source_.name); }
  [[nodiscard]] QString complaint() const;

  QString program_;
  Pipeline pipeline_;
  Source source_;
  bool isTrusted_ = false;
  QByteArray help_;
  std::shared_ptr<QTemporaryDir> folder_;
  Process process_;
  QString error_;
  Recording import_;
};

} // namespace irstep::ui
