#include "core/check/native/features.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

namespace irstep::check::native {
namespace {

using Feature = llvm::SubtargetFeatureKV;

/// Those without which the instruction is no longer the same, less those that they only build on.
std::vector<llvm::StringRef> neededFeatures(const llvm::Target& target,
                                            const llvm::MCSubtargetInfo& subtarget,
                                            llvm::ArrayRef<std::uint8_t> code) {
  llvm::InitializeAllDisassemblers();
  const llvm::Triple& triple = subtarget.getTargetTriple();
  const std::unique_ptr<llvm::MCRegisterInfo> registers(target.createMCRegInfo(triple));
  const std::unique_ptr<llvm::MCAsmInfo> syntax(target.createMCAsmInfo(*registers, triple, {}));
  llvm::MCContext context(triple, syntax.get(), registers.get(), &subtarget);
  const auto opcodeFor = [&](const llvm::MCSubtargetInfo& processor) {
    const std::unique_ptr<llvm::MCDisassembler> decoder(
        target.createMCDisassembler(processor, context));
    llvm::MCInst instruction;
    std::uint64_t size = 0;
    return decoder->getInstruction(instruction, size, code, 0, llvm::nulls()) ==
                   llvm::MCDisassembler::Fail
               ? 0
               : instruction.getOpcode();
  };
  const unsigned opcode = opcodeFor(subtarget);
  std::vector<std::pair<Feature, llvm::FeatureBitset>> needed;
  for (const Feature& feature : subtarget.getEnabledProcessorFeatures()) {
    llvm::MCSubtargetInfo less = subtarget;
    // That takes away all that builds on it too.
    less.ToggleFeature(feature.Key);
    if (opcodeFor(less) != opcode)
      needed.emplace_back(feature, less.getFeatureBits());
  }
  std::vector<llvm::StringRef> names;
  for (const auto& each : needed)
    if (llvm::all_of(needed, [&](const auto& other) {
          return &other == &each || each.second.test(other.first.Value);
        }))
      names.emplace_back(each.first.Key);
  return names;
}

std::vector<llvm::StringRef> lackedByHost(const llvm::MCSubtargetInfo& subtarget) {
  static const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  std::vector<llvm::StringRef> lacked;
  for (const Feature& feature : subtarget.getEnabledProcessorFeatures())
    if (const auto found = host.find(feature.Key); found != host.end() && !found->second)
      lacked.emplace_back(feature.Key);
  return lacked;
}

} // namespace

Emulation emulationFor(const llvm::MCSubtargetInfo& subtarget) {
  const std::vector<llvm::StringRef> lacked = lackedByHost(subtarget);
  const auto lacks = [&](std::initializer_list<llvm::StringRef> features) {
    return std::ranges::find_first_of(lacked, features) != lacked.end();
  };
  // qemu takes the first for `pop`, and old processors take the others for scans of bits.
  return lacks({"xop", "tbm", "lwp"}) ? Emulation::Never
         : lacks({"lzcnt", "bmi"})    ? Emulation::Always
                                      : Emulation::IfNeeded;
}

std::vector<llvm::StringRef> lackedFeatures(const llvm::Target& target,
                                            const llvm::MCSubtargetInfo& subtarget,
                                            llvm::ArrayRef<std::uint8_t> code) {
  return subtarget.getTargetTriple().isX86() ? lackedByHost(subtarget)
                                             : neededFeatures(target, subtarget, code);
}

} // namespace irstep::check::native
