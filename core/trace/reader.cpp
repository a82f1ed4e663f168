#include "core/trace/reader.h"

#include "core/trace/container.h"
#include "core/trace/decoder.h"

#include <fmt/format.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace irstep::trace {
namespace {

std::string readUpTo(std::ifstream& file, std::size_t size) {
  std::string bytes(size, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(size));
  bytes.resize(file.gcount());
  return bytes;
}

std::shared_ptr<const std::string> decompress(std::string_view frame) {
  const unsigned long long size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > maxFrameSize)
    throw Error("a frame has an impossible size");
  auto records = std::make_shared<std::string>(size, '\0');
  const std::size_t result = ZSTD_decompress(records->data(), size, frame.data(), frame.size());
  if (ZSTD_isError(result))
    throw Error(ZSTD_getErrorName(result));
  return records;
}

} // namespace

bool Reader::poll() {
  std::ifstream file(path_, std::ios::binary);
  const std::string header = readUpTo(file, headerSize);
  checkHeader(header);
  if (header.size() < headerSize)
    return false;
  const bool restarted = header != header_;
  if (restarted) {
    header_ = header;
    offset_ = headerSize;
    trace_ = {};
  }
  const auto size = static_cast<std::size_t>(file.seekg(0, std::ios::end).tellg());
  file.seekg(static_cast<std::streamoff>(offset_));
  try {
    const std::size_t used = readFrames(readUpTo(file, size > offset_ ? size - offset_ : 0));
    offset_ += used;
    return restarted || used != 0;
  } catch (const Error& error) {
    throw Error(fmt::format("the trace '{}' is damaged: {}", path_.string(), error.what()));
  }
}

void Reader::checkHeader(std::string_view header) const {
  if (!magic.starts_with(header.substr(0, magic.size())))
    throw Error(fmt::format("'{}' is not an irstep trace", path_.string()));
  std::uint32_t version = 0;
  if (header.size() == headerSize)
    std::memcpy(&version, &header[magic.size()], sizeof version);
  if (version > formatVersion)
    throw Error(fmt::format("'{}' was written by a newer irstep: it has format {}, and this one "
                            "reads up to {}",
                            path_.string(), version, formatVersion));
}

std::size_t Reader::readFrames(std::string_view bytes) {
  Decoder decoder(trace_);
  std::size_t used = 0;
  while (used < bytes.size() && trace_.steps().size() < enoughSteps_) {
    const std::string_view rest = bytes.substr(used);
    const std::size_t size = ZSTD_findFrameCompressedSize(rest.data(), rest.size());
    if (ZSTD_getErrorCode(size) == ZSTD_error_srcSize_wrong)
      break;
    if (ZSTD_isError(size))
      throw Error(ZSTD_getErrorName(size));
    decoder.decodeFrame(decompress(rest.substr(0, size)));
    used += size;
  }
  decoder.indexReplacements();
  return used;
}

Trace load(const std::filesystem::path& path) {
  if (!std::ifstream(path))
    throw Error(fmt::format("cannot open '{}': {}", path.string(), std::strerror(errno)));
  Reader reader(path);
  if (!reader.poll())
    throw Error(fmt::format("'{}' is not an irstep trace: it is empty, or cut off in its header",
                            path.string()));
  return std::move(reader.trace_);
}

bool holdsRun(const std::filesystem::path& path) {
  Reader reader(path);
  reader.enoughSteps_ = 2;
  try {
    reader.poll();
  } catch (const Error&) {
    return true;
  }
  const Trace& trace = reader.trace_;
  if (trace.steps().empty() ||
      (trace.units().size() == 1 &&
       trace.snapshot(UnitId::Globals, 0).text().find('@') == std::string::npos))
    return false;
  if (trace.steps().size() == 1)
    return trace.command().origin == Origin::Log ||
           (trace.ending() && trace.ending()->exitStatus == 0 &&
            std::ranges::count(trace.command().options, "--stop-at=0") != 0);
  return !trace.steps()[1].failed || trace.failure()->kind != FailureKind::Refused;
}

bool isTrace(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return readUpTo(file, magic.size()) == magic;
}

} // namespace irstep::trace
