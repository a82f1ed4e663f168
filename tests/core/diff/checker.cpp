#include "tests/core/diff/checker.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

namespace irstep::test {
namespace {

using diff::Cell;
using diff::Change;
using diff::Row;
using trace::Snapshot;

struct Words {
  /// The line without spaces, predecessors and names.
  std::string rest;
  std::vector<std::string> names;
};

Words wordsOf(const Snapshot& snapshot, const Cell& cell) {
  std::string text = cell.text;
  for (const diff::Span span : cell.spans)
    text.replace(span.begin, span.end - span.begin, span.end - span.begin, ' ');
  text.resize(std::min({text.size(), text.find("; pred"), text.find("; No pred")}));
  if (snapshot.items[snapshot.lines[cell.line].item].kind == trace::ItemKind::Block &&
      text.find_first_not_of(' ') == 0)
    text.insert(0, "%");
  const bool isMir = snapshot.language == trace::Language::Mir;
  Words words;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] != '%') {
      words.rest.append(text[at] == ' ' ? 0 : 1, text[at]);
      ++at;
      continue;
    }
    std::size_t end = text.compare(at, 4, "%bb.") == 0 ? at + 4 : at + 1;
    while (end < text.size() && (std::isalnum(text[end]) != 0 || text[end] == '_' ||
                                 text[end] == '-' || (text[end] == '.' && !isMir)))
      ++end;
    words.names.push_back(text.substr(at, end - at));
    at = end;
  }
  return words;
}

std::string rebuildFault(const diff::Diff& diff, std::optional<Cell> Row::* side,
                         const Snapshot& snapshot) {
  std::size_t next = 0;
  for (const Row& row : diff.rows) {
    const std::optional<Cell>& cell = row.*side;
    if (!cell)
      continue;
    if (cell->line != next || next >= snapshot.lines.size() ||
        cell->text != snapshot.lines[next].text)
      return "does not rebuild line " + std::to_string(next);
    ++next;
  }
  return next == snapshot.lines.size() ? "" : "does not rebuild the end";
}

bool hasRightCells(const diff::Diff& diff, const Row& row) {
  switch (row.change) {
  case Change::Added:
    return !row.before && row.after;
  case Change::Removed:
    return row.before && !row.after;
  case Change::Changed:
    return row.before && row.after && row.before->spans.size() + row.after->spans.size() != 0;
  case Change::Moved: {
    const Row& other = diff.rows.at(row.otherEnd.value());
    return &diff.rows.at(other.otherEnd.value()) == &row && !row.before != !row.after &&
           !row.before != !other.before;
  }
  case Change::None:
    return (!row.before || row.before->spans.empty()) && (!row.after || row.after->spans.empty());
  }
  return false;
}

std::vector<std::string> splitOperands(const std::string& text) {
  std::vector<std::string> words(1);
  for (const char character : text)
    if (std::string_view(" ,:.()\n").find(character) == std::string_view::npos)
      words.back() += character;
    else if (!words.back().empty())
      words.emplace_back();
  return words;
}

bool areRelated(const std::string& before, const std::string& after, bool isMir) {
  const auto opcodeOf = [&](const std::string& text) {
    const std::size_t equals = text.find(" = ");
    for (const std::string& word :
         splitOperands(text.substr(equals == std::string::npos ? 0 : equals + 3)))
      if (isMir ? std::ranges::any_of(word, ::isupper) : !word.ends_with("tail"))
        return word;
    return text;
  };
  if (opcodeOf(before) == opcodeOf(after))
    return true;
  const auto registersOf = [](const std::string& text) {
    std::vector<std::string> words = splitOperands(text);
    std::erase_if(words,
                  [](auto& word) { return !word.starts_with('%') && !word.starts_with('$'); });
    return words;
  };
  const std::vector<std::string> left = registersOf(before);
  const std::vector<std::string> right = registersOf(after);
  return isMir &&
         (left.empty() || right.empty() || std::ranges::find_first_of(left, right) != left.end());
}

} // namespace

