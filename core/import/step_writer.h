#pragma once

#include "core/import/coverage.h"
#include "core/import/importer.h"
#include "core/import/modules.h"
#include "core/import/other_output.h"

namespace irstep::import {

/// Writes each step with the changes that the encoder has gathered for it, and the end of the
/// trace. A step has a doubt if others may share in its change, or if the log may have left their
/// banners out.
class StepWriter {
public:
  StepWriter(trace::Sink& sink, trace::Encoder& encoder, Modules& modules, std::string path)
      : sink_(sink), encoder_(encoder), modules_(modules), path_(std::move(path)) {}

  [[nodiscard]] bool hasStarted() const { return steps_ != 0; }
  /// For the input, or what the log first shows later. `after` is the pass that ran just before,
  /// if the log names one.
  void writeFirst(std::string_view globals, const std::string& after);
  void write(const Run& run);
  /// For changes that the log shows only after other passes have run.
  void writeLate(const Suspects& suspects);
  void writeFailure(const Crash& crash, const std::string& pass);
  Summary finish(const OtherOutput& other, const std::string& cutOffIn, bool stopped);
  /// Of the units whose changes wait for their step. Tells whether one may have lost a loop.
  bool countLoops();

  /// Of the dump that is being read.
  Coverage coverage = Coverage::All;
  /// For the notes.
  std::size_t unseenLoops = 0;
  bool startsLate = false;

private:
  std::string doubtOfCoverage();
  std::string doubtOfSeam();
  void writeChanges(std::string_view pass, const std::string& detail,
                    const std::string& doubt = {});

  trace::Sink& sink_;
  trace::Encoder& encoder_;
  Modules& modules_;
  std::string path_;
  trace::Ending ending_;
  std::size_t steps_ = 0;
  std::size_t unattributed_ = 0;
  std::size_t doubted_ = 0;
};

} // namespace irstep::import
