// Passes with planted faults, for `opt -load-pass-plugin`.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/KnownBits.h>

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

namespace {

using namespace llvm;

/// Is done to the first instruction with the opcode.
struct Damage {
  const char* name;
  unsigned opcode;
  void (*apply)(Instruction&);
};

constexpr std::array damages{
    Damage{"planted-swap", Instruction::Sub,
           [](Instruction& sub) { sub.getOperandUse(0).swap(sub.getOperandUse(1)); }},
    Damage{"planted-nsw", Instruction::Sub, [](Instruction& sub) { sub.setHasNoSignedWrap(); }},
    // It goes by what is known of both factors, and 0 and 1 are harmless.
    Damage{"planted-bytes", Instruction::Mul,
           [](Instruction& product) {
             product.setHasNoSignedWrap(all_of(product.operands(), [&](const Value* factor) {
               return computeKnownBits(factor, product.getDataLayout()).countMaxActiveBits() <= 8;
             }));
           }},
    Damage{"planted-drop", Instruction::Store, [](Instruction& store) { store.eraseFromParent(); }},
    Damage{"planted-cycle", Instruction::Sub, [](Instruction& sub) { sub.setOperand(0, &sub); }},
    Damage{"planted-crash", Instruction::Sub, [](Instruction&) { std::raise(SIGSEGV); }},
    // Two folds that undo each other.
    Damage{"planted-seesaw", Instruction::Or,
           [](Instruction& first) {
             for (Instruction* old = &first;;) {
               Instruction* next = BinaryOperator::Create(
                   old->getOpcode() == Instruction::Or ? Instruction::Xor : Instruction::Or,
                   old->getOperand(0), old->getOperand(1), "", old->getIterator());
               next->takeName(old);
               old->replaceAllUsesWith(next);
               std::exchange(old, next)->eraseFromParent();
             }
           }},
    Damage{"planted-located", Instruction::Ret,
           [](Instruction& ret) {
             if (ret.getDebugLoc())
               std::raise(SIGSEGV);
           }},
    // No two runs give the same code.
    Damage{"planted-fickle", Instruction::Sub,
           [](Instruction& sub) { sub.setOperand(1, ConstantInt::get(sub.getType(), getpid())); }},
    // Nor here, but all of it is right.
    Damage{"planted-names", Instruction::Sub,
           [](Instruction& sub) { sub.setName("d" + Twine(getpid())); }},
    // Runs agree with each other, unless one has the variable.
    Damage{"planted-moody", Instruction::Sub,
           [](Instruction& sub) { sub.setName(std::getenv("PLANTED_MOOD") ? "odd" : "usual"); }},
    // Printed and read back, the function is valid.
    Damage{"planted-preemptable", Instruction::Sub,
           [](Instruction& sub) {
             sub.getFunction()->setVisibility(GlobalValue::HiddenVisibility);
             sub.getFunction()->setDSOLocal(false);
           }},
    // The pass is right, but the process dies when it next writes a file, as a check then does.
    Damage{"planted-trap", Instruction::Add,
           [](Instruction& add) {
             add.getOperandUse(0).swap(add.getOperandUse(1));
             const rlimit nothing{};
             setrlimit(RLIMIT_CORE, &nothing);
             setrlimit(RLIMIT_FSIZE, &nothing);
           }},
};

template <std::size_t Index>
struct Planted : PassInfoMixin<Planted<Index>> {
  static StringRef name() { return damages[Index].name; }

  PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    for (Instruction& instruction : instructions(function))
      if (instruction.getOpcode() == damages[Index].opcode) {
        damages[Index].apply(instruction);
        break;
      }
    return PreservedAnalyses::none();
  }
};

template <std::size_t... Index>
bool addNamed(StringRef name, FunctionPassManager& passes, std::index_sequence<Index...> /*all*/) {
  return ((name == damages[Index].name && (passes.addPass(Planted<Index>()), true)) || ...);
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "planted", "1", [](PassBuilder& builder) {
            builder.registerPipelineParsingCallback([](StringRef name, FunctionPassManager& passes,
                                                       ArrayRef<PassBuilder::PipelineElement>) {
              return addNamed(name, passes, std::make_index_sequence<damages.size()>());
            });
          }};
}
