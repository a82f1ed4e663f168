#pragma once

#include <filesystem>
#include <span>
#include <vector>

/// Every file that irstep itself writes goes through here.
namespace irstep::trace {

/// A file replaces only one of its own kind, which is known by its content.
enum class FileKind {
  Trace,
  Page,
  Png,
  Svg,
  ReducedTest,
  BugReport,
  /// What the user saves from an editor, to the file that it came from or to one that they agreed
  /// to replace. It replaces any text.
  Text,
  /// In a temporary folder of ours. It replaces anything, and need not outlast a power cut.
  Scratch,
};

/// Where a new file goes. It is written beside its target and takes its place only when complete,
/// so that a full disk or a killed process leaves what was there whole. A trace that replaces
/// nothing is written in place, to be read as it grows. All members throw `Error`.
class Destination {
public:
  /// Refuses a target that is one of `inputs`, is of another kind, or cannot be written. Nothing
  /// is made yet, so this also serves to refuse before the work.
  Destination(std::filesystem::path target, FileKind kind,
              std::span<const std::filesystem::path> inputs = {});
  /// Removes what was written, unless it was committed or kept.
  ~Destination();
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  /// The file to write. One beside the target is made here, no more readable than the target.
  [[nodiscard]] const std::filesystem::path& path() const;

  /// False, with the target as it was, if a trace that holds no run would replace one that does.
  [[nodiscard]] bool tryCommit();
  /// The same, where a line on standard error is enough to say so.
  void commit();
  /// Writes the whole file, and commits it.
  void commit(std::string_view bytes);
  /// For a trace that the user stopped. It stays at `path`, and if that is beside the target, a
  /// line on standard error says so.
  void keepIncomplete();

private:
  void requireSameKind() const;
  [[noreturn]] void refuse(std::string_view cause) const;

  /// As the user gave it.
  std::filesystem::path name_;
  FileKind kind_;
  std::filesystem::path target_;
  std::filesystem::path path_;
  bool removes_ = true;
};

/// Whether both lead to one file, which need not exist.
bool isSameFile(const std::filesystem::path& left, const std::filesystem::path& right);

class Trace;
struct Command;
/// The files that the run read, wherever they may be now.
std::vector<std::filesystem::path> inputsOf(const Trace& trace);
/// The same for a command whose code is in the files `named`.
std::vector<std::filesystem::path> inputsOf(const Command& command,
                                            std::vector<std::filesystem::path> named);

} // namespace irstep::trace
