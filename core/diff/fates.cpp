#include "core/diff/fates.h"

#include "core/diff/diff.h"
#include "core/diff/sequences.h"
#include "core/diff/tokens.h"

#include <fmt/format.h>

#include <cctype>
#include <set>
#include <unordered_map>

/// The steps of the two functions are lined up by the names of their passes. After each that
/// changed one of them, their shapes are lined up, and what is left over is their difference.
namespace irstep::diff {
namespace {

std::vector<std::string_view> wordsOfInstruction(std::string_view line) {
  std::vector<std::string_view> words;
  for (std::size_t begin = 0, end = 0; begin < line.size(); begin = end + 1) {
    end = std::min(line.find_first_of(" \t,()<>[]", begin), line.size());
    if (end != begin)
      words.push_back(line.substr(begin, end - begin));
  }
  return words;
}

/// Those that differ only in the type that they take are one. Empty for a cast.
std::string_view operationInIr(std::span<const std::string_view> words) {
  constexpr std::pair<std::string_view, std::string_view> kin[] = {
      {"fadd", "add"},      {"fsub", "sub"},      {"fneg", "sub"},  {"fmul", "mul"},
      {"fdiv", "sdiv"},     {"udiv", "sdiv"},     {"frem", "srem"}, {"urem", "srem"},
      {"lshr", "ashr"},     {"fcmp", "icmp"},     {"tail", "call"}, {"notail", "call"},
      {"musttail", "call"}, {"trunc", ""},        {"zext", ""},     {"sext", ""},
      {"fptrunc", ""},      {"fpext", ""},        {"fptoui", ""},   {"fptosi", ""},
      {"uitofp", ""},       {"sitofp", ""},       {"ptrtoint", ""}, {"inttoptr", ""},
      {"bitcast", ""},      {"addrspacecast", ""}};
  auto word = words.begin();
  if (!words.empty() && word->starts_with('%'))
    word = std::ranges::find(words, "=");
  if (word != words.end() && *word == "=")
    ++word;
  if (word == words.end())
    return {};
  const auto* found = std::ranges::find(kin, *word, [](const auto& row) { return row.first; });
  return found == std::end(kin) ? *word : found->second;
}

/// Without its digits, which tell widths. Empty for a copy.
std::string operationInMir(std::span<const std::string_view> words) {
  // Flags are in lower case, and registers start with a sign.
  const auto opcode = std::ranges::find_if(words, [](std::string_view word) {
    return std::isalpha(std::uint8_t(word[0])) != 0 &&
           std::ranges::any_of(word, [](char each) { return each >= 'A' && each <= 'Z'; });
  });
  std::string operation(opcode == words.end() || *opcode == "COPY" ? "" : *opcode);
  std::erase_if(operation, [](char each) { return digits.find(each) != std::string_view::npos; });
  return operation;
}

bool isScalarType(std::string_view word) {
  return word == "float" || word == "double" || word == "half" || word == "bfloat" ||
         (word.size() > 1 && word[0] == 'i' && word.find_first_not_of(digits, 1) == word.npos);
}

/// Hashes of what an item does, and in IR of the types that it names.
struct Feature {
  std::uint64_t operation = 0;
  std::uint64_t types = 0;
};

/// None for an item that does not count.
std::optional<Feature> featureOf(const trace::ItemText& item, trace::Language language) {
  if (item.kind == trace::ItemKind::Block)
    return Feature{hashOf("block")};
  if (item.kind != trace::ItemKind::Instruction)
    return std::nullopt;
  const auto words =
      wordsOfInstruction(std::string_view(item.text).substr(0, item.text.find('\n')));
  const bool isIr = language == trace::Language::Ir;
  const std::string operation = isIr ? std::string(operationInIr(words)) : operationInMir(words);
  Feature feature{hashOf(operation)};
  for (const std::string_view word : words)
    if (isIr && isScalarType(word))
      feature.types = mix(feature.types, hashOf(word));
  return operation.empty() ? std::nullopt : std::optional(feature);
}

/// By an item's version. Most last through many steps, and are read once.
using Features = std::unordered_map<std::uint32_t, std::optional<Feature>>;

struct Silhouette {
  Silhouette(const trace::Trace& trace, const trace::State& state, Features& known) {
    std::vector<const std::optional<Feature>*> all;
    std::vector<std::uint32_t> unread;
    for (const std::uint32_t version : state.items) {
      const auto [entry, isNew] = known.try_emplace(version);
      if (isNew)
        unread.push_back(all.size());
      all.push_back(&entry->second);
    }
    const std::vector<trace::ItemText> texts = trace.textsOf(state, unread);
    for (std::size_t index = 0; index < unread.size(); ++index)
      known[state.items[unread[index]]] = featureOf(texts[index], state.language);
    for (const std::optional<Feature>* feature : all)
      if (*feature) {
        operations.push_back((*feature)->operation);
        types.push_back((*feature)->types);
      }
  }

