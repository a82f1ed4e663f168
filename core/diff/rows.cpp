#include "core/diff/alignment.h"

#include <unordered_map>

namespace irstep::diff {
namespace {

using trace::ItemKind;

class RowBuilder {
public:
  explicit RowBuilder(const Alignment& alignment)
      : alignment_(alignment), before_(alignment.matching.before), after_(alignment.matching.after),
        hide_(alignment.hideDebugInfo) {}

  std::vector<Row> build() {
    rows_.reserve(std::max(before_.snapshot().lines.size(), after_.snapshot().lines.size()) * 9 /
                  8);
    Pair next;
    for (std::uint32_t index = 0; index < before_.size(); ++index) {
      const Link& link = alignment_.beforeItems[index];
      if (!link.other || link.moved)
        continue;
      addGap(next, {index, *link.other});
      if (!isHidden(before_, index))
        addPair({index, *link.other}, rows_);
      next = {index + 1, *link.other + 1};
    }
    addGap(next, {before_.size(), after_.size()});
    return std::move(rows_);
  }

private:
  [[nodiscard]] bool isHidden(const Listing& listing, std::uint32_t index) const {
    return hide_ && listing.entry(index).debug;
  }

  /// The rest of the open block comes first on both sides, and whole blocks after that.
  void addGap(Pair begin, Pair end) {
    for (const bool wholeBlocks : {false, true}) {
      const auto goesOn = [&](const Listing& listing, std::uint32_t index) {
        return wholeBlocks || listing.item(index).kind != ItemKind::Block;
      };
      for (; begin.before < end.before && goesOn(before_, begin.before); ++begin.before)
        addAlone(Side::Before, begin.before);
      for (; begin.after < end.after && goesOn(after_, begin.after); ++begin.after)
        addAlone(Side::After, begin.after);
    }
  }

  [[nodiscard]] Row loneRow(Side side, std::uint32_t line, bool isChange) const {
    if (side == Side::Before)
      return {.before = cellOf(before_, line, hide_),
              .change = isChange ? Change::Removed : Change::None};
    return {.after = cellOf(after_, line, hide_),
            .change = isChange ? Change::Added : Change::None};
  }

  void addAlone(Side side, std::uint32_t index) {
    const bool isBefore = side == Side::Before;
    const Listing& listing = isBefore ? before_ : after_;
    if (isHidden(listing, index))
      return;
    const Link& link = (isBefore ? alignment_.beforeItems : alignment_.afterItems)[index];
    if (link.other) {
      addMoved(side, isBefore ? Pair{index, *link.other} : Pair{*link.other, index});
      return;
    }
    const trace::Item& item = listing.item(index);
    for (std::uint32_t line = item.firstLine; line < item.firstLine + item.lineCount; ++line)
      rows_.push_back(loneRow(side, line, !listing.tokensOfItem(index).empty()));
  }

  /// The first end to come lays out both, and leaves the other's rows waiting.
  void addMoved(Side side, Pair items) {
    if (auto waiting = waiting_.extract(items.before)) {
      for (Row& row : waiting.mapped()) {
        if (row.otherEnd)
          rows_[*row.otherEnd].otherEnd = rows_.size();
        rows_.push_back(std::move(row));
      }
      return;
    }
    std::vector<Row> together;
    addPair(items, together);
    std::vector<Row>& waiting = waiting_[items.before];
    for (Row& row : together) {
      const bool hasThisSide = (side == Side::Before ? row.before : row.after).has_value();
      if (row.before && row.after) {
        Row other{.change = Change::Moved, .otherEnd = rows_.size()};
        std::swap(side == Side::Before ? row.after : row.before,
                  side == Side::Before ? other.after : other.before);
        row.change = Change::Moved;
        waiting.push_back(std::move(other));
      }
      (hasThisSide ? rows_ : waiting).push_back(std::move(row));
    }
  }

