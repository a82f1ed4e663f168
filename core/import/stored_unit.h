#pragma once

#include "core/import/references.h"

namespace irstep::import {

/// A function, or the globals, as the log last showed it. Each call stores a state for the step
/// that is written next, unless there is nothing new.
class StoredUnit {
public:
  StoredUnit(trace::UnitId id, trace::Encoder& encoder, References& references)
      : id_(id), encoder_(encoder), references_(references) {}

  [[nodiscard]] trace::UnitId id() const { return id_; }
  [[nodiscard]] const Code& code() const { return code_; }
  [[nodiscard]] bool exists() const { return !code_.pieces.empty(); }
  /// It has changed in a way that the log has not shown yet.
  [[nodiscard]] bool isBehind() const { return behind_; }

  /// Takes all of its text. `definitions` is null unless that is part of a module.
  void update(std::string_view text, trace::Language language, Definitions* definitions);

  enum class Fit : std::uint8_t { Same, Changed, DoesNotFit };
  /// Takes the dump of one of its loops, if that fits into what is known of it.
  Fit updateLoop(const Code& loop);
  /// Whether it has the loop just so.
  bool holds(const Code& loop);

  /// Counts as a change. The code stays as it is, with the note and the loop, which may be
  /// empty, as a comment below it.
  void fallBehind(std::string_view note, Code loop);
  void remove();

private:
  void store(Code code, std::span<const Partner> partners, bool changed);
  trace::ItemVersion storePiece(const Code& code, const Piece& piece, bool countedByReader,
                                std::span<const trace::ItemId> values);

  trace::UnitId id_;
  trace::Encoder& encoder_;
  References& references_;
  Code code_;
  /// The loop in that comment.
  Code excerpt_;
  std::uint64_t meaning_ = 0;
  /// Of the text that it was last given; 0 if it has changed since.
  std::uint64_t textHash_ = 0;
  /// The references of that text, under the log's numbers, and a hash of their definitions.
  std::vector<Operand> logReferences_;
  std::uint64_t definitionsHash_ = 0;
  bool behind_ = false;
};

/// The function with the blocks of a loop's dump in the place of its own, and the other blocks
/// renumbered to match. None unless the dump bears that out: its blocks must have the edges that
/// they had, its numbers must leave exactly the room that the other blocks need, and those must
/// use no value that is gone.
std::optional<Code> splice(const Code& function, const Code& loop, References& references);

} // namespace irstep::import
