#include "tests/core/check/jit_programs.h"

#include "tests/core/check/jit_writer.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>

namespace irstep::check {
namespace {

using namespace programs;

constexpr unsigned bufferSize = 256;

class Generator : Writer {
public:
  Generator(std::uint64_t seed, bool loose) : Writer(seed, loose) {}

  string module() {
    const unsigned lanes = chance(3) ? oneOf({2, 4, 3}) : 0;
    const unsigned width = oneOf({8, 16, 32, 64, 5, 24, 33, loose ? 32 : 128});
    types_ = {{false, width, lanes}, {false, oneOf<unsigned>({1, 8, 32, 64}), lanes}};
    if (chance(2))
      types_.insert(types_.begin(), loose ? 3 : 1, {true, oneOf<unsigned>({32, 64}), lanes});

    string parameters = "ptr %buffer";
    string arguments = "ptr @buffer";
    for (unsigned index = 0; index < 4; ++index) {
      pool.push_back({types_[index % types_.size()], fmt::format("%a{}", index)});
      parameters += ", " + pool.back().typed();
      arguments += fmt::format(", {} {}", pool.back().type.text(), constant(pool.back().type));
    }
    label("start");
    line("%slot = alloca [{} x i8], align 16", bufferSize);
    line("%hash = alloca i64");
    line("store i64 0, ptr %hash");
    if (!loose)
      line("call void @llvm.memset.p0.i64(ptr %slot, i8 3, i64 {}, i1 false)", bufferSize);
    statements(loose ? 2 + below(7) : 24, 0);
    const Named result = loose ? pool.back() : emit({false, 64}, "load i64, ptr %hash");
    string text =
        fmt::format("{}define {} @{}({}) {{\n{}  ret {}\n}}\n", helpers_, result.type.text(),
                    loose ? "entry" : "body", parameters, body, result.typed());
    if (!loose)
      text += fmt::format("@buffer = internal global [{} x i8] zeroinitializer, align 16\n"
                          "define i64 @entry() {{\n  %r = call i64 @body({})\n  ret i64 %r\n}}\n",
                          bufferSize, arguments);
    return text;
  }

private:
  Named comparison(Type type) {
    const Named left = operand(type);
    const Named right = operand(type, 2);
    const string predicate =
        type.real ? oneOf({"oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge",
                           "ult", "ule", "une", "uno"})
                  : oneOf({"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"});
    return emit(type.integer(1), "{}{} {}, {}",
                type.real ? "fcmp " + fastMath() : "icmp " + flags({"samesign"}, 6), predicate,
                left.typed(), right.name);
  }

  Named integerOperation(Type type) {
    const Named left = operand(type);
    Named right = operand(type, 2);
    const bool guarded = !loose && type.width > 1;
    const auto withFlags = [&](string opcode, std::initializer_list<const char*> allowed) {
      return binary(opcode.append(" ") += flags(allowed), left, right);
    };
    switch (below(type.width == 1 ? 4 : 13)) {
    case 0:
    case 1:
      return withFlags(oneOf({"add", "sub", "mul"}), {"nuw", "nsw"});
    case 2:
      return withFlags(oneOf({"and", "xor"}), {});
    case 3:
      return withFlags("or", {"disjoint"});
    case 4:
    case 5:
      if (guarded)
        right = binary("urem", right, number(type, type.width));
      return chance(2) ? withFlags("shl", {"nuw", "nsw"})
                       : withFlags(oneOf({"lshr", "ashr"}), {"exact"});
    case 6:
      if (guarded)
        right = binary("or", binary("and", right, number(type, -3)), number(type, 1));
      return chance(2) ? withFlags(oneOf({"udiv", "sdiv"}), {"exact"})
                       : withFlags(oneOf({"urem", "srem"}), {});
    case 7:
      return call(type, oneOf({"smin", "smax", "umin", "umax"}), {left, right});
    case 8:
      return call(type, oneOf({"sadd.sat", "uadd.sat", "ssub.sat", "usub.sat", "scmp", "ucmp"}),
                  {left, right});
    case 9:
      return call(type, oneOf({"abs", "ctlz", "cttz"}),
                  {left, number({false, 1}, loose ? below(2) : 0)});
    case 10:
      return call(type, oneOf({"ctpop", "bitreverse", type.width % 16 == 0 ? "bswap" : "ctpop"}),
                  {left});
    case 11:
      return call(type, oneOf({"fshl", "fshr"}), {left, right, operand(type, 2)});
    default:
      const string pair = fmt::format("{{{}, {}}}", type.text(), type.integer(1).text());
      const Named both = emit(type, "call {} @llvm.{}.with.overflow({}, {})", pair,
                              oneOf({"sadd", "uadd", "ssub", "usub", "smul", "umul"}), left.typed(),
                              right.typed());
      const unsigned field = below(2);
      return emit(field == 0 ? type : type.integer(1), "extractvalue {} {}, {}", pair, both.name,
                  field);
    }
  }

