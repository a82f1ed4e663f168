#include "core/import/code.h"

#include "core/diff/tokens.h"
#include "core/import/text.h"
#include "core/trace/holes.h"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <array>
#include <utility>

namespace irstep::import {
namespace {

namespace hole = trace::hole;
using trace::ItemKind;
using trace::Language;

constexpr auto startsSomething = [] {
  std::array<bool, 256> table{};
  for (const char character : std::string_view("\"%@#!\x01\x02\x03\x04\x05\x06"))
    table.at(character) = true;
  return table;
}();

class Builder {
public:
  Builder(Language language, std::size_t size) : code_{.language = language} {
    code_.text.reserve(size);
    code_.pieces.reserve(size / 32);
    code_.operands.reserve(size / 16);
  }

  /// `name` is without its sigil. It is a number if LLVM made it up.
  void open(ItemKind kind, std::string_view name = {}) {
    close();
    Piece piece{.kind = kind, .name = {size(), size()}};
    std::string_view digits = name;
    if (const auto number = takeNumber(digits); number && digits.empty())
      piece.number = *number;
    else if (!name.empty())
      piece.name.end = std::uint32_t(code_.text.append("%").append(name).size());
    piece.shape.begin = size();
    piece.operands.begin = code_.operands.size();
    code_.pieces.push_back(piece);
  }
  [[nodiscard]] bool isOpen() const { return !code_.pieces.empty(); }
  [[nodiscard]] Piece& last() { return code_.pieces.back(); }

  void put(char character) { code_.text += character; }
  void put(Operand::Kind kind, std::uint32_t number) {
    const bool isIr = code_.language == Language::Ir;
    if (kind == Operand::Kind::Value)
      put(hole::value);
    else
      put(kind == Operand::Kind::Metadata && isIr ? hole::metadata : numberHole);
    code_.operands.push_back({kind, number});
  }
  /// Copies text, and takes its numbers out.
  void read(std::string_view text);

  Code finish() {
    close();
    return std::move(code_);
  }

  /// In MIR, the virtual registers whose class is left out where they are used.
  tsl::robin_set<std::uint32_t> defined;
  /// Whether the text that is being read is left of an equals sign.
  bool inResults = false;

private:
  [[nodiscard]] std::uint32_t size() const { return code_.text.size(); }
  void readNumber(char sigil, std::string_view& text);
  void close() {
    if (!isOpen())
      return;
    Piece& piece = last();
    piece.shape.end = size();
    piece.operands.end = code_.operands.size();
    std::string_view hashed = code_.in({piece.name.begin, piece.shape.end});
    if (piece.kind == ItemKind::Block)
      hashed = code_.language == Language::Ir ? code_.in(piece.name) : takeUntil(hashed, "\n;");
    piece.hash = diff::mix(hashText(hashed), std::uint64_t(piece.kind));
  }

