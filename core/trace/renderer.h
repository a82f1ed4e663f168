#pragma once

#include "core/trace/trace.h"

#include <set>

namespace irstep::trace {

/// Turns stored items into a snapshot: numbers the unnamed values as LLVM does, fills the holes,
/// and appends the definitions that the text refers to.
class Renderer {
public:
  Renderer(const Trace& trace, UnitId unit, Language language)
      : trace_(trace), unit_(unit), language_(language) {}

  Snapshot render(std::span<const std::uint32_t> items);

private:
  void nameItems(std::span<const std::uint32_t> items);
  [[nodiscard]] std::string_view nameOf(ItemId id) const;
  void fillHoles(const Trace::StoredItem& item, std::string_view ownName, std::string& text) const;
  void noteUnnamedGlobals(const Trace::StoredItem& item, Snapshot& snapshot) const;
  void noteReferences(std::string_view text);
  void appendDefinitions(Snapshot& snapshot);

  const Trace& trace_;
  UnitId unit_;
  Language language_;
  /// For each position in the state.
  std::vector<std::string> names_;
  /// Identity and position of the named items, sorted.
  std::vector<std::pair<ItemId, std::uint32_t>> positions_;
  /// Number of each attribute group, then of each metadata node with `metadataBit` set.
  std::set<std::uint32_t> references_;
  /// Definitions whose own references are still to be noted.
  std::vector<std::string_view> pending_;
};

} // namespace irstep::trace
