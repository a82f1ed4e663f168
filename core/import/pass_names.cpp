#include "core/import/pass_names.h"

#include "core/import/text.h"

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

constexpr auto loopClasses = std::to_array<std::string_view>({"CanonicalizeFreezeInLoopsPass",
                                                              "IndVarSimplifyPass",
                                                              "LICMPass",
                                                              "LNICMPass",
                                                              "LoopBoundSplitPass",
                                                              "LoopDeletionPass",
                                                              "LoopFlattenPass",
                                                              "LoopFullUnrollPass",
                                                              "LoopIdiomRecognizePass",
                                                              "LoopIdiomTransformPass",
                                                              "LoopInstSimplifyPass",
                                                              "LoopInterchangePass",
                                                              "LoopPredicationPass",
                                                              "LoopRerollPass",
                                                              "LoopRotatePass",
                                                              "LoopSimplifyCFGPass",
                                                              "LoopStrengthReducePass",
                                                              "LoopUnrollAndJamPass",
                                                              "LoopVersioningLICMPass",
                                                              "SimpleLoopUnswitchPass"});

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
  for (const std::string_view part :
       {"PassManager", "Pass Manager", "PassAdaptor", "RepeatedPass", "InlinerWrapper",
        "ConditionalWrapper", "AnalysisManagerProxy"})
    if (contains(title, part))
      return true;
  return false;
}

bool onlyLooksOn(std::string_view title) {
  for (const std::string_view start :
       {"RequireAnalysisPass", "InvalidateAnalysisPass", "VerifierPass", "MachineVerifierPass",
        "PrintModulePass", "PrintFunctionPass", "PrintMIR", "BitcodeWriterPass",
        "ThinLTOBitcodeWriterPass", "Module Verifier", "Verify generated machine code",
        "Bitcode Writer", "Print Module IR", "MIR Printing Pass"})
    if (title.starts_with(start))
      return true;
  return runsOthers(title);
}

bool isLoopPass(std::string_view className) {
  return std::ranges::find(loopClasses, className) != loopClasses.end();
}

} // namespace irstep::import
