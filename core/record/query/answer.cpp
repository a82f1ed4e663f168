#include "core/record/query/answer.h"

#include "core/record/query/pressure.h"
#include "core/record/query/uniformity.h"

namespace irstep::record {
namespace {

using namespace llvm;
using Rows = std::vector<decision::Facts>;

constexpr decision::Rule pressureRow{"query.pressure"};

Function* functionOf(const Query& query, const Recorder& recorder) {
  const auto found = find_if(
      recorder.module(), [&](const Function& each) { return recorder.unitOf(each) == query.unit; });
  return found == recorder.module().end() ? nullptr : &*found;
}

/// `earlier` is what was measured on the way.
Error report(const Query& query, Recorder& recorder, OwnPasses& passes, Rows earlier) {
  Function* function = functionOf(query, recorder);
  if (!function)
    return createStringError("the replay has no such function");
  decision::Log log(passes.settings(),
                    [&](const decision::Report& row) { recorder.addDecision(row, function); });
  const bool isIr = recorder.languageOf(*function) == trace::Language::Ir;
  MachineFunction* code = isIr ? nullptr : recorder.machineCodeOf(*function);
  if (!isIr && !code)
    return createStringError("LLVM no longer holds the function's machine code");
  if (query.topic == pressureTopic || query.topic == pressureStepsTopic) {
    append_range(earlier, measurePressure(recorder, *function));
    for (const decision::Facts& row : earlier)
      log.note(pressureRow, {}, "", row);
    return Error::success();
  }
  if (query.topic != "uniformity")
    return createStringError("there is no query '" + query.topic + "'");
  if (code)
    return reportUniformity(*code, log);
  std::optional<Error> result;
  passes.withContext(*function, log, "", [&](const decision::FunctionContext& context) {
    result = reportUniformity(*function, context);
  });
  return std::move(*result);
}

[[noreturn]] void endWithAnswer(const Query& query, Recorder& recorder, OwnPasses& passes,
                                Rows earlier) {
  const PassRun run{.pass = query.topic};
  recorder.begin(run);
  if (Error error = report(query, recorder, passes, std::move(earlier)))
    recorder.refuse(query.topic, nullptr, toString(std::move(error)));
  else
    recorder.end(run);
  std::_Exit(0); // A pass manager cannot be left halfway.
}

} // namespace

void answer(const Query& query, Recorder& recorder, OwnPasses& passes) {
  endWithAnswer(query, recorder, passes, {});
}

void awaitAnswer(const Query& query, Recorder& recorder, OwnPasses& passes) {
  const auto earlier = std::make_shared<Rows>();
  if (query.topic == pressureStepsTopic)
    recorder.inspectWith([&, earlier](const PassRun&, std::span<const trace::UnitId> changed) {
      if (recorder.lastStep() != 0 && !is_contained(changed, query.unit))
        return;
      if (Function* function = functionOf(query, recorder))
        append_range(*earlier, measurePressure(recorder, *function));
    });
  recorder.afterStep(query.step,
                     [&, earlier] { endWithAnswer(query, recorder, passes, std::move(*earlier)); });
}

} // namespace irstep::record
