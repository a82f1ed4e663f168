// A new instruction takes its ancestors from the first of these that gives any: what a hook told;
// the register that it defines; the terminator that its block lost; its neighbours that were
// erased; the new instructions that use it; the operand whose place it has; a lost branch whose
// condition it uses. Then each instruction absorbs the operands that its ancestors had and that it
// goes past. A copy, spill or reload with none carries the value of its input, and so does a reload
// that is folded into its user. A constant only carries a value for those that it was made for,
// since it comes to serve others too.

#include "core/inside/lineage/inference.h"

namespace irstep::inside {
namespace {

using namespace llvm;
using trace::Kinship;
using Node = Flow::Node;

/// How many instructions are looked at below one, to find what it uses or absorbs.
constexpr unsigned deepestLook = 48;

class Inference {
public:
  Inference(const Flow& before, const Flow& after, const Clues& clues)
      : before_(before), after_(after), clues_(clues), all_(after.nodes.size()),
        formers_(after.nodes.size()), lasts_(before.nodes.size()) {
    const Node* const end = before.nodes.data() + before.nodes.size();
    // Most keep their order, which spares looking them up.
    const Node* expected = before.nodes.data();
    for (const auto& [index, node] : enumerate(after.nodes))
      if (const Node* old =
              expected != end && expected->id == node.id ? expected : before.find(node.id)) {
        formers_[index] = old;
        lasts_[old - before.nodes.data()] = true;
        expected = old + 1;
      }
  }

  std::vector<Ancestors> run() {
    if (before_.language != after_.language)
      followSelection();
    else
      followPass();
    for (const Node& node : after_.nodes)
      if (node.isConstant)
        loosen(node);
    return std::move(all_);
  }

private:
  const Node* formerOf(const Node& node) const { return formers_[&node - after_.nodes.data()]; }
  bool isNew(const Node& node) const { return formerOf(node) == nullptr; }
  bool isGone(const Node& old) const { return !lasts_[&old - before_.nodes.data()]; }
  Ancestors& of(const Node& node) { return all_[&node - after_.nodes.data()]; }
  static auto inputsOf(const Flow& flow, const Node& node) {
    return map_range(make_filter_range(node.inputs, [](auto index) { return index != Flow::none; }),
                     [&flow](std::uint32_t index) -> const Node& { return flow.nodes[index]; });
  }

  void loosen(const Node& constant) {
    for (Ancestor& ancestor : of(constant))
      if (const Node* old = before_.find(ancestor.id); old != nullptr && !old->isConstant)
        ancestor = {ancestor.id, Kinship::Carries, true};
  }

  void followSelection() {
    const auto isFirst = [](const Flow& flow, const Node& node) {
      const auto first = find_if(flow.nodes, [](const Node& each) { return each.object; });
      return node.block == first->block;
    };
    DenseSet<std::uint32_t> selected;
    for (const Node& node : after_.nodes)
      if (const Clues::Newcomer* newcomer = clues_.find(node.object))
        for (const Ancestor& ancestor : newcomer->told) {
          // GlobalISel makes constants in the first block, whatever it is translating.
          const Node* origin = before_.find(ancestor.id);
          if (origin != nullptr && (!isFirst(after_, node) || isFirst(before_, *origin) ||
                                    (node.role != Role::Provides && !node.isConstant))) {
            of(node).add(ancestor);
            selected.insert(std::uint32_t(ancestor.id));
          }
        }
    giveConstantsToUsers();
    for (const Node& node : after_.nodes) {
      takeCondition(node);
      // The list grows as it is read.
      for (std::size_t at = 0; at < of(node).size(); ++at)
        if (of(node)[at].mayHaveFolded)
          for (const Node& operand : inputsOf(before_, *before_.find(of(node)[at].id)))
            if (operand.role == Role::Computes && !selected.contains(std::uint32_t(operand.id)))
              of(node).add({operand.id, Kinship::Absorbs, true, true});
    }
  }

  /// Whether all of its ancestors, if any, have one of those roles.
  bool comesOnlyFrom(const Node& node, std::initializer_list<Role> roles) {
    return all_of(of(node), [&](const Ancestor& ancestor) {
      return is_contained(roles, before_.find(ancestor.id)->role);
    });
  }

