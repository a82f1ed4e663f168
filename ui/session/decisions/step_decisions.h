#pragma once

#include "ui/base/theme/theme.h"
#include "ui/session/view/navigation.h"

#include <unordered_map>

namespace irstep::ui {

/// What one step decided in one unit. The step may be of a replay, which numbers its instructions
/// in its own way; all identities that this gives out are those of the run on show.
class StepDecisions {
public:
  /// For a replay, `shownBefore` is the unit before the same step in the run on show.
  StepDecisions(std::shared_ptr<const trace::Trace> trace, Position position,
                const trace::Snapshot* shownBefore = nullptr);

  [[nodiscard]] const trace::Trace& trace() const { return *trace_; }
  [[nodiscard]] Position position() const { return position_; }
  [[nodiscard]] const trace::Explanation* explanation() const;

  [[nodiscard]] std::uint32_t size() const { return std::uint32_t(all_.size()); }
  [[nodiscard]] const trace::Decision& at(std::uint32_t index) const { return *all_.at(index); }
  [[nodiscard]] bool isRoutine(std::uint32_t index) const {
    return weightOf(at(index)) == Weight::Routine;
  }
  /// Those that can be stepped over one by one.
  [[nodiscard]] const std::vector<std::uint32_t>& changes() const { return changes_; }
  [[nodiscard]] std::span<const std::uint32_t> about(trace::ItemId item) const;
  /// The first decision with a fact about the item.
  [[nodiscard]] std::optional<std::uint32_t> firstToMention(trace::ItemId item) const;

  [[nodiscard]] trace::ItemId itemOf(std::uint32_t index) const;
  [[nodiscard]] std::vector<trace::Fact> factsOf(std::uint32_t index) const;
  /// On one line. Empty for a decision about the whole unit.
  [[nodiscard]] QString instructionOf(std::uint32_t index) const;

  /// The unit as our pass left it. What the pass made has no identity, as each run has its own.
  [[nodiscard]] trace::Snapshot result() const;

private:
  [[nodiscard]] trace::ItemId shownId(trace::ItemId item) const;

  struct Known {
    /// An index into `before_.items`.
    std::uint32_t index = 0;
    trace::ItemId shown = trace::ItemId::None;
  };

  std::shared_ptr<const trace::Trace> trace_;
  Position position_;
  trace::Snapshot before_;
  std::unordered_map<trace::ItemId, Known> known_;
  std::vector<const trace::Decision*> all_;
  std::vector<std::uint32_t> changes_;
  std::unordered_map<trace::ItemId, std::vector<std::uint32_t>> byItem_;
};

/// Whether we only report what that stock pass did, and ran no pass of our own.
bool isOnlyWatched(const trace::Trace& trace, trace::StepNumber step);

/// Of a decision on a missing bank rule; empty for any other.
QString suggestedRow(std::span<const trace::Fact> facts);

/// How an outcome is drawn everywhere.
struct OutcomeLook {
  QString icon;
  Theme::Color color = Theme::Color::Muted;
  QString word;
};

OutcomeLook lookOf(trace::Outcome outcome);

/// Whose decisions these are, and how far they speak for LLVM.
struct Provenance {
  QString icon;
  Theme::Color color = Theme::Color::Muted;
  QString verdict;
  QString text;
};

Provenance provenanceOf(const StepDecisions& decisions);

} // namespace irstep::ui
