#pragma once

#include "core/decision/rule.h"
#include "core/trace/decision.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringSet.h>

#include <any>
#include <string>
#include <vector>

namespace llvm {
class Function;
class MachineInstr;
class Value;
} // namespace llvm

namespace irstep::decision {

using trace::Outcome;
using trace::Verdict;

/// An instruction, or in IR also an argument, a block or the function. It must be alive when it
/// is reported, so a pass reports first and rewrites after. Empty for the module.
struct Subject {
  Subject() = default;
  Subject(const llvm::Value* value, int operand = -1) : value(value), operand(operand) {}
  Subject(const llvm::MachineInstr* instruction, int operand = -1)
      : machineInstruction(instruction), operand(operand) {}

  const llvm::Value* value = nullptr;
  const llvm::MachineInstr* machineInstruction = nullptr;
  int operand = -1;
};

/// The window lists facts under their groups, links those that are `about` an instruction, and
/// ticks or crosses those that have a verdict.
struct Fact {
  std::string name;
  std::string value;
  std::string_view group;
  Subject about;
  Verdict verdict = Verdict::None;
};

using Facts = std::vector<Fact>;

struct Report {
  std::string_view rule;
  Outcome outcome;
  std::uint32_t ordinal;
  Subject subject;
  std::string_view reason;
  const Facts& facts;
};

/// What the user asked of our passes, and what they have used of it.
struct Settings {
  llvm::StringSet<> disabledRules;
  std::optional<std::uint32_t> decisionLimit;
  std::uint32_t decisionsApplied = 0;
  /// What `PassDefinition::readBankRules` made of the user's files; empty if there are none.
  std::any bankRules;
};

/// What a pass reports to. A reason is one sentence that a student can follow, with the actual
/// values in it.
class Log {
public:
  using Listener = std::function<void(const Report&)>;

  Log(Settings& settings, Listener listener)
      : settings_(settings), listener_(std::move(listener)) {}

  [[nodiscard]] bool isOn(const Rule& rule) const {
    return settings_.disabledRules.empty() || !settings_.disabledRules.contains(rule.id);
  }

  /// Reports a change that the pass is about to make, and that the user can step over by itself.
  /// False if the pass must not make it: the rule is off, which is reported as a refusal, or the
  /// decision limit is reached.
  [[nodiscard]] bool apply(const Rule& rule, Subject subject, std::string_view reason,
                           const Facts& facts = {});
  /// Reports a rule that held, where that is only a part of a change, or no change at all.
  void accept(const Rule& rule, Subject subject, std::string_view reason, const Facts& facts = {});
  void refuse(const Rule& rule, Subject subject, std::string_view reason, const Facts& facts = {});
  /// Reports what is neither done nor refused, such as a case that the pass does not model.
  void note(const Rule& rule, Subject subject, std::string_view reason, const Facts& facts = {});

  /// No more changes will be allowed. Once `apply` has turned one down, nothing more is reported.
  [[nodiscard]] bool isAtLimit() const {
    return settings_.decisionLimit && settings_.decisionsApplied >= *settings_.decisionLimit;
  }

  [[nodiscard]] const std::any& bankRules() const { return settings_.bankRules; }

  /// Says why a GlobalISel pass has marked its function as failed. On the real code this becomes
  /// a fallback or a fatal error, as `-global-isel-abort` says; on a twin's copy, neither.
  void giveUp(std::string reason) { failure_ = std::move(reason); }
  [[nodiscard]] const std::string& failure() const { return failure_; }

  /// Fixes the numbers of a function's unnamed values. It is called before a pass runs.
  void numberValues(const llvm::Function& function);
  /// As the state before the pass shows it: `%sum`, `%5`, `@table`, `7`.
  [[nodiscard]] std::string nameOf(const llvm::Value& value) const;

private:
  void report(const Report& report);

  Settings& settings_;
  Listener listener_;
  llvm::DenseMap<const llvm::Value*, unsigned> numbers_;
  std::string failure_;
  bool stopped_ = false;
};

} // namespace irstep::decision
