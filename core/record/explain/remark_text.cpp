#include "core/record/explain/remark_text.h"

#include "core/names/names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Format.h>

namespace irstep::record {
namespace {

using namespace llvm;
using RemarkArgument = DiagnosticInfoOptimizationBase::Argument;

bool isGlue(const RemarkArgument& argument) {
  return argument.Key == "String";
}

/// The allocator follows each count with its cost, and that with words that say so.
bool isTotalCost(const RemarkArgument& argument) {
  return StringRef(argument.Key).starts_with("Total") && StringRef(argument.Key).ends_with("Cost");
}

std::string spellArgument(const RemarkArgument& argument, const Module& module) {
  const StringRef value = argument.Val;
  if (isGlue(argument))
    return argument.Val;
  if (argument.Key == "Callee" || module.getNamedValue(value)) {
    static StringMap<std::string> demangled; // The inliner names the same few again and again.
    const auto [entry, isNew] = demangled.try_emplace(value);
    if (isNew)
      entry->second = names::demangle(value);
    return entry->second;
  }
  double number = 0;
  if ((!value.contains("e+") && !value.contains("e-")) || value.getAsDouble(number))
    return argument.Val;
  std::string text;
  raw_string_ostream(text) << format(number < 100 ? "%.3g" : "%.0f", number);
  return text;
}

} // namespace

std::string wholeText(const DiagnosticInfoOptimizationBase& remark) {
  const Module& module = *remark.getFunction().getParent();
  std::size_t printed = remark.getMsg().size();
  std::string text;
  const RemarkArgument* last = nullptr;
  for (const RemarkArgument& argument : remark.getArgs()) {
    const std::string value = spellArgument(argument, module);
    const bool isExtra = printed == 0 && !argument.Val.empty();
    printed -= std::min(printed, argument.Val.size());
    if (isTotalCost(argument) && StringRef(text).ends_with(' '))
      text.append("(cost ").append(value).append(")");
    else if (last && isTotalCost(*last) && StringRef(value).starts_with(" total"))
      text += &argument + 2 < remark.getArgs().end() ? ", " : " ";
    else if (isExtra && !isGlue(argument) && last &&
             (!isGlue(*last) || isAlnum(text.empty() ? ' ' : text.back())))
      text.append("; ").append(argument.Key).append(": ").append(value);
    else
      text += value;
    last = &argument;
  }
  return join(split(StringRef(text).trim(), '\n'), ". ");
}

StringRef calleeOf(const DiagnosticInfoOptimizationBase& remark) {
  for (const RemarkArgument& argument : remark.getArgs())
    if (argument.Key == "Callee")
      return argument.Val;
  return {};
}

} // namespace irstep::record
