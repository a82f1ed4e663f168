#pragma once

#include "core/trace/encoder.h"

namespace irstep::import {

/// A number that was taken out of a line.
struct Operand {
  enum class Kind : std::uint8_t {
    /// `%5` in IR.
    Value,
    Attributes,
    Metadata,
    /// `@5`, or in MIR `%5`. These and blocks can be renumbered, and are stored as printed.
    Counted,
    MachineBlock,
  };
  Kind kind = Kind::Value;
  std::uint32_t number = 0;

  [[nodiscard]] bool isReference() const {
    return kind == Kind::Attributes || kind == Kind::Metadata;
  }
  [[nodiscard]] std::uint64_t key() const { return std::uint64_t(kind) << 32 | number; }
};

/// Stands in a shape for an operand that the trace has no hole for.
constexpr char numberHole = '\x06';
constexpr std::uint32_t unnumbered = ~0U;

/// What becomes one item of the trace.
struct Piece {
  struct Range {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };
  trace::ItemKind kind = trace::ItemKind::Text;
  /// Of the value or block that it defines.
  std::uint32_t number = unnumbered;
  /// In `Code::text`: its name if it has one, and its lines with a hole for each operand.
  Range name;
  Range shape;
  Range operands;
  /// Of the name and the shape, but not of a block's predecessors.
  std::uint64_t hash = 0;
  /// Set once it is stored.
  trace::ItemId id = trace::ItemId::None;
  trace::ItemVersion version = trace::ItemVersion::None;
};

struct Flow {
  std::size_t blocks = 0;
  std::size_t loops = 0;
};

/// A function, a loop or the globals, with the numbers set apart from the text.
struct Code {
  trace::Language language = trace::Language::Ir;
  std::string text;
  std::vector<Piece> pieces;
  std::vector<Operand> operands;

  [[nodiscard]] std::string_view in(Piece::Range range) const {
    return std::string_view(text).substr(range.begin, range.end - range.begin);
  }
  [[nodiscard]] std::span<const Operand> operandsOf(const Piece& piece) const {
    return std::span(operands).subspan(piece.operands.begin,
                                       piece.operands.end - piece.operands.begin);
  }
  /// Adds a piece of other code.
  Piece& copy(const Code& source, const Piece& piece);
  /// A hash that no renumbering alters.
  [[nodiscard]] std::uint64_t meaning() const;
  /// Of an IR function, by the predecessors that its labels list.
  [[nodiscard]] Flow flow() const;
};

/// Each takes the lines as `Scanner` gives them. `parseIr` takes a function or a loop.
Code parseIr(std::string_view text);
Code parseMir(std::string_view text);
Code parseGlobals(std::string_view text);

/// For each piece of `now`, the piece of `old` that it most likely was.
struct Partner {
  std::uint32_t piece = unnumbered;
  /// 0 if there is none, 1 if only its place speaks for it, and more if it reads the same.
  std::uint32_t weight = 0;
};
std::vector<Partner> pairPieces(const Code& old, const Code& now);

} // namespace irstep::import
