#include "ui/session/view/registers.h"

#include <algorithm>
#include <cctype>

namespace irstep::ui {
namespace {

struct Family {
  std::string_view prefix;
  Bank bank;
};

/// The first that fits counts. After AMDGPU come the names of AArch64, RISC-V, ARM and x86.
constexpr Family families[] = {
    {"vcc", Bank::Vcc},    {"sgpr", Bank::Sgpr},     {"sreg_", Bank::Sgpr},
    {"ttmp", Bank::Sgpr},  {"ccr_sgpr", Bank::Sgpr}, {"gfx_ccr_sgpr", Bank::Sgpr},
    {"vgpr", Bank::Vgpr},  {"vreg_", Bank::Vgpr},    {"agpr", Bank::Agpr},
    {"areg_", Bank::Agpr}, {"gpr", Bank::Gpr},       {"tcgpr", Bank::Gpr},
    {"rgpr", Bank::Gpr},   {"tgpr", Bank::Gpr},      {"gr8", Bank::Gpr},
    {"gr16", Bank::Gpr},   {"gr32", Bank::Gpr},      {"gr64", Bank::Gpr},
    {"fpr", Bank::Fpr},    {"spr", Bank::Fpr},       {"dpr", Bank::Fpr},
    {"qpr", Bank::Fpr},    {"vecr", Bank::Fpr},      {"fr16", Bank::Fpr},
    {"fr32", Bank::Fpr},   {"fr64", Bank::Fpr},      {"vr128", Bank::Fpr},
    {"vr256", Bank::Fpr},  {"vr512", Bank::Fpr}};

std::size_t endOfWord(std::string_view line, std::size_t from) {
  while (from < line.size() &&
         (std::isalnum(static_cast<unsigned char>(line[from])) != 0 || line[from] == '_'))
    ++from;
  return from;
}

} // namespace

std::optional<Bank> bankNamed(std::string_view name) {
  if (name == "vreg_1" || name == "sreg_1" || name == "sreg_1_xexec")
    return Bank::Vcc;
  const Family* family = std::ranges::find_if(
      families, [&](const Family& each) { return name.starts_with(each.prefix); });
  return family == std::end(families) ? std::nullopt : std::optional(family->bank);
}

std::vector<Mention> mentionsIn(std::string_view line) {
  std::vector<Mention> mentions;
  const auto follows = [&](std::size_t at, char sign) {
    return at < line.size() && line[at] == sign;
  };
  for (std::size_t at = line.find_first_of("%$\";"); at < line.size() && line[at] != ';';
       at = line.find_first_of("%$\";", at)) {
    if (line[at] == '"') {
      at = std::min(line.find('"', at + 1), line.size()) + 1;
      continue;
    }
    Mention mention{.begin = at};
    at = endOfWord(line, at + 1);
    mention.name = line.substr(mention.begin, at - mention.begin);
    if (follows(at, '.')) // A subregister.
      at = endOfWord(line, at + 1);
    if (follows(at, ':')) {
      const std::size_t begin = at + 1;
      at = endOfWord(line, begin);
      mention.bankOrClass = line.substr(begin, at - begin);
      if (follows(at, '(') && !line.substr(at).starts_with("(tied-def"))
        mention.type = line.substr(at + 1, line.find(')', at) - at - 1);
    }
    mention.end = at;
    mentions.push_back(mention);
  }
  return mentions;
}

Registers::Registers(const trace::Snapshot& snapshot) {
  for (std::uint32_t line = 0; line < snapshot.lines.size(); ++line) {
    if (snapshot.items[snapshot.lines[line].item].kind != trace::ItemKind::Instruction)
      continue;
    for (const Mention& mention : mentionsIn(snapshot.lines[line].text)) {
      const bool isPhysical = mention.name.starts_with('$');
      if ((mention.bankOrClass.empty() && !isPhysical) || banks_.contains(mention.name))
        continue;
      const auto bank = isPhysical ? bankOf(mention.name) : bankNamed(mention.bankOrClass);
      banks_.emplace(mention.name, bank);
      used_ |= bank ? 1U << int(*bank) : 0;
      if (!isPhysical)
        all_.push_back({std::string(mention.name),
                        std::string(mention.bankOrClass == "_" ? "" : mention.bankOrClass),
                        std::string(mention.type), line});
    }
  }
}

std::optional<Bank> Registers::bankOf(std::string_view name) const {
  if (name.starts_with('$')) {
    const std::optional<Bank> bank = bankNamed(name.substr(1));
    // Other targets have special registers whose names begin like a class, such as `$fpr`.
    return bank == Bank::Gpr || bank == Bank::Fpr ? std::nullopt : bank;
  }
  const auto found = banks_.find(name);
  return found == banks_.end() ? std::nullopt : found->second;
}

} // namespace irstep::ui
