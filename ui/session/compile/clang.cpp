#include "ui/session/compile/clang.h"

#include "core/trace/scrub.h"
#include "ui/base/process.h"
#include "ui/session/pipeline/shell_words.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QTemporaryDir>

namespace irstep::ui {
namespace {

constexpr std::chrono::minutes timeLimit{5};
constexpr const char* defaultGpu = "gfx1100";

/// They follow the user's flags, and so hold. Passes depend on the order of uses. The source is
/// embedded only until we take it out: that way it is the very text that clang read.
const QStringList irFlags =
    QString("-emit-llvm -fno-lto -Xclang -disable-llvm-passes -Xclang -emit-llvm-uselists "
            "-fno-discard-value-names -gdwarf-5 -gembed-source -gline-tables-only")
        .split(' ');

[[noreturn]] void fail(const QString& sentence) {
  throw trace::Error(sentence.toStdString());
}

std::optional<QStringList> wordsOf(const ClangFlags& flags) {
  const auto stages = splitStages(flags.text);
  if (!stages || stages->size() > 1)
    return std::nullopt;
  // GCC's way to say how many jobs the linker may run.
  static const QRegularExpression ltoJobs(R"(\A-flto=\d+\z)");
  QStringList words;
  for (const QString& word : stages->empty() ? QStringList() : stages->front().words)
    if (words.endsWith("-x"))
      words.last() += word;
    else if (words.endsWith("-target"))
      words.last() = "--target=" + word;
    else
      words << (word.contains(ltoJobs) ? "-flto" : word);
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

/// Of the command and the flags, the flags alone can give a GPU its features, as in
/// `gfx90a:xnack+`.
QString chooseGpu(const QString& ofCommand, const QString& ofFlags) {
  if (!ofCommand.isEmpty() && ofCommand != ofFlags.section(':', 0, 0))
    return ofCommand;
  return ofFlags.isEmpty() ? defaultGpu : ofFlags;
}

/// The words of the last `-cc1` in what `clang -###` prints.
QStringList frontendWordsIn(const QString& output) {
  static const QRegularExpression quoted(R"re("((?:[^"\\]++|\\.)*+)")re");
  static const QRegularExpression escape(R"(\\(.))");
  const QStringList lines = output.split('\n').filter("\"-cc1\"");
  QStringList words;
  for (const QRegularExpressionMatch& match : quoted.globalMatch(lines.value(lines.size() - 1)))
    words << match.captured(1).replace(escape, "\\1");
  return words;
}

/// Takes what the front end's `-v` prints out of its output, and gives the folders of headers.
QStringList takeSearchFolders(QString& output) {
  const QString last = "End of search list.\n";
  const qsizetype begin = output.indexOf("clang -cc1 version ");
  const qsizetype end = output.indexOf(last, begin);
  if (begin < 0 || end < 0)
    return {};
  QStringList folders;
  for (const QString& line : output.sliced(begin, end - begin).split('\n'))
    if (line.startsWith(' '))
      folders << line.sliced(1);
  output.remove(begin, end + last.size() - begin);
  return folders;
}

/// What the one rule of a makefile depends on.
QStringList prerequisitesIn(const QString& rule) {
  static const QRegularExpression word(R"((?:\\.|[^\s\\])++)");
  static const QRegularExpression escape(R"(\\([ #])|\$(\$))");
  QStringList paths;
  for (const QRegularExpressionMatch& match : word.globalMatch(rule))
    paths << match.captured().replace(escape, "\\1\\2");
  return paths.mid(1);
}

bool isNamedAsCode(const QString& path) {
  static const QRegularExpression header(R"(\.(h|hh|hpp|hxx|h\+\+|cuh|inc|inl|def|ipp|tcc|tpp)\z)",
                                         QRegularExpression::CaseInsensitiveOption);
  return path.contains(header) || !dialectOfName(path).isEmpty();
}

/// clang with the user's flags, and a folder for the files that it needs.
class Invocation {
public:
  Invocation(const Source& source, const ClangFlags& flags, const Pipeline& pipeline)
      : allowedFiles_(flags.allowedFiles), isOfProject_(!source.path.isEmpty()) {
    const std::optional<QStringList> words = wordsOf(flags);
    if (!words)
      fail(QObject::tr("The flags have a quote that is not closed, or a sign of the shell."));
    if (!folder_.isValid())
      fail(QObject::tr("Cannot make a temporary folder: %1.").arg(folder_.errorString()));
    arguments_ << "-x" + dialectOfName(source.name);
    // A project's build that names no level has clang's default.
    if (flags.database.isEmpty())
      arguments_ << "-O2";
    arguments_ << *words << "-S" << "-fno-color-diagnostics" << "-fno-crash-diagnostics"
               << "-Wno-unknown-warning-option" << "-o" << folder_.filePath("ir");
    addTarget(pipeline);
    addInput(source, flags.directory);
  }

  Compiled compile(const QString& clang, bool keepsOptnone, const std::stop_token& stop) const;
  Build build(const QString& clang, const QString& recorder, const std::stop_token& stop) const;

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
  [[nodiscard]] QStringList folderHidingFlags() const;
  [[nodiscard]] QStringList privateFilesRead(const QStringList& searchFolders) const;
  Process::Exit run(const QString& program, const QStringList& arguments, bool withErrors,
                    const std::stop_token& stop) const;

  QTemporaryDir folder_{QDir::temp().filePath("irstep-XXXXXX")};
  QStringList allowedFiles_;
  bool isOfProject_;
  QStringList arguments_;
  QString directory_;
  QString file_;
  /// The folder in which clang sees the file.
  QString home_;
};

void Invocation::addHip(const QString& cpu) {
  const QString gpu =
      chooseGpu(cpu.startsWith("gfx") ? cpu : QString(), lastValue(arguments_, "--offload-arch="));
  // Each GPU would give a module of its own.
  arguments_.removeIf([](const QString& word) { return word.startsWith("--offload-arch="); });
  arguments_ << "--offload-device-only" << "--offload-arch=" + gpu << "-nogpulib"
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
    // Only for these does clang know a CPU named `generic`.
    static const QRegularExpression arm(R"(\A(aarch64|arm|thumb))");
    if (cpu == "native")
      arguments_ << "-march=native";
    else if (!cpu.isEmpty() && (cpu != "generic" || triple.contains(arm)))
      arguments_ << "-Xclang" << "-target-cpu" << "-Xclang" << cpu;
    return;
  }
  arguments_ << "-mcpu=" + chooseGpu(cpu, lastValue(arguments_, "-mcpu=")) << "-nogpulib";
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
  const bool isInPlace = name == source.title() && QFileInfo(source.path).isFile();
  if (isInPlace) {
    // clang reads our text under the file's own path, so its includes are found as ever.
    const QJsonObject entry{{"type", "file"}, {"name", source.path}, {"external-contents", copy}};
    const QJsonObject overlay{
        {"version", 0}, {"use-external-names", false}, {"roots", QJsonArray{entry}}};
    arguments_ << "-ivfsoverlay" << write("overlay", QJsonDocument(overlay).toJson());
  } else if (!source.path.isEmpty()) {
    arguments_ << "-iquote" << home;
  }
  const QFileInfo file(isInPlace ? source.path : copy);
  directory_ = QFileInfo(directory).isDir() ? directory : file.path();
  file_ = directory_ == file.path() && !name.startsWith('-') ? name : file.filePath();
  home_ = file.absolutePath();
}

/// `__FILE__` would bring them into the IR.
QStringList Invocation::folderHidingFlags() const {
  static const QRegularExpression folder(
      R"(\A(?:-I|-iquote|-isystem|-idirafter)?(/[^=]*[^=/])/?\z)");
  QStringList flags;
  for (const QString& word : arguments_ + QStringList{QDir::homePath(), directory_, home_})
    if (const QString path = folder.match(word).captured(1);
        QFileInfo(path).isDir() && !trace::isOfSystem(path.toStdString()))
      flags << "-fmacro-prefix-map=" + path + "/=";
  flags.removeDuplicates();
  return flags;
}

/// The code may be someone else's, and `#embed` or `#include` would put any file into the trace.
/// clang's own list tells which it read, however macros spelled them.
QStringList Invocation::privateFilesRead(const QStringList& searchFolders) const {
  const auto resolved = [&](const QString& path) {
    const QString real = QFileInfo(QDir(directory_).filePath(path)).canonicalFilePath();
    return real.isEmpty() ? path : real;
  };
  QStringList folders;
  for (const QString& folder : searchFolders + QStringList{folder_.path(), IRSTEP_LLVM_BIN "/.."})
    folders << resolved(folder) + '/';
  const QStringList allowed = allowedFiles_ + QStringList{resolved(file_)};
  QStringList files;
  for (const QString& name : prerequisitesIn(readSource(folder_.filePath("read")).text()))
    if (const QString path = resolved(name);
        !allowed.contains(path) && !(isOfProject_ && isNamedAsCode(path)) &&
        std::ranges::none_of(folders, [&](const QString& each) { return path.startsWith(each); }))
      files << path;
  files.removeDuplicates();
  return files;
}

Process::Exit Invocation::run(const QString& program, const QStringList& arguments, bool withErrors,
                              const std::stop_token& stop) const {
  Process::Exit exit = Process::run({.program = program,
                                     .arguments = arguments,
                                     .directory = directory_,
                                     .mergesErrors = withErrors},
                                    timeLimit, stop);
  if (!exit.startError.isEmpty())
    fail(QObject::tr("Cannot start %1: %2.").arg(program, exit.startError));
  return exit;
}

Compiled Invocation::compile(const QString& clang, bool keepsOptnone,
                             const std::stop_token& stop) const {
  QStringList arguments = arguments_ + irFlags + folderHidingFlags();
  if (!keepsOptnone)
    arguments << "-Xclang" << "-disable-O0-optnone";
  arguments << file_;
  // The driver drops -MD for a GPU.
  QStringList listing;
  for (const QString& word : QStringList{"-v", "-sys-header-deps", "-MT", "ir", "-dependency-file",
                                         folder_.filePath("read")})
    listing << "-Xclang" << word;
  const Process::Exit ran = run(clang, arguments + listing, true, stop);
  QString output = QString::fromUtf8(ran.output);
  const QStringList searchFolders = takeSearchFolders(output);
  Compiled result;
  if (!output.isEmpty())
    result.log = joinWords(QStringList{clang} + arguments) + '\n' + output;
  if (ran.signal != 0 || ran.isCutShort) {
    result.error = {ran.isCutShort
                        ? QObject::tr("clang took more than %1 minutes.").arg(timeLimit.count())
                        : QObject::tr("clang crashed.")};
  } else if (!ran.succeeded()) {
    result.error = firstError(output, file_).value_or(CompileError{output.section('\n', 0, 0)});
  } else if (!QFileInfo::exists(folder_.filePath("ir"))) {
    result.error = {QObject::tr("With these flags, clang writes no IR.")};
  } else if (const QStringList files = privateFilesRead(searchFolders); !files.isEmpty()) {
    result.withheld = files;
    result.error = {QObject::tr("It asks for files of yours: %1").arg(joinWords(files))};
  } else {
    trace::SeparatedSource separated = trace::separateSource(
        readSource(folder_.filePath("ir")).bytes.toStdString(), home_.toStdString());
    result.ir = QByteArray::fromStdString(separated.ir);
    result.sources = std::move(separated.files);
  }
  return result;
}

Build Invocation::build(const QString& clang, const QString& recorder,
                        const std::stop_token& stop) const {
  const Process::Exit driver = run(clang, arguments_ + QStringList{"-###", file_}, true, stop);
  const QStringList words = frontendWordsIn(driver.output);
  if (!driver.succeeded() || words.isEmpty())
    fail(firstError(driver.output, file_)
             .value_or(CompileError{QObject::tr("clang does not say how it would build this.")})
             .message);
  Build build = buildOf(words, directory_);
  if (build.leavesRestToLinker)
    return build;
  // The passes depend on the flags and the target, not on the code.
  const QString printing = "-print-pipeline-passes";
  const QString empty = write("empty", {});
  const Process::Exit clangs =
      run(clang, arguments_ + QStringList{"-w", "-mllvm", printing, empty}, false, stop);
  const QString triple = "-mtriple=" + words.value(words.indexOf("-triple") + 1);
  const Process::Exit ours =
      run(recorder, QStringList{"llc", triple, printing, "-o=-", empty} + build.command.arguments,
          false, stop);
  const QString passes = clangs.succeeded() && ours.succeeded()
                             ? comparePasses(clangs.output, ours.output)
                             : QObject::tr("Its passes could not be compared with those of clang.");
  build.caveat = (passes + ' ' + build.caveat).trimmed();
  return build;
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
    // Where the command has passes of its own, -O0 must not keep them from the functions.
    const std::optional<QString> passes = pipeline.value("opt");
    const bool isUnoptimized = passes ? passes == "O0" : pipeline.arguments.contains("-O0");
    return Invocation(source, flags, pipeline).compile(clang, isUnoptimized, stop);
  } catch (const trace::Error& error) {
    return {.error = CompileError{error.what()}};
  }
}

Build askForBuild(const QString& clang, const QString& recorder, const Source& source,
                  const ClangFlags& flags, const Pipeline& pipeline, const std::stop_token& stop) {
  return Invocation(source, flags, pipeline).build(clang, recorder, stop);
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
