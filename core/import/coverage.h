#pragma once

#include "core/import/scanner.h"

#include <set>

namespace irstep::import {

/// Which of the passes that ran have a banner.
enum class Coverage : std::uint8_t {
  /// Perhaps only those that a flag names.
  Some,
  /// Those that changed something and left their loop in place, as under `-print-changed=quiet`.
  Changes,
  All,
};

/// Infers the coverage, since a log does not say which flags wrote it. It takes more passes than
/// anyone names in a flag, or one that nobody does, to show that no flag picked them.
class CoverageSigns {
public:
  void add(const Dump& dump);
  void knowThatNoneIsLeftOut() { all_ = true; }
  [[nodiscard]] Coverage coverage() const;

private:
  std::set<std::string> passes_;
  std::uint64_t lastHash_ = 0;
  /// Passes have dumps whether or not they change anything.
  bool showsIdle_ = false;
  bool all_ = false;
};

} // namespace irstep::import
