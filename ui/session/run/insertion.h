#pragma once

#include "ui/session/run/notice.h"
#include "ui/session/view/navigation.h"

namespace irstep::ui {

/// The passes that the user added after one step, at which the pipeline proper then ends.
struct Insertion {
  struct Pass {
    QString name;
    /// A pass can be many steps, one for each function or loop.
    trace::StepNumber firstStep = 0;
  };

  trace::StepNumber after = 0;
  std::vector<Pass> passes;

  /// With `pass` added to the state at `position` of `trace`, which this insertion made. Passes
  /// that were added beyond that position are dropped.
  [[nodiscard]] Insertion with(const QString& pass, const trace::Trace& trace,
                               Position position) const;

  /// Why `trace`, which this insertion made, lacks the last pass; nothing if it has it.
  [[nodiscard]] std::optional<Notice> whyNotAdded(const trace::Trace& trace) const;
  /// Where to see what the last pass did, to that function if it ran on it.
  [[nodiscard]] Position placeOfLast(const trace::Trace& trace, const std::string& function) const;

  [[nodiscard]] Pipeline appliedTo(Pipeline pipeline) const;
  /// Undoes `appliedTo`. Flags of any other shape stay in the pipeline.
  static Insertion takeFrom(Pipeline& pipeline);
};

} // namespace irstep::ui
