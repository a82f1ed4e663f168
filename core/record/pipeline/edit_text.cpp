#include "core/record/pipeline/edit_text.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/TypeFinder.h>
#include <llvm/Support/SourceMgr.h>

#include <set>

namespace irstep::record {
namespace {

using namespace llvm;

struct Token {
  lltok::Kind kind = lltok::Eof;
  std::size_t offset = 0;
  std::string name;
  unsigned number = 0;
};

std::vector<Token> tokenize(const std::string& text, LLVMContext& context) {
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(text), {});
  SMDiagnostic ignored; // The parser meets the same fault, and reports it.
  LLLexer lexer(text, sources, ignored, context);
  std::vector<Token> tokens;
  while (lexer.Lex() != lltok::Eof && lexer.getKind() != lltok::Error) {
    Token token{lexer.getKind(), std::size_t(lexer.getLoc().getPointer() - text.data())};
    if (token.kind == lltok::APSInt)
      token.number = lexer.getAPSIntVal().getLimitedValue(~0U - 2);
    else if (is_contained({lltok::AttrGrpID, lltok::GlobalID, lltok::LocalVarID}, token.kind))
      token.number = lexer.getUIntVal();
    else if (is_contained({lltok::GlobalVar, lltok::LocalVar, lltok::ComdatVar}, token.kind))
      token.name = lexer.getStrVal();
    tokens.push_back(std::move(token));
  }
  return tokens;
}

class Reader {
public:
  Reader(const trace::Edit& edit, Recorder& recorder)
      : edit_(edit), live_(recorder.module()), numbering_(recorder.numbering()), text_(edit.text),
        tokens_(tokenize(edit.text, live_.getContext())) {}

  Expected<EditText> read() {
    result_.module = std::make_unique<Module>(edit_.path, live_.getContext());
    result_.module->setDataLayout(live_.getDataLayout());
    result_.module->setTargetTriple(live_.getTargetTriple());
    result_.isWholeModule = any_of(tokens_, [&](const Token& token) {
      return is_contained({lltok::kw_source_filename, lltok::kw_triple, lltok::kw_datalayout},
                          token.kind);
    });
    shareGlobals();
    shareMetadata();
    if (Error error = shareTypes())
      return error;
    if (Error error = shareAttributes())
      return error;
    if (Error error = parse())
      return error;
    pairGlobals();
    return std::move(result_);
  }

private:
  [[nodiscard]] lltok::Kind kindAt(std::size_t index) const {
    return index < tokens_.size() ? tokens_[index].kind : lltok::Eof;
  }
  [[nodiscard]] StringRef restOfLine(const Token& token) const {
    return StringRef(edit_.text).substr(token.offset).split('\n').first;
  }
  [[nodiscard]] TextPlace placeOf(const Token& token) const {
    const StringRef before = StringRef(edit_.text).take_front(token.offset);
    return {unsigned(before.count('\n')) + 1, unsigned(before.size() - before.rfind('\n'))};
  }
  /// Keeps every other line and column where it is.
  void blankOutLine(const Token& token) {
    const std::size_t size = restOfLine(token).size();
    text_.replace(token.offset, size, size, ' ');
  }

  void shareGlobals() {
    StringSet<> defined;
    StringSet<> comdats;
    bool definesNumbered = false;
    bool inHeader = false;
    for (const auto& [index, token] : enumerate(tokens_)) {
      inHeader |= token.kind == lltok::kw_define || token.kind == lltok::kw_declare;
      const bool assigned = kindAt(index + 1) == lltok::equal;
      if (token.kind == lltok::ComdatVar && assigned)
        comdats.insert(token.name);
      if ((token.kind != lltok::GlobalVar && token.kind != lltok::GlobalID) ||
          (!std::exchange(inHeader, false) && !assigned))
        continue;
      defined.insert(token.name);
      definesNumbered |= token.kind == lltok::GlobalID;
    }
    for (const auto& comdat : live_.getComdatSymbolTable())
      if (!comdats.contains(comdat.getKey()))
        result_.module->getOrInsertComdat(comdat.getKey())
            ->setSelectionKind(comdat.getValue().getSelectionKind());
    for (const Token& token : tokens_)
      if (token.kind == lltok::GlobalVar && defined.insert(token.name).second)
        if (const GlobalValue* original = live_.getNamedValue(token.name))
          addStandIn(*original);
    unnamed_ = unnamedGlobalsOf(live_);
    if (!definesNumbered)
      for (const auto& [number, global] : enumerate(unnamed_))
        slots_.GlobalValues.add(number, global);
  }

