#include "core/decision/log.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>

namespace irstep::decision {

using namespace llvm;

void Log::report(const Report& report) {
  if (listener_ && !stopped_)
    listener_(report);
}

bool Log::apply(const Rule& rule, Subject subject, std::string_view reason, const Facts& facts) {
  if (!isOn(rule)) {
    Facts withReason{{"With the rule on", std::string(reason)}};
    withReason.insert(withReason.end(), facts.begin(), facts.end());
    refuse(rule, subject, "Not done: the rule " + std::string(rule.id) + " is switched off.",
           withReason);
    return false;
  }
  stopped_ = isAtLimit();
  if (!stopped_)
    report({rule.id, Outcome::Applied, ++settings_.decisionsApplied, subject, reason, facts});
  return !stopped_;
}

void Log::accept(const Rule& rule, Subject subject, std::string_view reason, const Facts& facts) {
  report({rule.id, Outcome::Applied, 0, subject, reason, facts});
}

void Log::refuse(const Rule& rule, Subject subject, std::string_view reason, const Facts& facts) {
  report({rule.id, Outcome::Refused, 0, subject, reason, facts});
}

void Log::note(const Rule& rule, Subject subject, std::string_view reason, const Facts& facts) {
  report({rule.id, Outcome::Noted, 0, subject, reason, facts});
}

void Log::numberValues(const Function& function) {
  unsigned next = 0;
  const auto number = [&](const Value& value) {
    if (!value.hasName() && !value.getType()->isVoidTy())
      numbers_[&value] = next++;
  };
  for_each(function.args(), number);
  for (const BasicBlock& block : function) {
    number(block);
    for_each(block, number);
  }
}

std::string Log::nameOf(const Value& value) const {
  if (!value.hasName() && isa<Instruction, Argument, BasicBlock>(value)) {
    const auto found = numbers_.find(&value);
    return found == numbers_.end() ? "a new value" : "%" + std::to_string(found->second);
  }
  std::string name;
  raw_string_ostream stream(name);
  value.printAsOperand(stream, false);
  return name;
}

} // namespace irstep::decision
