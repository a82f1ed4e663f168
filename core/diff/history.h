#pragma once

#include "core/diff/diff.h"
#include "core/trace/trace.h"

#include <stop_token>

/// Questions about many steps. Each costs a diff or a scan for every revision that it passes, so
/// they belong on a worker thread. Each gives nothing if it is stopped.
namespace irstep::diff {

enum class EventKind : std::uint8_t {
  /// The item was in the input.
  Input,
  Created,
  /// The step turned the function into the item's language. What the item came from is not known.
  TranslatedIn,
  Changed,
  Moved,
  MovedAndChanged,
  Removed,
  /// The step turned the function into another language. What became of the item is not known.
  TranslatedOut,
};

struct Event {
  trace::StepNumber step = 0;
  EventKind kind = EventKind::Input;
  /// The line to select in the diff of that step. `Before` only if the item ends there.
  Side side = Side::After;
  std::uint32_t line = 0;
  /// The whole item on that side, without blank lines and indentation.
  std::string text;
  /// The identity was lost at this step, and the item was followed by its content.
  bool byContent = false;
};

/// The value that took over the uses of a removed IR instruction.
struct Successor {
  trace::StepNumber step = 0;
  /// The instruction, the argument's name, or the constant with its type.
  std::string text;
  /// Where it is after `step`. None for a constant, or an instruction that did not last the step.
  std::optional<std::uint32_t> line;
};

struct History {
  /// In order of steps. The first is `Input`, `Created` or `TranslatedIn`.
  std::vector<Event> events;
  std::optional<Successor> replacedBy;
};

/// The life of the item that has `line` (from 0) after `step`. Throws `std::out_of_range` if there
/// is no such line.
std::optional<History> historyOf(const trace::Trace& trace, trace::UnitId unit,
                                 trace::StepNumber step, std::uint32_t line,
                                 const Options& options = {}, const std::stop_token& stop = {});

struct Touch {
  trace::StepNumber step = 0;
  EventKind kind = EventKind::Input;
};

/// For each line of the snapshot after `step`, the last step that created, changed or moved it.
std::optional<std::vector<Touch>> blame(const trace::Trace& trace, trace::UnitId unit,
                                        trace::StepNumber step, const Options& options = {},
                                        const std::stop_token& stop = {});

struct StepCounts {
  trace::StepNumber step = 0;
  Counts counts;
  /// As `Diff::translated`.
  bool translated = false;
};

/// In order, for each step from `from` on that changed the unit. Step 0 adds everything.
std::optional<std::vector<StepCounts>> countsOf(const trace::Trace& trace, trace::UnitId unit,
                                                const Options& options = {},
                                                const std::stop_token& stop = {},
                                                trace::StepNumber from = 0);

struct Query {
  /// Plain text, looked for within each line.
  std::string text;
  /// All units if none.
  std::optional<trace::UnitId> unit;
  bool ignoreCase = false;
  /// The search ends with this many hits.
  std::size_t limit = 1000;
};

/// A step before which a unit lacked the text and after which it has it, or the other way round.
struct Hit {
  trace::StepNumber step = 0;
  trace::UnitId unit = trace::UnitId::Globals;
  bool appeared = true;
  /// The first line with the text: after the step if it appeared, else before.
  std::uint32_t line = 0;
  std::string text;
};

/// In order of steps. Text that is in the input appears at step 0.
std::optional<std::vector<Hit>> search(const trace::Trace& trace, const Query& query,
                                       const std::stop_token& stop = {});

/// Such as `created` or `moved and changed`.
std::string_view nameOf(EventKind kind);

} // namespace irstep::diff
