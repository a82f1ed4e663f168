#pragma once

#include <llvm/ADT/StringExtras.h>

namespace irstep::record {

/// The text without its byte order mark and the CR of each CRLF.
inline std::string cleanText(llvm::StringRef bytes) {
  bytes.consume_front("\xEF\xBB\xBF");
  return llvm::join(llvm::split(bytes, "\r\n"), "\n");
}

} // namespace irstep::record
