#pragma once

#include "core/decision/rule.h"
#include "passes/regbank_legalize/emitter.h"
#include "passes/regbank_legalize/row.h"

#include <variant>

namespace irstep::passes::regbank_legalize {

/// An instruction's virtual registers, as rows count them: the results, then the operands.
struct Signature {
  explicit Signature(llvm::MachineInstr& instruction);

  llvm::MachineInstr& instruction;
  llvm::SmallVector<llvm::MachineOperand*> registers;
  std::size_t resultCount = 0;
};

/// What gets one register from where it is to where a row wants it.
struct Move {
  enum class Kind : std::uint8_t {
    Copy,
    ReadBack,
    FromLaneMask,
    ToLaneMask,
    Truncate,
    Extend,
    FirstLane,
    Waterfall,
  };

  Kind kind;
  llvm::MachineOperand* operand;
  Place place;
};

/// What a row does to an instruction.
struct Plan {
  const Row* row;
  llvm::SmallVector<Move> moves;
};

/// The plan, or why the row does not match.
std::variant<Plan, std::string> tryRow(const Row& row, const Signature& signature,
                                       const Emitter& emit);

void carryOut(const Plan& plan, llvm::MachineInstr& instruction, Emitter& emit);

const decision::Rule& ruleOf(const Move& move, const Emitter& emit);
/// A few words for what it adds, and a clause on why.
std::pair<std::string_view, std::string> describe(const Move& move, const Emitter& emit);

/// As rows write it: `s32`, `p1`, `v2s16`.
std::string spell(llvm::LLT type);

} // namespace irstep::passes::regbank_legalize
