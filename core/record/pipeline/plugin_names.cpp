#include "core/record/pipeline/plugin_names.h"

#include <llvm/Passes/PassBuilder.h>

namespace irstep::record {

using namespace llvm;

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

} // namespace irstep::record
