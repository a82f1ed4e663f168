#pragma once

#include "core/decision/rule.h"

#include <array>

namespace irstep::passes::promote_alloca::rules {

using decision::Rule;
using enum Rule::Switch;

// The function.

inline constexpr Rule enabled{
    "promote-alloca.enabled",
    "The pass runs on AMDGPU targets, unless a flag or a target feature switches it off.", Fixed};
inline constexpr Rule order{
    "promote-alloca.order",
    "Allocas draw on the register budget in the order of their scores. Each use scores 1, and "
    "more for each loop around it. With the rule off, they keep the order of the code."};
inline constexpr Rule budget{
    "promote-alloca.budget",
    "All vectors of a function together may take only a share of its vector registers (VGPRs), "
    "by default a quarter. More would risk spills, or fewer waves running at once."};
inline constexpr Rule lds{
    "promote-alloca.lds",
    "LLVM may move an alloca that did not become a vector to the local data share (LDS). Our pass "
    "does not model that, and only says when it happened.",
    Fixed};

// The alloca.

inline constexpr Rule promote{
    "promote-alloca.promote",
    "An alloca whose uses can all be expressed on a vector becomes a vector value, which lives in "
    "registers and not in slow scratch memory."};
inline constexpr Rule staticAlloca{
    "promote-alloca.static",
    "Only an alloca in the entry block, without an element count, is a candidate.", Fixed};
inline constexpr Rule vectorType{
    "promote-alloca.vector-type",
    "The alloca must be an array or vector of at least two integers, floats or pointers, each of "
    "which fills its bytes exactly.",
    Fixed};
inline constexpr Rule flatten{
    "promote-alloca.flatten",
    "Nested arrays and arrays of vectors become one flat vector. Padding becomes elements too, so "
    "that byte offsets keep their meaning."};
inline constexpr Rule sizeLimit{
    "promote-alloca.size-limit",
    "One vector may take only so many 32-bit registers, by default 32."};
inline constexpr Rule allOrNothing{
    "promote-alloca.all-or-nothing",
    "An alloca is promoted with all of its uses or not at all, so one refused use keeps every "
    "access in memory.",
    Fixed};

// Its addresses.

inline constexpr Rule elementIndex{
    "promote-alloca.element-index",
    "An address becomes an element index: its byte offset divided by the size of an element. The "
    "division must be exact, and the offset may hold at most one variable.",
    Fixed};
inline constexpr Rule variableIndex{
    "promote-alloca.variable-index",
    "An index need not be constant, since the GPU can pick a register by a number that is computed "
    "at run time."};
inline constexpr Rule nestedGep{
    "promote-alloca.nested-gep",
    "A getelementptr of a getelementptr is followed back to the alloca, and the offsets along the "
    "chain are added up."};
inline constexpr Rule wrappingIndex{
    "promote-alloca.wrapping-index",
    "Without inbounds, a large index can wrap around the address space and come back to the "
    "alloca. "
    "The vector's index then drops the high bits that the address drops. LLVM lacks this rule.",
    Unsound};
inline constexpr Rule escape{
    "promote-alloca.escape",
    "Registers have no address. So the address must not be stored, passed on, cast, compared or "
    "merged with another one.",
    Fixed};

// Its accesses.

inline constexpr Rule simpleAccess{"promote-alloca.simple-access",
                                   "A volatile or atomic access must really happen in memory.",
                                   Unsound};
inline constexpr Rule elementAccess{
    "promote-alloca.element-access",
    "A load of one element becomes an extractelement, and a store an insertelement. The type may "
    "differ from the element's if a cast between them keeps every bit.",
    Fixed};
inline constexpr Rule subVector{
    "promote-alloca.sub-vector",
    "A load or store of a vector that covers whole elements reads or replaces those elements."};
inline constexpr Rule wholeAccess{
    "promote-alloca.whole-access",
    "A load of the whole alloca is the vector itself, and a store of it is the new vector."};
inline constexpr Rule fill{
    "promote-alloca.memset",
    "A memset of the whole alloca becomes a vector with that byte everywhere."};
inline constexpr Rule copy{
    "promote-alloca.memcpy",
    "A memcpy or memmove of whole elements, between constant places in the same alloca, becomes a "
    "shufflevector."};
inline constexpr Rule objectSize{
    "promote-alloca.object-size",
    "A call of llvm.objectsize becomes the number of bytes from its address to the end of the "
    "alloca, or \"unknown\" if the index is variable."};
inline constexpr Rule marker{
    "promote-alloca.marker",
    "Lifetime markers and assumptions only describe the memory, so they go away with it."};
inline constexpr Rule controlFlow{
    "promote-alloca.control-flow",
    "A block starts with the vector that its predecessors ended with. Where they may differ, a phi "
    "merges them.",
    Fixed};

inline constexpr std::array all{
    &enabled,       &staticAlloca, &vectorType,    &flatten, &sizeLimit,    &elementIndex,
    &variableIndex, &nestedGep,    &wrappingIndex, &escape,  &simpleAccess, &elementAccess,
    &subVector,     &wholeAccess,  &fill,          &copy,    &objectSize,   &marker,
    &allOrNothing,  &order,        &budget,        &promote, &controlFlow,  &lds};

} // namespace irstep::passes::promote_alloca::rules
