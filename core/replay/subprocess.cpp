#include "core/replay/subprocess.h"

#include "core/trace/destination.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Threading.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>

namespace irstep::replay {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int watchMilliseconds = 50;
/// How long a program may take to clean up after SIGTERM.
constexpr auto grace = 2s;

constexpr std::array stopSignals{SIGINT, SIGTERM, SIGHUP, SIGPIPE};

std::atomic<int> stopped = 0;

bool redirect(int stream, const std::string& path, int mode) {
  return dup2(open(path.c_str(), mode | O_CLOEXEC, 0600), stream) >= 0;
}

/// Returns only on failure, with `errno` set. The parent waits until `report` is closed.
void become(const Launch& launch, int report) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  for (const auto& [name, value] : launch.environment)
    setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> argv(launch.words.size() + 1);
  std::ranges::transform(launch.words, argv.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  constexpr int writing = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
  if (redirect(STDIN_FILENO, launch.input, O_RDONLY) &&
      redirect(STDOUT_FILENO, launch.output, writing) &&
      redirect(STDERR_FILENO, launch.errors, writing) &&
      (launch.directory.empty() || chdir(launch.directory.c_str()) == 0)) {
    if (launch.body && close(report) == 0)
      _exit(launch.body());
    execvp(argv.front(), argv.data());
  }
}

/// A program in a process group of its own, which does not outlive this.
class Group {
public:
  explicit Group(const Launch& launch) {
    std::array<int, 2> ends{};
    id_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (id_ < 0)
      throw std::system_error(errno, std::generic_category(), "cannot start a process");
    int problem = 0;
    if (id_ == 0) {
      become(launch, ends[1]);
      problem = errno;
      _exit(write(ends[1], &problem, sizeof problem) > 0 ? 127 : 126);
    }
    close(ends[1]);
    const bool failed = read(ends[0], &problem, sizeof problem) > 0;
    close(ends[0]);
    if (failed) {
      waitpid(id_, nullptr, 0);
      throw std::system_error(problem, std::generic_category(),
                              "cannot run '" + launch.words.front() + "'");
    }
    handle_ = int(syscall(SYS_pidfd_open, id_, 0));
  }
  ~Group() {
    if (!hasEnded(0)) {
      kill(-id_, SIGTERM);
      for (const auto limit = Clock::now() + grace; Clock::now() < limit;)
        if (hasEnded(watchMilliseconds))
          break;
    }
    // Until it is waited for, no other group can have its number.
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
    close(handle_);
  }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  bool hasEnded(int milliseconds) {
    pollfd request{handle_, POLLIN, 0};
    poll(&request, 1, milliseconds);
    siginfo_t info{};
    waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT);
    status_ = info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
    return info.si_pid != 0;
  }
  [[nodiscard]] int status() const { return status_; }

private:
  pid_t id_ = 0;
  int handle_ = -1;
  int status_ = 0;
};

Exit wait(const Launch& launch) {
  Group group(launch);
  for (const auto start = Clock::now(); !group.hasEnded(watchMilliseconds);) {
    const bool late = launch.seconds > 0 && Clock::now() - start > launch.seconds * 1s;
    if (late || stopRequested())
      return {128 + SIGTERM, late};
    if (launch.watch)
      launch.watch();
  }
  return {group.status()};
}

} // namespace

void catchStopSignals() {
  for (const int signal : stopSignals)
    std::signal(signal, [](int number) { stopped = number; });
}

void forgetStopSignals() {
  for (const int signal : stopSignals)
    std::signal(signal, SIG_DFL);
}

bool stopRequested() {
  return stopped != 0;
}

int stopSignal() {
  return stopped;
}

bool forgetStop() {
  const bool was = stopRequested();
  stopped = 0;
  return was;
}

const std::string& ownProgram() {
  static const std::string path = std::filesystem::read_symlink("/proc/self/exe");
  return path;
}

unsigned availableCores() {
  return llvm::hardware_concurrency().compute_thread_count();
}

Exit run(const Launch& launch) {
  if (stopRequested())
    return {128 + SIGTERM};
  const Exit exit = wait(launch);
  if (launch.watch)
    launch.watch();
  return exit;
}

TemporaryFolder::TemporaryFolder() {
  std::string name = absolute(std::filesystem::temp_directory_path()) / "irstep-XXXXXX";
  if (!mkdtemp(name.data()))
    throw std::system_error(errno, std::generic_category(), "cannot make a temporary folder");
  root_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  remove_all(root_, ignored);
}

std::string TemporaryFolder::write(std::string_view name, std::string_view bytes) const {
  writeFile(path(name), bytes);
  return path(name);
}

std::string readFile(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    throw std::system_error(file.getError(), "cannot read " + path);
  return (*file)->getBuffer().str();
}

void writeFile(const std::string& path, std::string_view bytes) {
  trace::Destination(path, trace::FileKind::Scratch).commit(bytes);
}

} // namespace irstep::replay
