#include "core/record/driver/session.h"

#include "core/record/driver/heap.h"
#include "core/record/explain/explainer.h"
#include "core/record/explain/observers.h"
#include "core/record/explain/remarks.h"
#include "core/record/process/supervisor.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/WithColor.h>

namespace irstep::record {

void Session::startRecording(llvm::Module& module,
                             Recorder::MachineFunctions machineFunctions) const {
  recorder->start(module, std::move(machineFunctions));
  if (options.remarks)
    recordRemarks(module.getContext(), *recorder);
}

int runTool(std::string_view tool, std::span<char* const> words, decision::PassTable passes,
            const Driver& driver, decision::ObserverTable observers, Listen listen) {
  llvm::Expected<Options> options =
      parseOptions(tool, std::vector<std::string>(words.begin(), words.end()));
  if (llvm::Error error =
          options ? OwnPasses::checkOptions(passes, *options) : options.takeError()) {
    llvm::WithColor::error(llvm::errs(), "irstep-cli") << toString(std::move(error)) << '\n';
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

  if (!options->needsRecorder()) {
    OwnPasses own(passes, *options, nullptr);
    return driver(argc, argv.data(), {*options, own, nullptr});
  }
  return supervise(*options, [&](const Options& attempt, Channel& channel) {
    std::optional<HugeHeap> heap;
    Recorder recorder(channel);
    OwnPasses own(passes, attempt, &recorder);
    Explainer explainer(own, attempt, recorder, channel.activity());
    Observers watching(observers, attempt, recorder, channel.activity());
    const Session session{attempt, own, &recorder};
    const bool answers = listen && !attempt.topic.empty();
    if (answers)
      listen(session);
    else if (!attempt.tracePath.empty())
      recorder.listen(explainer);
    if (!answers) {
      recorder.listen(heap.emplace());
      recorder.expectNoQuestions();
    }
    if (!answers || attempt.checkBanks)
      recorder.listen(watching);
    return driver(argc, argv.data(), session);
  });
}

} // namespace irstep::record
