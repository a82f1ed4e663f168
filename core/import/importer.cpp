#include "core/import/importer.h"

#include "core/import/timeline.h"

namespace irstep::import {
namespace {

constexpr std::size_t mostHeld = std::size_t(32) << 20;

} // namespace

struct Importer::Parts {
  Parts(trace::Sink& sink, std::string path, NameLookup lookup)
      : timeline(sink, std::move(path), std::move(lookup)),
        scanner([this](Dump& dump) { add(dump); },
                [this](std::string_view line) { other.add(line); }, [this] { other.noteDump(); }) {}

  /// A step is final once it is written, so the first dumps wait for signs of what is left out.
  void add(Dump& dump) {
    signs.add(dump);
    sizeSoFar += sizeof(Dump) + dump.size;
    held.push_back(std::move(dump));
    if (signs.coverage() == Coverage::All || sizeSoFar > mostHeld)
      release();
  }
  void release() {
    for (const Dump& dump : held)
      timeline.add(dump, signs.coverage());
    held.clear();
  }

  OtherOutput other;
  CoverageSigns signs;
  std::vector<Dump> held;
  std::size_t sizeSoFar = 0;
  Timeline timeline;
  Scanner scanner;
};

Importer::Importer(trace::Sink& sink, std::string path, NameLookup lookup)
    : parts_(std::make_unique<Parts>(sink, std::move(path), std::move(lookup))) {}

Importer::~Importer() = default;

void Importer::knowThatNoPassIsLeftOut() {
  parts_->signs.knowThatNoneIsLeftOut();
}

void Importer::startFile(std::string name) {
  parts_->scanner.startFile(std::move(name));
}

void Importer::feed(std::string_view bytes) {
  parts_->scanner.feed(bytes);
}

Summary Importer::finish(bool stopped) {
  if (!stopped)
    parts_->scanner.finish();
  parts_->release();
  return parts_->timeline.finish(parts_->other, stopped);
}

} // namespace irstep::import
