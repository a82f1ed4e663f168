#pragma once

#include "core/trace/trace.h"

#include <filesystem>

namespace irstep::trace {

/// Follows a trace file as it grows. Throws `Error` if the file is no trace, is damaged, or has a
/// newer format. A file that ends early is not damaged: it is read as far as it goes.
class Reader {
public:
  explicit Reader(std::filesystem::path path) : path_(std::move(path)) {}

  /// Reads what was written since the last call, and tells whether there was anything. Starts over
  /// if another run has taken the file's place. A file that is not there yet is not an error.
  bool poll();

  /// A copy of what has been read, which later polls leave alone.
  [[nodiscard]] std::shared_ptr<const Trace> trace() const {
    return std::make_shared<const Trace>(trace_);
  }

private:
  friend Trace load(const std::filesystem::path& path);
  friend bool holdsRun(const std::filesystem::path& path);

  void checkHeader(std::string_view header) const;
  std::size_t readFrames(std::string_view bytes);

  std::filesystem::path path_;
  std::string header_;
  std::size_t offset_ = 0;
  /// No frame is read once the trace has this many.
  std::size_t enoughSteps_ = SIZE_MAX;
  Trace trace_;
};

/// Reads a whole trace. Throws `Error` as `Reader` does, and if the file cannot be opened.
Trace load(const std::filesystem::path& path);

/// False for a trace with no code, or in which no pass ran though it was not told to stop first.
/// One that cannot be read may hold a run.
bool holdsRun(const std::filesystem::path& path);

/// Whether the file starts as a trace does.
bool isTrace(const std::filesystem::path& path);

} // namespace irstep::trace
