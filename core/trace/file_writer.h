#pragma once

#include "core/trace/container.h"

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

struct ZSTD_CCtx_s;

namespace irstep::trace {

/// Compresses records into a trace file. What was flushed can be read at once, and stays readable
/// whatever happens to the writer. Throws `Error` if the file cannot be written.
class FileWriter : public Sink {
public:
  explicit FileWriter(std::filesystem::path path);

  /// Takes one or more whole records.
  void write(std::string_view records) override;
  void flush();

private:
  void put(std::string_view bytes);

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> compressor_;
  std::string pending_;
};

} // namespace irstep::trace