  void addStandIn(const GlobalValue& original) {
    Module& module = *result_.module;
    const auto linkage = GlobalValue::ExternalLinkage;
    if (const auto* function = dyn_cast<Function>(&original))
      Function::Create(function->getFunctionType(), linkage, original.getAddressSpace(),
                       original.getName(), &module);
    else
      module.insertGlobalVariable(new GlobalVariable(
          Type::getInt8Ty(module.getContext()), false, linkage, nullptr, original.getName(),
          GlobalValue::NotThreadLocal, original.getAddressSpace()));
    standInNames_.push_back(original.getName());
  }

  /// A node that the text defines just as the trace does stays the live one, since a copy of a
  /// distinct node, such as an alias scope, would mean something else.
  void shareMetadata() {
    DenseMap<unsigned, MDNode*> shared = numberedNodes(numbering_);
    std::map<unsigned, const Token*> definitions;
    DenseMap<unsigned, SmallVector<unsigned, 2>> users;
    SmallVector<unsigned> redefined;
    std::set<unsigned> mentioned;
    std::size_t definitionEnd = 0;
    unsigned defining = 0;
    for (const auto& [index, token] : enumerate(tokens_)) {
      if (token.kind != lltok::exclaim || kindAt(index + 1) != lltok::APSInt)
        continue;
      const unsigned number = tokens_[index + 1].number;
      mentioned.insert(number);
      if (kindAt(index + 2) == lltok::equal) {
        defining = number;
        definitions[number] = &token;
        definitionEnd = token.offset + restOfLine(token).size();
        const MDNode* node = shared.lookup(number);
        const StringRef line = restOfLine(token).rtrim();
        // Only the trace's own text has the further numbers of nodes that have changed.
        const bool isAsStored = !result_.isWholeModule && numbering_.wasDefinedAs(number, line);
        if (!node || (!isAsStored && numbering_.definitionOf(*node) != line))
          redefined.push_back(number);
      } else if (token.offset < definitionEnd) {
        users[number].push_back(defining);
      }
    }
    while (!redefined.empty())
      if (const unsigned number = redefined.pop_back_val(); definitions.erase(number) != 0) {
        shared.erase(number);
        append_range(redefined, users[number]);
      }
    for (const auto& [number, token] : definitions)
      blankOutLine(*token);
    for (const unsigned number : mentioned)
      if (MDNode* node = shared.lookup(number))
        slots_.MetadataNodes[number].reset(node);
  }

  Error shareTypes() {
    // A whole module has LLVM's numbers, as `--stop-at` writes it. Other text has the trace's.
    TypeFinder types;
    if (result_.isWholeModule)
      types.run(live_, false);
    for (StructType* type : result_.isWholeModule
                                ? ArrayRef(std::to_address(types.begin()), types.size())
                                : numbering_.unnamedTypes().getArrayRef())
      if (!type->isLiteral() && !type->hasName())
        slots_.Types.emplace(slots_.Types.size(), type);
    for (const Token& token : tokens_)
      if (token.kind == lltok::LocalVar)
        if (StructType* type = StructType::getTypeByName(live_.getContext(), token.name))
          slots_.NamedTypes[token.name] = type;
    for (const auto& [index, token] : enumerate(tokens_)) {
      if (kindAt(index + 1) != lltok::equal || kindAt(index + 2) != lltok::kw_type ||
          kindAt(index + 3) == lltok::Eof)
        continue;
      const bool isNumbered = token.kind == lltok::LocalVarID && token.number < slots_.Types.size();
      auto* known = cast_or_null<StructType>(isNumbered ? slots_.Types[token.number]
                                                        : slots_.NamedTypes.lookup(token.name));
      if (!known)
        continue;
      SMDiagnostic ignored;
      const std::string body = restOfLine(tokens_[index + 3]).split(';').first.rtrim().str();
      auto* written = dyn_cast_or_null<StructType>(parseType(body, ignored, live_, &slots_));
      if (known->isOpaque() ? body != "opaque" : !written || !known->isLayoutIdentical(written))
        return editError(edit_, "a type cannot change during a run. Give the new one another name",
                         placeOf(token));
      blankOutLine(token);
    }
    return Error::success();
  }

