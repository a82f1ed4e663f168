#include "core/trace/copy.h"

#include "core/trace/decoder.h"
#include "core/trace/destination.h"
#include "core/trace/encoder.h"
#include "core/trace/file_writer.h"
#include "core/trace/format_generated.h"

namespace irstep::trace {

void saveCopy(const Trace& trace, const std::filesystem::path& path, const Command& command,
              std::span<const SourceFile> sources) {
  Destination destination(path, FileKind::Trace);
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
  destination.commit();
}

} // namespace irstep::trace
