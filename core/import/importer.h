#pragma once

#include "core/import/pass_names.h"
#include "core/trace/container.h"

#include <memory>

/// Turns what `-print-after-all`, `-print-before-all` and `-print-changed` write into a trace.
namespace irstep::import {

/// The step that holds changes of which the log cannot tell the pass.
constexpr std::string_view unattributedPass = "unattributed";
/// The step at which the log first shows a function that was there before.
constexpr std::string_view firstDumpPass = "first-dump";

struct Summary {
  std::size_t steps = 0;
  std::size_t functions = 0;
  /// Sentences on what the log leaves open.
  std::vector<std::string> notes;
  /// Why the log ends early; empty if it does not.
  std::string error;
};

/// Writes records as it reads. It holds the last state of each function, and one dump once it
/// knows what kind of log this is. Throws `trace::Error` with the cause if the bytes are no log
/// that it can read.
class Importer {
public:
  /// `path` is stored as the name of the input.
  Importer(trace::Sink& sink, std::string path, NameLookup lookup = {},
           PipelineLookup pipelines = {});
  ~Importer();
  Importer(const Importer&) = delete;
  Importer& operator=(const Importer&) = delete;

  /// For a log that is known to have a banner for each pass that ran.
  void knowThatNoPassIsLeftOut();
  /// For a log that comes in several files. Errors name the one that is being read.
  /// `mayStartRun` says that it may be from another run than the file before.
  void startFile(std::string name, bool mayStartRun);
  /// The bytes may be cut anywhere.
  void feed(std::string_view bytes);
  /// `stopped` says that the user ended the import before the end of the log.
  Summary finish(bool stopped = false);

private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

} // namespace irstep::import
