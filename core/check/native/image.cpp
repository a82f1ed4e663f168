#include "core/check/native/image.h"

#include "core/check/model/served.h"
#include "core/check/native/runtime.h"
#include "core/check/native/thread_locals.h"

#include <llvm/ExecutionEngine/JITLink/JITLink.h>
#include <llvm/IR/Mangler.h>
#include <llvm/IR/Module.h>

#include <sys/mman.h>

namespace irstep::check::native {
namespace {

using llvm::Error;
using llvm::orc::ExecutorAddr;
namespace jitlink = llvm::jitlink;

/// For a declared variable of no known size, as `Memory` takes it.
constexpr std::uint64_t openRoom = 1 << 19;

/// What the linker's callbacks fill in.
struct Linking {
  Linked linked;
  /// By their names in the object.
  llvm::StringMap<const llvm::GlobalValue*> globals;
  std::uint64_t next = layout::declared;
  std::string error;
};

/// Lays the segments out from the start of the shared memory, each on pages of its own.
class Placer : public jitlink::JITLinkMemoryManager {
public:
  explicit Placer(Linked& linked) : linked_(linked) {}

  void allocate(const jitlink::JITLinkDylib* /*library*/, jitlink::LinkGraph& graph,
                OnAllocatedFunction done) override {
    struct Placed : InFlightAlloc {
      void abandon(OnAbandonedFunction done) override { done(Error::success()); }
      void finalize(OnFinalizedFunction done) override { done(FinalizedAlloc(ExecutorAddr(1))); }
    };
    jitlink::BasicLayout plan(graph);
    // x86-64 reads the thread pointer from where it points.
    linked_.segments.push_back(
        {{layout::thread, layout::page, PROT_READ}, std::vector<std::uint8_t>(8)});
    llvm::support::endian::write64le(linked_.segments.back().bytes.data(), layout::thread);
    std::uint64_t next = layout::thread + 2 * layout::page;
    for (auto& [group, segment] : plan.segments()) {
      using llvm::orc::MemProt;
      const auto has = [&](MemProt access) {
        return (llvm::to_underlying(group.getMemProt()) & llvm::to_underlying(access)) != 0;
      };
      const std::uint64_t size =
          llvm::alignTo(segment.ContentSize + segment.ZeroFillSize + 1, layout::page);
      next = llvm::alignTo(next, segment.Alignment);
      // That is as far as AArch64's offsets from the thread pointer reach.
      if (next + size > layout::thread + (16 << 20)) {
        done(llvm::createStringError("more than 16 MB of code and data"));
        return;
      }
      Linked::Segment& placed = linked_.segments.emplace_back();
      placed.pages = {next, size,
                      static_cast<std::uint64_t>(PROT_READ |
                                                 (has(MemProt::Write) ? PROT_WRITE : 0) |
                                                 (has(MemProt::Exec) ? PROT_EXEC : 0))};
      placed.bytes.resize(segment.ContentSize);
      segment.Addr = ExecutorAddr(next);
      segment.WorkingMem = reinterpret_cast<char*>(placed.bytes.data());
      next += size + layout::page;
    }
    if (Error error = plan.apply())
      done(std::move(error));
    else
      done(std::make_unique<Placed>());
  }
  void deallocate(std::vector<FinalizedAlloc> /*allocations*/,
                  OnDeallocatedFunction done) override {
    done(Error::success());
  }

private:
  Linked& linked_;
};

class Linker : public jitlink::JITLinkContext {
public:
  Linker(Linking& linking, char prefix)
      : JITLinkContext(nullptr), linking_(linking), prefix_(prefix) {}

  jitlink::JITLinkMemoryManager& getMemoryManager() override { return placer_; }
  void notifyFailed(Error error) override { linking_.error = llvm::toString(std::move(error)); }
  void notifyFinalized(jitlink::JITLinkMemoryManager::FinalizedAlloc allocation) override {
    allocation.release();
  }

