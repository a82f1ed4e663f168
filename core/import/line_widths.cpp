#include "core/import/line_widths.h"

#include "core/import/line_kinds.h"
#include "core/import/text.h"

#include <array>

namespace irstep::import {
namespace {

constexpr std::size_t tab = 8;
constexpr std::size_t mostKept = 1000;
constexpr std::size_t shortest = 72;

/// Whether the last operand stops in or after a word that needs more, as `, ali` does.
bool lacksOperand(std::string_view code) {
  const std::size_t comma = code.rfind(", ");
  if (comma == std::string_view::npos || contains(code, ";"))
    return false;
  code.remove_prefix(comma + 2);
  if (code.starts_with('!') && !contains(code, " ")) // An attachment without its node.
    return std::ranges::all_of(code.substr(1),
                               [](char each) { return isLetter(each) || each == '.'; });
  while (!code.empty()) {
    const std::string_view word = takeUntil(code, " ");
    const auto startsWithIt = [&](std::string_view whole) { return whole.starts_with(word); };
    if (std::ranges::none_of(std::array{"align", "label", "implicit-def", "killed", "dead",
                                        "renamable", "internal", "early-clobber", "debug-location",
                                        "debug-instr-number"},
                             startsWithIt))
      return false;
  }
  return true;
}

std::string withoutDigits(std::string_view text) {
  std::string rest(text);
  std::erase_if(rest, isDigit);
  return rest;
}

} // namespace

bool LineWidths::add(std::string_view code, std::size_t width) {
  last_ = width;
  if (width + tab < longest_)
    return false;
  // A line that was cut after a blank has lost that too.
  if (width > longest_ + 1)
    widest_.clear();
  longest_ = std::max(longest_, width);
  addEnding(code, width);
  return breaksOff(code) || (width + 1 >= longest_ && (lacksOperand(code) || hasOtherEnd(code)));
}

void LineWidths::addEnding(std::string_view code, std::size_t width) {
  if (isNewWidth(width)) {
    widestStart_ = width;
    shapes_.clear();
    std::erase_if(endings_, [&](const auto& each) { return each.first + tab < width; });
  }
  if (width < shortest || contains(")]}>\"{[:", code.substr(code.size() - 1)))
    return;
  if (std::set<std::string>& endings = endings_[width]; endings.size() < mostKept)
    endings.insert(withoutDigits(code.substr(code.rfind(' ') + 1)));
  if (width == longest_ && shapes_.size() < mostKept && !code.starts_with(';'))
    shapes_.insert(withoutDigits(code));
}

/// Whole lines thin out towards the greatest width, and cut ones pile up there. And where a number
/// has gained a digit, a cut line has lost a character at its end.
bool LineWidths::widestAreCut() const {
  constexpr std::size_t manyEndings = 4;
  std::size_t atWidest = 0;
  std::size_t below = 0;
  for (const auto& [width, endings] : endings_)
    (width + 1 >= longest_ ? atWidest : below) += endings.size();
  const auto lostItsEnd = [](const std::string& shorter, const std::string& longer) {
    return longer.starts_with(shorter) &&
           std::ranges::any_of(longer.substr(shorter.size()),
                               [](char each) { return contains(" ,%$!", {&each, 1}); });
  };
  return (atWidest >= manyEndings && atWidest > 2 * below) ||
         std::ranges::adjacent_find(shapes_, lostItsEnd) != shapes_.end();
}

/// A cut between operands leaves nothing open. But a slot index moves the instruction to the
/// right, and then it ends in the same column with less of its text.
bool LineWidths::hasOtherEnd(std::string_view instruction) {
  const bool hasSlot = takeSlotIndex(instruction);
  instruction = trimFront(instruction);
  if (instruction.size() < shortest)
    return false;
  if (hasSlot) {
    const auto longer = widest_.upper_bound(instruction);
    return longer != widest_.end() && longer->starts_with(instruction);
  }
  if (widest_.size() < mostKept)
    widest_.emplace(instruction);
  return false;
}

} // namespace irstep::import
