#include "core/record/capture/ir_text.h"

#include "core/record/capture/code_hash.h"
#include "core/trace/holes.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRPrintingPasses.h>
#include <llvm/IR/Operator.h>

namespace irstep::record {

using namespace llvm;
namespace hole = trace::hole;

IrTextWriter::IrTextWriter(const Module& module, trace::Encoder& encoder, Numbering& numbering)
    : module_(module), encoder_(encoder), numbering_(numbering) {
  forgetShapes();
}

void IrTextWriter::forgetShapes() {
  printer_ = std::make_unique<StandInPrinter>(module_, numbering_);
  shapes_.clear();
  patterns_.clear();
  fragments_.clear();
}

void IrTextWriter::startOver() {
  result_.operands.clear();
  result_.globals.clear();
  buffer_.clear();
}

/// Constants other than plain data can be changed in place, or freed and their address reused.
/// So they enter by content.
void IrTextWriter::addShape(Hash& hash, const Value* operand) {
  if (const Value* local = localValueIn(operand)) {
    hash.add(1, local->getType(), local == operand);
  } else if (numberedNodeIn(operand)) {
    hash.add(2);
  } else if (const auto* global = dyn_cast_or_null<GlobalValue>(operand)) {
    hash.add(global, global->getType(), global->getName());
    result_.globals.push_back(global);
  } else if (isa_and_nonnull<Constant>(operand) && !isa<ConstantData>(operand)) {
    hash.add(operand->getType(), operand->getValueID(), operand->getRawSubclassOptionalData(),
             Operator::getOpcode(operand));
    if (const auto* address = dyn_cast<GEPOperator>(operand)) {
      hash.add(address->getSourceElementType());
      if (const auto range = address->getInRange())
        hash.add(std::size_t(hash_combine(range->getLower(), range->getUpper())));
    }
    // Its text may have a block's number, which shifts. So it is printed anew each time.
    if (isa<BlockAddress>(operand))
      hash.add(++addressesSpelled_);
    for (const Value* inner : cast<Constant>(operand)->operand_values())
      addShape(hash, inner);
  } else {
    hash.add(operand);
    if (const auto* wrapper = dyn_cast_or_null<MetadataAsValue>(operand))
      if (const auto* constant = dyn_cast<ConstantAsMetadata>(wrapper->getMetadata()))
        addShape(hash, constant->getValue());
  }
}

std::string IrTextWriter::holesFor(const Attachments& attachments, StringRef separator) {
  std::string text;
  for (const auto& [kind, node] : attachments) {
    if (kind >= kindNames_.size())
      module_.getMDKindNames(kindNames_);
    text += (separator + "!" + kindNames_[kind] + " " + Twine(hole::metadata)).str();
  }
  return text;
}

unsigned IrTextWriter::numberOf(const MDNode& node) {
  const unsigned number = numbering_.presentNumberOf(node);
  if (numbering_.mayChange(node))
    changeableNodes_.insert(&node);
  return number;
}

/// Only a function is followed by the definitions of its nodes.
void IrTextWriter::addOperands(const Attachments& attachments, bool inFunction) {
  for (const auto& [kind, node] : attachments)
    result_.operands.push_back(
        {.metadata = inFunction ? numberOf(*node) : numbering_.numberOf(*node)});
}

/// `traits` is a hash of all but its plain symbols.
IrTextWriter::Shape IrTextWriter::shapeOf(const Instruction& instruction, std::uint64_t traits,
                                          const Attachments& attachments) {
  Pattern own;
  Pattern& pattern = any_of(instruction.operand_values(), isPlainSymbol) ? patterns_[traits] : own;
  if (pattern.text.empty()) {
    pattern = printer_->print(instruction);
    pattern.text += holesFor(attachments, ", ");
  }
  Shape shape;
  std::size_t done = 0;
  for (const unsigned index : pattern.operands) {
    const auto isHole = [](char each) { return each == hole::value || each == hole::metadata; };
    const std::size_t at = StringRef(pattern.text).find_if(isHole, done);
    buffer_.append(pattern.text, done, at - done);
    done = at + 1;
    const Use* use =
        index < instruction.getNumOperands() ? &instruction.getOperandUse(index) : nullptr;
    if (use && isPlainSymbol(*use)) {
      buffer_ += symbolOf(*use->get());
    } else if (use && isOwnAddress(*use)) {
      const std::string owner = textOf(*instruction.getFunction());
      buffer_ += "blockaddress(" + owner.substr(owner.find('@')) + ", " + hole::value + ")";
      shape.operands.push_back(index);
    } else if (use && functionAddressedBy(*use)) {
      const std::size_t typeSize = printer_->print(*use->get()->getType()).size();
      buffer_.append(textOf(*cast<Constant>(*use)), typeSize + 1);
    } else {
      buffer_ += pattern.text[at];
      shape.operands.push_back(index);
    }
  }
  shape.text = encoder_.intern(buffer_.append(pattern.text, done));
  return shape;
}

const IrText& IrTextWriter::write(const Instruction& instruction) {
  startOver();
  Attachments attachments;
  instruction.getAllMetadata(attachments);
  Hash traits;
  Hash symbols;
  addTraits(traits, instruction);
  for (const Use& operand : instruction.operands())
    if (isOwnAddress(operand)) {
      traits.add(5, operand->getType());
      symbols.add(instruction.getFunction(), instruction.getFunction()->getName());
    } else if (isPlainSymbol(operand)) {
      traits.add(4, operand->getType());
      addShape(symbols, operand);
    } else {
      addShape(traits, operand);
    }
  for (const auto& [kind, node] : attachments)
    traits.add(3, kind);

  const auto [entry, added] = shapes_.try_emplace(symbols.add(traits.value()).value());
  if (added)
    entry->second = shapeOf(instruction, traits.value(), attachments);
  result_.text = entry->second.text;
  const unsigned count = instruction.getNumOperands();
  for (const unsigned index : entry->second.operands) {
    const Value* operand = index < count
                               ? instruction.getOperand(index)
                               : cast<PHINode>(instruction).getIncomingBlock(index - count);
    if (const auto* address = dyn_cast_or_null<BlockAddress>(operand))
      operand = address->getBasicBlock();
    const MDNode* node = numberedNodeIn(operand);
    result_.operands.push_back({localValueIn(operand), node ? numberOf(*node) : 0});
  }
  addOperands(attachments);
  return result_;
}

void IrTextWriter::append(std::string& text, const Metadata* metadata) {
  const auto fragment = [&](const void* key, auto print) {
    const auto [entry, added] = fragments_.try_emplace(key);
    if (added)
      entry->second = print();
    text += entry->second;
  };
  if (const auto* local = dyn_cast_or_null<LocalAsMetadata>(metadata)) {
    fragment(local->getType(), [&] { return printer_->print(*local->getType()) + " "; });
    text += hole::value;
    result_.operands.push_back({local->getValue()});
  } else if (const auto* wrapper = dyn_cast_or_null<ConstantAsMetadata>(metadata)) {
    const Constant& constant = *wrapper->getValue();
    if (isa<ConstantData>(constant))
      fragment(&constant, [&] { return printer_->print(constant); });
    else
      text += printer_->print(constant);
  } else if (const auto* list = dyn_cast_or_null<DIArgList>(metadata)) {
    text += "!DIArgList(";
    interleave(
        list->getArgs(), [&](const Metadata* argument) { append(text, argument); },
        [&] { text += ", "; });
    text += ')';
  } else if (const auto* expression = dyn_cast_or_null<DIExpression>(metadata)) {
    fragment(expression, [&] { return numbering_.definitionOf(*expression); });
  } else if (const auto* node = dyn_cast_or_null<MDNode>(metadata)) {
    text += hole::metadata;
    result_.operands.push_back({.metadata = numbering_.numberOf(*node)});
  } else {
    text += "(null)";
  }
}

const IrText& IrTextWriter::write(const DbgRecord& record) {
  startOver();
  SmallVector<const Metadata*, 8> fields;
  if (const auto* variable = dyn_cast<DbgVariableRecord>(&record)) {
    buffer_ = variable->isDbgAssign()    ? "    #dbg_assign("
              : variable->isDbgDeclare() ? "    #dbg_declare("
              : variable->isDbgValue()   ? "    #dbg_value("
                                         : "    #dbg_declare_value(";
    fields = {variable->getRawLocation(), variable->getRawVariable(), variable->getRawExpression()};
    if (variable->isDbgAssign())
      fields.append({variable->getRawAssignID(), variable->getRawAddress(),
                     variable->getRawAddressExpression()});
  } else {
    buffer_ = "    #dbg_label(";
    fields = {cast<DbgLabelRecord>(record).getRawLabel()};
  }
  for (const Metadata* field : fields) {
    append(buffer_, field);
    buffer_ += ", ";
  }
  append(buffer_, locationOf(record));
  result_.text = encoder_.intern(buffer_ += ')');
  return result_;
}

const IrText& IrTextWriter::write(const BasicBlock& block) {
  startOver();
  if (block.isEntryBlock()) {
    if (block.hasName())
      buffer_ = {hole::label, ':'};
  } else {
    buffer_ = {'\n', hole::label, ':', hole::padding};
    buffer_ += pred_empty(&block) ? "; No predecessors!" : "; preds = ";
    for (const BasicBlock* predecessor : predecessors(&block)) {
      buffer_.append(result_.operands.empty() ? "" : ", ").push_back(hole::value);
      result_.operands.push_back({predecessor});
    }
  }
  result_.text = encoder_.intern(buffer_);
  return result_;
}

const IrText& IrTextWriter::write(const GlobalValue& global) {
  startOver();
  Pattern pattern = printer_->print(global);
  Attachments attachments;
  if (isa<Function, GlobalVariable>(global))
    cast<GlobalObject>(global).getAllMetadata(attachments);
  const auto* function = dyn_cast<Function>(&global);
  if (!function) {
    pattern.text += holesFor(attachments, ", ");
  } else if (function->isDeclaration()) {
    const StringRef keyword = "declare";
    const std::size_t line = pattern.text.rfind('\n') + 1;
    pattern.text.insert(line + keyword.size(), holesFor(attachments, " "));
  } else {
    pattern.text += holesFor(attachments, " ") + " {";
    for (const unsigned index : pattern.operands)
      result_.operands.push_back({function->getArg(index)});
  }
  addOperands(attachments, function && !function->isDeclaration());
  result_.text = encoder_.intern(pattern.text);
  return result_;
}

trace::StringId IrTextWriter::nameOf(const Value& local) {
  if (!local.hasName())
    return trace::StringId::Empty;
  SmallString<64> name("%");
  raw_svector_ostream stream(name);
  printLLVMNameWithoutPrefix(stream, local.getName());
  return encoder_.intern(name.str());
}

} // namespace irstep::record
