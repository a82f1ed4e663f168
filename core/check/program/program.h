#pragma once

#include "core/check/program/bytes.h"
#include "core/check/program/promises.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

#include <deque>
#include <map>
#include <memory>
#include <optional>

namespace llvm {
class TargetLibraryInfoImpl;
} // namespace llvm

namespace irstep::check {

class Code;

enum class Side : std::uint8_t { Before, After };

/// Provenances from 1 up to this are the buffers of an input. The symbols follow, and then what a
/// run allocates.
constexpr std::uint32_t firstSymbolProvenance = 2048;

/// The initializer of a global, by page. Pages that are absent hold zeros.
using Image = std::map<std::uint64_t, Page>;

/// One version of a function, a variable or an alias.
struct Definition {
  Definition();
  ~Definition();
  Definition(const Definition&) = delete;
  Definition& operator=(const Definition&) = delete;

  bool hasBody() const { return function != nullptr && !function->isDeclaration(); }

  /// Nothing outside the module can name it.
  bool internal = false;
  /// Its address means nothing, so that it may be merged with another.
  bool mergeable = false;

  llvm::Function* function = nullptr;
  Contract contract;
  /// LLVM knows the function by its name, and may know more of it than its attributes say.
  bool library = false;
  std::unique_ptr<Code> code;

  /// For an alias, the initializer of this is its target.
  llvm::GlobalVariable* variable = nullptr;
  bool alias = false;
  std::uint64_t size = 0;
  /// 0 if unknown.
  std::uint64_t align = 0;
  std::optional<Image> image;
};

/// A name in the module. It lies at the same address on both sides of every step.
struct Symbol {
  Definition* on(Side side) const { return side == Side::Before ? before.get() : after.get(); }
  bool changed() const { return before != after; }

  std::string name;
  std::uint64_t key = 0;
  std::uint32_t provenance = 0;
  std::uint64_t address = 0;
  std::shared_ptr<Definition> before;
  std::shared_ptr<Definition> after;
  /// What the copied code refers to.
  llvm::GlobalValue* standIn = nullptr;
  std::uint64_t seenInStep = 0;
};

/// A copy of a module, as it was before a step and as it is after it. The copy shares the module's
/// context, but refers to none of its globals, so their use lists stay as they are.
class Program {
public:
  explicit Program(const llvm::Module& module);
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  /// Copies `functions` to the side after the step, and with `globals` all but other bodies too.
  void stage(llvm::ArrayRef<llvm::Function*> functions, bool globals);
  /// Makes the side after the step the side before the next.
  void commit();

  const llvm::DataLayout& layout() const { return copy_.getDataLayout(); }
  llvm::LLVMContext& context() const { return copy_.getContext(); }
  const llvm::TargetLibraryInfoImpl& libraryInfo() const { return *libraryInfo_; }
  const std::deque<Symbol>& symbols() const { return symbols_; }
  llvm::ArrayRef<Symbol*> staged() const { return staged_; }

  Symbol& symbolOf(const llvm::GlobalValue& original);
  const Symbol* find(llvm::StringRef name) const { return named_.lookup(name); }
  const Symbol* withProvenance(std::uint32_t provenance) const;
  /// The last symbol that starts at or before `address`.
  const Symbol* near(std::uint64_t address) const;
  /// The symbols that refer to `symbol`, on either side.
  std::vector<const Symbol*> referrers(const Symbol& symbol) const;

  Code& codeOf(Definition& definition);
  /// Null if the initializer is not modelled.
  const Image* imageOf(Definition& definition);
  /// The value of a constant of the copy. None if it is not modelled.
  std::optional<Value> evaluate(const llvm::Constant& constant);

private:
  void refresh(const llvm::GlobalValue& original);
  void define(Symbol& symbol, const llvm::GlobalValue& original, llvm::Constant* initializer);
  llvm::Function* copyFunction(const llvm::Function& original);
  llvm::Constant* copyConstant(llvm::Constant& constant);
  llvm::GlobalValue* standInFor(const llvm::GlobalValue& original);
  std::optional<Value> addressOf(const llvm::Constant& constant);
  bool paint(const llvm::Constant& constant, std::uint64_t offset, Image& image);

  const llvm::Module& module_;
  llvm::Module copy_;
  std::unique_ptr<llvm::TargetLibraryInfoImpl> libraryInfo_;
  std::deque<Symbol> symbols_;
  llvm::StringMap<Symbol*> named_;
  llvm::DenseMap<const llvm::GlobalValue*, Symbol*> unnamed_;
  /// By stand-in, and by the copy of each definition.
  llvm::DenseMap<const llvm::Value*, Symbol*> owners_;
  std::vector<Symbol*> staged_;
  std::vector<const llvm::GlobalValue*> mentioned_;
  std::uint64_t step_ = 0;
  std::uint64_t nextAddress_ = 0x1000'0000;
};

} // namespace irstep::check
