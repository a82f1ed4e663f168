#include "app/topics.h"
#include "core/hunt/reducer.h"
#include "core/record/driver/input.h"
#include "core/record/driver/session.h"
#include "core/record/explain/own_passes.h"
#include "core/record/pipeline/hooks.h"
#include "core/record/stock/managers.h"
#include "passes/table.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>

extern "C" int optMain(int argc, char** argv,
                       llvm::ArrayRef<std::function<void(llvm::PassBuilder&)>> callbacks);

namespace irstep::opt {

using namespace llvm;

// See CMakeLists.txt.
std::unique_ptr<Module> parseInput(StringRef path, SMDiagnostic& problem, LLVMContext& context,
                                   ParserCallbacks callbacks,
                                   AsmParserContext* positions) asm("__wrap_" PARSE_SYMBOL);
void addLegacyPass(legacy::PassManager& manager, Pass* pass) asm("__wrap_" ADD_SYMBOL);
void addLegacyPassBare(legacy::PassManager& manager, Pass* pass) asm("__real_" ADD_SYMBOL);
bool runLegacyPasses(legacy::PassManager& manager, Module& module) asm("__wrap_" RUN_SYMBOL);
bool runLegacyPassesBare(legacy::PassManager& manager, Module& module) asm("__real_" RUN_SYMBOL);

namespace {

/// What the redirected calls need, since they can take no arguments of ours.
struct {
  const record::Session* session = nullptr;
  Module* module = nullptr;
  std::string advice;
} current;

template <typename Value>
Value flag(StringRef name) {
  return *static_cast<cl::opt<Value>*>(cl::getRegisteredOptions().lookup(name));
}

void writeModule() {
  if (flag<bool>("disable-output"))
    return;
  const auto path = flag<std::string>("o");
  std::error_code problem;
  raw_fd_ostream out(path.empty() ? "-" : path, problem);
  if (flag<bool>("S"))
    out << *current.module;
  else if (!out.is_displayed())
    WriteBitcodeToFile(*current.module, out);
}

int drive(int argc, char** argv, const record::Session& session) {
  current.session = &session;
  std::optional<record::Plan> plan;
  const std::function attach = [&](PassBuilder& builder) {
    record::registerWrappers(builder);
    if (!session.recorder)
      return;
    if (cl::getRegisteredOptions().lookup("load-pass-plugin")->getNumOccurrences() != 0) {
      record::learnNamesOfPluginPasses(builder, flag<std::string>("passes"));
      for (const record::Insertion& insertion : session.options.insertions)
        record::learnNamesOfPluginPasses(builder, insertion.pass);
    }
    session.startRecording(*current.module);
    recordPipelinesOf(builder, *session.recorder,
                      &plan.emplace(session.options, *session.recorder, writeModule), &session.own);
  };
  const int status = optMain(argc, argv, attach);
  record::printAdvice(current.advice);
  return status;
}

} // namespace

std::unique_ptr<Module> parseInput(StringRef path, SMDiagnostic& problem, LLVMContext& context,
                                   ParserCallbacks callbacks, AsmParserContext* positions) {
  current.session->own.start(nullptr);
  if (current.session->options.withholdsIncludes)
    record::withholdIncludes();
  const auto bytes = record::readInput(path, current.session->options.inputName, false,
                                       current.session->recorder, problem);
  auto module = bytes ? record::parseModule(*bytes, problem, current.advice, context,
                                            std::move(callbacks), positions)
                      : nullptr;
  current.module = module.get();
  return module;
}

void addLegacyPass(legacy::PassManager& manager, Pass* pass) {
  current.session->own.schedule(pass, [&](Pass* chosen) { addLegacyPassBare(manager, chosen); });
}

bool runLegacyPasses(legacy::PassManager& manager, Module& module) {
  if (!current.session->recorder)
    return runLegacyPassesBare(manager, module);
  record::Recorder& recorder = *current.session->recorder;
  record::Plan plan(current.session->options, recorder, writeModule);
  bool changed = false;
  current.session->startRecording(module);
  recordPipeline({manager, [&] { changed = runLegacyPassesBare(manager, module); }}, recorder,
                 plan);
  return changed;
}

} // namespace irstep::opt

int main(int argc, char** argv) {
  using namespace irstep;
  return hunt::runToolOrJudge("opt", std::span(argv, argc).subspan(1), [](auto words) {
    return record::runTool("opt", words, passes::table(), opt::drive, {}, app::listen);
  });
}
