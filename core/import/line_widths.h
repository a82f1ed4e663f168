#pragma once

#include <set>
#include <string>

namespace irstep::import {

/// Finds lines of code that were cut or wrapped. That happens at one width, so only the longest
/// lines so far need a close look. A line counts as cut only if its grammar needs more, or if the
/// log has the same instruction with more text: whole lines may well be equally long.
class LineWidths {
public:
  /// Tells whether the line is cut. `width` is of the whole line as the log has it.
  bool add(std::string_view code, std::size_t width);
  /// Whether the word would have made the last line longer than any.
  [[nodiscard]] bool overflows(std::string_view word) const {
    return last_ + 1 + word.size() > longest_;
  }

private:
  bool hasOtherEnd(std::string_view instruction);

  std::size_t last_ = 0;
  std::size_t longest_ = 0;
  /// Lines of that width that have no slot index.
  std::set<std::string, std::less<>> widest_;
};

} // namespace irstep::import
