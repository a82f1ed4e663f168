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
  if (format == Bitcode || !(bytes.consume_front("\xEF\xBB\xBF") || bytes.contains("\r\n")))
    return std::move(*file);
  return MemoryBuffer::getMemBufferCopy(join(split(bytes, "\r\n"), "\n"),
                                        (*file)->getBufferIdentifier());
}

} // namespace irstep::record