  Code code_;
};

void Builder::read(std::string_view text) {
  while (true) {
    const auto* special = std::ranges::find_if(
        text, [](char each) { return startsSomething[static_cast<unsigned char>(each)]; });
    code_.text += text.substr(0, special - text.begin());
    if (special == text.end())
      return;
    text = {special + 1, text.end()};
    if (*special == '"') {
      const std::string_view quoted = text.substr(0, text.find('"') + 1);
      put('"');
      for (const char character : quoted)
        put(character > 0 && character <= numberHole ? '?' : character);
      text.remove_prefix(quoted.size());
    } else if (*special <= numberHole) {
      put('?');
    } else {
      readNumber(*special, text);
    }
  }
}

void Builder::readNumber(char sigil, std::string_view& text) {
  const bool isMir = code_.language == Language::Mir;
  std::string_view rest = text;
  const bool isBlock = isMir && sigil == '%' && dropFront(rest, "bb.");
  const std::optional<std::uint32_t> number = takeNumber(rest);
  if (!number) {
    put(sigil);
    return;
  }
  text = rest;
  if (sigil == '#' && isMir) { // A frame object or a constant.
    code_.text.append("#").append(std::to_string(*number));
  } else if (sigil == '#' || sigil == '!') {
    put(sigil == '#' ? Operand::Kind::Attributes : Operand::Kind::Metadata, *number);
  } else if (sigil == '%' && !isMir) {
    put(Operand::Kind::Value, *number);
  } else {
    code_.text.append(1, sigil).append(isBlock ? "bb." : "");
    put(isBlock ? Operand::Kind::MachineBlock : Operand::Kind::Counted, *number);
    if (sigil != '%' || isBlock || inResults || !defined.contains(*number))
      return;
    if (text.starts_with('.')) { // A subregister.
      code_.text += nameAt(text);
      text.remove_prefix(nameAt(text).size());
    }
    if (dropFront(text, ":"))
      text.remove_prefix(nameAt(text).size());
  }
}

/// Each parameter ends with its name. A type can start with `%` too, but is followed by more.
std::vector<std::string_view> parametersOf(std::string_view line) {
  std::vector<std::string_view> names;
  takeUntil(line, "@");
  line.remove_prefix(nameAt(line).size());
  for (int depth = 0; !line.empty();) {
    const char character = line.front();
    line.remove_prefix(character == '"' ? std::max<std::size_t>(nameAt(line).size(), 1) : 1);
    if (contains("({[<", {&character, 1})) {
      ++depth;
    } else if (contains(")}]>", {&character, 1}) && --depth <= 0) {
      break;
    } else if (character == '%') {
      const std::string_view name = nameAt(line);
      line.remove_prefix(name.size());
      if (depth == 1 && line.find_first_of(",)") == 0)
        names.push_back(name);
    }
  }
  return names;
}

void readLabel(Builder& builder, std::string_view line, bool isEntry) {
  const std::string_view name = nameAt(line);
  builder.open(ItemKind::Block, name);
  const std::string_view comment = trimFront(line.substr(name.size()), ": \t");
  if (!isEntry)
    builder.put('\n');
  builder.put(hole::label);
  builder.put(':');
  if (!comment.empty())
    builder.put(hole::padding);
  builder.read(comment);
}

void readInstruction(Builder& builder, std::string_view line) {
  const bool isRecord = line.starts_with("    #dbg_");
  if (!isRecord && (line.starts_with("    ") || line.starts_with("  ]"))) {
    builder.put('\n');
  } else if (std::string_view rest = line; dropFront(rest, "  %")) {
    const std::string_view name = nameAt(rest);
    builder.open(ItemKind::Instruction, name);
    builder.read("  ");
    builder.put(name.empty() ? '%' : hole::self);
    line = rest.substr(name.size());
  } else {
    const bool debug = isRecord || contains(line.substr(0, 32), "call void @llvm.dbg.");
    builder.open(debug ? ItemKind::Debug : ItemKind::Instruction);
  }
  builder.read(line);
}

/// What stands left of the equals sign; empty if the instruction has none.
std::string_view resultsOf(std::string_view line) {
  const std::size_t equals = line.find(" = ");
  const std::string_view results = line.substr(0, equals);
  return equals == std::string_view::npos || contains(results, "\"") ? "" : results;
}

/// A dump gives a register's class at every use, and says which operands are tied although the
/// opcode does. A recording does neither, so a new class changes one line, and the two compare.
void readMachineInstruction(Builder& builder, std::string_view line) {
  const bool debug = trimFront(line).starts_with("DBG_");
  builder.open(debug ? ItemKind::Debug : ItemKind::Instruction);
  const std::string_view results = resultsOf(line);
  builder.inResults = true;
  builder.read(results);
  builder.inResults = false;
  line.remove_prefix(results.size());
  while (contains(line, "(tied-def ") && !contains(line, "INLINEASM") &&
         !contains(line, "STATEPOINT")) {
    builder.read(takeUntil(line, "(tied-def "));
    takeUntil(line, ")");
  }
  builder.read(line);
}

} // namespace

Piece& Code::copy(const Code& source, const Piece& piece) {
  const auto append = [&](Piece::Range range) {
    const auto begin = std::uint32_t(text.size());
    return Piece::Range{begin, std::uint32_t(text.append(source.in(range)).size())};
  };
  Piece& added = pieces.emplace_back(piece);
  added.name = append(piece.name);
  added.shape = append(piece.shape);
  added.operands.begin = operands.size();
  std::ranges::copy(source.operandsOf(piece), std::back_inserter(operands));
  added.operands.end = operands.size();
  return added;
}

std::uint64_t Code::meaning() const {
  tsl::robin_map<std::uint64_t, std::uint32_t> ordinals;
  auto hash = std::uint64_t(language) + 1;
  for (const Piece& piece : pieces) {
    hash = diff::mix(hash, piece.hash);
    std::span<const Operand> used = operandsOf(piece);
    if (piece.kind == ItemKind::Block) // The rest are predecessors, which follow from the branches.
      used = used.first(std::min<std::size_t>(language == Language::Mir ? 1 : 0, used.size()));
    for (const Operand& operand : used)
      hash = diff::mix(
          hash,
          operand.kind == Operand::Kind::Value
              ? operand.number
              : ordinals.try_emplace(diff::mix(0, operand.key()), ordinals.size()).first->second);
  }
  return hash;
}

Flow Code::flow() const {
  if (language != Language::Ir)
    return {};
  std::vector<const Piece*> blocks;
  tsl::robin_map<std::string_view, std::size_t> byName;
  tsl::robin_map<std::uint32_t, std::size_t> byNumber;
  for (const Piece& piece : pieces) {
    if (piece.kind != ItemKind::Block)
      continue;
    byName[trimFront(in(piece.name), "%")] = byNumber[piece.number] = blocks.size();
    blocks.push_back(&piece);
  }
  std::vector<std::vector<std::size_t>> successors(blocks.size());
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    for (const Operand operand : operandsOf(*blocks[index]))
      if (const auto from = byNumber.find(operand.number); from != byNumber.end())
        successors[from->second].push_back(index);
    std::string_view named = in(blocks[index]->shape);
    for (takeUntil(named, "%"); !named.empty(); takeUntil(named, "%"))
      if (const auto from = byName.find(nameAt(named)); from != byName.end())
        successors[from->second].push_back(index);
  }

