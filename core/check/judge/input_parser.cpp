#include "core/check/judge/input_text.h"
#include "core/check/model/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/xxhash.h>

#include <fmt/format.h>

namespace irstep::check {
namespace {

using llvm::Error;
using llvm::StringRef;

template <typename... Arguments>
Error failure(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return llvm::createStringError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// The first of `wanted` outside all brackets and quotes.
std::size_t findOutside(StringRef text, StringRef wanted) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    quoted ^= text[i] == '"';
    if (quoted)
      continue;
    if (depth == 0 && wanted.contains(text[i]))
      return i;
    depth += static_cast<int>(StringRef("[{<(").contains(text[i])) -
             static_cast<int>(StringRef("]}>)").contains(text[i]));
  }
  return StringRef::npos;
}

llvm::SmallVector<StringRef> splitOutside(StringRef text, StringRef separators) {
  llvm::SmallVector<StringRef> parts;
  while (!text.empty()) {
    const std::size_t end = findOutside(text, separators);
    if (const StringRef part = text.take_front(end).trim(); !part.empty())
      parts.push_back(part);
    text = end == StringRef::npos ? "" : text.drop_front(end + 1);
  }
  return parts;
}

/// The parts of a whole input, with any spaces around an equals sign kept inside them.
std::vector<std::string> itemsOf(StringRef text) {
  std::vector<std::string> items;
  for (const StringRef part : splitOutside(text, ", \t\r\n")) {
    if (!items.empty() && (items.back().ends_with('=') || part.starts_with('=')))
      items.back() += part;
    else
      items.push_back(part.str());
  }
  return items;
}

bool unwrap(StringRef& text, StringRef opening, StringRef closing) {
  if (text.size() < 2 || !text.starts_with(opening) || !text.ends_with(closing))
    return false;
  text = text.drop_front().drop_back();
  return true;
}

/// Takes a scalar type off the front of `text`.
llvm::Type* consumeType(StringRef& text, llvm::LLVMContext& context) {
  using llvm::Type;
  auto [word, rest] = text.split(' ');
  rest = rest.ltrim();
  unsigned number = 0;
  Type* type = nullptr;
  if (word == "ptr") {
    if (rest.consume_front("addrspace(") &&
        (rest.consumeInteger(10, number) || number >= 1 << 24 || !rest.consume_front(")")))
      return nullptr;
    type = llvm::PointerType::get(context, number);
  } else if (word.starts_with("i") && !word.drop_front().getAsInteger(10, number)) {
    type = number >= 1 && number <= 1 << 16 ? Type::getIntNTy(context, number) : nullptr;
  } else {
    type = llvm::StringSwitch<Type*>(word)
               .Case("half", Type::getHalfTy(context))
               .Case("bfloat", Type::getBFloatTy(context))
               .Case("float", Type::getFloatTy(context))
               .Case("double", Type::getDoubleTy(context))
               .Case("x86_fp80", Type::getX86_FP80Ty(context))
               .Case("fp128", Type::getFP128Ty(context))
               .Case("ppc_fp128", Type::getPPC_FP128Ty(context))
               .Default(nullptr);
  }
  if (type != nullptr)
    text = rest.ltrim();
  return type;
}

bool readOffset(StringRef text, std::int64_t& offset) {
  text = text.trim();
  text.consume_front("+");
  return !text.getAsInteger(0, offset) && offset >= Buffer::lowest && offset < Buffer::highest;
}

/// Takes the number of a work-item off the end of a name such as `%x@3`.
std::optional<unsigned> consumeItem(StringRef& name) {
  const auto [front, back] = name.rsplit('@');
  unsigned item = 0;
  if (front.empty() || back.getAsInteger(10, item) || item >= 1024)
    return std::nullopt;
  name = front;
  return item;
}

class Parser {
public:
  /// With no `draft`, the contents of buffers of unknown type are skipped.
  Parser(const Symbol& entry, Trial& trial, const Input* draft)
      : entry_(entry), function_(*entry.before->function), trial_(trial), draft_(draft) {}

  llvm::Expected<ParsedInput> parse(StringRef text) {
    unsigned position = 0;
    for (const std::string& item : itemsOf(text)) {
      const std::size_t equals = findOutside(item, "=");
      if (equals == StringRef::npos && position == function_.arg_size())
        return failure("there are more values than @{} has arguments", entry_.name);
      if (Error error = equals == StringRef::npos
                            ? argument(*function_.getArg(position++), item)
                            : named(StringRef(item).take_front(equals), item.substr(equals + 1)))
        return error;
    }
    if (const std::optional<LaunchRules>& rules = entry_.before->launches;
        rules && !rules->allows(rules->statedBy(parsed_.input)))
      return failure("@{} cannot be launched so: see its wave size and its attributes",
                     entry_.name);
    return std::move(parsed_);
  }

private:
  const llvm::DataLayout& layout() const { return trial_.symbols().layout(); }

  const llvm::Argument* argumentNamed(StringRef name) const {
    name.consume_front("%");
    unwrap(name, "\"", "\"");
    unsigned unnamed = 0;
    for (const llvm::Argument& argument : function_.args())
      if (argument.hasName() ? name == argument.getName() : name == std::to_string(unnamed++))
        return &argument;
    return nullptr;
  }

