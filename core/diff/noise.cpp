#include "core/diff/noise.h"

#include <algorithm>
#include <cctype>
#include <unordered_set>
#include <utility>

namespace irstep::diff {
namespace {

/// Each is a kind of noise. `undef` is one only on a result: on a use it says that garbage is read.
/// Flags such as `nsw` are none, since they say what a pass may assume.
constexpr std::string_view noisyFlags[] = {"killed",   "renamable", "dead",       "undef",
                                           "internal", "debug-use", "nofpexcept", "noconvergent"};
constexpr unsigned implicitKind = std::size(noisyFlags);
constexpr unsigned locationKind = implicitKind + 1;

/// Directives that give neither code nor data. Whatever is not listed is shown.
constexpr std::string_view sectionDirectives[] = {
    ".section", ".text", ".data", ".bss", ".rodata", ".previous", ".pushsection", ".popsection"};
constexpr std::string_view bookkeepingDirectives[] = {".loc",
                                                      ".file",
                                                      ".ident",
                                                      ".align",
                                                      ".type",
                                                      ".size",
                                                      ".globl",
                                                      ".weak",
                                                      ".hidden",
                                                      ".protected",
                                                      ".private_extern",
                                                      ".weak_definition",
                                                      ".def",
                                                      ".scl",
                                                      ".endef",
                                                      ".fnstart",
                                                      ".fnend",
                                                      ".cantunwind",
                                                      ".save",
                                                      ".vsave",
                                                      ".setfp",
                                                      ".pad",
                                                      ".attribute",
                                                      ".eabi_attribute",
                                                      ".build_version",
                                                      ".subsections_via_symbols",
                                                      ".amdgcn_target",
                                                      ".end_amdhsa_kernel"};
constexpr std::string_view bookkeepingPrefixes[] = {".cfi_",   ".seh_",    ".cv_",    ".p2align",
                                                    ".balign", ".addrsig", ".amdhsa_"};
/// In the symbols that AMDGPU sets to what a function uses.
constexpr std::string_view resourceMarks[] = {".num_",  ".numbered_sgpr", ".private_seg_size",
                                              ".uses_", ".has_",          "amdgpu.max_num_"};
constexpr std::string_view temporaryLabels[] = {".Ltmp",  ".Lfunc_", "Ltmp",
                                                "Lfunc_", "$L__tmp", "$L__func_"};

/// Takes the next run of characters that a symbol or a directive can have.
std::string_view takeSymbol(std::string_view& rest) {
  const auto isPart = [](unsigned char character) {
    return std::isalnum(character) != 0 || character == '.' || character == '_' || character == '$';
  };
  const auto begin = std::ranges::find_if(rest, isPart);
  const auto end = std::find_if_not(begin, rest.end(), isPart);
  rest = {end, rest.end()};
  return {begin, end};
}

bool isBookkeeping(std::string_view directive, std::string_view operand) {
  if (directive == ".set")
    return std::ranges::any_of(
        resourceMarks, [&](auto mark) { return operand.find(mark) != std::string_view::npos; });
  if (directive == ".weak" && operand.starts_with('.')) // In PTX it opens a declaration.
    return false;
  return std::ranges::count(bookkeepingDirectives, directive) > 0 ||
         std::ranges::any_of(bookkeepingPrefixes,
                             [&](auto prefix) { return directive.starts_with(prefix); });
}

struct NoisyPart {
  /// With the separator that has to go with it.
  Span span;
  unsigned kind = 0;
  /// Of a flag: how many commas stand ahead of it.
  unsigned operand = 0;
};

/// Quotes and parentheses hold a word together.
std::size_t endOfMirWord(std::string_view line, std::size_t at) {
  for (int depth = 0; at < line.size(); ++at) {
    const char character = line[at];
    if (character > ';')
      continue;
    if (character == '"')
      at = std::min(line.find('"', at + 1), line.size() - 1);
    else if (character == '(' || character == ')')
      depth += character == '(' ? 1 : -1;
    else if (depth <= 0 &&
             (character == ' ' || character == ',' || character == ';' || character == '\t'))
      break;
  }
  return at;
}

void findNoisyParts(std::string_view line, std::vector<NoisyPart>& parts) {
  parts.clear();
  unsigned operand = 0;
  std::size_t previousEnd = 0;
  for (std::size_t at = 0; at < line.size();) {
    if (line[at] == ' ' || line[at] == '\t' || line[at] == ',') {
      operand += line[at++] == ',' ? 1 : 0;
      continue;
    }
    std::size_t end = line[at] == ';' ? line.size() : endOfMirWord(line, at);
    const std::string_view word = line.substr(at, end - at);
    const auto add = [&](std::size_t begin, unsigned kind, unsigned place = 0) {
      parts.push_back({{std::uint32_t(begin), std::uint32_t(end)}, kind, place});
    };
    if (word[0] == ';' && previousEnd > 0) {
      add(previousEnd, locationKind);
    } else if (word[0] < 'a' || !line.substr(end).starts_with(' ')) {
      // All else starts with a keyword, and goes on after it.
    } else if (word == "implicit" || word == "implicit-def") {
      at = std::min(line.find_first_of("$%", end), line.size());
      end = endOfMirWord(line, at);
      if (line.substr(at).starts_with('$'))
        add(previousEnd, implicitKind);
    } else if (word == "debug-location" || word == "debug-instr-number") {
      end = endOfMirWord(line, end + 1);
      add(previousEnd, locationKind);
    } else if (const auto* flag = std::ranges::find(noisyFlags, word);
               flag != std::end(noisyFlags) &&
               (word != "undef" || line.find(" = ", end) != std::string_view::npos)) {
      ++end;
      add(at, flag - noisyFlags, operand);
    }
    previousEnd = at = end;
  }
}

/// Finds the noise of one cell after another, in buffers that it keeps.
class NoiseFinder {
public:
  explicit NoiseFinder(std::vector<Span>& spans) : spans_(spans) {}

