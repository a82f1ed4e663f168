#pragma once

#include "core/diff/diff.h"

namespace irstep::test {

/// Builds a snapshot from a line for each item, and guesses their kinds. `7|` in front gives an
/// identity, and `\` a line break within the item. A line that is only `%name` is an argument.
trace::Snapshot sketch(trace::Language language, std::string_view text);

inline trace::Snapshot ir(std::string_view text) {
  return sketch(trace::Language::Ir, text);
}
inline trace::Snapshot mir(std::string_view text) {
  return sketch(trace::Language::Mir, text);
}

trace::Snapshot withoutIdentities(trace::Snapshot snapshot);

/// The rows that are changes, as `-gone`, `+new`, `~old => new`, `<moved from` and `>moved to`,
/// with the changed spans in braces.
std::vector<std::string> changesOf(const diff::Diff& diff);

/// Such as `+1 -0 ~2 >0`.
std::string tally(const diff::Diff& diff);

} // namespace irstep::test
