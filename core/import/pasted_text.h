#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Undoes what terminals, web pages and build systems do to the lines that pass through them.
namespace irstep::import {

/// The line as a terminal would show it, with plain spaces and none at its end. The result is
/// part of `line` or of `buffer`.
std::string_view plainLine(std::string_view line, std::string& buffer);

/// What follows the line's prefix; none if it has no prefix like `sample`, the text in front of a
/// banner. Times, counters and names may differ from those of the sample, and so may their widths.
std::optional<std::string_view> withoutPrefix(std::string_view line, std::string_view sample);

} // namespace irstep::import
