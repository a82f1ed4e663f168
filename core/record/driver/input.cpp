#include "core/record/driver/input.h"

#include "core/record/clean_text.h"
#include "core/record/driver/wrong_input.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/WithColor.h>

namespace irstep::record {

using namespace llvm;

std::unique_ptr<MemoryBuffer> readInput(StringRef path, bool isMir, Recorder* recorder,
                                        SMDiagnostic& problem) {
  const auto refuse = [&](StringRef cause) {
    problem = SMDiagnostic(path, SourceMgr::DK_Error, cause);
    return nullptr;
  };
  const std::string tooLarge =
      fmt::format("the input is larger than the limit of {} MB for a recording", maxInputMegabytes);
  std::uint64_t size = 0;
  if (recorder && !sys::fs::file_size(path, size) && size > maxInputMegabytes << 20)
    return refuse(tooLarge);
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return refuse("Could not open input file: " + file.getError().message());
  const StringRef bytes = (*file)->getBuffer();
  if (recorder && bytes.size() > maxInputMegabytes << 20)
    return refuse(tooLarge);

  StringRef text = bytes;
  text.consume_front("\xEF\xBB\xBF");
  using enum trace::InputFormat;
  const auto format = identify_magic(bytes) == file_magic::bitcode ? Bitcode
                      : isMir || startsAsMir(text)                 ? Mir
                                                                   : Ir;
  if (recorder)
    recorder->recordInput({path.str(), format, bytes});
  if (format == Bitcode)
    return std::move(*file);
  if (const std::string_view cause = whatElseItIs(text); !cause.empty())
    return refuse(cause);
  // The stock tools take it for a module with nothing in it, so it is no error.
  if ((recorder || path != "-") && text.trim().empty())
    WithColor::warning(errs(), "irstep-cli") << "the input is empty\n";
  // LLVM's YAML parser does not take a last `...` without a line end.
  const bool lacksLineEnd = format == Mir && !text.ends_with('\n');
  if (text.size() == bytes.size() && !lacksLineEnd && !text.contains("\r\n"))
    return std::move(*file);
  return MemoryBuffer::getMemBufferCopy(cleanText(bytes) + (lacksLineEnd ? "\n" : ""),
                                        (*file)->getBufferIdentifier());
}

std::unique_ptr<Module> parseModule(const MemoryBuffer& bytes, SMDiagnostic& problem,
                                    LLVMContext& context, ParserCallbacks callbacks,
                                    AsmParserContext* positions) {
  std::unique_ptr<Module> module =
      parseIR(bytes, problem, context, std::move(callbacks), positions);
  if (module)
    return module;
  std::string cause = whyBitcodeIsTooNew(bytes.getBuffer());
  if (startsAsMir(bytes.getBuffer()))
    cause = "this is MIR, not IR. Run llc on it, with -run-pass";
  else if (cause.empty())
    cause = whyLineIsWrong(problem.getLineContents());
  if (!cause.empty())
    problem = SMDiagnostic(bytes.getBufferIdentifier(), SourceMgr::DK_Error, cause);
  return nullptr;
}

} // namespace irstep::record