  Named floatOperation(Type type) {
    const Named left = operand(type);
    const Named right = operand(type, 2);
    const auto arithmetic = [&](const Named& first, const Named& second) {
      const string opcode =
          oneOf({"fadd ", "fsub ", "fmul ", "fdiv ", chance(3) ? "frem " : "fmul "});
      return binary(opcode + fastMath(), first, second);
    };
    switch (below(loose ? 13 : 10)) {
    case 0:
      return emit(type, "fneg {}{}", fastMath(), left.typed());
    case 1:
      return call(type, oneOf({"fabs", "sqrt"}), {left});
    case 2:
      return call(type, oneOf({"floor", "ceil", "trunc", "round", "rint", "roundeven"}), {left});
    case 3:
      return call(type, oneOf({"copysign", "minimum", "maximum", "minimumnum", "maximumnum"}),
                  {left, right});
    case 4:
      return call(type, loose && chance(2) ? "fmuladd" : "fma", {left, right, operand(type, 3)});
    case 5:
      return call(type, "ldexp", {left, operand(type.integer(32))});
    case 6:
      return call(type.integer(1), "is.fpclass", {left, number({}, below(1024))});
    case 10:
      return call(type, oneOf({"minnum", "maxnum", "pow"}), {left, right});
    case 11:
      return call(type, oneOf({"sin", "cos", "exp", "exp2", "log", "canonicalize"}), {left});
    default:
      return chance(4) ? arithmetic(right, left) : arithmetic(left, right);
    }
  }

  Named convert(const Named& value, Type to) {
    const Type from = value.type;
    string opcode = "freeze";
    if (from == to)
      return emit(to, "freeze {}", value.typed());
    if (from.width == to.width && chance(2))
      opcode = "bitcast";
    else if (from.real && to.real)
      opcode = (from.width < to.width ? "fpext " : "fptrunc ") + fastMath();
    else if (from.real && (!loose || chance(4)))
      return call(to, oneOf({"fptosi.sat", "fptoui.sat"}), {value});
    else if (from.real)
      opcode = oneOf({"fptosi", "fptoui"});
    else if (to.real)
      opcode = chance(2) ? "sitofp" : "uitofp " + flags({"nneg"});
    else if (from.width > to.width)
      opcode = "trunc " + flags({"nuw", "nsw"}, 5);
    else
      opcode = chance(2) ? "sext" : "zext " + flags({"nneg"});
    return emit(to, "{} {} to {}", opcode, value.typed(), to.text());
  }

  Named vectorOperation(Type type) {
    const Named vector = operand(type);
    if (chance(2)) {
      const Named other = operand(type, 3);
      string mask;
      for (unsigned lane = 0; lane < type.lanes; ++lane)
        mask += (lane == 0 ? "i32 " : ", i32 ") +
                (loose && chance(8) ? "poison" : std::to_string(below(2 * type.lanes)));
      return emit(type, "shufflevector {}, {}, <{} x i32> <{}>", vector.typed(), other.typed(),
                  type.lanes, mask);
    }
    Named lane;
    if (chance(2))
      lane = emit(type.scalar(), "extractelement {}, i32 {}", vector.typed(), below(type.lanes));
    else if (type.real)
      lane = call(type.scalar(), "vector.reduce.fadd", {operand(type.scalar()), vector});
    else
      lane =
          call(type.scalar(),
               string("vector.reduce.") + oneOf({"add", "mul", "and", "or", "xor", "smin", "umax"}),
               {vector});
    const Named into = operand(type, 3);
    return emit(type, "insertelement {}, {}, i32 {}", into.typed(), lane.typed(),
                below(type.lanes));
  }

  Named memoryOperation(Type type) {
    // Bits that pad a stored value are unspecified, so only whole bytes are stored.
    if (type.width % 8 != 0)
      type.width = 16;
    const auto address = [&] {
      const string index = counter_.empty() || chance(3) ? std::to_string(below(5)) : counter_;
      const string base = oneOf({"%buffer", "%slot"});
      return emit({}, "getelementptr {}i{}, ptr {}, i32 {}", flags({"inbounds"}, 2), type.width,
                  base, index)
          .name;
    };
    const Named stored = operand(type);
    line("store {}, ptr {}, align 1", stored.typed(), address());
    if (chance(4)) {
      const string to = address();
      const string from = address();
      line("call void @llvm.memmove.p0.p0.i64(ptr {}, ptr {}, i64 {}, i1 false)", to, from,
           below(17));
    }
    return emit(type, "load {}, ptr {}, align 1", type.text(), address());
  }

  Named helperCall(Type type) {
    const Named left = operand(type);
    const Named right = operand(type, 3);
    const unsigned helper = next++;
    helpers_ += fmt::format("define internal {0} @helper{1}({0} %x, {0} %y) {{\n"
                            "  %r = {2} {0} %x, %y\n  ret {0} %r\n}}\n",
                            type.text(), helper, type.real ? "fsub" : "sub");
    return emit(type, "call {} @helper{}({}, {})", type.text(), helper, left.typed(),
                right.typed());
  }

