#include "core/trace/destination.h"

#include "core/trace/model.h"

#include <fmt/format.h>
#include <unistd.h>

namespace irstep::trace {

namespace fs = std::filesystem;

Destination::Destination(fs::path target) : target_(std::move(target)), path_(target_) {
  std::error_code missing;
  if (!fs::is_regular_file(target_, missing) || fs::file_size(target_, missing) == 0 ||
      access(target_.c_str(), W_OK) != 0)
    return;
  target_ = fs::canonical(target_); // A link must stay a link.
  path_ = fmt::format("{}.{}.part", target_.string(), getpid());
}

Destination::~Destination() {
  std::error_code ignored;
  if (isBeside())
    fs::remove(path_, ignored);
}

void Destination::keepIncomplete() {
  if (isBeside())
    fmt::print(stderr, "irstep-cli: '{}' is as it was. The steps so far are in '{}'.\n",
               target_.string(), path_.string());
  target_ = path_;
}

void Destination::commit() {
  if (!isBeside())
    return;
  std::error_code problem;
  fs::permissions(path_, fs::status(target_, problem).permissions(), problem);
  fs::rename(path_, target_, problem);
  if (problem)
    throw Error(fmt::format("cannot replace '{}': {}", target_.string(), problem.message()));
  path_ = target_;
}

} // namespace irstep::trace
