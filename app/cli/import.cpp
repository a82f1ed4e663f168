#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "app/cli/parser.h"
#include "core/import/dump_folder.h"
#include "core/import/importer.h"
#include "core/record/stock/catalog.h"
#include "core/record/stock/pipelines.h"
#include "core/trace/destination.h"
#include "core/trace/file_writer.h"
#include "core/trace/model.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

namespace irstep::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds newsInterval{200};

volatile std::sig_atomic_t stopAsked = 0;

/// Without SA_RESTART, so that a read from an idle pipe ends too.
void stopOnSignals() {
  struct sigaction action{};
  action.sa_handler = [](int) { stopAsked = 1; };
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

/// An import that fails leaves no file of its own behind.
class Output : public trace::Sink {
public:
  Output(const fs::path& path, std::span<const fs::path> inputs)
      : destination_(path, trace::FileKind::Trace, inputs), writer_(destination_.path()) {}

  void write(std::string_view records) override {
    writing = true;
    writer_.write(records);
    writing = false;
  }
  void flush() {
    writing = true;
    writer_.flush();
    writing = false;
  }
  void keep(bool complete) {
    flush();
    if (complete)
      destination_.commit();
    else
      destination_.keepIncomplete();
  }

  /// Still set if writing threw.
  bool writing = false;

private:
  trace::Destination destination_;
  trace::FileWriter writer_;
};

[[noreturn]] void failToRead(const std::string& name) {
  throw std::system_error(errno, std::generic_category(), "cannot read " + name);
}

/// How much of the file has been read, from 0 to 1; none for a pipe.
std::optional<double> shareRead(int file) {
  struct stat status{};
  if (fstat(file, &status) != 0 || status.st_size <= 0)
    return std::nullopt;
  return double(lseek(file, 0, SEEK_CUR)) / double(status.st_size);
}

bool isSameFile(int file, const std::string& path) {
  struct stat first{};
  struct stat second{};
  return fstat(file, &first) == 0 && stat(path.c_str(), &second) == 0 && S_ISREG(first.st_mode) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/// Feeds files to the importer, and now and then flushes the trace and prints how far it is.
class Feeder {
public:
  Feeder(import::Importer& importer, Output& output, std::size_t files, bool printsProgress)
      : importer_(importer), output_(output), files_(files), printsProgress_(printsProgress) {}

  /// Up to its end, or until the user stops the import.
  void feed(int file, const std::string& name) {
    while (stopAsked == 0) {
      if (const auto now = std::chrono::steady_clock::now(); now - lastNews_ > newsInterval) {
        lastNews_ = now;
        output_.flush();
        if (const std::optional<double> share = shareRead(file); share && printsProgress_) {
          printJson({{"percent", int((double(done_) + *share) * 100 / double(files_))}});
          std::fflush(stdout);
        }
      }
      const ssize_t size = read(file, buffer_.data(), buffer_.size());
      if (size == 0)
        break;
      if (size > 0)
        importer_.feed({buffer_.data(), std::size_t(size)});
      else if (errno != EINTR)
        failToRead(name);
    }
    ++done_;
  }

  void feed(const import::DumpFolder& folder) {
    if (folder.hasEveryPass)
      importer_.knowThatNoPassIsLeftOut();
    for (const fs::path& path : folder.files) {
      if (stopAsked != 0)
        return;
      const std::string name = "'" + path.string() + "'";
      const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "re"),
                                                                 std::fclose);
      if (!file)
        failToRead(name);
      importer_.startFile(path.filename().string(), folder.afterSeams.contains(path));
      feed(fileno(file.get()), name);
    }
  }

private:
  import::Importer& importer_;
  Output& output_;
  std::size_t files_;
  bool printsProgress_;
  std::size_t done_ = 0;
  std::string buffer_ = std::string(std::size_t(256) << 10, '\0');
  std::chrono::steady_clock::time_point lastNews_ = std::chrono::steady_clock::now();
};

} // namespace

int runImport(const Invocation& invocation) {
  std::string logPath;
  std::string tracePath;
  bool json = false;
  bool progress = false;
  Parser parser(invocation);
  parser.add(
      "log", logPath,
      "What -print-after-all, -print-before-all or -print-changed wrote: a file, the folder of "
      "-ir-dump-directory, or - for standard input");
  parser.add("--trace", tracePath, "The trace to write");
  parser.add("--json", json, "Print the summary as a JSON object");
  parser.add("--progress", progress, "Print JSON objects that tell how much has been read");
  parser.parse();

  const std::string name = logPath == "-" ? "standard input" : "'" + logPath + "'";
  const int log = logPath == "-" ? STDIN_FILENO : open(logPath.c_str(), O_RDONLY | O_CLOEXEC);
  if (log < 0)
    failToRead(name);
  if (isSameFile(log, tracePath))
    throw std::runtime_error("the trace would overwrite the log; give --trace another file");

  const auto refusal = [&](const trace::Error& error) {
    if (progress)
      printJson({{"refusal", error.what()}});
    return std::runtime_error(fmt::format("cannot import {}: {}", name, error.what()));
  };
  import::DumpFolder folder;
  try {
    if (logPath != "-" && fs::is_directory(logPath))
      folder = import::listDumps(logPath);
  } catch (const trace::Error& error) {
    throw refusal(error);
  }

  stopOnSignals();
  record::initializeLlvm();
  Output output(tracePath, folder.files);
  import::Importer importer(output, logPath, record::passNamesByTitle(), record::stockPipelines);
  import::Summary summary;
  try {
    Feeder feeder(importer, output, std::max<std::size_t>(folder.files.size(), 1), progress);
    if (folder.files.empty())
      feeder.feed(log, name);
    else
      feeder.feed(folder);
    summary = importer.finish(stopAsked != 0);
  } catch (const trace::Error& error) {
    if (output.writing)
      throw;
    throw refusal(error);
  }
  output.keep(stopAsked == 0);

  if (json) {
    printJson({{"steps", summary.steps},
               {"functions", summary.functions},
               {"notes", summary.notes},
               {"error", summary.error.empty() ? Json() : Json(summary.error)}});
  } else {
    fmt::print("{} {} of {} {}\n", summary.steps, summary.steps == 1 ? "step" : "steps",
               summary.functions, summary.functions == 1 ? "function" : "functions");
    std::fflush(stdout);
    if (!summary.error.empty())
      summary.notes.push_back(summary.error);
    for (const std::string& note : summary.notes)
      fmt::print(stderr, "irstep-cli: note: {}\n", note);
  }
  return stopAsked == 0 ? 0 : 128 + SIGINT;
}

} // namespace irstep::cli
