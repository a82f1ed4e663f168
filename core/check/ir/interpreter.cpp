#include "core/check/ir/interpreter.h"

#include "core/check/ir/constants.h"
#include "core/check/ir/descriptors.h"
#include "core/check/ir/kernels.h"
#include "core/check/ir/lane_accesses.h"
#include "core/check/ir/library.h"
#include "core/check/ir/pointers.h"
#include "core/check/ir/quick_steps.h"
#include "core/check/ir/unwinding.h"
#include "core/check/ir/variadic.h"
#include "core/check/ir/work_group.h"
#include "core/check/model/float_sets.h"
#include "core/check/model/served.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/xxhash.h>

namespace irstep::check {
namespace {

using llvm::Attribute;
using llvm::CmpInst;

/// The result gets more room, since a pass may turn a loop's work into calls.
constexpr unsigned deepestOriginal = 100;
constexpr unsigned deepestResult = 400;

bool isAllocaOf(const Object* object, const llvm::CallBase& site) {
  const auto* alloca =
      object != nullptr ? llvm::dyn_cast_or_null<llvm::AllocaInst>(object->creator) : nullptr;
  return alloca != nullptr && alloca->getFunction() == site.getFunction();
}

bool marksLifetime(llvm::Intrinsic::ID id) {
  return id == llvm::Intrinsic::lifetime_start || id == llvm::Intrinsic::lifetime_end;
}

bool mayHold(const Value& value, const llvm::Type& type, llvm::FPClassTest classes) {
  return type.isFPOrFPVectorTy() && llvm::any_of(value, [&](const Lane& lane) {
           return mayBe(lane, type.getScalarType()->getFltSemantics(), classes);
         });
}

/// Whether an operation takes or gives a number in one of the classes.
bool meets(const Step& step, llvm::FPClassTest classes) {
  return mayHold(step.result, *step.instruction->getType(), classes) ||
         llvm::any_of(step.instruction->operands(), [&](const llvm::Use& use) {
           return mayHold(*step.detail->operands[use.getOperandNo()], *use->getType(), classes);
         });
}

/// A GPU divides integers by way of floating-point numbers.
bool mayRound(const llvm::Instruction& instruction) {
  const auto isReal = [](const llvm::Value* value) { return value->getType()->isFPOrFPVectorTy(); };
  return instruction.isIntDivRem() ||
         (!llvm::isa<llvm::BitCastInst>(instruction) &&
          (isReal(&instruction) || llvm::any_of(instruction.operand_values(), isReal)));
}

/// Control flow: the loop that runs steps, and calls.
class Machine {
public:
  Machine(Run& run, const Symbol& entry) : run_(run), entry_(entry) {
    run.entry = entry.on(run.side)->function;
    const llvm::Function* before = entry.before->function;
    run.launched = run.onAmdgcn && before->getFunctionType() != run.entry->getFunctionType()
                       ? before
                       : run.entry;
    const Symbol* traced = run.request.traced;
    if (Definition* known = traced != nullptr ? traced->on(run.side) : nullptr;
        known != nullptr && known->hasBody())
      historian_.emplace(run.program.codeOf(*known), run.seen.history.emplace());
  }

  void runAll() {
    llvm::SmallVector<WorkItem, 1> items;
    const unsigned count = run_.launch.count();
    items.reserve(count);
    for (unsigned number = run_.item; items.size() < count; ++number)
      if (items.empty() || run_.launch.runs(number))
        items.emplace_back(run_, accesses_, number);
    if (run_.onAmdgcn)
      runWorkGroup(run_, items, [this](WorkItem& item) { proceed(item); });
    else
      proceed(items.front());
    if (run_.several && !run_.seen.output.empty())
      throw Stop{Ending::Unsupported, "output from several work-items"};
    if (run_.thrown) {
      run_.seen.stop = {Ending::Unwound, "an exception"};
      run_.seen.value = {*run_.thrown};
      return;
    }
    llvm::Type& type = *entry_.before->function->getReturnType();
    for (WorkItem& item : items) {
      if (run_.launched != run_.entry)
        item.result = joinFatPointers(item.result, type);
      if (&item == items.begin())
        run_.seen.value = std::move(item.result);
      else if (!item.result.empty())
        run_.seen.deeds.push_back(
            {.item = item.number, .value = std::move(item.result), .type = &type});
    }
  }

