#pragma once

#include "core/trace/snapshot.h"

#include <string_view>

/// Takes embedded source text and folders out of what a page shows, and leaves `…` in their place.
/// It goes by the form of the text alone, since a log or a message comes with no list of files, and
/// where a path's ends are in doubt it takes too much. Strings that a program holds as numbers
/// stay.
namespace irstep::page {

constexpr std::string_view omitted = "…";

/// IR, MIR or assembly. Sections that hold no code, only facts on the source, shrink to one line.
trace::Snapshot redacted(const trace::Snapshot& state);

/// A message, which may quote code.
std::string redacted(std::string_view text);

/// Whether it ends as the files that compilers read and write do, and folders do not.
bool isFileName(std::string_view name);

} // namespace irstep::page
