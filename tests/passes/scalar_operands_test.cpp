#include "passes/bank_checker/scalar_operands.h"

#include <llvm/IR/Attributes.h>
#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/LLVMContext.h>

#include <gtest/gtest.h>

namespace irstep::passes {
namespace {

TEST(ScalarOperands, AreArgumentsOfIntrinsicsThatLlvmHasAndAreNoImmediates) {
  llvm::LLVMContext context;
  for (const ScalarOperands& entry : scalarOperands()) {
    if (entry.operation.starts_with("G_"))
      continue;
    const std::string name = "llvm.amdgcn." + std::string(entry.operation);
    const llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(name);
    ASSERT_NE(id, llvm::Intrinsic::not_intrinsic) << name;
    EXPECT_EQ(llvm::Intrinsic::getBaseName(id).str(), name);
    const std::vector<llvm::Type*> overloads(4, llvm::Type::getInt32Ty(context));
    llvm::FunctionType* type = llvm::Intrinsic::getType(context, id, overloads);
    const llvm::AttributeList attributes = llvm::Intrinsic::getAttributes(context, id, type);
    for (const unsigned argument : entry.arguments) {
      EXPECT_LT(argument, type->getNumParams()) << name;
      EXPECT_FALSE(attributes.hasParamAttr(argument, llvm::Attribute::ImmArg)) << name;
    }
  }
}

} // namespace
} // namespace irstep::passes
