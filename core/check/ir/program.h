#pragma once

#include "core/check/model/world.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/VFABIDemangler.h>

namespace llvm {
class CallInst;
class TargetLibraryInfoImpl;
} // namespace llvm

namespace irstep::check {

class Code;

/// A copy of a module, as it was before a step and as it is after it. The copy shares the module's
/// context, but refers to none of its globals, so their use lists stay as they are.
class Program final : public Symbols {
public:
  /// `addresses` are those that a linker has chosen, by name.
  explicit Program(const llvm::Module& module, llvm::StringMap<std::uint64_t> addresses = {});
  ~Program() override;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  /// Copies `functions` to the side after the step, and with `globals` all but other bodies too.
  void stage(llvm::ArrayRef<llvm::Function*> functions, bool globals);
  /// Makes the side after the step the side before the next.
  void commit();

  const llvm::DataLayout& layout() const override { return copy_->getDataLayout(); }
  llvm::LLVMContext& context() const override { return copy_->getContext(); }
  const Image* imageOf(Definition& variable) override;
  bool isAmdgcn() const { return copy_->getTargetTriple().isAMDGCN(); }
  llvm::ArrayRef<Symbol*> staged() const { return staged_; }

  Symbol& symbolOf(const llvm::GlobalValue& original);
  const Symbol* ownerOf(const llvm::Value& global) const override {
    return owners_.lookup(&global);
  }
  /// The symbols that refer to `symbol`, on either side.
  std::vector<const Symbol*> referrers(const Symbol& symbol) const;
  Code& codeOf(Definition& function);
  /// Whether the attributes or the metadata are beyond what the interpreter knows.
  bool doubts(llvm::AttributeList attributes);
  bool doubts(const llvm::User& annotated);
  bool doubtsFlags() const { return doubtsFlags_; }
  /// The function that `vector` stands for in each lane, or null.
  const Symbol* scalarOf(const Symbol& vector) const {
    const auto found = variants_.find(vector.name);
    return found != variants_.end() ? found->second.scalar : nullptr;
  }
  /// How a function that has a scalar takes the scalar's arguments.
  llvm::ArrayRef<llvm::VFParameter> parametersOf(const Symbol& vector) const {
    return variants_.at(vector.name).shape.Parameters;
  }
  /// Whether the step made calls of all the invokes of a function, and left their pads behind.
  bool dropsHandlers() const;
  /// Why the step may change behaviour, or null.
  const char* purpose() const;

  /// Settles whether the symbols that may be missing are, if there are any.
  void link(World& world) { weakMissing_ = hasWeak_ && world.happens(0, 4); }
  bool isMissing(const Definition& definition) const { return weakMissing_ && definition.weak; }

private:
  void refresh(const llvm::GlobalValue& original);
  void define(Symbol& symbol, const llvm::GlobalValue& original, llvm::Constant* initializer);
  llvm::Function* copyFunction(const llvm::Function& original);
  void noteVariants(const llvm::CallInst& call);
  llvm::Constant* copyConstant(llvm::Constant& constant);
  llvm::GlobalValue* standInFor(const llvm::GlobalValue& original);

  const llvm::Module& module_;
  llvm::StringMap<std::uint64_t> addresses_;
  /// On the heap, since a context that ends first deletes its modules.
  std::unique_ptr<llvm::Module> copy_;
  std::unique_ptr<llvm::TargetLibraryInfoImpl> libraryInfo_;
  llvm::DenseMap<const llvm::GlobalValue*, Symbol*> unnamed_;
  /// By stand-in, and by the copy of each definition.
  llvm::DenseMap<const llvm::Value*, Symbol*> owners_;
  std::vector<Symbol*> staged_;
  std::vector<const llvm::GlobalValue*> mentioned_;
  /// Of the values in the function that is being copied.
  llvm::DenseMap<const llvm::Value*, llvm::Value*> copies_;
  /// Those with a purpose that the function which is being copied refers to.
  llvm::MapVector<const Symbol*, unsigned> purposeful_;
  struct Variant {
    const Symbol* scalar = nullptr;
    llvm::VFShape shape;
  };
  llvm::StringMap<Variant> variants_;
  llvm::DenseMap<llvm::AttributeList, bool> doubtedLists_;
  llvm::SmallVector<bool, 64> doubtedKinds_;
  bool doubtsFlags_ = false;
  bool hasWeak_ = false;
  bool weakMissing_ = false;
  std::uint64_t step_ = 0;
  std::uint64_t nextAddress_ = 0x1000'0000;
};

} // namespace irstep::check
