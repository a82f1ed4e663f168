#include "core/import/line_widths.h"

#include "core/import/line_kinds.h"
#include "core/import/text.h"

namespace irstep::import {

bool LineWidths::add(std::string_view code, std::size_t width) {
  constexpr std::size_t tab = 8;
  last_ = width;
  if (width + tab < longest_)
    return false;
  // A line that was cut after a blank has lost that too.
  if (width > longest_ + 1)
    widest_.clear();
  longest_ = std::max(longest_, width);
  return breaksOff(code) || (width + 1 >= longest_ && hasOtherEnd(code));
}

/// A cut between operands leaves nothing open. But a slot index moves the instruction to the
/// right, and then it ends in the same column with less of its text.
bool LineWidths::hasOtherEnd(std::string_view instruction) {
  constexpr std::size_t mostKept = 1000;
  constexpr std::size_t shortest = 72;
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
