#include "core/check/model/bytes.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DerivedTypes.h>

namespace irstep::check {
namespace {

std::uint64_t fixed(llvm::TypeSize size) {
  return size.getKnownMinValue() * (size.isScalable() ? assumedVscale : 1);
}

void addFields(llvm::Type& type, std::uint64_t offset, const llvm::DataLayout& layout,
               llvm::SmallVectorImpl<Field>& fields) {
  if (auto* record = llvm::dyn_cast<llvm::StructType>(&type)) {
    const llvm::StructLayout* members = layout.getStructLayout(record);
    for (unsigned i = 0; i < record->getNumElements(); ++i)
      addFields(*record->getElementType(i), offset + fixed(members->getElementOffset(i)), layout,
                fields);
    return;
  }
  if (type.isArrayTy()) {
    llvm::Type& element = *type.getArrayElementType();
    for (std::uint64_t i = 0; i < type.getArrayNumElements(); ++i)
      addFields(element, offset + i * allocSize(element, layout), layout, fields);
    return;
  }
  llvm::Type* scalar = type.getScalarType();
  const unsigned width = laneWidth(*scalar, layout);
  const unsigned lanes = laneCount(type);
  if (width % 8 != 0) {
    fields.push_back({offset, scalar, width, lanes});
    return;
  }
  for (unsigned i = 0; i < lanes; ++i)
    fields.push_back({offset + i * (width / 8), scalar, width});
}

std::uint8_t poisonMark(Certainty poison) {
  if (poison == Certainty::No)
    return 0;
  return poison == Certainty::Yes ? Byte::Poison : Byte::MaybePoison;
}

/// Whether the bytes of a field are the low ones of a machine word, in their order.
bool isWord(const Field& field, bool bigEndian) {
  return !bigEndian && field.lanes == 1 && field.width <= 64 && field.width % 8 == 0;
}

bool decodeExactWord(const Field& field, llvm::ArrayRef<Byte> bytes, Value& value) {
  std::uint64_t word = 0;
  bool onePointer = field.scalar->isPointerTy();
  for (const Byte& byte : llvm::reverse(bytes)) {
    if (byte.has(~(Byte::Pointer | Byte::PointerStart)))
      return false;
    word = word << 8 | byte.data;
    onePointer &= byte.has(Byte::Pointer) && byte.tag == bytes.front().tag;
  }
  value.emplace_back(llvm::APInt(field.width, word), onePointer ? bytes.front().tag : 0);
  return true;
}

} // namespace

Field fieldOf(llvm::Type& scalar, const llvm::DataLayout& layout) {
  return {.scalar = &scalar, .width = laneWidth(scalar, layout)};
}

std::uint64_t storeSize(llvm::Type& type, const llvm::DataLayout& layout) {
  return fixed(layout.getTypeStoreSize(&type));
}

std::uint64_t allocSize(llvm::Type& type, const llvm::DataLayout& layout) {
  return fixed(layout.getTypeAllocSize(&type));
}

Shape::Shape(llvm::Type& type, const llvm::DataLayout& layout) : size(storeSize(type, layout)) {
  addFields(type, 0, layout, fields);
  std::uint64_t filled = 0;
  for (const Field& field : fields)
    filled += field.bytes();
  padded = filled != size;
}

void Codec::encode(const Field& field, llvm::ArrayRef<Lane> lanes,
                   llvm::MutableArrayRef<Byte> bytes) const {
  const unsigned count = bytes.size();
  if (const Lane& lane = lanes.front(); isWord(field, bigEndian) && lane.width() == field.width &&
                                        isExactWord(lane) && lane.doubt == Doubt::None) {
    const std::uint32_t tag = field.scalar->isPointerTy() ? lane.provenance : 0;
    const std::uint8_t marks = tag != 0 ? Byte::Pointer : 0;
    for (unsigned i = 0; i < count; ++i)
      bytes[i] = {
          .data = static_cast<std::uint8_t>(wordOf(lane) >> 8 * i), .marks = marks, .tag = tag};
    bytes.front().marks |= tag != 0 ? Byte::PointerStart : 0;
    return;
  }
  llvm::APInt bits(count * 8, 0);
  llvm::APInt free(count * 8, 0);
  // What fills the last byte is unspecified.
  if (covers)
    free.setBitsFrom(field.width * field.lanes);
  bool anyUndef = !free.isZero();
  bool allUndef = true;
  Certainty poison = lanes.front().poison;
  Doubt doubt = Doubt::None;
  for (unsigned i = 0; i < field.lanes; ++i) {
    const Lane& lane = lanes[i];
    const unsigned position = (bigEndian ? field.lanes - 1 - i : i) * field.width;
    bits.insertBits(lane.bits, position);
    free.insertBits(lane.free, position);
    doubt |= lane.doubt;
    anyUndef |= lane.undef;
    allUndef &= lane.undef || lane.free.isZero();
    if (lane.poison != poison)
      poison = Certainty::Maybe;
  }
  const std::uint32_t provenance = field.scalar->isPointerTy() ? lanes.front().provenance : 0;
  for (unsigned i = 0; i < count; ++i) {
    const unsigned position = (bigEndian ? count - 1 - i : i) * 8;
    Byte& byte = bytes[i];
    byte = {.data = static_cast<std::uint8_t>(bits.extractBitsAsZExtValue(8, position)),
            .marks = poisonMark(poison),
            .free = static_cast<std::uint8_t>(free.extractBitsAsZExtValue(8, position)),
            .tag = provenance};
    if (byte.free != 0)
      byte.marks |= Byte::Free | ((covers ? anyUndef : allUndef) ? Byte::Undef : 0);
    if (provenance != 0)
      byte.marks |= Byte::Pointer | (i == 0 ? Byte::PointerStart : 0);
    byte.addDoubt(doubt);
  }
}

void Codec::decode(const Field& field, llvm::ArrayRef<Byte> bytes, Value& value) const {
  if (isWord(field, bigEndian) && decodeExactWord(field, bytes, value))
    return;
  const unsigned count = bytes.size();
  llvm::APInt bits(count * 8, 0);
  llvm::APInt free(count * 8, 0);
  unsigned marks = 0;
  Doubt doubt = Doubt::None;
  bool allUndef = true;
  bool onePointer = field.scalar->isPointerTy();
  for (unsigned i = 0; i < count; ++i) {
    const Byte& byte = bytes[i];
    const unsigned position = (bigEndian ? count - 1 - i : i) * 8;
    bits.insertBits(byte.data, position, 8);
    free.insertBits(byte.freeBits(), position, 8);
    marks |= byte.marks;
    doubt |= byte.doubt();
    allUndef &= !byte.has(Byte::Free) || byte.has(Byte::Undef);
    onePointer &= byte.has(Byte::Pointer) && byte.tag == bytes.front().tag;
  }
  bool undef = covers ? (marks & Byte::Undef) != 0 : allUndef;
  // Bits beyond the type show that the bytes were stored as another, which leaves the value open.
  if (covers && (bits & ~free).getActiveBits() > field.width * field.lanes) {
    free.setAllBits();
    undef = true;
  }
  for (unsigned i = 0; i < field.lanes; ++i) {
    const unsigned position = (bigEndian ? field.lanes - 1 - i : i) * field.width;
    Lane lane(bits.extractBits(field.width, position), onePointer ? bytes.front().tag : 0);
    lane.free = free.extractBits(field.width, position);
    lane.doubt = doubt;
    lane.undef = undef && !lane.free.isZero();
    if ((marks & Byte::Poison) != 0 && field.lanes == 1)
      lane.poison = Certainty::Yes;
    else if ((marks & (Byte::Poison | Byte::MaybePoison)) != 0)
      lane.poison = Certainty::Maybe;
    value.push_back(std::move(lane));
  }
}

} // namespace irstep::check
