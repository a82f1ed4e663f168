// A flag is harmless if LLVM registers it as a switch, a number or a choice, since those can name
// no file, and it is none of the few that pick a file or a viewer by themselves. One that takes
// text is harmless only if a row here says what that text is. Likewise for passes and their
// parameters. All else is withheld.

#include "core/trace/vetting.h"

#include "core/trace/llvm_names.h"
#include "core/trace/opt_stage.h"

#include <algorithm>
#include <cctype>
#include <optional>

namespace irstep::trace {
namespace {

using Words = std::span<const std::string_view>;

/// Whether the name is a row, in which a `*` at one end stands for any text.
bool isAmong(std::string_view name, Words rows) {
  return std::ranges::any_of(rows, [&](std::string_view row) {
    if (row.starts_with('*'))
      return name.ends_with(row.substr(1));
    return row.ends_with('*') ? name.starts_with(row.substr(0, row.size() - 1)) : name == row;
  });
}

// clang-format off
/// Their text names targets, passes, functions, registers or symbols.
constexpr std::string_view flagsOfNames[] = {
    "mtriple", "march", "mcpu", "mattr", "target-abi", "data-layout", "x", "M", "binutils-version",
    "start-before", "start-after", "stop-before", "stop-after", "print-before", "print-after",
    "filter-passes", "filter-print-funcs", "print-bfi-func-name", "print-bpi-func-name",
    "opt-bisect", "opt-disable", "debug-counter", "debug-only", "aa-pipeline",
    "pass-remarks", "pass-remarks-missed", "pass-remarks-analysis", "pass-remarks-filter",
    "pass-remarks-format", "*-disable-rule", "*-only-enable-rule", "*-callback-prefix",
    "*-debug-func", "rename-exclude-*", "expandvp-override-*", "sbvec-passes", "sbvec-collect-seeds",
    "aarch64-stack-hazard-size", "alloc-token-prefix", "amdgpu-sched-strategy", "amdgpu-use-native",
    "bbsections-cold-text-prefix", "break-anti-dependencies", "check-functions-filter", "cphoistfn",
    "default-gcov-version", "disable-builtin", "enable-builtin", "emscripten-cxx-exceptions-allowed",
    "force-attribute", "force-remove-attribute", "hotcoldsplit-cold-section-name",
    "icp-ignored-base-types", "internalize-public-api-list", "memprof-runtime-default-options",
    "mips32-function-mask", "ms-secure-hotpatch-functions-list", "nsan-shadow-type-mapping",
    "nvptx-lower-global-ctor-dtor-id", "nvvm-reflect-add", "profile-context-root",
    "reserve-regs-for-regalloc", "split-dwarf-file", "spv-allow-unknown-intrinsics",
    "sve-tail-folding", "trap-func", "vectorizers", "wholeprogramdevirt-skip", "x86-align-branch"};

constexpr std::string_view flagsOfPasses[] = {"p", "passes", "passes-ep-*", "run-pass"};

/// They write to a file of their own choosing, or start a viewer. So do those that `showsGraph`.
constexpr std::string_view withEffects[] = {
    "time-trace", "save-stats", "attributor-dump-dep-graph", "fs-viewbfi-*", "insert-gcov-profiling"};

/// What nests passes or asks for analyses in a pipeline.
constexpr std::string_view pipelineWords[] = {
    "module", "cgscc", "function", "loop", "loop-mssa", "machine-function", "repeat", "devirt",
    "coro-cond", "require", "invalidate", "none"};

constexpr std::string_view ownPasses[] = {"irstep-*", "dxil-prepare"};

/// Parameters of passes whose value is a word, and no file.
constexpr std::string_view wordParameters[] = {"preserve-gv", "mode", "filter", "strategy"};

/// Flags of ours. Of the last list, only `--insert` can be harmless.
constexpr std::string_view ownSwitches[] = {"check-banks", "remarks", "withhold-includes"};
constexpr std::string_view ownFlagsOfNames[] = {
    "own", "disable-rule", "decision-limit", "skip", "stop-at", "pass-timeout", "memory-limit"};
constexpr std::string_view otherOwnFlagsWithValues[] = {
    "insert", "replace", "trace", "bank-rules", "answer", "inspection-file"};
// clang-format on

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (end != 0)
      pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

/// As `dot-cfg` and `pgo-view-counts` do.
bool showsGraph(std::string_view name) {
  return std::ranges::any_of(split(name, "-"),
                             [](std::string_view word) { return word == "dot" || word == "view"; });
}

bool hasEffects(std::string_view name) {
  return isAmong(name, withEffects) || showsGraph(name);
}

const llvm_names::Flag* findFlag(std::string_view name) {
  const auto found = std::ranges::lower_bound(llvm_names::flags, name, {}, &llvm_names::Flag::name);
  return found != llvm_names::flags.end() && found->name == name ? &*found : nullptr;
}

bool isHarmlessPass(std::string_view name) {
  return (std::ranges::binary_search(llvm_names::passes, name) || isAmong(name, ownPasses)) &&
         !hasEffects(name);
}

/// A switch, a number, or one of `wordParameters`.
bool isHarmlessParameter(std::string_view parameter) {
  const std::size_t equals = parameter.find('=');
  if (equals == std::string_view::npos)
    return std::ranges::all_of(parameter, [](unsigned char each) {
      return std::isalnum(each) != 0 || each == '-' || each == '_';
    });
  const std::string_view key = parameter.substr(0, equals);
  return isAmong(key, wordParameters) ||
         (key.find("file") == std::string_view::npos &&
          parameter.find_first_not_of("-0123456789", equals + 1) == std::string_view::npos);
}

bool isHarmlessPipeline(std::string_view pipeline) {
  return std::ranges::all_of(split(pipeline, "(),"), [](std::string_view pass) {
    const std::size_t open = std::min(pass.find('<'), pass.size());
    const std::string_view name = pass.substr(0, open);
    return (isAmong(name, pipelineWords) || isHarmlessPass(name)) &&
           std::ranges::all_of(split(pass.substr(open), "<;>"), isHarmlessParameter);
  });
}

bool isHarmless(std::string_view name, std::string_view value) {
  const auto valueIsOneOf = [&](std::initializer_list<std::string_view> values) {
    return isAmong(value, values);
  };
  if (name == "insert")
    return isHarmlessPipeline(value.substr(value.find(':') + 1));
  if (name == "opt")
    return isLevel(value) || isHarmlessPipeline(value);
  if (name == "print-changed") // Its other modes run `diff` or `dot`.
    return valueIsOneOf({"", "quiet"});
  if (name == "basic-block-sections") // Any other value is a file.
    return valueIsOneOf({"all", "none"});
  if (isAmong(name, ownSwitches) || isAmong(name, ownFlagsOfNames))
    return true;
  const llvm_names::Flag* flag = findFlag(name);
  if (!flag)
    return isHarmlessPass(name); // `opt -codegenprepare`
  if (isAmong(name, flagsOfPasses))
    return isHarmlessPipeline(value);
  return flag->isText ? isAmong(name, flagsOfNames) : !hasEffects(name);
}

} // namespace

std::string flagName(std::string_view argument) {
  const std::size_t start = argument.find_first_not_of('-');
  if (start == 0 || start == std::string_view::npos)
    return {};
  return std::string(argument.substr(start, argument.find('=') - start));
}

bool needsValue(std::string_view name) {
  const llvm_names::Flag* flag = findFlag(name);
  return flag ? flag->needsValue
              : isAmong(name, ownFlagsOfNames) || isAmong(name, otherOwnFlagsWithValues);
}

VettedArguments vet(std::span<const std::string> arguments) {
  VettedArguments result;
  for (auto word = arguments.begin(); word != arguments.end();) {
    const auto first = word++;
    const std::string name = flagName(*first);
    const std::size_t equals = first->find('=');
    std::optional<std::string_view> value;
    if (equals != std::string::npos)
      value = std::string_view(*first).substr(equals + 1);
    // A response file is expanded wherever it stands.
    else if (!name.empty() && word != arguments.end() && !word->starts_with('@') &&
             (needsValue(name) || (!isHarmless(name, {}) && !word->starts_with('-'))))
      value = *word++;
    // A flag without its value would take a word of ours. A zero byte would end the word early.
    const bool safe = isHarmless(name, value.value_or("")) && (value || !needsValue(name)) &&
                      value.value_or("").find('\0') == std::string_view::npos &&
                      name.find('\0') == std::string::npos;
    std::vector<std::string>& list = safe ? result.safe : result.withheld;
    // Our own flags are picked out before LLVM pairs flags with values, so this one must not look
    // like a flag.
    if (safe && word - first == 2 && first[1].starts_with('-'))
      list.push_back(*first + '=' + first[1]);
    else
      list.insert(list.end(), first, word);
  }
  return result;
}

} // namespace irstep::trace
