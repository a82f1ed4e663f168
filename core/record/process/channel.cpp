#include "core/record/process/channel.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>

#include <sys/mman.h>

#include <cstring>
#include <thread>

namespace irstep::record {
namespace {

constexpr std::size_t capacity = std::size_t(4) << 20;

template <std::size_t Size>
void store(std::array<char, Size>& buffer, std::string_view text) {
  buffer[text.copy(buffer.data(), Size - 1)] = '\0';
}

} // namespace

void Activity::enter(std::string_view pass, bool inserted) {
  store(pass_, pass);
  inserted_ = inserted;
  inPass_.store(!pass.empty(), std::memory_order_relaxed);
  serial_.store(serial() + 1, std::memory_order_relaxed);
}

void Activity::enterTwin(std::string_view name, std::uint32_t trial) {
  store(twin_, name);
  trial_.store(trial);
  serial_.store(serial() + 1, std::memory_order_relaxed);
}

void Activity::setFunction(std::optional<trace::UnitId> unit, std::string_view name) {
  if (std::exchange(unit_, unit) != unit)
    store(function_, name);
}

struct Channel::Shared {
  Activity activity;
  std::atomic<std::size_t> written = 0;
  std::atomic<std::size_t> taken = 0;
  char ring[capacity];
};

Channel::Channel(int inputCopy) : inputCopy_(inputCopy) {
  void* memory =
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    llvm::report_bad_alloc_error("no memory for the recorder's buffer");
  shared_ = new (memory) Shared;
}

Channel::~Channel() {
  munmap(shared_, sizeof(Shared));
}

Activity& Channel::activity() {
  return shared_->activity;
}

void Channel::keepStandardInput(std::string_view bytes) const {
  llvm::raw_fd_ostream copy(inputCopy_, /*shouldClose=*/false);
  copy.seek(0);
  copy << bytes;
}

void Channel::write(std::string_view record) {
  while (!record.empty()) {
    const std::size_t written = shared_->written.load(std::memory_order_relaxed);
    const std::size_t room = capacity - (written - shared_->taken.load(std::memory_order_acquire));
    const std::size_t at = written % capacity;
    const std::size_t size = record.copy(shared_->ring + at, std::min(room, capacity - at));
    shared_->written.store(written + size, std::memory_order_release);
    record.remove_prefix(size);
    if (room == 0)
      std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

std::string Channel::take() {
  const std::size_t written = shared_->written.load(std::memory_order_acquire);
  for (std::size_t taken = shared_->taken.load(std::memory_order_relaxed); taken < written;) {
    const std::size_t size = std::min(written - taken, capacity - taken % capacity);
    partial_.append(shared_->ring + taken % capacity, size);
    taken += size;
  }
  shared_->taken.store(written, std::memory_order_release);

  std::size_t whole = 0;
  for (std::uint32_t size = 0; partial_.size() - whole >= sizeof size;
       whole += sizeof size + size) {
    std::memcpy(&size, &partial_[whole], sizeof size);
    if (partial_.size() - whole - sizeof size < size)
      break;
  }
  if (whole == 0)
    return {};
  std::string records = std::exchange(partial_, partial_.substr(whole));
  records.resize(whole);
  return records;
}

} // namespace irstep::record