  Named diamond(Type type, unsigned depth) {
    const string name = fmt::format("if{}", next++);
    Named condition = comparison(type);
    if (type.lanes != 0)
      condition = emit({false, 1}, "extractelement {}, i32 0", condition.typed());
    line("br {0}, label %{1}.0, label %{1}.1", condition.typed(), name);
    string incoming;
    for (const unsigned arm : {0, 1}) {
      const std::vector<Named> outer = pool;
      label(fmt::format("{}.{}", name, arm));
      statements(below(3), depth + 1);
      incoming += fmt::format("{}[{}, %{}]", arm == 0 ? "" : ", ", operand(type, 4).name, block);
      line("br label %{}.end", name);
      pool = outer;
    }
    label(name + ".end");
    return emit(type, "phi {}{} {}", type.real ? fastMath() : "", type.text(), incoming);
  }

  Named loop(Type type, unsigned depth) {
    const string name = fmt::format("loop{}", next++);
    const Named initial = operand(type, 3);
    const string before = block;
    const string outerCounter = counter_;
    line("br label %{}", name);
    label(name);
    counter_ = emit({}, "phi i32 [0, %{0}], [%{1}.next, %{1}.end]", before, name).name;
    pool.push_back(emit(type, "phi {0} [{1}, %{2}], [%{3}.last, %{3}.end]", type.text(),
                        initial.name, before, name));
    if (type.lanes == 0 && chance(2))
      keep(convert({{}, counter_}, type));
    statements(1 + below(3), depth + 1);
    line("br label %{}.end", name);
    label(name + ".end");
    line("%{}.last = bitcast {} to {}", name, operand(type).typed(), type.text());
    line("%{}.next = add {}i32 {}, 1", name, flags({"nuw", "nsw"}), counter_);
    const Named again = emit({false, 1}, "icmp ult i32 %{}.next, {}", name, 1 + below(9));
    line("br {0}, label %{1}, label %{1}.exit", again.typed(), name);
    label(name + ".exit");
    counter_ = outerCounter;
    return {type, fmt::format("%{}.last", name)};
  }

  void keep(Named value) {
    if (!loose && value.type.real) {
      const Named nan = emit(value.type.integer(1), "fcmp uno {}, zeroinitializer", value.typed());
      const string fixed = "0x7FF8000000000000";
      const string all = fmt::format("splat ({} {})", value.type.scalar().text(), fixed);
      value = select(nan, {value.type, value.type.lanes == 0 ? fixed : all}, value);
    }
    pool.push_back(value);
    if (loose)
      return;
    const unsigned size = value.type.width * std::max(value.type.lanes, 1U);
    const unsigned words = (size + 63) / 64;
    Named bits = emit({false, size}, "bitcast {} to i{}", value.typed(), size);
    if (size % 64 != 0)
      bits = emit({false, 64 * words}, "zext {} to i{}", bits.typed(), 64 * words);
    bits = emit({false, 64, words}, "bitcast {} to <{} x i64>", bits.typed(), words);
    const Type word{false, 64};
    Named hash = emit(word, "load i64, ptr %hash");
    for (unsigned index = 0; index < words; ++index) {
      const Named part = emit(word, "extractelement {}, i32 {}", bits.typed(), index);
      hash = binary("mul", binary("add", hash, part), number(word, 1099511628211));
      hash = binary("xor", hash, binary("lshr", hash, number(word, 29)));
    }
    line("store {}, ptr %hash", hash.typed());
  }

  Named statement(unsigned depth) {
    const Type type = chance(2) ? pool.back().type : types_[below(types_.size())];
    const unsigned kind = below(24);
    if (kind < 3) {
      const Named condition =
          chance(4) ? operand(type.integer(1)) : comparison(chance(2) ? type : pool.back().type);
      const Named ifTrue = operand(type, 3);
      return select(condition, ifTrue, operand(type, 3));
    }
    if (kind < 5)
      return comparison(type);
    if (kind < 8) {
      const Type other = type.real && chance(3) ? Type{true, 96 - type.width, type.lanes}
                                                : types_[below(types_.size())];
      return convert(operand(type), other);
    }
    if (kind < 11 && type.lanes != 0)
      return vectorOperation(type);
    if (kind == 11)
      return memoryOperation(type);
    if (kind == 12 && depth < 2)
      return diamond(type, depth);
    if (kind == 13 && depth < 2)
      return loop(type, depth);
    if (kind == 14 && chance(2))
      return helperCall(type);
    return type.real ? floatOperation(type) : integerOperation(type);
  }

  void statements(unsigned count, unsigned depth) {
    for (; count > 0; --count)
      keep(statement(depth));
  }

  std::vector<Type> types_;
  string helpers_;
  string counter_;
};

} // namespace

string wellDefinedProgram(std::uint64_t seed) {
  return Generator(seed, false).module();
}

string looseProgram(std::uint64_t seed) {
  return Generator(seed, true).module();
}

} // namespace irstep::check
