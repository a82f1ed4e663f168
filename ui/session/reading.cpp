#include "ui/session/reading.h"

#include "ui/compile/dialect.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace irstep::ui {
namespace {

std::string_view textOf(const Source& source) {
  return {source.bytes.begin(), source.bytes.end()};
}

/// The one that the recorder's last words advise.
QString advisedFlag(const trace::Ending& ending) {
  static const QRegularExpression advice(
      R"(\nirstep-cli: note: .* add (-allow-incomplete-ir|-data-layout=[\w:-]+)\n\z)");
  return advice.match(toQString(ending.log)).captured(1);
}

} // namespace

QString titleOf(const trace::ModuleText& module) {
  const QString title = toQString(module.fileName.empty() ? module.function : module.fileName);
  return title.isEmpty() ? QObject::tr("No function") : title;
}

std::vector<trace::ModuleText> Reading::modules() const {
  if (!module_)
    return {};
  return trace::modulesIn(textOf(document_->source()));
}

Source Reading::input() const {
  const std::vector<trace::ModuleText> all = modules();
  if (all.empty())
    return document_->source();
  const std::size_t index = std::min(*module_, all.size() - 1);
  const trace::ModuleText& module = all[index];
  // Its name and lack of a path keep a trace's input from being saved as the whole file.
  return {.name = QFileInfo(document_->source().name).completeBaseName() + '-' +
                  QString::number(index + 1) + (module.fileName.ends_with(".mir") ? ".mir" : ".ll"),
          .bytes = QByteArray(module.firstLine - 1, '\n').append(QByteArrayView(module.text))};
}

std::optional<Pipeline> Reading::begin(bool wantsRunLine) {
  *this = Reading(*document_);
  if (isSourceCode(document_->source()))
    return std::nullopt;
  const RunLines lines = wantsRunLine ? runLinesOf(document_->source()) : RunLines();
  if (!lines.usable.empty()) {
    module_ = lines.usable.front().part;
    return lines.usable.front().pipeline;
  }
  if (!trace::splitFileParts(textOf(document_->source())).empty())
    module_ = 0;
  if (!lines.unusable.isEmpty())
    tell(QObject::tr("No RUN line of this test can be used, so the command is not the test’s"),
         lines.unusable.mid(0, 2).join('\n') +
             (lines.unusable.size() > 2 ? '\n' + QObject::tr("The command’s arrow lists them all.")
                                        : QString()));
  return std::nullopt;
}

void Reading::follow(const RunLine& line) {
  if (!trace::splitFileParts(textOf(document_->source())).empty())
    module_ = line.part;
}

std::optional<QStringList> Reading::recover(const trace::Ending& ending, const Pipeline& pipeline) {
  // What an edit has broken is a slip, to be shown.
  const bool isEdited = document_->isModified();
  if (const QString flag = advisedFlag(ending); !flag.isEmpty()) {
    const QString name = flagName(flag);
    if (pipeline.value(name) || (isEdited && !neededFlags_.contains(name)))
      return std::nullopt;
    if (!neededFlags_.contains(name))
      tell(QObject::tr("Added -%1 to the command").arg(name),
           QObject::tr("Without it, LLVM refuses the input: %1.").arg(toQString(ending.error)));
    neededFlags_ << name;
    return QStringList{flag};
  }
  if (module_ || isEdited || ending.line == 0 ||
      document_->source().format() != trace::InputFormat::Ir)
    return std::nullopt;
  const std::vector<trace::ModuleText> all = trace::modulesIn(textOf(document_->source()));
  if (!trace::liesOutsideFirst(all, ending.line))
    return std::nullopt;
  module_ = 0;
  if (all.size() == 1)
    tell(QObject::tr("The module stands among other text"),
         QObject::tr("Only lines %1 to %2 are run.").arg(all[0].firstLine).arg(all[0].lastLine));
  else
    tell(QObject::tr("This file holds %1 modules").arg(all.size()),
         QObject::tr("One is run at a time. Choose it with the button before the command."));
  return QStringList();
}

void Reading::tell(const QString& text, const QString& detail) {
  if (notice_.text.isEmpty())
    notice_ = {text, detail, false};
  else
    notice_.detail += '\n' + text + ". " + detail;
}

} // namespace irstep::ui
