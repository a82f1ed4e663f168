#pragma once

#include "ui/session/pipeline/pipeline.h"

namespace irstep::ui {

/// A RUN line or a trace's command, which someone else wrote, split by what may run unasked.
struct VettedPipeline {
  Pipeline safe;
  /// The arguments that are not known to be harmless.
  QStringList withheld;
};

/// The user can still allow what was withheld.
VettedPipeline vet(const Pipeline& pipeline);

} // namespace irstep::ui