  void lookup(const LookupMap& symbols,
              std::unique_ptr<jitlink::JITLinkAsyncLookupContinuation> next) override {
    std::map<llvm::StringRef, llvm::orc::SymbolStringPtr> sorted;
    for (const auto& each : symbols)
      sorted[*each.first] = each.first;
    jitlink::AsyncLookupResult found;
    for (const auto& [name, symbol] : sorted) {
      const llvm::GlobalValue* global = linking_.globals.lookup(name);
      if (name.ends_with("__stack_chk_guard") && (global == nullptr || global->use_empty())) {
        found[symbol] = {ExecutorAddr(layout::thread + stackGuardOffset),
                         llvm::JITSymbolFlags::Exported};
        continue;
      }
      const auto* variable = llvm::dyn_cast_or_null<llvm::GlobalVariable>(global);
      const std::uint64_t size = variable == nullptr || !variable->getValueType()->isSized()
                                     ? 0
                                     : variable->getDataLayout()
                                           .getTypeAllocSize(variable->getValueType())
                                           .getKnownMinValue();
      const std::uint64_t address = linking_.next;
      linking_.next +=
          llvm::alignTo(variable != nullptr && size == 0 ? openRoom
                                                         : std::min<std::uint64_t>(size, 1 << 24),
                        layout::page) +
          layout::page;
      found[symbol] = {ExecutorAddr(address), llvm::JITSymbolFlags::Exported};
      if (global != nullptr)
        linking_.linked.addresses[global->getName()] = address;
      if (variable == nullptr)
        linking_.linked.imports[address] =
            global != nullptr ? global->getName() : runtimeNameOf(name, prefix_);
    }
    next->run(std::move(found));
  }

  Error modifyPassConfig(jitlink::LinkGraph& /*graph*/,
                         jitlink::PassConfiguration& passes) override {
    // For 32-bit code, the linker does not know that these are needed.
    passes.PrePrunePasses.emplace_back([](jitlink::LinkGraph& graph) {
      if (jitlink::Section* frames = graph.findSectionByName(".eh_frame"))
        for (jitlink::Block* block : frames->blocks())
          graph.addAnonymousSymbol(*block, 0, 0, false, true);
      return Error::success();
    });
    passes.PreFixupPasses.emplace_back([this](jitlink::LinkGraph& graph) {
      if (graph.getTargetTriple().isOSBinFormatELF())
        subtractThreadPointer(graph, [&](const jitlink::Symbol& symbol) {
          llvm::StringRef name = symbol.hasName() ? *symbol.getName() : "";
          // LLVM has a second name for what it need not look up.
          if (name.consume_back("$local"))
            name.consume_front(".L");
          const llvm::GlobalValue* global = linking_.globals.lookup(name);
          return global != nullptr && global->isThreadLocal();
        });
      return Error::success();
    });
    return Error::success();
  }

  Error notifyResolved(jitlink::LinkGraph& graph) override {
    for (const jitlink::Symbol* symbol : graph.defined_symbols())
      if (const llvm::GlobalValue* global =
              symbol->hasName() ? linking_.globals.lookup(*symbol->getName()) : nullptr)
        linking_.linked.addresses[global->getName()] = symbol->getAddress().getValue();
    for (const char* name : {".eh_frame", "__TEXT,__eh_frame"}) {
      if (const jitlink::Section* frames = graph.findSectionByName(name)) {
        linking_.linked.framesAddress = jitlink::SectionRange(*frames).getStart().getValue();
        linking_.linked.framesSize = jitlink::SectionRange(*frames).getSize();
      }
    }
    return Error::success();
  }

private:
  Linking& linking_;
  char prefix_;
  Placer placer_{linking_.linked};
};

} // namespace

llvm::ArrayRef<std::uint8_t> Linked::bytesAt(std::uint64_t address) const {
  for (const Segment& segment : segments)
    if (address - segment.pages.begin < segment.bytes.size())
      return llvm::ArrayRef(segment.bytes).drop_front(address - segment.pages.begin);
  return {};
}

llvm::Expected<Linked> link(llvm::MemoryBufferRef object, const llvm::Module& module) {
  Linking linking;
  const llvm::Mangler mangler;
  for (const llvm::GlobalValue& global : module.global_values()) {
    for (const bool keepsLabel : {false, true}) {
      llvm::SmallString<64> name;
      mangler.getNameWithPrefix(name, &global, keepsLabel);
      if (global.hasName())
        linking.globals[name] = &global;
    }
  }
  // The graph is gone before `lookup` returns, and that still holds names.
  const auto names = std::make_shared<llvm::orc::SymbolStringPool>();
  const std::string plain = withPlainRelocations(object.getBuffer());
  auto graph = jitlink::createLinkGraphFromObject({plain, object.getBufferIdentifier()}, names);
  if (!graph)
    return graph.takeError();
  jitlink::link(std::move(*graph),
                std::make_unique<Linker>(linking, module.getDataLayout().getGlobalPrefix()));
  if (!linking.error.empty())
    return llvm::createStringError(linking.error);
  return std::move(linking.linked);
}

} // namespace irstep::check::native
