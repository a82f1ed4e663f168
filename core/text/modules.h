#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

/// Texts that hold modules and are none: a driver's dump, joined files, a test for `split-file`.
namespace irstep::text {

struct ModuleText {
  /// Whole lines of the text.
  std::string_view text;
  /// From 1.
  std::uint32_t firstLine = 0;
  std::uint32_t lastLine = 0;
  /// As `split-file` would call it; empty in other texts.
  std::string_view fileName;
  /// The first that it defines, if any, as in `amdgpu_ps float @main`.
  std::string_view function;
};

/// The parts of a test for `split-file` that hold IR or MIR. None for any other text.
std::vector<ModuleText> splitFileParts(std::string_view text);

/// Those parts, or else the modules of IR, which must have a header or a dump's banner. Another
/// starts at `; ModuleID`, or at a header that the one before has too. Each ends with its last line
/// that looks like IR, however misspelt. Other text within it is kept, so that the parser finds
/// fault with it. None for a single module that nothing stands before: that is an ordinary file.
std::vector<ModuleText> modulesIn(std::string_view text);

/// Whether the parser, which gave up at that line, was stopped by what surrounds the modules.
bool liesOutsideFirst(const std::vector<ModuleText>& modules, std::uint32_t line);

/// Whether the text was cut out of a module. If not, a name that it does not define is a slip.
bool isExcerpt(std::string_view text);

} // namespace irstep::text
