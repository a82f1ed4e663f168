#include "core/check/native/signature.h"

#include "core/check/model/world.h"

#include <llvm/CodeGen/TargetLowering.h>

namespace irstep::check::native {
namespace {

using llvm::APInt;
using llvm::Attribute;

[[noreturn]] void refuse(const char* reason) {
  throw Stop{Ending::Unsupported, reason};
}

} // namespace

/// The registers that are left, by their numbers in DWARF.
struct Signature::Places {
  llvm::SmallVector<unsigned, 8> general;
  unsigned vector = 0;
  unsigned vectorEnd = 8;
  unsigned predicate = 0;
  std::uint32_t stack = 0;
  bool isResult = false;
  /// It is in an array or a structure, which AAPCS64 keeps together.
  bool isMember = false;
};

void Signature::split(unsigned index, llvm::Type& type, const llvm::Function& function,
                      const llvm::TargetLowering& target, Places& places) {
  if (type.isAggregateType()) {
    places.isMember = true;
    for (std::uint64_t i = 0; i < elementCount(type); ++i)
      split(index, *type.getContainedType(type.isArrayTy() ? 0 : i), function, target, places);
    return;
  }
  const llvm::DataLayout& layout = function.getDataLayout();
  const llvm::EVT whole = target.getValueType(layout, &type);
  const llvm::MVT kind =
      target.getRegisterTypeForCallingConv(type.getContext(), function.getCallingConv(), whole);
  const unsigned count =
      target.getNumRegistersForCallingConv(type.getContext(), function.getCallingConv(), whole);
  const unsigned width = laneWidth(*type.getScalarType(), layout);
  const unsigned lanes = laneCount(type);
  const unsigned scale = kind.isScalableVector() ? assumedVscale : 1;
  const unsigned bits = kind.getSizeInBits().getKnownMinValue() * scale;
  const bool isArm = architecture_ == Architecture::Arm;
  const unsigned word = architecture_ == Architecture::I386 ? 4 : 8;
  Piece piece{.index = index,
              .stride = bits,
              .bytes = std::max(bits / 8, 1U),
              .file = kind.isScalarInteger() ? Piece::File::General : Piece::File::Vector};
  if (kind.isVector()) {
    piece.lanes = kind.getVectorMinNumElements() * scale;
    if (kind.isScalableVector()) {
      isScalable = true;
      piece.file = kind.getScalarSizeInBits() == 1 ? Piece::File::Predicate : Piece::File::Vector;
      piece.bytes = (piece.file == Piece::File::Predicate ? 2 : 16) * scale;
    }
    piece.stride = piece.bytes * 8 / piece.lanes;
  }
  const unsigned parts = kind.isVector() ? 1 : llvm::divideCeil(count, lanes);
  const bool converts =
      type.isFPOrFPVectorTy() && kind.isFloatingPoint() && kind.getScalarSizeInBits() != width;
  if (kind == llvm::MVT::f80 || converts || (type.isVectorTy() && parts > 1) ||
      (kind.isVector() && (piece.stride < width || !type.isVectorTy())) ||
      (kind.isFixedLengthVector() && kind.getScalarSizeInBits() == 1) ||
      count * piece.lanes < lanes * parts || parts * piece.stride < width ||
      (type.isPtrOrPtrVectorTy() && width != word * 8) ||
      (word == 4 && !kind.isVector() && (width > 64 || kind.isFloatingPoint())))
    refuse("a type whose passing is not modelled");
  const llvm::AttributeSet attributes = index == result
                                            ? function.getAttributes().getRetAttrs()
                                            : function.getAttributes().getParamAttrs(index);
  if (type.isIntegerTy() && width < 32) {
    piece.upper = attributes.hasAttribute(Attribute::SExt)   ? Piece::Upper::Sign
                  : attributes.hasAttribute(Attribute::ZExt) ? Piece::Upper::Zeros
                                                             : Piece::Upper::Junk;
    // x86-64 extends a result only to a byte, and AAPCS64 always extends a truth value to one.
    if ((!isArm && index == result) ||
        (isArm && width == 1 && piece.upper == Piece::Upper::Junk && index != result)) {
      piece.extent = 8;
      piece.upper = isArm ? Piece::Upper::Zeros : piece.upper;
    }
  }
  // A number of two words goes in an even pair on AArch64, and on both all in registers or not at
  // all.
  const bool isPair = parts > 1;
  if (isPair && isArm && places.general.size() % 2 != 0)
    places.general.erase(places.general.begin());
  auto& widths = widths_[std::min<std::size_t>(index, widths_.size() - 1)];
  for (unsigned i = 0; i < count; ++i) {
    Piece each = piece;
    each.lane = widths.size() + i / parts * piece.lanes;
    each.lanes = std::min(piece.lanes, lanes - std::min(lanes, i / parts * piece.lanes));
    each.bit = i % parts * bits;
    if (each.file == Piece::File::General && !places.general.empty()) {
      each.place = places.general.front();
      places.general.erase(places.general.begin());
    } else if (each.file == Piece::File::Vector && places.vector < places.vectorEnd) {
      each.place = places.vector++;
    } else if (each.file == Piece::File::Predicate && places.predicate < 4) {
      each.place = places.predicate++;
    } else if (places.isResult || (isPair && word == 8) || kind.isScalableVector() ||
               (isArm && places.isMember)) {
      refuse("a value whose passing in memory is not modelled");
    } else {
      const unsigned size = std::max(each.bytes, word);
      each.file = Piece::File::Stack;
      each.place = llvm::alignTo(places.stack, size);
      places.stack = each.place + size;
    }
    if (each.lanes != 0)
      pieces_.push_back(each);
  }
  widths.append(lanes, width);
}

Signature::Signature(const llvm::Function& function, const llvm::TargetLowering& target,
                     Architecture architecture)
    : architecture_(architecture), widths_(function.arg_size() + 1) {
  const bool isArm = architecture == Architecture::Arm;
  const bool isNarrow = architecture == Architecture::I386;
  const llvm::SmallVector<unsigned, 8> armRegisters = {0, 1, 2, 3, 4, 5, 6, 7};
  try {
    const llvm::CallingConv::ID convention = function.getCallingConv();
    if (function.isVarArg() ||
        (convention != llvm::CallingConv::C &&
         (convention != llvm::CallingConv::Fast || isNarrow)) ||
        function.hasFnAttribute("aarch64_pstate_sm_enabled") ||
        function.hasFnAttribute("aarch64_inout_za") ||
        function.hasFnAttribute("no_caller_saved_registers") ||
        function.hasFnAttribute("no_callee_saved_registers") ||
        function.getFnAttribute("use-soft-float").getValueAsBool())
      refuse("a calling convention that is not modelled");
    Places places{.general =
                      isArm ? armRegisters : llvm::SmallVector<unsigned, 8>{5, 4, 1, 2, 8, 9}};
    if (isNarrow)
      places = {.vectorEnd = 3};
    poppedBytes = isNarrow && function.hasStructRetAttr() ? 4 : 0;
    for (const llvm::Argument& argument : function.args()) {
      for (const Attribute::AttrKind kind :
           {Attribute::ByVal, Attribute::InAlloca, Attribute::Nest, Attribute::SwiftSelf,
            Attribute::SwiftError, Attribute::SwiftAsync, Attribute::InReg})
        if (argument.hasAttribute(kind))
          refuse("an argument whose passing is not modelled");
      if (!isModelled(*argument.getType()))
        refuse("a type that is not modelled");
      if (isArm && argument.hasStructRetAttr())
        places.general.insert(places.general.begin(), 8);
      places.isMember = false;
      split(argument.getArgNo(), *argument.getType(), function, target, places);
    }
    stackSize = places.stack;
    llvm::Type& type = *function.getReturnType();
    if (!isModelled(type))
      refuse("a type that is not modelled");
    // On x86-64, a third scalar float goes to the x87's stack.
    const bool hasScalarFloat =
        !type.isVectorTy() &&
        llvm::any_of(laneTypes(type), std::mem_fn(&llvm::Type::isFloatingPointTy));
    places = {.general = isArm ? armRegisters : llvm::SmallVector<unsigned, 8>{0, 1, 2},
              .vectorEnd = isArm            ? 8U
                           : hasScalarFloat ? 2U
                                            : 4U,
              .isResult = true};
    if (!type.isVoidTy())
      split(result, type, function, target, places);
  } catch (const Stop& stop) {
    obstacle = stop.reason;
  }
}

void Signature::put(Cage& cage, std::uint64_t stack, unsigned index, const Value& value,
                    std::uint64_t junk) const {
  for (const Piece& piece : pieces_) {
    if (piece.index != index)
      continue;
    const unsigned size = piece.file == Piece::File::Predicate
                              ? piece.bytes
                              : std::max(piece.bytes, cage.wordBytes());
    APInt bits(std::max(size * 8, 64U), 0);
    // The bits between those of a predicate's lanes are zeros.
    for (unsigned at = 0; piece.file != Piece::File::Predicate && at < size * 8; at += 64)
      bits.insertBits(mix(junk, piece.place * 1024 + at), at, 64);
    for (unsigned i = 0; i < piece.lanes; ++i) {
      const APInt& lane = value[piece.lane + i].bits;
      if (piece.bit >= lane.getBitWidth())
        continue;
      APInt part =
          lane.extractBits(std::min(lane.getBitWidth() - piece.bit, piece.stride), piece.bit);
      if (piece.upper != Piece::Upper::Junk && part.getBitWidth() < piece.extent)
        part =
            piece.upper == Piece::Upper::Sign ? part.sext(piece.extent) : part.zext(piece.extent);
      bits.insertBits(part, i * piece.stride);
    }
    const llvm::ArrayRef bytes(reinterpret_cast<const std::uint8_t*>(bits.getRawData()), size);
    if (piece.file == Piece::File::General)
      cage.general(piece.place) = bits.getRawData()[0];
    else if (piece.file == Piece::File::Stack)
      llvm::copy(bytes, cage.at(stack + piece.place, size).begin());
    else
      cage.setVector(piece.place, bytes, piece.file == Piece::File::Predicate);
  }
}

Value Signature::take(Cage& cage, std::uint64_t stack, unsigned index) const {
  Value value;
  for (const unsigned width : widths_[std::min<std::size_t>(index, widths_.size() - 1)])
    value.emplace_back(APInt(width, 0));
  for (const Piece& piece : pieces_) {
    if (piece.index != index)
      continue;
    std::array<std::uint64_t, 8> words{};
    const llvm::MutableArrayRef bytes(reinterpret_cast<std::uint8_t*>(words.data()), piece.bytes);
    if (piece.file == Piece::File::General)
      words[0] = cage.general(piece.place);
    else if (piece.file == Piece::File::Stack)
      llvm::copy(cage.reach(stack + piece.place, piece.bytes, false), bytes.begin());
    else
      cage.getVector(piece.place, bytes, piece.file == Piece::File::Predicate);
    const APInt bits(512, words);
    for (unsigned i = 0; i < piece.lanes; ++i)
      if (APInt& lane = value[piece.lane + i].bits; piece.bit < lane.getBitWidth())
        lane.insertBits(bits.extractBits(std::min(lane.getBitWidth() - piece.bit, piece.stride),
                                         i * piece.stride),
                        piece.bit);
    Lane& lane = value[piece.lane];
    if (piece.upper != Piece::Upper::Junk && piece.file == Piece::File::General &&
        lane.width() < piece.extent &&
        bits.trunc(piece.extent) != (piece.upper == Piece::Upper::Sign
                                         ? lane.bits.sext(piece.extent)
                                         : lane.bits.zext(piece.extent)))
      lane.poison = Certainty::Yes;
  }
  return value;
}

} // namespace irstep::check::native