  void closeHistory() {
    if (historian_)
      historian_->close();
  }

private:
  /// Why `execute` has returned.
  enum class Pause : std::uint8_t { Calls, Waits, Leaves };

  /// Runs an item until it has returned, or waits for others.
  void proceed(WorkItem& item) {
    item_ = &item;
    run_.item = item.number;
    run_.signalled = item.signalled;
    run_.arguments = item.launchedWith();
    run_.audit = item.audit ? &*item.audit : nullptr;
    const bool traced = item.number == run_.request.tracedItem.value_or(run_.launch.firstItem());
    run_.historian = traced && historian_ ? &*historian_ : nullptr;
    const std::int64_t left = run_.fuel + run_.reserve;
    run_.fuel = std::min(item.fuel, left);
    run_.reserve = left - run_.fuel;
    if (item.waits())
      wake(item);
    else
      start(item);
    while (!item.frames.empty()) {
      Frame& frame = item.frames.back();
      const Pause pause = execute(frame);
      if (pause == Pause::Waits)
        break;
      if (pause == Pause::Calls)
        enter(*frame.call.symbol);
      else
        leave();
    }
    if (run_.several)
      park(item);
    item.fuel = run_.fuel;
    item.signalled = run_.signalled;
  }

  void start(WorkItem& item) {
    run_.current = nullptr;
    if (run_.request.audited)
      run_.audit = &item.audit.emplace(run_.memory, run_.covers);
    for (const llvm::Argument& argument : entry_.before->function->args()) {
      if (!isModelled(*argument.getType()))
        throw Stop{Ending::Unsupported, "a type that is not modelled"};
      const unsigned index = argument.getArgNo();
      const Value& value =
          item.arguments.emplace_back(run_.world.argument(entry_, index, item.number));
      if (run_.lowered && !llvm::isCallableCC(run_.entry->getCallingConv()) &&
          !llvm::all_of(value, std::mem_fn(&Lane::isExact)))
        throw Stop{Ending::Undefined, "an argument that no launch can give"};
      if (run_.covers && argument.getType()->isPointerTy() && value.front().provenance != 0)
        describeBuffer(argument, value.front().provenance);
    }
    if (run_.onAmdgcn)
      item.given.assign(item.arguments.begin(), item.arguments.end());
    run_.arguments = item.launchedWith();
    if (run_.launched != run_.entry)
      for (auto [value, argument] : llvm::zip(item.arguments, run_.launched->args()))
        value = splitFatPointers(value, *argument.getType());
    if (isKernel(*run_.entry) && run_.onAmdgcn)
      placeReferences(run_, accesses_, item.arguments);
    enter(entry_);
  }

  void park(WorkItem& item) {
    item.parked.clear();
    for (const Frame& frame : item.frames)
      for (const Value* value : frame.code->liveAcross(*frame.step))
        item.parked.push_back(*value);
    run_.fuel -= item.parked.size() / 2;
  }

  void wake(WorkItem& item) {
    // A step that has no lanes had yet to run, and may have been decoded since.
    const Value* parked = item.parked.data();
    for (const Frame& frame : llvm::ArrayRef(item.frames).take_front(run_.several ? SIZE_MAX : 0))
      for (Value* value : frame.code->liveAcross(*frame.step))
        if (const Value& own = *parked++; !own.empty())
          assign(*value, own);
    const Frame& frame = item.frames.back();
    frame.step->result = std::exchange(item.result, {});
    run_.firstOwn = frame.firstOwn;
    run_.variadic = frame.variadic;
  }

  void describeBuffer(const llvm::Argument& argument, std::uint32_t provenance) {
    const bool deadOnUnwind = argument.hasAttribute(Attribute::DeadOnUnwind);
    const bool disposable = argument.hasAttribute(Attribute::DeadOnReturn);
    const bool exclusive = argument.hasNoAliasAttr() || argument.hasStructRetAttr() ||
                           argument.hasByValAttr() || deadOnUnwind || disposable;
    if (provenance >= firstSymbolProvenance) {
      if (exclusive)
        throw Stop{Ending::Undefined, "a global for an argument that nothing else may reach"};
      return;
    }
    Buffer& buffer = run_.world.buffer(provenance);
    buffer.exclusive |= exclusive;
    buffer.writable |= argument.hasAttribute(Attribute::Writable);
    buffer.disposable |= disposable;
    buffer.deadOnUnwind |= deadOnUnwind;
  }

