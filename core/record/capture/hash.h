#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/xxhash.h>

#include <cstdint>
#include <type_traits>

namespace irstep::record {

/// A running 64-bit hash. Every instruction is hashed after every pass, so it takes one
/// multiplication a word; `llvm::hash_combine` costs several times that.
class Hash {
public:
  template <typename... Words>
  Hash& add(Words... words) {
    (mix(wordOf(words)), ...);
    return *this;
  }
  [[nodiscard]] std::uint64_t value() const { return state_; }

private:
  template <typename Word>
  static std::uint64_t wordOf(Word word) {
    if constexpr (std::is_same_v<Word, llvm::StringRef>)
      return word.size() <= 16 ? shortText(word) : llvm::xxh3_64bits(word);
    else if constexpr (std::is_pointer_v<Word>)
      return reinterpret_cast<std::uintptr_t>(word);
    else
      return static_cast<std::uint64_t>(word);
  }
  /// Most names are short, and the call would cost more than the work.
  static std::uint64_t shortText(llvm::StringRef text) {
    using llvm::support::endian::read32le;
    using llvm::support::endian::read64le;
    Hash hash;
    if (text.size() >= 8)
      hash.add(read64le(text.begin()), read64le(text.end() - 8));
    else if (text.size() >= 4)
      hash.add(std::uint64_t(read32le(text.begin())) << 32 | read32le(text.end() - 4));
    else
      for (const unsigned char character : text)
        hash.add(character);
    return hash.value() + text.size();
  }
  void mix(std::uint64_t word) {
    const __uint128_t product = __uint128_t(state_ ^ word) * 0x9e3779b97f4a7c15ULL;
    state_ = std::uint64_t(product) ^ std::uint64_t(product >> 64);
  }

  std::uint64_t state_ = 0x2545f4914f6cdd1dULL;
};

} // namespace irstep::record
