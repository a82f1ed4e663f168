#pragma once

#include "core/diff/locations.h"

namespace irstep::page {

/// Picks out the source lines of one function at a time: those that its own code names. Inlined
/// code counts for the line of the call, so no other function's text comes along, and nothing
/// between two lines is taken, since a constructor's lines can lie all over a file.
class Excerpts {
public:
  struct Line {
    /// Without its folder.
    std::string file;
    std::uint32_t number = 0;
    std::string_view text;
  };
  static constexpr int none = -1;

  /// `given` goes before the trace's files, and those before text that the input embeds. Both must
  /// outlive this.
  Excerpts(const trace::Trace& trace, std::span<const trace::SourceFile> given);

  /// For each item of a state, an index into what `takeLines` will give, or `none`.
  std::vector<int> place(trace::UnitId unit, const trace::Snapshot& state);
  /// Ends the function.
  std::vector<Line> takeLines();

private:
  struct File {
    std::string text;
    std::vector<std::string_view> lines;
  };

  const File& fileAt(std::uint32_t index);

  diff::Locator locator_;
  std::map<std::string_view, std::string_view> texts_;
  std::map<std::uint32_t, File> files_;
  std::map<diff::SourceMap::Key, int> indexes_;
  std::vector<Line> lines_;
};

} // namespace irstep::page
