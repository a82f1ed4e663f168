#include "core/trace/includes.h"

#include "core/record/driver/input.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>
#include <map>

namespace irstep::record {

using namespace llvm;

/// LLVM has no setter, but an explicit instantiation may name a private member.
MDString*& sourceOf(DIFile& file);
template <auto Member>
struct SourceAccess {
  friend MDString*& sourceOf(DIFile& file) { return file.*Member; }
};
template struct SourceAccess<&DIFile::Source>;

namespace {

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

void withholdSourceLines(Module& module) {
  DebugInfoFinder finder;
  finder.processModule(module);
  const auto withhold = [&](const DIScope* scope) {
    DIFile* file = scope->getFile();
    if (!file || file->getSource())
      return;
    const std::filesystem::path path =
        std::filesystem::path(file->getDirectory().str()) / file->getFilename().str();
    if (std::error_code missing; !exists(path, missing))
      return;
    errs() << trace::warningOfInclude(path.string());
    sourceOf(*file) = MDString::get(module.getContext(), ""); // The printer takes this instead.
  };
  for_each(finder.subprograms(), withhold);
  for_each(finder.scopes(), withhold);
}

} // namespace irstep::record
