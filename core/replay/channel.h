#pragma once

#include "core/report/json.h"

namespace irstep::replay {

using report::Json;

/// Messages between a process and those that it starts, in memory that has no name on disk. Each
/// end hears all of them in order, its own too. Sending never waits, and a message that was sent
/// outlasts its sender. All members throw if the system fails them.
class Channel {
public:
  Channel();
  /// The other end, in a process that was given the `path`.
  explicit Channel(const std::string& path);
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  [[nodiscard]] std::string path() const;
  /// Anything that `IRSTEP_JSON` maps. Its strings may hold any bytes.
  void send(const Json& message) const;
  /// The next message, if it has come.
  std::optional<Json> receive();
  /// The last of those that have come. The others are dropped.
  std::optional<Json> receiveLatest();

private:
  /// Where the message that starts there ends, if all of it has come.
  [[nodiscard]] std::optional<std::uint64_t> endOf(std::uint64_t start) const;

  int file_;
  std::uint64_t heard_ = 0;
};

} // namespace irstep::replay
