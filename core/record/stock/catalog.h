#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace llvm {
class Pass;
class PassInfo;
class StringRef;
class Target;
} // namespace llvm

namespace irstep::decision {
struct PassDefinition;
}

/// The targets and passes that LLVM has.
namespace irstep::record {

struct TargetEntry {
  std::string name;
  std::string description;
  /// The one that users of this target most often mean.
  std::string triple;
  std::vector<std::string> cpus;
};

struct PassEntry {
  std::string name;
  /// `module`, `cgscc`, `function`, `loop` or `machine`.
  std::string kind;
  /// The parameters that it takes, between semicolons.
  std::string parameters;
  std::string description;
};

/// Registers every target and every legacy pass. The functions below need this first.
void initializeLlvm();

std::vector<TargetEntry> listTargets();
/// The passes that can be inserted, by name. Those of a back end are listed if `triple` is one of
/// its own, or is empty.
std::vector<PassEntry> listPasses(const std::string& triple,
                                  std::span<const decision::PassDefinition* const> ours);

/// The back end that registered a legacy pass; empty for the passes that all share.
llvm::StringRef targetOfPass(llvm::StringRef pass);
llvm::StringRef backEndOf(const llvm::Target& target);
/// Null for a pass that only a code generator can set up, such as instruction selection.
std::unique_ptr<llvm::Pass> createPass(const llvm::PassInfo& info);
bool isMachinePass(const llvm::PassInfo& info);

/// Gives the name that `opt` or `llc` accepts for a pass's class, or for its description in the
/// legacy manager; empty if this LLVM has no such pass.
std::function<std::string(const std::string&)> passNamesByTitle();

} // namespace irstep::record
