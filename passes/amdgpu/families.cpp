#include "passes/amdgpu/families.h"

#include <llvm/ADT/StringExtras.h>

namespace irstep::passes::amdgpu {
namespace {

using namespace llvm;

/// The opcodes of a list of names with spaces between. `NAME*` stands for `NAME_e32 NAME_e64`.
std::vector<unsigned> opcodes(const Names& names, StringRef list) {
  std::vector<unsigned> result;
  for (StringRef name : split(list, ' ')) {
    if (name.consume_back("*"))
      for (const char* encoding : {"_e32", "_e64"})
        result.push_back(names.opcode(name.str() + encoding));
    else
      result.push_back(names.opcode(name));
  }
  return result;
}

Families::Set setOf(const Names& names, StringRef list) {
  return {from_range, opcodes(names, list)};
}

template <typename Value>
Families::Map<Value> mapOf(const Names& names,
                           std::initializer_list<std::pair<const char*, Value>> rows) {
  Families::Map<Value> result;
  for (const auto& [list, value] : rows)
    for (const unsigned opcode : opcodes(names, list))
      result.try_emplace(opcode, value);
  return result;
}

Families::Map<unsigned> pairsOf(const Names& names,
                                std::initializer_list<std::pair<const char*, const char*>> rows) {
  Families::Map<unsigned> result;
  for (const auto& [from, to] : rows)
    result[names.opcode(from)] = names.opcode(to);
  return result;
}

Families::Map<BitOperation> findBitOperations(const Names& names) {
  using enum BitOperation::Kind;
  return mapOf<BitOperation>(names, {{"S_NOT_B32 V_NOT_B32*", {Not}},
                                     {"S_AND_B32 V_AND_B32*", {And}},
                                     {"S_OR_B32 V_OR_B32*", {Or}},
                                     {"S_XOR_B32 V_XOR_B32*", {Xor}},
                                     {"S_NAND_B32", {Nand}},
                                     {"S_NOR_B32", {Nor}},
                                     {"S_XNOR_B32", {Xnor}},
                                     {"S_ANDN2_B32", {AndNot}},
                                     {"S_ORN2_B32", {OrNot}},
                                     {"S_LSHL_B32 V_LSHL_B32*", {ShiftLeft}},
                                     {"S_LSHR_B32 V_LSHR_B32*", {ShiftRight}},
                                     {"S_ASHR_I32 V_ASHR_I32*", {ShiftRightSigned}},
                                     {"V_LSHLREV_B32*", {ShiftLeft, true}},
                                     {"V_LSHRREV_B32*", {ShiftRight, true}},
                                     {"V_ASHRREV_I32*", {ShiftRightSigned, true}}});
}

Families::Map<int> findHalfOperations(const Names& names) {
  return mapOf<int>(
      names,
      {{"V_ADD_F16* V_ADD_U16* V_ASHRREV_I16* V_CEIL_F16* V_COS_F16* V_CVT_F16_F32* "
        "V_CVT_F16_I16* V_CVT_F16_U16* V_EXP_F16* V_FLOOR_F16* V_FRACT_F16* V_FREXP_EXP_I16_F16* "
        "V_FREXP_MANT_F16* V_LDEXP_F16* V_LOG_F16* V_LSHLREV_B16* V_LSHRREV_B16* V_MAX_F16* "
        "V_MAX_I16* V_MAX_U16* V_MIN_F16* V_MIN_I16* V_MIN_U16* V_MUL_F16* V_MUL_LO_U16* "
        "V_RCP_F16* V_RNDNE_F16* V_RSQ_F16* V_SIN_F16* V_SQRT_F16* V_SUBREV_F16* V_SUBREV_U16* "
        "V_SUB_F16* V_SUB_U16* V_TRUNC_F16* "
        "V_DIV_FIXUP_F16_e64 V_FMA_F16_e64 V_MAD_F16_e64 V_MAD_I16_e64 V_MAD_U16_e64",
        9},
       {"V_FMAAK_F16 V_FMAC_F16* V_FMAMK_F16 V_MAC_F16* V_MADAK_F16 V_MADMK_F16", 8}});
}

} // namespace

std::int32_t BitOperation::evaluate(std::uint32_t src0, std::uint32_t src1) const {
  if (isReversed)
    std::swap(src0, src1);
  switch (kind) {
  case Kind::Not:
    return ~src0;
  case Kind::And:
    return src0 & src1;
  case Kind::Or:
    return src0 | src1;
  case Kind::Xor:
    return src0 ^ src1;
  case Kind::Nand:
    return ~(src0 & src1);
  case Kind::Nor:
    return ~(src0 | src1);
  case Kind::Xnor:
    return ~(src0 ^ src1);
  case Kind::AndNot:
    return src0 & ~src1;
  case Kind::OrNot:
    return src0 | ~src1;
  case Kind::ShiftLeft:
    return src0 << src1 % 32;
  case Kind::ShiftRight:
    return src0 >> src1 % 32;
  case Kind::ShiftRightSigned:
    return static_cast<std::int32_t>(src0) >> src1 % 32;
  }
  llvm_unreachable("every kind is handled");
}

Families::Families(const Names& names)
    : moves(mapOf<unsigned>(
          names, {{"COPY WWM_COPY S_MOV_B32 S_MOV_B64 S_MOV_B64_IMM_PSEUDO V_MOV_B16_t16_e32 "
                   "V_MOV_B32* V_MOV_B64* V_MOV_B64_PSEUDO V_ACCVGPR_MOV_B32 "
                   "V_ACCVGPR_READ_B32_e64 V_ACCVGPR_WRITE_B32_e64 AV_MOV_B32_IMM_PSEUDO "
                   "AV_MOV_B64_IMM_PSEUDO",
                   1},
                  {"V_MOV_B16_t16_e64", 2}})),
      movesOfConstants(
          opcodes(names, "S_MOV_B32 S_MOV_B64 V_MOV_B16_t16_e64 V_MOV_B32_e32 V_MOV_B64_PSEUDO "
                         "V_ACCVGPR_WRITE_B32_e64 AV_MOV_B32_IMM_PSEUDO AV_MOV_B64_IMM_PSEUDO")),
      bitOperations(findBitOperations(names)),
      selects(setOf(names, "V_CNDMASK_B32* V_CNDMASK_B64_PSEUDO")),
      multiplyAdds(pairsOf(names, {{"V_MAC_F16_e64", "V_MAD_F16_e64"},
                                   {"V_MAC_F32_e64", "V_MAD_F32_e64"},
                                   {"V_FMAC_F16_e64", "V_FMA_F16_gfx9_e64"},
                                   {"V_FMAC_F16_t16_e64", "V_FMA_F16_gfx9_t16_e64"},
                                   {"V_FMAC_F16_fake16_e64", "V_FMA_F16_gfx9_fake16_e64"},
                                   {"V_FMAC_F32_e64", "V_FMA_F32_e64"},
                                   {"V_FMAC_LEGACY_F32_e64", "V_FMA_LEGACY_F32_e64"},
                                   {"V_FMAC_F64_e64", "V_FMA_F64_e64"}})),
      immediateForms(pairsOf(names, {{"S_FMAC_F32", "S_FMAAK_F32"},
                                     {"S_SETREG_B32", "S_SETREG_IMM32_B32"},
                                     {"S_SETREG_B32_mode", "S_SETREG_IMM32_B32_mode"}})),
      shortCarryForms(pairsOf(names, {{"V_ADD_CO_U32_e64", "V_ADD_CO_U32_e32"},
                                      {"V_SUB_CO_U32_e64", "V_SUB_CO_U32_e32"},
                                      {"V_SUBREV_CO_U32_e64", "V_SUBREV_CO_U32_e32"}})),
      negatedForms(
          pairsOf(names, {{"V_PK_ADD_U16", "V_PK_SUB_U16"}, {"V_PK_SUB_U16", "V_PK_ADD_U16"}})),
      laneReads(setOf(names, "V_READFIRSTLANE_B32 V_READLANE_B32")),
      frameAdds(setOf(names, "S_ADD_I32 S_ADD_U32 V_ADD_U32* V_ADD_CO_U32*")),
      wideShifts(setOf(names, "V_LSHL_B64_e64 V_LSHR_B64_e64 V_ASHR_I64_e64 V_LSHLREV_B64_e64 "
                              "V_LSHRREV_B64_e64 V_ASHRREV_I64_e64")),
      scalarHalfFunctions(setOf(names, "V_S_EXP_F16_e64 V_S_LOG_F16_e64 V_S_RCP_F16_e64 "
                                       "V_S_RSQ_F16_e64 V_S_SQRT_F16_e64")),
      clearsHighHalfUntil(findHalfOperations(names)),
      floatMaximums(setOf(names, "V_MAX_F16_e64 V_MAX_F16_t16_e64 V_MAX_F16_fake16_e64 "
                                 "V_MAX_BF16_PSEUDO_e64 V_MAX_F32_e64 V_MAX_F64_e64 "
                                 "V_MAX_NUM_F64_e64 V_PK_MAX_F16 V_PK_MAX_NUM_BF16")),
      floatMultiplies(
          mapOf<unsigned>(names, {{"V_MUL_F16_e64 V_MUL_F16_t16_e64 V_MUL_F16_fake16_e64", 16},
                                  {"V_MUL_F32_e64", 32},
                                  {"V_MUL_F64_e64 V_MUL_F64_pseudo_e64", 64}})),
      floatAdds(
          mapOf<unsigned>(names, {{"V_ADD_F16_e64 V_ADD_F16_t16_e64 V_ADD_F16_fake16_e64", 16},
                                  {"V_ADD_F32_e64", 32},
                                  {"V_ADD_F64_e64 V_ADD_F64_pseudo_e64", 64}})),
      scalarMove(names.opcode("S_MOV_B32")), vectorMove(names.opcode("V_MOV_B32_e32")),
      wideVectorMove(names.opcode("V_MOV_B64_PSEUDO")), halfMove(names.opcode("V_MOV_B16_t16_e64")),
      accumulatorRead(names.opcode("V_ACCVGPR_READ_B32_e64")),
      accumulatorWrite(names.opcode("V_ACCVGPR_WRITE_B32_e64")),
      inlineOnlyMoves(setOf(names, "AV_MOV_B32_IMM_PSEUDO AV_MOV_B64_IMM_PSEUDO")) {}

const Families& Families::of(const Names& names) {
  static const Families families(names);
  return families;
}

} // namespace irstep::passes::amdgpu
