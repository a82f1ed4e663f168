#include "ui/base/jobs.h"

#include <QThreadPool>

#include <condition_variable>
#include <mutex>

namespace irstep::ui {

struct Jobs::Job {
  /// Requested only under the mutex, so a job that finds no request there may still use its
  /// tracker.
  std::stop_source stop;
  std::mutex mutex;
  std::condition_variable ended;
  bool finished = false;
  std::optional<QString> error;
};

Jobs::~Jobs() {
  cancel();
}

void Jobs::cancel() {
  if (const auto job = std::exchange(job_, nullptr)) {
    const std::scoped_lock lock(job->mutex);
    job->stop.request_stop();
  }
  done_ = nullptr;
}

void Jobs::start(std::function<void(const std::stop_token&)> work, std::function<void()> done) {
  cancel();
  job_ = std::make_shared<Job>();
  done_ = std::move(done);
  // With few cores, a search and a history would otherwise keep the next diff waiting.
  QThreadPool& pool = *QThreadPool::globalInstance();
  pool.setMaxThreadCount(std::max(pool.maxThreadCount(), 8));
  pool.start([this, job = job_, work = std::move(work)] {
    try {
      if (!job->stop.stop_requested())
        work(job->stop.get_token());
    } catch (const std::exception& error) {
      job->error = QString::fromUtf8(error.what());
    }
    const std::scoped_lock lock(job->mutex);
    job->finished = true;
    job->ended.notify_all();
    if (!job->stop.stop_requested())
      QMetaObject::invokeMethod(
          this,
          [this, job] {
            if (job == job_)
              deliver();
          },
          Qt::QueuedConnection);
  });
}

void Jobs::waitFor(int milliseconds) {
  if (!job_)
    return;
  std::unique_lock lock(job_->mutex);
  const bool finished = job_->ended.wait_for(lock, std::chrono::milliseconds(milliseconds),
                                             [this] { return job_->finished; });
  lock.unlock();
  if (finished)
    deliver();
}

void Jobs::deliver() {
  const auto job = std::exchange(job_, nullptr);
  const auto done = std::exchange(done_, nullptr);
  if (job->error)
    emit failed(*job->error);
  else
    done();
}

} // namespace irstep::ui
