#include "app/cli/commands.h"
#include "core/hunt/inspector.h"
#include "core/record/driver/llc.h"
#include "passes/table.h"

#include <unistd.h>

#include <filesystem>

namespace irstep::cli {

int runOpt(const Invocation& invocation) {
  const std::filesystem::path program =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() /
      "../libexec/irstep/irstep-opt";
  execv(program.c_str(), invocation.arguments.data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + program.string());
}

int runLlc(const Invocation& invocation) {
  return record::runLlc(invocation.arguments.subspan(1), passes::table(), passes::observers(),
                        hunt::makeInspector);
}

} // namespace irstep::cli
