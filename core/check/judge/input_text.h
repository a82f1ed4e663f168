#pragma once

#include "core/check/judge/trial.h"
#include "core/report/finding.h"

#include <llvm/Support/Error.h>

namespace irstep::check {

struct ParsedInput {
  Input input;
  /// The text says what the rest follows from.
  bool seeded = false;
};

/// Reads an input for `entry`, in the syntax that docs/miscompiles.md gives. It runs the function
/// to learn the elements of buffers whose type is left out.
llvm::Expected<ParsedInput> parseInput(llvm::StringRef text, const Symbol& entry, Trial& trial);

/// As much of an input for an earlier form of `entry` as still fits.
ParsedInput parseHint(llvm::StringRef text, const Symbol& entry, Trial& trial);

/// The input of the world's last runs. Of a large one, what follows from the seed is left out.
std::vector<InputValue> printInput(const World& world, const llvm::Function& entry);
std::string joinInput(llvm::ArrayRef<InputValue> values);

} // namespace irstep::check
