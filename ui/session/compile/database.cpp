#include "ui/session/compile/database.h"

#include "core/trace/vetting.h"
#include "ui/session/input/document.h"
#include "ui/session/pipeline/shell_words.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

namespace irstep::ui {
namespace {

QRegularExpression whole(const QString& pattern) {
  return QRegularExpression(QRegularExpression::anchoredPattern(pattern));
}

bool matches(const QRegularExpression& pattern, const QString& text) {
  return pattern.match(text).hasMatch();
}

bool takesNextWord(const QString& flag) {
  static const QRegularExpression pattern =
      whole("-([oxIDULlBFz]|M[FTQJ]|X[\\w-]+|i(nclude|nclude-pch|macros|system|quote|dirafter|"
            "sysroot|vfsoverlay)|target|arch|mllvm|meabi|mthread-model|dependency-file|"
            "-?serialize-diagnostics|-(output|sysroot|param|config|include))");
  return matches(pattern, flag);
}

/// Outputs, linking, the form of messages and debug information are ours to choose.
bool isBesideThePoint(const QString& flag) {
  static const QRegularExpression pattern = whole(
      "-([cSEv-]|o.*|-output.*|M.*|W[la],.*|Wp,-MM?D,[^,]*|Werror.*|pedantic-errors|[lL].*|"
      "X(linker|assembler)|g(?!cc|en|pu).*|pipe|shared|static|rdynamic|emit-llvm|-?save-.*|"
      "dependency-file|-?serialize-diagnostics.*|f(no-)?(color-diagnostics|"
      "diagnostics-|message-length|time-|stack-usage|test-coverage|dump-|deps-|"
      "fat-lto|save-optimization|optimization-record|use-ld|syntax-only|debug-|file-prefix).*)");
  return matches(pattern, flag);
}

/// `flag` and its value are joined by a space. The driver hands a value on as a word of its own,
/// where `@` would name a response file, and `-` start another flag.
bool isHarmless(const QString& flag) {
  static const QRegularExpression pattern = whole(
      R"(-([IDU] ?|(i(nclude|macros|system|quote|dirafter|sysroot)|-sysroot|-include)[ =]|)"
      R"(i(system|quote)|-(rocm|hip)-path=)[^-@ =].*|)"
      R"(-x ?(c|c\+\+|cl|clcpp|hip)|)"
      R"(-(target |-target=|-?std=|stdlib=|-offload-arch=)\w[\w.+:-]*|)"
      R"(-(O([0-3szg]|fast)?|w|W[\w+=-]*|pedantic|ansi|pthread|nostd(lib)?inc(\+\+)?|)"
      R"(nogpu(lib|inc)|cl-(?!ext)[\w-]+(=\w[\w.+]*)?)|)"
      R"(-m(?!llvm|lir|odule|eabi|thread-model|ultiply)[\w.-]+(=\w[\w.,+:-]*)?|)"
      R"(-f(no-)?(pic|pie|PIC|PIE|plt|common|exceptions|cxx-exceptions|rtti|wrapv|trapv|)"
      R"(builtin(-\w+)?|freestanding|hosted|(un)?signed-char|short-(enums|wchar)|char8_t|)"
      R"(strict-[\w-]+|(fast|finite|unsafe|trapping|rounding|associative|reciprocal)-math)"
      R"((-only|-optimizations)?|math-errno|signed-zeros|honor-(nans|infinities)|approx-func|)"
      R"(fp-(contract|model|exception-behavior)|denormal-fp-math|omit-frame-pointer|)"
      R"((function|data)-sections|visibility(-inlines-hidden)?|semantic-interposition|)"
      R"(stack-(protector(-strong|-all)?|clash-protection)|cf-protection|inline(-functions)?|)"
      R"((asynchronous-)?unwind-tables|unroll-loops|(slp-|tree-)?vectorize|jump-tables|)"
      R"(delete-null-pointer-checks|threadsafe-statics|sized-deallocation|permissive|)"
      R"(coroutines|(ms|gnu)-extensions|gnu89-inline|openmp(-simd)?|gpu-rdc|sanitize|)"
      R"(lto|veclib|tree-slp-vectorize|loop-interchange|align-(functions|loops)|addrsig|)"
      R"(merge-all-constants|unique-section-names|zero-initialized-in-bss|tls-model|)"
      R"(inline-hint-functions|gpu-(flush-denormals-to-zero|approx-transcendentals)|)"
      R"(optimize-sibling-calls|trivial-auto-var-init|(template|constexpr)-(depth|steps)))"
      R"((=\w[\w,+-]*)?)");
  static const QRegularExpression forLlvm = whole("-mllvm[ =](.*)");
  if (const QRegularExpressionMatch match = forLlvm.match(flag); match.hasMatch())
    return trace::vet(std::array{match.captured(1).toStdString()}).withheld.empty();
  return matches(pattern, flag) && !flag.contains(QChar::Null);
}

bool isSameFile(const QString& directory, const QString& name, const QString& file) {
  // The names are compared first, as a database has too many entries to look each up on disk.
  return name.endsWith(QFileInfo(file).fileName()) &&
         QFileInfo(QDir(directory).filePath(name)) == QFileInfo(file);
}

/// What the name of the compiler implies.
QStringList flagsOfCompiler(const QString& path) {
  static const QRegularExpression cross = whole(R"((\w+(?:-\w+){2,3})-(?:gcc|g\+\+)(?:-[\d.]+)?)");
  const QString name = QFileInfo(path).fileName();
  QStringList flags;
  if (const QString triple = cross.match(name).captured(1); !triple.isEmpty())
    flags << "--target=" + triple;
  if (name.startsWith("hipcc"))
    flags << "-xhip";
  return flags;
}

QStringList wordsOf(const QJsonObject& entry) {
  if (entry["arguments"].isArray())
    return entry["arguments"].toVariant().toStringList();
  // Of `cd build && cc …`, the compiler's is the longest stage.
  QStringList longest;
  for (const Stage& stage : splitStages(entry["command"].toString()).value_or(std::vector<Stage>{}))
    if (stage.words.size() > longest.size())
      longest = stage.words;
  return longest;
}

} // namespace

ClangFlags flagsOfCommand(const QStringList& words, const QString& directory, const QString& file) {
  ClangFlags result{.directory = directory};
  QStringList safe;
  qsizetype index = 0;
  // The compiler may have launchers, such as ccache, ahead of it.
  for (; index < words.size() && !words[index].startsWith('-') && !words[index].startsWith('@');
       ++index)
    safe << flagsOfCompiler(words[index]);
  while (index < words.size()) {
    const qsizetype length = takesNextWord(words[index]) ? 2 : 1;
    QStringList flag = words.mid(std::exchange(index, index + length), length);
    // A flag of LLVM and its value are judged together.
    if (flag.size() == 2 && flag[0] == "-mllvm" && !flag[1].contains('=') &&
        words.value(index) == "-mllvm" && !words.value(index + 1, "-").startsWith('-'))
      flag[1] += '=' + words[std::exchange(index, index + 2) + 1];
    if (isBesideThePoint(flag.first()) || isSameFile(directory, flag.first(), file))
      continue;
    (flag.size() == length && isHarmless(flag.join(' ')) ? safe : result.withheld) << flag;
  }
  result.text = joinWords(safe);
  return result;
}

std::optional<ClangFlags> readDatabase(const QString& database, const QString& file) {
  const auto refuse = [&](const QString& cause) {
    throw trace::Error(QObject::tr("Cannot read %1: %2.").arg(database, cause).toStdString());
  };
  if (QFileInfo(database).size() > maxDatabaseMegabytes << 20)
    refuse(QObject::tr("it is larger than the limit of %1 MB").arg(maxDatabaseMegabytes));
  QJsonParseError error;
  const QJsonDocument json = QJsonDocument::fromJson(readSource(database).bytes, &error);
  if (!json.isArray())
    refuse(json.isNull() ? QObject::tr("it is not JSON (%1)").arg(error.errorString())
                         : QObject::tr("it is not a list of commands"));
  for (const QJsonValue entry : json.array()) {
    const QString directory = QFileInfo(database).dir().filePath(entry["directory"].toString());
    if (!isSameFile(directory, entry["file"].toString(), file))
      continue;
    const QStringList words = wordsOf(entry.toObject());
    if (words.isEmpty())
      refuse(QObject::tr("its entry for this file has no command that can be read"));
    ClangFlags flags = flagsOfCommand(words, QDir::cleanPath(directory), file);
    flags.database = database;
    return flags;
  }
  return std::nullopt;
}

QStringList databasesNear(const QString& file) {
  QStringList paths;
  for (QDir folder = QFileInfo(file).absoluteDir();;) {
    for (const QString& inner : QStringList{"."} + folder.entryList({"build*"}, QDir::Dirs))
      if (const QString path = folder.filePath(inner + "/compile_commands.json");
          QFileInfo(path).isFile())
        paths << QDir::cleanPath(path);
    if (folder.isRoot() || !folder.cdUp())
      return paths;
  }
}

} // namespace irstep::ui
