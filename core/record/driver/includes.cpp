#include "core/record/driver/includes.h"

#include "core/trace/includes.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace irstep::record {
namespace {

using namespace llvm;

class EmptyFiles : public vfs::ProxyFileSystem {
public:
  EmptyFiles() : ProxyFileSystem(makeIntrusiveRefCnt<vfs::InMemoryFileSystem>()) {}

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    if (named_.insert(path.str()).second)
      errs() << trace::warningOfInclude(path.str());
    auto& files = static_cast<vfs::InMemoryFileSystem&>(getUnderlyingFS());
    files.addFile("empty", 0, MemoryBuffer::getMemBuffer(""));
    return files.openFileForRead("empty");
  }

private:
  StringSet<> named_;
};

/// Each target, and a copy that still makes LLVM's own parser.
std::map<const Target*, Target>& stockTargets() {
  static std::map<const Target*, Target> targets;
  return targets;
}

/// LLVM calls this when it has given the parser its files, and before the parser runs.
MCTargetAsmParser* makeParser(const MCSubtargetInfo& subtarget, MCAsmParser& parser,
                              const MCInstrInfo& instructions, const MCTargetOptions& options) {
  static const auto files = makeIntrusiveRefCnt<EmptyFiles>();
  parser.getSourceManager().setVirtualFileSystem(files);
  std::string problem;
  return stockTargets()
      .at(TargetRegistry::lookupTarget(subtarget.getTargetTriple(), problem))
      .createMCAsmParser(subtarget, parser, instructions, options);
}

} // namespace

void withholdIncludes() {
  for (const Target& target : TargetRegistry::targets())
    if (target.hasMCAsmParser() && stockTargets().emplace(&target, target).second)
      TargetRegistry::RegisterMCAsmParser(const_cast<Target&>(target), makeParser);
}

} // namespace irstep::record
