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

/// Of an IR instruction; of any other line, its first word.
std::string_view opcodeOf(std::string_view code) {
  if (dropFront(code, "%")) {
    code.remove_prefix(nameAt(code).size());
    if (!dropFront(code, " = "))
      return {};
  }
  return takeUntil(code, " ");
}

bool lacksSecondOperand(std::string_view code) {
  constexpr auto takeTwo = std::to_array<std::string_view>({"add",
                                                            "sub",
                                                            "mul",
                                                            "udiv",
                                                            "sdiv",
                                                            "urem",
                                                            "srem",
                                                            "shl",
                                                            "lshr",
                                                            "ashr",
                                                            "and",
                                                            "or",
                                                            "xor",
                                                            "fadd",
                                                            "fsub",
                                                            "fmul",
                                                            "fdiv",
                                                            "frem",
                                                            "icmp",
                                                            "fcmp",
                                                            "select",
                                                            "load",
                                                            "store",
                                                            "getelementptr",
                                                            "extractelement",
                                                            "insertelement",
                                                            "shufflevector",
                                                            "extractvalue",
                                                            "insertvalue",
                                                            "atomicrmw",
                                                            "cmpxchg"});
  return !contains(code, ",") && std::ranges::count(takeTwo, opcodeOf(code)) != 0;
}

bool isType(std::string_view text) {
  if (dropFront(text, "i"))
    return takeNumber(text) && text.empty();
  if (dropFront(text, "ptr addrspace("))
    return takeNumber(text) && text == ")";
  if (startsWithOneOf(text, "<[")) {
    const char close = text.front() == '<' ? '>' : ']';
    text.remove_prefix(1);
    dropFront(text, "vscale x ");
    return takeNumber(text) && text.starts_with(" x ") && text.find(close) == text.size() - 1;
  }
  return text == "ptr" || text == "half" || text == "bfloat" || text == "float" || text == "double";
}

/// The signs that are quick to test, and so are sought in a line of any width.
bool endsEarly(std::string_view code) {
  if (code.starts_with("successors: ")) // Its comment gives each one's share in brackets.
    return contains(code, ";") && !code.ends_with(')');
  const std::size_t comma = code.rfind(',');
  return comma != none && isType(trimFront(code.substr(comma + 1))) && !contains(code, ";") &&
         opcodeOf(code) != "va_arg";
}

} // namespace

bool LineWidths::add(std::string_view code, std::size_t width) {
  last_ = width;
  if (width + tab < longest_)
    return endsEarly(code);
  // A line that was cut after a blank has lost that too.
  if (width > longest_ + 1)
    widest_.clear();
  longest_ = std::max(longest_, width);
  return breaksOff(code) || endsEarly(code) ||
         (width + 1 >= longest_ &&
          (lacksOperand(code) || lacksSecondOperand(code) || hasOtherEnd(code)));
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
