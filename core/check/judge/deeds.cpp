#include "core/check/judge/deeds.h"

#include <fmt/format.h>

namespace irstep::check {
namespace {

auto sequenceOf(const Deed& deed) {
  return std::tuple(deed.item, deed.kind, deed.key);
}

std::vector<const Deed*> bySequence(llvm::ArrayRef<Deed> deeds) {
  std::vector<const Deed*> sorted;
  for (const Deed& deed : deeds)
    if (deed.kind != Deed::Kind::Return || !deed.value.empty())
      sorted.push_back(&deed);
  std::ranges::sort(sorted, {},
                    [](const Deed* deed) { return std::pair(sequenceOf(*deed), deed); });
  return sorted;
}

std::string valueOfDeed(Observation& run, const Deed& deed, const llvm::Function& entry) {
  return deed.value.empty() ? "nothing" : run.memory.print(deed.value, *deed.type, entry);
}

std::string actionOf(Observation& run, const Deed& deed, const llvm::Function& entry) {
  const std::string value = valueOfDeed(run, deed, entry);
  switch (deed.kind) {
  case Deed::Kind::Return:
    return "returns " + value;
  case Deed::Kind::Call:
    return fmt::format("passes {} to {}", value,
                       deed.name.empty() ? "an unknown function" : "@" + deed.name.str());
  case Deed::Kind::Pointee:
    return fmt::format("passes @{} a pointer to the bytes {}", deed.name.str(), value);
  case Deed::Kind::Assembly:
    return fmt::format("passes {} to inline assembly", value);
  case Deed::Kind::Store:
    return fmt::format("makes a volatile store to {} of the byte {}",
                       run.memory.print({Lane(llvm::APInt(64, deed.key))},
                                        *llvm::PointerType::get(entry.getContext(), 0), entry),
                       value);
  case Deed::Kind::Sink:
    return fmt::format("stores {} as byte {} of a volatile store to no address", value, deed.key);
  case Deed::Kind::Register:
    break;
  }
  return deed.name == "export" ? fmt::format("exports {} in channel {} of target {}", value,
                                             deed.key % 4, deed.key / 4)
                               : fmt::format("leaves {} in {}", value, deed.name.str());
}

} // namespace

void pairDeeds(llvm::ArrayRef<Deed> before, llvm::ArrayRef<Deed> after,
               llvm::function_ref<void(const Deed*, const Deed*)> visit) {
  const std::vector<const Deed*> left = bySequence(before);
  const std::vector<const Deed*> right = bySequence(after);
  for (std::size_t i = 0, j = 0; i < left.size() || j < right.size();) {
    const bool both = i < left.size() && j < right.size();
    const bool first = both ? sequenceOf(*left[i]) <= sequenceOf(*right[j]) : i < left.size();
    const bool second = both ? sequenceOf(*right[j]) <= sequenceOf(*left[i]) : !first;
    visit(first ? left[i++] : nullptr, second ? right[j++] : nullptr);
  }
}

bool allowsWords(const Value& before, const Value& after) {
  for (const auto& [expected, found] : llvm::zip(before, after)) {
    if (expected.poison != Certainty::No || found.poison == Certainty::Maybe)
      continue;
    const std::uint64_t unknown = found.free.getRawData()[0];
    const std::uint64_t wrong = wordOf(expected) ^ wordOf(found);
    const auto held =
        llvm::maskTrailingOnes<std::uint64_t>(std::min({expected.width(), found.width(), 64U})) &
        ~expected.free.getRawData()[0];
    if (found.isPoison() || (held & (found.undef ? wrong | unknown : wrong & ~unknown)) != 0)
      return false;
  }
  return true;
}

std::string nameOfItem(const llvm::Function& entry, unsigned item) {
  return fmt::format("{} {}", isKernel(entry) ? "work-item" : "lane", item);
}

std::string subjectOf(World& world, const llvm::Function& entry, unsigned item) {
  return item == 0 && world.launch(entry).count() == 1
             ? "It"
             : fmt::format("In {}, it", nameOfItem(entry, item));
}

std::string describeDeeds(Observation& original, const Deed* before, Observation& result,
                          const Deed* after, World& world, const llvm::Function& entry) {
  if (before != nullptr && after != nullptr)
    return fmt::format("{} {} before the step, and {} after it.",
                       subjectOf(world, entry, before->item), actionOf(original, *before, entry),
                       valueOfDeed(result, *after, entry));
  const Deed& only = before != nullptr ? *before : *after;
  return fmt::format("{} {} only {} the step.", subjectOf(world, entry, only.item),
                     actionOf(before != nullptr ? original : result, only, entry),
                     before != nullptr ? "before" : "after");
}

} // namespace irstep::check
