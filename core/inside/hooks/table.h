#pragma once

#include <cstdint>

/// The functions of LLVM at which a replay sees code change. An upgrade of LLVM is mended here: a
/// test fails for each that no longer fires.
///
/// A hook hears only of calls from other files of LLVM than its own, and of none that is inlined.
/// It must take at most six words, no floating-point number, and return at most two words. Those of
/// `IRSTEP_HOOKS` may take two more words, which no listener gets.
namespace irstep::inside {

/// What a hook is about to do to its subject.
enum class Deed : std::uint8_t {
  // The subject is a value of the IR.
  Create,
  CreateBlock,
  Destroy,
  Replace,
  Erase,
  Alter,
  /// Instructions leave the subject, which is a block, for another.
  Drain,
  // A machine instruction, or one of its operands.
  InsertMachine,
  EraseMachine,
  AlterMachine,
  AlterOperand,
  /// The subject is a virtual register.
  AlterRegister,
  /// The subject is a new function.
  Declare,
  /// A change to something else.
  Other,
  /// A pass asks a debug counter whether to go on.
  Count,
  /// A pass asks whether an instruction is dead, as InstCombine does around each visit.
  Probe,
  /// It changes nothing yet, and tells where new code comes from.
  Tell,
};

// A row has a name, the deed, which word of the arguments is the subject, and the symbol.
// clang-format off
#define IRSTEP_HOOKS(HOOK) \
  HOOK(constructInstruction, Create, 0, "_ZN4llvm11InstructionC2EPNS_4TypeEjNS_4User9AllocInfoENS_14InsertPositionE") \
  HOOK(constructBlock, CreateBlock, 0, "_ZN4llvm10BasicBlockC1ERNS_11LLVMContextERKNS_5TwineEPNS_8FunctionEPS0_") \
  HOOK(destroyInstruction, Destroy, 0, "_ZN4llvm11InstructionD2Ev") \
  HOOK(replaceAllUses, Replace, 0, "_ZN4llvm5Value18replaceAllUsesWithEPS0_") \
  HOOK(replaceSomeUses, Replace, 0, "_ZN4llvm5Value17replaceUsesWithIfEPS0_NS_12function_refIFbRNS_3UseEEEE") \
  HOOK(eraseInstruction, Erase, 0, "_ZN4llvm11Instruction15eraseFromParentEv") \
  HOOK(eraseBlock, Erase, 0, "_ZN4llvm10BasicBlock15eraseFromParentEv") \
  HOOK(eraseFunction, Erase, 0, "_ZN4llvm8Function15eraseFromParentEv") \
  HOOK(eraseVariable, Erase, 0, "_ZN4llvm14GlobalVariable15eraseFromParentEv") \
  HOOK(eraseGlobal, Erase, 0, "_ZN4llvm11GlobalValue15eraseFromParentEv") \
  HOOK(replaceOperand, Alter, 0, "_ZN4llvm4User17replaceUsesOfWithEPNS_5ValueES2_") \
  HOOK(moveBefore, Alter, 0, "_ZN4llvm11Instruction10moveBeforeENS_21ilist_iterator_w_bitsINS_12ilist_detail12node_optionsIS0_Lb0ELb0EvLb1ENS_10BasicBlockEEELb0ELb0EEE") \
  HOOK(moveIntoBlock, Alter, 0, "_ZN4llvm11Instruction10moveBeforeERNS_10BasicBlockENS_21ilist_iterator_w_bitsINS_12ilist_detail12node_optionsIS0_Lb0ELb0EvLb1ES1_EELb0ELb0EEE") \
  HOOK(moveIntoBlockWithRecords, Alter, 0, "_ZN4llvm11Instruction20moveBeforePreservingERNS_10BasicBlockENS_21ilist_iterator_w_bitsINS_12ilist_detail12node_optionsIS0_Lb0ELb0EvLb1ES1_EELb0ELb0EEE") \
  HOOK(moveAfter, Alter, 0, "_ZN4llvm11Instruction9moveAfterEPS0_") \
  HOOK(spliceBlock, Drain, 3, "_ZN4llvm10BasicBlock6spliceENS_21ilist_iterator_w_bitsINS_12ilist_detail12node_optionsINS_11InstructionELb0ELb0EvLb1ES0_EELb0ELb0EEEPS0_S6_S6_") \
  HOOK(setMetadata, Alter, 0, "_ZN4llvm11Instruction11setMetadataEjPNS_6MDNodeE") \
  HOOK(setNoSignedWrap, Alter, 0, "_ZN4llvm11Instruction18setHasNoSignedWrapEb") \
  HOOK(setNoUnsignedWrap, Alter, 0, "_ZN4llvm11Instruction20setHasNoUnsignedWrapEb") \
  HOOK(setExact, Alter, 0, "_ZN4llvm11Instruction10setIsExactEb") \
  HOOK(setNonNegative, Alter, 0, "_ZN4llvm11Instruction9setNonNegEb") \
  HOOK(intersectFlags, Alter, 0, "_ZN4llvm11Instruction10andIRFlagsEPKNS_5ValueE") \
  HOOK(dropFlags, Alter, 0, "_ZN4llvm11Instruction25dropPoisonGeneratingFlagsEv") \
  HOOK(swapOperands, Alter, 0, "_ZN4llvm14BinaryOperator12swapOperandsEv") \
  HOOK(swapSuccessors, Alter, 0, "_ZN4llvm10BranchInst14swapSuccessorsEv") \
  HOOK(setSuccessor, Alter, 0, "_ZN4llvm11Instruction12setSuccessorEjPNS_10BasicBlockE") \
  HOOK(removeIncoming, Alter, 0, "_ZN4llvm7PHINode19removeIncomingValueEjb") \
  HOOK(removePredecessor, Alter, 0, "_ZN4llvm10BasicBlock17removePredecessorEPS0_b") \
  HOOK(addFunctionAttribute, Alter, 0, "_ZN4llvm8Function9addFnAttrENS_9Attribute8AttrKindE") \
  HOOK(addParameterAttribute, Alter, 0, "_ZN4llvm8Function12addParamAttrEjNS_9Attribute8AttrKindE") \
  HOOK(addResultAttribute, Alter, 0, "_ZN4llvm8Function10addRetAttrENS_9Attribute8AttrKindE") \
  HOOK(addArgumentAttribute, Alter, 0, "_ZN4llvm8Argument7addAttrENS_9AttributeE") \
  HOOK(setMemoryEffects, Alter, 0, "_ZN4llvm8Function16setMemoryEffectsENS_17MemoryEffectsBaseINS_13IRMemLocationEEE") \
  HOOK(addMachineInstruction, InsertMachine, 1, "_ZN4llvm12ilist_traitsINS_12MachineInstrEE13addNodeToListEPS1_") \
  HOOK(insertMachineInstruction, InsertMachine, 2, "_ZN4llvm17MachineBasicBlock6insertENS_14ilist_iteratorINS_12ilist_detail12node_optionsINS_12MachineInstrELb1ELb1EvLb0EvEELb0ELb0EEEPS4_") \
  HOOK(removeMachineInstruction, EraseMachine, 1, "_ZN4llvm12ilist_traitsINS_12MachineInstrEE18removeNodeFromListEPS1_") \
  HOOK(eraseMachineInstruction, EraseMachine, 1, "_ZN4llvm17MachineBasicBlock5eraseENS_14ilist_iteratorINS_12ilist_detail12node_optionsINS_12MachineInstrELb1ELb1EvLb0EvEELb0ELb0EEE") \
  HOOK(moveMachineInstructions, AlterMachine, 2, "_ZN4llvm12ilist_traitsINS_12MachineInstrEE21transferNodesFromListERS2_NS_14ilist_iteratorINS_12ilist_detail12node_optionsIS1_Lb1ELb1EvLb0EvEELb0ELb0EEES8_") \
  HOOK(setOpcode, AlterMachine, 0, "_ZN4llvm12MachineInstr7setDescERKNS_11MCInstrDescE") \
  HOOK(addOperand, AlterMachine, 0, "_ZN4llvm12MachineInstr10addOperandERNS_15MachineFunctionERKNS_14MachineOperandE") \
  HOOK(removeOperand, AlterMachine, 0, "_ZN4llvm12MachineInstr13removeOperandEj") \
  HOOK(markKilled, AlterMachine, 0, "_ZN4llvm12MachineInstr17addRegisterKilledENS_8RegisterEPKNS_18TargetRegisterInfoEb") \
  HOOK(markDead, AlterMachine, 0, "_ZN4llvm12MachineInstr15addRegisterDeadENS_8RegisterEPKNS_18TargetRegisterInfoEb") \
  HOOK(setRegister, AlterOperand, 0, "_ZN4llvm14MachineOperand6setRegENS_8RegisterE") \
  HOOK(substituteRegister, AlterOperand, 0, "_ZN4llvm14MachineOperand12substVirtRegENS_8RegisterEjRKNS_18TargetRegisterInfoE") \
  HOOK(changeToImmediate, AlterOperand, 0, "_ZN4llvm14MachineOperand17ChangeToImmediateElj") \
  HOOK(setRegisterClass, Other, 0, "_ZN4llvm19MachineRegisterInfo11setRegClassENS_8RegisterEPKNS_19TargetRegisterClassE") \
  HOOK(setRegisterBank, AlterRegister, 1, "_ZN4llvm19MachineRegisterInfo10setRegBankENS_8RegisterERKNS_12RegisterBankE") \
  HOOK(clearKillFlags, Other, 0, "_ZNK4llvm19MachineRegisterInfo14clearKillFlagsENS_8RegisterE") \
  HOOK(printFunction, Other, 0, "_ZN4llvm10AsmPrinter16emitFunctionBodyEv") \
  HOOK(constructFunction, Declare, 0, "_ZN4llvm8FunctionC1EPNS_12FunctionTypeENS_11GlobalValue12LinkageTypesEjRKNS_5TwineEPNS_6ModuleE") \
  HOOK(askCounter, Count, 0, "_ZN4llvm12DebugCounter17shouldExecuteImplERNS0_11CounterInfoE") \
  HOOK(askIfDead, Probe, 0, "_ZN4llvm26isInstructionTriviallyDeadEPNS_11InstructionEPKNS_17TargetLibraryInfoE") \
  HOOK(cloneInstruction, Tell, 0, "_ZNK4llvm11Instruction5cloneEv") \
  HOOK(mergeMetadata, Tell, 0, "_ZN4llvm17propagateMetadataEPNS_11InstructionENS_8ArrayRefIPNS_5ValueEEE") \
  HOOK(mergeFlags, Tell, 0, "_ZN4llvm16propagateIRFlagsEPNS_5ValueENS_8ArrayRefIS1_EES1_b") \
  HOOK(planWidening, Tell, 1, "_ZN4llvm13VPRecipeValueC2EPNS_5VPDefEPNS_5ValueE") \
  HOOK(widen, Tell, 0, "_ZN4llvm13VPWidenRecipe7executeERNS_16VPTransformStateE") \
  HOOK(widenCast, Tell, 0, "_ZN4llvm17VPWidenCastRecipe7executeERNS_16VPTransformStateE") \
  HOOK(widenLoad, Tell, 0, "_ZN4llvm17VPWidenLoadRecipe7executeERNS_16VPTransformStateE") \
  HOOK(widenIntrinsic, Tell, 0, "_ZN4llvm22VPWidenIntrinsicRecipe7executeERNS_16VPTransformStateE") \
  HOOK(constructMachineInstruction, Tell, 0, "_ZN4llvm12MachineInstrC1ERNS_15MachineFunctionERKNS_11MCInstrDescENS_8DebugLocEb") \
  HOOK(cloneMachineInstruction, Tell, 0, "_ZN4llvm12MachineInstrC1ERNS_15MachineFunctionERKS0_") \
  HOOK(replaceRegister, Tell, 0, "_ZN4llvm19MachineRegisterInfo14replaceRegWithENS_8RegisterES1_") \
  HOOK(createMachineBlock, Tell, 0, "_ZN4llvm15MachineFunction23CreateMachineBasicBlockEPKNS_10BasicBlockESt8optionalINS_10UniqueBBIDEE") \
  HOOK(selectFast, Tell, 1, "_ZN4llvm8FastISel17selectInstructionEPKNS_11InstructionE") \
  HOOK(foldLoadFast, Tell, 1, "_ZN4llvm8FastISel13tryToFoldLoadEPKNS_8LoadInstEPKNS_11InstructionE") \
  HOOK(finishBlockFast, Tell, 0, "_ZN4llvm8FastISel16finishBasicBlockEv") \
  HOOK(startSelector, Tell, 0, "_ZN4llvm16SelectionDAGISel20runOnMachineFunctionERNS_15MachineFunctionE") \
  HOOK(lowerArguments, Tell, 0, "_ZN4llvm16SelectionDAGISel14LowerArgumentsERKNS_8FunctionE") \
  HOOK(buildInstruction, Tell, 1, "_ZN4llvm19SelectionDAGBuilder5visitERKNS_11InstructionE") \
  HOOK(combineDag, Tell, 0, "_ZN4llvm12SelectionDAG7CombineENS_12CombineLevelEPNS_14BatchAAResultsENS_15CodeGenOptLevelE") \
  HOOK(legalizeTypes, Tell, 0, "_ZN4llvm12SelectionDAG13LegalizeTypesEv") \
  HOOK(legalizeVectors, Tell, 0, "_ZN4llvm12SelectionDAG15LegalizeVectorsEv") \
  HOOK(legalizeDag, Tell, 0, "_ZN4llvm12SelectionDAG8LegalizeEv") \
  HOOK(scheduleDag, Tell, 0, "_ZN4llvm18ScheduleDAGSDNodes3RunEPNS_12SelectionDAGEPNS_17MachineBasicBlockE") \
  HOOK(clearDag, Tell, 0, "_ZN4llvm12SelectionDAG5clearEv") \
  HOOK(legalizeNode, Tell, 1, "_ZN4llvm12SelectionDAG10LegalizeOpEPNS_6SDNodeERNS_14SmallSetVectorIS2_Lj16EEE") \
  HOOK(matchPatterns, Tell, 1, "_ZN4llvm16SelectionDAGISel16SelectCodeCommonEPNS_6SDNodeEPKhj") \
  HOOK(replaceOnlyResult, Tell, 1, "_ZN4llvm12SelectionDAG18ReplaceAllUsesWithENS_7SDValueES1_") \
  HOOK(replaceResult, Tell, 1, "_ZN4llvm12SelectionDAG25ReplaceAllUsesOfValueWithENS_7SDValueES1_") \
  HOOK(replaceResults, Tell, 1, "_ZN4llvm12SelectionDAG18ReplaceAllUsesWithEPNS_6SDNodeEPKNS_7SDValueE") \
  HOOK(replaceNode, Tell, 1, "_ZN4llvm12SelectionDAG18ReplaceAllUsesWithEPNS_6SDNodeES2_") \
  HOOK(updateTwoOperands, Tell, 1, "_ZN4llvm12SelectionDAG18UpdateNodeOperandsEPNS_6SDNodeENS_7SDValueES3_") \
  HOOK(updateOperands, Tell, 1, "_ZN4llvm12SelectionDAG18UpdateNodeOperandsEPNS_6SDNodeENS_8ArrayRefINS_7SDValueEEE") \
  HOOK(deleteNode, Tell, 1, "_ZN4llvm12SelectionDAG10DeleteNodeEPNS_6SDNodeE") \
  HOOK(removeDeadNodes, Tell, 0, "_ZN4llvm12SelectionDAG15RemoveDeadNodesEv") \
  HOOK(finishSelection, Tell, 0, "_ZN4llvm20FunctionLoweringInfo5clearEv")

// LLVM keeps these from the loader, so they are wrapped when it is linked anew.
#define IRSTEP_HIDDEN_HOOKS(HOOK) \
  HOOK(legalizeTypeOfNode, Tell, 1, "_ZN4llvm16DAGTypeLegalizer15CustomLowerNodeEPNS_6SDNodeENS_3EVTEb") \
  HOOK(widenResult, Tell, 1, "_ZN4llvm16DAGTypeLegalizer20CustomWidenLowerNodeEPNS_6SDNodeENS_3EVTE") \
  HOOK(scalarizeResult, Tell, 1, "_ZN4llvm16DAGTypeLegalizer21ScalarizeVectorResultEPNS_6SDNodeEj") \
  HOOK(scalarizeOperand, Tell, 1, "_ZN4llvm16DAGTypeLegalizer22ScalarizeVectorOperandEPNS_6SDNodeEj") \
  HOOK(softenResult, Tell, 1, "_ZN4llvm16DAGTypeLegalizer17SoftenFloatResultEPNS_6SDNodeEj") \
  HOOK(softenOperand, Tell, 1, "_ZN4llvm16DAGTypeLegalizer18SoftenFloatOperandEPNS_6SDNodeEj") \
  HOOK(emitMachineNode, Tell, 1, "_ZN4llvm12InstrEmitter15EmitMachineNodeEPNS_6SDNodeEbbRNS_13SmallDenseMapINS_7SDValueENS_8RegisterELj16ENS_12DenseMapInfoIS4_vEENS_6detail12DenseMapPairIS4_S5_EEEE") \
  HOOK(emitSpecialNode, Tell, 1, "_ZN4llvm12InstrEmitter15EmitSpecialNodeEPNS_6SDNodeEbbRNS_13SmallDenseMapINS_7SDValueENS_8RegisterELj16ENS_12DenseMapInfoIS4_vEENS_6detail12DenseMapPairIS4_S5_EEEE")

// These are heard wherever they are called by way of their class's table. ear.cpp names each.
#define IRSTEP_VIRTUAL_HOOKS(HOOK) \
  HOOK(translateInstruction, Tell, 1) \
  HOOK(prepareSelection, Tell, 0) \
  HOOK(selectNode, Tell, 1) \
  HOOK(polishSelection, Tell, 0)

#define IRSTEP_ALL_HOOKS(HOOK) IRSTEP_HOOKS(HOOK) IRSTEP_HIDDEN_HOOKS(HOOK) IRSTEP_VIRTUAL_HOOKS(HOOK)
// clang-format on

// NOLINTBEGIN(readability-identifier-naming): each is the name of a function too.
enum class Hook : std::uint8_t {
#define IRSTEP_HOOK_NAME(name, ...) name,
  IRSTEP_ALL_HOOKS(IRSTEP_HOOK_NAME)
#undef IRSTEP_HOOK_NAME
};
// NOLINTEND(readability-identifier-naming)

/// Which word of a `VPValue`, whose header is not installed, is the instruction that it stands for.
constexpr int wordOfScalar = 5;

/// Any hooked function takes its arguments and gives its result in the same registers as this.
struct HookResult {
  void* first;
  void* second;
};
using HookedFunction = HookResult(void*, void*, void*, void*, void*, void*);

/// Gets the six words, and where the hook will return to.
using HookListener = void (*)(Hook, void*, void*, void*, void*, void*, void*, const void*);
/// The library of hooks has a variable of that type with this name.
constexpr const char* hookListenerName = "irstepHookListener";

} // namespace irstep::inside
