#pragma once

#include "core/decision/rule.h"

#include <array>

namespace irstep::passes::fold::rules {

using decision::Rule;

// The forms in which an instruction can take a value.

inline constexpr Rule fold{
    "fold-operands.fold",
    "The source of a move or copy replaces the register that a use reads, if every check passes."};
inline constexpr Rule commute{
    "fold-operands.commute",
    "The two sources are swapped if the value fits only in the other one."};
inline constexpr Rule multiplyAdd{
    "fold-operands.multiply-add",
    "A MAC or FMAC adds to its own result register. As a MAD or FMA it can add any source."};
inline constexpr Rule immediateForm{
    "fold-operands.immediate-form",
    "S_FMAC_F32 and S_SETREG_B32 have twins that hold a constant in place of a register."};
inline constexpr Rule packedHalves{
    "fold-operands.packed-halves",
    "A pair of 16-bit values becomes an inline constant if op_sel can pick both halves from one."};
inline constexpr Rule untieAccumulator{
    "fold-operands.untie-accumulator",
    "A matrix multiply whose accumulator is a constant no longer needs it in its result register."};
inline constexpr Rule scalarAddress{
    "fold-operands.scalar-address",
    "A frame index is the same in all lanes, so a scratch access takes it as its scalar address."};
inline constexpr Rule copyToMove{
    "fold-operands.copy-to-move",
    "A COPY reads only registers, so a copy of a constant becomes a move."};
inline constexpr Rule uniformLane{
    "fold-operands.uniform-lane",
    "Reading one lane of a value that is the same in all lanes is a scalar move or copy."};
inline constexpr Rule shrink{"fold-operands.shrink",
                             "An add or subtract with a carry takes its 32-bit encoding, which has "
                             "room for a literal. A later pass folds it in."};
inline constexpr Rule keepSwapped{
    "fold-operands.keep-swapped",
    "LLVM does not swap the sources back if a fold fails on EXEC, or if it cannot shrink an add or "
    "subtract with a carry. The result is the same either way."};

// The legality check, in its order.

inline constexpr Rule hasSlot{"fold-operands.has-slot",
                              "Only an explicit operand with a register class can be replaced: not "
                              "an implicit one, nor one of a PHI or REG_SEQUENCE.",
                              Rule::Switch::Fixed};
inline constexpr Rule stableSource{
    "fold-operands.stable-source",
    "A physical register may be overwritten before the use, unless it is a constant one.",
    Rule::Switch::Unsound};
inline constexpr Rule subRegister{"fold-operands.sub-register",
                                  "A use that reads part of a register gets that part of a number. "
                                  "Other sources are folded only whole.",
                                  Rule::Switch::Fixed};
inline constexpr Rule copyTarget{
    "fold-operands.copy-target",
    "A copy to a physical register is left to the register coalescer, which can often remove it."};
inline constexpr Rule slotAccepts{
    "fold-operands.slot-accepts",
    "The operand must accept this kind of value. Many take only registers.", Rule::Switch::Unsound};
inline constexpr Rule stackAccess{"fold-operands.stack-access",
                                  "A frame index is an address only in an access to the function's "
                                  "own scratch memory, with no other base or scale.",
                                  Rule::Switch::Unsound};
inline constexpr Rule splat{"fold-operands.splat",
                            "A constant stands for a whole REG_SEQUENCE only if the operand "
                            "repeats it in elements of the same size.",
                            Rule::Switch::Unsound};
inline constexpr Rule secondFrameIndex{"fold-operands.second-frame-index",
                                       "An instruction holds at most one frame index, since frame "
                                       "lowering cannot repair two. The same one may appear twice.",
                                       Rule::Switch::Unsound};
inline constexpr Rule registerClass{
    "fold-operands.register-class",
    "A register must have the file, size and alignment that the operand needs.",
    Rule::Switch::Unsound};
inline constexpr Rule constantBus{
    "fold-operands.constant-bus",
    "A vector instruction reads SGPRs and literals over the constant bus: one before gfx10, and "
    "two from then on, but for 64-bit shifts. An implicit VCC or M0 counts.",
    Rule::Switch::Unsound};
inline constexpr Rule literalEncoding{
    "fold-operands.literal-encoding",
    "A value that is no inline constant for the operand's type needs a literal word, which the "
    "operand and the encoding must allow.",
    Rule::Switch::Unsound};
inline constexpr Rule literalCount{
    "fold-operands.literal-count",
    "An instruction has one literal word, which several operands may share.",
    Rule::Switch::Unsound};
inline constexpr Rule execUnchanged{
    "fold-operands.exec-unchanged",
    "A vector move writes only the active lanes, so EXEC must be the same at the use. Up to 20 "
    "instructions of one block are searched.",
    Rule::Switch::Unsound};
inline constexpr Rule carryFree{
    "fold-operands.carry-free",
    "The 32-bit encoding writes its carry to VCC, so VCC must not be in use.",
    Rule::Switch::Unsound};

// Simplifications.

inline constexpr Rule evaluate{
    "fold-operands.evaluate",
    "A 32-bit bitwise operation or shift on constants becomes a move of its result."};
inline constexpr Rule identity{"fold-operands.identity",
                               "AND or OR with 0 or -1, and XOR with 0, become a copy or a move."};
inline constexpr Rule flagUnused{
    "fold-operands.flag-unused",
    "An operation that also sets SCC is simplified only if that result is dead.",
    Rule::Switch::Unsound};
inline constexpr Rule select{"fold-operands.select",
                             "A select between two equal values becomes a copy or a move."};
inline constexpr Rule highBits{
    "fold-operands.high-bits",
    "An AND with 0xffff goes if the instruction before it already cleared the high half."};
inline constexpr Rule deadMove{
    "fold-operands.dead-move",
    "A move, copy or REG_SEQUENCE that nothing reads any more is removed."};
inline constexpr Rule repeatedM0{
    "fold-operands.repeated-m0",
    "A write to M0 goes if M0 already has that value from earlier in the block."};
inline constexpr Rule halfCopy{
    "fold-operands.half-copy",
    "SGPRs have no 16-bit halves, so a copy of a half between 32-bit SGPRs copies the whole."};
inline constexpr Rule vectorAdd{
    "fold-operands.vector-add",
    "Scalar arithmetic on a frame index that is only copied to a VGPR is done in the VGPR."};
inline constexpr Rule clamp{
    "fold-operands.clamp",
    "A clamped max(x, x) becomes the clamp bit of the instruction that computes x."};
inline constexpr Rule outputModifier{"fold-operands.output-modifier",
                                     "A multiplication by 0.5, 2 or 4 becomes the output modifier "
                                     "of the instruction before it, where the float mode allows."};

// Accumulator registers.

inline constexpr Rule agprSequence{
    "fold-operands.agpr-sequence",
    "A copy of a REG_SEQUENCE to AGPRs is built in AGPRs, element by element."};
inline constexpr Rule agprOperand{"fold-operands.agpr-operand",
                                  "From gfx90a on, a REG_SEQUENCE of values from AGPRs stays in "
                                  "AGPRs if its one user can read them."};
inline constexpr Rule agprPhi{
    "fold-operands.agpr-phi",
    "A PHI of values copied from AGPRs becomes a PHI of AGPRs, with one copy after it."};
inline constexpr Rule agprLoad{
    "fold-operands.agpr-load",
    "From gfx90a on, a load whose result only goes to AGPRs writes them itself."};
inline constexpr Rule agprCache{"fold-operands.agpr-cache",
                                "gfx908 copies between AGPRs through a VGPR, so an element that "
                                "several PHIs read is put in one once."};

inline constexpr Rule notModelled{
    "fold-operands.not-modelled",
    "The pass does not model this kind of move or function, and leaves it alone.",
    Rule::Switch::Fixed};

inline constexpr std::array all{&fold,
                                &commute,
                                &multiplyAdd,
                                &immediateForm,
                                &packedHalves,
                                &untieAccumulator,
                                &scalarAddress,
                                &copyToMove,
                                &uniformLane,
                                &shrink,
                                &keepSwapped,
                                &hasSlot,
                                &stableSource,
                                &subRegister,
                                &copyTarget,
                                &slotAccepts,
                                &stackAccess,
                                &splat,
                                &secondFrameIndex,
                                &registerClass,
                                &constantBus,
                                &literalEncoding,
                                &literalCount,
                                &execUnchanged,
                                &carryFree,
                                &evaluate,
                                &identity,
                                &flagUnused,
                                &select,
                                &highBits,
                                &deadMove,
                                &repeatedM0,
                                &halfCopy,
                                &vectorAdd,
                                &clamp,
                                &outputModifier,
                                &agprSequence,
                                &agprOperand,
                                &agprPhi,
                                &agprLoad,
                                &agprCache,
                                &notModelled};

} // namespace irstep::passes::fold::rules
