#pragma once

#include "core/text/language.h"

#include <string_view>
#include <vector>

namespace irstep::ui {

enum class Token : char {
  Plain,
  Keyword,
  Opcode,
  Type,
  Local,
  Global,
  Number,
  String,
  Label,
  Metadata,
  Comment,
};

/// The token of each byte of a line. No line depends on another, so only those in view need this.
std::vector<Token> lex(text::Language language, std::string_view line);

} // namespace irstep::ui
