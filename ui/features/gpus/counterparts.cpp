#include "ui/features/gpus/counterparts.h"

#include "core/diff/diff.h"
#include "ui/base/text.h"
#include "ui/session/decisions/instructions.h"

#include <QRegularExpression>

#include <numeric>

namespace irstep::ui {
namespace {

using Partners = std::vector<std::optional<std::uint32_t>>;

/// Each run numbers its instructions in its own way.
trace::Snapshot withoutIdentities(trace::Snapshot snapshot) {
  for (trace::Item& item : snapshot.items)
    item.id = trace::ItemId::None;
  return snapshot;
}

bool haveSameInstructions(const trace::Snapshot& one, const trace::Snapshot& other) {
  return std::ranges::equal(one.items, other.items, [&](const auto& left, const auto& right) {
    return left.kind == right.kind &&
           (left.kind != trace::ItemKind::Instruction || one.textOf(left) == other.textOf(right));
  });
}

struct GpuCode {
  explicit GpuCode(const trace::Snapshot& snapshot) : code(snapshot) {
    static const QRegularExpression generation(R"(_(gfx\d+a?|vi|ec|t16|fake16)(?=_|$))");
    for (std::uint32_t item = 0; item < snapshot.items.size(); ++item) {
      const Instructions::Parts& parts = code[item];
      Instructions::Words constants = parts.numbers;
      auto& origins = inputs.emplace_back();
      for (const std::string_view read : parts.reads)
        if (const std::string_view constant = code.constantIn(read); !constant.empty())
          constants.push_back(constant);
        else if (const auto origin = code.originOf(read))
          origins.push_back(*origin);
      // Modifiers that are off, of which each generation has other ones.
      std::erase(constants, "0");
      constants.insert(constants.end(), parts.symbols.begin(), parts.symbols.end());
      std::ranges::sort(constants);
      QStringList words{toQString(parts.opcode).remove(generation), toQString(parts.sourcePlace)};
      for (const std::string_view constant : constants)
        words << toQString(constant);
      signatures << words.join('\n');
      bySignature[signatures.back()] << item;
    }
  }

  Instructions code;
  QStringList signatures;
  QHash<QString, QList<std::uint32_t>> bySignature;
  /// The instructions that compute what each reads, constants aside.
  std::vector<std::vector<std::uint32_t>> inputs;
};

/// What an instruction reads, directly or through instructions that have no partner.
std::vector<std::uint32_t> sourcesOf(const GpuCode& code, const Partners& partners,
                                     std::uint32_t item) {
  constexpr std::size_t mostSearched = 16;
  std::vector<std::uint32_t> sources = code.inputs[item];
  for (std::size_t next = 0; next < std::min(sources.size(), mostSearched); ++next)
    if (const std::uint32_t source = sources[next]; !partners[source])
      sources.insert(sources.end(), code.inputs[source].begin(), code.inputs[source].end());
  return sources;
}

bool readsWhatOtherDoesNot(const std::vector<std::uint32_t>& inputs, const Partners& partners,
                           const std::vector<std::uint32_t>& others) {
  return std::ranges::any_of(inputs, [&](std::uint32_t input) {
    return partners[input] && std::ranges::count(others, partners[input]) == 0;
  });
}

} // namespace

Partners counterpartsOf(const trace::Snapshot& ours, const trace::Snapshot& theirs) {
  Partners partners(ours.items.size());
  if (haveSameInstructions(ours, theirs)) {
    std::iota(partners.begin(), partners.end(), 0U);
    return partners;
  }
  const GpuCode left(ours);
  const GpuCode right(theirs);
  std::vector<diff::Link> links =
      diff::compare(withoutIdentities(ours), withoutIdentities(theirs)).beforeItems;
  links.resize(partners.size());
  Partners back(theirs.items.size());
  for (std::uint32_t item = 0; item < partners.size(); ++item) {
    const QString& signature = left.signatures[item];
    const QList<std::uint32_t> alike = right.bySignature.value(signature);
    const bool isUnique = !left.code[item].opcode.empty() && alike.size() == 1 &&
                          left.bySignature.value(signature).size() == 1;
    if (const auto other = isUnique ? alike[0] : links[item].other;
        other && right.signatures[*other] == signature) {
      partners[item] = other;
      back[*other] = item;
    }
  }
  Partners confirmed = partners;
  for (std::uint32_t item = 0; item < partners.size(); ++item)
    if (const auto other = partners[item];
        other &&
        (readsWhatOtherDoesNot(left.inputs[item], partners, sourcesOf(right, back, *other)) ||
         readsWhatOtherDoesNot(right.inputs[*other], back, sourcesOf(left, partners, item))))
      confirmed[item].reset();
  return confirmed;
}

} // namespace irstep::ui