  /// Gives the result of a step that touches no memory the doubt of what it was made from.
  void passDoubt(const Code& code, Step& step) {
    if (!run_.doubts)
      return;
    const bool chose = step.op == Op::Select && step.first->front().isExact();
    Doubt doubt = chose ? doubtOf(*step.first) : doubtOfOperands(step);
    if (code.looseClasses != llvm::fcNone && meets(step, code.looseClasses))
      doubt |= Doubt::LooseFloat;
    addDoubt(step.result, doubt);
  }

  /// Two runs turn alike only if they make the same test of the same values.
  void noteTurn(Code& code, const Step& branch) {
    const Lane& condition = branch.first->front();
    if (condition.doubt == Doubt::None)
      return;
    run_.turnOn(condition);
    const Step* test = code.stepOf(*branch.instruction->getOperand(0));
    if (test == nullptr || !test->detail || !test->detail->operation)
      return;
    Trail& turns = run_.seen.path.turns;
    const auto* comparison = llvm::dyn_cast<CmpInst>(test->instruction);
    turns.add(condition.doubt,
              mix(test->instruction->getOpcode(), comparison ? comparison->getPredicate() : 0U));
    for (const Value* operand : test->detail->operands)
      for (const Lane& lane : *operand)
        turns.add(condition.doubt, hash_value(lane.bits));
  }

  Certainty operate(Step& step, Operation::Operands operands) {
    const Operation& operation = *step.detail->operation;
    if (run_.modeChanged && mayRound(*step.instruction))
      throw Stop{Ending::Unsupported, "arithmetic after a change of the mode register"};
    // An operation may write over the lanes of its last run.
    for (Lane& lane : step.result)
      lane.doubt = Doubt::None;
    return operation.run(operands.take_front(operation.operandCount()), step.result, run_.chooser);
  }

  void compute(Step& step) {
    undefinedIf(operate(step, step.detail->operands),
                "a division by zero or by poison, or one that overflows");
    run_.fuel -= 2 * step.result.size();
    if (step.result.empty())
      return;
    if (llvm::isa<llvm::CmpInst>(step.instruction)) {
      run_.coverage.hit(step.detail->outcomes[wordOf(step.result.front()) & 1]);
    } else if (llvm::isa<llvm::PtrToIntInst, llvm::PtrToAddrInst>(step.instruction)) {
      for (auto [pointer, number] : llvm::zip(*step.first, step.result))
        if (hasFixedAddress(run_.program, pointer) ||
            (pointer.poison == Certainty::No &&
             run_.memory.isPlacedByMachine(pointer.provenance, pointer.width())))
          number = Lane::anyOf(number.width());
      const Object* object = run_.memory.objectOf(step.first->front().provenance);
      if (object != nullptr && object->symbol != nullptr && object->symbol->changed())
        run_.doubt(step.result, Doubt::ChangedGlobal);
    }
  }

  Edge& chooseEdge(Step& step) {
    auto& edges = step.detail->edges;
    const Lane& condition = step.first->front();
    if (!condition.isExact()) {
      undefinedIf(isUndefOrPoison(condition, run_.chooser),
                  condition.poison != Certainty::No ? "a branch on poison" : "a branch on undef");
      const unsigned way = run_.fork(edges.size());
      // The choice is made once, however often it is looked at.
      if (step.op == Op::Branch && llvm::isa<llvm::Instruction>(step.instruction->getOperand(0))) {
        auto& chosen = const_cast<Lane&>(condition);
        chosen.bits = way == 0 ? 1 : 0;
        chosen.free = 0;
      }
      return edges[way];
    }
    if (step.op == Op::Branch)
      return edges[wordOf(condition) != 0 ? 0 : 1];
    for (const auto& option : llvm::cast<llvm::SwitchInst>(step.instruction)->cases())
      if (option.getCaseValue()->getValue() == condition.bits)
        return edges[option.getSuccessorIndex()];
    if (const unsigned count = edges.size() - 1;
        count != 0 && edges[0].probe.run != run_.coverage.run) {
      const auto* choice = llvm::cast<llvm::SwitchInst>(step.instruction);
      const auto other = choice->case_begin() + wordOf(condition) % count;
      run_.coverage.compared.push_back({wordOf(condition), other->getCaseValue()->getLimitedValue(),
                                        std::min(condition.width(), 64U)});
    }
    return edges[0];
  }

