#pragma once

#include "core/record/capture/function_tracker.h"
#include "core/record/capture/module_extras.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringMap.h>

namespace irstep::record {

/// Follows an IR module: which functions it has, their bodies, and its unit of globals.
///
/// After a pass on some functions it looks only at what LLVM's passes can get to from there: those
/// functions, the globals that they mention, library functions, the module's outline, and what
/// value handles have reported. So the cost of a step does not grow with the module.
class ModuleTracker {
public:
  ModuleTracker(llvm::Module& module, trace::Encoder& encoder, Numbering& numbering);

  /// Gives each new function a unit, and stores nothing yet.
  void findFunctions();
  /// The unit of globals has become assembly, and is stored no more.
  void releaseGlobals() { globalsReleased_ = true; }

  /// Each of these stores the states that differ from the last ones. `findFunctions` must come
  /// before `updateAll`.
  void updateAll();
  void update(llvm::ArrayRef<llvm::Function*> functions, bool inlined);

  /// As in `Recorder`. The next update stores what has changed.
  std::optional<std::span<const trace::ItemVersion>> peek(llvm::Function& function);

  /// Null for a declaration, and for a function that no update has seen.
  [[nodiscard]] Body* bodyOf(const llvm::Function& function) const;
  /// Of its line among the globals. `None` for one that is gone, or that no update has seen.
  [[nodiscard]] trace::ItemId identityOfGlobal(const llvm::Value* global) const;
  [[nodiscard]] const FunctionTracker& functions() const { return functions_; }
  /// For a function that is compiled to the end, and that nobody will ask about.
  void release(Body& body) { functions_.release(body); }
  [[nodiscard]] FunctionTracker trackerForCopy() { return {encoder_, writer_, 0}; }

private:
  struct Global;
  struct Definition : Body {
    std::string name;
    /// The globals that it mentions, or once did.
    llvm::SmallSetVector<Global*, 8> mentioned;
    /// Hashes of the blocks whose address is taken, and the globals that hold those addresses.
    std::uint64_t addresses = Hash().value();
    std::uint64_t labelNumbers = 0;
    llvm::SmallSetVector<Global*, 2> addressHolders;
    /// Its text is stale for a reason that counts as a change, not for new numbers.
    bool operandReplaced = false;
    /// The inliner has emptied it, and it only waits to be erased.
    bool dead = false;
  };
  struct Global final : llvm::CallbackVH {
    Global(ModuleTracker& owner, llvm::GlobalValue& value) : CallbackVH(&value), tracker(owner) {}
    [[nodiscard]] llvm::GlobalValue* get() const {
      return llvm::cast_or_null<llvm::GlobalValue>(getValPtr());
    }
    void deleted() override;
    void allUsesReplacedWith(llvm::Value* replacement) override;

    ModuleTracker& tracker;
    trace::ItemId id = trace::ItemId::None;
    trace::ItemVersion version = trace::ItemVersion::None;
    /// As of its line.
    std::uint64_t hash = 0;
    GlobalHash current;
    /// The symbol; for an unnamed global, its number.
    std::string name;
    bool stale = false;
    /// So it may have been printed under a name that it lost before it was enrolled.
    bool printedMidPass = false;
    /// Which of `lists_` has it. None until it is enrolled.
    std::optional<std::uint8_t> list;
    /// Among the lines of that list. A function with a body has none.
    std::optional<std::uint32_t> line;
    Definition* definition = nullptr;
  };
  /// The module's variables, aliases, ifuncs or functions.
  struct List {
    /// Those with a line are in printing order. Those without may have been deleted.
    std::vector<Global*> roll;
    std::uint32_t lines = 0;
    const Global* last = nullptr;
  };

  Global& entryOf(const llvm::GlobalValue& value);
  void enrol(Global& global);
  void noteEnds();
  void callRoll();
  std::optional<llvm::SmallVector<const llvm::GlobalValue*>> findNewcomers() const;
  void updateRoll();
  void noteName(Global& global, std::string name);
  void noteBody(Global& global);
  void forEachHolder(const llvm::Value& value, llvm::function_ref<void(Global&)> visit);
  void markUsersStale(const llvm::Value& value, bool countsAsChange);
  void markNodesStale(const llvm::Value& global, bool countsAsChange);
  void markStale(Global& global, bool countsAsChange);
  void noteTypeNames();
  void noteAddresses(Definition& definition, bool midPass);
  /// False if it was `midPass`, and the function cannot be printed.
  bool scan(Definition& definition, bool midPass = false);
  void scanWithMentions(Definition& definition);
  void look(Global& global);
  void settle();
  bool refresh(Global& global);
  void storeGlobals(bool withExtras);
  void amendGlobals();

  llvm::Module& module_;
  trace::Encoder& encoder_;
  Numbering& numbering_;
  IrTextWriter writer_;
  std::deque<Definition> definitions_;
  FunctionTracker functions_;
  ModuleExtras extras_;
  std::deque<Global> allGlobals_;
  llvm::DenseMap<const llvm::Value*, Global*> globals_;
  std::array<List, 4> lists_;
  /// The last to have had each name.
  llvm::StringMap<const Global*> bearers_;
  /// How many of the enrolled have a name, and how many globals are known and not enrolled.
  std::size_t symbols_ = 0;
  std::size_t strangers_ = 0;
  /// The functions that use each node that may change.
  llvm::DenseMap<const llvm::MDNode*, llvm::SmallSetVector<Definition*, 1>> nodeHolders_;
  /// Their lines may be out of date.
  llvm::SmallSetVector<Global*, 4> touched_;
  /// A pass can find these by name, and alter them with no call to show for it.
  llvm::SmallSetVector<Global*, 16> libraryFunctions_;
  std::uint64_t listsHash_ = 0;
  std::vector<llvm::StructType*> types_;
  std::uint64_t typeNames_ = 0;
  /// Definitions whose function is gone, by name: another may have taken its place.
  llvm::StringMap<Definition*> orphans_;
  /// Definitions to store, each with whether it was only renumbered.
  llvm::MapVector<Definition*, bool> changed_;
  llvm::SmallSetVector<Definition*, 1> peeked_;
  std::size_t listed_ = 0;
  bool inlined_ = false;
  bool rollNeeded_ = true;
  bool rollCalled_ = false;
  bool globalsReleased_ = false;
  bool globalsReplaced_ = false;
};

} // namespace irstep::record