  /// `partner` is the same line on the other side, if it changed. A change without one was added or
  /// removed.
  void add(const Cell& cell, bool isChange, const Cell* partner) {
    if (std::exchange(scanned_, cell.text) != cell.text) // Most rows read the same on both sides.
      findNoisyParts(cell.text, own_);
    unsigned changed = isChange ? ~(1U << locationKind) : 0;
    if (partner != nullptr && !own_.empty()) {
      findNoisyParts(partner->text, other_);
      changed = markedKinds(cell, own_) | markedKinds(*partner, other_);
      for (const NoisyPart& part : own_)
        if ((changed >> part.kind & 1) == 0 && !agree(part.kind, cell.text, partner->text))
          changed |= 1U << part.kind;
    }
    const std::size_t first = spans_.size();
    for (const NoisyPart& part : own_) {
      if ((changed >> part.kind & 1) != 0)
        continue;
      if (spans_.size() > first && spans_.back().end == part.span.begin)
        spans_.back().end = part.span.end;
      else
        spans_.push_back(part.span);
    }
    // What follows the first operand takes its place, and needs no comma.
    for (Span& span : std::span(spans_).subspan(first))
      if (cell.text[span.begin] == ' ' && cell.text[span.end] == ',')
        ++span.end;
  }

private:
  static unsigned markedKinds(const Cell& cell, std::span<const NoisyPart> parts) {
    unsigned kinds = 0;
    for (const NoisyPart& part : parts)
      for (const Span span : cell.spans)
        if (span.begin < part.span.end && span.end > part.span.begin + 1) // Past its comma.
          kinds |= 1U << part.kind;
    return kinds;
  }

  [[nodiscard]] bool agree(unsigned kind, std::string_view own, std::string_view other) const {
    const auto textOf = [](std::string_view line, const NoisyPart& part) {
      return line.substr(part.span.begin, part.span.end - part.span.begin);
    };
    auto theirs = other_.begin();
    for (const NoisyPart& part : own_) {
      if (part.kind != kind)
        continue;
      theirs = std::ranges::find(theirs, other_.end(), kind, &NoisyPart::kind);
      if (theirs == other_.end() || theirs->operand != part.operand ||
          textOf(other, *theirs++) != textOf(own, part))
        return false;
    }
    return std::ranges::find(theirs, other_.end(), kind, &NoisyPart::kind) == other_.end();
  }

