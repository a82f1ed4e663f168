#include "core/record/process/guest_trace.h"

#include "core/trace/destination.h"
#include "core/trace/encoder.h"
#include "core/trace/file_writer.h"

#include <llvm/Support/Signals.h>

#include <fmt/format.h>

namespace irstep::record {
namespace {

using namespace std::chrono_literals;

constexpr auto pause = 5ms;
constexpr int pausesBetweenFlushes = 20;
/// A crash may have left a lock of the allocator taken, so the writer is not waited for for ever.
constexpr int pausesAfterDeath = 400;

/// A linker runs a pipeline on each of several threads.
thread_local GuestTrace* current = nullptr;

void writeDeath(trace::Sink& file, const Activity& activity) {
  const std::string place =
      activity.function().empty() ? "" : fmt::format(" in {}", activity.function());
  const std::string summary =
      fmt::format("{} crashed or gave up{}. The compiler's own output tells which.",
                  activity.inPass() ? activity.pass() : "LLVM", place);
  if (activity.inPass())
    trace::writeFailure(file, {.pass = activity.pass(), .unit = activity.unit()},
                        {.kind = trace::FailureKind::Crash, .summary = summary});
  trace::writeEnding(file, {.exitStatus = 1, .error = summary});
}

} // namespace

GuestTrace::GuestTrace(Channel& channel, const std::filesystem::path& path,
                       const trace::Command& command)
    : channel_(channel), writer_([this, path, command] { drain(path, command); }) {
  current = this;
  [[maybe_unused]] static const int once = [] {
    llvm::sys::AddSignalHandler([](void*) { noteDeath(); }, nullptr);
    return std::atexit(noteDeath);
  }();
}

GuestTrace::~GuestTrace() {
  current = nullptr;
  State running = State::Running;
  state_.compare_exchange_strong(running, State::Finished);
  writer_.join();
}

void GuestTrace::noteDeath() {
  GuestTrace* trace = std::exchange(current, nullptr);
  if (!trace)
    return;
  trace->state_ = State::Died;
  for (int waited = 0; waited < pausesAfterDeath && trace->state_ != State::Written; ++waited)
    std::this_thread::sleep_for(pause);
}

void GuestTrace::write(const std::filesystem::path& path, const trace::Command& command) {
  if (path.has_parent_path())
    std::filesystem::create_directories(path.parent_path());
  trace::Destination destination(path, trace::FileKind::Trace);
  trace::FileWriter file(destination.path());
  trace::writeCommand(file, command);
  for (int pauses = 1; state_ == State::Running; ++pauses) {
    file.write(channel_.take());
    if (pauses % pausesBetweenFlushes == 0)
      file.flush();
    std::this_thread::sleep_for(pause);
  }
  file.write(channel_.take());
  if (state_ == State::Died)
    writeDeath(file, channel_.activity());
  else
    trace::writeEnding(file, {});
  file.flush();
  destination.commit();
}

void GuestTrace::drain(const std::filesystem::path& path, const trace::Command& command) {
  try {
    write(path, command);
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "irstep: warning: %s\n", error.what());
  }
  // The compiler would wait at a full channel.
  for (; state_ == State::Running; std::this_thread::sleep_for(pause))
    channel_.take();
  state_ = State::Written;
}

} // namespace irstep::record
