#pragma once

#include <string_view>

namespace irstep::import {

/// Whether the decoded text is for the importer, and not code to run. A test or a program that
/// quotes banners is code, and so is a single dump of IR unless `evenOneDump`.
bool isLog(std::string_view text, bool evenOneDump = false);

} // namespace irstep::import