  std::vector<std::uint64_t> operations;
  std::vector<std::uint64_t> types;
};

/// The two functions after one pair of steps.
struct Standing {
  Standing(const Parting& at, const Silhouette& first, const Silhouette& second)
      : places(at), sizes{first.operations.size(), second.operations.size()} {
    const std::array sides{&first.operations, &second.operations};
    std::array<std::vector<bool>, 2> paired{std::vector<bool>(sizes[0]),
                                            std::vector<bool>(sizes[1])};
    for (const Pair pair : commonSubsequence(sizes[0], sizes[1], [&](auto left, auto right) {
           return first.operations[left] == second.operations[right];
         })) {
      paired[0][pair.before] = paired[1][pair.after] = true;
      haveSameTypes &= first.types[pair.before] == second.types[pair.after];
    }
    for (const std::size_t side : {0, 1})
      for (std::size_t index = 0; index < sizes.at(side); ++index)
        if (!paired.at(side)[index]) {
          ++distance;
          kinds.emplace(side, (*sides.at(side))[index]);
        }
  }

  [[nodiscard]] bool hasOnlyKindsOf(const Standing& other) const {
    return std::ranges::includes(other.kinds, kinds);
  }

  Parting places;
  std::array<std::size_t, 2> sizes;
  /// Of the instructions that have a counterpart.
  bool haveSameTypes = true;
  std::size_t distance = 0;
  /// The side and the operation of what has no counterpart.
  std::set<std::pair<std::size_t, std::uint64_t>> kinds;
};

bool drivesApart(const Standing& before, const Standing& after) {
  const bool copies = after.sizes[0] > before.sizes[0] && after.sizes[1] > before.sizes[1] &&
                      after.hasOnlyKindsOf(before);
  return after.distance > before.distance && !copies;
}

bool changesAt(const trace::Trace& trace, trace::UnitId unit, trace::StepNumber step) {
  const trace::Revision* revision = trace.revisionAt(unit, step);
  return revision && revision->step == step && revision->changed;
}

/// Each step of either function, with its counterpart or else the other's step before.
std::vector<Parting> lineUpSteps(const trace::Trace& trace, FunctionPair functions) {
  const std::array steps{trace.stepsOf(functions[0]), trace.stepsOf(functions[1])};
  std::vector<Parting> result;
  std::array<std::size_t, 2> next{};
  const auto take = [&](std::array<bool, 2> moves) {
    Parting& places = result.emplace_back();
    for (const std::size_t side : {0, 1}) {
      next.at(side) += moves.at(side) ? 1 : 0;
      const trace::StepNumber step = next.at(side) == 0 ? 0 : steps.at(side)[next.at(side) - 1];
      places.at(side) = {functions.at(side), step,
                         moves.at(side) && changesAt(trace, functions.at(side), step),
                         !moves.at(side)};
    }
  };
  const auto catchUp = [&](std::size_t first, std::size_t second) {
    while (next[0] < first)
      take({true, false});
    while (next[1] < second)
      take({false, true});
  };
  for (const Pair pair :
       commonSubsequence(steps[0].size(), steps[1].size(), [&](auto left, auto right) {
         return trace.steps()[steps[0][left]].pass == trace.steps()[steps[1][right]].pass;
       })) {
    catchUp(pair.before, pair.after);
    take({true, true});
  }
  catchUp(steps[0].size(), steps[1].size());
  return result;
}

/// For as long as both exist. Assembly only prints what machine code has.
std::vector<Standing> standingsOf(const trace::Trace& trace, FunctionPair functions, Fates& fates,
                                  const std::stop_token& stop) {
  std::vector<Standing> standings;
  std::array<std::optional<Silhouette>, 2> silhouettes;
  Features features;
  for (const Parting& places : lineUpSteps(trace, functions)) {
    for (const std::size_t side : {0, 1}) {
      if (!places.at(side).changed)
        continue;
      const trace::State state = trace.state(functions.at(side), places.at(side).step);
      if (state.items.empty() || state.language == trace::Language::Assembly ||
          stop.stop_requested())
        return standings;
      // A target has other instructions for other types, and later passes treat those otherwise.
      fates.lacksMachineCode = state.language == trace::Language::Mir && !standings.empty() &&
                               !standings.back().haveSameTypes;
      if (fates.lacksMachineCode)
        return standings;
      silhouettes.at(side).emplace(trace, state, features);
    }
    if (const auto& [first, second] = silhouettes;
        first && second && (places[0].changed || places[1].changed))
      standings.emplace_back(places, *first, *second);
  }
  return standings;
}

/// If just one of them is deleted.
std::optional<Rift> riftOfDeletion(const trace::Trace& trace, FunctionPair functions) {
  for (const std::size_t side : {0, 1}) {
    const trace::Revision& last = trace.unit(functions.at(side)).revisions.back();
    const trace::UnitId other = functions.at(1 - side);
    if (last.exists || !trace.unit(other).revisions.back().exists)
      continue;
    Features features;
    Rift rift{.distance =
                  Silhouette(trace, trace.state(other, last.step), features).operations.size()};
    rift.places.at(side) = {functions.at(side), last.step, true};
    rift.places.at(1 - side) = {other, last.step};
    return rift;
  }
  return std::nullopt;
}

} // namespace

Fates compareFates(const trace::Trace& trace, FunctionPair functions, const std::stop_token& stop) {
  Fates fates;
  const std::vector<Standing> standings = standingsOf(trace, functions, fates, stop);
  if (standings.empty())
    return fates;
  fates.atFirst = standings.front().distance;
  fates.endAlike = standings.back().distance == 0;
  for (auto after = standings.begin() + 1; after != standings.end(); ++after) {
    const Standing& before = *std::prev(after);
    const auto makesUp = [&](const Standing& later) {
      return later.distance <= before.distance && later.hasOnlyKindsOf(before);
    };
    if ((fates.rifts.empty() || 4 * after->distance >= 5 * fates.rifts.back().distance) &&
        drivesApart(before, *after) && std::none_of(after, standings.end(), makesUp))
      fates.rifts.push_back({after->places, after->distance});
  }
  if (const std::optional<Rift> deletion = riftOfDeletion(trace, functions)) {
    fates.rifts.push_back(*deletion);
    fates.endAlike = false;
  }
  return fates;
}

std::string_view whyTheyDoNotPart(const Fates& fates) {
  if (fates.lacksMachineCode)
    return "no pass on IR drives them apart. Machine code is not compared, as their types differ";
  return fates.endAlike ? "they end with the same blocks and operations"
                        : "their differences were there from the start";
}

std::string describeDeed(const trace::Trace& trace, const RunPlace& place) {
  std::string step = describe(trace, place);
  if (!place.unit || !place.changed || place.step == 0)
    return step;
  const trace::Snapshot after = trace.snapshot(*place.unit, place.step);
  if (!after.exists)
    return step + " (deletes it)";
  const Diff deed =
      compare(trace.snapshot(*place.unit, place.step - 1), after, {.hideDebugInfo = true});
  std::vector<std::string> parts;
  for (const auto& [count, word] : {std::pair{deed.counts.added, "added"},
                                    {deed.counts.removed, "removed"},
                                    {deed.counts.changed, "changed"},
                                    {deed.counts.moved, "moved"}})
    if (count != 0 && !deed.translated)
      parts.push_back(fmt::format("{} {}", count, word));
  return parts.empty() ? step : fmt::format("{} ({})", step, fmt::join(parts, ", "));
}

} // namespace irstep::diff