  Step* take(Code& code, Step& step, Edge& edge) {
    if (edge.target == nullptr && !code.decode(edge, step))
      throw Stop{Ending::Unsupported, "a constant that is not modelled"};
    if (run_.fuel <= 0)
      throw Stop{Ending::OutOfFuel, "too long a run"};
    run_.coverage.hit(edge.probe);
    if (run_.audit)
      run_.audit->branches(*step.instruction, edge.target <= &step);
    run_.fuel -= edge.moves.size();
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
        if (llvm::isa<llvm::FPMathOperator>(move.phi->instruction))
          applyFlags(code, *move.phi);
    return edge.target;
  }

  void applyFlags(const Code& code, Step& step) {
    const bool loose = mayHold(step.result, *step.instruction->getType(), code.looseClasses);
    const Doubt doubt = doubtOf(step.result) | (loose ? Doubt::LooseFloat : Doubt::None);
    applyFastMath(step.result, *step.instruction->getType(), step.instruction->getFastMathFlags(),
                  run_.chooser);
    addDoubt(step.result, doubt);
  }

  /// Metadata that is not modelled may say anything of the result, or else of what the step does.
  void doubtAnnotated(Step& step) {
    run_.doubt(step.result, Doubt::Annotation);
    if (step.instruction->mayHaveSideEffects() || step.instruction->isTerminator())
      run_.doubtTheRest(Doubt::Annotation);
  }

  /// The step that follows one which has run.
  Step* advance(Frame& frame, Step& step, Edge* edge, Historian* historian) {
    if (step.doubted)
      doubtAnnotated(step);
    if (historian != nullptr)
      historian->end(edge);
    if (edge == nullptr)
      return &step + 1;
    Step* next = take(*frame.code, step, *edge);
    if (historian != nullptr)
      historian->phis(*edge);
    if (frame.convergence != nullptr)
      item_->trail = mix(item_->trail, frame.convergence->follow(*step.instruction->getParent(),
                                                                 *edge->block, frame.rounds));
    return next;
  }

  /// The step that follows a call, or null if an exception leaves the function.
  Step* afterCall(Frame& frame, Step& step, Historian* historian) {
    run_.current = &step;
    if (!marksLifetime(step.detail->intrinsic))
      acceptResult(frame, step);
    Edge* edge = step.detail->edges.empty() ? nullptr : step.detail->edges.data();
    if (run_.thrown)
      edge = land(run_, *frame.code, step);
    if (!run_.thrown)
      return advance(frame, step, edge, historian);
    if (historian != nullptr)
      historian->throws();
    return nullptr;
  }

