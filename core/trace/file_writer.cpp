#include "core/trace/file_writer.h"

#include "core/trace/model.h"

#include <fmt/format.h>
#include <zstd.h>

#include <cstring>
#include <random>

namespace irstep::trace {
namespace {

constexpr std::size_t preferredFrameSize = std::size_t(2) << 20;

template <typename Number>
std::string_view bytesOf(const Number& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

[[noreturn]] void failToWrite(const std::filesystem::path& path, std::string_view cause) {
  throw Error(fmt::format("cannot write the trace '{}': {}", path.string(), cause));
}

/// After a call that has set `errno`.
[[noreturn]] void failToWrite(const std::filesystem::path& path) {
  const bool isFull = errno == ENOSPC || errno == EDQUOT;
  std::string cause = std::strerror(errno);
  std::error_code missing;
  const std::filesystem::path temporary = std::filesystem::temp_directory_path(missing) / "";
  if (isFull && !missing && path.native().starts_with(temporary.native()))
    cause += ". Make room in the temporary folder, or set TMPDIR to another";
  failToWrite(path, cause);
}

} // namespace

FileWriter::FileWriter(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "wbe"), std::fclose),
      compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!file_)
    failToWrite(path_);
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_checksumFlag, 1);
  const std::uint64_t run = std::mt19937_64(std::random_device()())();
  put(std::string(magic).append(bytesOf(formatVersion)).append(bytesOf(run)));
}

void FileWriter::write(std::string_view records) {
  pending_ += records;
  if (pending_.size() >= preferredFrameSize)
    flush();
}

void FileWriter::flush() {
  if (pending_.empty())
    return;
  const std::size_t room = ZSTD_compressBound(pending_.size());
  const auto frame = std::make_unique_for_overwrite<char[]>(room);
  const std::size_t size =
      ZSTD_compress2(compressor_.get(), frame.get(), room, pending_.data(), pending_.size());
  if (ZSTD_isError(size))
    failToWrite(path_, ZSTD_getErrorName(size));
  pending_.clear();
  if (pending_.capacity() > 2 * preferredFrameSize)
    pending_.shrink_to_fit();
  put({frame.get(), size});
}

void FileWriter::put(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() ||
      std::fflush(file_.get()) != 0)
    failToWrite(path_);
}

} // namespace irstep::trace
