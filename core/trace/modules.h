#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

/// Texts that hold modules and are none: a driver's dump, joined files, a test for `split-file`.
namespace irstep::trace {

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

/// Those parts, or else the modules of IR. A module starts at a header, such as `; ModuleID` or
/// `target triple`, and ends with the last definition or declaration before the next header. Other
/// text within it is kept, so that the parser finds fault with it.
std::vector<ModuleText> modulesIn(std::string_view text);

/// Whether the parser, which gave up at that line, was stopped by what surrounds the modules.
bool liesOutsideFirst(const std::vector<ModuleText>& modules, std::uint32_t line);

} // namespace irstep::trace