  /// However many instructions it takes to make one. Those for a phi are made when a terminator is
  /// selected, which has no other part in them.
  void giveConstantsToUsers() {
    std::vector<bool> isFixed(after_.nodes.size());
    for (const auto& [index, node] : enumerate(after_.nodes))
      isFixed[index] =
          node.isConstant || (!node.users.empty() && all_of(node.inputs, [&](std::uint32_t input) {
            return input == Flow::none ? node.role != Role::Passes : bool(isFixed[input]);
          }));
    for (const Node& node : reverse(after_.nodes)) {
      if (!isFixed[&node - after_.nodes.data()])
        continue;
      const bool servesPhis = !node.users.empty() && all_of(node.users, [&](std::uint32_t user) {
        return !all_[user].empty() && comesOnlyFrom(after_.nodes[user], {Role::Passes});
      });
      if (servesPhis && comesOnlyFrom(node, {Role::Branches, Role::Jumps}))
        of(node).clear();
      if (of(node).empty())
        inherit(node);
    }
  }

  /// A branch on several conditions makes their comparisons anew, each in a block of its own.
  void takeCondition(const Node& node) {
    const auto branch = find_if(of(node), [&](const Ancestor& ancestor) {
      return before_.find(ancestor.id)->role == Role::Branches;
    });
    const Ancestors condition =
        branch == of(node).end()
            ? Ancestors()
            : clues_.conditionOf(*static_cast<const MachineBasicBlock*>(node.parent));
    if (condition.empty())
      return;
    branch->mayHaveFolded = false;
    if (all_of(node.users, [&](auto user) { return after_.nodes[user].block == node.block; }))
      of(node).add(condition, true);
  }

  void followPass() {
    for (const Node& old : before_.nodes) {
      if (!isGone(old))
        continue;
      for (const unsigned reg : old.registers)
        lostDefiners_[reg].push_back(&old);
      if (old.role == Role::Branches && before_.language == trace::Language::Ir)
        for (const Node& condition : inputsOf(before_, old))
          lostBranches_[std::uint32_t(condition.id)].add({old.id, Kinship::Replaces, true});
    }
    for (const Node& node : after_.nodes)
      takeClues(node);
    for (const Node& node : after_.nodes)
      if (isNew(node) && node.role == Role::Computes && after_.language == trace::Language::Mir)
        takeFromItsCopies(node);
    // Twice, since a loop puts some users ahead of what they use.
    for (int round = 0; round < 2; ++round)
      for (const Node& node : reverse(after_.nodes))
        if (isNew(node) && of(node).empty() && !onlyMoves(node))
          infer(node);
    for (const Node& node : after_.nodes)
      if (isNew(node) && of(node).empty() && node.role != Role::Passes && !lostBranches_.empty())
        takeLostBranches(node);
    for (const Ancestors& ancestors : all_)
      for (const Ancestor& ancestor : ancestors)
        if (ancestor.kinship == Kinship::Replaces)
          replaced_.insert(std::uint32_t(ancestor.id));
    for (const Node& node : after_.nodes)
      if (node.role == Role::Computes || node.role == Role::Branches)
        absorb(node);
    SmallVector<std::pair<const Node*, Ancestors>, 0> carried;
    for (const Node& node : after_.nodes)
      if (isCarrier(node))
        carried.emplace_back(&node, valuesIn(node.inputs));
      else if (isNew(node) && !node.reloaded.empty())
        carried.emplace_back(&node, valuesIn(node.reloaded));
    for (const auto& [node, values] : carried)
      of(*node).add(values, true);
  }

  static bool onlyMoves(const Node& node) {
    return node.role == Role::Spills || node.role == Role::Reloads || node.role == Role::Frames;
  }

  /// One that is still in use was not replaced: the new one may even be its user.
  void addIfReplaced(const Node& node, const Ancestors& ancestors) {
    for (const Ancestor& ancestor : ancestors) {
      const Node* alive = after_.find(ancestor.id);
      if (ancestor.kinship != Kinship::Replaces || alive == nullptr ||
          (alive->users.empty() && !ancestor.inferred))
        of(node).add(ancestor);
    }
  }

