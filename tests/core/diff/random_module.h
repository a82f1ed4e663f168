#pragma once

#include <random>
#include <string>

namespace irstep::test {

/// A module of functions with loops, branches, memory and calls to each other, as a front end
/// leaves them: every variable in an `alloca`, and most values unnamed.
std::string randomModule(std::mt19937& random);

/// For `-passes=`: module, CGSCC, function and loop passes in any order.
std::string randomPipeline(std::mt19937& random);

} // namespace irstep::test
