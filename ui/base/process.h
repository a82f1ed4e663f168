#pragma once

#include <QJsonObject>
#include <QObject>

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>

class QProcess;

namespace irstep::ui {

/// Runs one program at a time, without a shell. Starting another abandons the one before, of which
/// no more is heard. A program is ended in one way: it and all that it started get SIGTERM, so that
/// they can clean up, and SIGKILL once their grace is over.
class Process : public QObject {
public:
  struct Launch {
    QString program;
    QStringList arguments;
    /// Empty for ours.
    QString directory;
    QByteArray input;
    /// Takes the output, if it is not wanted in memory.
    QString outputFile;
    bool mergesErrors = false;
    /// Such as its folder: kept until it has ended, even if it is abandoned.
    std::shared_ptr<void> needs;
    std::chrono::milliseconds grace = std::chrono::seconds(3);
  };

  struct Exit {
    /// Why it did not start; empty if it did.
    QString startError;
    int status = 0;
    int signal = 0;
    /// `run` gave up on it.
    bool isCutShort = false;
    QByteArray output;
    /// The end of its standard error.
    QString errors;

    [[nodiscard]] bool succeeded() const;
    /// The lines of the output that are JSON objects.
    [[nodiscard]] QList<QJsonObject> rows() const;
    /// Why irstep-cli gave no result, as a clause.
    [[nodiscard]] QString complaint() const;
  };

  ~Process() override;

  /// Never blocks. `printed` takes each line of JSON as it comes, in place of `Exit::output`.
  void start(const Launch& launch, const std::function<void(const Exit&)>& done,
             const std::function<void(const QJsonObject&)>& printed = {});
  /// Its last lines and `done` follow.
  void stop();
  void abandon();
  [[nodiscard]] bool isBusy() const { return process_ != nullptr; }
  [[nodiscard]] bool wasStopped() const { return stopped_; }

  /// Blocks, so it is for pool threads.
  static Exit run(const Launch& launch, std::chrono::milliseconds limit,
                  const std::stop_token& stop);

private:
  QProcess* process_ = nullptr;
  QByteArray errors_;
  bool stopped_ = false;
};

} // namespace irstep::ui
