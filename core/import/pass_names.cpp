#include "core/import/pass_names.h"

#include "core/import/text.h"
#include "core/text/pass_traits.h"

#include <array>
#include <cctype>

namespace irstep::import {
namespace {

/// Classes that LLVM has since renamed or dropped.
constexpr auto formerClasses = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"SROA", "sroa"},
    {"GVN", "gvn"},
    {"LowerConstantIntrinsicsPass", "lower-constant-intrinsics"},
    {"LoopRerollPass", "loop-reroll"},
    {"SyntheticCountsPropagation", "synthetic-counts-propagation"},
    {"InstrOrderFilePass", "instrorderfile"},
    {"InstrProfiling", "instrprof"},
    {"PoisonCheckingPass", "poison-checking"},
    {"ModuleAddressSanitizerPass", "asan-module"},
    {"ModuleMemorySanitizerPass", "msan-module"},
    {"LowerExpectIntrinsicPass", "lower-expect"},
    {"TLSVariableHoistPass", "tlshoist"},
    {"ExpandLargeDivRemPass", "expand-large-div-rem"},
    {"ExpandLargeFpConvertPass", "expand-large-fp-convert"},
    {"ExpandFpPass", "expand-fp"},
});

} // namespace

std::string nameOfPass(const std::string& title, bool isDescription, const NameLookup& lookup) {
  if (std::string name = lookup ? lookup(title) : ""; !name.empty())
    return name;
  for (const auto& [className, name] : formerClasses)
    if (className == title)
      return std::string(name);
  std::string name = title;
  if (isDescription)
    std::ranges::transform(name, name.begin(), [](unsigned char each) {
      return std::isalnum(each) != 0 ? char(std::tolower(each)) : '-';
    });
  return name;
}

bool runsOthers(std::string_view title) {
  return traits::managerTitles.has(title) || traits::adaptorTitles.has(title) ||
         traits::proxyTitles.has(title);
}

bool onlyLooksOn(std::string_view title) {
  return traits::onlookerTitles.has(title) || traits::onlookerTitlesInLogs.has(title) ||
         runsOthers(title);
}

} // namespace irstep::import
