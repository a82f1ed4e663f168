// The loop that runs steps, with control flow and the shortcuts for exact integers.

#include "core/check/run/machine.h"

#include <llvm/IR/Operator.h>

namespace irstep::check {
namespace {

using llvm::CmpInst;
using llvm::SignExtend64;

std::uint64_t maskOf(unsigned width) {
  return ~std::uint64_t{0} >> (64 - width);
}

/// Whether a result that was worked out with room to spare keeps the step's wrap flags.
bool fits(const Step& step, unsigned __int128 asUnsigned, __int128 asSigned, unsigned width) {
  if (step.has(Step::NoUnsignedWrap) && (asUnsigned >> width) != 0)
    return false;
  return !step.has(Step::NoSignedWrap) ||
         asSigned == SignExtend64(static_cast<std::uint64_t>(asSigned), width);
}

/// False if the result is poison.
bool arithmetic(const Step& step, std::uint64_t left, std::uint64_t right, std::uint64_t& result) {
  const unsigned width = step.width;
  const unsigned __int128 wide = left;
  const __int128 signedLeft = SignExtend64(left, width);
  switch (step.op) {
  case Op::Add:
    result = left + right;
    return step.flags == 0 ||
           fits(step, wide + right, signedLeft + SignExtend64(right, width), width);
  case Op::Sub:
    result = left - right;
    return step.flags == 0 ||
           fits(step, wide - right, signedLeft - SignExtend64(right, width), width);
  case Op::Mul:
    result = left * right;
    return step.flags == 0 ||
           fits(step, wide * right, signedLeft * SignExtend64(right, width), width);
  case Op::And:
    result = left & right;
    return true;
  case Op::Or:
    result = left | right;
    return step.flags == 0 || (left & right) == 0;
  case Op::Xor:
    result = left ^ right;
    return true;
  default:
    break;
  }
  if (right >= width)
    return false;
  if (step.op == Op::Shl) {
    result = left << right;
    return fits(step, wide << right, signedLeft * (__int128{1} << right), width);
  }
  result = step.op == Op::LShr ? left >> right : static_cast<std::uint64_t>(signedLeft >> right);
  return step.flags == 0 || (left >> right << right) == left;
}

bool holds(unsigned predicate, std::uint64_t left, std::uint64_t right) {
  switch (predicate) {
  case CmpInst::ICMP_EQ:
    return left == right;
  case CmpInst::ICMP_NE:
    return left != right;
  case CmpInst::ICMP_UGT:
  case CmpInst::ICMP_SGT:
    return left > right;
  case CmpInst::ICMP_UGE:
  case CmpInst::ICMP_SGE:
    return left >= right;
  case CmpInst::ICMP_ULT:
  case CmpInst::ICMP_SLT:
    return left < right;
  default:
    return left <= right;
  }
}

void assign(Value& to, const Value& from) {
  if (to.size() == 1 && from.size() == 1)
    to.front() = from.front();
  else
    to = from;
}

} // namespace

Machine::Machine(Program& program, World& world, Coverage& coverage)
    : program_(program), world_(world), coverage_(coverage), memory_(program, world) {}

void Machine::run(const Symbol& entry, RunOptions options) {
  options_ = std::move(options);
  memory_.reset(options_.setup);
  codec_ = {.bigEndian = program_.layout().isBigEndian(), .covers = covers()};
  audit_.reset();
  if (options_.audited)
    audit_.emplace(memory_, covers());
  fuel_ = options_.fuel;
  depth_ = 0;
  current_ = nullptr;
  doubt_ = nullptr;
  strayed_ = {};
  misaligned_ = false;
  stop_ = {};
  stack_.clear();
  result_.clear();
  events_.clear();
  calls_.clear();
  changedRun_.clear();
  try {
    start(entry);
  } catch (const Stop& stop) {
    stop_ = stop;
  }
  if (options_.history != nullptr)
    options_.history->close();
}

void Machine::spend(std::uint64_t fuel) {
  if (fuel > static_cast<std::uint64_t>(std::max<std::int64_t>(fuel_, 0)))
    throw Stop{Ending::OutOfFuel, "too long a run"};
  fuel_ -= fuel;
}

void Machine::undefinedIf(Certainty certainty, const char* reason) {
  if (certainty != Certainty::No)
    throw Stop{certainty == Certainty::Yes ? Ending::Undefined : Ending::Undecided, reason};
}

Lane Machine::settle(const Lane& lane, const char* reason) {
  undefinedIf(lane.poison, reason);
  Lane used = options_.chooser.use(lane);
  if (!used.isExact() || used.provenance == Lane::mixedProvenance)
    throw Stop{Ending::Undecided, "an address or a size that is not settled"};
  return used;
}

std::uint64_t Machine::number(const Value& value) {
  return settle(value.front(), "a size that is poison").bits.getLimitedValue();
}

inline bool Machine::compare(Step& step, std::uint64_t left, std::uint64_t right) {
  const std::uint64_t sign = std::uint64_t{1} << (step.width - 1);
  if (step.has(Step::Strict) && ((left ^ right) & sign) != 0)
    return false;
  if (step.has(Step::Pointer) && covers() &&
      mayCoincide(step.first->front(), step.second->front())) {
    step.result.front() = Lane::anyOf(1);
    step.result.front().poison = step.has(Step::Strict) ? Certainty::Maybe : Certainty::No;
    return true;
  }
  const std::uint64_t bias = step.predicate >= CmpInst::ICMP_SGT ? sign : 0;
  const bool outcome = holds(step.predicate, left ^ bias, right ^ bias);
  Probe& probe = step.detail->outcomes[outcome];
  coverage_.hit(probe);
  if (probe.hits <= 2 && !step.has(Step::Pointer))
    coverage_.compared.push_back({left, right, step.width});
  setWord(step.result.front(), outcome);
  return true;
}

inline bool Machine::shortcut(Step& step) {
  const Lane& first = step.first->front();
  if (!isExactWord(first))
    return false;
  const std::uint64_t left = wordOf(first);
  Lane& result = step.result.front();
  switch (step.op) {
  case Op::Select:
    result = step.detail->operands[left != 0 ? 1 : 2]->front();
    return true;
  case Op::Trunc:
    setWord(result, left);
    return fits(step, left, SignExtend64(left, step.width), result.width());
  case Op::ZExt:
    setWord(result, left);
    return step.flags == 0 || left <= maskOf(step.width) / 2;
  case Op::SExt:
    setWord(result, SignExtend64(left, step.width));
    return true;
  default:
    break;
  }
  const Lane& second = step.second->front();
  if (!isExactWord(second))
    return false;
  if (step.op == Op::Compare)
    return compare(step, left, wordOf(second));
  std::uint64_t word = 0;
  if (!arithmetic(step, left, wordOf(second), word))
    return false;
  setWord(result, word);
  return true;
}

void Machine::compute(Step& step) {
  const Operation& operation = *step.detail->operation;
  const Operands operands = Operands(step.detail->operands).take_front(operation.operandCount());
  undefinedIf(operation.run(operands, step.result, options_.chooser),
              "a division by zero or by poison, or one that overflows");
  fuel_ -= 2 * step.result.size();
  if (step.result.empty())
    return;
  if (llvm::isa<llvm::CmpInst>(step.instruction)) {
    coverage_.hit(step.detail->outcomes[wordOf(step.result.front()) & 1]);
  } else if (llvm::isa<llvm::PtrToIntInst, llvm::PtrToAddrInst>(step.instruction)) {
    const Object* object = memory_.objectOf(step.first->front().provenance);
    if (object != nullptr && object->symbol != nullptr && object->symbol->changed())
      doubt_ = "the address of a global that the step changed";
  }
}

inline Edge& Machine::chooseEdge(Step& step) {
  auto& edges = step.detail->edges;
  const Lane& condition = step.first->front();
  if (!condition.isExact()) {
    undefinedIf(isUndefOrPoison(condition, options_.chooser),
                condition.poison != Certainty::No ? "a branch on poison" : "a branch on undef");
    throw Stop{Ending::Undecided, "a branch on a free choice"};
  }
  if (step.op == Op::Branch)
    return edges[wordOf(condition) != 0 ? 0 : 1];
  for (const auto& option : llvm::cast<llvm::SwitchInst>(step.instruction)->cases())
    if (option.getCaseValue()->getValue() == condition.bits)
      return edges[option.getSuccessorIndex()];
  if (const unsigned count = edges.size() - 1; count != 0 && edges[0].probe.run != coverage_.run) {
    const auto* choice = llvm::cast<llvm::SwitchInst>(step.instruction);
    const auto other = choice->case_begin() + wordOf(condition) % count;
    coverage_.compared.push_back({wordOf(condition), other->getCaseValue()->getLimitedValue(),
                                  std::min(condition.width(), 64U)});
  }
  return edges[0];
}

inline Step* Machine::take(Code& code, Step& step, Edge& edge) {
  if (edge.target == nullptr && !code.decode(edge, step))
    throw Stop{Ending::Unsupported, "a constant that is not modelled"};
  if (fuel_ <= 0)
    throw Stop{Ending::OutOfFuel, "too long a run"};
  coverage_.hit(edge.probe);
  fuel_ -= edge.moves.size();
  if (!edge.entangled) {
    for (const Edge::Move& move : edge.moves)
      assign(move.phi->result, *move.from);
  } else {
    spare_.resize(std::max(spare_.size(), edge.moves.size()));
    for (std::size_t i = 0; i < edge.moves.size(); ++i)
      assign(spare_[i], *edge.moves[i].from);
    for (std::size_t i = 0; i < edge.moves.size(); ++i)
      assign(edge.moves[i].phi->result, spare_[i]);
  }
  if (edge.fastMath)
    for (const Edge::Move& move : edge.moves)
      if (const auto* phi = llvm::dyn_cast<llvm::FPMathOperator>(move.phi->instruction))
        applyFastMath(move.phi->result, *phi->getType(), phi->getFastMathFlags(), options_.chooser);
  return edge.target;
}

void Machine::execute(Code& code, Value& result) {
  History* history =
      options_.history != nullptr && &options_.history->code == &code ? options_.history : nullptr;
  if (history != nullptr)
    history->arguments = code.arguments;
  Step* step = code.steps.data();
  for (;;) {
    if (step->op == Op::Undecoded)
      code.decode(*step);
    current_ = step;
    --fuel_;
    if (history != nullptr)
      history->begin(*step);
    Edge* edge = nullptr;
    switch (step->op) {
    default:
      if (!shortcut(*step))
        compute(*step);
      break;
    case Op::Compute:
      compute(*step);
      break;
    case Op::Load:
      load(*step);
      break;
    case Op::Store:
      store(*step);
      break;
    case Op::Offset:
      offset(*step);
      break;
    case Op::Alloca:
      allocate(*step);
      break;
    case Op::CastSpace:
      castSpace(*step);
      break;
    case Op::Atomic:
      atomic(*step);
      break;
    case Op::Nothing:
      break;
    case Op::Call:
      call(*step);
      edge = step->detail->edges.empty() ? nullptr : step->detail->edges.data();
      break;
    case Op::Jump:
      edge = step->detail->edges.data();
      break;
    case Op::Branch:
    case Op::Switch:
      edge = &chooseEdge(*step);
      break;
    case Op::Return:
      result = step->first != nullptr ? *step->first : Value();
      if (history != nullptr)
        history->end();
      return;
    case Op::Unreachable:
      throw Stop{Ending::Undefined, "unreachable is reached"};
    case Op::Unsupported:
      throw Stop{Ending::Unsupported, step->detail->obstacle};
    }
    if (history != nullptr)
      history->end(edge != nullptr ? edge->block : nullptr);
    step = edge != nullptr ? take(code, *step, *edge) : step + 1;
    if (history != nullptr && edge != nullptr)
      history->phis(*edge);
  }
}

} // namespace irstep::check
