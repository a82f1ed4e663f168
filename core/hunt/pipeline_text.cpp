#include "core/hunt/pipeline_text.h"

#include <algorithm>

namespace irstep::hunt {

PipelineText::PipelineText(std::string_view text) {
  std::vector<std::size_t> nest;
  while (!text.empty()) {
    // LLVM also splits here first, so no parameter holds one of these.
    const std::size_t end = std::min(text.find_first_of("(),"), text.size());
    const char mark = end < text.size() ? text[end] : ',';
    if (mark == '(') {
      nest.push_back(adaptors_.size());
      adaptors_.emplace_back(text.substr(0, end));
    } else if (end != 0) {
      passes_.emplace_back(text.substr(0, end));
      nests_.push_back(nest);
    }
    if (mark == ')' && !nest.empty())
      nest.pop_back();
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

std::string PipelineText::keeping(std::span<const std::size_t> indexes) const {
  std::string text;
  std::span<const std::size_t> open;
  for (const std::size_t index : indexes) {
    const std::span<const std::size_t> nest = nests_[index];
    const auto [closing, opening] = std::ranges::mismatch(open, nest);
    text.append(open.end() - closing, ')').append(text.empty() ? "" : ",");
    for (const std::size_t adaptor : std::span(opening, nest.end()))
      text += adaptors_[adaptor] + '(';
    text += passes_[index];
    open = nest;
  }
  return text.append(open.size(), ')');
}

} // namespace irstep::hunt
