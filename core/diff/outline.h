#pragma once

#include "core/trace/renderer.h"

namespace irstep::diff {

/// What can be told of a state of IR without rendering it. It is made from the outline of another
/// state, and then reads only the text of the items in which the two differ.
struct Outline {
  struct Entry {
    trace::ItemId id = trace::ItemId::None;
    std::uint32_t lines = 0;
    /// Among them may be the numbers of metadata.
    const std::uint32_t* operands = nullptr;
    std::uint32_t operandCount = 0;
    trace::ItemKind kind = trace::ItemKind::Text;
    bool isNumbered = false;
    /// Even while it stays as it is, it can bear on how other lines read or pair.
    bool isPinned = false;
    /// As `Passage::Item::line`, counted from its first.
    std::uint8_t tellingLine = 0;
  };

  Outline() = default;
  /// `other` can be any outline of that unit, or an empty one.
  Outline(const trace::Renderer& renderer, std::vector<std::uint32_t> items, const Outline& other);

  /// Both are indexed like `Snapshot::items`.
  std::vector<std::uint32_t> versions;
  std::vector<Entry> entries;

private:
  void addDefinitions(const trace::Renderer& renderer, const Outline& other);

  /// How many of the items are not definitions.
  std::uint32_t stored_ = 0;
  /// The definitions that those refer to, once for each mention, and sorted.
  std::vector<std::uint32_t> references_;
};

} // namespace irstep::diff
