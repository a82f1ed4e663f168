#pragma once

#include "core/text/language.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace irstep::trace {

/// Lasts as long as the instruction, block or global lives, and is never given to another.
enum class ItemId : std::uint32_t { None = 0 };

using text::Language;

enum class ItemKind : std::uint8_t {
  /// The signature and attributes; in MIR the properties, frame objects and constant pool.
  Header,
  /// An argument of an IR function. It has a name and no lines.
  Argument,
  /// A label, with the blank line above it. An unnamed entry block has a name and no lines.
  Block,
  /// The successors or the live-in registers of a machine block.
  BlockInfo,
  Instruction,
  /// A debug record, a debug instruction or a `.loc` directive.
  Debug,
  /// A global, a declaration or named metadata, in the unit of globals.
  Global,
  /// A closing brace, or a directive or comment in assembly.
  Text,
  /// What an `#N` or `!N` in the function stands for. These follow the function.
  Definition,
};

struct Item {
  /// `None` in assembly, where only content can tell what is the same.
  ItemId id = ItemId::None;
  ItemKind kind = ItemKind::Text;
  /// How other items refer to this one: `%5` or `%loop` in IR, `%bb.2` in MIR, `#3` for a
  /// definition. Empty otherwise; the registers that MIR instructions define are in their text.
  std::string name;
  std::uint32_t firstLine = 0;
  std::uint32_t lineCount = 0;
};

struct Line {
  std::string text;
  /// An index into `Snapshot::items`.
  std::uint32_t item = 0;
};

struct UnnamedGlobal {
  std::uint32_t number = 0;
  /// `None` if the trace does not tell, as in a log.
  ItemId id = ItemId::None;
};

class Replacements;

/// A function, or the globals, after some step, as LLVM prints it. Attribute groups and metadata
/// nodes keep one number throughout a trace.
struct Snapshot {
  /// False before the unit was created and after it was deleted.
  bool exists = false;
  Language language = Language::Ir;
  std::vector<Item> items;
  std::vector<Line> lines;

  // What a trace knows beyond the text. A snapshot that is not a step's has none of it.

  /// The step that stored this state.
  std::uint32_t step = 0;
  std::shared_ptr<const Replacements> replacements;
  /// Each mention of one in IR, debug records aside.
  std::vector<UnnamedGlobal> unnamedGlobals;
  /// Where those lack identities: the last step that may have renumbered them.
  std::optional<std::uint32_t> renumberedAt;

  /// Adds an item, with a line for each line of `text`; none if that is empty.
  void append(ItemId id, ItemKind kind, std::string name, std::string_view text);

  /// The lines of one item, joined by newlines.
  [[nodiscard]] std::string textOf(const Item& item) const;

  /// All lines but the definitions, each with its newline.
  [[nodiscard]] std::string text() const;
};

} // namespace irstep::trace
