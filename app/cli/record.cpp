#include "app/cli/commands.h"
#include "app/topics.h"
#include "core/record/driver/llc.h"
#include "passes/table.h"

#include <unistd.h>

#include <filesystem>

namespace irstep::cli {

int runOpt(const Invocation& invocation) {
  const std::filesystem::path program =
      std::filesystem::path(replay::ownProgram()).parent_path() / "../libexec/irstep/irstep-opt";
  execv(program.c_str(), invocation.arguments.data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + program.string());
}

int runLlc(const Invocation& invocation) {
  return record::runLlc(invocation.arguments.subspan(1), passes::table(), passes::observers(),
                        app::listen);
}

} // namespace irstep::cli
