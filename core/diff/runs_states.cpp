#include "core/diff/listing.h"
#include "core/diff/matching.h"
#include "core/diff/runs.h"

#include <map>
#include <set>

namespace irstep::diff {
namespace {

using trace::ItemKind;
using trace::Snapshot;

/// Metadata can refer to itself, so its content is read only this deep.
constexpr int deepestNode = 6;

using Renaming = std::map<std::string_view, std::string>;

/// `-mcpu` writes these into every function, so runs for two CPUs would always part at the input.
bool namesTheCpu(std::string_view token) {
  return token == "\"target-cpu\"" || token == "\"target-features\"" || token == "\"tune-cpu\"";
}

/// The `#3` and `!7` of a state.
class References {
public:
  explicit References(const Listing& listing) : listing_(listing) {
    const Snapshot& snapshot = listing.snapshot();
    for (std::uint32_t line = 0; line < snapshot.lines.size(); ++line) {
      const std::uint32_t item = snapshot.lines[line].item;
      if (listing.item(item).kind == ItemKind::Definition)
        definitions_[listing.item(item).name] = line;
      for (const Token& token : listing.tokensOfLine(line))
        if (const auto key = token.in(snapshot.lines[line].text);
            token.kind == TokenKind::Reference && !token.debug && !listing.entry(item).debug &&
            all.insert(key).second)
          inOrder.push_back(key);
    }
  }

  /// A hash of what it stands for; 0 if the trace does not tell.
  std::uint64_t contentOf(std::string_view key, int depth = deepestNode) {
    const auto found = definitions_.find(key);
    if (found == definitions_.end() || depth == 0)
      return 0;
    std::uint64_t& hash = contents_[{key, depth}];
    if (hash != 0)
      return hash;
    const std::string& text = listing_.snapshot().lines[found->second].text;
    std::size_t ignoredUpTo = 0;
    for (const Token& token : listing_.tokensOfLine(found->second)) {
      if (namesTheCpu(token.in(text)))
        ignoredUpTo = text.find(' ', token.end);
      if (token.begin < ignoredUpTo)
        continue;
      if (token.kind != TokenKind::Reference)
        hash = mix(hash, token.hash);
      else if (token.in(text) != key)
        hash = mix(hash, contentOf(token.in(text), depth - 1));
    }
    return hash;
  }

  std::vector<std::string_view> inOrder;
  std::set<std::string_view> all;

private:
  const Listing& listing_;
  std::map<std::string_view, std::uint32_t> definitions_;
  std::map<std::pair<std::string_view, int>, std::uint64_t> contents_;
};

/// References pair by content, or in order of appearance where a trace has no definitions.
Renaming renamingOf(const Listing& first, const Listing& second) {
  References ours(first);
  References theirs(second);
  Renaming renaming;
  std::vector<std::string_view> free = ours.inOrder;
  for (const bool byContent : {true, false})
    for (const std::string_view key : theirs.inOrder) {
      const std::uint64_t content = theirs.contentOf(key);
      if (renaming.contains(key))
        continue;
      const auto partner = std::ranges::find_if(free, [&](std::string_view candidate) {
        const std::uint64_t other = ours.contentOf(candidate);
        return candidate.front() == key.front() &&
               (byContent ? content != 0 && content == other : content == 0 || other == 0);
      });
      if (partner != free.end()) {
        renaming[key] = *partner;
        free.erase(partner);
      }
    }
  std::uint32_t fresh = 0;
  for (const std::string_view key : theirs.inOrder) {
    if (renaming.contains(key) || !ours.all.contains(key))
      continue;
    std::string& name = renaming[key];
    while (name.empty() || ours.all.contains(name) || theirs.all.contains(name))
      name = key.front() + std::to_string(fresh++);
  }
  return renaming;
}

std::string rewrite(const Listing& listing, std::uint32_t line, const Renaming& renaming) {
  const std::string_view text = listing.snapshot().lines[line].text;
  std::string result;
  std::uint32_t copied = 0;
  std::uint32_t previousEnd = 0;
  for (const Token& token : listing.tokensOfLine(line)) {
    const auto renamed =
        token.kind == TokenKind::Reference ? renaming.find(token.in(text)) : renaming.end();
    if (token.debug) {
      result += text.substr(copied, previousEnd - copied);
      copied = token.end;
    } else if (renamed != renaming.end()) {
      result.append(text.substr(copied, token.begin - copied)).append(renamed->second);
      copied = token.end;
    }
    previousEnd = token.end;
  }
  return result.append(text.substr(copied));
}

Snapshot rewrite(const Listing& listing, const Renaming& renaming) {
  Snapshot result{.exists = listing.snapshot().exists, .language = listing.snapshot().language};
  for (std::uint32_t index = 0; index < listing.size(); ++index) {
    const trace::Item& item = listing.item(index);
    if (listing.entry(index).debug)
      continue;
    std::string text;
    for (std::uint32_t offset = 0; offset < item.lineCount; ++offset)
      text.append(offset == 0 ? "" : "\n")
          .append(rewrite(listing, item.firstLine + offset, renaming));
    const auto renamed = renaming.find(item.name);
    result.append(trace::ItemId::None, item.kind,
                  renamed == renaming.end() ? item.name : renamed->second, text);
  }
  return result;
}

/// Without the definitions, whose content is in the numbers by now, and without comments in IR.
std::vector<const Token*> codeOf(const Listing& listing) {
  std::vector<const Token*> tokens;
  const Snapshot& snapshot = listing.snapshot();
  for (std::uint32_t line = 0; line < snapshot.lines.size(); ++line)
    if (listing.item(snapshot.lines[line].item).kind != ItemKind::Definition &&
        !snapshot.lines[line].text.starts_with(';'))
      for (const Token& token : listing.tokensOfLine(line))
        tokens.push_back(&token);
  return tokens;
}

} // namespace

std::array<Snapshot, 2> comparable(const Snapshot& first, const Snapshot& second) {
  const Listing ours(first);
  const Listing theirs(second);
  return {rewrite(ours, {}), rewrite(theirs, renamingOf(ours, theirs))};
}

bool isSameCode(const Snapshot& first, const Snapshot& second) {
  if (!first.exists || !second.exists)
    return first.exists == second.exists;
  if (first.language != second.language)
    return false;
  if (std::ranges::equal(first.lines, second.lines, {}, &trace::Line::text, &trace::Line::text))
    return true;
  const std::array<Snapshot, 2> states = comparable(first, second);
  const Listing ours(states[0]);
  const Listing theirs(states[1]);
  Bijection names(ours.names().size(), theirs.names().size());
  return std::ranges::equal(
      codeOf(ours), codeOf(theirs), [&](const Token* left, const Token* right) {
        if (left->name == absent || right->name == absent)
          return left->name == right->name && left->hash == right->hash;
        return names.add({left->name, right->name}) || names.afterOf(left->name) == right->name;
      });
}

} // namespace irstep::diff
