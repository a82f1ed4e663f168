#pragma once

#include "core/trace/trace.h"

#include <bitset>

namespace irstep::trace {

/// Turns stored items into a snapshot: numbers the unnamed values as LLVM does, fills the holes,
/// and appends the definitions that the text refers to. Each renders one state. Definitions have
/// versions too, which no `State` holds.
class Renderer {
public:
  /// An item with its holes.
  struct Stored {
    ItemId id = ItemId::None;
    ItemKind kind = ItemKind::Definition;
    /// In IR, it takes the next number.
    bool isNumbered = false;
    std::string_view name;
    std::string_view text;
    std::span<const std::uint32_t> operands;
  };

  /// An item of an excerpt.
  struct Part {
    std::uint32_t version = 0;
    /// How many items ahead of it in the whole state take a number.
    std::uint32_t number = 0;
    /// Else it only gives its name to those that use it.
    bool hasLines = true;
  };

  Renderer(const Trace& trace, UnitId unit, Language language)
      : trace_(trace), unit_(unit), language_(language) {}

  Snapshot render(std::span<const std::uint32_t> items);
  std::vector<ItemText> renderSome(std::span<const std::uint32_t> items,
                                   std::span<const std::uint32_t> positions);
  /// Of IR. It adds no definitions, and the parts must hold all values that their lines use.
  Snapshot renderParts(std::span<const Part> parts);

  [[nodiscard]] Stored stored(std::uint32_t version) const;
  /// Appends the versions of the definitions that an item of IR refers to.
  void findReferences(std::uint32_t version, std::vector<std::uint32_t>& found) const;
  /// The versions that end a snapshot with these references.
  [[nodiscard]] std::vector<std::uint32_t> definitionsFor(std::vector<std::uint32_t> open) const;

private:
  /// A bit for each identity, modulo its size.
  using Sieve = std::bitset<4096>;

  void nameItems(std::span<const std::uint32_t> items, const Sieve& wanted = ~Sieve());
  void addName(std::uint32_t position, const Stored& item, std::uint32_t number);
  [[nodiscard]] std::string_view nameOf(ItemId id) const;
  [[nodiscard]] std::string_view nameAt(std::uint32_t position) const;
  /// Gives its text, which lasts until the next call.
  std::string_view append(const Stored& item, Snapshot& snapshot);
  void fillHoles(const Stored& item, std::string_view ownName, std::string& text) const;
  void findReferences(std::string_view text, std::vector<std::uint32_t>& found) const;

  const Trace& trace_;
  UnitId unit_;
  Language language_;
  /// Of the named items: position and name, in order, and then the places of those by identity.
  std::vector<std::pair<std::uint32_t, std::string>> names_;
  std::vector<std::pair<ItemId, std::uint32_t>> positions_;
  std::string filled_;
};

} // namespace irstep::trace
