#pragma once

#include "core/check/native/layout.h"

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

/// The executor of x86-64 and AArch64 object code.
namespace irstep::check::native {

enum class Architecture : std::uint8_t { X86, I386, Arm };

constexpr const char* lackedInstruction = "instructions that neither this processor nor qemu has";

/// A process in which machine code runs. Beyond talking to us, it can only change its own memory:
/// any other system call ends it. Whatever fails here throws a `Stop`.
class Cage {
public:
  /// `folder` has the runners.
  Cage(Architecture architecture, std::string folder);
  ~Cage();
  Cage(const Cage&) = delete;
  Cage& operator=(const Cage&) = delete;

  /// The shared memory. It is all ours to read and write, whatever the process may do with it.
  llvm::MutableArrayRef<std::uint8_t> at(std::uint64_t address, std::uint64_t size) const;
  /// As that, but only if the process itself may read it, or write it.
  llvm::MutableArrayRef<std::uint8_t> reach(std::uint64_t address, std::uint64_t size,
                                            bool writes) const;
  /// From now on, it can reach these pages and no others. They must not overlap.
  void allow(std::vector<layout::Protection> pages);

  /// Gives the registers the values of a new process. AArch64 is always emulated, and x86-64 if
  /// that is asked for, or this is another machine.
  void reset(bool emulates);
  struct Pause {
    int signal = 0;
    std::uint64_t faultAddress = 0;
  };
  /// Lets it run until it faults, or has had so much of the processor's time.
  Pause resume(double seconds);

  /// By the numbers of DWARF. These and the next two are as they were at the pause.
  std::uint64_t& general(unsigned number);
  std::uint64_t& counter();
  std::uint64_t& stackPointer() { return general(architecture_ == Architecture::Arm ? 31 : 7); }
  /// With `predicate`, one of SVE's.
  void setVector(unsigned number, llvm::ArrayRef<std::uint8_t> bytes, bool predicate = false);
  void getVector(unsigned number, llvm::MutableArrayRef<std::uint8_t> bytes,
                 bool predicate = false);

  Architecture architecture() const { return architecture_; }
  unsigned wordBytes() const { return architecture_ == Architecture::I386 ? 4 : 8; }
  /// Of the widest vector registers.
  unsigned vectorBytes() const;
  /// The word at an address that the process may read.
  std::uint64_t wordAt(std::uint64_t address) const;
  bool hasProcess() const { return process_ != 0; }
  bool isEmulated() const { return isEmulated_; }

private:
  void start();
  void stop();
  void await(double seconds);
  layout::Control& control() const;
  /// Where the bytes of a vector register from `offset` on lie, for at most 16 of them.
  std::uint8_t* vectorPart(unsigned number, unsigned offset, bool predicate, bool writes);
  std::uint8_t* record(std::uint32_t magic);

  Architecture architecture_;
  std::string folder_;
  bool isEmulated_ = false;
  int memoryFile_ = -1;
  std::uint8_t* memory_ = nullptr;
  int process_ = 0;
  int go_ = -1;
  int stopped_ = -1;
  std::vector<layout::Protection> allowed_;
  /// What the process has applied.
  std::vector<layout::Protection> applied_;
  std::uint64_t context_ = 0;
  std::vector<std::uint8_t> firstFrame_;
};

} // namespace irstep::check::native