  void takeClues(const Node& node) {
    if (!isNew(node)) {
      if (const auto merged = clues_.merged.find(std::uint32_t(node.id));
          merged != clues_.merged.end())
        addIfReplaced(node, merged->second);
      return;
    }
    const Clues::Newcomer* newcomer = clues_.find(node.object);
    if (newcomer != nullptr)
      addIfReplaced(node, newcomer->told);
    if (onlyMoves(node))
      return;
    for (const unsigned reg : node.registers) {
      const auto lost = lostDefiners_.find(reg);
      if (lost != lostDefiners_.end() && lost->second.size() == 1 &&
          (before_.isSsa || lost->second.front()->block == node.block))
        of(node).add({lost->second.front()->id, Kinship::Replaces, !before_.isSsa});
    }
    if (of(node).empty())
      takeLostTerminator(node);
    const bool hasRegisters = after_.language != trace::Language::Ir;
    if (newcomer != nullptr && of(node).empty() && node.role != Role::Passes &&
        (hasRegisters || node.users.empty()))
      addIfReplaced(node, newcomer->displaced);
  }

  /// One that does the work of several hands each result to a copy.
  void takeFromItsCopies(const Node& node) {
    for (const std::uint32_t user : node.users)
      if (isNew(after_.nodes[user]) && after_.nodes[user].role == Role::Passes)
        for (const Ancestor& ancestor : all_[user])
          if (const Node* old = before_.find(ancestor.id); old && old->role == Role::Computes)
            of(node).add({ancestor.id, ancestor.kinship, true});
  }

  void inherit(const Node& node) {
    for (const std::uint32_t user : node.users)
      if (isNew(after_.nodes[user]) && &after_.nodes[user] != &node)
        for (const Ancestor& ancestor : all_[user])
          // A clone's new operand, such as a phi, is no copy of the clone's origin.
          if (ancestor.kinship != Kinship::Clones)
            of(node).add({ancestor.id, ancestor.kinship, true});
  }

  void infer(const Node& node) {
    inherit(node);
    if (of(node).empty())
      takePlaceOfOperands(node);
    if (of(node).empty() && after_.language == trace::Language::Ir && node.users.empty() &&
        !node.stores && &node != &after_.nodes.back())
      takeFromTerminator(node, (&node)[1]);
    if (of(node).empty() && node.stores)
      takeStoreOfOriginals(node);
  }

  void takeLostTerminator(const Node& node) {
    if (node.role == Role::Branches || node.role == Role::Jumps)
      for (const Ancestor& ancestor : clues_.lostTerminator(node.parent, node.role))
        if (ancestor.kinship == Kinship::Clones || after_.find(ancestor.id) == nullptr)
          of(node).add({ancestor.id, ancestor.kinship, true});
  }

  /// A switch may become comparisons, or a load from a table, which work on its condition.
  void takeLostBranches(const Node& node) {
    for (const std::uint32_t value : valuesUsedBy(node))
      of(node).add(lostBranches_.lookup(value), true);
  }

  /// A terminator may become a call and another terminator, as `resume` does.
  void takeFromTerminator(const Node& call, const Node& next) {
    if (isNew(next) && next.role == Role::Jumps && next.block == call.block)
      for (const Ancestor& ancestor : of(next))
        if (ancestor.kinship == Kinship::Replaces)
          of(call).add({ancestor.id, ancestor.kinship, true});
  }

  /// A store of a clone, or to one, is the clone of the only store that uses the original.
  void takeStoreOfOriginals(const Node& store) {
    for (const Node& input : inputsOf(after_, store)) {
      const Node* clone = &input;
      for (int hops = 0;
           hops < 3 && isNew(*clone) && of(*clone).empty() && !inputsOf(after_, *clone).empty();
           ++hops)
        clone = &*inputsOf(after_, *clone).begin();
      const Node* original = of(*clone).empty() || of(*clone).front().kinship != Kinship::Clones
                                 ? nullptr
                                 : before_.find(of(*clone).front().id);
      const auto stores = [&](std::uint32_t user) { return before_.nodes[user].stores; };
      if (original != nullptr && count_if(original->users, stores) == 1) {
        of(store).add({before_.nodes[*find_if(original->users, stores)].id, Kinship::Clones, true});
        return;
      }
    }
  }

  void takePlaceOfOperands(const Node& node) {
    const DenseSet<std::uint32_t> used = valuesUsedBy(node);
    for (const std::uint32_t index : node.users) {
      const Node& user = after_.nodes[index];
      const Node* old = formerOf(user);
      if (old == nullptr || old->inputs.size() != user.inputs.size())
        continue;
      for (const auto [then, now] : zip(old->inputs, user.inputs)) {
        if (then == Flow::none || now == Flow::none || &after_.nodes[now] != &node)
          continue;
        const Node& operand = before_.nodes[then];
        if (operand.object != nullptr && !used.contains(std::uint32_t(operand.id)) &&
            (isGone(operand) || node.role != Role::Passes))
          of(node).add({operand.id, Kinship::Replaces, true});
      }
    }
  }

