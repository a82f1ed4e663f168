#pragma once

#include "core/record/recorder.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace irstep::record {

/// Asks for huge pages wherever the heap grows. The recorder doubles the memory that a pass and its
/// step touch, and misses of the TLB then take a twentieth of the run.
class HugeHeap : public Listener {
public:
  HugeHeap() {
    // The heap grows by more than a huge page at a time, and is not handed back between passes.
    mallopt(M_TOP_PAD, growth);
    mallopt(M_TRIM_THRESHOLD, 2 * growth);
    mallopt(M_MMAP_THRESHOLD, growth / 32);
  }

  void afterStep(const PassRun& /*run*/, std::span<const trace::UnitId> /*changed*/) override {
    char* end = static_cast<char*>(sbrk(0));
    if (std::exchange(end_, end) < end)
      madvise(begin_, end - begin_, MADV_HUGEPAGE);
  }

private:
  static constexpr int growth = 32 << 20;

  /// The C library keeps the end of the heap at the start of a page.
  char* begin_ = static_cast<char*>(sbrk(0));
  char* end_ = begin_;
};

} // namespace irstep::record
