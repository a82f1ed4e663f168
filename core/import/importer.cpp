#include "core/import/importer.h"

#include "core/import/timeline.h"

namespace irstep::import {

struct Importer::Parts {
  Parts(trace::Sink& sink, std::string path, NameLookup lookup)
      : timeline(sink, std::move(path), std::move(lookup)),
        scanner([this](Dump& dump) { timeline.add(dump); },
                [this](std::string_view line) { other.add(line); }, [this] { other.noteDump(); }) {}

  OtherOutput other;
  Timeline timeline;
  Scanner scanner;
};

Importer::Importer(trace::Sink& sink, std::string path, NameLookup lookup)
    : parts_(std::make_unique<Parts>(sink, std::move(path), std::move(lookup))) {}

Importer::~Importer() = default;

void Importer::feed(std::string_view bytes) {
  parts_->scanner.feed(bytes);
}

Summary Importer::finish(bool stopped) {
  if (!stopped)
    parts_->scanner.finish();
  return parts_->timeline.finish(parts_->other, stopped);
}

} // namespace irstep::import
