// Loading LLVM takes far longer than judging a small candidate. So the tool is started once, and a
// copy of that process judges each candidate. The test that `llvm-reduce` runs only passes on the
// candidate's name through a pipe, and reads the verdict from a FIFO.

#include "core/hunt/reducer.h"

#include "core/hunt/flags.h"

#include <llvm/Support/SHA1.h>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

namespace irstep::hunt {
namespace {

using namespace llvm;

constexpr StringLiteral judgeFlag = "--judge-candidates=";
/// Or else each copy would look up the same symbols of LLVM again.
constexpr const char* bindNow = "LD_BIND_NOW";
constexpr int namesStream = 8;
constexpr const char* testScript = R"(command -p mkfifo "$0.verdict" && echo "${0##*/}" >&8 && )"
                                   R"(read -r status < "$0.verdict" && exit "$status")";
/// The work of all that are ahead of a candidate with the fault is lost.
constexpr unsigned mostJobs = 8;

struct Commission {
  /// Its input is not sent.
  replay::Job job;
  Probe probe;
  std::string folder;
  /// Of `llvm-reduce`.
  Words words;
};
IRSTEP_JSON(Commission, job, probe, folder, words)

bool hasFault(Commission commission, const std::string& candidate, const replay::Channel& sizes) {
  commission.job.input = replay::readFile(candidate);
  SHA1 digest;
  digest.update(report::lineOf(replay::Json{commission.job, commission.probe}));
  // The first line names the file that the module came from.
  const StringRef code = commission.job.input;
  digest.update(code.starts_with("; ModuleID") ? code.split('\n').second : code);
  const std::string known = commission.folder + toHex(digest.final());
  if (std::filesystem::exists(known))
    return !std::filesystem::is_empty(known);
  const std::optional<Specimen> specimen = reproduce(commission.job, commission.probe);
  if (specimen)
    sizes.send(specimen->instructions());
  replay::writeFile(known, specimen ? "fault" : "");
  return specimen.has_value();
}

/// If this process dies, the test reads no verdict, and fails.
[[noreturn]] void answer(const Commission& commission, const std::string& name,
                         const replay::Channel& sizes) {
  std::signal(SIGCHLD, SIG_DFL);
  const std::string fifo = commission.folder + name + ".verdict";
  const int verdict = open(fifo.c_str(), O_WRONLY | O_CLOEXEC);
  unlink(fifo.c_str());
  try {
    dprintf(verdict, "%d\n", hasFault(commission, commission.folder + name, sizes) ? 0 : 1);
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

[[noreturn]] void judgeCandidates(const Commission& commission, int names,
                                  const replay::Channel& sizes) {
  std::signal(SIGCHLD, SIG_IGN);
  std::string name;
  for (char next = 0; read(names, &next, 1) == 1;) {
    if (next != '\n')
      name += next;
    else if (const std::string whole = std::exchange(name, {}); fork() == 0)
      answer(commission, whole, sizes);
  }
  _exit(0);
}

/// Becomes `llvm-reduce`, and leaves a copy of this process to judge for it. That is in the same
/// process group, and so ends with it.
[[noreturn]] void serve(const std::string& channelPath) {
  unsetenv(bindNow);
  replay::Channel channel(channelPath);
  auto commission = channel.receive().value().get<Commission>();
  std::array<int, 2> ends{};
  const pid_t judge = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (judge == 0) {
    close(ends[1]);
    judgeCandidates(commission, ends[0], channel);
  }
  std::vector<char*> pointers(commission.words.size() + 1);
  transform(commission.words, pointers.begin(), [](std::string& word) { return word.data(); });
  // Names in the module come from those of its files, which are then the same on each run.
  if (judge > 0 && dup2(ends[1], namesStream) >= 0 && fcntl(namesStream, F_SETFD, 0) == 0 &&
      chdir(commission.folder.c_str()) == 0)
    execv(pointers.front(), pointers.data());
  _exit(127);
}

} // namespace

Reducer::Round Reducer::run(const replay::Job& job, const Probe& probe, const std::string& flag,
                            const std::function<void(std::optional<std::uint32_t>)>& watch) {
  const bool isMir = job.format == trace::InputFormat::Mir;
  const std::string input = isMir ? "in.mir" : "in.ll";
  replay::writeFile(folder_.path(input), job.input);
  const std::string output = folder_.write("out", job.input);
  Words words{stockTool("llvm-reduce"),
              "--test=/bin/sh",
              "--test-arg=-c",
              std::string("--test-arg=") + testScript,
              flag,
              "--max-pass-iterations=1",
              "--skip-verify-interesting-after-counting-chunks",
              "-o=out",
              input};
  // With several jobs it takes the first candidate that has the fault, however many there are. With
  // one it would not pass the module through bitcode, and might come to another result.
  if (isMir)
    words.emplace_back("-x=mir");
  else
    words.push_back(fmt::format("-j={}", std::clamp(jobs_, 2U, mostJobs)));
  for (const std::string_view name : {"mtriple", "mcpu", "mattr"})
    if (const auto value = valueOf(job.flags, {name}))
      words.push_back(fmt::format("-{}={}", name, *value));

  replay::Channel channel;
  channel.send(Commission{job, probe, folder_.path(""), std::move(words)});
  channel.receive();
  const replay::Exit exit =
      replay::run({.words = {replay::ownProgram(), job.tool, judgeFlag.str() + channel.path()},
                   .environment = {{"TMPDIR", folder_.path("")}, {bindNow, "1"}},
                   .watch = [&] {
                     const std::optional<replay::Json> size = channel.receiveLatest();
                     watch(size ? std::optional(size->get<std::uint32_t>()) : std::nullopt);
                   }});
  return {replay::readFile(output), exit.succeeded()};
}

int runToolOrJudge(std::string name, std::span<char* const> words, const replay::Tool& tool) {
  StringRef path = words.size() == 1 ? words.front() : "";
  if (!path.consume_front(judgeFlag))
    return tool(words);
  replay::runInCopies(std::move(name), tool);
  try {
    serve(path.str());
  } catch (const std::exception& error) {
    errs() << "irstep-cli: error: " << judgeFlag << path << ": " << error.what() << '\n';
    return 2;
  }
}

} // namespace irstep::hunt