  // A header is a block that a depth-first walk comes back to before it has left it.
  std::vector<bool> seen(blocks.size());
  std::vector<bool> isOnPath(blocks.size());
  std::vector<bool> isHeader(blocks.size());
  for (std::vector<std::size_t> path(blocks.empty() ? 0 : 1); !path.empty();) {
    const std::size_t block = path.back();
    seen[block] = true;
    isOnPath[block] = !successors[block].empty();
    if (!isOnPath[block]) {
      path.pop_back();
      continue;
    }
    const std::size_t next = successors[block].back();
    successors[block].pop_back();
    if (isOnPath[next])
      isHeader[next] = true;
    else if (!seen[next])
      path.push_back(next);
  }
  return {blocks.size(), std::size_t(std::count(isHeader.begin(), isHeader.end(), true))};
}

Code parseIr(std::string_view text) {
  Builder builder(Language::Ir, text.size());
  std::uint32_t arguments = 0;
  if (text.starts_with("define ") || text.starts_with("; Function Attrs")) {
    builder.open(ItemKind::Header);
    if (text.starts_with(';')) {
      builder.read(takeLine(text));
      builder.put('\n');
    }
    const std::string_view line = takeLine(text);
    builder.read(line);
    for (const std::string_view name : parametersOf(line)) {
      builder.open(ItemKind::Argument, name);
      arguments += builder.last().number == unnumbered ? 0 : 1;
    }
  }
  const bool isFunction = builder.isOpen();
  for (bool inBlock = false; !text.empty();) {
    const std::string_view line = takeLine(text);
    if (line == "}") {
      builder.open(ItemKind::Text);
      builder.put('}');
    } else if (line.starts_with(' ')) {
      if (!std::exchange(inBlock, true))
        builder.open(ItemKind::Block, isFunction ? std::to_string(arguments) : "");
      readInstruction(builder, line);
    } else if (!line.starts_with(';')) {
      readLabel(builder, line, !std::exchange(inBlock, true) && !contains(line, "; "));
    }
  }
  return builder.finish();
}

Code parseMir(std::string_view text) {
  Builder builder(Language::Mir, text.size());
  for (std::string_view lines = text; !lines.empty();)
    for (std::string_view results = resultsOf(takeLine(lines)); !results.empty();) {
      takeUntil(results, "%");
      if (const auto number = takeNumber(results))
        builder.defined.insert(*number);
    }
  builder.open(ItemKind::Header);
  builder.read(takeLine(text));
  while (!text.empty()) {
    std::string_view line = takeLine(text);
    if (std::string_view rest = line; dropFront(rest, "bb.")) {
      builder.open(ItemKind::Block);
      builder.read("\nbb.");
      builder.put(Operand::Kind::MachineBlock, takeNumber(rest).value_or(0));
      builder.read(rest);
    } else if (line.starts_with("# End ")) {
      builder.open(ItemKind::Text);
      builder.put('\n');
      builder.read(line);
    } else if (builder.last().kind == ItemKind::Header || !line.starts_with(' ') || line == "  }") {
      builder.put('\n');
      builder.read(line);
    } else if (line.starts_with("  successors:") || line.starts_with("  liveins:")) {
      builder.open(ItemKind::BlockInfo);
      builder.read(takeUntil(line, "; "));
    } else {
      readMachineInstruction(builder, line);
    }
  }
  return builder.finish();
}

Code parseGlobals(std::string_view text) {
  Builder builder(Language::Ir, 0);
  for (bool continued = false; !text.empty();) {
    const std::string_view line = takeLine(text);
    if (std::exchange(continued, line.starts_with(';')))
      builder.put('\n');
    else
      builder.open(ItemKind::Global);
    builder.read(line);
  }
  return builder.finish();
}

} // namespace irstep::import