  Pause execute(Frame& frame) {
    Code& code = *frame.code;
    Historian* historian =
        run_.historian != nullptr && run_.historian->follows(code) ? run_.historian : nullptr;
    if (historian != nullptr && frame.step == nullptr)
      historian->enter();
    run_.doubts |= code.looseClasses != llvm::fcNone;
    Step* step =
        frame.step != nullptr ? afterCall(frame, *frame.step, historian) : code.steps.data();
    const bool isUnwatched = run_.historian == nullptr && run_.audit == nullptr && !run_.several;
    while (step != nullptr) {
      if (isUnwatched)
        step = hurry(run_, step);
      if (step->op == Op::Undecoded)
        code.decode(*step);
      run_.current = step;
      --run_.fuel;
      if (historian != nullptr)
        historian->begin(*step);
      Edge* edge = nullptr;
      switch (step->op) {
      default:
        if (!computeQuickly(run_, *step))
          compute(*step);
        passDoubt(code, *step);
        break;
      case Op::Compute:
        compute(*step);
        passDoubt(code, *step);
        break;
      case Op::Load:
        accesses_.load(*step);
        break;
      case Op::Store:
        accesses_.store(*step);
        break;
      case Op::Offset:
        offsetPointer(run_, *step);
        passDoubt(code, *step);
        break;
      case Op::Alloca:
        item_->stack.allocate(*step);
        break;
      case Op::CastSpace:
        castSpace(run_, *step);
        passDoubt(code, *step);
        break;
      case Op::Atomic:
        accesses_.atomic(*step);
        break;
      case Op::Nothing:
        break;
      case Op::Call:
        frame.step = step;
        if (!call(frame, *step))
          return step->detail->crosses ? Pause::Waits : Pause::Calls;
        step = afterCall(frame, *step, historian);
        continue;
      case Op::Resume:
        resume(run_, *step->first);
        if (historian != nullptr)
          historian->throws();
        return Pause::Leaves;
      case Op::NextArgument:
        nextArgument(run_, accesses_, *step);
        break;
      case Op::Jump:
        edge = step->detail->edges.data();
        break;
      case Op::Branch:
      case Op::Switch:
        edge = &chooseEdge(*step);
        noteTurn(code, *step);
        break;
      case Op::Return:
        if (step->first != nullptr)
          assign(returned_, *step->first);
        else
          returned_.clear();
        if (historian != nullptr)
          historian->end();
        return Pause::Leaves;
      case Op::Unreachable:
        throw Stop{Ending::Undefined, "unreachable is reached"};
      case Op::Unsupported:
        throw Stop{Ending::Unsupported, step->detail->obstacle};
      }
      step = advance(frame, *step, edge, historian);
    }
    return Pause::Leaves;
  }

  /// Those of the function that is about to get a frame, or has just lost it.
  Arguments passed() { return item_->frames.empty() ? item_->arguments : item_->call().arguments; }

  void enter(const Symbol& symbol) {
    auto& frames = item_->frames;
    Stack& stack = item_->stack;
    Definition& definition = *symbol.on(run_.side);
    const llvm::Function& function = *definition.function;
    if (frames.size() == (run_.covers ? deepestOriginal : deepestResult))
      throw Stop{Ending::Unsupported, "deep recursion"};
    Code& code = run_.program.codeOf(definition);
    if (!code.plain &&
        (function.isPresplitCoroutine() || function.hasFnAttribute(Attribute::Naked)))
      throw Stop{Ending::Unsupported, "a coroutine or a naked function"};
    if ((symbol.changed() || run_.native) && !run_.seen.ran(symbol))
      run_.seen.changedRun.push_back(&symbol);
    run_.spend(8);
    const auto* site =
        frames.empty() ? nullptr : llvm::cast<llvm::CallBase>(frames.back().step->instruction);
    const Arguments arguments = passed();
    const std::size_t height = stack.height();
    const std::uint32_t firstOwn = run_.memory.nextProvenance();
    for (const llvm::Argument& parameter : function.args()) {
      Value& value = arguments[parameter.getArgNo()];
      if (!code.plain && parameter.hasByValAttr())
        stack.copyByValue(parameter, value.front());
      run_.keep(value, definition.contract.parameters[parameter.getArgNo()]);
    }
    std::optional<Lane> variadic;
    if (function.isVarArg())
      variadic = spillArguments(run_, accesses_, stack, site, arguments);
    if (run_.audit)
      run_.audit->enter(function, symbol.before ? symbol.before->function : nullptr, site,
                        arguments, firstOwn);

    if (definition.doubted)
      run_.doubtTheRest(Doubt::Annotation);
    std::vector<Value> outer;
    if (llvm::any_of(llvm::reverse(frames),
                     [&](const Frame& each) { return each.code == &code; })) {
      run_.spend(code.steps.size() / 2);
      outer.reserve(code.arguments.size() + code.steps.size());
      outer.assign(code.arguments.begin(), code.arguments.end());
      for (const Step& step : code.steps)
        outer.push_back(step.result);
    }
    for (auto [own, given] : llvm::zip_first(code.arguments, arguments))
      assign(own, given);
    Frame& frame = frames.emplace_back(symbol, code);
    frame.stackHeight = height;
    frame.firstOwn = run_.firstOwn = firstOwn;
    if (variadic || run_.variadic)
      frame.variadic = run_.variadic = std::move(variadic);
    frame.outer = std::move(outer);
    frame.convergence = run_.several ? code.convergence() : nullptr;
  }

