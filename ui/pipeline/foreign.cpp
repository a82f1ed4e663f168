#include "ui/pipeline/foreign.h"

#include "core/trace/vetting.h"
#include "ui/pipeline/shell_words.h"

#include <QRegularExpression>

namespace irstep::ui {
namespace {

QStringList listOf(const std::vector<std::string>& words) {
  QStringList list;
  for (const std::string& word : words)
    list << QString::fromStdString(word);
  return list;
}

QStringList joinedRunLines(const QString& text) {
  static const QRegularExpression run(R"(^[ \t]*(?:;|#|//)+[ \t]*RUN:(.*)$)",
                                      QRegularExpression::MultilineOption);
  QStringList lines;
  QString pending;
  for (const QRegularExpressionMatch& match : run.globalMatch(text)) {
    pending += match.captured(1).trimmed();
    if (pending.endsWith('\\'))
      pending.back() = ' ';
    else
      lines << std::exchange(pending, {});
  }
  return lines;
}

QStringList withoutWrappers(QStringList words) {
  static const QRegularExpression wrapper(R"(\A(not|--crash|env|\w+=.*)\z)");
  while (!words.isEmpty() && wrapper.match(words.first()).hasMatch())
    words.removeFirst();
  return words;
}

std::optional<Pipeline> pipelineOfRun(const QStringList& words, const QString& folder) {
  std::optional<Pipeline> pipeline = pipelineOfWords(words);
  if (!pipeline)
    return std::nullopt;
  // These only print, and a release build of LLVM refuses them.
  pipeline->takeValues("debug");
  pipeline->takeValues("debug-only");
  pipeline->arguments.replaceInStrings("%S", folder).replaceInStrings("%p", folder);
  // What is left of lit's substitutions names files that only lit has.
  static const QRegularExpression substitution("%[a-zA-Z{]");
  for (qsizetype index = pipeline->arguments.size(); index-- > 0;) {
    if (!pipeline->arguments[index].contains(substitution))
      continue;
    const bool isValue = index > 0 && !pipeline->arguments[index].startsWith('-') &&
                         !pipeline->arguments[index - 1].contains('=');
    pipeline->arguments.removeAt(index);
    if (isValue)
      pipeline->arguments.removeAt(--index);
  }
  return pipeline;
}

} // namespace

VettedPipeline vet(const Pipeline& pipeline) {
  std::vector<std::string> words;
  for (const QString& word : pipeline.arguments)
    words.push_back(word.toStdString());
  const trace::VettedArguments vetted = trace::vet(words);
  return {{.tool = pipeline.tool, .arguments = listOf(vetted.safe)}, listOf(vetted.withheld)};
}

std::vector<Pipeline> runLines(const QString& text, const QString& folder) {
  std::vector<Pipeline> pipelines;
  for (const QString& line : joinedRunLines(text)) {
    bool pipeHoldsText = false;
    for (const Stage& stage : splitStages(line).value_or(std::vector<Stage>{})) {
      const QStringList words = withoutWrappers(stage.words);
      const bool readsText =
          words.contains("%s") || stage.standardInput == "%s" || (stage.piped && pipeHoldsText);
      pipeHoldsText =
          readsText && QStringList{"cat", "llvm-as", "llvm-dis"}.contains(words.value(0));
      const std::optional<Pipeline> pipeline = pipelineOfRun(words, folder);
      if (readsText && pipeline && std::ranges::find(pipelines, *pipeline) == pipelines.end())
        pipelines.push_back(*pipeline);
    }
  }
  return pipelines;
}

} // namespace irstep::ui
