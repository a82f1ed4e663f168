#include "core/record/pipeline/edit.h"

#include "core/trace/edits.h"

#include <llvm/BinaryFormat/Magic.h>

#include <fmt/format.h>

namespace irstep::record {

using namespace llvm;

Error editError(const trace::Edit& edit, const Twine& message, TextPlace place) {
  const std::string at = place.line == 0 ? "" : fmt::format(":{}:{}", place.line, place.column);
  return createStringError(edit.path + at + ": " + message);
}

Expected<Edited> applyEdit(const trace::Edit& edit, Recorder& recorder, const EditLimits& limits,
                           function_ref<Error(const Edited&)> accept) {
  const StringRef text = StringRef(edit.text).ltrim();
  if (identify_magic(text) == file_magic::bitcode)
    return editError(edit, "this is bitcode, and an edit is text. Convert it with llvm-dis");
  if (text.starts_with("---") || text.contains("\nbody:"))
    return editError(edit, "a .mir file does not reload faithfully in the middle of a run. Edit "
                           "the function as 'irstep-cli show' prints it");
  // It has the scope of the module, since only the text tells which functions it changes.
  const PassRun run{.pass = trace::editName, .reachesModule = true};
  recorder.begin(run);
  Expected<Edited> edited = text.starts_with(machineCodeHeading) ? editMachineCode(edit, recorder)
                                                                 : editIr(edit, recorder, limits);
  if (!edited)
    return edited;
  if (accept)
    if (Error error = accept(*edited))
      return error;
  recorder.end(run);
  return edited;
}

} // namespace irstep::record
