#include "ui/compile/clang.h"

#include "ui/pipeline/shell_words.h"

#include <QDeadlineTimer>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QTemporaryDir>

namespace irstep::ui {
namespace {

constexpr std::chrono::minutes timeLimit{5};
constexpr const char* defaultGpu = "gfx1100";

/// They follow the user's flags, and so hold. The source is embedded for the sake of unsaved text.
const QStringList irFlags =
    QString("-S -emit-llvm -Xclang -disable-llvm-passes -Xclang -disable-O0-optnone "
            "-fno-discard-value-names -gdwarf-5 -gembed-source -gline-tables-only "
            "-fno-color-diagnostics -fno-crash-diagnostics -Wno-unknown-warning-option")
        .split(' ');

[[noreturn]] void fail(const QString& sentence) {
  throw trace::Error(sentence.toStdString());
}

std::optional<QStringList> wordsOf(const ClangFlags& flags) {
  const auto stages = splitStages(flags.text);
  if (!stages || stages->size() > 1)
    return std::nullopt;
  QStringList words;
  for (const QString& word : stages->empty() ? QStringList() : stages->front().words)
    if (words.endsWith("-x"))
      words.last() += word;
    else if (words.endsWith("-target"))
      words.last() = "--target=" + word;
    else
      words << word;
  return words;
}

QString lastValue(const QStringList& words, const QString& start) {
  QString value;
  for (const QString& word : words)
    if (word.startsWith(start))
      value = word.mid(start.size());
  return value;
}

bool hasHipHeaders(const QStringList& words) {
  const QStringList roots{lastValue(words, "--hip-path="), lastValue(words, "--rocm-path="),
                          qEnvironmentVariable("ROCM_PATH"), "/opt/rocm", "/usr"};
  return std::ranges::any_of(roots, [](const QString& root) {
    return !root.isEmpty() && QFileInfo::exists(root + "/include/hip/hip_runtime.h");
  });
}

/// One run of clang, with a folder for the files that it needs.
class Invocation {
public:
  Invocation(const Source& source, const ClangFlags& flags, const Pipeline& pipeline) {
    const std::optional<QStringList> words = wordsOf(flags);
    if (!words)
      fail(QObject::tr("The flags have a quote that is not closed, or a sign of the shell."));
    if (!folder_.isValid())
      fail(QObject::tr("Cannot make a temporary folder: %1.").arg(folder_.errorString()));
    // Without a level, clang would mark every function as not to be inlined.
    arguments_ = QStringList{"-x" + dialectOfName(source.name), "-O2"} + *words;
    addTarget(pipeline);
    arguments_ << irFlags << "-o" << folder_.filePath("ir");
    addInput(source, flags.directory);
  }

  Compiled run(const QString& clang, const std::stop_token& stop) const;

private:
  QString write(const QString& name, const QByteArray& bytes) const {
    const QString path = folder_.filePath(name);
    QDir().mkpath(QFileInfo(path).path());
    writeFile(path, bytes);
    return path;
  }
  void addTarget(const Pipeline& pipeline);
  void addHip(const QString& cpu);
  void addInput(const Source& source, const QString& directory);

