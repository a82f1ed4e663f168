#include "core/check/run/history.h"

namespace irstep::check {
namespace {

constexpr std::size_t mostEntries = 200'000;

} // namespace

History::Entry& History::add(const Step& step, llvm::ArrayRef<const llvm::Value*> operands) {
  Entry entry{.step = &step, .round = counts[positionOf(step)]++};
  for (const llvm::Value* operand : operands)
    if (const Step* source = code.stepOf(*operand); source && !rounds[positionOf(*source)].empty())
      entry.sources.push_back(rounds[positionOf(*source)].back());
  std::vector<std::uint32_t>& own = rounds[positionOf(step)];
  if (entries.size() < mostEntries || own.size() < 16) {
    own.push_back(entries.size());
    entries.emplace_back();
  }
  for (; attributedWrites_ < writes_.size(); ++attributedWrites_)
    writes_[attributedWrites_].entry = own.back();
  for (const std::size_t event : std::exchange(openEvents_, {}))
    events[event] = own.back();
  return entries[own.back()] = std::move(entry);
}

void History::end(const llvm::BasicBlock* wentTo) {
  const Step& step = *open_.back();
  open_.pop_back();
  Entry& entry = add(step, llvm::to_vector(step.instruction->operand_values()));
  entry.wentTo = wentTo;
  const bool showsOperand = step.op == Op::Store || step.op == Op::Return;
  entry.value = showsOperand && step.first != nullptr ? *step.first : step.result;
  if (step.op == Op::Store)
    entry.target = *step.second;
}

void History::phis(const Edge& edge) {
  for (const Edge::Move& move : edge.moves) {
    const auto& phi = llvm::cast<llvm::PHINode>(*move.phi->instruction);
    llvm::SmallVector<const llvm::Value*, 1> sources;
    for (const llvm::Value* incoming : phi.incoming_values())
      if (const Step* source = code.stepOf(*incoming); source && &source->result == move.from)
        sources = {incoming};
    add(*move.phi, sources).value = move.phi->result;
  }
}

void History::wrote(std::uint64_t address, std::uint64_t size) {
  if (!open_.empty() && writes_.size() < mostEntries)
    writes_.push_back({address, size, none});
}

void History::noteEvent() {
  if (!open_.empty())
    openEvents_.push_back(events.size());
  events.push_back(none);
}

void History::close() {
  if (!open_.empty())
    add(*open_.back(), llvm::to_vector(open_.back()->instruction->operand_values())).unfinished =
        true;
  open_.clear();
}

std::uint32_t History::writerOf(std::uint64_t address) const {
  for (const Write& write : llvm::reverse(writes_))
    if (address - write.address < write.size)
      return write.entry;
  return none;
}

} // namespace irstep::check
