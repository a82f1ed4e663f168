#pragma once

#include "core/trace/model.h"

#include <span>

namespace irstep::trace {

enum class Outcome : std::uint8_t {
  Applied,
  Refused,
  /// Neither: an analysis remark of a stock pass, or a case that our pass does not model.
  Noted,
};

enum class Verdict : std::uint8_t { None, Passed, Failed };

/// Something that a decision rested on: a value, or a check and how it went.
struct Fact {
  /// A heading that neighbouring facts share, such as `Checks`; may be empty.
  std::string_view group;
  std::string_view name;
  std::string_view value;
  /// The instruction that it is about, if any.
  ItemId item = ItemId::None;
  Verdict verdict = Verdict::None;
};

struct Decision {
  StepNumber step = 0;
  UnitId unit{};
  /// An id from `irstep-cli rules`; for a remark, LLVM's name of the pass and of the remark.
  std::string_view rule;
  Outcome outcome = Outcome::Refused;
  /// An optimization remark of a stock pass, in LLVM's words.
  bool remark = false;
  /// From 1, the least `--decision-limit` under which this is applied. 0 for a decision that makes
  /// no change of its own.
  std::uint32_t ordinal = 0;
  /// In the state before the step. `None` for the function as a whole, or for an instruction that
  /// the pass itself made.
  ItemId item = ItemId::None;
  /// -1 for the instruction as a whole.
  std::int32_t operand = -1;
  /// Stored only where there is no `item` to read it from.
  std::string_view instruction;
  std::string_view reason;
  /// Read these with `Trace::factsOf`.
  std::span<const std::uint32_t> storedFacts;
};

enum class Agreement : std::uint8_t {
  Agrees,
  Differs,
  /// Our twin crashed or hung, and the run was repeated without it.
  TwinFailed,
};

/// A stock step whose decisions come from our twin, which ran on a copy of the unit.
struct Explanation {
  StepNumber step = 0;
  UnitId unit{};
  /// The name of our pass.
  std::string_view twin;
  Agreement agreement = Agreement::Agrees;
  /// A sentence on what was compared if that was not the whole function, or on the failure.
  std::string_view note;
  /// Read this with `Trace::resultOf`.
  std::span<const std::uint32_t> storedResult;
};

std::string_view nameOf(Outcome outcome);

} // namespace irstep::trace