  void leave() {
    auto& frames = item_->frames;
    Code& code = *frames.back().code;
    const Definition& definition = *frames.back().symbol->on(run_.side);
    const std::size_t height = frames.back().stackHeight;
    for (auto [i, value] : llvm::enumerate(frames.back().outer))
      if (const std::size_t count = code.arguments.size(); !value.empty())
        (i < count ? code.arguments[i] : code.steps[i - count].result) = std::move(value);
    frames.pop_back();
    run_.firstOwn = frames.empty() ? 0 : frames.back().firstOwn;
    run_.variadic.reset();
    if (!frames.empty() && frames.back().variadic)
      run_.variadic = frames.back().variadic;

    if (!run_.thrown) {
      run_.keep(returned_, definition.contract.result);
      if (!code.plain)
        finishCall(code.function, passed(), returned_);
      else if (run_.audit)
        run_.audit->leave(returned_);
      assign(frames.empty() ? item_->result : frames.back().step->result, returned_);
    } else if (code.function.doesNotThrow()) {
      throw Stop{Ending::Undefined, "an exception that leaves a nounwind function"};
    } else if (run_.audit) {
      run_.audit->unwind();
    }
    item_->stack.popTo(height);
  }

  /// The caller may not rely on what an argument points to.
  void kill(const Lane& pointer) {
    Object* object = run_.covers && pointer.isExact() ? run_.memory.objectOf(pointer) : nullptr;
    if (object == nullptr || !object->alive || object->constant)
      return;
    Byte dead = Byte::undef();
    dead.marks |= Byte::MaybePoison;
    accesses_.fill({object, object->begin}, dead, object->end - object->begin);
  }

  /// An exception has left the callee.
  void unwindCall(const llvm::CallBase& site, const Definition* callee,
                  llvm::ArrayRef<Value> arguments) {
    for (const llvm::AttributeList attributes :
         {site.getAttributes(),
          callee != nullptr ? callee->function->getAttributes() : llvm::AttributeList()}) {
      if (attributes.hasFnAttr(Attribute::NoUnwind))
        throw Stop{Ending::Undefined, "an exception that leaves a nounwind call"};
      for (unsigned i = 0; i < arguments.size(); ++i)
        if (attributes.hasParamAttr(i, Attribute::DeadOnUnwind) ||
            attributes.hasParamAttr(i, Attribute::DeadOnReturn))
          kill(arguments[i].front());
    }
  }

  void finishCall(const llvm::Function& function, llvm::ArrayRef<Value> arguments,
                  const Value& result) {
    if (function.doesNotReturn())
      throw Stop{Ending::Undefined, "a return from a noreturn function"};
    if (run_.audit)
      run_.audit->leave(result);
    for (const llvm::Argument& parameter : function.args()) {
      const Value& value = arguments[parameter.getArgNo()];
      if (parameter.hasReturnedAttr() && value.size() == 1 && result.size() == 1 &&
          value.front().isExact() && result.front().isExact() &&
          !llvm::APInt::isSameValue(value.front().bits, result.front().bits))
        throw Stop{Ending::Undefined, "a result that is not the returned argument"};
      if (!item_->frames.empty() && parameter.hasAttribute(Attribute::DeadOnReturn))
        kill(value.front());
    }
  }

  /// Null for inline assembly, and for a function that the input points to. `key` is as in `Event`.
  const Symbol* calleeOf(const Step& step, const llvm::CallBase& site, std::uint64_t& key) {
    if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(site.getCalledOperand())) {
      key = llvm::xxh3_64bits(assembly->getAsmString());
      return nullptr;
    }
    const Lane target = run_.settle(step.detail->operands.back()->front(), "a call of poison");
    const Object* object = run_.memory.objectOf(target);
    if (object == nullptr || (object->kind != Object::Kind::Buffer &&
                              (object->kind != Object::Kind::Function || object->offsetOf(target))))
      throw Stop{Ending::Undefined, "a call of what is no function"};
    const Symbol* symbol = object->symbol;
    key = symbol != nullptr ? symbol->key : mix(wordOf(target), 3);
    // The list is the module's own, and may have changed since, so it is not held against a result.
    if (const llvm::MDNode* listed =
            run_.covers ? site.getMetadata(llvm::LLVMContext::MD_callees) : nullptr;
        listed != nullptr && llvm::none_of(listed->operands(), [&](const llvm::MDOperand& each) {
          const auto* function = llvm::mdconst::dyn_extract_or_null<llvm::Function>(each);
          return function != nullptr && symbol != nullptr && function->getName() == symbol->name;
        }))
      throw Stop{Ending::Undefined, "a call of a function that !callees rules out"};
    return symbol;
  }

