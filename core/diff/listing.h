#pragma once

#include "core/diff/tokens.h"

#include <span>

namespace irstep::diff {

/// A snapshot in tokens, with its names resolved. The snapshot must outlive it.
class Listing {
public:
  struct Name {
    /// Without `%`, which a label lacks where it is defined.
    std::string_view key;
    /// The item that defines it; the first, if there are several.
    std::uint32_t definer = absent;
    std::uint32_t definitions = 0;
    bool used = false;
    /// Not tied to one defining item: a virtual register, or something defined elsewhere.
    bool loose = false;
  };

  struct Entry {
    /// A hash of the tokens but for names and source locations.
    std::uint64_t shape = 0;
    /// A hash of the opcode, or of the name of a global.
    std::uint64_t head = 0;
    /// The `Block` item that it belongs to.
    std::uint32_t block = absent;
    /// The first name that it defines.
    std::uint32_t result = absent;
    bool debug = false;
  };

  explicit Listing(const trace::Snapshot& snapshot);

  [[nodiscard]] const trace::Snapshot& snapshot() const { return *snapshot_; }
  [[nodiscard]] std::uint32_t size() const { return std::uint32_t(entries_.size()); }
  [[nodiscard]] const trace::Item& item(std::uint32_t index) const {
    return snapshot_->items[index];
  }
  [[nodiscard]] const Entry& entry(std::uint32_t index) const { return entries_[index]; }
  [[nodiscard]] const std::vector<Name>& names() const { return names_; }

  [[nodiscard]] std::span<const Token> tokensOfLine(std::uint32_t line) const {
    return {tokens_.data() + lineStarts_[line], tokens_.data() + lineStarts_[line + 1]};
  }
  [[nodiscard]] std::span<const Token> tokensOfItem(std::uint32_t index) const {
    const trace::Item& found = item(index);
    return {tokens_.data() + lineStarts_[found.firstLine],
            tokens_.data() + lineStarts_[found.firstLine + found.lineCount]};
  }
  /// The names in an item, in order, those that it defines included.
  [[nodiscard]] std::span<const std::uint32_t> namesIn(std::uint32_t index) const {
    return {mentions_.data() + mentionStarts_[index], mentions_.data() + mentionStarts_[index + 1]};
  }

  [[nodiscard]] bool isLabel(std::uint32_t name) const {
    const std::uint32_t definer = names_[name].definer;
    return definer != absent && item(definer).kind == trace::ItemKind::Block;
  }
  /// `absent` if the snapshot has no such name.
  [[nodiscard]] std::uint32_t find(std::string_view spelling) const;
  /// As an operand has it.
  [[nodiscard]] std::string spell(std::uint32_t name) const;
  /// The line without its source locations.
  [[nodiscard]] std::string withoutDebugInfo(std::uint32_t line) const;

private:
  [[nodiscard]] std::size_t slotOf(std::string_view key) const;
  std::uint32_t intern(std::string_view spelling);
  void define(std::uint32_t name, std::uint32_t item);
  void readDefinitions(std::uint32_t index);
  void resolve(Token& token, std::string_view line);
  void describe(std::uint32_t index);
  [[nodiscard]] std::uint64_t headOf(std::uint32_t index) const;

  const trace::Snapshot* snapshot_;
  std::vector<Token> tokens_;
  std::vector<std::uint32_t> lineStarts_;
  std::vector<std::uint32_t> mentions_;
  std::vector<std::uint32_t> mentionStarts_;
  std::vector<Entry> entries_;
  std::vector<Name> names_;
  /// An open-addressed index of `names_`: a node for each name would double the time of a diff.
  std::vector<std::uint32_t> slots_;
};

} // namespace irstep::diff
