#pragma once

#include "core/trace/model.h"

namespace irstep::import {

/// What a stack dump or a fatal error says.
struct Crash {
  trace::FailureKind kind = trace::FailureKind::Crash;
  /// The innermost pass that was running, as the log spells it; empty if it names none.
  std::string pass;
  bool isDescription = false;
  std::string function;
  /// LLVM's error or the failed assertion, if any.
  std::string cause;
  std::string message;
};

/// The lines of a log that are not part of a dump. Keeps the start and the end of them.
class OtherOutput {
public:
  void add(std::string_view line);
  /// A crash that more dumps follow was another process's, and does not end the log.
  void noteDump() { crash_.reset(); }

  [[nodiscard]] std::string text() const;
  [[nodiscard]] const std::optional<Crash>& crash() const { return crash_; }

private:
  std::string head_;
  std::string tail_;
  bool leftOut_ = false;
  std::optional<Crash> crash_;
};

} // namespace irstep::import
