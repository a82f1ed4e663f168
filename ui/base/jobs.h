#pragma once

#include <QObject>
#include <QString>

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

namespace irstep::ui {

/// Runs one kind of work off the UI thread. A new job supersedes the one before, whose result is
/// never delivered; nor is any once the tracker is gone.
class Jobs : public QObject {
  Q_OBJECT

public:
  using QObject::QObject;
  ~Jobs() override;

  /// `work(const std::stop_token&)` runs on a pool thread and may outlive the tracker, so it must
  /// own all that it uses. `done(result)` runs on the UI thread. If `work` throws, `failed` is
  /// emitted.
  template <class Work, class Done>
  void run(Work work, Done done) {
    using Result = std::invoke_result_t<Work&, const std::stop_token&>;
    auto result = std::make_shared<std::optional<Result>>();
    start([work = std::move(work),
           result](const std::stop_token& stop) mutable { result->emplace(work(stop)); },
          [done = std::move(done), result]() mutable { done(std::move(**result)); });
  }

  /// Delivers the result at once if it is ready within that time. Quick work then shows in the
  /// same frame as the key press that asked for it.
  void waitFor(int milliseconds);
  void cancel();
  [[nodiscard]] bool isBusy() const { return job_ != nullptr; }

signals:
  void failed(const QString& message);

private:
  struct Job;

  void start(std::function<void(const std::stop_token&)> work, std::function<void()> done);
  void deliver();

  std::shared_ptr<Job> job_;
  std::function<void()> done_;
};

} // namespace irstep::ui
