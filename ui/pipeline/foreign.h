#pragma once

#include "ui/pipeline/pipeline.h"

#include <vector>

namespace irstep::ui {

/// A RUN line or a trace's command, which someone else wrote, split by what may run unasked.
struct VettedPipeline {
  Pipeline safe;
  /// The arguments that could load a plugin, run a program or write a file.
  QStringList withheld;
};

/// Errs on the side of withholding: the user can still allow what was withheld.
VettedPipeline vet(const Pipeline& pipeline);

/// The `opt` and `llc` commands that a lit test runs on its own text, each once, in order. They
/// are not vetted. `folder` stands for `%S`.
std::vector<Pipeline> runLines(const QString& text, const QString& folder);

} // namespace irstep::ui