  /// LLVM's parser takes a group that is not defined for an empty one.
  Error shareAttributes() {
    std::set<unsigned> defined;
    for (const auto& [index, token] : enumerate(tokens_))
      if (token.kind == lltok::AttrGrpID && kindAt(index + 1) == lltok::equal)
        defined.insert(token.number);
    for (const Token& token : tokens_) {
      if (token.kind != lltok::AttrGrpID || !defined.insert(token.number).second)
        continue;
      const auto& groups = numbering_.groups();
      const auto group =
          find_if(groups, [&](const auto& each) { return each.second == token.number; });
      const std::string key = "#" + std::to_string(token.number);
      if (group == groups.end())
        return editError(edit_, "use of undefined attribute group '" + key + "'", placeOf(token));
      prelude_ += " attributes " + key + " = { " + group->first.getAsString(true) + " }";
    }
    return Error::success();
  }

  Error parse() {
    // The parser takes known types and metadata only to parse a type, and keeps them afterwards.
    // It has looked at the second word by then, and a module starts with the one after that.
    const std::string source = "i8 i8" + prelude_ + "\n" + text_;
    SourceMgr sources;
    sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(source), {});
    SMDiagnostic problem;
    AsmParserContext positions;
    LLParser parser(source, sources, problem, result_.module.get(), nullptr, live_.getContext(),
                    &slots_, &positions);
    Type* type = nullptr;
    unsigned read = 0;
    if (parser.parseTypeAtBeginning(type, read, &slots_) || parser.Run(/*UpgradeDebugInfo=*/false))
      return editError(
          edit_, problem.getMessage(),
          {unsigned(std::max(problem.getLineNo() - 1, 0)), unsigned(problem.getColumnNo() + 1)});
    // These lines count from 0, which makes up for the first.
    const auto note = [&](const Value& value, const std::optional<FileLocRange>& range) {
      if (range)
        result_.places[&value] = {range->Start.Line, range->Start.Col + 1};
    };
    for (const Function& function : *result_.module) {
      note(function, positions.getFunctionLocation(&function));
      for (const Instruction& instruction : instructions(function))
        note(instruction, positions.getInstructionLocation(&instruction));
    }
    if (result_.module->getDataLayout() != live_.getDataLayout() ||
        result_.module->getTargetTriple() != live_.getTargetTriple())
      return editError(
          edit_, "the target and the data layout cannot change during a run. They are \"" +
                     live_.getTargetTriple().str() + "\" and \"" + live_.getDataLayoutStr() + "\"");
    return Error::success();
  }

  void pairGlobals() {
    for (const GlobalValue& global : result_.module->global_values())
      if (global.hasName())
        result_.originals[&global] = live_.getNamedValue(global.getName());
    for (const auto& [number, original] : enumerate(unnamed_))
      if (const GlobalValue* global = slots_.GlobalValues.get(number))
        result_.originals[global] = original;
    for (const StringRef name : standInNames_)
      result_.standIns.insert(result_.module->getNamedValue(name));
  }

  const trace::Edit& edit_;
  Module& live_;
  Numbering& numbering_;
  std::string prelude_;
  std::string text_;
  std::vector<Token> tokens_;
  SlotMapping slots_;
  std::vector<GlobalValue*> unnamed_;
  std::vector<StringRef> standInNames_;
  EditText result_;
};

} // namespace

DenseMap<unsigned, MDNode*> numberedNodes(Numbering& numbering) {
  ModuleSlotTracker::MachineMDNodeListType list;
  numbering.slots().collectMDNodes(list, 0, ~0U);
  DenseMap<unsigned, MDNode*> nodes;
  for (const auto& [number, node] : list)
    nodes[number] = const_cast<MDNode*>(node);
  for (const auto& [first, latest] : numbering.latestNumbers())
    nodes[latest] = nodes.lookup(first);
  return nodes;
}

std::vector<GlobalValue*> unnamedGlobalsOf(Module& module) {
  std::vector<GlobalValue*> unnamed;
  for (GlobalValue& global :
       concat<GlobalValue>(module.globals(), module.aliases(), module.ifuncs(), module.functions()))
    if (!global.hasName())
      unnamed.push_back(&global);
  return unnamed;
}

Expected<EditText> parseEdit(const trace::Edit& edit, Recorder& recorder) {
  return Reader(edit, recorder).read();
}

} // namespace irstep::record
