#pragma once

#include <map>
#include <set>
#include <string>

namespace irstep::import {

/// Finds lines of code that were cut or wrapped. That happens at one width, so only the longest
/// lines so far need a look.
class LineWidths {
public:
  /// Tells whether the line is cut. `width` is of the whole line as the log has it.
  bool add(std::string_view code, std::size_t width);
  /// Whether the word would have made the last line longer than any.
  [[nodiscard]] bool overflows(std::string_view word) const {
    return last_ + 1 + word.size() > longest_;
  }
  /// Whether such a line is wider than all so far, and than any that were cut at their width.
  [[nodiscard]] bool isNewWidth(std::size_t width) const { return width > widestStart_ + 1; }
  /// For the end of the log: whether its widest lines were cut, though none of them shows it.
  [[nodiscard]] bool widestAreCut() const;

private:
  void addEnding(std::string_view code, std::size_t width);
  bool hasOtherEnd(std::string_view instruction);

  std::size_t last_ = 0;
  std::size_t longest_ = 0;
  /// Lines of that width that have no slot index.
  std::set<std::string, std::less<>> widest_;
  /// The width at which the widest lines began to gather.
  std::size_t widestStart_ = 0;
  /// Without their digits: those lines, and by width the last words of all that come near them.
  /// Lines that end in a bracket or a quote are left out.
  std::set<std::string> shapes_;
  std::map<std::size_t, std::set<std::string>> endings_;
};

} // namespace irstep::import
