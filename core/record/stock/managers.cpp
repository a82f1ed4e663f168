#include "core/record/stock/managers.h"

#include "core/text/pass_traits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/PassInfo.h>
#include <llvm/Support/PrettyStackTrace.h>

#include <dlfcn.h>

#include <bit>

namespace irstep::record {

using namespace llvm;

namespace {

/// Unlike `dladdr`, this does not search all the symbols of the library.
const void* libraryOf(const void* address) {
  dl_find_object found{};
  return _dl_find_object(const_cast<void*>(address), &found) == 0 ? found.dlfo_link_map : nullptr;
}

bool liesElsewhere(const void* address) {
  static const char ours = 0;
  const void* library = libraryOf(address);
  return library != libraryOf(&ours) &&
         library != libraryOf(Instruction::getOpcodeName(Instruction::Add));
}

/// The parameters of the `occurrence`-th pass of this name in a pipeline's text, from 0.
StringRef parametersIn(StringRef pipeline, StringRef pass, unsigned occurrence) {
  while (!pipeline.empty()) {
    const StringRef element = pipeline.take_front(pipeline.find_first_of("(),"));
    pipeline = pipeline.substr(element.size() + 1);
    auto [name, parameters] = element.split('<');
    if (name == pass && occurrence-- == 0)
      return parameters.consume_back(">") ? parameters.rtrim(';') : StringRef();
  }
  return {};
}

template <typename Manager>
bool parses(PassBuilder& builder, Manager& manager, const Twine& pipeline) {
  manager = Manager();
  return !errorToBool(builder.parsePassPipeline(manager, pipeline.str()));
}

using ModuleHook = bool (Pass::*)(Module&);

/// The Itanium ABI gives a virtual function by its offset in the table, in bytes.
const void* codeOf(const Pass& pass, ModuleHook hook) {
  const std::size_t offset = std::bit_cast<std::array<std::size_t, 2>>(hook)[0];
  return (*reinterpret_cast<const void* const* const*>(&pass))[offset / sizeof(void*)];
}

/// LLVM's defaults are inline, so only a pass of its own that has them tells where they are.
bool overrides(const Pass& pass, ModuleHook hook) {
  static const std::array<std::unique_ptr<Pass>, 2> plain{
      std::unique_ptr<Pass>(createUnreachableBlockEliminationPass()),
      std::unique_ptr<Pass>(createResetMachineFunctionPass(false, false))};
  return none_of(plain,
                 [&](const auto& each) { return codeOf(*each, hook) == codeOf(pass, hook); });
}

} // namespace

bool hasSetUp(const Pass& pass) {
  return overrides(pass, &Pass::doInitialization);
}

bool hasWindDown(const Pass& pass) {
  return overrides(pass, &Pass::doFinalization);
}

SmallVectorImpl<Pass*>& passesOf(PMDataManager& manager) {
  struct Access : PMDataManager {
    static SmallVectorImpl<Pass*>& of(PMDataManager& manager) {
      return manager.*&Access::PassVector;
    }
  };
  return Access::of(manager);
}

ArrayRef<PMDataManager*> managersOf(PMTopLevelManager& top) {
  struct Access : PMTopLevelManager {
    static ArrayRef<PMDataManager*> of(PMTopLevelManager& top) {
      return top.*&Access::PassManagers;
    }
  };
  return Access::of(top);
}

std::string nameOf(const Pass& pass) {
  if (const PassInfo* info = Pass::lookupPassInfo(pass.getPassID()))
    return info->getPassArgument().str();
  std::string name = pass.getPassName().lower();
  std::ranges::replace_if(name, std::not_fn(isAlnum), '-');
  return name;
}

bool isForeign(StringRef className) {
  if (!liesElsewhere(className.data()))
    return false;
  // A compiler that adds one of LLVM's passes to a pipeline has its own copy of the name.
  PassInstrumentationCallbacks stockNames;
  const PassBuilder builder(nullptr, {}, std::nullopt, &stockNames);
  return stockNames.getPassNameForClassName(className).empty();
}

bool isForeign(const Pass& pass) {
  return liesElsewhere(pass.getPassID());
}

std::string parametersOfRunningPass(StringRef pass, unsigned occurrence) {
  std::string text;
  raw_string_ostream stream(text);
  if (const auto* entry = static_cast<const PrettyStackTraceEntry*>(SavePrettyStackState()))
    entry->print(stream);
  const StringRef pipeline = StringRef(text).split("Running pass \"").second.split('"').first;
  return parametersIn(pipeline, pass, pipeline.contains('(') ? occurrence : 0).str();
}

void learnNamesOfPluginPasses(PassBuilder& builder, StringRef pipeline) {
  SmallVector<StringRef> elements;
  SplitString(pipeline, elements, "(),");
  PassInstrumentationCallbacks& callbacks = *builder.getPassInstrumentationCallbacks();
  for (const StringRef element : elements) {
    // Building one of LLVM's whole pipelines would call the plugins' hooks a second time.
    const auto [name, parameters] = element.split('<');
    ModulePassManager manager;
    if (parameters.starts_with("O") || errorToBool(builder.parsePassPipeline(manager, element)))
      continue;
    SmallVector<StringRef> classes;
    manager.printPipeline(nulls(), [&](StringRef each) { return classes.emplace_back(each); });
    if (classes.size() == 1 && callbacks.getPassNameForClassName(classes.front()).empty())
      callbacks.addClassToPassName(classes.front(), name);
  }
}

bool parseForFunctions(PassBuilder& builder, FunctionPassManager& manager, StringRef pass) {
  const StringRef adaptor =
      traits::needMemorySsa.has(pass.split('<').first) ? "loop-mssa(" : "loop(";
  return parses(builder, manager, pass) || parses(builder, manager, adaptor + pass + ")");
}

bool isIrPass(PassBuilder& builder, StringRef pass) {
  FunctionPassManager functionPasses;
  ModulePassManager modulePasses;
  return parseForFunctions(builder, functionPasses, pass) ||
         parses(builder, modulePasses, "module(" + pass + ")") ||
         parses(builder, modulePasses, "cgscc(" + pass + ")");
}

void printPipeline(PassBuilder& builder, ModulePassManager& passes) {
  passes.printPipeline(outs(), [&](StringRef className) {
    const StringRef name =
        builder.getPassInstrumentationCallbacks()->getPassNameForClassName(className);
    return name.empty() ? className : name;
  });
  outs() << '\n';
}

} // namespace irstep::record
