#pragma once

// Without this, the header would give `opt` a second -load.
#define DONT_GET_PLUGIN_LOADER_OPTION

#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Remarks/HotnessThresholdParser.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/PluginLoader.h>
#include <llvm/Target/CGPassBuilderOption.h>

namespace irstep::record {

/// The flags that belong to `llc` itself, and not to the library. They are registered for as long
/// as this lives.
struct LlcFlags {
  template <typename Value>
  using One = llvm::cl::opt<Value>;
  using Text = One<std::string>;
  using Texts = llvm::cl::list<std::string>;
  using Help = llvm::cl::desc;

  llvm::codegen::RegisterCodeGenFlags codeGeneration;
  llvm::codegen::RegisterSaveStatsFlag statistics;

  Text input{llvm::cl::Positional, Help("<input file>"), llvm::cl::init("-")};
  Text language{"x", Help("Language of the input: ir or mir")};
  Text output{"o", Help("Where the output goes")};
  Text triple{"mtriple", Help("Compile for this triple, whatever the module says")};
  One<char> level{"O", Help("Optimization level, 0 to 3"), llvm::cl::Prefix, llvm::cl::init('2')};
  Texts runPasses{"run-pass", Help("Run only these machine passes"), llvm::cl::CommaSeparated};

  Text optPipeline{"opt", Help("Run opt first: a level such as O2, or what its -passes takes")};
  Text optLayout{"data-layout", Help("With --opt, the data layout that opt is to use")};
  Texts vectorizers{"vectorizers", Help("With a level for --opt, run these too: loop, slp"),
                    llvm::cl::CommaSeparated};
  One<bool> noUnrolling{"disable-loop-unrolling", Help("With --opt, as in opt")};
  One<bool> loopFusion{"enable-loopfusion", Help("With --opt, as in opt")};

  Text passes{"passes", Help("Run this pipeline under the new pass manager")};
  llvm::cl::alias shortPasses{"p", Help("Short for -passes"), llvm::cl::aliasopt(passes)};
  One<bool> newManager{"enable-new-pm", Help("Generate code under the new pass manager")};
  llvm::cl::opt<llvm::RegAllocType, false, llvm::RegAllocTypeParser> newAllocator{
      "regalloc-npm", Help("Register allocator under the new pass manager"),
      llvm::cl::init(llvm::RegAllocType::Unset)};
  One<bool> printManager{"debug-pass-manager", Help("Log what the new pass manager runs")};
  // Both load at once, so that the flags after them can be the library's own.
  llvm::cl::opt<llvm::PluginLoader, false, llvm::cl::parser<std::string>> libraries{
      "load", Help("Load this library")};
  std::vector<llvm::PassPlugin> plugins;
  Texts pluginPaths{"load-pass-plugin", Help("Load passes from this library"),
                    llvm::cl::callback([this](const std::string& path) {
                      plugins.push_back(
                          llvm::ExitOnError("llc: error: ")(llvm::PassPlugin::Load(path)));
                    })};

  One<bool> noVerify{"disable-verify", Help("Do not verify the input")};
  One<bool> verifyEach{"verify-each", Help("Verify after each pass of the new pass manager")};
  One<bool> noLibraryCalls{"disable-simplify-libcalls", Help("Know nothing of library functions")};
  One<bool> discardNames{"discard-value-names", Help("Drop the names of local values")};
  One<bool> compileTwice{"compile-twice", Help("Accepted; the input is compiled once")};
  One<unsigned> repetitions{"time-compilations", Help("Accepted; the input is compiled once")};
  enum class Profile { None, Sampled };
  One<Profile> profile{
      "pgo-kind", Help("The profile that guides the code"),
      llvm::cl::values(clEnumValN(Profile::None, "nopgo", "None"),
                       clEnumValN(Profile::Sampled, "pgo-sample-use-pipeline", "A sampled one"))};
  One<bool> printVocabulary{"print-mir2vec-vocab", Help("Print the vocabulary of MIR2Vec")};
  One<bool> printEmbeddings{"print-mir2vec", Help("Print the MIR2Vec embeddings")};

  One<bool> verboseAssembly{"asm-verbose", Help("Comment the assembly"), llvm::cl::init(true)};
  One<bool> keepComments{"preserve-as-comments", Help("Keep the comments of inline assembly"),
                         llvm::cl::init(true)};
  One<bool> showEncoding{"show-mc-encoding", Help("Show the bytes of each instruction")};
  One<unsigned> syntax{"output-asm-variant", Help("Number of the assembly syntax")};
  Texts printerOptions{"M", Help("Option for the instruction printer")};
  Texts includeFolders{"I", Help("Where inline assembly finds its includes")};
  Text binutils{"binutils-version", Help("Oldest binutils to work with: none, or major.minor")};
  One<bool> dwarfDirectory{"dwarf-directory", Help("Name the folder in .file directives"),
                           llvm::cl::init(true)};
  Text splitDwarfName{"split-dwarf-file", Help("Name of the .dwo file, as DWARF gives it")};
  Text splitDwarfOutput{"split-dwarf-output", Help("Where the .dwo file goes")};

  Text remarksOutput{"pass-remarks-output", Help("Where remarks go")};
  Text remarksFilter{"pass-remarks-filter", Help("Keep remarks only of passes that match")};
  Text remarksFormat{"pass-remarks-format", Help("Format of remarks"), llvm::cl::init("yaml")};
  One<bool> remarksHotness{"pass-remarks-with-hotness", Help("Put profile counts in remarks")};
  llvm::cl::opt<std::optional<std::uint64_t>, false, llvm::remarks::HotnessThresholdParser>
      remarksThreshold{"pass-remarks-hotness-threshold", Help("Drop remarks with a lower count"),
                       llvm::cl::init(0)};

  One<bool> timeTrace{"time-trace", Help("Write a profile of the run")};
  One<unsigned> timeTraceGranularity{"time-trace-granularity",
                                     Help("Shortest event in that profile, in microseconds"),
                                     llvm::cl::init(500)};
  Text timeTraceOutput{"time-trace-file", Help("Where that profile goes")};

  [[nodiscard]] std::vector<std::string> namedPasses() const {
    std::vector<std::string> names(runPasses.begin(), runPasses.end());
    std::erase(names, "");
    return names;
  }
  [[nodiscard]] bool inputIsMir() const {
    return language.empty() ? llvm::StringRef(input).ends_with_insensitive(".mir")
                            : language == "mir";
  }
};

} // namespace irstep::record
