#include "ui/session/decisions/instructions.h"

#include <algorithm>
#include <utility>

namespace irstep::ui {
namespace {

Instructions::Words wordsOfInstruction(std::string_view text) {
  constexpr std::string_view gaps = " ,()";
  Instructions::Words words;
  for (std::size_t at = 0; (at = text.find_first_not_of(gaps, at)) != std::string_view::npos;
       at += words.back().size())
    words.push_back(text.substr(at, text.find_first_of(gaps, at) - at));
  return words;
}

Instructions::Parts partsOf(std::string_view line, bool isMachine) {
  Instructions::Parts parts;
  if (const std::size_t comment = line.find("; "); isMachine && comment != std::string_view::npos)
    parts.sourcePlace = line.substr(comment + 2);
  for (const std::string_view end : {"; ", " :: ", " implicit", " debug-", ", !"})
    line = line.substr(0, line.find(end));
  // A register may be followed by its sub-register and its class.
  const auto nameIn = [&](std::string_view word) {
    return isMachine ? word.substr(0, word.find_first_of(".:")) : word;
  };
  bool defines = line.find(" = ") != std::string_view::npos;
  std::string_view last;
  for (const std::string_view word : wordsOfInstruction(line)) {
    if (std::exchange(last, word) == "tied-def")
      continue;
    if (defines) {
      defines = word != "=";
      if (parts.result.empty() && word.starts_with('%'))
        parts.result = nameIn(word);
    } else if (parts.opcode.empty()) {
      // In MIR the flags come first, and in lower case.
      if (!isMachine || word[0] < 'a' || word[0] > 'z')
        parts.opcode = word;
    } else if (word[0] == '@' || word[0] == '$' || (isMachine && word.starts_with("%stack."))) {
      parts.symbols.push_back(word);
    } else if (word[0] == '%') {
      parts.reads.push_back(nameIn(word));
      if (const std::size_t part = word.find('.');
          parts.opcode == "COPY" && part != std::string_view::npos)
        parts.symbols.push_back(word.substr(part, word.find(':') - part));
    } else if (word.find_first_not_of("-0123456789") == std::string_view::npos) {
      parts.numbers.push_back(word);
    }
  }
  return parts;
}

} // namespace

Instructions::Instructions(const trace::Snapshot& snapshot) : parts_(snapshot.items.size()) {
  for (std::uint32_t index = 0; index < snapshot.items.size(); ++index) {
    const trace::Item& item = snapshot.items[index];
    if (item.id != trace::ItemId::None)
      items_.emplace(item.id, index);
    if (item.kind != trace::ItemKind::Instruction || item.lineCount == 0)
      continue;
    parts_[index] =
        partsOf(snapshot.lines[item.firstLine].text, snapshot.language == trace::Language::Mir);
    if (const auto [entry, isNew] = definitions_.emplace(parts_[index].result, index); !isNew)
      entry->second.reset();
  }
}

std::optional<std::uint32_t> Instructions::find(trace::ItemId id) const {
  const auto found = items_.find(id);
  return found == items_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint32_t> Instructions::originOf(std::string_view value) const {
  // Copies in unreachable code can form a circle.
  constexpr int longestChain = 16;
  for (int copies = 0; copies < longestChain && !value.empty(); ++copies) {
    const auto found = definitions_.find(value);
    if (found == definitions_.end() || !found->second)
      break;
    const Parts& parts = parts_[found->second.value()];
    if (parts.opcode != "COPY" || parts.reads.size() != 1)
      return found->second;
    value = parts.reads[0];
  }
  return std::nullopt;
}

std::string_view Instructions::constantIn(std::string_view value) const {
  const auto origin = originOf(value);
  if (!origin)
    return {};
  const Parts& move = parts_[*origin];
  const bool movesNumber = move.opcode.find("_MOV_B") != std::string_view::npos &&
                           move.numbers.size() == 1 && move.reads.empty() && move.symbols.empty();
  return movesNumber ? move.numbers[0] : std::string_view();
}

} // namespace irstep::ui
