#include "core/trace/copy.h"

#include "core/trace/decoder.h"
#include "core/trace/destination.h"
#include "core/trace/encoder.h"
#include "core/trace/file_writer.h"
#include "core/trace/format_generated.h"

namespace irstep::trace {

void saveCopy(const Trace& trace, const std::filesystem::path& path, const Command& command,
              std::span<const SourceFile> sources, std::span<const std::filesystem::path> inputs) {
  Destination destination(path, FileKind::Trace, inputs);
  {
    FileWriter writer(destination.path());
    writeCommand(writer, command);
    // The reader has verified each record.
    for (const auto& frame : Decoder::framesOf(trace))
      for (std::string_view rest = *frame; !rest.empty();) {
        const auto* start = reinterpret_cast<const std::uint8_t*>(rest.data());
        const std::size_t size =
            sizeof(flatbuffers::uoffset_t) + flatbuffers::GetPrefixedSize(start);
        const format::Record& record = *format::GetSizePrefixedRecord(start);
        if (!record.body_as_Start() && !record.body_as_SourceFile())
          writer.write(rest.substr(0, size));
        rest.remove_prefix(size);
      }
    for (const SourceFile& file : sources)
      writeSourceFile(writer, file);
    writer.flush();
  }
  if (!destination.tryCommit())
    throw Error("cannot write '" + path.string() +
                "': that trace has steps, and this run has none");
}

bool embedsSource(const Trace& trace) {
  // Both an input in text and the stored definitions spell the field so.
  constexpr std::string_view field = ", source: \"";
  for (const auto& frame : Decoder::framesOf(trace))
    for (std::size_t at = 0; (at = frame->find(field, at)) != std::string::npos; ++at)
      if ((*frame)[at + field.size()] != '"')
        return true;
  return false;
}

} // namespace irstep::trace
