#include "tests/support/process.h"

#include <llvm/ADT/StringExtras.h>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

namespace irstep::passes {
namespace {

using fmt::format;

/// Kernels that access a few allocas in a random graph of blocks, with loops.
class RandomKernels {
public:
  explicit RandomKernels(unsigned seed) : random_(seed) {}

  std::string make(unsigned count) {
    text_ = "target triple = \"amdgcn-amd-amdhsa\"\n";
    for (unsigned number = 0; number < count; ++number)
      addKernel(number);
    return text_;
  }

private:
  unsigned below(unsigned limit) { return random_() % limit; }

  std::string_view pick(std::initializer_list<std::string_view> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::string define(const std::string& instruction) {
    std::string name = format("%v{}", values_++);
    text_ += format("  {} = {}\n", name, instruction);
    return name;
  }

  std::string addressIn(unsigned alloca, bool variable) {
    std::string address = format("%a{}", alloca);
    for (unsigned links = below(3); links > 0; --links)
      address = define(format("getelementptr {}, ptr addrspace(5) {}, {}",
                              pick({"i32", "i32", "i64", "[2 x i64]"}), address,
                              variable && below(3) == 0 ? pick({"i32 %i", "i32 %i", "i64 %wide"})
                                                        : pick({"i32 0", "i32 1", "i64 1"})));
    return address;
  }

  void addAccess(unsigned alloca) {
    const std::string_view type =
        pick({"i32", "float", "<2 x i32>", "<2 x i32>", "<4 x i16>", "<4 x float>", "<8 x i32>"});
    const std::string_view align = pick({"4", "16"});
    const unsigned kind = below(10);
    const std::string address = addressIn(alloca, kind < 8);
    if (kind < 4) {
      const std::string value =
          define(format("load {}, ptr addrspace(5) {}, align {}", type, address, align));
      text_ += format("  store {} {}, ptr %out\n", type, value);
    } else if (kind < 8) {
      const std::string value =
          kind == 7 ? "zeroinitializer" : define(format("load {}, ptr %out, !noundef !{{}}", type));
      text_ += format("  store {} {}, ptr addrspace(5) {}\n", type, value, address);
    } else if (kind == 8) {
      text_ += format("  call void @llvm.memset(ptr addrspace(5) %a{}, i8 {}, i32 32, i1 false)\n",
                      alloca, pick({"7", "%byte"}));
    } else {
      const std::string source = addressIn(alloca, false);
      text_ += format("  call void @llvm.memmove(ptr addrspace(5) {}, ptr addrspace(5) {}, i32 {}, "
                      "i1 false)\n",
                      address, source, pick({"8", "16"}));
    }
  }

  void addKernel(unsigned number) {
    text_ +=
        format("define {} void @k{}(ptr %out, i32 %i, i64 %wide, i8 noundef %byte, i1 %c) {{\n",
               pick({"amdgpu_kernel", ""}), number);
    const unsigned allocas = 1 + below(3);
    // As aligned as any load, and given no poison, or LLVM would get sub-vectors wrong.
    for (unsigned alloca = 0; alloca < allocas; ++alloca)
      text_ += format("  %a{} = alloca {}, align 16, addrspace(5)\n", alloca,
                      pick({"[8 x i32]", "[8 x float]", "<8 x i32>", "[2 x [4 x i32]]",
                            "[2 x <3 x float>]", "[4 x i64]", "[16 x half]", "[20 x i32]"}));
    const unsigned blocks = 1 + below(5);
    for (unsigned block = 0; block < blocks; ++block) {
      for (unsigned accesses = below(4); accesses > 0; --accesses)
        addAccess(below(allocas));
      const unsigned taken = below(blocks);
      text_ += format("  br i1 %c, label %b{0}, label %b{1}\nb{1}:\n", taken, block);
    }
    text_ += "  ret void\n}\n";
  }

  std::mt19937 random_;
  std::string text_;
  unsigned values_ = 0;
};

TEST(PromoteAlloca, GivesWhatLlvmGivesOnRandomKernels) {
  constexpr unsigned count = 600;
  const std::string input = RandomKernels(1).make(count);
  const test::Outcome stock = test::runStock(
      "opt", {"-S", "-passes=function(amdgpu-promote-alloca-to-vector),strip"}, input);
  const test::Outcome ours =
      test::runCli({"opt", "-S", "-passes=function(irstep-promote-alloca),strip",
                    "--disable-rule=promote-alloca.wrapping-index"},
                   input);
  ASSERT_EQ(stock.status, 0) << stock.err;
  ASSERT_EQ(ours.status, 0) << ours.err;
  EXPECT_GT(llvm::StringRef(ours.out).count("freeze"), count / 2);
  EXPECT_GT(llvm::StringRef(ours.out).count("alloca "), count / 4);

  llvm::SmallVector<llvm::StringRef> expected;
  llvm::SmallVector<llvm::StringRef> actual;
  llvm::StringRef(stock.out).split(expected, "define ");
  llvm::StringRef(ours.out).split(actual, "define ");
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t kernel = 1; kernel < actual.size(); ++kernel)
    ASSERT_EQ(actual[kernel].str(), expected[kernel].str());
}

} // namespace
} // namespace irstep::passes
