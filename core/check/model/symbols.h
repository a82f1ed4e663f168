#pragma once

#include "core/check/model/bytes.h"
#include "core/check/model/launch_rules.h"
#include "core/check/model/promises.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

#include <deque>
#include <map>
#include <memory>

namespace irstep::check {

enum class Side : std::uint8_t { Before, After };

/// Provenances from 1 up to this are the buffers of an input. The symbols follow, and then what a
/// run allocates.
constexpr std::uint32_t firstSymbolProvenance = 2048;

/// The initializer of a global, by page. Pages that are absent hold zeros.
using Image = std::map<std::uint64_t, Page>;

/// One version of a function, a variable or an alias.
struct Definition {
  bool hasBody() const { return function != nullptr && !function->isDeclaration(); }

  /// Nothing outside the module can name it.
  bool internal = false;
  /// Its address means nothing, so that it may be merged with another.
  bool mergeable = false;
  /// It may be missing when the program is linked, and is then at null.
  bool weak = false;
  /// It has a fixed address, which is not the symbol's.
  bool placed = false;
  /// It has attributes or metadata that are not modelled.
  bool doubted = false;

  llvm::Function* function = nullptr;
  Contract contract;
  /// LLVM knows the function by its name, and may know more of it than its attributes say.
  bool library = false;
  /// Only for an AMD GPU.
  std::optional<LaunchRules> launches;

  /// For an alias, the initializer of this is its target.
  llvm::GlobalVariable* variable = nullptr;
  bool alias = false;
  unsigned addressSpace = 0;
  std::uint64_t size = 0;
  /// 0 if unknown.
  std::uint64_t align = 0;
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
  /// What a step does that brings this name in, if it changes behaviour on purpose.
  const char* purpose = nullptr;
  std::uint64_t seenInStep = 0;
  /// Of a function that a CPU runs: the addresses of the types that its selectors stand for,
  /// from 1.
  std::vector<std::uint64_t> caughtTypes;
};

/// The names of a module on both sides of a step, which all executors lay out alike.
class Symbols {
public:
  virtual ~Symbols() = default;

  virtual const llvm::DataLayout& layout() const = 0;
  virtual llvm::LLVMContext& context() const = 0;
  /// Null if the initializer is not modelled.
  virtual const Image* imageOf(Definition& variable) = 0;
  /// The symbol of a global that a definition holds or refers to, or null.
  virtual const Symbol* ownerOf(const llvm::Value& global) const = 0;

  const std::deque<Symbol>& all() const { return symbols_; }
  const Symbol* find(llvm::StringRef name) const { return named_.lookup(name); }
  const Symbol* withProvenance(std::uint32_t provenance) const {
    const std::uint32_t index = provenance - firstSymbolProvenance;
    return index < symbols_.size() ? &symbols_[index] : nullptr;
  }
  const Symbol* withKey(std::uint64_t key) const {
    const auto found = std::ranges::find(symbols_, key, &Symbol::key);
    return found != symbols_.end() ? &*found : nullptr;
  }
  /// The last symbol that starts at or before `address`.
  const Symbol* near(std::uint64_t address) const {
    const auto next = std::ranges::upper_bound(byAddress_, address, {}, &Symbol::address);
    return next == byAddress_.begin() ? nullptr : *std::prev(next);
  }

protected:
  std::deque<Symbol> symbols_;
  std::vector<const Symbol*> byAddress_;
  llvm::StringMap<Symbol*> named_;
};

} // namespace irstep::check
