#pragma once

namespace irstep::record {

/// From now on, each file that inline assembly asks for, by `.incbin` or `.include`, reads as empty
/// and is named in a `trace::warningOfInclude`. No search of the text could do this, since macros
/// and operands can spell a directive. The targets must have been initialized.
void withholdIncludes();

} // namespace irstep::record
