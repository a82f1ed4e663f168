#include "ui/session/pipeline/presets.h"

#include "core/text/pair_pass.h"
#include "ui/base/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QSet>

namespace irstep::ui {

namespace {

/// Whether IR defines @src and @tgt, or two such functions whose names end alike.
bool definesPair(const QString& text) {
  static const QRegularExpression definition(R"(^\s*define [^@\n]*@(src|tgt)([-\w.$]*)\()",
                                             QRegularExpression::MultilineOption);
  QSet<QString> sources;
  QSet<QString> targets;
  for (const QRegularExpressionMatch& match : definition.globalMatch(text))
    (match.captured(1) == "src" ? sources : targets).insert(match.captured(2));
  return sources.intersects(targets);
}

} // namespace

std::vector<Preset> presetsFor(trace::InputFormat format) {
  const QJsonObject lists = jsonResource(":/presets/presets.json").object();
  const QJsonArray rows = lists[format == trace::InputFormat::Mir ? "mir" : "ir"].toArray();
  std::vector<Preset> presets;
  for (const QJsonValue row : rows)
    presets.push_back(
        {row["title"].toString(), parsePipeline(row["command"].toString()).pipeline.value()});
  return presets;
}

Pipeline applyPreset(Pipeline preset, const Pipeline& current) {
  if (!preset.value("mtriple"))
    for (const char* flag : {"mtriple", "march", "mcpu", "mattr"})
      preset.setValue(flag, current.value(flag).value_or(QString()));
  return preset;
}

Pipeline defaultPipeline(trace::InputFormat format, const QString& text) {
  if (format != trace::InputFormat::Mir)
    return {"opt", {definesPair(text) ? "-passes=" + toQString(pairPass) : "-O2"}};
  // MIR does not say at which pass it was printed, so no pipeline is safe to resume. Nor need it
  // name its target, without which it does not parse; the registers give the commonest away.
  Pipeline pipeline{"llc", {"-run-pass=none"}};
  static const std::pair<QRegularExpression, QString> registers[] = {
      {QRegularExpression(R"([$:][sv]gpr|:sreg_)"), "amdgcn"},
      {QRegularExpression(R"(\$(nzcv|[wx]zr)\b|RET_ReallyLR)"), "aarch64"},
      {QRegularExpression(R"(\$(eflags|[er](ax|di))\b)"), "x86_64"}};
  if (tripleOfText(text).isEmpty())
    for (const auto& [pattern, triple] : registers)
      if (text.contains(pattern))
        pipeline.setValue("mtriple", triple);
  return pipeline;
}

QString tripleOfText(const QString& text) {
  static const QRegularExpression triple(R"re(^\s*target triple\s*=\s*"([^"]*)")re",
                                         QRegularExpression::MultilineOption);
  return triple.match(text).captured(1);
}

} // namespace irstep::ui
