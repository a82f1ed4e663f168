#include "core/decision/stock_fault.h"
#include "passes/dxil_prepare/rewrites.h"
#include "passes/dxil_prepare/rules.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <fmt/format.h>

namespace irstep::passes::dxil {

using namespace llvm;
using decision::Facts;
using decision::Log;
using decision::Verdict;

namespace {

/// The attributes of LLVM 3.7 that LLVM still has, as IR spells them, and `memory`.
constexpr auto knownToDxil = std::to_array<StringRef>({"align",
                                                       "alignstack",
                                                       "alwaysinline",
                                                       "builtin",
                                                       "byval",
                                                       "cold",
                                                       "convergent",
                                                       "dereferenceable",
                                                       "dereferenceable_or_null",
                                                       "inalloca",
                                                       "inlinehint",
                                                       "inreg",
                                                       "jumptable",
                                                       "memory",
                                                       "minsize",
                                                       "naked",
                                                       "nest",
                                                       "noalias",
                                                       "nobuiltin",
                                                       "noduplicate",
                                                       "noimplicitfloat",
                                                       "noinline",
                                                       "nonlazybind",
                                                       "nonnull",
                                                       "noredzone",
                                                       "noreturn",
                                                       "nounwind",
                                                       "optnone",
                                                       "optsize",
                                                       "readnone",
                                                       "readonly",
                                                       "returned",
                                                       "returns_twice",
                                                       "safestack",
                                                       "sanitize_address",
                                                       "sanitize_memory",
                                                       "sanitize_thread",
                                                       "signext",
                                                       "sret",
                                                       "ssp",
                                                       "sspreq",
                                                       "sspstrong",
                                                       "uwtable",
                                                       "zeroext"});

std::string placeOf(unsigned index) {
  if (index == AttributeList::FunctionIndex)
    return "on the function";
  if (index == AttributeList::ReturnIndex)
    return "on the result";
  return fmt::format("on parameter {}", index - AttributeList::FirstArgIndex + 1);
}

/// Attributes, sorted into those that stay and those that go.
struct Sorting {
  void add(Attribute attribute, unsigned index, bool stays) {
    const StringRef name = attribute.isStringAttribute()
                               ? attribute.getKindAsString()
                               : Attribute::getNameFromAttrKind(attribute.getKindAsEnum());
    (stays ? kept : removed).insert(name);
    if (!stays)
      mask.addAttribute(attribute);
    facts.push_back({attribute.getAsString(),
                     placeOf(index),
                     "Allowed in DXIL",
                     {},
                     stays ? Verdict::Passed : Verdict::Failed});
  }

