#include "ui/pipeline/foreign.h"

#include "ui/pipeline/shell_words.h"

#include <QRegularExpression>

namespace irstep::ui {
namespace {

/// Passes that write graphs or coverage notes, or start a viewer.
bool namesPassWithEffects(const QString& passes) {
  static const QRegularExpression effects(R"(\b(dot|view|show|export|dump|gcov)\b)");
  return effects.match(passes).hasMatch();
}

bool hasEffects(const QString& argument) {
  static const QRegularExpression flags(
      R"(\A(load|load-pass-plugin|o|replace|bank-rules|exec-on-ir-change|print-changed)\z|)"
      R"(\b(plugin|files?|filename|path|dir|directory|output|dotcfg|summary|summaries|channel|)"
      R"(assembler|save|trace)\b)");
  static const QRegularExpression passLists(R"(\A(p|passes.*|run-pass|insert)\z)");
  const QString name = flagName(argument);
  const QString value = argument.section('=', 1);
  if (passLists.match(name).hasMatch())
    return namesPassWithEffects(value);
  return flags.match(name).hasMatch() || namesPassWithEffects(name) || value.contains('/');
}

/// A word that is no flag is a response file or some flag's value, so it may be a file or passes.
bool looksHarmless(const QString& word) {
  static const QRegularExpression plain(R"(\A[\w,+-]*\z)");
  return plain.match(word).hasMatch() && !namesPassWithEffects(word);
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
  VettedPipeline result{.safe = {.tool = pipeline.tool}};
  const QStringList& words = pipeline.arguments;
  for (qsizetype index = 0; index < words.size(); ++index) {
    QStringList group{words[index]};
    const bool isFlag = words[index].startsWith('-');
    bool safe = isFlag && !hasEffects(words[index]);
    if (isFlag && !words[index].contains('=') && index + 1 < words.size() &&
        !words[index + 1].startsWith('-') && !words[index + 1].startsWith('@')) {
      group << words[++index];
      safe = safe && looksHarmless(group.last());
    }
    (safe ? result.safe.arguments : result.withheld) << group;
  }
  return result;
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
