#pragma once

#include "ui/session/pipeline/pipeline.h"

#include <vector>

namespace irstep::ui {

struct Preset {
  QString title;
  Pipeline pipeline;
};

/// Those of `resources/presets` that take this kind of input.
std::vector<Preset> presetsFor(trace::InputFormat format);

/// The preset, for the target of `current` unless it names one of its own.
Pipeline applyPreset(Pipeline preset, const Pipeline& current);

/// For a file with no RUN line.
Pipeline defaultPipeline(trace::InputFormat format, const QString& text);

/// Through `opt` and on to assembly.
inline Pipeline pipelineForSourceCode() {
  return {.tool = "llc", .arguments = {"--opt=O2"}};
}

/// What `target triple` says in IR or MIR; empty if nothing does.
QString tripleOfText(const QString& text);

} // namespace irstep::ui
