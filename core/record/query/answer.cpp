#include "core/record/query/answer.h"

#include "core/record/query/uniformity.h"

namespace irstep::record {
namespace {

using namespace llvm;

Error report(const Query& query, Recorder& recorder, OwnPasses& passes) {
  const auto function = find_if(
      recorder.module(), [&](const Function& each) { return recorder.unitOf(each) == query.unit; });
  if (function == recorder.module().end())
    return createStringError("the replay has no such function");
  if (query.topic != "uniformity")
    return createStringError("there is no query '" + query.topic + "'");
  decision::Log log(passes.settings(),
                    [&](const decision::Report& row) { recorder.addDecision(row, &*function); });
  if (recorder.languageOf(*function) != trace::Language::Ir) {
    MachineFunction* code = recorder.machineCodeOf(*function);
    return code ? reportUniformity(*code, log)
                : createStringError("LLVM no longer holds the function's machine code");
  }
  std::optional<Error> result;
  passes.withContext(*function, log, "", [&](const decision::FunctionContext& context) {
    result = reportUniformity(*function, context);
  });
  return std::move(*result);
}

} // namespace

void answer(const Query& query, Recorder& recorder, OwnPasses& passes) {
  const PassRun run{.pass = query.topic};
  recorder.begin(run);
  if (Error error = report(query, recorder, passes))
    recorder.refuse(query.topic, nullptr, toString(std::move(error)));
  else
    recorder.end(run);
  std::_Exit(0); // A pass manager cannot be left halfway.
}

} // namespace irstep::record
