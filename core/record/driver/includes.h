#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace irstep::record {

/// From now on, each file that inline assembly asks for, by `.incbin` or `.include`, reads as empty
/// and is named in a `trace::warningOfInclude`. No search of the text could do this, since macros
/// and operands can spell a directive. The targets must have been initialized.
void withholdIncludes();

/// The same for the files that debug information names, whose lines BPF's printer copies into BTF.
void withholdSourceLines(llvm::Module& module);

} // namespace irstep::record
