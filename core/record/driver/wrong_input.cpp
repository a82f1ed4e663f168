#include "core/record/driver/wrong_input.h"

#include "core/trace/container.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Regex.h>

namespace irstep::record {
namespace {

using namespace llvm;

struct Sign {
  /// Of the first line that is neither blank nor a comment.
  const char* pattern;
  std::string_view cause;
};

constexpr std::string_view patch =
    "this is a patch, not IR. Apply it, or keep one side and remove the + and - marks";

constexpr Sign signs[] = {
    {"^(diff -|Index: |From [0-9a-f]{40} |@@ -[0-9]|--- [^ :]*[./]|[+]|-[^-])", patch},
    {"^[0-9]+([^0-9]|$)", "the lines start with line numbers, as in a listing. Remove them"},
    {"^(```|~~~)", "the text starts with a Markdown fence. Keep only the lines inside it"},
    {"^[*]{3} IR Dump", "this is a log of IR dumps. Read it with 'irstep-cli import'"},
    {"^<(!|html)", "this is a web page. Save the raw file instead"},
    {"^(//|(int|void|static|typedef|struct|extern|template|namespace|using) )",
     "this is source code, not IR. Open it in the window, or compile it with 'clang -S "
     "-emit-llvm'"},
};

StringRef firstLineOfSubstance(StringRef text) {
  for (const StringRef whole : split(text, '\n'))
    if (const StringRef line = whole.trim();
        !line.empty() && !line.starts_with(";") && !line.starts_with("#"))
      return line.take_front(200);
  return {};
}

} // namespace

bool startsAsMir(StringRef text) {
  return firstLineOfSubstance(text).starts_with("---") && whatElseItIs(text).empty();
}

std::string_view whatElseItIs(StringRef text) {
  if (text.starts_with(trace::magic))
    return "this is a trace, not IR. Read it with 'irstep-cli steps', or open it in the window";
  if (text.take_front(16).contains('\0'))
    return "this is a binary file, and not bitcode. An object file or an archive must be unpacked, "
           "or compiled again with -emit-llvm";
  const StringRef line = firstLineOfSubstance(text);
  for (const Sign& sign : signs)
    if (Regex(sign.pattern).match(line))
      return sign.cause;
  return {};
}

std::string_view whyLineIsWrong(StringRef line) {
  return line.starts_with("+") || line.starts_with("- ") ? patch : std::string_view();
}

std::string whyBitcodeIsTooNew(StringRef bytes) {
  const std::string producer =
      expectedToOptional(getBitcodeProducerString({bytes, ""})).value_or("");
  StringRef version = producer;
  unsigned major = 0;
  if (!version.consume_front("LLVM") || version.consumeInteger(10, major) ||
      major <= LLVM_VERSION_MAJOR)
    return {};
  return fmt::format("this bitcode is from a newer LLVM ({}), and irstep has {}. Turn it into text "
                     "with that version's llvm-dis, or import a log of its passes",
                     producer.substr(4), LLVM_VERSION_STRING);
}

} // namespace irstep::record
