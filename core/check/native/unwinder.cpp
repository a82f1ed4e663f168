#include "core/check/native/unwinder.h"

#include "core/check/model/world.h"

#include <llvm/DebugInfo/DWARF/DWARFDataExtractor.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>

namespace irstep::check::native {
namespace {

namespace dwarf = llvm::dwarf;

/// Of frames, and of the actions of a call. The code may have tied either into a circle.
constexpr unsigned longestChain = 4096;

template <typename Read>
auto readable(Read&& read) {
  if (!read)
    throw Stop{Ending::Unsupported, "unwind tables that are not modelled"};
  return *std::forward<Read>(read);
}

struct Landing {
  std::uint64_t pad = 0;
  std::int64_t selector = 0;
};

/// Reads a function's table of calls, and finds where the one before `counter` lands.
std::optional<Landing> landingOf(Cage& cage, const dwarf::FDE& frame, std::uint64_t counter,
                                 llvm::function_ref<bool(std::uint64_t)> hasType) {
  if (frame.getLSDAAddress().value_or(0) == 0)
    return std::nullopt;
  const llvm::DWARFDataExtractor data(cage.at(layout::begin, layout::declared - layout::begin),
                                      true, cage.wordBytes());
  std::uint64_t at = *frame.getLSDAAddress() - layout::begin;
  const auto pointer = [&](std::uint8_t encoding) -> std::uint64_t {
    const std::uint64_t place = layout::begin + at;
    const std::uint64_t number = readable(data.getEncodedPointer(&at, encoding & 0x0f, 0));
    const std::uint64_t address = number + ((encoding & 0x70) == dwarf::DW_EH_PE_pcrel ? place : 0);
    return number == 0                                  ? 0
           : (encoding & dwarf::DW_EH_PE_indirect) != 0 ? cage.wordAt(address)
                                                        : address;
  };
  const std::uint8_t baseEncoding = data.getU8(&at);
  const std::uint64_t base =
      baseEncoding == dwarf::DW_EH_PE_omit ? frame.getInitialLocation() : pointer(baseEncoding);
  const std::uint8_t typeEncoding = data.getU8(&at);
  std::uint64_t types = typeEncoding == dwarf::DW_EH_PE_omit ? 0 : data.getULEB128(&at);
  types += at;
  const std::uint8_t callEncoding = data.getU8(&at);
  std::uint64_t actions = data.getULEB128(&at);
  actions += at;
  std::uint64_t pad = 0;
  std::uint64_t action = 0;
  for (bool found = false; !found;) {
    if (at >= actions || !data.isValidOffset(at))
      throw Stop{Ending::Undefined, "an exception at a call that its function's table lacks"};
    const std::uint64_t begin = frame.getInitialLocation() + pointer(callEncoding);
    found = counter - 1 - begin < pointer(callEncoding);
    pad = pointer(callEncoding);
    action = data.getULEB128(&at);
  }
  if (pad == 0)
    return std::nullopt;
  const unsigned typeBytes =
      (typeEncoding & 7) == 0 ? cage.wordBytes() : 1 << (typeEncoding & 7) >> 1;
  bool cleans = action == 0;
  std::uint64_t record = actions + action - 1;
  for (unsigned count = 0; action != 0 && count < longestChain; ++count) {
    const std::int64_t selector = data.getSLEB128(&record);
    // The IR has no number for a filter.
    if (selector < 0)
      throw Stop{Ending::Unsupported, "an exception that reaches a filter"};
    cleans |= selector == 0;
    at = types - selector * typeBytes;
    if (const std::uint64_t type = selector != 0 ? pointer(typeEncoding) : 0;
        selector != 0 && (type == 0 || hasType(type)))
      return Landing{base + pad, selector};
    at = record;
    action = data.getSLEB128(&at);
    record += action;
  }
  return cleans ? std::optional(Landing{base + pad}) : std::nullopt;
}

/// What the call before `counter` has pushed, and its landing pad does not expect.
std::uint64_t pushedBytes(const dwarf::FDE& frame, std::uint64_t counter) {
  std::uint64_t address = frame.getInitialLocation();
  std::uint64_t pushed = 0;
  for (const dwarf::CFIProgram::Instruction& each : frame.cfis()) {
    if (llvm::is_contained({dwarf::DW_CFA_advance_loc, dwarf::DW_CFA_advance_loc1,
                            dwarf::DW_CFA_advance_loc2, dwarf::DW_CFA_advance_loc4},
                           each.Opcode))
      address += each.Ops.front() * frame.cfis().codeAlign();
    else if (each.Opcode == dwarf::DW_CFA_GNU_args_size && address < counter)
      pushed = each.Ops.front();
  }
  return pushed;
}

/// Gives the registers the values that they have in the frame's caller.
void leaveFrame(Cage& cage, const dwarf::FDE& frame) {
  constexpr unsigned armVectors = 64;
  const bool isArm = cage.architecture() == Architecture::Arm;
  const auto general = [&](unsigned number) -> std::uint64_t& {
    static constexpr std::uint8_t ofNarrow[] = {0, 2, 1, 3, 7, 6, 4, 5, 16};
    return cage.general(cage.architecture() == Architecture::I386 ? ofNarrow[number] : number);
  };
  const unsigned generals = isArm ? 32 : cage.architecture() == Architecture::I386 ? 9 : 17;
  const dwarf::UnwindTable table =
      readable(llvm::expectedToOptional(dwarf::createUnwindTable(&frame)));
  const auto rows = llvm::reverse(table);
  const auto row = llvm::find_if(
      rows, [&](const dwarf::UnwindRow& each) { return each.getAddress() < cage.counter(); });
  if (row == rows.end() || row->getCFAValue().getRegister() >= generals)
    throw Stop{Ending::Unsupported, "a frame whose size is an expression"};
  const std::uint64_t top =
      general(row->getCFAValue().getRegister()) + row->getCFAValue().getOffset();
  for (const unsigned number : row->getRegisterLocations().getRegisters()) {
    const dwarf::UnwindLocation place = *row->getRegisterLocations().getRegisterLocation(number);
    if (place.getLocation() == dwarf::UnwindLocation::DWARFExpr ||
        place.getLocation() == dwarf::UnwindLocation::RegPlusOffset)
      throw Stop{Ending::Unsupported, "a frame whose size is an expression"};
    if (place.getLocation() != dwarf::UnwindLocation::CFAPlusOffset)
      continue;
    if (number < generals)
      general(number) = cage.wordAt(top + place.getOffset());
    else if (isArm && number - armVectors < 32)
      cage.setVector(number - armVectors, cage.reach(top + place.getOffset(), 8, false));
  }
  cage.stackPointer() = top;
  // The upper bits may hold a signature.
  if (isArm)
    cage.counter() = static_cast<std::uint32_t>(general(30));
}

} // namespace

Unwinder::Unwinder(Cage& cage, const Linked& linked) : cage_(cage), linked_(linked) {}

Unwinder::~Unwinder() = default;

bool Unwinder::unwind(std::uint64_t exception, llvm::function_ref<bool(std::uint64_t)> hasType) {
  if (!frames_) {
    frames_ = std::make_unique<llvm::DWARFDebugFrame>(
        cage_.architecture() == Architecture::Arm ? llvm::Triple::aarch64 : llvm::Triple::x86_64,
        true, linked_.framesAddress);
    // The frames that were read are of use even so.
    llvm::consumeError(
        frames_->parse({linked_.bytesAt(linked_.framesAddress).take_front(linked_.framesSize), true,
                        static_cast<std::uint8_t>(cage_.wordBytes())}));
  }
  for (unsigned depth = 0; depth < longestChain; ++depth) {
    const std::uint64_t counter = cage_.counter();
    if (linked_.bytesAt(counter - 1).empty())
      return false;
    const auto found = llvm::find_if(frames_->entries(), [&](const dwarf::FrameEntry& entry) {
      const auto* frame = llvm::dyn_cast<dwarf::FDE>(&entry);
      return frame != nullptr &&
             counter - 1 - frame->getInitialLocation() < frame->getAddressRange();
    });
    if (found == frames_->end())
      throw Stop{Ending::Unsupported, "an exception in code with no unwind tables"};
    const auto& frame = llvm::cast<dwarf::FDE>(*found);
    if (const std::optional<Landing> landing = landingOf(cage_, frame, counter, hasType)) {
      cage_.stackPointer() += pushedBytes(frame, counter);
      cage_.counter() = landing->pad;
      cage_.general(0) = exception;
      cage_.general(1) = landing->selector;
      return true;
    }
    leaveFrame(cage_, frame);
  }
  throw Stop{Ending::Unsupported, "deep recursion"};
}

} // namespace irstep::check::native
