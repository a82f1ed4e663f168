#include "passes/widen_constant_loads/observer.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ValueHandle.h>

#include <deque>

namespace irstep::passes::widen {
namespace {

using namespace llvm;

/// A copy of a function has other metadata nodes, so they are told by what the old load had.
void describeMetadata(const LoadInst& wide, const LoadInst& narrow, raw_ostream& out) {
  SmallVector<StringRef> names;
  wide.getContext().getMDKindNames(names);
  SmallVector<std::pair<unsigned, MDNode*>> attached;
  wide.getAllMetadata(attached);
  for (const auto& [kind, node] : attached) {
    out << ", !" << names[kind];
    if (node == narrow.getMetadata(kind))
      continue;
    out << " changed to";
    for (const MDOperand& operand : node->operands())
      if (const auto* constant = mdconst::dyn_extract_or_null<Constant>(operand))
        out << ' ' << *constant;
  }
}

void describeReplacement(const Value& value, const LoadInst& narrow, raw_ostream& out) {
  if (const auto* conversion = dyn_cast<CastInst>(&value)) {
    describeReplacement(*conversion->getOperand(0), narrow, out);
    out << "; " << conversion->getOpcodeName() << " to " << *conversion->getType();
  } else if (const auto* wide = dyn_cast<LoadInst>(&value)) {
    out << (wide->isSimple() ? "" : "volatile or atomic ") << "load " << *wide->getType()
        << (wide->getPointerOperand() == narrow.getPointerOperand() ? "" : " from another address")
        << ", align " << wide->getAlign().value();
    describeMetadata(*wide, narrow, out);
  } else {
    out << "a value that is no load";
  }
}

/// Takes the description at the moment of the replacement, since the rest of the stock pass may go
/// on to rewrite or delete the new instructions.
class WatchedLoad final : public CallbackVH {
public:
  explicit WatchedLoad(LoadInst& load) : CallbackVH(&load) {}

  [[nodiscard]] const std::string& replacement() const { return replacement_; }

private:
  void allUsesReplacedWith(Value* value) override {
    raw_string_ostream out(replacement_);
    describeReplacement(*value, *cast<LoadInst>(getValPtr()), out);
  }

  std::string replacement_;
};

class LoadObserver final : public decision::PartObserver {
public:
  explicit LoadObserver(Function& function) {
    for (Instruction& instruction : instructions(function))
      if (auto* load = dyn_cast<LoadInst>(&instruction))
        loads_.emplace_back(*load);
  }

  std::string describePart() override {
    std::string text;
    raw_string_ostream out(text);
    for (const auto& [index, load] : enumerate(loads_))
      out << "Load " << index + 1 << ": "
          << (load.replacement().empty() ? "not widened" : load.replacement()) << '\n';
    return text;
  }

  bool didMore(decision::Log& /*log*/) override { return true; }

private:
  std::deque<WatchedLoad> loads_;
};

} // namespace

std::unique_ptr<decision::PartObserver> observeLoads(Function& before) {
  return std::make_unique<LoadObserver>(before);
}

} // namespace irstep::passes::widen
