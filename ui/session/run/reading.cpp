#include "ui/session/run/reading.h"

#include "ui/session/input/dialect.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QSet>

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

/// An excerpt with the comdats that it names, and without the debug records that its missing
/// metadata makes unreadable. LLVM's parser does neither. Lines keep their numbers.
QByteArray completed(const QByteArray& bytes) {
  static const QString name = R"(("[^"\n]*"|[-\w$.]+))";
  constexpr auto byLine = QRegularExpression::MultilineOption;
  static const QRegularExpression use(R"(^[ \t]*(?:define [^@\n]*)?@)" + name +
                                          R"([^\n]* comdat\b(?:\(\$)" + name + R"(\))?)",
                                      byLine);
  static const QRegularExpression definition(R"(^[ \t]*\$)" + name + " = comdat", byLine);
  static const QRegularExpression record(R"(^[ \t]*#dbg_\w+\([^\n]*)", byLine);
  QString text = QString::fromLatin1(bytes);
  if (!text.contains("!DILocation("))
    text.remove(record);
  QSet<QString> known;
  for (const QRegularExpressionMatch& match : definition.globalMatch(text))
    known << match.captured(1);
  QString comdats;
  for (const QRegularExpressionMatch& match : use.globalMatch(text))
    if (const QString comdat = match.captured(match.lastCapturedIndex()); !known.contains(comdat)) {
      known << comdat;
      comdats += "\n$" + comdat + " = comdat any\n";
    }
  return (text + comdats).toLatin1();
}

} // namespace

QString titleOf(const text::ModuleText& module) {
  const QString title = toQString(module.fileName.empty() ? module.function : module.fileName);
  return title.isEmpty() ? QObject::tr("No function") : title;
}

std::vector<text::ModuleText> Reading::modules() const {
  if (!module_)
    return {};
  return text::modulesIn(textOf(document_->source()));
}

Source Reading::input() const {
  Source source = document_->source();
  const QString stem = QFileInfo(source.name).completeBaseName();
  // Another name and the lack of a path keep a trace's input from being saved as the whole file.
  if (const std::vector<text::ModuleText> all = modules(); !all.empty()) {
    const std::size_t index = std::min(*module_, all.size() - 1);
    const text::ModuleText& module = all[index];
    source = {.name = stem + '-' + QString::number(index + 1) +
                      (module.fileName.ends_with(".mir") ? ".mir" : ".ll"),
              .bytes = QByteArray(module.firstLine - 1, '\n').append(QByteArrayView(module.text))};
  }
  if (completes_)
    return {.name = stem + "-completed.ll", .bytes = completed(source.bytes)};
  return source;
}

std::optional<Pipeline> Reading::begin(bool wantsRunLine) {
  *this = Reading(*document_);
  bytes_ = document_->source().bytes;
  isAsOpened_ = true;
  if (isSourceCode(document_->source()))
    return std::nullopt;
  const RunLines lines = wantsRunLine ? runLinesOf(document_->source()) : RunLines();
  tellOf(lines);
  if (!lines.usable.empty()) {
    module_ = lines.usable.front().part;
    return lines.usable.front().pipeline;
  }
  if (!text::splitFileParts(textOf(document_->source())).empty())
    module_ = 0;
  return std::nullopt;
}

QStringList Reading::renew() {
  const Source& source = document_->source();
  if (std::exchange(bytes_, source.bytes) == source.bytes)
    return {};
  isChosen_ = isChosen_ && modules().size() > 1;
  if (!isChosen_ && text::splitFileParts(textOf(source)).empty())
    module_.reset();
  completes_ = isAsOpened_ = false;
  notice_ = {};
  if (tellsOfRunLines_)
    tellOf(runLinesOf(source));
  return std::exchange(addedFlags_, {});
}

void Reading::choose(std::size_t module) {
  module_ = module;
  isChosen_ = true;
  completes_ = false;
}

void Reading::dropNotice() {
  notice_ = {};
  tellsOfRunLines_ = false;
}

void Reading::follow(const RunLine& line) {
  if (!text::splitFileParts(textOf(document_->source())).empty())
    module_ = line.part;
}

std::optional<QStringList> Reading::recover(const trace::Ending& ending, const Pipeline& pipeline) {
  const QString error = toQString(ending.error);
  const Source source = input();
  const bool isExcerpt =
      text::isExcerpt(textOf(source)) && text::splitFileParts(textOf(document_->source())).empty();
  if (const QString flag = advisedFlag(ending); !flag.isEmpty()) {
    const QString name = flagName(flag);
    const bool fits = name == "data-layout" || isExcerpt;
    if (fits && !pipeline.value(name) && mayHelp(name)) {
      if (!addedFlags_.contains(flag)) {
        tell(QObject::tr("Added -%1 to the command").arg(name),
             QObject::tr("Without it, LLVM refuses the input: %1.").arg(error));
        addedFlags_ << flag;
      }
      return QStringList{flag};
    }
  }
  if (ending.line == 0 || document_->source().format() != trace::InputFormat::Ir)
    return std::nullopt;
  if (const auto all = text::modulesIn(textOf(document_->source())); !module_) {
    if (all.size() > 1) {
      module_ = 0;
      tell(QObject::tr("This file holds %1 modules").arg(all.size()),
           QObject::tr("One is run at a time. Choose it with the button before the command."));
      return QStringList();
    }
    if (text::liesOutsideFirst(all, ending.line) && mayHelp("module")) {
      module_ = 0;
      tell(QObject::tr("The module stands among other text"),
           QObject::tr("Only lines %1 to %2 are run.").arg(all[0].firstLine).arg(all[0].lastLine));
      return QStringList();
    }
  }
  if (completes_ || !(error.contains("undefined comdat") || error.contains("undefined metadata")) ||
      !isExcerpt || completed(source.bytes) == source.bytes || !mayHelp("completion"))
    return std::nullopt;
  completes_ = true;
  tell(QObject::tr("The text is part of a module"),
       QObject::tr("Missing comdats are taken as “any”, and debug records without their metadata "
                   "are left out."));
  return QStringList();
}

bool Reading::mayHelp(const QString& help) {
  if ((isAsOpened_ || !document_->isModified()) && !helps_.contains(help))
    helps_ << help;
  return helps_.contains(help);
}

void Reading::tellOf(const RunLines& lines) {
  if (!lines.restOfFirst.isEmpty())
    tell(QObject::tr("Only the start of the test’s RUN line is run"), lines.restOfFirst);
  else if (lines.usable.empty() && !lines.unusable.isEmpty())
    tell(QObject::tr("No RUN line of this test can be used, so the command is not the test’s"),
         lines.unusable.mid(0, 2).join('\n') +
             (lines.unusable.size() > 2 ? '\n' + QObject::tr("The command’s arrow lists them all.")
                                        : QString()));
  tellsOfRunLines_ = !notice_.text.isEmpty();
}

void Reading::tell(const QString& text, const QString& detail) {
  if (notice_.text.isEmpty())
    notice_ = {text, detail, false};
  else
    notice_.detail += '\n' + text + ". " + detail;
}

} // namespace irstep::ui
