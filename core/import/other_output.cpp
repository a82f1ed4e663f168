#include "core/import/other_output.h"

#include "core/import/text.h"

namespace irstep::import {
namespace {

constexpr std::size_t keptAtEachEnd = std::size_t(128) << 10;
constexpr std::size_t longestLine = 2000;

/// Reads `"gvn" on function "f"`, or the legacy manager's `'Greedy…' on function '@f'`.
void readRunningPass(std::string_view text, Crash& crash) {
  crash.isDescription = text.starts_with('\'');
  const std::string quote(text.substr(0, 1));
  text.remove_prefix(quote.size());
  std::string_view pass = takeUntil(text, quote + " on ");
  const bool isManager = crash.isDescription ? contains(pass, "Pass Manager") : contains(pass, "(");
  crash.pass = isManager ? "" : takeUntil(pass, crash.isDescription ? "\n" : "<");
  if (dropFront(text, "function " + quote)) {
    dropFront(text, crash.isDescription ? "@" : "");
    crash.function = trimFront(text.substr(0, text.find_last_not_of("'\"") + 1), "\"");
  }
}

} // namespace

void OtherOutput::add(std::string_view line) {
  const std::string_view kept = line.substr(0, longestLine);
  (head_.size() < keptAtEachEnd ? head_ : tail_).append(kept).push_back('\n');
  if (tail_.size() > 2 * keptAtEachEnd) {
    tail_.erase(0, tail_.find('\n', keptAtEachEnd) + 1);
    leftOut_ = true;
  }

  std::string_view cause;
  for (const std::string_view lead : {"LLVM ERROR: ", "error in backend: "})
    if (const std::size_t at = kept.find(lead); at != std::string_view::npos)
      cause = kept.substr(at + lead.size());
  const bool fatal = !cause.empty();
  if (contains(kept, ": Assertion `") && kept.ends_with("' failed."))
    cause = kept.substr(kept.find("Assertion `"));
  if (!crash_ &&
      (!cause.empty() || line == "Stack dump:" || line.starts_with("PLEASE submit a bug report") ||
       contains(kept, "rustc interrupted by SIG")))
    crash_ = {.kind = fatal ? trace::FailureKind::FatalError : trace::FailureKind::Crash,
              .cause = std::string(cause)};
  if (!crash_)
    return;
  if (crash_->cause == "out of memory")
    crash_->kind = trace::FailureKind::OutOfMemory;
  if (crash_->message.size() < keptAtEachEnd)
    crash_->message.append(kept).push_back('\n');
  if (!takeNumber(line) || !dropFront(line, "."))
    return;
  line = trimFront(line);
  if (dropFront(line, "Running pass "))
    readRunningPass(line, *crash_);
}

std::string OtherOutput::text() const {
  return head_ + (leftOut_ ? "[…]\n" : "") + tail_;
}

} // namespace irstep::import