  std::vector<Span>& spans_;
  std::string_view scanned_;
  std::vector<NoisyPart> own_;
  std::vector<NoisyPart> other_;
};

bool isMachineInstruction(const trace::Snapshot& snapshot, const Cell& cell) {
  const trace::ItemKind kind = snapshot.items[snapshot.lines[cell.line].item].kind;
  return snapshot.language == trace::Language::Mir &&
         (kind == trace::ItemKind::Instruction || kind == trace::ItemKind::Debug);
}

} // namespace

std::vector<bool> findDirectives(const trace::Snapshot& snapshot) {
  std::vector<bool> found(snapshot.lines.size());
  if (snapshot.language != trace::Language::Assembly)
    return found;
  std::vector<std::pair<std::size_t, std::string_view>> labels;
  std::unordered_set<std::string_view> named;
  bool inDebugSection = false;
  bool inMetadata = false;
  for (std::size_t index = 0; index < found.size(); ++index) {
    std::string_view line = snapshot.lines[index].text;
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    std::string_view rest = line.substr(word.size());
    const std::string_view operand = takeSymbol(rest);
    if (std::ranges::count(sectionDirectives, word) > 0) {
      inDebugSection = operand.starts_with(".debug") || operand == "__DWARF";
      found[index] = true;
    } else if (inMetadata || word == ".amdgpu_metadata") {
      inMetadata = word != ".end_amdgpu_metadata";
      found[index] = true;
    } else if (word.ends_with(':')) {
      // A comment gives a temporary label another reason to be there.
      if (inDebugSection || (word == line && std::ranges::any_of(temporaryLabels, [&](auto prefix) {
                               return word.starts_with(prefix);
                             })))
        labels.emplace_back(index, word.substr(0, word.size() - 1));
    } else if (inDebugSection || isBookkeeping(word, operand)) {
      found[index] = true;
    } else {
      while (!line.empty()) {
        const std::string_view symbol = takeSymbol(line);
        named.insert(symbol);
        if (symbol.starts_with('$')) // An immediate, in AT&T syntax.
          named.insert(symbol.substr(1));
      }
    }
  }
  for (const auto& [index, label] : labels)
    found[index] = !named.contains(label);
  return found;
}

Noise::Noise(const Diff& diff, const trace::Snapshot& before, const trace::Snapshot& after) {
  const auto either = [&](trace::Language language) {
    return before.language == language || after.language == language;
  };
  // A function that comes or goes is one change, and its lines are none.
  const auto isKept = [&](const Row& row) {
    return row.change == Change::None || !before.exists || !after.exists;
  };
  if (either(trace::Language::Assembly)) {
    const std::vector<bool> left = findDirectives(before);
    const std::vector<bool> right = findDirectives(after);
    for (const Row& row : diff.rows)
      rows_.push_back(isKept(row) && (!row.before || left[row.before->line]) &&
                      (!row.after || right[row.after->line]));
  }
  if (!either(trace::Language::Mir))
    return;
  NoiseFinder finder(spans_);
  starts_.reserve(2 * diff.rows.size() + 1);
  starts_.push_back(0);
  for (const Row& row : diff.rows) {
    const Row& otherEnd = row.otherEnd ? diff.rows[*row.otherEnd] : row;
    const auto add = [&](const trace::Snapshot& snapshot, const std::optional<Cell>& cell,
                         const std::optional<Cell>& partner) {
      if (cell && isMachineInstruction(snapshot, *cell))
        finder.add(*cell, !isKept(row), isKept(row) || !partner ? nullptr : &*partner);
      starts_.push_back(spans_.size());
    };
    add(before, row.before, otherEnd.after);
    add(after, row.after, otherEnd.before);
  }
}

std::span<const Span> Noise::in(std::uint32_t row, Side side) const {
  if (starts_.empty())
    return {};
  const std::size_t cell = 2 * std::size_t(row) + std::size_t(side);
  return std::span(spans_).subspan(starts_[cell], starts_[cell + 1] - starts_[cell]);
}

} // namespace irstep::diff
