#pragma once

#include <functional>
#include <string>
#include <vector>

namespace irstep::import {

/// Gives the name that `opt` or `llc` accepts for a pass's class or description; empty if unknown.
using NameLookup = std::function<std::string(const std::string&)>;

using Pipeline = std::vector<std::string>;
/// Gives this LLVM's code generator pipelines for a triple, which may be empty, and for code with
/// or without loops.
using PipelineLookup = std::function<std::vector<Pipeline>(const std::string&, bool)>;

/// Tries `lookup`, then the classes of earlier versions. A class that neither knows keeps its name,
/// and a description is spelled as the recorder spells it.
std::string nameOfPass(const std::string& title, bool isDescription, const NameLookup& lookup);

/// Managers, adaptors and wrappers.
bool runsOthers(std::string_view title);
/// Those, and verifiers and printers, which are no steps.
bool onlyLooksOn(std::string_view title);

} // namespace irstep::import
