#include "core/text/encoding.h"
#include "passes/regbank_legalize/lowerings.h"
#include "passes/regbank_legalize/row.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/CodeGen/TargetOpcodes.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irstep::passes::regbank_legalize {
namespace {

using namespace llvm;
using testing::StartsWith;

TEST(BankRules, ReadsEveryPartOfARow) {
  RowTable table;
  ASSERT_EQ(toString(table.read("f", "G_AND,\nG_OR: # bits\n\n"
                                     "  divergent b64, p1|v2s16 if !signed, +salu-float"
                                     " -> vgpr = vgpr..., sgpr.first then split-halves")),
            "");
  ASSERT_EQ(table.rowsFor(TargetOpcode::G_AND).size(), 1U);
  EXPECT_EQ(table.rowsFor(TargetOpcode::G_AND), table.rowsFor(TargetOpcode::G_OR));
  const Row& row = *table.rowsFor(TargetOpcode::G_OR).front();
  EXPECT_EQ(row.location, "f:4");
  EXPECT_EQ(row.registers[0].uniform, false);
  EXPECT_TRUE(row.registers[0].types[0].matches(LLT::pointer(1, 64)));
  EXPECT_FALSE(row.registers[0].types[0].matches(LLT::scalar(32)));
  EXPECT_TRUE(row.registers[1].types[1].matches(LLT::fixed_vector(2, 16)));
  EXPECT_FALSE(row.registers[1].types[1].matches(LLT::scalar(32)));
  EXPECT_FALSE(row.conditions[0].wanted);
  EXPECT_EQ(row.conditions[1].feature, "salu-float");
  EXPECT_FALSE(row.operands.canCover(0));
  EXPECT_EQ(row.operands.at(0, 1).name, "sgpr.first");
  EXPECT_EQ(row.operands.at(2, 4).name, "vgpr");
  EXPECT_EQ(row.operands.at(3, 4).name, "sgpr.first");
  EXPECT_EQ(row.lowering->name, "split-halves");
}

TEST(BankRules, ReadsAFileAsWindowsSavesIt) {
  RowTable table;
  ASSERT_EQ(
      toString(table.read("f", text::cleanText("\xEF\xBB\xBFllvm.amdgcn.ler*:\r\n# gr\xC3\xBCn\r\n"
                                               "\ts32 -> vgpr = vgpr...\r\n"))),
      "");
  const auto rows = table.rowsFor(Intrinsic::amdgcn_lerp | intrinsicBit);
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0]->location, "f:3");
  EXPECT_EQ(rows[0]->text, "s32 -> vgpr = vgpr...");
}

TEST(BankRules, ABadRowNamesItsLineAndItsFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"\nG_ADDD: -> =", "f:2: 'G_ADDD' is no generic opcode"},
      {"V_ADD_U32_e32: -> =", "f:1: 'V_ADD_U32_e32' is no generic opcode"},
      {"llvm.amdgcn.rcp.f32: -> =", "f:1: 'llvm.amdgcn.rcp.f32' is no generic opcode"},
      {"s32 -> vgpr =", "f:1: a row must follow opcodes"},
      {"G_ADD,\ns32 -> vgpr =", "f:2: a list of opcodes must end in ':'"},
      {"G_ADD:\n# nothing", "f:1: these opcodes have no row"},
      {"G_ADD:\nG_SUB: -> =", "f:2: the opcodes above this line have no row"},
      {"G_ADD: s32 vgpr = vgpr", "f:1: a row needs '->'"},
      {"G_ADD: s32 -> vgpr", "f:1: '=' must stand between"},
      {"G_ADD: i32 -> =", "f:1: 'i32' is no type"},
      {"G_ADD: s0 -> =", "f:1: 's0' is no type"},
      {"G_ADD: v1s32 -> =", "f:1: 'v1s32' is no type"},
      {"G_ADD: s99999999999 -> =", "f:1: 's99999999999' is no type"},
      {"G_ADD: if -> =", "f:1: 'if' needs a condition"},
      {"G_ADD: if +warp -> =", "f:1: 'warp' is no feature"},
      {"G_ADD: if odd -> =", "f:1: 'odd' is no condition"},
      {"G_ADD: -> sgpr.first =", "f:1: 'sgpr.first' cannot be the bank of a result"},
      {"G_ADD: -> = sgpr.trunc", "f:1: 'sgpr.trunc' cannot be the bank of an operand"},
      {"G_ADD: -> = vgpr..., sgpr...", "f:1: only one bank"},
      {"G_ADD: -> sgpr = sgpr.waterfall", "f:1: each turn of a waterfall loop"},
      {"G_ADD: -> = then magic", "f:1: 'magic' is no lowering"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(toString(RowTable().read("f", text)), StartsWith(message));
}

TEST(BankRules, EachLoweringIsUsedByABuiltInRow) {
  DenseSet<const Lowering*> used;
  constexpr Operation pastGenericOpcodes = 10000;
  for (Operation opcode = 0; opcode < pastGenericOpcodes; ++opcode)
    for (const Row* row : RowTable::builtIn().rowsFor(opcode))
      used.insert(row->lowering);
  for (const Lowering& lowering : lowerings())
    EXPECT_TRUE(used.contains(&lowering)) << lowering.name;
}

} // namespace
} // namespace irstep::passes::regbank_legalize
