#include "core/record/pipeline/pass_parameters.h"

#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/raw_ostream.h>

namespace irstep::record {

using namespace llvm;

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

std::string parametersOfRunningPass(StringRef pass, unsigned occurrence) {
  std::string text;
  raw_string_ostream stream(text);
  if (const auto* entry = static_cast<const PrettyStackTraceEntry*>(SavePrettyStackState()))
    entry->print(stream);
  const StringRef pipeline = StringRef(text).split("Running pass \"").second.split('"').first;
  return parametersIn(pipeline, pass, pipeline.contains('(') ? occurrence : 0).str();
}

} // namespace irstep::record