  Error named(StringRef name, StringRef text) {
    if (name == "others") {
      parsed_.seeded = true;
      if (text.getAsInteger(10, parsed_.input.seed))
        return failure("others takes a whole number, not '{}'", text.str());
      return Error::success();
    }
    const bool launched = entry_.before->launches.has_value();
    if (launched && (name == "items" || name == "lanes" || name == "group"))
      return launch(name, text);
    if (!name.consume_front("@")) {
      const std::optional<unsigned> item = launched ? consumeItem(name) : std::nullopt;
      if (const llvm::Argument* found = argumentNamed(name))
        return argument(*found, text, item);
      if (launched && name.starts_with("$"))
        return scalar(text, *llvm::Type::getInt32Ty(function_.getContext()),
                      {llvm::xxh3_64bits(name), item.value_or(0)});
      return failure("@{} has no argument '{}'", entry_.name, name.str());
    }
    const bool results = name.consume_back("()");
    unwrap(name, "\"", "\"");
    const Symbol* symbol = trial_.symbols().find(name);
    const Definition* definition = symbol != nullptr ? symbol->before.get() : nullptr;
    if (results) {
      llvm::Type* type = definition && definition->function && !definition->hasBody()
                             ? definition->function->getReturnType()
                             : nullptr;
      if (type == nullptr || !isModelled(*type) || laneCount(*type) != 1)
        return failure("@{} is not a declared function that returns one scalar", name.str());
      unwrap(text, "[", "]");
      Place place{Place::resultsOf(*symbol), 0};
      for (const StringRef part : splitOutside(text, ","))
        if (Error error = value(part, *type, place))
          return error;
      return Error::success();
    }
    if (definition == nullptr || definition->variable == nullptr || definition->alias ||
        (definition->variable->isConstant() && definition->variable->hasInitializer()))
      return failure("there is no global variable @{} that can be set", name.str());
    llvm::Type* element = definition->variable->getValueType();
    while (element->getNumContainedTypes() != 0)
      element = element->getContainedType(0);
    std::ignore = unwrap(text, "[", "]") || unwrap(text, "<", ">");
    return contents(text, symbol->key, element->isSingleValueType() ? element : nullptr, nullptr);
  }

  Error launch(StringRef name, StringRef text) {
    if (name == (isKernel(function_) ? "lanes" : "items"))
      return failure("a kernel takes items, and any other function lanes");
    llvm::Type* number = llvm::Type::getInt64Ty(function_.getContext());
    if (name == "lanes")
      return scalar(text, *number, {Place::launch, Place::activeLanes});
    Place place{Place::launch, name == "group" ? Place::groupIds : 0};
    const std::string all =
        text.starts_with("<") ? text.str()
                              : fmt::format("<{0}, {1}, {1}>", text.str(), name == "group" ? 0 : 1);
    return value(all, *llvm::FixedVectorType::get(number, 3), place);
  }

  Error argument(const llvm::Argument& argument, StringRef text,
                 std::optional<unsigned> item = {}) {
    if (item && isUniformArgument(function_, argument.getArgNo()))
      return failure("{} is the same for all work-items", nameOf(argument));
    if (!isModelled(*argument.getType()))
      return failure("the type of {} is not modelled", nameOf(argument));
    Place place = Place::ofArgument(argument.getArgNo());
    if (item)
      place = place.ofItem(*item);
    return value(text, *argument.getType(), place);
  }

  /// Moves `place` past the lanes of the value.
  Error value(StringRef text, llvm::Type& type, Place& place) {
    if (!type.isAggregateType() && !type.isVectorTy())
      return scalar(text, type, {place.owner, place.offset++});
    StringRef inner = text;
    if (!unwrap(inner, "<", ">") && !unwrap(inner, "[", "]") && !unwrap(inner, "{", "}")) {
      for (llvm::Type* lane : laneTypes(type))
        if (Error error = value(text, *lane, place))
          return error;
      return Error::success();
    }
    const auto parts = splitOutside(inner, ",");
    const std::uint64_t count = elementCount(type);
    if (parts.size() != count)
      return failure("'{}' has {} elements, not {}", text.str(), parts.size(), count);
    for (unsigned i = 0; i < count; ++i)
      if (Error error = value(parts[i], *type.getContainedType(type.isStructTy() ? i : 0), place))
        return error;
    return Error::success();
  }

  Error scalar(StringRef text, llvm::Type& type, Place place) {
    if (text == "_")
      return Error::success();
    Given given{.place = place, .type = &type, .bits = llvm::APInt(laneWidth(type, layout()), 0)};
    if (text == "poison" || text == "undef") {
      given.kind = text == "poison" ? Given::Kind::Poison : Given::Kind::Undef;
    } else if (type.isPointerTy()) {
      if (Error error = pointer(text, given))
        return error;
    } else {
      llvm::Expected<llvm::APInt> parsed = parseNumber(text, type);
      if (!parsed)
        return parsed.takeError();
      given.bits = std::move(*parsed);
    }
    parsed_.input.set(std::move(given));
    return Error::success();
  }