  /// The old values that it uses, directly or by way of copies and of what is new.
  DenseSet<std::uint32_t> valuesUsedBy(const Node& node) const {
    DenseSet<std::uint32_t> seen;
    for (SmallVector<const Node*> open{&node}; !open.empty() && seen.size() < deepestLook;)
      for (const Node& input : inputsOf(after_, *open.pop_back_val()))
        if (seen.insert(std::uint32_t(input.id)).second &&
            (isNew(input) || (input.role == Role::Passes && input.inputs.size() == 1)))
          open.push_back(&input);
    return seen;
  }

  struct Look {
    const Node& node;
    DenseSet<std::uint32_t> used;
    unsigned left = deepestLook;
  };

  /// One that stays is passed only if it is known that the node does not use it.
  bool mayGoPast(const Node& operand) const {
    return after_.isSsa && (operand.role != Role::Passes || operand.inputs.size() == 1);
  }

  /// Tells whether some operand of `old` leads to a value that the node uses.
  bool absorbOperands(Look& look, const Node& old) {
    bool leads = false;
    for (const Node& operand : inputsOf(before_, old)) {
      const auto id = std::uint32_t(operand.id);
      if (look.used.contains(id)) {
        leads = true;
      } else if (replaced_.contains(id) || clues_.superseded.contains(id)) {
        leads |= isGone(old);
      } else if (look.left != 0 && operand.id != look.node.id &&
                 (isGone(operand) || mayGoPast(operand))) {
        --look.left;
        const bool isPassed = absorbOperands(look, operand) ||
                              (isGone(operand) && inputsOf(before_, operand).empty());
        if (isPassed && operand.role == Role::Computes)
          of(look.node).add({operand.id, Kinship::Absorbs, true});
        leads |= isPassed && operand.role != Role::Provides;
      }
    }
    return leads;
  }

  void absorb(const Node& node) {
    SmallVector<const Node*> former;
    if (const Node* self = formerOf(node)) {
      if (std::ranges::equal(inputsOf(before_, *self), inputsOf(after_, node), {}, &Node::id,
                             &Node::id))
        return;
      former.push_back(self);
    }
    for (const Ancestor& ancestor : of(node))
      if (const Node* old = before_.find(ancestor.id); old && ancestor.kinship == Kinship::Replaces)
        former.push_back(old);
    if (former.empty())
      return;
    Look look{node, valuesUsedBy(node)};
    for (const Node* old : former)
      absorbOperands(look, *old);
  }

  bool isCarrier(const Node& node) {
    return isNew(node) && of(node).empty() && after_.language == trace::Language::Mir &&
           (node.role == Role::Passes || node.role == Role::Spills || node.role == Role::Reloads);
  }

  Ancestors valuesIn(ArrayRef<std::uint32_t> inputs) {
    Ancestors values;
    SmallDenseSet<std::uint32_t, 8> seen;
    for (SmallVector<ArrayRef<std::uint32_t>> open{inputs};
         !open.empty() && seen.size() < deepestLook;)
      for (const std::uint32_t index : open.pop_back_val()) {
        if (index == Flow::none || !seen.insert(index).second)
          continue;
        const Node& input = after_.nodes[index];
        if (isCarrier(input))
          open.push_back(input.inputs);
        else if (!isNew(input))
          values.add({input.id, Kinship::Carries, true});
        else
          for (const Ancestor& ancestor : of(input))
            values.add({ancestor.id, Kinship::Carries, true});
      }
    return values;
  }

  const Flow& before_;
  const Flow& after_;
  const Clues& clues_;
  std::vector<Ancestors> all_;
  /// For each node after, itself before; and for each node before, whether it is there after.
  std::vector<const Node*> formers_;
  std::vector<bool> lasts_;
  /// By register.
  DenseMap<unsigned, SmallVector<const Node*, 1>> lostDefiners_;
  /// By the identity of their condition.
  DenseMap<std::uint32_t, Ancestors> lostBranches_;
  DenseSet<std::uint32_t> replaced_;
};

} // namespace

std::vector<Ancestors> ancestorsOf(const Flow& before, const Flow& after, const Clues& clues) {
  return Inference(before, after, clues).run();
}

} // namespace irstep::inside