  SmallSetVector<StringRef, 8> kept;
  SmallSetVector<StringRef, 8> removed;
  AttributeMask mask;
  Facts facts;
};

std::string listOf(const SmallSetVector<StringRef, 8>& names) {
  return join(names, ", ");
}

bool makesMustTailCall(const Function& function) {
  return any_of(function,
                [](const BasicBlock& block) { return block.getTerminatingMustTailCall(); });
}

bool makesMustTailCall(const CallBase& call) {
  return call.isMustTailCall();
}

/// Why the verifier asks for a newer attribute; null if it does not.
template <typename Holder>
const char* needFor(Attribute attribute, const Holder& holder) {
  switch (attribute.getKindAsEnum()) {
  case Attribute::ElementType:
    return "it gives the type that the call accesses through a pointer";
  case Attribute::SwiftError:
    return "a swifterror slot may be passed only as such";
  case Attribute::Preallocated:
    return "it ties an argument to its llvm.call.preallocated.setup";
  case Attribute::ByRef:
  case Attribute::SwiftAsync:
  case Attribute::SwiftSelf:
    return makesMustTailCall(holder) ? "a musttail call must pass arguments as its caller gets them"
                                     : nullptr;
  default:
    return nullptr;
  }
}

template <typename Holder>
bool stripNewer(Holder& holder, const std::string& name, Log& log) {
  AttributeList attributes = holder.getAttributes();
  Sorting sorting;
  for (const unsigned index : attributes.indexes())
    for (const Attribute attribute : attributes.getAttributes(index))
      if (!attribute.isStringAttribute()) {
        const StringRef kind = Attribute::getNameFromAttrKind(attribute.getKindAsEnum());
        if (const char* need = needFor(attribute, holder))
          log.refuse(neededAttributes, &holder,
                     fmt::format("Kept on {}, though DXIL cannot express it: {} {}, since {}.",
                                 name, attribute.getAsString(), placeOf(index), need),
                     {decision::stockFault(
                         fmt::format("removes {}, which can leave invalid IR", kind.str()))});
        else
          sorting.add(attribute, index, is_contained(knownToDxil, kind));
      }
  if (sorting.removed.empty()) {
    if (!sorting.kept.empty())
      log.refuse(newerAttributes, &holder,
                 fmt::format("Kept on {}: LLVM 3.7 can express {}.", name, listOf(sorting.kept)),
                 sorting.facts);
    return false;
  }
  if (!log.apply(newerAttributes, &holder,
                 fmt::format("Removed from {}: {}, which LLVM 3.7 did not have.", name,
                             listOf(sorting.removed)),
                 sorting.facts))
    return false;
  for (const unsigned index : holder.getAttributes().indexes())
    attributes = attributes.removeAttributesAtIndex(holder.getContext(), index, sorting.mask);
  holder.setAttributes(attributes);
  return true;
}

/// As `major.minor`; none if `!dx.valver` is missing or is no pair of numbers.
std::optional<std::string> validatorVersion(const Module& module) {
  const NamedMDNode* named = module.getNamedMetadata("dx.valver");
  if (!named || named->getNumOperands() == 0 || named->getOperand(0)->getNumOperands() != 2)
    return std::nullopt;
  const MDNode& pair = *named->getOperand(0);
  const auto* first = mdconst::dyn_extract_or_null<ConstantInt>(pair.getOperand(0));
  const auto* second = mdconst::dyn_extract_or_null<ConstantInt>(pair.getOperand(1));
  if (!first || !second)
    return std::nullopt;
  return fmt::format("{}.{}", first->getLimitedValue(), second->getLimitedValue());
}

bool keepsExperiment(const Function& function, StringRef key, Log& log) {
  const std::optional<std::string> version = validatorVersion(*function.getParent());
  const Facts facts{{"dx.valver", version.value_or("none")}};
  const bool isOn = log.isOn(experimentalAttributes);
  if (isOn && version == "0.0") {
    log.accept(
        experimentalAttributes, &function,
        fmt::format("{} stays: dx.valver is 0.0, so no validator will object to it.", key.str()),
        facts);
    return true;
  }
  const std::string cause = !isOn     ? "the rule is switched off"
                            : version ? fmt::format("dx.valver is {}, not 0.0", *version)
                                      : "the module has no dx.valver of 0.0";
  log.refuse(experimentalAttributes, &function,
             fmt::format("No exception is made for {}: {}.", key.str(), cause), facts);
  return false;
}

} // namespace

bool stripNewerAttributes(Function& function, Log& log) {
  return stripNewer(function, log.nameOf(function), log);
}

bool stripNewerAttributes(CallBase& call, Log& log) {
  return stripNewer(call, "the call", log);
}

bool stripStringAttributes(Function& function, Log& log) {
  Sorting sorting;
  for (const unsigned index : {AttributeList::FunctionIndex, AttributeList::ReturnIndex})
    for (const Attribute attribute : function.getAttributes().getAttributes(index))
      if (attribute.isStringAttribute()) {
        const StringRef key = attribute.getKindAsString();
        sorting.add(attribute, index,
                    key == "waveops-include-helper-lanes" || key == "fp32-denorm-mode" ||
                        (key.starts_with("exp-") && keepsExperiment(function, key, log)));
      }
  if (sorting.removed.empty()) {
    if (!sorting.kept.empty())
      log.refuse(
          stringAttributes, &function,
          fmt::format("Kept on {}: DXIL allows {}.", log.nameOf(function), listOf(sorting.kept)),
          sorting.facts);
    return false;
  }
  if (!log.apply(stringAttributes, &function,
                 fmt::format("Removed from {}: {}, which DXIL does not define.",
                             log.nameOf(function), listOf(sorting.removed)),
                 sorting.facts))
    return false;
  function.removeFnAttrs(sorting.mask);
  function.removeRetAttrs(sorting.mask);
  return true;
}

} // namespace irstep::passes::dxil
