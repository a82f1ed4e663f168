#include "ui/features/diff/excerpt.h"

#include <algorithm>

namespace irstep::ui {
namespace {

constexpr int tabStop = 8;

/// Of the lines that continue a wrapped one: further in than an instruction starts.
int hangingIndent(std::string_view text) {
  return text.starts_with('\t') ? tabStop + 4 : 6;
}

/// A character of UTF-8 counts at its first byte. Those of three bytes and more may be wide.
int columnsOfByte(unsigned char byte) {
  if (byte >= 0xe0)
    return 2;
  return (byte & 0xc0) == 0x80 ? 0 : 1;
}

} // namespace

bool Excerpt::endsLine() const {
  return bytes.end == cell->text.size() && (bytes.begin == 0 || bytes.begin < bytes.end);
}

bool Excerpt::hides(diff::Span span) const {
  return std::ranges::any_of(folded, [span](diff::Span fold) {
    return std::max(fold.begin, span.begin) < std::min(fold.end, span.end);
  });
}

std::uint32_t Excerpt::indent() const {
  return bytes.begin > 0 && bytes.begin < bytes.end ? hangingIndent(cell->text) : 0;
}

void Excerpt::appendShown(std::string_view whole, char indentation, std::string& to) const {
  to.append(indent(), indentation);
  std::uint32_t from = bytes.begin;
  for (const diff::Span fold : folded) {
    if (fold.begin >= from && fold.end <= bytes.end) {
      to += whole.substr(from, fold.begin - from);
      from = fold.end;
    }
  }
  to += whole.substr(from, bytes.end - from);
}

std::uint32_t Excerpt::shownColumn(std::uint32_t real) const {
  real = std::clamp(real, bytes.begin, bytes.end);
  std::uint32_t shown = indent() + real - bytes.begin;
  for (const diff::Span fold : folded)
    if (fold.begin >= bytes.begin && fold.begin < real)
      shown -= std::min(fold.end, real) - fold.begin;
  return shown;
}

std::uint32_t Excerpt::realColumn(std::uint32_t shown) const {
  std::uint32_t real = bytes.begin + shown - std::min(shown, indent());
  for (const diff::Span fold : folded)
    if (fold.begin >= bytes.begin &&
        (fold.begin < real || (fold.begin == real && cell->text[fold.end - 1] == ' ')))
      real += fold.end - fold.begin;
  return std::min(real, bytes.end);
}

void wrapLine(std::string_view text, std::span<const diff::Span> folded, int columns,
              std::vector<std::uint32_t>& breaks) {
  if (std::ssize(text) <= columns && text.find('\t') == std::string_view::npos)
    return;
  const int indent = hangingIndent(text);
  columns = std::max(columns, 2 * indent);
  int used = 0;
  std::uint32_t word = 0;
  int wordColumns = 0;
  auto fold = folded.begin();
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    if (fold != folded.end() && at == fold->begin) {
      at = fold++->end - 1;
    } else if (text[at] == ' ' || text[at] == '\t') {
      used += text[at] == ' ' ? 1 : tabStop - used % tabStop;
      word = at + 1;
      wordColumns = 0;
    } else if (const int width = columnsOfByte(text[at]); width > 0) {
      if (used + width > columns) {
        if (used - wordColumns <= indent) {
          word = at;
          wordColumns = 0;
        }
        breaks.push_back(word);
        used = indent + wordColumns;
      }
      used += width;
      wordColumns += width;
    }
  }
}

} // namespace irstep::ui
