#include "core/record/driver/session.h"

#include "core/record/process/supervisor.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/WithColor.h>

namespace irstep::record {

int runTool(std::string_view tool, std::span<char* const> words, const Driver& driver) {
  llvm::Expected<Options> options =
      parseOptions(tool, std::vector<std::string>(words.begin(), words.end()));
  if (!options) {
    llvm::WithColor::error(llvm::errs(), "irstep-cli") << toString(options.takeError()) << '\n';
    return 2;
  }
  const std::string help = "\nFlags of irstep:\n" + describeOptions();
  const llvm::cl::extrahelp extraHelp(help);

  std::vector<std::string> arguments = options->command.arguments;
  arguments.emplace(arguments.begin(), tool);
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments)
    argv.push_back(argument.data());
  argv.push_back(nullptr);
  const int argc = int(arguments.size());

  if (!options->needsRecorder())
    return driver(argc, argv.data(), nullptr);
  return supervise(*options, [&](Channel& channel) {
    Recorder recorder(channel);
    const Session session{*options, recorder};
    return driver(argc, argv.data(), &session);
  });
}

} // namespace irstep::record
