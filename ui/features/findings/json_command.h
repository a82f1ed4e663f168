#pragma once

#include <QJsonObject>
#include <QTemporaryDir>

#include <memory>

class QProcess;

namespace irstep::ui {

/// Runs one `irstep-cli` command at a time, and hands on its lines of JSON as they come. It never
/// blocks. Starting another abandons the one before, of which no more is heard.
class JsonCommand : public QObject {
  Q_OBJECT

public:
  explicit JsonCommand(QString program, QObject* parent = nullptr);
  ~JsonCommand() override;

  /// `folder` is kept for as long as the command runs.
  void start(const QStringList& arguments, std::shared_ptr<QTemporaryDir> folder);
  /// Asks the command to end. Its last lines and `finished` follow.
  void stop();
  void abandon();
  [[nodiscard]] bool isBusy() const { return process_ != nullptr; }
  [[nodiscard]] bool wasStopped() const { return stopped_; }

signals:
  void printed(const QJsonObject& line);
  /// `problem` is what to tell the user if the lines held no result.
  void finished(const QString& problem);

private:
  void readLines();
  void finish(const QString& problem);
  [[nodiscard]] QString lastWords() const;

  QString program_;
  QProcess* process_ = nullptr;
  bool stopped_ = false;
};

} // namespace irstep::ui
