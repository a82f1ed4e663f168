#include "core/diff/alignment.h"
#include "core/diff/noise.h"

namespace irstep::diff {
namespace {

using trace::ItemKind;
using trace::Language;

/// Of `bb.1.loop (align 16):` or `bb.1 (%ir-block.4):`, the name of the IR block.
std::string_view irBlockOf(std::string_view label, const Token& name) {
  constexpr std::string_view marker = "%ir-block.";
  std::size_t start = name.end + 1;
  if (!label.substr(name.end).starts_with('.')) {
    if (label.find(marker) == std::string_view::npos)
      return {};
    start = label.find(marker) + marker.size();
  }
  return label.substr(start, label.find_first_of(" ,):", start) - start);
}

/// Of `.LBB0_3` or `%bb.3`, the number of the machine block.
std::string_view machineBlockOf(std::string_view name) {
  if (name.find("BB") == std::string_view::npos && name.find("bb.") == std::string_view::npos)
    return {};
  return name.substr(name.find_last_of("._") + 1);
}

/// The lines that are shown, and the places among them where a block starts that the other
/// language can name too.
struct Column {
  Column(const Listing& listing, Language other, bool hideDebugInfo)
      : snapshot(listing.snapshot()), directives(findDirectives(snapshot)) {
    for (std::uint32_t index = 0; index < listing.size(); ++index) {
      const trace::Item& item = listing.item(index);
      if (hideDebugInfo && listing.entry(index).debug)
        continue;
      if (item.kind == ItemKind::Block && item.lineCount == 0 && !item.name.empty())
        addBlock(std::string_view(item.name).substr(1));
      for (std::uint32_t line = item.firstLine; line < item.firstLine + item.lineCount; ++line) {
        const auto tokens = listing.tokensOfLine(line);
        const auto label = std::ranges::find_if(tokens, &Token::defines);
        const std::string_view text = snapshot.lines[line].text;
        const bool isLabel =
            item.kind == ItemKind::Block || snapshot.language == Language::Assembly;
        if (isLabel && label != tokens.end()) {
          if (snapshot.language == Language::Ir)
            addBlock(label->in(text));
          else if (other == Language::Ir)
            addBlock(irBlockOf(text, *label));
          else
            addBlock(machineBlockOf(label->in(text)));
        }
        lines.push_back(line);
      }
    }
  }

  void addBlock(std::string_view name) {
    if (!name.empty())
      blocks.emplace_back(hashOf(name), lines.size());
  }

  [[nodiscard]] bool isDirectiveAt(std::uint32_t index) const { return directives[lines[index]]; }

  const trace::Snapshot& snapshot;
  std::vector<bool> directives;
  std::vector<std::uint32_t> lines;
  std::vector<Keyed> blocks;
};

} // namespace

std::vector<Row> rowsOfTranslation(const Listing& before, const Listing& after,
                                   const Options& options) {
  const Column left(before, after.snapshot().language, options.hideDebugInfo);
  const Column right(after, before.snapshot().language, options.hideDebugInfo);
  std::vector<WeightedPair> blocks;
  for (const Pair pair : pairByKey(left.blocks, right.blocks, false))
    blocks.push_back({pair});
  std::vector<Pair> anchors = heaviestChain(blocks);
  anchors.push_back({std::uint32_t(left.lines.size()), std::uint32_t(right.lines.size())});

  std::vector<Row> rows;
  Pair next;
  for (const Pair anchor : anchors) {
    while (next.before < anchor.before || next.after < anchor.after) {
      Row& row = rows.emplace_back();
      // A directive stands opposite no line, so that its row can be folded.
      const bool leftAlone = next.before < anchor.before && left.isDirectiveAt(next.before);
      const bool rightAlone = next.after < anchor.after && right.isDirectiveAt(next.after);
      if (next.before < anchor.before && !rightAlone)
        row.before = cellOf(before, left.lines[next.before++], options.hideDebugInfo);
      if (next.after < anchor.after && !leftAlone)
        row.after = cellOf(after, right.lines[next.after++], options.hideDebugInfo);
    }
  }
  return rows;
}

} // namespace irstep::diff