  void addPair(Pair items, std::vector<Row>& rows) const {
    const trace::Item& before = before_.item(items.before);
    const trace::Item& after = after_.item(items.after);
    const bool changed = alignment_.beforeItems[items.before].changed;
    if (before.lineCount == 1 && after.lineCount == 1) {
      rows.push_back(rowOfLines({before.firstLine, after.firstLine}, changed));
      return;
    }
    Pair next{before.firstLine, after.firstLine};
    const auto addUpTo = [&](Pair end) {
      for (; next.before < end.before; ++next.before)
        rows.push_back(loneRow(Side::Before, next.before,
                               changed && !before_.tokensOfLine(next.before).empty()));
      for (; next.after < end.after; ++next.after)
        rows.push_back(
            loneRow(Side::After, next.after, changed && !after_.tokensOfLine(next.after).empty()));
    };
    const Pair end{before.firstLine + before.lineCount, after.firstLine + after.lineCount};
    for (const Pair lines : pairLines(next, end)) {
      addUpTo(lines);
      rows.push_back(rowOfLines(lines, changed));
      next = {lines.before + 1, lines.after + 1};
    }
    addUpTo(end);
  }

  /// Within one item, lines go together if they are the same, or else if they start alike.
  [[nodiscard]] std::vector<Pair> pairLines(Pair begin, Pair end) const {
    const auto score = [&](std::uint32_t left, std::uint32_t right) {
      const auto before = before_.tokensOfLine(begin.before + left);
      const auto after = after_.tokensOfLine(begin.after + right);
      if (before.empty() || after.empty()) {
        const bool sameSort = before_.snapshot().lines[begin.before + left].text.empty() ==
                              after_.snapshot().lines[begin.after + right].text.empty();
        return before.empty() && after.empty() && sameSort ? 1U : 0U;
      }
      if (alignment_.same(before, after))
        return 64U;
      const auto differs = std::ranges::mismatch(before, after, {}, &Token::hash, &Token::hash).in1;
      return std::min(unsigned(differs - before.begin()), 8U);
    };
    std::vector<Pair> pairs =
        windowedAlignment(end.before - begin.before, end.after - begin.after, 64, score);
    for (Pair& pair : pairs)
      pair = {begin.before + pair.before, begin.after + pair.after};
    return pairs;
  }

  [[nodiscard]] Row rowOfLines(Pair lines, bool mayDiffer) const {
    Row row{cellOf(before_, lines.before, hide_), cellOf(after_, lines.after, hide_)};
    if (!mayDiffer ||
        alignment_.same(before_.tokensOfLine(lines.before), after_.tokensOfLine(lines.after)))
      return row;
    row.change = Change::Changed;
    const std::vector<Token> before = shownTokens(before_, lines.before);
    const std::vector<Token> after = shownTokens(after_, lines.after);
    std::vector<Pair> common =
        commonSubsequence(before.size(), after.size(), [&](auto left, auto right) {
          return alignment_.matching.sameToken(before[left], after[right]);
        });
    common.push_back({std::uint32_t(before.size()), std::uint32_t(after.size())});
    Pair next;
    for (const Pair pair : common) {
      if (next.before != pair.before)
        row.before->spans.push_back({before[next.before].begin, before[pair.before - 1].end});
      if (next.after != pair.after)
        row.after->spans.push_back({after[next.after].begin, after[pair.after - 1].end});
      next = {pair.before + 1, pair.after + 1};
    }
    return row;
  }

  /// With their places in the text that is shown.
  [[nodiscard]] std::vector<Token> shownTokens(const Listing& listing, std::uint32_t line) const {
    std::vector<Token> shown;
    shown.reserve(listing.tokensOfLine(line).size());
    std::uint32_t cut = 0;
    std::uint32_t previousEnd = 0;
    for (const Token& token : listing.tokensOfLine(line)) {
      if (hide_ && token.debug) {
        cut += token.end - previousEnd;
      } else {
        shown.push_back(token);
        shown.back().begin -= cut;
        shown.back().end -= cut;
      }
      previousEnd = token.end;
    }
    return shown;
  }

  const Alignment& alignment_;
  const Listing& before_;
  const Listing& after_;
  bool hide_;
  std::vector<Row> rows_;
  /// By the item's index on the side before.
  std::unordered_map<std::uint32_t, std::vector<Row>> waiting_;
};

} // namespace

Cell cellOf(const Listing& listing, std::uint32_t line, bool hideDebugInfo) {
  return {line,
          hideDebugInfo ? listing.withoutDebugInfo(line) : listing.snapshot().lines[line].text};
}

std::vector<Row> rowsOf(const Alignment& alignment) {
  return RowBuilder(alignment).build();
}

} // namespace irstep::diff
