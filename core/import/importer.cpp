#include "core/import/importer.h"

#include "core/import/dump_folder.h"
#include "core/import/timeline.h"

namespace irstep::import {
namespace {

constexpr std::size_t mostHeld = std::size_t(32) << 20;
/// The first chores of a pipeline each have a dump of the whole module, which may be large.
constexpr std::size_t mostHeldIfPromising = std::size_t(256) << 20;

} // namespace

struct Importer::Parts {
  Parts(trace::Sink& sink, std::string path, NameLookup lookup, PipelineLookup pipelines)
      : signs(lookup, std::move(pipelines)), timeline(sink, std::move(path), std::move(lookup)),
        scanner([this](Dump& dump) { add(dump); },
                [this](std::string_view line) { other.add(line); }, [this] { other.noteDump(); }) {}

  /// A step is final once it is written, so the first dumps of a run wait for signs of what is
  /// left out.
  void add(Dump& dump) {
    if (isFolder && seams.liesBefore(dump))
      dump.mayBeOfAnotherRun = true;
    if (signs.mayStartRun(dump)) {
      release();
      signs.startRun();
      sizeSoFar = 0;
    }
    signs.add(dump);
    sizeSoFar += sizeof(Dump) + dump.size;
    held.push_back(std::move(dump));
    if (signs.isSettled() || sizeSoFar > (signs.isPromising() ? mostHeldIfPromising : mostHeld))
      release();
  }
  void release() {
    for (const Dump& dump : held) {
      if (dump.mayBeOfAnotherRun)
        timeline.noteSeam();
      timeline.add(dump, signs.coverage(), signs.showsOnlyChanges(), signs.followsGap(dump.banner));
    }
    held.clear();
  }

  OtherOutput other;
  CoverageSigns signs;
  Seams seams;
  bool isFolder = false;
  std::vector<Dump> held;
  std::size_t sizeSoFar = 0;
  Timeline timeline;
  Scanner scanner;
};

Importer::Importer(trace::Sink& sink, std::string path, NameLookup lookup, PipelineLookup pipelines)
    : parts_(std::make_unique<Parts>(sink, std::move(path), std::move(lookup),
                                     std::move(pipelines))) {}

Importer::~Importer() = default;

void Importer::knowThatNoPassIsLeftOut() {
  parts_->signs.knowThatNoneIsLeftOut();
}

void Importer::startFile(std::string name, bool mayStartRun) {
  parts_->isFolder = true;
  parts_->scanner.startFile(std::move(name), mayStartRun);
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
