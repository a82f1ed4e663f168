#include "tests/fuzz/targets.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

namespace {

const irstep::fuzz::Target& chosenTarget() {
  const auto targets = irstep::fuzz::targets();
  const char* name = std::getenv("IRSTEP_FUZZ");
  const auto found = std::ranges::find(targets, name ? name : "", &irstep::fuzz::Target::name);
  if (found == targets.end())
    throw std::invalid_argument("IRSTEP_FUZZ names no target");
  return *found;
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const irstep::fuzz::Target& target = chosenTarget();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
