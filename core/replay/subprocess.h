#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace irstep::replay {

/// From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE end the program that `run` is waiting for, and
/// not this one, which can then clean up.
void catchStopSignals();
/// From now on they end this process again.
void forgetStopSignals();
bool stopRequested();
/// The signal that asked for it, or 0.
int stopSignal();
/// Lets programs run again, for the work that ends a stopped task. Tells whether it was stopped.
bool forgetStop();

/// The path of the running program.
const std::string& ownProgram();

/// How many processors this process may run on.
unsigned availableCores();

struct Launch {
  /// A path, or a name on PATH, and the arguments. No shell sees them.
  std::vector<std::string> words;
  std::string input = "/dev/null";
  std::string output = "/dev/null";
  /// May be the same as `output`.
  std::string errors = "/dev/null";
  /// Empty for ours.
  std::string directory;
  std::vector<std::pair<std::string, std::string>> environment;
  /// 0 for no limit.
  double seconds = 0;
  /// Called many times a second while the program runs, and once after.
  std::function<void()> watch;
  /// Runs in the new process in place of the program, and gives its exit status.
  std::function<int()> body;
};

struct Exit {
  /// As a shell reports it: 128 and the signal's number if one ended the program.
  int status = 0;
  bool timedOut = false;

  [[nodiscard]] bool succeeded() const { return status == 0 && !timedOut; }
};

/// Runs a program to its end, and then ends all that it started. Throws if it cannot start.
Exit run(const Launch& launch);

/// A new folder that is removed with all in it.
class TemporaryFolder {
public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] std::string path(std::string_view name) const { return root_ / name; }
  /// Gives the path of the file.
  [[nodiscard]] std::string write(std::string_view name, std::string_view bytes) const;

private:
  std::filesystem::path root_;
};

/// For scratch files. Both throw an error that names the file. Nobody sees a file half written.
std::string readFile(const std::string& path);
void writeFile(const std::string& path, std::string_view bytes);

} // namespace irstep::replay
