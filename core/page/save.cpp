#include "core/page/page.h"
#include "core/trace/reader.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

namespace irstep::page {

void save(const Page& page, const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  const auto refusal = [&](std::string_view cause) {
    return trace::Error(fmt::format("cannot write '{}': {}", path.string(), cause));
  };
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::exists(status) && !fs::is_regular_file(status))
    throw refusal("it is not a regular file");
  if (fs::exists(status) && trace::isTrace(path))
    throw refusal("it is a trace, and the page would replace it");
  const fs::path target = fs::weakly_canonical(path, error);
  if (error)
    throw refusal(error.message());

  const fs::path draft = target.parent_path() / fmt::format(".irstep-page-{}", ::getpid());
  std::FILE* file = std::fopen(draft.c_str(), "wbx");
  if (!file)
    throw refusal(std::strerror(errno));
  if (fs::exists(status))
    fs::permissions(draft, status.permissions(), error);
  const bool written =
      std::fwrite(page.html.data(), 1, page.html.size(), file) == page.html.size() &&
      std::fflush(file) == 0 && ::fsync(::fileno(file)) == 0;
  if (std::fclose(file) == 0 && written && std::rename(draft.c_str(), target.c_str()) == 0)
    return;
  const std::string cause = std::strerror(errno);
  fs::remove(draft, error);
  throw refusal(cause);
}

} // namespace irstep::page
