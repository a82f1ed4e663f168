#include "core/record/driver/llc.h"

#include "core/record/driver/input.h"
#include "core/record/driver/llc_pipelines.h"
#include "core/record/stock/catalog.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMRemarkStreamer.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Support/ToolOutputFile.h>
#include <llvm/Support/WithColor.h>

namespace irstep::record {
namespace {

using namespace llvm;

/// Lets the run go on after an error, where LLVM's own handler would exit.
struct Diagnostics : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo& diagnostic) override {
    if (const auto* remark = dyn_cast<DiagnosticInfoOptimizationBase>(&diagnostic);
        remark && !remark->isEnabled())
      return true;
    const auto* placed = dyn_cast<DiagnosticInfoSrcMgr>(&diagnostic);
    if (placed) {
      placed->getSMDiag().print(nullptr, errs());
      if (placed->isInlineAsmDiag() && placed->getLocCookie() != 0)
        WithColor::note() << "!srcloc = " << placed->getLocCookie() << '\n';
      return true;
    }
    DiagnosticPrinterRawOStream printer(errs());
    errs() << LLVMContext::getDiagnosticMessagePrefix(diagnostic.getSeverity()) << ": ";
    diagnostic.print(printer);
    errs() << '\n';
    return true;
  }
};

std::string outputPath(const LlcFlags& flags, const Triple& triple) {
  if (!flags.output.empty())
    return flags.output;
  if (flags.input == "-" || codegen::getFileType() == CodeGenFileType::Null)
    return "-";
  StringRef stem = flags.input;
  for (const StringRef extension : {".ll", ".bc", ".mir"})
    if (stem.consume_back(extension))
      break;
  if (codegen::getFileType() == CodeGenFileType::AssemblyFile)
    return stem.str() + ".s";
  return stem.str() + (triple.isOSWindows() ? ".obj" : ".o");
}

Error open(std::optional<ToolOutputFile>& file, StringRef path) {
  std::error_code problem;
  file.emplace(path, problem, sys::fs::OF_None);
  return problem ? createFileError(path, problem) : Error::success();
}

Error compile(const LlcFlags& flags, LLVMContext& context, const Session& session) {
  if (session.options.withholdsIncludes)
    withholdIncludes();
  Expected<LlcInput> input = loadInput(flags, session.options.inputName, context, session.recorder);
  if (!input)
    return input.takeError();
  const std::string path = outputPath(flags, input->module->getTargetTriple());
  if (Error error = session.options.checkOutput(path))
    return error;
  if (session.options.withholdsIncludes && input->machine->getTargetTriple().isBPF())
    withholdSourceLines(*input->module);
  session.own.start(input->machine.get());
  input->machine->Options.ObjectFilenameForDebug = path;
  std::optional<ToolOutputFile> file;
  std::optional<ToolOutputFile> splitDwarf;
  if (Error error = open(file, path))
    return error;
  if (!flags.splitDwarfOutput.empty())
    if (Error error = open(splitDwarf, flags.splitDwarfOutput))
      return error;

  SmallString<0> bytes;
  raw_svector_ostream output(bytes);
  LlcRecording recording;
  const LlcJob job{
      flags, *input, flags.plugins, session, output, splitDwarf ? &splitDwarf->os() : nullptr,
      [&] {
        (file->os() << bytes).flush();
        bytes.clear();
      },
      // A run is repeated if a twin fails, and only a file is then emptied.
      path != "-" && file->os().supportsSeeking() && session.options.runsItsCourse(), recording};
  if (!flags.optPipeline.empty())
    if (Error error = runOptPipeline(job); error || PrintPipelinePasses)
      return error;
  const bool doneByPlugin = any_of(flags.plugins, [&](const PassPlugin& plugin) {
    return plugin.invokePreCodeGenCallback(*input->module, *input->machine, codegen::getFileType(),
                                           output);
  });
  const bool useNewManager = flags.newManager || !flags.passes.empty();
  Error result = doneByPlugin    ? Error::success()
                 : useNewManager ? runNewPipeline(job)
                                 : runLegacyPipeline(job);
  job.deliver();
  if (result)
    return result;
  if (context.getDiagHandlerPtr()->HasErrors || codegen::MaybeSaveStatistics(path, "llc") != 0)
    return createStringError("");
  file->keep();
  if (splitDwarf)
    splitDwarf->keep();
  return flags.timeTrace ? timeTraceProfilerWrite(flags.timeTraceOutput, path) : Error::success();
}

Error run(const LlcFlags& flags, const Session& session) {
  if (!is_contained<StringRef>({"", "ir", "mir"}, flags.language))
    return createStringError("-x takes ir or mir");
  if (!Regex("^(none|0*[1-9][0-9]{0,8}(\\.[0-9]{1,9})?)?$").match(flags.binutils))
    return createStringError("-binutils-version takes none, or major.minor");
  if (!flags.passes.empty() && !flags.namedPasses().empty())
    return createStringError("-run-pass cannot go with -passes");
  // Making a target machine prints the list.
  if (codegen::getCPUStr() == "help" || is_contained(codegen::getMAttrs(), "help"))
    return createMachine(flags, "").takeError();
  if (flags.timeTrace)
    timeTraceProfilerInitialize(flags.timeTraceGranularity, "llc");
  codegen::MaybeEnableStatistics();

  LLVMContext context;
  context.setDiscardValueNames(flags.discardNames);
  context.setDiagnosticHandler(std::make_unique<Diagnostics>());
  Expected<LLVMRemarkFileHandle> remarks = setupLLVMOptimizationRemarks(
      context, flags.remarksOutput, flags.remarksFilter, flags.remarksFormat, flags.remarksHotness,
      flags.remarksThreshold);
  if (!remarks)
    return remarks.takeError();
  if (Error error = compile(flags, context, session))
    return error;
  if (*remarks)
    (*remarks)->keep();
  return Error::success();
}

} // namespace

int runLlc(std::span<char* const> words, decision::PassTable passes,
           decision::ObserverTable observers, Listen listen) {
  const auto drive = [](int argc, char** argv, const Session& session) {
    const InitLLVM llvm(argc, argv);
    initializeLlvm();
    LlcFlags flags;
    cl::AddExtraVersionPrinter(TargetRegistry::printRegisteredTargetsForVersion);
    cl::ParseCommandLineOptions(argc, argv, "llc, with a recorder\n");
    Error error = run(flags, session);
    if (!error)
      return 0;
    if (const std::string message = toString(std::move(error)); !message.empty())
      WithColor::error(errs(), "llc") << message << '\n';
    return 1;
  };
  return runTool("llc", words, passes, drive, observers, listen);
}

} // namespace irstep::record
