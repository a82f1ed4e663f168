// Reads rule files. docs/bank-rules.md describes the format.

#include "passes/regbank_legalize/row.h"

#include "passes/regbank_legalize/lowerings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <fmt/format.h>

namespace irstep::passes::regbank_legalize {
namespace {

using namespace llvm;
using Bank = Place::Bank;
using Via = Place::Via;

constexpr Place knownPlaces[] = {
    {"any"},
    {"sgpr", Bank::Sgpr},
    {"vgpr", Bank::Vgpr},
    {"agpr", Bank::Agpr},
    {"vcc", Bank::Vcc},
    {"sgpr.trunc", Bank::Sgpr, Via::Trunc},
    {"sgpr.anyext", Bank::Sgpr, Via::AnyExt},
    {"sgpr.zext", Bank::Sgpr, Via::ZExt},
    {"sgpr.sext", Bank::Sgpr, Via::SExt},
    {"sgpr.bool", Bank::Sgpr, Via::Bool},
    {"sgpr.first", Bank::Sgpr, Via::FirstLane},
    {"sgpr.waterfall", Bank::Sgpr, Via::Waterfall},
    {"vgpr.anyext", Bank::Vgpr, Via::AnyExt},
    {"vgpr.zext", Bank::Vgpr, Via::ZExt},
    {"vgpr.sext", Bank::Vgpr, Via::SExt},
};

constexpr std::pair<std::string_view, std::string_view> builtInFiles[] = {
#include "bank_rules_generated.h"
};

/// What the back end calls things. Rule files are read before there is any function to ask.
struct Vocabulary {
  Vocabulary() {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    const Triple triple("amdgcn--");
    std::string error;
    const Target* target = TargetRegistry::lookupTarget(triple, error);
    const std::unique_ptr<MCInstrInfo> instructions(target->createMCInstrInfo());
    for (unsigned opcode = 0; opcode < instructions->getNumOpcodes(); ++opcode)
      if (instructions->get(opcode).isPreISelOpcode())
        operations.emplace_back(instructions->getName(opcode), opcode);
    for (Intrinsic::ID id = 1; id < Intrinsic::num_intrinsics; ++id)
      if (const StringRef name = Intrinsic::getBaseName(id);
          !Intrinsic::isTargetIntrinsic(id) || name.starts_with("llvm.amdgcn."))
        operations.emplace_back(name, id | intrinsicBit);
    features = std::unique_ptr<MCSubtargetInfo>(target->createMCSubtargetInfo(triple, "", ""))
                   ->getAllProcessorFeatures();
  }

