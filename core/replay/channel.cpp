// A message is its size in 64 bits, and then CBOR.

#include "core/replay/channel.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace irstep::replay {
namespace {

constexpr std::size_t headSize = sizeof(std::uint64_t);

void require(bool worked, const std::string& what) {
  if (!worked)
    throw std::system_error(errno, std::generic_category(), "cannot " + what);
}

} // namespace

// Children inherit it, and open it anew by its number.
Channel::Channel() : file_(memfd_create("irstep-channel", 0)) {
  require(file_ >= 0 && fcntl(file_, F_SETFL, O_APPEND) == 0, "make a channel to the replay");
}

Channel::Channel(const std::string& path)
    : file_(open(path.c_str(), O_RDWR | O_APPEND | O_CLOEXEC)) {
  require(file_ >= 0, "open the channel " + path);
}

Channel::~Channel() {
  close(file_);
}

std::string Channel::path() const {
  return "/proc/self/fd/" + std::to_string(file_);
}

void Channel::send(const Json& message) const {
  std::string bytes(headSize, '\0');
  Json::to_cbor(message, bytes);
  const std::uint64_t size = bytes.size() - headSize;
  std::memcpy(bytes.data(), &size, headSize);
  require(write(file_, bytes.data(), bytes.size()) == ssize_t(bytes.size()),
          "write to the channel");
}

std::optional<std::uint64_t> Channel::endOf(std::uint64_t start) const {
  std::uint64_t size = 0;
  if (pread(file_, &size, headSize, start) != headSize ||
      size > lseek(file_, 0, SEEK_END) - start - headSize)
    return std::nullopt;
  return start + headSize + size;
}

std::optional<Json> Channel::receive() {
  const std::optional<std::uint64_t> end = endOf(heard_);
  if (!end)
    return std::nullopt;
  const std::uint64_t start = std::exchange(heard_, *end) + headSize;
  std::string bytes(*end - start, '\0');
  require(pread(file_, bytes.data(), bytes.size(), start) == ssize_t(bytes.size()),
          "read the channel");
  return Json::from_cbor(bytes);
}

std::optional<Json> Channel::receiveLatest() {
  for (auto end = endOf(heard_); end && endOf(*end); end = endOf(heard_))
    heard_ = *end;
  return receive();
}

} // namespace irstep::replay
