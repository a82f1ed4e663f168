#include "core/diff/outline.h"

#include "core/diff/sequences.h"
#include "core/diff/tokens.h"

namespace irstep::diff {
namespace {

Outline::Entry entryOf(const trace::Renderer::Stored& item, trace::Language language) {
  const std::string_view text = item.text;
  const auto hasDigitAt = [&](std::size_t at) {
    return at < text.size() && text[at] >= '0' && text[at] <= '9';
  };
  Outline::Entry entry{.id = item.id,
                       .lines = text.empty() ? 0U : 1U,
                       .operands = item.operands.data(),
                       .operandCount = std::uint32_t(item.operands.size()),
                       .kind = item.kind,
                       .isNumbered = item.isNumbered};
  // Named metadata tells what its nodes are for, and debug metadata can be hidden.
  entry.isPinned =
      item.id == trace::ItemId::None || item.kind == trace::ItemKind::Header ||
      item.kind == trace::ItemKind::Argument || hasDigitAt(0) ||
      (text.starts_with('!') && (!hasDigitAt(1) || text.find("!DI") != std::string_view::npos));
  // A number that is no hole may be taken for a value's, or be that of an unnamed global.
  for (std::size_t at = 0; at < text.size(); ++at) {
    entry.lines += text[at] == '\n' ? 1 : 0;
    if (language == trace::Language::Ir && (text[at] == '%' || text[at] == '@' || text[at] == '\n'))
      entry.isPinned |= hasDigitAt(at + 1);
  }
  for (std::size_t at = 0, line = 0; at < text.size() && line <= UINT8_MAX; ++line) {
    const std::size_t end = std::min(text.find('\n', at), text.size());
    if (text[at] != ';' && text.find_first_not_of(" \t\r", at) < end) {
      entry.tellingLine = line;
      break;
    }
    at = end + 1;
  }
  return entry;
}

std::vector<std::uint32_t> namesIn(const trace::Renderer::Stored& item, trace::Language language) {
  std::vector<std::uint32_t> names;
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < item.text.size();) {
    const std::string_view line = item.text.substr(at, item.text.find('\n', at) - at);
    at += line.size() + 1;
    tokens.clear();
    tokenize(line, language, item.kind, tokens);
    for (const Token& token : tokens)
      if (const std::string_view name = token.in(line); token.kind == TokenKind::Name)
        names.push_back(2 * hashOf(name.substr(name.starts_with('%') ? 1 : 0)) + token.defines);
  }
  return names;
}

} // namespace

void Outline::addEntry(const trace::Renderer& renderer) {
  const trace::Renderer::Stored item = renderer.stored(versions[entries.size()]);
  Entry& entry = entries.emplace_back(entryOf(item, language));
  if (language == trace::Language::Ir)
    return;
  const std::vector<std::uint32_t>& names = names_->emplace_back(namesIn(item, language));
  entry.operands = names.data();
  entry.operandCount = names.size();
}

Outline::Outline(const trace::Renderer& renderer, trace::State state, const Outline& other)
    : language(state.language), versions(std::move(state.items)), stored_(versions.size()),
      names_(other.names_ ? other.names_ : std::make_shared<decltype(names_)::element_type>()) {
  std::vector<std::uint32_t> lost;
  std::vector<std::uint32_t> gained;
  entries.reserve(stored_ + other.versions.size() - other.stored_);
  std::uint32_t passed = 0;
  for (const Run& run : commonRuns(std::span(other.versions).first(other.stored_), versions)) {
    for (; passed < run.before; ++passed)
      renderer.findReferences(other.versions[passed], lost);
    while (entries.size() < run.after) {
      renderer.findReferences(versions[entries.size()], gained);
      addEntry(renderer);
    }
    const auto same = std::span(other.entries).subspan(run.before, run.size);
    entries.insert(entries.end(), same.begin(), same.end());
    passed += run.size;
  }
  std::ranges::sort(lost);
  std::ranges::sort(gained);
  std::vector<std::uint32_t> kept;
  std::ranges::set_difference(other.references_, lost, std::back_inserter(kept));
  std::ranges::merge(kept, gained, std::back_inserter(references_));
  if (language != trace::Language::Dag)
    addDefinitions(renderer, other);
}

void Outline::addDefinitions(const trace::Renderer& renderer, const Outline& other) {
  const auto distinct = [](std::vector<std::uint32_t> all) {
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
  };
  const auto theirs = std::span(other.versions).subspan(other.stored_);
  const std::vector<std::uint32_t> references = distinct(references_);
  const std::vector<std::uint32_t> ours = references == distinct(other.references_)
                                              ? std::vector(theirs.begin(), theirs.end())
                                              : renderer.definitionsFor(references);
  versions.insert(versions.end(), ours.begin(), ours.end());
  for (const Run& run : commonRuns(theirs, ours)) {
    while (entries.size() < stored_ + run.after)
      addEntry(renderer);
    const auto same = std::span(other.entries).subspan(other.stored_ + run.before, run.size);
    entries.insert(entries.end(), same.begin(), same.end());
  }
}

} // namespace irstep::diff
