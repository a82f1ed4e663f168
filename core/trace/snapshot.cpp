#include "core/trace/snapshot.h"

#include <algorithm>

namespace irstep::trace {

void Snapshot::append(ItemId id, ItemKind kind, std::string name, std::string_view text) {
  const auto index = static_cast<std::uint32_t>(items.size());
  const auto firstLine = static_cast<std::uint32_t>(lines.size());
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    lines.push_back({std::string(text.substr(start, end - start)), index});
    start = end + 1;
  }
  items.push_back(
      {id, kind, std::move(name), firstLine, static_cast<std::uint32_t>(lines.size()) - firstLine});
}

std::string Snapshot::textOf(const Item& item) const {
  std::string result;
  for (std::uint32_t offset = 0; offset < item.lineCount; ++offset) {
    if (offset != 0)
      result += '\n';
    result += lines[item.firstLine + offset].text;
  }
  return result;
}

std::string Snapshot::text() const {
  std::string result;
  for (const Line& line : lines)
    if (items[line.item].kind != ItemKind::Definition)
      result.append(line.text).push_back('\n');
  return result;
}

} // namespace irstep::trace
