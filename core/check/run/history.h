#pragma once

#include "core/check/program/code.h"

namespace irstep::check {

/// What each instruction of one function gave, in the order in which they ran.
class History {
public:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  struct Entry {
    const Step* step = nullptr;
    /// How often the step had run before.
    std::uint64_t round = 0;
    /// Its result, or what it stored, returned or branched on.
    Value value;
    /// The pointer that it stored through.
    Value target;
    const llvm::BasicBlock* wentTo = nullptr;
    /// The entries that gave its operands.
    llvm::SmallVector<std::uint32_t, 2> sources;
    /// The run ended in it, so it has no value.
    bool unfinished = false;
  };

  explicit History(Code& code) : code(code), rounds(code.steps.size()), counts(code.steps.size()) {}

  void begin(const Step& step) { open_.push_back(&step); }
  void end(const llvm::BasicBlock* wentTo = nullptr);
  void phis(const Edge& edge);
  void wrote(std::uint64_t address, std::uint64_t size);
  /// The run has ended, perhaps in the middle of a step.
  void close();
  /// The last entry that wrote to an address.
  std::uint32_t writerOf(std::uint64_t address) const;
  std::size_t positionOf(const Step& step) const { return &step - code.steps.data(); }

  Code& code;
  std::vector<Value> arguments;
  std::vector<Entry> entries;
  /// For each step, its entries. In a very long run the last one stands for all later rounds.
  std::vector<std::vector<std::uint32_t>> rounds;
  std::vector<std::uint64_t> counts;
  /// For each call event, the entry during which it happened.
  std::vector<std::uint32_t> events;
  void noteEvent();

private:
  struct Write {
    std::uint64_t address;
    std::uint64_t size;
    std::uint32_t entry;
  };

  Entry& add(const Step& step, llvm::ArrayRef<const llvm::Value*> operands);

  std::vector<const Step*> open_;
  std::vector<Write> writes_;
  std::size_t attributedWrites_ = 0;
  std::vector<std::size_t> openEvents_;
};

} // namespace irstep::check
