#pragma once

#include "core/import/step_writer.h"

namespace irstep::import {

/// Makes steps of dumps, and decides whose change each one shows.
///
/// A difference goes to a pass if that is the unit's only suspect. Otherwise it goes to a step of
/// its own, which names them all.
class Timeline {
public:
  Timeline(trace::Sink& sink, std::string path, NameLookup lookup)
      : lookup_(std::move(lookup)), encoder_(sink),
        steps_(sink, encoder_, modules_, std::move(path)) {}

  void add(const Dump& dump, Coverage coverage, bool onlyChanges, bool followsGap);
  /// The dumps to come may be from another run than those so far.
  void noteSeam();
  Summary finish(const OtherOutput& other, bool stopped);

private:
  /// The loop that was dumped last.
  struct LoopWatch {
    Unit* unit = nullptr;
    /// The pass that each loop of the function starts with.
    std::string firstPass;
    std::uint64_t meaning = 0;
    /// That dump came before a pass.
    bool announced = false;
  };

  const std::string& nameOf(const Banner& banner);
  Run runOf(const Dump& dump);
  /// `author` ran last. If `isResult`, the dump is the one after it; else it is the next pass's.
  void showCode(const Dump& dump, std::optional<Run> author, bool isResult);
  void showLoop(const Dump& dump, std::optional<Run> author, bool isResult);
  void fallBehind(Unit& unit, const std::string& pass, const std::string& what, Code loop = {});
  void loseSight(const Run& run, const Banner& banner);

  NameLookup lookup_;
  std::map<std::string, std::string> names_;
  trace::Encoder encoder_;
  Modules modules_{encoder_};
  StepWriter steps_;
  /// A pass that was announced by a dump before it, and has had none after it.
  std::optional<Run> running_;
  bool inLoops_ = false;
  LoopWatch loop_;
  bool onlyChanges_ = false;
  /// The last dump came before a pass, so nothing ran unseen between the two.
  bool announced_ = false;
  std::string cutOffIn_;
};

} // namespace irstep::import
