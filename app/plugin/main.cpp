#include "core/record/explain/own_passes.h"
#include "core/record/pipeline/hooks.h"
#include "core/record/process/guest_trace.h"
#include "passes/table.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Target/TargetMachine.h>

#include <fmt/format.h>

#include <fstream>

namespace irstep::plugin {
namespace {

using namespace llvm;
namespace fs = std::filesystem;

trace::Command commandOfProcess() {
  std::error_code ignored;
  trace::Command command{.llvmVersion = LLVM_VERSION_STRING,
                         .directory = fs::current_path(ignored),
                         .origin = trace::Origin::Plugin};
  std::ifstream words("/proc/self/cmdline");
  std::getline(words, command.tool, '\0');
  command.tool = sys::path::filename(command.tool).str();
  for (std::string word; std::getline(words, word, '\0');)
    command.arguments.push_back(word);
  return command;
}

/// Sources of one name in two folders get a trace each, as does a source built for two targets.
std::string traceNameOf(const Module& module, const fs::path& directory) {
  std::string key = (directory / module.getModuleIdentifier()).lexically_normal().string() + '\n' +
                    module.getTargetTriple().str() + '\n';
  if (const auto first = find_if_not(module, std::mem_fn(&Function::isDeclaration));
      first != module.end())
    key += first->getFnAttribute("target-cpu").getValueAsString();
  return fmt::format("{}.{:08x}.irtrace",
                     sys::path::filename(module.getModuleIdentifier()).take_front(200).str(),
                     std::uint32_t(xxh3_64bits(key)));
}

/// What the plugin keeps for one pipeline. The instrumentation owns it, so it ends with that.
class Visit {
public:
  explicit Visit(std::string folder)
      : folder_(std::move(folder)), recorder_(channel_),
        own_(passes::table(), options_, isRecording() ? &recorder_ : nullptr) {}
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { recorder_.finish(); }

  [[nodiscard]] bool isRecording() const { return folder_ != "none"; }
  [[nodiscard]] record::Recorder& recorder() { return recorder_; }

  /// Every pipeline starts with a pass on the module.
  void arriveAt(const Any& unit) {
    const auto* module = any_cast<const Module*>(&unit);
    if (!module || std::exchange(started_, true))
      return;
    // A PassBuilder does not give out its machine. Functions name their CPUs themselves.
    const Triple& triple = (*module)->getTargetTriple();
    std::string noBackEnd;
    if (const Target* target = TargetRegistry::lookupTarget(triple, noBackEnd))
      machine_.reset(target->createTargetMachine(triple, "", "", {}, std::nullopt));
    own_.start(machine_.get());
    if (isRecording())
      startRecording(const_cast<Module&>(**module));
  }

private:
  void startRecording(Module& module) {
    const trace::Command command = commandOfProcess();
    trace_.emplace(channel_, fs::path(folder_) / traceNameOf(module, command.directory), command);
    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(module, stream, /*ShouldPreserveUseListOrder=*/true);
    recorder_.recordInput({module.getModuleIdentifier(), trace::InputFormat::Bitcode, bitcode});
    recorder_.start(module);
  }

  std::string folder_;
  bool started_ = false;
  record::Options options_;
  std::unique_ptr<TargetMachine> machine_;
  record::Channel channel_{-1};
  std::optional<record::GuestTrace> trace_;
  record::Recorder recorder_;
  record::OwnPasses own_;
};

/// clang has no `-passes`.
void addWantedPasses(PassBuilder& builder) {
  const std::string wanted = sys::Process::GetEnv("IRSTEP_PASSES").value_or("");
  if (wanted.empty())
    return;
  builder.registerOptimizerLastEPCallback(
      [&builder, wanted](ModulePassManager& manager, OptimizationLevel, ThinOrFullLTOPhase) {
        if (Error error = builder.parsePassPipeline(manager, wanted))
          reportFatalUsageError("IRSTEP_PASSES: " + Twine(toString(std::move(error))));
      });
}

void attach(PassBuilder& builder) {
  PassInstrumentationCallbacks* callbacks = builder.getPassInstrumentationCallbacks();
  if (!callbacks)
    return;
  const auto visit = std::make_shared<Visit>(sys::Process::GetEnv("IRSTEP_TRACES").value_or(""));
  callbacks->registerBeforeNonSkippedPassCallback(
      [visit](StringRef, const Any& unit) { visit->arriveAt(unit); });
  record::registerWrappers(builder);
  addWantedPasses(builder);
  if (visit->isRecording())
    recordPipelinesOf(builder, visit->recorder(), nullptr, nullptr);
}

} // namespace
} // namespace irstep::plugin

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "irstep", IRSTEP_VERSION, irstep::plugin::attach};
}
