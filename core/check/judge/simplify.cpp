#include "core/check/judge/input_text.h"
#include "core/check/judge/witness.h"

namespace irstep::check {
namespace {

using llvm::APInt;

/// For a fault, of which a check has one. It may have many suspicions, which each get a part.
constexpr std::uint64_t budget = 30'000'000;
/// In instructions. A longer run is hard to follow, and slows each candidate of a reduction.
constexpr std::uint64_t tediousRun = 10'000;

/// For an argument that may be the count of a loop, the least first.
std::vector<Given> lowerCounts(const Given& given) {
  std::vector<Given> candidates;
  if (given.place.owner == Place::arguments && given.kind == Given::Kind::Number &&
      given.type->isIntegerTy())
    for (std::uint64_t count = 2; count < tediousRun && given.bits.ugt(count); count *= 2)
      candidates.emplace_back(given).bits = count;
  return candidates;
}

/// Values that are plainer than `given`, the plainest first.
std::vector<Given> plainer(const Given& given) {
  std::vector<Given> candidates;
  Given plain = given;
  plain.distance = 0;
  if (given.type->isPointerTy()) {
    plain.kind = Given::Kind::Buffer;
    if (given.kind != Given::Kind::Number && (given.kind != plain.kind || given.distance != 0))
      candidates.push_back(plain);
    return candidates;
  }
  plain.kind = Given::Kind::Number;
  const bool isNumber = given.kind == Given::Kind::Number;
  const unsigned width = given.bits.getBitWidth();
  std::vector<APInt> values = {APInt(width, 0)};
  if (given.type->isFloatingPointTy()) {
    for (const double number : {1.0, -0.0, -1.0, 2.0, 0.5})
      values.push_back(floatBits(*given.type, number));
  } else {
    values.insert(values.end(), {APInt(width, 1), APInt::getAllOnes(width)});
  }
  // None is plainer than one that comes before it.
  if (const auto same = llvm::find(values, given.bits); isNumber && same != values.end()) {
    values.erase(same, values.end());
  } else if (isNumber && given.type->isIntegerTy()) {
    const APInt size = given.bits.abs();
    const auto add = [&](const APInt& smaller) {
      if (smaller.ult(size))
        values.push_back(given.bits.isNegative() ? -smaller : smaller);
    };
    for (unsigned bit = 1; bit < std::min(size.getActiveBits(), 64U); ++bit)
      add(APInt::getOneBitSet(width, bit));
    for (unsigned shift = 1; shift < std::min(size.getActiveBits(), 8U); ++shift)
      add(size - size.lshr(shift));
    if (size.ult(1024))
      add(size - 1);
  }
  for (const APInt& value : values) {
    plain.bits = value;
    candidates.push_back(plain);
  }
  return candidates;
}

/// Launches with fewer work-items or lower ids, the plainest first. Some may not be allowed.
std::vector<Launch> plainer(const Launch& launch, bool kernel) {
  std::vector<Launch> candidates;
  for (unsigned i = 0; i < 3; ++i) {
    for (unsigned id = 0; id < std::min(launch.group[i], 2U); ++id)
      candidates.emplace_back(launch).group[i] = id;
    if (!kernel || launch.size[i] == 1)
      continue;
    candidates.emplace_back(launch).size[i] = 1;
    for (unsigned fewer = launch.size[i] / 2; fewer != 0; fewer /= 2)
      candidates.emplace_back(launch).size[i] -= fewer;
  }
  if (kernel || launch.active == 1)
    return candidates;
  candidates.emplace_back(launch).active = 1;
  for (unsigned width = launch.waveSize / 2; width != 0; width /= 2)
    for (unsigned start = launch.waveSize; start != 0; start -= width)
      if (const auto part = llvm::maskTrailingOnes<std::uint64_t>(width) << (start - width);
          (launch.active & part) != 0)
        candidates.emplace_back(launch).active &= ~part;
  return candidates;
}

} // namespace

Search::Fault simplify(Trial& trial, const Symbol& entry, Search::Fault fault) {
  const std::uint64_t limit =
      trial.spent() + (fault.verdict.relation == Relation::Differs ? budget : budget / 100);
  // Of the shortest run that has shown the fault.
  std::uint64_t length = ~std::uint64_t{0};
  const auto keepsFaultWithin = [&](const Input& input, std::uint64_t longest) {
    // A run that is halted at a call has first to prove endless.
    const Verdict verdict = trial.judge(
        entry, input, fault.verdict.haltAt ? fault.fuel : std::min(fault.fuel, longest));
    const bool same =
        verdict.relation == fault.verdict.relation && verdict.doubt == fault.verdict.doubt &&
        llvm::StringRef(verdict.kind) == fault.verdict.kind && trial.original().fuelUsed <= longest;
    if (same) {
      fault.input = input;
      fault.verdict = verdict;
      length = std::min(length, trial.original().fuelUsed);
    }
    return same;
  };
  const auto keepsFault = [&](const Input& input) {
    return keepsFaultWithin(input, std::max(tediousRun, length + length / 4));
  };
  // Going by way of the text spells out what the seed gave, and drops what no run read.
  const auto respell = [&] {
    trial.retrace(entry, fault.input, fault.fuel, fault.verdict);
    length = std::min(length, trial.original().fuelUsed);
    const std::string text = joinInput(printInput(trial.world(), *entry.before->function));
    if (const auto parsed = llvm::expectedToOptional(parseInput(text, entry, trial)))
      keepsFault(parsed->input);
  };
  const auto shrinkLaunch = [&](const LaunchRules& rules) {
    const llvm::Function& function = *entry.before->function;
    return llvm::any_of(plainer(rules.of(fault.input), isKernel(function)),
                        [&](const Launch& launch) {
                          Input input = fault.input;
                          stateLaunch(input, launch, function.getContext());
                          return rules.allows(launch) && trial.spent() < limit && keepsFault(input);
                        });
  };
  for (bool progress = true; progress && trial.spent() < limit;) {
    progress = false;
    respell();
    Input unseeded = fault.input;
    if (std::exchange(unseeded.seed, 0) != 0)
      progress = keepsFault(unseeded);
    while (entry.before->launches && shrinkLaunch(*entry.before->launches))
      progress = true;
    for (const Given& given : fault.input.all().vec()) {
      if (given.place.owner == Place::launch)
        continue;
      Input input = fault.input;
      if ((given.place.owner != Place::arguments || given.place.item()) && trial.spent() < limit) {
        input.erase(given.place);
        if (input.seed == 0 && keepsFault(input))
          continue;
      }
      const auto takes = [&](const Given& candidate) {
        input.set(candidate);
        return trial.spent() < limit && keepsFault(input);
      };
      const auto shortens = [&](const Given& candidate) {
        input.set(candidate);
        return length > tediousRun && trial.spent() < limit &&
               keepsFaultWithin(input, length * 3 / 4);
      };
      progress |= llvm::any_of(lowerCounts(given), shortens) || llvm::any_of(plainer(given), takes);
    }
  }
  respell();
  return fault;
}

} // namespace irstep::check
