#include "tests/core/diff/random_module.h"

#include <fmt/core.h>

#include <array>

namespace irstep::test {
namespace {

constexpr unsigned variables = 4;

template <typename List>
auto pick(std::mt19937& random, const List& list) {
  return list[random() % list.size()];
}

class FunctionWriter {
public:
  FunctionWriter(std::mt19937& random, unsigned number) : random_(random), number_(number) {}

  std::string write(bool internal) {
    text_ = fmt::format("define {}i32 @f{}(i32 %x, ptr %p) {{\nentry:\n",
                        internal ? "internal " : "", number_);
    for (unsigned index = 0; index < variables; ++index)
      text_ += fmt::format("  %v{0} = alloca i32\n  store i32 %x, ptr %v{0}\n", index);
    statements(2);
    line("ret i32 " + expression(2));
    return text_ + "}\n";
  }

private:
  void line(const std::string& instruction) { text_ += "  " + instruction + "\n"; }
  void label(const std::string& name) { text_ += name + ":\n"; }
  std::string value(const std::string& instruction) {
    std::string name = fmt::format("%{}", nextValue_++);
    line(name + " = " + instruction);
    return name;
  }
  std::string variable() { return fmt::format("%v{}", random_() % variables); }

  std::string expression(int depth) {
    constexpr std::array operations{"add", "add nsw", "sub", "mul", "and", "or", "xor"};
    const auto choice = depth == 0 ? random_() % 3 : random_() % 8;
    if (choice == 0)
      return std::to_string(random_() % 9);
    if (choice <= 2)
      return value("load i32, ptr " + variable());
    const std::string left = expression(depth - 1);
    if (choice == 3)
      return value("load i32, ptr " + value("getelementptr i32, ptr %p, i32 " + left));
    if (choice == 4 && number_ != 0)
      return value(fmt::format("call i32 @f{}(i32 {}, ptr %p)", random_() % number_, left));
    const std::string right = expression(depth - 1);
    return value(fmt::format("{} i32 {}, {}", pick(random_, operations), left, right));
  }

  void statements(int depth) {
    for (auto count = 2 + random_() % 2; count != 0; --count) {
      const auto choice = depth == 0 ? random_() % 3 : random_() % 6;
      if (choice <= 1) {
        const std::string stored = expression(2);
        line(fmt::format("store i32 {}, ptr {}", stored, variable()));
      } else if (choice == 2) {
        line(fmt::format("call void @sink(i32 {})", expression(1)));
      } else if (choice == 3) {
        branch(depth);
      } else {
        loop(depth);
      }
    }
  }

  void branch(int depth) {
    const std::string name = fmt::format("if{}", nextLabel_++);
    const std::string condition = value("icmp slt i32 %x, " + expression(1));
    line(fmt::format("br i1 {0}, label %{1}.then, label %{1}.else", condition, name));
    for (const char* arm : {".then", ".else"}) {
      label(name + arm);
      statements(depth - 1);
      line(fmt::format("br label %{}.end", name));
    }
    label(name + ".end");
  }

  void loop(int depth) {
    const std::string name = fmt::format("for{}", nextLabel_++);
    const std::string bound = random_() % 2 == 0 ? "3" : "%x";
    line(fmt::format("br label %{}.start", name));
    label(name + ".start");
    line(fmt::format("br label %{}", name));
    label(name);
    line(fmt::format("%{0}.i = phi i32 [ 0, %{0}.start ], [ %{0}.next, %{0}.latch ]", name));
    const std::string condition = value(fmt::format("icmp slt i32 %{}.i, {}", name, bound));
    line(fmt::format("br i1 {0}, label %{1}.body, label %{1}.end", condition, name));
    label(name + ".body");
    line(fmt::format("store i32 %{}.i, ptr {}", name, variable()));
    statements(depth - 1);
    line(fmt::format("br label %{}.latch", name));
    label(name + ".latch");
    line(fmt::format("%{0}.next = add nsw i32 %{0}.i, 1", name));
    line(fmt::format("br label %{}", name));
    label(name + ".end");
  }

  std::mt19937& random_;
  unsigned number_;
  std::string text_;
  unsigned nextValue_ = 0;
  unsigned nextLabel_ = 0;
};

} // namespace

std::string randomModule(std::mt19937& random) {
  std::string text = "declare void @sink(i32)\n";
  for (unsigned number = 0; number < 2; ++number)
    text += FunctionWriter(random, number).write(number == 0);
  return text;
}

std::string randomPipeline(std::mt19937& random) {
  constexpr std::array passes{"ipsccp",
                              "globalopt",
                              "deadargelim",
                              "cgscc(inline)",
                              "cgscc(function-attrs)",
                              "cgscc(argpromotion)",
                              "function(sroa)",
                              "function(instcombine<no-verify-fixpoint>)",
                              "function(simplifycfg)",
                              "function(early-cse)",
                              "function(gvn)",
                              "function(reassociate)",
                              "function(jump-threading)",
                              "function(sink)",
                              "function(adce)",
                              "function(reg2mem)",
                              "function(instnamer)",
                              "function(loop-unroll)",
                              "function(loop(loop-rotate))",
                              "function(loop(indvars))",
                              "function(loop-mssa(licm))"};
  std::string pipeline = random() % 4 == 0 ? "globaldce" : "function(mem2reg)";
  for (int count = 0; count < 10; ++count)
    pipeline.append(",").append(pick(random, passes));
  return pipeline;
}

} // namespace irstep::test
