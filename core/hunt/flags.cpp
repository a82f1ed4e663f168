#include "core/hunt/flags.h"

#include "core/trace/vetting.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <fmt/ranges.h>

#include <algorithm>

namespace irstep::hunt {

using namespace llvm;

Words joinValues(std::span<const std::string> flags) {
  Words joined;
  for (const std::string& word : flags)
    if (word.starts_with('-') || word.starts_with('@') || joined.empty() ||
        StringRef(joined.back()).contains('='))
      joined.push_back(word);
    else
      joined.back() += '=' + word;
  return joined;
}

std::optional<std::string> valueOf(std::span<const std::string> flags, Names names) {
  std::optional<std::string> value;
  for (const std::string& flag : joinValues(flags))
    if (is_contained(names, trace::flagName(flag)))
      value = StringRef(flag).split('=').second;
  return value;
}

Words without(std::span<const std::string> flags, Names names) {
  Words rest = joinValues(flags);
  std::erase_if(
      rest, [&](const std::string& flag) { return is_contained(names, trace::flagName(flag)); });
  return rest;
}

std::string quoteWords(std::span<const std::string> words) {
  const auto isPlain = [](char each) {
    return isAlnum(each) || StringRef("-_=+,./:%").contains(each);
  };
  Words quoted;
  for (const StringRef word : words) {
    const bool hasValue = word.starts_with("-") && all_of(word.split('=').first, isPlain);
    const std::size_t start = hasValue ? word.find('=') + 1 : 0;
    if (!word.empty() && all_of(word, isPlain) && !word.starts_with("-passes="))
      quoted.push_back(word.str());
    else
      quoted.push_back(fmt::format("{}'{}'", word.take_front(start).str(),
                                   join(split(word.substr(start), '\''), "'\\''")));
  }
  return join(quoted, " ");
}

std::string stockTool(std::string_view name) {
  return fmt::format("{}/{}", IRSTEP_LLVM_BIN, name);
}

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
