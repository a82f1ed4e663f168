#pragma once

#include "core/import/pass_names.h"

#include <map>
#include <set>

namespace irstep::import {

/// Where a log of the legacy manager leaves out passes that a stock pipeline runs.
///
/// That manager prints the same under `-print-after-all` as under a flag that names every pass, so
/// only a pipeline can tell. A flag shows each run of a pass or none, so the set of passes decides.
/// If it is that of a pipeline from its start, the run is taken for that one. Otherwise it may be
/// any of those that have the most of its passes, and a gap in one of them counts.
class Gaps {
public:
  using Passes = std::set<std::string, std::less<>>;

  /// `pipelines` are this LLVM's. Of an older one, only the passes that all versions have are
  /// missed.
  Gaps(const Passes& shown, const std::vector<Pipeline>& pipelines);

  /// The pipelines of the legacy optimizer, which LLVM 14 was the last to have.
  static std::vector<Pipeline> ofOptimizer(bool codeHasLoops);

  /// The log has most of a pipeline, so that gaps are the exception.
  [[nodiscard]] bool areFew() const { return areFew_; }
  [[nodiscard]] bool knows(const std::string& pass) const { return known_.contains(pass); }
  /// `last` is the last pass that it knows; empty if there is none yet.
  [[nodiscard]] bool liesBetween(const std::string& last, const std::string& pass) const;

private:
  void add(const Pipeline& pipeline, const Passes& shown);

  Passes known_;
  Passes beforeGap_;
  Passes afterGap_;
  /// Passes that follow each other in the log, and whether a gap may part them.
  std::map<std::pair<std::string, std::string>, bool> neighbours_;
  bool areFew_ = false;
};

} // namespace irstep::import
