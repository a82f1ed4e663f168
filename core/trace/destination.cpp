#include "core/trace/destination.h"

#include "core/trace/container.h"
#include "core/trace/reader.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

namespace irstep::trace {
namespace {

namespace fs = std::filesystem;

/// With room for a suffix, in the 255 bytes of a name.
constexpr std::size_t longestStem = 230;

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

struct Kind {
  std::string_view name;
  bool (*startsAs)(std::string_view start);
};

/// What is looked for here is in the files of every release.
Kind describe(FileKind kind) {
  using Start = std::string_view;
  switch (kind) {
  case FileKind::Trace:
    return {"a trace", [](Start start) { return start.starts_with(magic); }};
  case FileKind::Page:
    return {"a page that irstep exported", [](Start start) {
              return start.starts_with("<!DOCTYPE html>") &&
                     has(start, R"(<meta name="generator" content="irstep )");
            }};
  case FileKind::Png:
    return {"a PNG picture", [](Start start) { return start.starts_with("\x89PNG\r\n"); }};
  case FileKind::Svg:
    return {"an SVG picture", [](Start start) {
              return (start.starts_with("<?xml") || start.starts_with("<svg")) &&
                     has(start, "<svg");
            }};
  case FileKind::ReducedTest:
    return {"a test that irstep reduced", [](Start start) {
              const Start rest = start.substr(std::min(start.find('\n'), start.size()));
              return start.substr(1).starts_with(" RUN: ") &&
                     (rest.starts_with("\n;\n; In LLVM ") || rest.starts_with("\n#\n# In LLVM "));
            }};
  case FileKind::BugReport:
    return {"a bug report that irstep wrote", [](Start start) {
              return start.starts_with("# ") && has(start, ". Found and reduced with irstep. ");
            }};
  case FileKind::Text:
    return {"a text file or bitcode",
            [](Start start) { return !start.starts_with(magic) && !start.starts_with("\x89PNG"); }};
  case FileKind::Scratch:
    break;
  }
  return {"", [](Start) { return true; }};
}

/// Through every link, even one to a file that is not there yet: a link must stay a link.
fs::path resolved(fs::path path) {
  constexpr int mostLinks = 40;
  std::error_code problem;
  for (int links = 0; links < mostLinks && is_symlink(path, problem); ++links)
    path = path.parent_path() / read_symlink(path, problem);
  const fs::path whole = weakly_canonical(absolute(path, problem), problem);
  return problem ? path : whole;
}

} // namespace

Destination::Destination(fs::path target, FileKind kind, std::span<const fs::path> inputs)
    : name_(std::move(target)), kind_(kind), target_(resolved(name_)), path_(target_) {
  std::error_code missing;
  const fs::file_status status = fs::status(name_, missing);
  if (kind_ == FileKind::Trace && is_other(status)) {
    path_ = target_ = name_; // A pipe or a device, which holds nothing to lose.
    removes_ = false;
    return;
  }
  if (!name_.has_filename() || name_ == "-" || (exists(status) && !is_regular_file(status)))
    refuse("it is not a regular file");
  for (const fs::path& input : inputs)
    if (isSameFile(input, target_))
      refuse("it is an input. Choose another name");
  requireSameKind();
  const bool replaces = exists(status) && file_size(target_, missing) != 0;
  if (kind_ != FileKind::Trace || replaces)
    path_.replace_filename(
        fmt::format("{}.{}.part", target_.filename().string().substr(0, longestStem), getpid()));
  else
    removes_ = !exists(status);
  if ((exists(status) && access(target_.c_str(), W_OK) != 0) ||
      (removes_ && access(target_.parent_path().c_str(), W_OK) != 0))
    refuse(std::strerror(errno));
}

Destination::~Destination() {
  if (removes_)
    unlink(path_.c_str());
}

const fs::path& Destination::path() const {
  std::error_code missing;
  if (const fs::file_status before = fs::status(target_, missing);
      path_ != target_ && exists(before))
    close(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC,
               mode_t(before.permissions() | fs::perms::owner_write)));
  return path_;
}

void Destination::refuse(std::string_view cause) const {
  throw Error(fmt::format("cannot write '{}': {}", name_.string(), cause));
}

void Destination::requireSameKind() const {
  std::error_code missing;
  if (kind_ == FileKind::Scratch || !exists(target_, missing))
    return;
  std::ifstream file(target_, std::ios::binary);
  if (!file)
    refuse(std::strerror(errno));
  std::string start(std::size_t(64) << 10, '\0');
  start.resize(file.read(start.data(), std::streamsize(start.size())).gcount());
  if (const Kind kind = describe(kind_); !start.empty() && !kind.startsAs(start))
    refuse(fmt::format("the file that is there is not {}. Choose another name, or remove it",
                       kind.name));
}

void Destination::keepIncomplete() {
  if (path_ != target_ && !holdsRun(path_))
    return;
  if (path_ != target_)
    std::fprintf(stderr, "irstep-cli: '%s' is as it was. The steps so far are in '%s'.\n",
                 name_.c_str(), path_.c_str());
  removes_ = false;
}

bool Destination::tryCommit() {
  if (path_ != target_) {
    requireSameKind();
    if (kind_ == FileKind::Trace && !holdsRun(path_) && holdsRun(target_))
      return false;
    std::error_code missing;
    if (const fs::file_status before = fs::status(target_, missing); exists(before))
      fs::permissions(path_, before.permissions(), missing);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path_.c_str(), "re"),
                                                               std::fclose);
    if (!file || (kind_ != FileKind::Scratch && fsync(fileno(file.get())) != 0) ||
        std::rename(path_.c_str(), target_.c_str()) != 0)
      refuse(std::strerror(errno));
  }
  removes_ = false;
  return true;
}

void Destination::commit() {
  if (!tryCommit())
    std::fprintf(stderr, "irstep-cli: '%s' is as it was, since no pass ran on any code.\n",
                 name_.c_str());
}

void Destination::commit(std::string_view bytes) {
  std::FILE* file = std::fopen(path().c_str(), "wbe");
  if (!file)
    refuse(std::strerror(errno));
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (std::fclose(file) != 0 || !written)
    refuse(std::strerror(errno));
  commit();
}

bool isSameFile(const fs::path& left, const fs::path& right) {
  std::error_code missing;
  return !left.empty() && !right.empty() &&
         (equivalent(left, right, missing) || resolved(left) == resolved(right));
}

std::vector<fs::path> inputsOf(const Trace& trace) {
  return inputsOf(trace.command(), {trace.input().path});
}

std::vector<fs::path> inputsOf(const Command& command, std::vector<fs::path> named) {
  for (const RuleFile& rules : command.bankRules)
    named.emplace_back(rules.path);
  for (const Edit& edit : command.edits)
    named.emplace_back(edit.path);
  std::vector<fs::path> inputs;
  for (const fs::path& path : named) {
    inputs.push_back(command.directory / path);
    if (std::error_code missing; exists(path, missing))
      inputs.push_back(path);
  }
  return inputs;
}

} // namespace irstep::trace
