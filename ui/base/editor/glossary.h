#pragma once

#include "core/text/language.h"

#include <QString>

/// Hover help for IR and MIR. The words are in resources/glossary: each file has sections, which
/// map a term to its text. A term is
///   - a word, such as `nsw`;
///   - a context and a word, such as `fcmp ult`, where the context is the line's opcode or the word
///     before the enclosing parenthesis; this goes before the bare word;
///   - a regular expression that starts with `^`, whose groups the text names as `\1`;
///   - or `*`, for whatever else comes to that section.
namespace irstep::ui {

/// The word at a byte of a line, and what it means there, as plain text. Empty within names,
/// strings and comments, and for a word that the glossary lacks.
QString explain(text::Language language, std::string_view line, std::size_t column);

/// The same for text of another language that names machine opcodes and intrinsics.
QString explainOperation(std::string_view line, std::size_t column);

} // namespace irstep::ui
