#include "core/record/process/supervisor.h"

#include "core/record/process/diagnosis.h"
#include "core/trace/destination.h"
#include "core/trace/encoder.h"
#include "core/trace/file_writer.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>
#include <variant>

namespace irstep::record {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int pollMilliseconds = 20;
/// How far a reader of the trace may lag behind.
constexpr auto flushInterval = 100ms;
constexpr auto graceOfChild = 1s;
constexpr std::size_t longestLog = std::size_t(4) << 20;

volatile std::sig_atomic_t stopSignal = 0;

std::uint64_t megabytes(std::uint64_t pages) {
  return pages * sysconf(_SC_PAGESIZE) >> 20;
}

std::uint64_t residentMegabytes(pid_t process) {
  std::uint64_t total = 0;
  std::uint64_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> total >> resident;
  return megabytes(resident);
}

/// The process that runs LLVM, with its standard error in a pipe.
class Child {
public:
  explicit Child(const std::function<int()>& run) {
    std::array<int, 2> ends{};
    id_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (id_ < 0)
      throw std::system_error(errno, std::generic_category(), "cannot start the compiler");
    if (id_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGTERM);
      for (const int signal : {SIGINT, SIGTERM, SIGPIPE})
        std::signal(signal, SIG_DFL);
      dup2(ends[1], STDERR_FILENO);
      std::exit(run());
    }
    close(ends[1]);
    errors_ = ends[0];
  }
  ~Child() {
    if (id_ != 0)
      kill();
    close(errors_);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  [[nodiscard]] pid_t id() const { return id_; }
  /// Asks first, so that LLVM removes an output that it has opened and not yet written.
  void kill() const {
    ::kill(id_, SIGTERM);
    siginfo_t ended{};
    for (const auto limit = Clock::now() + graceOfChild; ended.si_pid == 0 && Clock::now() < limit;
         std::this_thread::sleep_for(1ms))
      waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT);
    ::kill(id_, SIGKILL);
  }

  /// Waits briefly for output. Empty if none came.
  std::string readErrors(int milliseconds) {
    pollfd request{errors_, POLLIN, 0};
    if (poll(&request, 1, milliseconds) <= 0)
      return {};
    std::string text(std::size_t(1) << 16, '\0');
    const ssize_t size = read(errors_, text.data(), text.size());
    closed_ = size == 0;
    text.resize(std::max<ssize_t>(size, 0));
    return text;
  }

  bool hasEnded(Outcome& outcome) {
    int status = 0;
    if (waitpid(id_, &status, closed_ ? 0 : WNOHANG) != id_)
      return false;
    id_ = 0;
    outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome.exitCode = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    return true;
  }

private:
  pid_t id_ = 0;
  int errors_ = -1;
  bool closed_ = false;
};

/// What one attempt at a run leaves to the next.
struct Attempts {
  /// Standard input can be read only once.
  int inputCopy = memfd_create("irstep-input", MFD_CLOEXEC);
  /// How much of standard error the user has already been shown.
  std::size_t errorsShown = 0;
};

class Supervisor {
public:
  Supervisor(const Options& options, const std::filesystem::path& trace, Attempts& attempts)
      : options_(options), attempts_(attempts), file_(trace),
        memoryLimit_(options.memoryLimitMegabytes != 0
                         ? options.memoryLimitMegabytes
                         : megabytes(sysconf(_SC_PHYS_PAGES)) * 3 / 4),
        channel_(attempts.inputCopy) {}

  std::variant<Outcome, TwinFailure> run(const Compile& compile) {
    trace::writeCommand(file_, options_.command);
    file_.flush();
    Child child([&] { return compile(options_, channel_); });
    // Records come in large pieces, whose memory would else be mapped anew for each.
    mallopt(M_MMAP_THRESHOLD, 3 << 20);
    mallopt(M_TRIM_THRESHOLD, 4 << 20);
    for (const int signal : {SIGINT, SIGTERM})
      std::signal(signal, [](int received) { stopSignal = received; });
    for (auto flushed = Clock::now(); !child.hasEnded(outcome_);) {
      relay(child.readErrors(pollMilliseconds));
      file_.write(channel_.take());
      if (Clock::now() - flushed >= flushInterval) {
        file_.flush();
        flushed = Clock::now();
      }
      enforceLimits(child);
    }
    for (std::string text; !(text = child.readErrors(0)).empty();)
      relay(text);
    const Activity& activity = channel_.activity();
    if (activity.trial() != 0 && stopSignal == 0) {
      outcome_.pass = activity.twin();
      outcome_.log = heldBack_;
      return TwinFailure{activity.trial(), diagnose(outcome_).ending.error};
    }
    relay({});
    file_.write(channel_.take());
    finish();
    return outcome_;
  }

private:
  /// The dying words of a twin are no part of the run, so nothing is shown while one is running.
  void relay(const std::string& text) {
    heldBack_ += text;
    if (channel_.activity().trial() != 0)
      return;
    errorsSeen_ += heldBack_.size();
    if (errorsSeen_ > attempts_.errorsShown) {
      const std::size_t unseen = errorsSeen_ - std::exchange(attempts_.errorsShown, errorsSeen_);
      std::fwrite(&heldBack_[heldBack_.size() - unseen], 1, unseen, stderr);
    }
    outcome_.log += std::exchange(heldBack_, {});
    if (outcome_.log.size() > longestLog)
      outcome_.log.erase(0, longestLog / 2);
  }

