#include "app/cli/commands.h"
#include "app/cli/source_input.h"
#include "app/topics.h"
#include "core/hunt/reducer.h"
#include "core/record/driver/llc.h"
#include "passes/table.h"

#include <unistd.h>

#include <filesystem>

namespace irstep::cli {
namespace {

/// As the stock tools give for an input that they cannot read.
constexpr int notCompiled = 1;

/// A null pointer follows the last.
std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

} // namespace

int runOpt(const Invocation& invocation) {
  std::optional<std::vector<std::string>> words = compileInput(invocation.arguments);
  if (!words)
    return notCompiled;
  const std::filesystem::path program =
      std::filesystem::path(replay::ownProgram()).parent_path() / "../libexec/irstep/irstep-opt";
  execv(program.c_str(), pointersTo(*words).data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + program.string());
}

int runLlc(const Invocation& invocation) {
  std::optional<std::vector<std::string>> words = compileInput(invocation.arguments);
  if (!words)
    return notCompiled;
  const std::vector<char*> pointers = pointersTo(*words);
  return hunt::runToolOrJudge(
      "llc", std::span(pointers).subspan(1, words->size() - 1), [](auto flags) {
        return record::runLlc(flags, passes::table(), passes::observers(), app::listen);
      });
}

} // namespace irstep::cli
