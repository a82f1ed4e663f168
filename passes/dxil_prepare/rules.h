#pragma once

#include "core/decision/rule.h"

#include <array>

namespace irstep::passes::dxil {

using decision::Rule;

inline constexpr Rule insertBitcast{
    "dxil-prepare.insert-bitcast",
    "DXIL's pointers have element types. A load, store or GEP that uses another type gets a no-op "
    "bitcast, which the DXIL writer turns into a real one.",
    Rule::Switch::Unsound};
inline constexpr Rule typeAgrees{
    "dxil-prepare.type-agrees",
    "No bitcast is needed where the access has the pointer's element type. That is the type on "
    "which its definition and all its uses agree, or i8 if they do not."};
inline constexpr Rule globalArray{
    "dxil-prepare.global-array",
    "No bitcast is needed to access a global array as its element type."};
inline constexpr Rule arrayAlloca{
    "dxil-prepare.array-alloca",
    "No bitcast is needed to access an array alloca as its element type."};
inline constexpr Rule constantGeps{
    "dxil-prepare.constant-geps",
    "No bitcast is needed where a chain of constant GEPs leads down to a global array of the "
    "accessed type."};
inline constexpr Rule newerAttributes{
    "dxil-prepare.newer-attributes",
    "DXIL is LLVM 3.7's IR, so newer enum attributes go from functions, parameters and calls. The "
    "memory attribute stays, since 3.7 has older spellings for it.",
    Rule::Switch::Unsound};
inline constexpr Rule neededAttributes{
    "dxil-prepare.needed-attributes",
    "A newer attribute stays if the IR is invalid without it, such as elementtype on an operand of "
    "inline assembly.",
    Rule::Switch::Fixed};
inline constexpr Rule stringAttributes{
    "dxil-prepare.string-attributes",
    "String attributes go from functions, except waveops-include-helper-lanes and "
    "fp32-denorm-mode, which DXIL defines.",
    Rule::Switch::Unsound};
inline constexpr Rule experimentalAttributes{
    "dxil-prepare.experimental-attributes",
    "String attributes that start with exp- stay when dx.valver is 0.0, which means that the "
    "shader will not be validated."};
inline constexpr Rule instructionMetadata{
    "dxil-prepare.instruction-metadata",
    "Instructions keep only debug metadata, range, alias.scope, noalias, dx.nonuniform, "
    "dx.controlflow.hints and dx.precise.",
    Rule::Switch::Unsound};
inline constexpr Rule moduleFlags{
    "dxil-prepare.module-flags",
    "LLVM 3.7 knows the module flag behaviours 1 to 6. A flag with a higher one becomes a Warning "
    "(2).",
    Rule::Switch::Unsound};
inline constexpr Rule rootSignatures{
    "dxil-prepare.root-signatures",
    "dx.rootsignatures is removed: root signatures are stored beside the DXIL, not in it.",
    Rule::Switch::Unsound};

inline constexpr std::array rules{&insertBitcast,       &typeAgrees,       &globalArray,
                                  &arrayAlloca,         &constantGeps,     &newerAttributes,
                                  &neededAttributes,    &stringAttributes, &experimentalAttributes,
                                  &instructionMetadata, &moduleFlags,      &rootSignatures};

} // namespace irstep::passes::dxil
