#pragma once

#include "core/record/process/channel.h"

#include <filesystem>
#include <thread>

namespace irstep::record {

/// Writes a trace from inside someone else's compiler, where there is no supervisor. A thread
/// empties the channel, so the steps before a hang or a crash reach the file. A trace that cannot
/// be written costs a warning, and never the build.
class GuestTrace {
public:
  GuestTrace(Channel& channel, const std::filesystem::path& path, const trace::Command& command);
  ~GuestTrace();
  GuestTrace(const GuestTrace&) = delete;
  GuestTrace& operator=(const GuestTrace&) = delete;

private:
  enum class State : std::uint8_t { Running, Finished, Died, Written };

  static void noteDeath();
  void write(const std::filesystem::path& path, const trace::Command& command);
  void drain(const std::filesystem::path& path, const trace::Command& command);

  Channel& channel_;
  std::atomic<State> state_ = State::Running;
  std::thread writer_;
};

} // namespace irstep::record
