// What the AMDGPU back end puts in place of a kernel's arguments and of its branches, as one thread
// sees it. The thread is lane 0 of each mask.

#include "core/check/ir/bodiless_calls.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace irstep::check {
namespace {

/// Where the runtime is not known, the sizes of the launch come first.
constexpr std::uint64_t launchSizesBytes = 36;
constexpr std::uint64_t hiddenArgumentsBytes = 272;

/// Lays out the arguments that the run started with. The runtime's own bytes are in doubt.
void pointAtArguments(const BodilessCall& call) {
  Run& run = call.run;
  const llvm::Function& kernel = *call.call.getFunction();
  const llvm::Triple::OSType system = kernel.getParent()->getTargetTriple().getOS();
  const bool known = system == llvm::Triple::AMDHSA || system == llvm::Triple::AMDPAL ||
                     system == llvm::Triple::Mesa3D;
  const std::uint64_t base = known ? 0 : launchSizesBytes;
  llvm::SmallVector<std::int64_t> offsets;
  std::uint64_t size = 0;
  for (const llvm::Argument& argument : kernel.args()) {
    if (argument.hasByRefAttr())
      throw Stop{Ending::Unsupported, "a kernel argument that is passed by reference"};
    if (!llvm::all_of(run.arguments[argument.getArgNo()], std::mem_fn(&Lane::isExact)))
      throw Stop{Ending::Undecided, "a kernel argument that no launch can give"};
    size = llvm::alignTo(size, run.layout.getABITypeAlign(argument.getType()));
    offsets.push_back(base + size);
    size += allocSize(*argument.getType(), run.layout);
  }
  size = llvm::alignTo(size, 4);
  const std::uint64_t align = std::max<std::uint64_t>(call.step.detail->contract.result.align, 256);
  Object& segment = run.memory.allocate(Object::Kind::Stack, base + size + hiddenArgumentsBytes,
                                        align, &call.call);
  Byte hidden;
  hidden.addDoubt(Doubt::Intrinsic);
  call.accesses.fill({&segment, 0}, hidden, segment.end);
  call.accesses.fill({&segment, static_cast<std::int64_t>(base)}, {}, size);
  for (const llvm::Argument& argument : kernel.args())
    call.accesses.write({&segment, offsets[argument.getArgNo()]},
                        Shape(*argument.getType(), run.layout).fields,
                        run.arguments[argument.getArgNo()]);
  setWord(call.step.result.front(), segment.address, segment.provenance);
}

} // namespace

bool callKernelIntrinsic(const BodilessCall& call) {
  Value& result = call.step.result;
  const auto isSet = [&](unsigned index) {
    const Lane& lane = call.arguments[index].front();
    if (!lane.isExact())
      throw Stop{Ending::Undecided, "a mask that is not settled"};
    return lane.bits[0];
  };
  switch (call.call.getIntrinsicID()) {
  case llvm::Intrinsic::amdgcn_kernarg_segment_ptr:
    if (call.call.getFunction() != call.run.entry ||
        call.run.entry->getCallingConv() != llvm::CallingConv::AMDGPU_KERNEL)
      return false;
    pointAtArguments(call);
    return true;
  // Both give whether the thread enters the region, and the mask of those that wait for it.
  case llvm::Intrinsic::amdgcn_if:
  case llvm::Intrinsic::amdgcn_else:
    setWord(result[0], isSet(0) ? 1 : 0);
    setWord(result[1], isSet(0) ? 0 : 1);
    break;
  case llvm::Intrinsic::amdgcn_if_break:
    setWord(result[0], isSet(0) || isSet(1) ? 1 : 0);
    break;
  case llvm::Intrinsic::amdgcn_loop:
    setWord(result[0], isSet(0) ? 1 : 0);
    break;
  case llvm::Intrinsic::amdgcn_end_cf:
    break;
  default:
    return false;
  }
  addDoubt(result, doubtOfOperands(call.step));
  return true;
}

} // namespace irstep::check
