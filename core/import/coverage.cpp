#include "core/import/coverage.h"

#include "core/diff/tokens.h"
#include "core/import/pass_names.h"
#include "core/import/text.h"

#include <utility>

namespace irstep::import {
namespace {

using Kind = Banner::Kind;

constexpr std::size_t manyPasses = 12;
constexpr std::size_t manyChangingPasses = 5;

/// Each stock pipeline starts with one of these, which seldom change anything.
bool isPreamble(const Banner& banner) {
  return banner.pass == "Annotation2MetadataPass" || banner.pass == "ForceFunctionAttrsPass" ||
         banner.pass == "EntryExitInstrumenterPass" || banner.pass == "Pre-ISel Intrinsic Lowering";
}

} // namespace

void CoverageSigns::add(const Dump& dump) {
  const Banner& banner = dump.banner;
  if (coverage() == Coverage::All)
    return;
  if (banner.kind != Kind::Before && banner.kind != Kind::After) {
    all_ = banner.ofChanges;
    return;
  }
  std::uint64_t hash = diff::mix(hashText(dump.globals), hashText(dump.loop));
  for (const Dump::Function& function : dump.functions)
    hash = diff::mix(hash, hashText(function.text));
  const bool isIdle = std::exchange(lastHash_, hash) == hash;
  showsIdle_ |= banner.ofEveryRun || (isIdle && banner.kind == Kind::After);
  passes_.insert(banner.pass);
  all_ = onlyLooksOn(banner.pass) ||
         (showsIdle_ && (isPreamble(banner) || passes_.contains("Annotation2MetadataPass")));
}

Coverage CoverageSigns::coverage() const {
  if (all_ || (showsIdle_ && passes_.size() >= manyPasses))
    return Coverage::All;
  return !showsIdle_ && passes_.size() >= manyChangingPasses ? Coverage::Changes : Coverage::Some;
}

} // namespace irstep::import
