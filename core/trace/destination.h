#pragma once

#include <filesystem>

namespace irstep::trace {

/// Where a new trace goes. If a file is there already, the trace is written beside it and takes
/// its place only when complete, so that a full disk or a killed process leaves that file whole.
class Destination {
public:
  explicit Destination(std::filesystem::path target);
  /// Removes a trace that waits beside the target, unless it was kept.
  ~Destination();
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  /// The file to write.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Throws `Error` if the trace cannot take the target's place.
  void commit();
  /// For a trace that the user stopped. It stays at `path`, and if that is beside the target, a
  /// line on standard error says so.
  void keepIncomplete();

private:
  [[nodiscard]] bool isBeside() const { return path_ != target_; }

  std::filesystem::path target_;
  std::filesystem::path path_;
};

} // namespace irstep::trace
