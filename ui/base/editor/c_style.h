#pragma once

#include "ui/base/theme/theme.h"

#include <Qsci/qscilexercpp.h>
#include <Qsci/qsciscintilla.h>

/// Colours for C and its kin, by Scintilla's own lexer.
namespace irstep::ui {

inline constexpr std::pair<int, Theme::Color> cStyleColors[] = {
    {QsciLexerCPP::Comment, Theme::Color::SyntaxComment},
    {QsciLexerCPP::CommentLine, Theme::Color::SyntaxComment},
    {QsciLexerCPP::CommentDoc, Theme::Color::SyntaxComment},
    {QsciLexerCPP::CommentLineDoc, Theme::Color::SyntaxComment},
    {QsciLexerCPP::CommentDocKeyword, Theme::Color::SyntaxComment},
    {QsciLexerCPP::CommentDocKeywordError, Theme::Color::SyntaxComment},
    {QsciLexerCPP::PreProcessorComment, Theme::Color::SyntaxComment},
    {QsciLexerCPP::Number, Theme::Color::SyntaxNumber},
    {QsciLexerCPP::Keyword, Theme::Color::SyntaxKeyword},
    {QsciLexerCPP::KeywordSet2, Theme::Color::SyntaxKeyword},
    {QsciLexerCPP::DoubleQuotedString, Theme::Color::SyntaxString},
    {QsciLexerCPP::SingleQuotedString, Theme::Color::SyntaxString},
    {QsciLexerCPP::RawString, Theme::Color::SyntaxString},
    {QsciLexerCPP::PreProcessor, Theme::Color::SyntaxGlobal}};

inline void useCLexer(QsciScintilla& editor, bool use) {
  // Those that QScintilla's list for C++ lacks.
  constexpr const char* newerKeywords =
      "alignas alignof char8_t char16_t char32_t co_await co_return co_yield concept consteval "
      "constexpr constinit decltype noexcept nullptr requires restrict static_assert thread_local "
      "_Bool kernel __kernel __global __local __constant __global__ __device__ __host__ __shared__";
  using Base = QsciScintillaBase;
  editor.SendScintilla(Base::SCI_SETLEXER, use ? Base::SCLEX_CPP : Base::SCLEX_NULL);
  editor.SendScintilla(Base::SCI_SETKEYWORDS, std::uintptr_t(0), QsciLexerCPP().keywords(1));
  editor.SendScintilla(Base::SCI_SETKEYWORDS, std::uintptr_t(1), newerKeywords);
  // Only the compiler knows which macros were defined.
  editor.SendScintilla(Base::SCI_SETPROPERTY, "lexer.cpp.track.preprocessor", "0");
}

} // namespace irstep::ui