  Error pointer(StringRef text, Given& given) {
    if (text == "null" || text == "0" || text == "zeroinitializer")
      return Error::success();
    given.kind = Given::Kind::Buffer;
    const std::uint64_t owner = given.place.pointee();
    if (StringRef inner = text; unwrap(inner, "[", "]"))
      return contents(inner, owner, nullptr, &given);
    if (StringRef inner = text; unwrap(inner, "\"", "\"")) {
      llvm::Type* byte = llvm::Type::getInt8Ty(function_.getContext());
      for (std::size_t i = 0; i <= inner.size(); ++i)
        parsed_.input.set({.place = {owner, static_cast<std::int64_t>(i)},
                           .type = byte,
                           .bits = llvm::APInt(8, i < inner.size() ? inner.bytes_begin()[i] : 0)});
      return Error::success();
    }
    given.kind = Given::Kind::Alias;
    // The offset of a sibling may itself be negative.
    const std::size_t end =
        text.find_first_of("+-", text.starts_with("&") ? 2 : text.rfind('"') + 1);
    StringRef base = text.take_front(end);
    bool known = end >= text.size() || readOffset(text.drop_front(end), given.distance);
    const std::optional<unsigned> item = consumeItem(base);
    if (base.consume_front("@")) {
      unwrap(base, "\"", "\"");
      const Symbol* global = trial_.symbols().find(base);
      given.kind = Given::Kind::Global;
      given.sibling = global != nullptr ? global->key : 0;
      known = known && global != nullptr;
    } else if (const llvm::Argument* other = argumentNamed(base);
               other != nullptr && other->getType()->isPointerTy() &&
               given.place.owner == Place::arguments) {
      const Place sibling = Place::ofArgument(other->getArgNo());
      given.sibling = (item ? sibling.ofItem(*item) : sibling).offset;
    } else {
      known = known && base.consume_front("&") && !base.getAsInteger(10, given.sibling);
    }
    if (!known)
      return failure("'{}' is not a pointer: write null, a buffer such as [1, 2], another "
                     "argument such as p+4, or a global such as @g",
                     text.str());
    return Error::success();
  }

  llvm::Type* guessElement(std::uint64_t owner, StringRef text) {
    Input input = *draft_;
    for (input.seed = 1; input.seed < 24; ++input.seed) {
      trial_.explore(entry_, input, 100'000);
      if (const std::uint32_t buffer = trial_.world().bufferOf(owner))
        if (llvm::Type* element = trial_.world().buffer(buffer).element)
          return element;
    }
    llvm::LLVMContext& context = function_.getContext();
    return text.contains('.') ? llvm::Type::getDoubleTy(context) : llvm::Type::getInt8Ty(context);
  }

  Error contents(StringRef text, std::uint64_t owner, llvm::Type* element, Given* pointer) {
    std::int64_t offset = 0;
    for (StringRef part : splitOutside(text, ",")) {
      if (pointer != nullptr && part.consume_front("align ")) {
        if (!readOffset(part, pointer->distance) || !llvm::isPowerOf2_64(pointer->distance) ||
            pointer->distance > 2048)
          return failure("align takes a power of two up to 2048, not '{}'", part.str());
        continue;
      }
      if (const std::size_t colon = findOutside(part, ":"); colon != StringRef::npos) {
        if (!readOffset(part.take_front(colon), offset))
          return failure("'{}' is not an offset from {} to {}", part.take_front(colon).str(),
                         Buffer::lowest, Buffer::highest - 1);
        part = part.drop_front(colon + 1).ltrim();
      }
      if (llvm::Type* stated = consumeType(part, function_.getContext()))
        element = stated;
      if (element == nullptr && draft_ == nullptr)
        return Error::success();
      if (element == nullptr)
        element = guessElement(owner, text);
      if (Error error = scalar(part, *element, {owner, offset}))
        return error;
      offset += allocSize(*element, layout());
      if (offset > Buffer::highest)
        return failure("a buffer holds at most {} bytes", Buffer::highest);
    }
    return Error::success();
  }

  const Symbol& entry_;
  const llvm::Function& function_;
  Trial& trial_;
  const Input* draft_;
  ParsedInput parsed_;
};

} // namespace

llvm::Expected<ParsedInput> parseInput(StringRef text, const Symbol& entry, Trial& trial) {
  if (text.count('[') >= firstSymbolProvenance)
    return failure("an input holds at most {} buffers", firstSymbolProvenance - 1);
  llvm::Expected<ParsedInput> draft = Parser(entry, trial, nullptr).parse(text);
  if (!draft)
    return draft;
  return Parser(entry, trial, &draft->input).parse(text);
}

ParsedInput parseHint(StringRef text, const Symbol& entry, Trial& trial) {
  std::vector<std::string> items = itemsOf(text);
  std::erase_if(items, [&](const std::string& item) {
    return !llvm::expectedToOptional(Parser(entry, trial, nullptr).parse(item));
  });
  return llvm::expectedToOptional(parseInput(llvm::join(items, " "), entry, trial))
      .value_or(ParsedInput());
}

} // namespace irstep::check
