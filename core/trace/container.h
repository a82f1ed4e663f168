#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

/// A trace file is `magic`, a 32-bit version, a 64-bit id of the run, and then zstd frames. Each
/// frame holds whole records: FlatBuffers of format.fbs, each behind its 32-bit size.
namespace irstep::trace {

constexpr std::string_view magic{"IRSTEP\x1a\n", 8};
constexpr std::uint32_t formatVersion = 1;
constexpr std::size_t headerSize = magic.size() + sizeof(std::uint32_t) + sizeof(std::uint64_t);

/// A reader refuses a frame that claims more, before it allocates.
constexpr std::size_t maxFrameSize = std::size_t(1) << 31;

/// Marks a run of a state that is taken from the state before.
constexpr std::uint32_t fromPreviousState = 1U << 31;

/// The size of `format::Fact`.
constexpr std::size_t wordsPerFact = 5;

/// The number in a key such as `!7`, by which debug definitions are indexed. None if it is so
/// large that a table of that size should not be made.
inline std::optional<std::uint32_t> debugIndexOf(std::string_view key) {
  std::uint32_t number = 0;
  const char* end = key.data() + key.size();
  if (!key.starts_with('!') ||
      std::from_chars(key.data() + 1, end, number) != std::from_chars_result{end, {}} ||
      number >= 1U << 22)
    return {};
  return number;
}

/// Where encoded records go.
class Sink {
public:
  virtual ~Sink() = default;
  virtual void write(std::string_view record) = 0;
};

} // namespace irstep::trace