  std::vector<std::pair<StringRef, Operation>> operations;
  ArrayRef<SubtargetFeatureKV> features;
};

const Vocabulary& vocabulary() {
  static const Vocabulary words;
  return words;
}

template <typename Table>
std::string namesIn(const Table& table) {
  return join(map_range(table, [](const auto& entry) { return StringRef(entry.name); }), ", ");
}

Error readList(StringRef text, function_ref<Error(StringRef)> readElement) {
  if (text.trim().empty())
    return Error::success();
  for (const StringRef element : split(text, ','))
    if (Error error = readElement(element.trim()))
      return error;
  return Error::success();
}

/// Splits at a keyword that stands as a word by itself.
std::pair<StringRef, std::optional<StringRef>> splitAt(StringRef text, StringRef keyword) {
  for (auto token = getToken(text); !token.first.empty(); token = getToken(token.second))
    if (token.first == keyword)
      return {text.take_front(token.first.data() - text.data()), token.second.trim()};
  return {text, std::nullopt};
}

Error readOperations(StringRef name, std::vector<Operation>& operations) {
  StringRef stem = name;
  const bool isPrefix = stem.consume_back("*");
  const std::size_t before = operations.size();
  for (const auto& [known, operation] : vocabulary().operations)
    if (isPrefix ? known.starts_with(stem) : known == stem)
      operations.push_back(operation);
  if (operations.size() == before)
    return createStringError("'" + name + "' is no generic opcode or intrinsic; write one like " +
                             "G_ADD or llvm.amdgcn.rcp, without a type suffix");
  return Error::success();
}

std::optional<TypePattern> readType(StringRef text) {
  using Kind = TypePattern::Kind;
  if (text == "any" || text == "wide")
    return TypePattern{text == "any" ? Kind::Any : Kind::Wide};
  std::uint16_t count = 0;
  if (text.consume_front("v") && (text.consumeInteger(10, count) || count < 2))
    return std::nullopt;
  std::uint16_t number = 0;
  if (text.empty() || text.drop_front().getAsInteger(10, number))
    return std::nullopt;
  if (text.front() == 's' && number > 0)
    return TypePattern{Kind::Exact, count ? LLT::fixed_vector(count, number) : LLT::scalar(number)};
  if (count == 0 && (text.front() == 'p' || (text.front() == 'b' && number > 0)))
    return TypePattern{text.front() == 'p' ? Kind::PointerTo : Kind::OfSize, LLT(), number};
  return std::nullopt;
}

Error readRegister(StringRef text, Row& row) {
  RegisterPattern& pattern = row.registers.emplace_back();
  if (const auto [word, rest] = getToken(text); word == "uniform" || word == "divergent") {
    pattern.uniform = word == "uniform";
    text = rest.empty() ? "any" : rest.trim();
  }
  for (const StringRef name : split(text, '|')) {
    const std::optional<TypePattern> type = readType(name.trim());
    if (!type)
      return createStringError("'" + name.trim() + "' is no type; write one like s32, p1, v2s16, " +
                               "b64 (any 64 bits), wide or any");
    pattern.types.push_back(*type);
    pattern.typesText += (pattern.typesText.empty() ? "" : " or ") + name.trim().str();
  }
  return Error::success();
}

Error readCondition(StringRef text, Row& row) {
  if (text.starts_with("+") || text.starts_with("-")) {
    for (const SubtargetFeatureKV& feature : vocabulary().features)
      if (text.drop_front() == feature.Key) {
        row.conditions.push_back({nullptr, feature.Key, feature.Value, text.front() == '+'});
        return Error::success();
      }
    return createStringError("'" + text.drop_front() +
                             "' is no feature; 'llc -mtriple=amdgcn -mattr=help' lists them");
  }
  const bool wanted = !text.consume_front("!");
  const auto property = std::ranges::find(properties(), std::string_view(text), &Property::name);
  if (property == properties().end())
    return createStringError("'" + text + "' is no condition; there are +FEATURE, -FEATURE, " +
                             namesIn(properties()));
  row.conditions.push_back({.property = &*property, .wanted = wanted});
  return Error::success();
}

Error readPlaces(StringRef list, bool ofResults, Places& places) {
  return readList(list, [&](StringRef text) -> Error {
    if (text.consume_back("...") && std::exchange(places.repeated, places.list.size()))
      return createStringError("only one bank on each side of '=' can end in '...'");
    const Place* place = std::ranges::find(knownPlaces, std::string_view(text), &Place::name);
    if (place == std::end(knownPlaces))
      return createStringError("'" + text + "' is no bank; there are " + namesIn(knownPlaces));
    if (place->via != Via::Plain && ofResults != (place->via == Via::Trunc))
      return createStringError("'" + text + "' cannot be the bank of " +
                               (ofResults ? "a result" : "an operand"));
    places.list.push_back(*place);
    return Error::success();
  });
}

Error readAction(StringRef text, Row& row) {
  const auto [banks, lowering] = splitAt(text, "then");
  if (!banks.contains('='))
    return createStringError("'=' must stand between the banks of the results and the operands");
  if (Error error = readPlaces(banks.split('=').first, true, row.results))
    return error;
  if (Error error = readPlaces(banks.split('=').second, false, row.operands))
    return error;
  if (any_of(row.operands.list, [](const Place& place) { return place.via == Via::Waterfall; }) &&
      any_of(row.results.list, [](const Place& place) { return place.bank != Bank::Vgpr; }))
    return createStringError("each turn of a waterfall loop computes the result for some lanes, "
                             "so its bank must be vgpr");
  if (!lowering)
    return Error::success();
  const auto found = std::ranges::find(lowerings(), std::string_view(*lowering), &Lowering::name);
  if (found == lowerings().end())
    return createStringError("'" + *lowering + "' is no lowering; there are " +
                             namesIn(lowerings()));
  row.lowering = &*found;
  return Error::success();
}

Error readRow(StringRef text, Row& row) {
  if (!text.contains("->"))
    return createStringError("a row needs '->' before its banks, as in "
                             "'G_ADD: divergent s32 -> vgpr = vgpr, vgpr'");
  const auto [test, action] = text.split("->");
  const auto [registers, conditions] = splitAt(test, "if");
  if (conditions && conditions->empty())
    return createStringError("'if' needs a condition");
  if (Error error = readList(registers, [&](StringRef each) { return readRegister(each, row); }))
    return error;
  if (Error error = readList(conditions.value_or(""),
                             [&](StringRef each) { return readCondition(each, row); }))
    return error;
  return readAction(action, row);
}

/// The opcodes that the rows below are for.
struct Heading {
  /// Takes the part of a line that is a heading, and leaves the rest.
  Error read(StringRef& line) {
    const bool closes = line.contains(':');
    if (!closes && (!line.ends_with(",") || line.contains("->")))
      return isOpen ? createStringError("a list of opcodes must end in ':'") : Error::success();
    if (!isOpen && !operations.empty() && !hasRows)
      return createStringError("the opcodes above this line have no row");
    if (!isOpen)
      operations.clear();
    isOpen = !closes;
    hasRows = false;
    const StringRef names = closes ? line.split(':').first : line.drop_back();
    line = line.split(':').second.trim();
    return readList(names, [&](StringRef name) { return readOperations(name, operations); });
  }

