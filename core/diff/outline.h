#pragma once

#include "core/trace/renderer.h"

#include <deque>

namespace irstep::diff {

/// What can be told of a state without rendering it. It is made from the outline of another
/// state, and then reads only the text of the items in which the two differ.
struct Outline {
  struct Entry {
    trace::ItemId id = trace::ItemId::None;
    std::uint32_t lines = 0;
    /// In IR, the identities of what it uses, among which may be the numbers of metadata. In
    /// machine code and DAGs, hashes of the names in it, which are odd where it defines the name.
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
  /// `other` can be any outline of that unit in that language, or an empty one.
  Outline(const trace::Renderer& renderer, trace::State state, const Outline& other);

  [[nodiscard]] trace::State state() const {
    return {language, {versions.begin(), versions.begin() + stored_}};
  }

  trace::Language language = trace::Language::Ir;
  /// Both are indexed like `Snapshot::items`.
  std::vector<std::uint32_t> versions;
  std::vector<Entry> entries;

private:
  void addEntry(const trace::Renderer& renderer);
  void addDefinitions(const trace::Renderer& renderer, const Outline& other);

  /// How many of the items are not definitions.
  std::uint32_t stored_ = 0;
  /// The definitions that those refer to, once for each mention, and sorted.
  std::vector<std::uint32_t> references_;
  /// What the operands of machine code point to.
  std::shared_ptr<std::deque<std::vector<std::uint32_t>>> names_;
};

} // namespace irstep::diff