  /// What the original is held to at a call, because LLVM relies on it and LangRef is not plain.
  void checkOriginalCall(const llvm::CallBase& site, llvm::ArrayRef<Value> arguments) {
    const bool byLanes = accessesLanes(site.getIntrinsicID());
    for (unsigned i = 0; i < arguments.size(); ++i) {
      if (!site.getArgOperand(i)->getType()->isPointerTy())
        continue;
      const Lane& pointer = arguments[i].front();
      const bool copied = site.getAttributes().hasParamAttr(i, Attribute::ByVal);
      if ((copied || byLanes) && wordOf(pointer) % site.getParamAlign(i).valueOrOne().value() != 0)
        throw Stop{Ending::Undefined, "a misaligned access"};
      if (run_.audit && site.isTailCall() && !copied &&
          isAllocaOf(run_.memory.known(pointer.provenance), site))
        throw Stop{Ending::Undefined, "a tail call that is given the caller's stack"};
    }
  }

  /// False if it has yet to run the callee's body, or to wait for other lanes.
  bool call(Frame& frame, Step& step) {
    const Code& code = *frame.code;
    const auto& site = llvm::cast<llvm::CallBase>(*step.instruction);
    Detail& detail = *step.detail;
    const llvm::Intrinsic::ID id = detail.intrinsic;
    if (marksLifetime(id)) {
      item_->stack.lifetime(step.first->front(), id == llvm::Intrinsic::lifetime_start);
      return true;
    }
    std::uint64_t key = 0;
    const Symbol* symbol = calleeOf(step, site, key);
    const Definition* callee = symbol != nullptr ? symbol->on(run_.side) : nullptr;
    if (callee != nullptr && callee->function->getFunctionType() != site.getFunctionType())
      throw Stop{Ending::Unsupported, "a call with the wrong signature"};
    // To the back end, the name of a function means nothing.
    const bool byName =
        !run_.request.setup.lowered || id != llvm::Intrinsic::not_intrinsic ||
        (run_.native && callee != nullptr && !callee->hasBody() && isServed(symbol->name));
    const bool library = byName && callee != nullptr && callee->library;
    const bool modelled = byName && callee != nullptr && isModelledCall(site, *symbol, run_.side);
    const bool hasBody = callee != nullptr && callee->hasBody() && !modelled;
    if (hasBody && callee->function->getCallingConv() != site.getCallingConv())
      throw Stop{Ending::Unsupported, "a call with the wrong calling convention"};
    if (site.isMustTailCall() && code.function.isVarArg() && item_->frames.size() > 1)
      throw Stop{Ending::Unsupported, "variable arguments that are passed on"};

    // LLVM adds attributes to the library functions it knows, from knowledge that we may lack.
    const bool trusted = !run_.covers && library && !modelled;
    frame.call.symbol = symbol;
    frame.call.callee = callee;
    frame.call.hasBody = hasBody;
    frame.call.library = library;
    frame.call.trusted = trusted;
    auto& arguments = frame.call.arguments;
    arguments.clear();
    for (unsigned i = 0; i < site.arg_size(); ++i) {
      Value& value = arguments.emplace_back(*detail.operands[i]);
      if (trusted || accessesLanes(id))
        continue;
      run_.keep(value, detail.contract.parameters[i]);
      if (callee != nullptr && !hasBody && i < callee->contract.parameters.size())
        run_.keep(value, callee->contract.parameters[i]);
    }
    run_.fuel -= 2 + arguments.size();
    if (run_.covers)
      checkOriginalCall(site, arguments);
    else if (library && !run_.script().volatileCopies.empty())
      // The library may be left to make a volatile copy or a volatile atomic.
      for (const Value& value : arguments)
        if (const Object* object =
                value.empty() ? nullptr : run_.memory.objectOf(value.front().provenance))
          noteLooseAccess(run_, *object, false);

    if (hasBody) {
      // A pass may go by what the name means, or by the body.
      if (library)
        run_.seen.path.turns.add(Doubt::DefinedLibraryFunction, symbol->key);
      if (run_.program.scalarOf(*symbol) != nullptr)
        run_.doubtTheRest(Doubt::RewrittenCall);
    }
    if (hasBody || detail.crosses)
      return false;
    if (symbol != nullptr && resumes(symbol->name)) {
      resume(run_, arguments.empty() ? Value() : arguments[0]);
    } else if (detail.operation && byName) {
      const auto operands =
          llvm::to_vector_of<const Value*, 4>(llvm::make_pointer_range(arguments));
      operate(step, operands);
      passDoubt(code, step);
      run_.fuel -= 4 * step.result.size();
    } else if (const BodilessCall bodiless{run_, accesses_, step, site, symbol, arguments};
               accessesLanes(id)) {
      accessLanes(bodiless);
    } else if (id != llvm::Intrinsic::not_intrinsic
                   ? !callIntrinsic(bodiless, item_->stack)
                   : symbol == nullptr || !byName || !callLibrary(bodiless)) {
      callUnknown(bodiless, key, eventCounts_[key >> 1]);
    }
    return true;
  }

