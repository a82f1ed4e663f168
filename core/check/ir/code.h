#pragma once

#include "core/check/ir/convergence.h"
#include "core/check/ir/operations/operation.h"
#include "core/check/ir/program.h"
#include "core/check/model/executor.h"

#include <llvm/IR/Instructions.h>

namespace irstep::check {

/// Those up to `Select` are on scalars of at most 64 bits. They are shortcuts for the case that
/// nothing is poison or free, and leave all others to the step's `Operation`.
enum class Op : std::uint8_t {
  Add,
  Sub,
  Mul,
  And,
  Or,
  Xor,
  Shl,
  LShr,
  AShr,
  Compare,
  Trunc,
  ZExt,
  SExt,
  Select,
  Compute,
  Load,
  Store,
  Offset,
  Alloca,
  CastSpace,
  Atomic,
  NextArgument,
  Nothing,
  Call,
  Jump,
  Branch,
  Switch,
  Return,
  Resume,
  Unreachable,
  Unsupported,
  Undecoded,
};

struct Step;

struct Edge {
  struct Move {
    Step* phi;
    const Value* from;
  };

  const llvm::BasicBlock* block = nullptr;
  /// The first step after the phis. Null until the edge is first taken.
  Step* target = nullptr;
  llvm::SmallVector<Move, 0> moves;
  /// A phi reads another, so all must be read before any is written.
  bool entangled = false;
  bool fastMath = false;
  Probe probe;
};

/// One index of a getelementptr. A field's offset is a `stride` with no index.
struct OffsetTerm {
  const Value* index = nullptr;
  std::uint64_t stride = 0;
};

/// What only some steps need.
struct Detail {
  llvm::SmallVector<const Value*, 4> operands;
  std::optional<Operation> operation;
  Shape shape;
  /// Of a load, only the result is set.
  Contract contract;
  llvm::SmallVector<OffsetTerm, 2> terms;
  llvm::SmallVector<Edge, 0> edges;
  std::array<Probe, 2> outcomes;
  const char* obstacle = nullptr;
  llvm::Intrinsic::ID intrinsic = llvm::Intrinsic::not_intrinsic;
  /// Of a call, as `crossesLanes` says.
  bool crosses = false;
  std::optional<std::vector<Value*>> liveAcross;
};

/// An instruction, decoded, with its latest result.
struct Step {
  enum Flag : std::uint8_t {
    NoUnsignedWrap = 1,
    NoSignedWrap = 2,
    /// exact, disjoint, nneg, samesign or inbounds.
    Strict = 4,
    /// A load or a store of one scalar of 1, 2, 4 or 8 bytes that is not volatile, or a scalar
    /// getelementptr of at most 64 bits.
    Simple = 8,
    Pointer = 16,
    Volatile = 32,
    /// The result has promises to keep.
    Promised = 64,
  };
  bool has(unsigned flag) const { return (flags & flag) != 0; }

  Op op = Op::Undecoded;
  std::uint8_t flags = 0;
  /// Of the first operand, or of the index of a getelementptr.
  std::uint8_t width = 0;
  std::uint8_t predicate = 0;
  std::uint32_t align : 31 = 1;
  /// It has metadata that is not modelled.
  bool doubted : 1 = false;
  const Value* first = nullptr;
  const Value* second = nullptr;
  Value result;
  std::unique_ptr<Detail> detail;
  const llvm::Instruction* instruction = nullptr;
};

/// A function as steps that point straight at their operands. Each is decoded when it first runs,
/// since most of a large function never does.
class Code {
public:
  Code(const llvm::Function& function, Program& program);

  void decode(Step& step);
  /// False if a phi is not modelled.
  bool decode(Edge& edge, const Step& from);
  /// The step of an instruction, or null for any other value.
  Step* stepOf(const llvm::Value& value) { return steps_.lookup(&value); }
  /// Null if the function makes no call in which a lane could wait for others.
  const Convergence* convergence();
  /// The arguments and results that may be read after a call, and a few more.
  llvm::ArrayRef<Value*> liveAcross(Step& call);

  const llvm::Function& function;
  std::vector<Value> arguments;
  /// One for each instruction, in order.
  std::vector<Step> steps;
  /// The classes of numbers that the function's attributes let a pass get wrong in any operation.
  llvm::FPClassTest looseClasses = llvm::fcNone;
  /// No attribute bears on how it is entered or left, beyond its contract.
  bool plain = true;
  /// It has code for a whole wave, or for whole quads, in which inactive lanes take part.
  bool wakesWave = false;
  bool wakesQuads = false;

private:
  const Value* valueOf(const llvm::Value& value);
  Op classify(Step& step);
  Op decodeAccess(Step& step, llvm::Type& type, llvm::Align align, bool isVolatile);
  Op decodeOffset(Step& step);
  Op decodeCall(Step& step);
  Op decodeOperation(Step& step);

  Program& program_;
  llvm::DenseMap<const llvm::Value*, Step*> steps_;
  llvm::DenseMap<const llvm::Value*, const Value*> known_;
  std::deque<Value> constants_;
  bool mayWait_ = false;
  std::optional<Convergence> convergence_;
};

} // namespace irstep::check