  QTemporaryDir folder_{QDir::temp().filePath("irstep-XXXXXX")};
  QStringList arguments_;
  QString directory_;
  QString file_;
  QString gpu_;
};

void Invocation::addHip(const QString& cpu) {
  const QString named = lastValue(arguments_, "--offload-arch=");
  gpu_ = cpu.startsWith("gfx") ? cpu : named.isEmpty() ? defaultGpu : named;
  // Each GPU would give a module of its own.
  arguments_.removeIf([](const QString& word) { return word.startsWith("--offload-arch="); });
  arguments_ << "--offload-device-only" << "--offload-arch=" + gpu_ << "-nogpulib"
             << "-fuse-cuid=none";
  if (hasHipHeaders(arguments_))
    return;
  const QString header =
      write("include/hip/hip_runtime.h", readSource(":/compile/hip_runtime.h").bytes);
  arguments_ << "-nogpuinc" << "-isystem" << folder_.filePath("include") << "-include" << header;
}

/// The IR names its CPU in each function, which `llc -mcpu` does not override.
void Invocation::addTarget(const Pipeline& pipeline) {
  const QString dialect = lastValue(arguments_, "-x");
  const QString cpu = pipeline.value("mcpu").value_or(QString());
  if (dialect == "hip")
    return addHip(cpu);
  const bool isOpenCl = dialect.startsWith("cl");
  QString triple = pipeline.value("mtriple").value_or(pipeline.value("march").value_or(QString()));
  triple.replace("x86-64", "x86_64");
  if (triple.isEmpty())
    triple = lastValue(arguments_, "--target=");
  if (triple.isEmpty() && (isOpenCl || cpu.startsWith("gfx")))
    triple = "amdgcn-amd-amdhsa";
  if (!triple.isEmpty() && triple != lastValue(arguments_, "--target="))
    arguments_ << "--target=" + triple;
  if (dialect == "cl" && lastValue(arguments_, "-cl-std=").isEmpty())
    arguments_ << "-cl-std=CL2.0";
  if (!triple.startsWith("amdgcn")) {
    if (cpu == "native")
      arguments_ << "-march=native";
    else if (!cpu.isEmpty() && cpu != "generic")
      arguments_ << "-Xclang" << "-target-cpu" << "-Xclang" << cpu;
    return;
  }
  const QString named = lastValue(arguments_, "-mcpu=");
  gpu_ = !cpu.isEmpty() ? cpu : named.isEmpty() ? defaultGpu : named;
  arguments_ << "-mcpu=" + gpu_ << "-nogpulib";
  if (isOpenCl)
    arguments_ << "-include" << write("include/opencl.h", readSource(":/compile/opencl.h").bytes);
}

void Invocation::addInput(const Source& source, const QString& directory) {
  QByteArray text = source.bytes;
  text.replace("\r\n", "\n");
  // clang takes a name that starts with @ for a response file, wherever the file is.
  const QString name = source.name.startsWith('@') ? '_' + source.name : source.name;
  const QString copy = write("source/" + name, text);
  const QString home = QFileInfo(source.path).path();
  const bool isInPlace = name == source.name && QFileInfo(source.path).isFile();
  if (isInPlace) {
    // clang reads our text under the file's own path, so its includes are found as ever.
    const QJsonObject entry{{"type", "file"}, {"name", source.path}, {"external-contents", copy}};
    const QJsonObject overlay{
        {"version", 0}, {"use-external-names", false}, {"roots", QJsonArray{entry}}};
    arguments_ << "-ivfsoverlay" << write("overlay", QJsonDocument(overlay).toJson());
  } else {
    arguments_ << "-fdebug-compilation-dir=.";
    if (!source.path.isEmpty())
      arguments_ << "-iquote" << home;
  }
  const QFileInfo file(isInPlace ? source.path : copy);
  directory_ = QFileInfo(directory).isDir() ? directory : file.path();
  file_ = directory_ == file.path() && !name.startsWith('-') ? name : file.filePath();
  arguments_ << file_;
}

Compiled Invocation::run(const QString& clang, const std::stop_token& stop) const {
  QProcess process;
  process.setWorkingDirectory(directory_);
  process.setStandardInputFile(QProcess::nullDevice());
  process.setProcessChannelMode(QProcess::MergedChannels);
  process.start(clang, arguments_);
  if (!process.waitForStarted())
    fail(QObject::tr("Cannot start %1: %2.").arg(clang, process.errorString()));
  const QDeadlineTimer deadline(timeLimit);
  while (process.state() != QProcess::NotRunning && !process.waitForFinished(50))
    if (stop.stop_requested() || deadline.hasExpired())
      process.kill();

  const QString output = QString::fromUtf8(process.readAll());
  Compiled result{.gpu = gpu_};
  if (!output.isEmpty())
    result.log = joinWords(QStringList{clang} + arguments_) + '\n' + output;
  if (process.exitStatus() == QProcess::CrashExit)
    result.error = {deadline.hasExpired()
                        ? QObject::tr("clang took more than %1 minutes.").arg(timeLimit.count())
                        : QObject::tr("clang crashed.")};
  else if (process.exitCode() != 0)
    result.error = firstError(output, file_).value_or(CompileError{output.section('\n', 0, 0)});
  else if (!QFileInfo::exists(folder_.filePath("ir")))
    result.error = {QObject::tr("With these flags, clang writes no IR.")};
  else
    result.ir = readSource(folder_.filePath("ir")).bytes;
  return result;
}

} // namespace

QString findClang() {
  const QString own = QStandardPaths::findExecutable("clang", {IRSTEP_LLVM_BIN});
  return own.isEmpty() ? QStandardPaths::findExecutable("clang-22") : own;
}

Compiled compileToIr(const QString& clang, const Source& source, const ClangFlags& flags,
                     const Pipeline& pipeline, const std::stop_token& stop) {
  try {
    if (clang.isEmpty())
      fail(QObject::tr("Source files need clang-22, which is not installed, or not on the path."));
    return Invocation(source, flags, pipeline).run(clang, stop);
  } catch (const trace::Error& error) {
    return {.error = CompileError{error.what()}};
  }
}

QStringList targetFlagsOf(const ClangFlags& flags) {
  static const QRegularExpression target("\\A-(-target|-offload-arch|mcpu|march)=");
  return wordsOf(flags).value_or(QStringList()).filter(target);
}

std::optional<CompileError> firstError(const QString& output, const QString& file) {
  static const QRegularExpression placed(R"(\A(\S.*?):(\d+):(\d+): (?:fatal )?error: (.*))");
  static const QRegularExpression included(R"(\AIn file included from (.*):(\d+):\z)");
  static const QRegularExpression unplaced(R"(\A(?:[\w+-]+: )?(?:fatal )?error: (.*))");
  // clang leaves out a chain of includes that it has just given.
  int lastInclude = 0;
  for (const QString& line : output.split('\n')) {
    if (const auto match = included.match(line); match.hasMatch()) {
      if (match.captured(1) == file)
        lastInclude = match.captured(2).toInt();
      else if (match.captured(1) == "<built-in>")
        lastInclude = 0;
    } else if (const auto error = placed.match(line); error.hasMatch()) {
      if (error.captured(1) == file)
        return CompileError{error.captured(4), error.captured(2).toInt(),
                            error.captured(3).toInt()};
      return CompileError{
          QString("%1:%2:%3: %4")
              .arg(error.captured(1), error.captured(2), error.captured(3), error.captured(4)),
          lastInclude, 1};
    } else if (const auto bare = unplaced.match(line); bare.hasMatch()) {
      return CompileError{bare.captured(1)};
    }
  }
  return std::nullopt;
}

} // namespace irstep::ui