  std::vector<Operation> operations;
  bool isOpen = false;
  bool hasRows = false;
};

} // namespace

bool TypePattern::matches(LLT type) const {
  switch (kind) {
  case Kind::Any:
    return true;
  case Kind::Wide:
    return type.getSizeInBits() > 1;
  case Kind::Exact:
    return type == exact;
  case Kind::OfSize:
    return type.getSizeInBits() == number;
  case Kind::PointerTo:
    return type.isPointer() && type.getAddressSpace() == number;
  }
  return false;
}

const Place& Places::at(std::size_t index, std::size_t count) const {
  if (!repeated || index < *repeated)
    return list[index];
  const std::size_t fromEnd = count - index;
  return fromEnd < list.size() - *repeated ? list[list.size() - fromEnd] : list[*repeated];
}

const RowTable& RowTable::builtIn() {
  static const auto table = [] {
    auto all = std::make_unique<RowTable>();
    for (const auto& [name, text] : builtInFiles)
      if (Error error = all->read(name, text))
        reportFatalInternalError(std::move(error));
    return all;
  }();
  return *table;
}

Error RowTable::read(StringRef fileName, StringRef text) {
  Heading heading;
  std::string location;
  const auto readLine = [&](StringRef line) -> Error {
    if (Error error = heading.read(line); error || line.empty())
      return error;
    if (heading.operations.empty())
      return createStringError("a row must follow opcodes and a colon, as in "
                               "'G_ADD: divergent s32 -> vgpr = vgpr, vgpr'");
    heading.hasRows = true;
    Row& row = rows_.emplace_back(Row{location, line.str()});
    if (Error error = readRow(line, row))
      return error;
    for (const Operation operation : heading.operations)
      if (auto& rows = byOperation_[operation]; rows.empty() || rows.back() != &row)
        rows.push_back(&row);
    return Error::success();
  };
  unsigned number = 0;
  for (const StringRef whole : split(text, '\n')) {
    ++number;
    const StringRef line = whole.split('#').first.trim();
    if (line.empty())
      continue;
    location = fmt::format("{}:{}", fileName.str(), number);
    if (Error error = readLine(line))
      return createStringError(location + ": " + toString(std::move(error)));
  }
  if (!heading.operations.empty() && !heading.hasRows)
    return createStringError(location + ": these opcodes have no row");
  return Error::success();
}

ArrayRef<const Row*> RowTable::rowsFor(Operation operation) const {
  const auto found = byOperation_.find(operation);
  return found == byOperation_.end() ? ArrayRef<const Row*>() : found->second;
}

} // namespace irstep::passes::regbank_legalize
