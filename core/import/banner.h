#pragma once

#include "core/trace/model.h"

namespace irstep::import {

/// A line such as `; *** IR Dump After GVNPass on main ***`.
struct Banner {
  enum class Kind : std::uint8_t {
    Start,
    Before,
    After,
    /// No dump follows these.
    Unchanged,
    FilteredOut,
    /// The loop or SCC that the pass ran on is gone.
    Invalidated,
    /// Of a pass manager or an adaptor.
    Ignored,
  };
  Kind kind = Kind::Start;
  /// The class, or the legacy manager's description.
  std::string pass;
  /// The name that the legacy manager gives in brackets.
  std::string argument;
  /// None if only the dump can tell.
  std::optional<trace::Scope> scope;
  std::vector<std::string> functions;
  /// The header, if it has a name.
  std::string loop;
  /// Only `-print-changed` writes such a line.
  bool ofChanges = false;
  /// `-print-changed` writes no such line.
  bool ofEveryRun = false;
  bool legacy = false;

  /// For one on a loop. Before LLVM 19 none does.
  [[nodiscard]] bool namesItsFunction() const {
    return scope == trace::Scope::Loop && !functions.empty();
  }
};

/// Where a banner starts in the line, whether or not it is whole. What stands before it is a prefix
/// that the log has gained. None if it is in a string or a FileCheck directive.
std::optional<std::size_t> findBanner(std::string_view line);

/// None if the line is no banner. Otherwise `line` is left with the start of the dump, which the
/// legacy manager puts on the same line for an SCC.
std::optional<Banner> takeBanner(std::string_view& line);

} // namespace irstep::import