  void enforceLimits(const Child& child) {
    const Activity& activity = channel_.activity();
    if (std::exchange(serial_, activity.serial()) != serial_ || !activity.inPass())
      passStart_ = Clock::now();
    const auto end = [&](Outcome::Ended cause, double limit) {
      if (outcome_.ended != Outcome::Ended::ByItself)
        return;
      outcome_.ended = cause;
      outcome_.limit = limit;
      child.kill();
    };
    if (stopSignal != 0)
      end(Outcome::Ended::ByUser, 0);
    else if (Clock::now() - passStart_ > options_.passTimeoutSeconds * 1s)
      end(Outcome::Ended::ByTimeout, options_.passTimeoutSeconds);
    else if (residentMegabytes(child.id()) > memoryLimit_)
      end(Outcome::Ended::ByMemoryLimit, double(memoryLimit_));
  }

  void finish() {
    const Activity& activity = channel_.activity();
    outcome_.pass = activity.pass();
    if (activity.inPass())
      outcome_.function = activity.function();
    if (outcome_.ended != Outcome::Ended::ByItself)
      outcome_.signal = SIGKILL; // Whichever signal it took.
    if (stopSignal != 0) {
      outcome_.ended = Outcome::Ended::ByUser;
      outcome_.signal = stopSignal;
    }
    Diagnosis diagnosis = diagnose(outcome_);
    trace::Ending& ending = diagnosis.ending;
    bool unsaid = outcome_.limit != 0;
    if (ending.exitStatus == 0 && !options_.insertions.empty() &&
        options_.insertions.back().after >= activity.steps()) {
      const Insertion& late = options_.insertions.back();
      ending.error = fmt::format("cannot insert {} after step {}: the run ends at step {}",
                                 late.pass, late.after, activity.steps() - 1);
      ending.exitStatus = 1;
      unsaid = true;
    }
    if (unsaid) {
      std::fprintf(stderr, "irstep-cli: error: %s\n", ending.error.c_str());
      outcome_.signal = 0;
      outcome_.exitCode = ending.exitStatus;
    }
    if (diagnosis.failure)
      trace::writeFailure(
          file_,
          {.pass = activity.pass(), .unit = activity.unit(), .inserted = activity.inserted()},
          *diagnosis.failure);
    trace::writeEnding(file_, ending);
    file_.flush();
  }

  const Options& options_;
  Attempts& attempts_;
  trace::FileWriter file_;
  std::uint64_t memoryLimit_;
  Channel channel_;
  Outcome outcome_;
  std::string heldBack_;
  std::size_t errorsSeen_ = 0;
  std::uint64_t serial_ = 0;
  Clock::time_point passStart_ = Clock::now();
};

void requireOtherOutputs(const Options& options) {
  const std::vector<std::string>& words = options.command.arguments;
  std::vector<std::string> outputs{"/dev/stdout", "/dev/stderr"};
  for (std::size_t index = 0; index < words.size(); ++index) {
    const auto [name, value] = llvm::StringRef(words[index]).ltrim('-').split('=');
    if (words[index].starts_with('-') && name != "disable-output" &&
        (name == "o" || name.ends_with("-output") || name.ends_with("-file")))
      outputs.push_back(value.empty() && index + 1 < words.size() ? words[index + 1] : value.str());
  }
  for (const std::string& output : outputs)
    if (llvm::Error error = options.checkOutput(output))
      throw trace::Error(toString(std::move(error)));
}

/// An empty file has no kind to protect it.
std::vector<std::filesystem::path> filesAmong(std::span<const std::string> arguments) {
  std::vector<std::filesystem::path> files;
  for (std::error_code missing; const std::string& argument : arguments)
    if (std::filesystem::is_regular_file(argument, missing))
      files.emplace_back(argument);
  return files;
}

Outcome runUntilNoTwinFails(Options& options, const std::filesystem::path& trace,
                            const Compile& compile) {
  for (Attempts attempts;;) {
    const auto result = Supervisor(options, trace, attempts).run(compile);
    if (const auto* outcome = std::get_if<Outcome>(&result))
      return *outcome;
    options.twinFailures.push_back(std::get<TwinFailure>(result));
    std::fprintf(stderr, "irstep-cli: warning: %s Repeating the run without it.\n",
                 options.twinFailures.back().summary.c_str());
    lseek(attempts.inputCopy, 0, SEEK_SET);
    dup2(attempts.inputCopy, STDIN_FILENO);
  }
}

} // namespace

int supervise(Options options, const Compile& compile) {
  try {
    std::signal(SIGPIPE, SIG_IGN); // The run goes on if nobody reads its messages.
    requireOtherOutputs(options);
    trace::Destination destination(
        options.tracePath.empty() ? "/dev/null" : options.tracePath, trace::FileKind::Trace,
        inputsOf(options.command, filesAmong(options.command.arguments)));
    const Outcome outcome = runUntilNoTwinFails(options, destination.path(), compile);
    // Only the tool knows the name that it gives its output by default.
    if (outcome.exitCode != 0 && outcome.log.find(outputClash) != std::string::npos)
      return outcome.exitCode;
    if (outcome.ended == Outcome::Ended::ByUser)
      destination.keepIncomplete();
    else
      destination.commit();
    if (outcome.signal == 0)
      return outcome.exitCode;
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore); // The child's core is the one worth keeping.
    std::signal(outcome.signal, SIG_DFL);
    std::raise(outcome.signal);
    return 128 + outcome.signal;
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "irstep-cli: error: %s\n", error.what());
    return 2;
  }
}

} // namespace irstep::record
