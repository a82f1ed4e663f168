#include "tests/core/diff/sketch.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace irstep::test {
namespace {

using trace::ItemKind;

ItemKind kindOf(std::string_view text) {
  const auto startsWithAny = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
  };
  if (startsWithAny({"define", "; Function", "# Machine"}))
    return ItemKind::Header;
  if (startsWithAny({"#dbg_", "DBG_"}))
    return ItemKind::Debug;
  if (startsWithAny({"successors:", "liveins:"}))
    return ItemKind::BlockInfo;
  if (startsWithAny({"attributes", "!"}))
    return ItemKind::Definition;
  if (startsWithAny({"@", "declare"}))
    return ItemKind::Global;
  if (text == "}")
    return ItemKind::Text;
  const std::string_view first = text.substr(0, text.find_first_of(" \n"));
  if (first.ends_with(':') || first.starts_with("bb."))
    return ItemKind::Block;
  return first == text && text.starts_with('%') ? ItemKind::Argument : ItemKind::Instruction;
}

std::string marked(const diff::Cell& cell) {
  std::string text = cell.text;
  for (std::size_t index = cell.spans.size(); index-- > 0;)
    text.insert(cell.spans[index].end, "}").insert(cell.spans[index].begin, "{");
  return text;
}

} // namespace

trace::Snapshot sketch(trace::Language language, std::string_view text) {
  trace::Snapshot snapshot{.exists = true, .language = language};
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream >> std::ws, line);) {
    trace::ItemId id = trace::ItemId::None;
    if (const std::size_t bar = line.find('|'); bar != std::string::npos) {
      id = trace::ItemId(std::stoul(line));
      line.erase(0, bar + 1);
    }
    std::ranges::replace(line, '\\', '\n');
    const ItemKind kind = kindOf(line);
    if (kind == ItemKind::Argument) {
      snapshot.append(id, kind, line, "");
    } else if (kind == ItemKind::Definition) {
      const std::size_t start = line.find_first_of("#!");
      snapshot.append(id, kind, line.substr(start, line.find(' ', start) - start), line);
    } else {
      snapshot.append(id, kind, "", line);
    }
  }
  return snapshot;
}

trace::Snapshot withoutIdentities(trace::Snapshot snapshot) {
  for (trace::Item& item : snapshot.items)
    item.id = trace::ItemId::None;
  return snapshot;
}

std::vector<std::string> changesOf(const diff::Diff& diff) {
  std::vector<std::string> changes;
  for (const diff::Row& row : diff.rows) {
    const bool moved = row.change == diff::Change::Moved;
    if (row.change == diff::Change::None)
      continue;
    if (row.before && row.after)
      changes.push_back("~" + marked(*row.before) + " => " + marked(*row.after));
    else if (row.before)
      changes.push_back((moved ? "<" : "-") + marked(*row.before));
    else
      changes.push_back((moved ? ">" : "+") + marked(*row.after));
  }
  return changes;
}

std::string tally(const diff::Diff& diff) {
  return fmt::format("+{} -{} ~{} >{}", diff.counts.added, diff.counts.removed, diff.counts.changed,
                     diff.counts.moved);
}

} // namespace irstep::test
