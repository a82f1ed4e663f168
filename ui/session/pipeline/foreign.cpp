#include "ui/session/pipeline/foreign.h"

#include "core/trace/vetting.h"

namespace irstep::ui {
namespace {

QStringList listOf(const std::vector<std::string>& words) {
  QStringList list;
  for (const std::string& word : words)
    list << QString::fromStdString(word);
  return list;
}

} // namespace

VettedPipeline vet(const Pipeline& pipeline) {
  std::vector<std::string> words;
  for (const QString& word : pipeline.arguments)
    words.push_back(word.toStdString());
  const trace::VettedArguments vetted = trace::vet(words);
  return {{.tool = pipeline.tool, .arguments = listOf(vetted.safe)}, listOf(vetted.withheld)};
}

} // namespace irstep::ui
