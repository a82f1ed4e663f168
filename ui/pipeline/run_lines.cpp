#include "ui/pipeline/run_lines.h"

#include "core/trace/modules.h"
#include "ui/pipeline/lit_script.h"
#include "ui/pipeline/shell_words.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QSet>

namespace irstep::ui {
namespace {

/// What a program of a RUN line reads: the test, one of its parts, or else something other.
struct Text {
  std::optional<std::size_t> part;
  /// Names that other thing.
  QString other;
};

QStringList withoutWrappers(QStringList words) {
  static const QRegularExpression wrapper(R"(\A(not|--crash|env|\w+=.*)\z)");
  while (!words.isEmpty() && wrapper.match(words.first()).hasMatch())
    words.removeFirst();
  return words;
}

/// The code is the same without these. A release build of LLVM refuses the first two.
bool onlyReports(const QString& argument) {
  static const QRegularExpression flag(
      R"(\A--?(debug\z|debug-only=|(pass-remarks-output|split-dwarf-output|thin-link-bitcode-file|)"
      R"(info-output-file|time-trace-file|[\w-]+-(write-summary|export))=%t))");
  return flag.match(argument).hasMatch();
}

/// Why the word cannot be given to a tool as it stands; empty if it can.
QString whyUnknown(const QString& word) {
  static const QRegularExpression substitution(
      R"(%(?!S)(\{[^}]*\}|\(line[^)]*\)|[/:]?[a-zA-Z][\w-]*))");
  static const QRegularExpression shell(R"(\$[({]|`|\A\$[A-Z_]+\z)");
  if (word.contains(shell))
    return QObject::tr("it needs a shell for %1").arg(word);
  // That flag opens nothing: the name goes into the debug information.
  const QString name =
      flagName(word) == "split-dwarf-file" ? QString() : substitution.match(word).captured();
  if (name.isEmpty())
    return {};
  return name == "%t" || name == "%s" ? QObject::tr("%1 names a file that only lit has").arg(word)
                                      : QObject::tr("the test does not define %1").arg(name);
}

class Reader {
public:
  explicit Reader(const Source& test) : folder_(QFileInfo(test.path).path()) {
    std::size_t index = 0;
    for (const trace::ModuleText& part :
         trace::splitFileParts({test.bytes.begin(), test.bytes.end()}))
      parts_[QString::fromUtf8(part.fileName.data(), qsizetype(part.fileName.size()))] = index++;
  }

  void read(const ScriptLine& line) {
    const auto refuse = [&](const QString& reason) {
      result.unusable << QObject::tr("Line %1: %2").arg(line.number).arg(reason);
    };
    if (!line.problem.isEmpty())
      return refuse(line.problem);
    const auto stages = splitStages(line.text);
    if (!stages)
      return refuse(QObject::tr("it has a quote that is not closed"));
    bool isAccountedFor = stages->empty();
    Text piped;
    for (const Stage& stage : *stages) {
      const QStringList words = withoutWrappers(stage.words);
      const QString program = words.value(0);
      const Text input = inputOf(stage, words, piped);
      const bool copies = QStringList{"cat", "llvm-as", "llvm-dis"}.contains(program);
      piped = copies ? input : Text{.other = QObject::tr("the output of %1").arg(program)};
      const std::optional<Pipeline> pipeline = pipelineOfWords(words);
      isAccountedFor |= pipeline || program.endsWith("split-file");
      if (pipeline)
        if (const QString reason = add(*pipeline, input); !reason.isEmpty())
          refuse(reason);
    }
    if (isAccountedFor)
      return;
    const QString program = withoutWrappers(stages->front().words).value(0);
    const QString unknown = whyUnknown(program);
    refuse(unknown.isEmpty() ? QObject::tr("it runs %1, and neither opt nor llc").arg(program)
                             : unknown);
  }

  RunLines result;

private:
  [[nodiscard]] Text textAt(const QString& path) const {
    if (path == "%s")
      return {};
    // split-file writes below %t, which the test may have made its working folder.
    if (!path.startsWith("%S"))
      for (const QString& name : {path, path.section('/', 1), path.section('/', -1)})
        if (const auto part = parts_.constFind(name); part != parts_.cend())
          return {*part};
    return {.other = path};
  }

  [[nodiscard]] Text inputOf(const Stage& stage, const QStringList& words,
                             const Text& piped) const {
    QStringList files = withValuesJoined(words.mid(1));
    files.removeIf(
        [](const QString& word) { return word.startsWith('-') || word.startsWith('@'); });
    // Any of them may be the value of a flag that this LLVM lacks, or stand for flags.
    static const QRegularExpression file(R"(\A%[sStT](?!\w)|\.(ll|bc|mir)\z)");
    files.removeIf(
        [&](const QString& word) { return !word.contains(file) && !parts_.contains(word); });
    if (files.isEmpty() && !stage.standardInput.isEmpty())
      files << stage.standardInput;
    if (files.size() > 1)
      return {.other = QObject::tr("several files")};
    if (files.size() == 1)
      return textAt(files.first());
    return stage.piped ? piped : Text{.other = QObject::tr("no file")};
  }

  /// Gives the reason if the command cannot be used.
  QString add(Pipeline pipeline, const Text& input) {
    pipeline.arguments.removeIf([&](const QString& word) {
      return onlyReports(word) || (!word.startsWith('-') && textAt(word).part);
    });
    if (!input.other.isEmpty())
      return QObject::tr("%1 reads %2").arg(pipeline.tool, input.other);
    for (const QString& word : pipeline.arguments)
      if (QString reason = whyUnknown(word); !reason.isEmpty())
        return reason;
    pipeline.arguments.replaceInStrings("%S", folder_);
    const std::pair key(pipeline.text(), input.part.value_or(SIZE_MAX));
    if (!seen_.contains(key))
      result.usable.push_back({pipeline, input.part});
    seen_.insert(key);
    return {};
  }

  QString folder_;
  QHash<QString, std::size_t> parts_;
  QSet<std::pair<QString, std::size_t>> seen_;
};

} // namespace

RunLines runLinesOf(const Source& test) {
  if (!test.bytes.contains("RUN:"))
    return {};
  Reader reader(test);
  for (const ScriptLine& line : litScript(test.text()))
    reader.read(line);
  return reader.result;
}

} // namespace irstep::ui
