#pragma once

#include "core/check/amdgpu/executor.h"
#include "core/check/ir/interpreter.h"
#include "core/check/judge/search.h"
#include "core/check/machine_checker.h"

/// What judging machine code and walking through it share.
namespace irstep::check {

constexpr std::uint64_t patientFuel = 2'000'000;

struct Version {
  std::uint32_t step = 0;
  amdgpu::Code code;
};

struct Versions {
  const Symbol* symbol = nullptr;
  /// The first is the input.
  bool bare = false;
  std::deque<Version> all;
  std::size_t steps = 0;
  /// What is left is for callers.
  bool closed = false;
};

struct MachineChecker::State {
  State(const llvm::Module& module, Settings settings)
      : settings(std::move(settings)), program(module),
        functions(llvm::count_if(module, std::not_fn(&llvm::Function::isDeclaration))) {
    againstInput.setRules({.lowered = true});
  }

  /// Makes the trial that of one state.
  Trial& load(const Versions& versions, std::size_t index) {
    emulator.load(versions.bare ? &versions.all.front().code : nullptr, versions.all[index].code);
    return versions.bare ? againstInput : againstIr;
  }
  const Versions& versionsOf(const llvm::Function& function) {
    return *known.at(&program.symbolOf(function));
  }
  std::unique_ptr<Search> search(const Versions& versions, std::size_t index,
                                 std::vector<Input>& corpus, const Scope& scope);
  Finding retry(const Versions& versions, std::size_t index, llvm::ArrayRef<Input> corpus);
  void blame(const Versions& versions, std::size_t last, const Search::Fault& found, bool isFinal,
             std::vector<StateFinding>& findings);
  llvm::Error show(const Versions& versions, std::size_t index, Input input, Finding& finding);
  Witness witnessOf(const Versions& versions, std::size_t index, const Input& input);
  llvm::Expected<Input> parse(const Versions& versions, llvm::StringRef text);
  std::string inputToWalk(const Versions& versions);
  std::uint64_t budget() const;

  Settings settings;
  Program program;
  std::size_t functions;
  llvm::DenseMap<const Symbol*, std::unique_ptr<Versions>> known;
  Interpreter interpreter{program};
  amdgpu::Emulator emulator{[this](const Symbol& callee) -> const amdgpu::Code* {
    const auto found = known.find(&callee);
    return found != known.end() && !found->second->all.empty() ? &found->second->all.back().code
                                                               : nullptr;
  }};
  Trial againstIr{program, interpreter, emulator};
  Trial againstInput{program, emulator, emulator};
  std::uint64_t searches = 0;
};

} // namespace irstep::check