  void acceptResult(const Frame& frame, Step& step) {
    const auto& site = llvm::cast<llvm::CallBase>(*step.instruction);
    const Detail& detail = *step.detail;
    const auto& [symbol, callee, hasBody, library, trusted, arguments] = frame.call;
    if (hasBody && library)
      run_.doubt(step.result, Doubt::DefinedLibraryFunction);
    if (run_.thrown) {
      unwindCall(site, callee, arguments);
      return;
    }
    if (hasBody && site.hasFnAttr(Attribute::NoReturn))
      throw Stop{Ending::Undefined, "a return from a noreturn function"};
    if (!detail.operation && llvm::isa<llvm::FPMathOperator>(site) && site.getFastMathFlags().any())
      applyFlags(*frame.code, step);
    if (trusted && !detail.operation)
      return;
    if (callee != nullptr && !hasBody)
      run_.keep(step.result, callee->contract.result);
    run_.keep(step.result, detail.contract.result);
  }

  Run& run_;
  const Symbol& entry_;
  Accesses accesses_{run_};
  std::optional<Historian> historian_;
  WorkItem* item_ = nullptr;
  Value returned_;
  llvm::SmallVector<Value, 4> spare_;
  llvm::SmallDenseMap<std::uint64_t, std::uint64_t, 8> eventCounts_;
};

/// What the undefined behaviour of a step may rest on.
void noteCause(const Step& step, bool doubts, Observation& observation) {
  if (doubts)
    observation.stop.doubt |= doubtOfOperands(step);
  if (doubts && (step.op == Op::Load || step.op == Op::Call))
    observation.stop.doubt |= doubtOf(step.result);
  for (const auto& [use, value] : llvm::zip(step.instruction->operands(), step.detail->operands))
    if (use->getType()->isPointerTy() && value != nullptr && !value->empty()) {
      const Object* object = observation.memory.known(value->front().provenance);
      observation.lastPointers.push_back(object != nullptr ? object->provenance : 0);
    }
}

void runToEnd(Run& run, const Symbol& entry) {
  Observation& observation = run.seen;
  Machine machine(run, entry);
  try {
    machine.runAll();
  } catch (const Stop& stop) {
    observation.stop = stop;
    observation.lastItem = run.item;
    if (stop.ending == Ending::Undefined && run.current != nullptr && run.current->detail)
      noteCause(*run.current, run.doubts, observation);
  }
  observation.fuelUsed = run.wholeFuel - run.reserve - std::max<std::int64_t>(run.fuel, 0);
  machine.closeHistory();
}

} // namespace

void Interpreter::run(const Symbol& entry, World& world, const Request& request,
                      Observation& observation) {
  Run run(program_, entry, world, request, observation);
  runToEnd(run, entry);
  if (!run.updatesMet || !run.usedUpdate)
    return;
  observation.reset(request.setup, request.chooser);
  Run again(program_, entry, world, request, observation);
  again.crowded = true;
  runToEnd(again, entry);
}

} // namespace irstep::check
