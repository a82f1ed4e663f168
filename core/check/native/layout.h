#pragma once

#include <stdint.h> // NOLINT(modernize-deprecated-headers): the runner has no C++ library.

/// What irstep and the process that runs machine code agree on. They share one file in memory,
/// which that process has at the addresses that the IR executor uses.
namespace irstep::check::native::layout {

constexpr uint64_t page = 4096;
constexpr uint64_t begin = 0x1000'0000;
/// The thread pointer's page comes first, then the linked code and its data, and then what it only
/// declares.
constexpr uint64_t thread = begin;
constexpr uint64_t declared = 0x2000'0000;
constexpr uint64_t stackBegin = 0x9800'0000;
constexpr uint64_t stackEnd = 0x9880'0000;
constexpr uint64_t control = 0x9f00'0000;
constexpr uint64_t signalStack = control + 0x4'0000;
constexpr uint64_t end = signalStack + 0x2'0000;

/// A byte on the first tells the process to go on, and one on the second that it has stopped.
constexpr int goFile = 0;
constexpr int stoppedFile = 1;
constexpr int memoryFile = 3;

struct Protection {
  uint64_t begin;
  uint64_t size;
  uint64_t access;
};

/// Lies at `control`. The code that is run can write it too, so irstep trusts nothing in it.
struct Control {
  /// The filter of system calls, as the kernel takes it.
  uint64_t filterLength;
  uint64_t filter[256];
  /// If not 0, the filter is for the emulator that runs this process.
  uint64_t isEmulated;
  /// To be applied before it goes on.
  uint64_t protectionCount;
  Protection protections[8192];
  /// Why it has stopped, and where the kernel has put its registers. They are loaded from there.
  uint64_t signal;
  uint64_t faultAddress;
  uint64_t context;
};
static_assert(sizeof(Control) <= signalStack - control);

} // namespace irstep::check::native::layout
