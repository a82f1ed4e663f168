#include "core/check/native/thread_locals.h"

#include "core/check/native/layout.h"

#include <llvm/ExecutionEngine/JITLink/aarch64.h>

#include <elf.h>

namespace irstep::check::native {

std::string withPlainRelocations(llvm::StringRef object) {
  // No number stands for a relocation of both targets.
  static constexpr std::pair<unsigned, unsigned> plain[] = {
      {R_X86_64_TPOFF32, R_X86_64_32S},
      {R_X86_64_TPOFF64, R_X86_64_64},
      {R_X86_64_GOTTPOFF, R_X86_64_GOTPCREL},
      {R_X86_64_TLSLD, R_X86_64_PC32},
      {R_X86_64_DTPOFF32, R_X86_64_32S},
      {R_X86_64_DTPOFF64, R_X86_64_64},
      {R_AARCH64_TLSLE_ADD_TPREL_HI12, R_AARCH64_ADD_ABS_LO12_NC},
      {R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, R_AARCH64_ADD_ABS_LO12_NC},
      {R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, R_AARCH64_ADR_GOT_PAGE},
      {R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, R_AARCH64_LD64_GOT_LO12_NC}};
  std::string copy = object.str();
  if (!object.starts_with(ELFMAG) || copy[EI_CLASS] != ELFCLASS64 || copy[EI_DATA] != ELFDATA2LSB)
    return copy;
  // LLVM has just written it, so it is whole.
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(copy.data());
  for (const Elf64_Shdr& section :
       llvm::ArrayRef(reinterpret_cast<const Elf64_Shdr*>(&copy[header.e_shoff]), header.e_shnum)) {
    if (section.sh_type != SHT_RELA)
      continue;
    for (Elf64_Rela& each :
         llvm::MutableArrayRef(reinterpret_cast<Elf64_Rela*>(&copy[section.sh_offset]),
                               section.sh_size / sizeof(Elf64_Rela)))
      for (const auto& [from, to] : plain)
        if (ELF64_R_TYPE(each.r_info) == from)
          each.r_info = ELF64_R_INFO(ELF64_R_SYM(each.r_info), to);
  }
  return copy;
}

void subtractThreadPointer(llvm::jitlink::LinkGraph& graph,
                           llvm::function_ref<bool(const llvm::jitlink::Symbol&)> isThreadLocal) {
  constexpr std::uint32_t shiftsBy12 = 1 << 22;
  const bool isArm = graph.getTargetTriple().isAArch64();
  for (llvm::jitlink::Block* block : graph.blocks()) {
    // The table of descriptors, for `__tls_get_addr`, holds addresses.
    if (block->getSection().getName().contains("TLSINFO"))
      continue;
    for (llvm::jitlink::Edge& edge : block->edges()) {
      if (!isThreadLocal(edge.getTarget()))
        continue;
      const std::uint64_t address = edge.getTarget().getAddress().getValue();
      std::uint64_t offset = address + edge.getAddend() - layout::thread;
      if (isArm && edge.getKind() == llvm::jitlink::aarch64::PageOffset12 &&
          (llvm::support::endian::read32le(&block->getContent()[edge.getOffset()]) & shiftsBy12) !=
              0)
        offset >>= 12;
      edge.setAddend(static_cast<std::int64_t>(offset - address));
    }
  }
}

} // namespace irstep::check::native