std::string faultIn(const diff::Diff& diff, const Snapshot& before, const Snapshot& after) {
  std::string fault =
      rebuildFault(diff, &Row::before, before) + rebuildFault(diff, &Row::after, after);
  if (!fault.empty() || diff.translated)
    return fault;
  std::map<std::string, std::string> forward;
  std::map<std::string, std::string> backward;
  for (const Row& row : diff.rows) {
    const std::string text = (row.after ? row.after : row.before).value().text;
    if (!hasRightCells(diff, row))
      return "has the wrong cells for: " + text;
    if (row.change == Change::None && !row.before != !row.after) {
      const Words words = row.after ? wordsOf(after, *row.after) : wordsOf(before, *row.before);
      if (!words.rest.empty() && words.rest != ":")
        return "hides a change in: " + text;
    }
    const std::optional<Cell>& source = row.otherEnd ? diff.rows[*row.otherEnd].before : row.before;
    if (!source || !row.after)
      continue;
    const Words left = wordsOf(before, *source);
    const Words right = wordsOf(after, *row.after);
    if (left.rest != right.rest || left.names.size() != right.names.size())
      return "hides a change in: " + text;
    for (std::size_t at = 0; at < left.names.size(); ++at)
      if (forward.emplace(left.names[at], right.names[at]).first->second != right.names[at] ||
          backward.emplace(right.names[at], left.names[at]).first->second != left.names[at])
        return "takes another operand for a renaming in: " + text;
  }
  return "";
}

std::string replacementFault(const trace::Trace& trace, const Snapshot& earlier,
                             const Snapshot& later) {
  using trace::ItemId;
  std::map<ItemId, std::size_t> positions;
  for (std::size_t index = 0; index < later.items.size(); ++index)
    positions[later.items[index].id] = index;
  std::map<std::size_t, ItemId> heirOf;
  std::set<ItemId> heirs;
  for (std::size_t index = 0; index < earlier.items.size(); ++index) {
    for (ItemId id = earlier.items[index].id; id != ItemId::None && !positions.contains(id);) {
      const std::optional<trace::Replacement> replacement = trace.replacement(id);
      if (!replacement || replacement->step <= earlier.step)
        break;
      heirOf[index] = id = replacement->by;
      heirs.insert(id);
    }
  }
  for (const std::vector<diff::Link>& links :
       {diff::compare(earlier, later).beforeItems, diff::compare(later, earlier).afterItems}) {
    std::set<std::size_t> linked;
    for (std::size_t index = 0; index < links.size(); ++index) {
      if (!links[index].other)
        continue;
      linked.insert(*links[index].other);
      const trace::Item& old = earlier.items[index];
      const trace::Item& now = later.items[*links[index].other];
      if (old.kind == trace::ItemKind::Instruction && old.id != now.id &&
          (heirOf.contains(index) ? heirOf[index] != now.id : heirs.contains(now.id)))
        return earlier.textOf(old) + "\nis said to have become: " + later.textOf(now);
    }
    for (const auto& [index, heir] : heirOf)
      if (const auto found = positions.find(heir);
          found != positions.end() &&
          later.items[found->second].kind == trace::ItemKind::Instruction &&
          !linked.contains(found->second) &&
          areRelated(earlier.textOf(earlier.items[index]), later.textOf(later.items[found->second]),
                     false))
        return "loses the heir of: " + earlier.textOf(earlier.items[index]);
  }
  return "";
}

std::string identityFault(const Snapshot& before, const Snapshot& after) {
  std::map<trace::ItemId, std::string> texts;
  for (const trace::Item& item : after.items)
    if (item.kind == trace::ItemKind::Instruction && item.id != trace::ItemId::None &&
        !texts.emplace(item.id, after.textOf(item)).second)
      return "two instructions have the identity of: " + after.textOf(item);
  for (const trace::Item& item : before.items) {
    const auto found = texts.find(item.id);
    if (found != texts.end() &&
        (before.language != after.language ||
         !areRelated(before.textOf(item), found->second, before.language == trace::Language::Mir)))
      return "the identity of: " + before.textOf(item) + "\npassed to: " + found->second;
  }
  return "";
}

} // namespace irstep::test
