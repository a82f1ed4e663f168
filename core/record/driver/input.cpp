#include "core/record/driver/input.h"

#include <llvm/BinaryFormat/Magic.h>

namespace irstep::record {

using namespace llvm;

std::unique_ptr<MemoryBuffer> readInput(StringRef path, bool isMir, Recorder* recorder,
                                        SMDiagnostic& problem) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFileOrSTDIN(path);
  if (!file) {
    problem = SMDiagnostic(path, SourceMgr::DK_Error,
                           "Could not open input file: " + file.getError().message());
    return nullptr;
  }
  StringRef bytes = (*file)->getBuffer();
  using enum trace::InputFormat;
  const auto format = identify_magic(bytes) == file_magic::bitcode ? Bitcode : isMir ? Mir : Ir;
  if (recorder)
    recorder->recordInput({path.str(), format, bytes});
  if (format == Bitcode)
    return std::move(*file);
  bytes.consume_front("\xEF\xBB\xBF");
  std::string text = join(split(bytes, "\r\n"), "\n");
  if (format == Mir && !text.ends_with('\n'))
    text += '\n'; // LLVM's YAML parser does not take a last `...` without it.
  return MemoryBuffer::getMemBufferCopy(text, (*file)->getBufferIdentifier());
}

} // namespace irstep::record
