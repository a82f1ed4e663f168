#pragma once

#include <filesystem>
#include <string>

namespace irstep::test {

/// A new folder that is removed, with all in it, at the end of the test.
class ScratchFolder {
public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] std::string path(std::string_view name) const { return (root_ / name).string(); }
  /// Gives the path of the file.
  std::string write(std::string_view name, std::string_view bytes);

private:
  std::filesystem::path root_;
};

std::string readFile(const std::filesystem::path& path);

} // namespace irstep::test
