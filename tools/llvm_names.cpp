// Writes the definitions of core/trace/llvm_names.h for the installed LLVM. Polly is left out: its
// flags have no type information, and many of its passes read and write files.

#include "core/record/driver/llc_flags.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/InitializePasses.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <map>
#include <set>

using namespace llvm;

/// Only this private map lists a target's passes for the new manager. An explicit instantiation
/// may name it.
DenseMap<StringRef, std::string>& passNamesOf(PassInstrumentationCallbacks& callbacks);
template <auto Member>
struct NamesAccess {
  friend DenseMap<StringRef, std::string>& passNamesOf(PassInstrumentationCallbacks& callbacks) {
    return callbacks.*Member;
  }
};
template struct NamesAccess<&PassInstrumentationCallbacks::ClassToPassName>;

namespace {

struct Flag {
  bool isText = false;
  bool needsValue = false;
};

void addRegisteredFlags(std::map<std::string, Flag>& flags) {
  for (const auto& [name, option] : cl::getRegisteredOptions()) {
    if (name.contains("polly"))
      continue;
    const cl::Option& each = *option;
    const std::string type = demangle(std::string("_Z") + typeid(each).name());
    // opt has a flag for each pass of the legacy manager.
    if (StringRef(type).contains("PassNameParser"))
      continue;
    const bool isTyped = type.starts_with("llvm::cl::opt<") ||
                         type.starts_with("llvm::cl::list<") || type.starts_with("llvm::cl::bits<");
    Flag& flag = flags[name.str()];
    flag.isText |= !isTyped || StringRef(type).contains("string");
    flag.needsValue |= option->getValueExpectedFlag() == cl::ValueRequired;
  }
}

std::set<std::string> registeredPasses() {
  struct : PassRegistrationListener {
    void add(StringRef name) {
      if (!name.empty() && !name.contains("polly"))
        names.emplace(name.split('<').first);
    }
    void passEnumerate(const PassInfo* info) override { add(info->getPassArgument()); }
    std::set<std::string> names;
  } passes;
  for (const auto initialize :
       {initializeCore, initializeAnalysis, initializeCodeGen, initializeGlobalISel, initializeIPO,
        initializeScalarOpts, initializeTransformUtils, initializeVectorization, initializeTarget,
        initializeScavengerTestPass, initializeReplaceWithVeclibLegacyPass,
        initializeExpandReductionsPass, initializeHardwareLoopsLegacyPass})
    initialize(*PassRegistry::getPassRegistry());
  passes.enumeratePasses();

  std::string listing;
  raw_string_ostream stream(listing);
  PassBuilder().printPassNames(stream);
  for (const StringRef line : split(listing, '\n'))
    if (line.starts_with(" "))
      passes.add(line.trim());

  for (const Target& target : TargetRegistry::targets()) {
    Triple triple;
    triple.setArch(Triple::getArchTypeForLLVMName(target.getName()));
    if (triple.getArch() == Triple::UnknownArch)
      continue;
    const std::unique_ptr<TargetMachine> machine(
        target.createTargetMachine(triple, "", "", {}, std::nullopt));
    PassInstrumentationCallbacks callbacks;
    const PassBuilder builder(machine.get(), {}, {}, &callbacks);
    callbacks.getPassNameForClassName(""); // The first question fills the map.
    for (const auto& [type, name] : passNamesOf(callbacks))
      passes.add(name);
  }
  return passes.names;
}

} // namespace

int main(int count, char** arguments) {
  if (count != 2)
    reportFatalUsageError("usage: irstep-llvm-names OUTPUT");
  InitializeAllTargets();
  InitializeAllTargetMCs();
  const std::set<std::string> passes = registeredPasses();
  // opt's driver has registered its flags, some of which clash with llc's.
  std::map<std::string, Flag> flags;
  addRegisteredFlags(flags);
  cl::ResetCommandLineParser();
  const irstep::record::LlcFlags llc;
  addRegisteredFlags(flags);

  Error error = writeToOutput(arguments[1], [&](raw_ostream& out) {
    out << "#include \"core/trace/llvm_names.h\"\nnamespace irstep::trace::llvm_names {\n"
        << "using namespace std::literals;\nconstexpr Flag flagRows[] = {\n";
    for (const auto& [name, flag] : flags)
      out << "{\"" << name << "\"sv," << flag.isText << "," << flag.needsValue << "},\n";
    out << "};\nconstexpr std::string_view passRows[] = {\n";
    for (const std::string& name : passes)
      out << "\"" << name << "\"sv,\n";
    out << "};\nconst std::span<const Flag> flags = flagRows;\n"
        << "const std::span<const std::string_view> passes = passRows;\n}\n";
    return Error::success();
  });
  if (error)
    reportFatalUsageError(std::move(error));
}
