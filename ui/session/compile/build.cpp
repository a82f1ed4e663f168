#include "ui/session/compile/build.h"

#include "core/text/pass_traits.h"
#include "core/trace/llvm_names.h"
#include "core/trace/opt_stage.h"

#include <QDir>
#include <QRegularExpression>

namespace irstep::ui {
namespace {

/// A flag of the front end that reaches LLVM not through the IR, and its like in `llc`. One that
/// ends in `=` or a space takes a value, in its own word or the next.
struct Translation {
  const char* frontend;
  const char* llc;
  /// The value that `llc` has anyway.
  const char* usual = "";
};

constexpr Translation translations[] = {
    {"-mrelocation-model ", "-relocation-model="},
    {"-target-abi ", "-target-abi="},
    {"-mfloat-abi ", "-float-abi="},
    {"-meabi ", "-meabi="},
    {"-mthread-model ", "-thread-model="},
    {"-exception-model=", "-exception-model="},
    {"-mcmodel=", "-code-model=", "default"},
    {"-mlarge-data-threshold=", "-large-data-threshold="},
    {"-mlimit-float-precision ", "-limit-float-precision="},
    {"-mtls-size=", "-tls-size="},
    {"-femulated-tls", "-emulated-tls"},
    {"-enable-tlsdesc", "-enable-tlsdesc"},
    {"-fveclib=", "-vector-library=", "none"},
    {"-falign-loops=", "-align-loops="},
    {"-ffunction-sections", "-function-sections"},
    {"-fdata-sections", "-data-sections"},
    {"-fno-unique-section-names", "-unique-section-names=false"},
    {"-fseparate-named-sections", "-separate-named-sections"},
    {"-fbasic-block-sections=", "-basic-block-sections=", "none"},
    {"-funique-basic-block-section-names", "-unique-basic-block-section-names"},
    {"-fbasic-block-address-map", "-basic-block-address-map"},
    {"-fsplit-machine-functions", "-split-machine-functions"},
    {"-fpartition-static-data-sections", "-partition-static-data-sections"},
    {"-fstack-size-section", "-stack-size-section"},
    {"-fexperimental-call-graph-section", "-call-graph-section"},
    {"-fno-zero-initialized-in-bss", "-nozero-initialized-in-bss"},
    {"-fno-use-init-array", "-use-ctors"},
    {"-fno-xray-function-index", "-xray-function-index=false"},
    {"-fforce-dwarf-frame", "-force-dwarf-frame-section"},
    {"-fswift-async-fp=", "-swift-async-fp="},
    {"-fjmc", "-enable-jmc-instrument"},
    {"-mabi=vec-extabi", "-vec-extabi"},
    {"-mignore-xcoff-visibility", "-ignore-xcoff-visibility"},
    {"-mxcoff-roptr", "-mxcoff-roptr"},
    {"-mregnames", "-ppc-asm-full-reg-names"},
    {"-fbinutils-version=", "-binutils-version="},
    {"-no-integrated-as", "-no-integrated-as"},
    {"-fno-verbose-asm", "-asm-verbose=false"},
    {"-fno-preserve-as-comments", "-preserve-as-comments=false"},
    {"-faddrsig", "-addrsig"},
    {"-fmerge-functions", "-enable-merge-functions"},
    {"-floop-interchange", "-enable-loopinterchange"},
    {"-fexperimental-loop-fusion", "-enable-loopfusion"},
    {"-fdevirtualize-speculatively", "-enable-devirtualize-speculatively"},
};

/// Where the two spell a value otherwise.
const QHash<QString, QString> spellings{
    {"libmvec", "LIBMVEC"}, {"SLEEF", "sleefgnuabi"}, {"seh", "wineh"}, {"softfp", "soft"}};

/// They change the code, and `llc` has nothing like them.
const QRegularExpression unmatched(R"(\A-f(ms-hotpatch|basic-block-sections=list|embed-bitcode))");

class Frontend {
public:
  explicit Frontend(const QStringList& words) {
    for (qsizetype index = 0; index < words.size(); ++index)
      if (words[index] != "-mllvm")
        words_ << words[index];
      else if (const QString word = words.value(++index); word.startsWith('-') || llvm_.isEmpty())
        llvm_ << word;
      else
        llvm_.last() += '=' + word;
  }

  [[nodiscard]] const QStringList& words() const { return words_; }
  [[nodiscard]] const QStringList& llvmFlags() const { return llvm_; }
  [[nodiscard]] bool has(const QString& flag) const { return words_.contains(flag); }

  /// `flag` is as in a `Translation`.
  [[nodiscard]] QStringList values(const QString& flag) const {
    QStringList found;
    for (qsizetype index = 0; index < words_.size(); ++index)
      if (flag.endsWith('=') && words_[index].startsWith(flag))
        found << words_[index].mid(flag.size());
      else if (words_[index] == flag.trimmed())
        found << (flag.endsWith(' ') ? words_.value(index + 1) : QString());
    return found;
  }
  [[nodiscard]] QString value(const QString& flag) const {
    const QStringList found = values(flag);
    return found.value(found.size() - 1);
  }

  /// One of `0123sz`.
  [[nodiscard]] QChar level() const {
    static const QRegularExpression flag(R"(\A-O([0-9sz]|g|fast)\z)");
    const QStringList given = words_.filter(flag);
    if (given.isEmpty())
      return value("-x ").startsWith("cl") && !has("-cl-opt-disable") ? '2' : '0';
    const QChar last = given.last().at(2);
    return last == 'g' ? '1' : last == 'f' || last.digitValue() > 3 ? '3' : last;
  }

private:
  QStringList words_;
  QStringList llvm_;
};

QStringList targetFlags(const Frontend& frontend) {
  // RISC-V's driver spells out each of the hundreds of extensions that are off. AArch64 needs the
  // features only for its assembler, and they must not undo a function's `target` attribute.
  static const QRegularExpression onlyAdds(R"(\A(riscv|aarch64|arm64))");
  QStringList flags;
  if (const QString cpu = frontend.value("-target-cpu "); !cpu.isEmpty())
    flags << "-mcpu=" + cpu;
  QStringList features = frontend.values("-target-feature ");
  if (frontend.value("-triple ").contains(onlyAdds))
    features.removeIf([](const QString& feature) { return feature.startsWith('-'); });
  if (!features.isEmpty())
    flags << "-mattr=" + features.join(',');
  return flags;
}

/// Whether it is a flag of clang's own, which `-mllvm` reaches too.
bool llcLacks(const QString& word) {
  const std::string name = flagName(word).toStdString();
  // The list leaves out those of Polly.
  return !name.empty() && !word.contains("polly") &&
         !std::ranges::binary_search(trace::llvm_names::flags, std::string_view(name), {},
                                     &trace::llvm_names::Flag::name);
}

/// How clang's pipeline differs from the one that `opt` has for the level.
QStringList tuningFlags(const Frontend& frontend) {
  const QChar level = frontend.level();
  if (level == '0')
    return {};
  QStringList flags;
  QStringList added;
  const bool optVectorizes = level != '1' && level != 'z';
  for (const auto& [flag, name] :
       {std::pair{"-vectorize-loops", "loop"}, {"-vectorize-slp", "slp"}})
    if (optVectorizes && !frontend.has(flag))
      flags << QString(flag) + "=false";
    else if (!optVectorizes && frontend.has(flag))
      added << name;
  if (!added.isEmpty())
    flags << "--vectorizers=" + added.join(',');
  const qsizetype on = frontend.words().lastIndexOf("-funroll-loops");
  const qsizetype off = frontend.words().lastIndexOf("-fno-unroll-loops");
  if (on == off ? level == '1' : off > on)
    flags << "-disable-loop-unrolling" << "-interleave-loops=false";
  return flags;
}

/// All levels are one flag.
QString settingOf(const QString& argument) {
  static const QRegularExpression level(R"(\AO[0-3sz]?\z)");
  const QString name = flagName(argument);
  return name.contains(level) ? "O" : name;
}

QStringList wordsFor(const QStringList& arguments, const QString& setting) {
  QStringList words = arguments;
  words.removeIf([&](const QString& word) { return settingOf(word) != setting; });
  return words;
}

/// The flag that has the level of the optimizer; empty if the command lists passes or has none.
QString levelWordOf(const Pipeline& command) {
  static const QRegularExpression level(R"(\A--?(opt=)?O[0-3sz]\z)");
  return wordsFor(command.arguments, command.tool == "opt" ? "O" : "opt").filter(level).value(0);
}

/// Those flags of the build that the tool of `command` takes.
QStringList partFor(const Pipeline& command, const Pipeline& build) {
  if (command.value("opt"))
    return build.arguments;
  const trace::StockPipe pipe = trace::stockPipeOf(toStrings(build.arguments)).value();
  return toQStrings(command.tool == "opt" ? pipe.opt : pipe.llc);
}

/// Whether the edit dropped flags that came from clang. Those that it still has are then meant.
bool isRewritten(const Pipeline& command, const LastRun& last) {
  return std::ranges::any_of(partFor(command, last.build), [&](const QString& word) {
    const QString setting = settingOf(word);
    return setting != "mcpu" && setting != "mattr" && last.command.arguments.contains(word) &&
           wordsFor(command.arguments, setting).isEmpty();
  });
}

/// The `-mattr` that has clang's features, and then the user's, which so win.
QStringList featuresFor(const Pipeline& command, const std::optional<LastRun>& last,
                        const Pipeline& now) {
  QStringList typed = command.list("mattr");
  const QStringList old = last ? last->build.list("mattr") : QStringList();
  if ((last && typed == last->command.list("mattr")) ||
      std::ranges::all_of(old, [&](const QString& feature) { return typed.contains(feature); }))
    for (const QString& feature : old)
      typed.removeOne(feature);
  QStringList features = now.list("mattr");
  features.removeIf([&](const QString& feature) { return typed.contains(feature); });
  features << typed;
  return features.isEmpty() ? QStringList() : QStringList{"-mattr=" + features.join(',')};
}

QStringList passesIn(const QString& pipeline) {
  static const QRegularExpression separator(R"([,()\s]+)");
  QStringList passes = pipeline.split(separator, Qt::SkipEmptyParts);
  passes.removeIf(
      [](const QString& pass) { return traits::idleAfterClang.has(pass.toStdString()); });
  return passes;
}

QString namesOnlyIn(QStringList passes, const QStringList& others) {
  for (const QString& pass : others)
    passes.removeOne(pass);
  for (QString& pass : passes)
    pass = pass.section('<', 0, 0);
  passes.removeIf([](const QString& pass) { return traits::adaptors.has(pass.toStdString()); });
  passes.removeDuplicates();
  return passes.join(", ");
}

} // namespace

Build buildOf(const QStringList& frontendWords, const QString& directory) {
  const Frontend frontend(frontendWords);
  const QChar level = frontend.level();
  QStringList flags{QString("--opt=O") + level};
  if (level.isDigit() && level != '2')
    flags << QString("-O") + level;
  Build build;
  // Each function names its CPU and features. On x86 nothing else depends on them, and on AArch64
  // only the assembly between functions does.
  static const QRegularExpression x86(R"(\A(x86_64|i\d86))");
  const QString triple = frontend.value("-triple ");
  if (triple.startsWith("aarch64") || triple.startsWith("arm64"))
    build.forAssembly = targetFlags(frontend);
  else if (!triple.contains(x86))
    flags << targetFlags(frontend);
  const QString contraction = frontend.value("-ffp-contract=");
  if (contraction == "fast" || (contraction.isEmpty() && frontend.has("-ffast-math")))
    flags << "-fp-contract=fast";
  const QStringList plugins = frontend.values("-fpass-plugin=");
  for (const QString& plugin : plugins)
    flags << "-load-pass-plugin=" +
                 (plugin.contains('/') ? QDir(directory).filePath(plugin) : plugin);
  QStringList lacking = frontend.words().filter(unmatched);
  // A plugin brings flags that no list has.
  for (const QString& word : frontend.llvmFlags())
    (plugins.isEmpty() && llcLacks(word) ? lacking : flags) << word;
  for (const auto& [from, to, usual] : translations) {
    const QString value = frontend.value(from);
    if (!frontend.values(from).isEmpty() && (value.isEmpty() || value != usual) &&
        !(from + value).contains(unmatched))
      flags << to + spellings.value(value, value);
  }
  build.command = {"llc", flags + tuningFlags(frontend)};
  build.leavesRestToLinker = !frontend.values("-flto=").isEmpty() || frontend.has("-fgpu-rdc");
  QStringList caveats;
  if (build.leavesRestToLinker)
    caveats << QObject::tr("With these flags, clang leaves the last passes and code generation "
                           "to the linker. This run compiles the file by itself.");
  if (!lacking.isEmpty())
    caveats << QObject::tr("llc has nothing like %1, so this run lacks it.").arg(lacking.join(' '));
  build.caveat = caveats.join(' ');
  return build;
}

QString comparePasses(const QString& clangs, const QString& ours) {
  const QString missing = namesOnlyIn(passesIn(clangs), passesIn(ours));
  const QString extra = namesOnlyIn(passesIn(ours), passesIn(clangs));
  QStringList sentences;
  if (!missing.isEmpty())
    sentences
        << QObject::tr("With these flags, clang runs passes that this run lacks: %1.").arg(missing);
  if (!extra.isEmpty())
    sentences << QObject::tr("This run has passes that clang does not run so: %1.").arg(extra);
  return sentences.join(' ');
}

Pipeline follow(Pipeline command, const std::optional<LastRun>& last, const Pipeline& now) {
  const QStringList before = last ? partFor(command, last->build) : QStringList();
  const QStringList after = partFor(command, now);
  const QString level = levelWordOf(command);
  QStringList kept;
  if (level.isEmpty())
    kept << (command.tool == "opt" ? "O" : "opt");
  // What comes with clang's level does not go with another.
  if (!last && level.right(2) != now.value("opt"))
    kept << "O" << "vectorizers" << "disable-loop-unrolling" << "interleave-loops";
  const bool rewritten = last && isRewritten(command, *last);
  for (const QString& word : before + after) {
    const QString setting = settingOf(word);
    const QStringList old = wordsFor(before, setting);
    const QStringList given = wordsFor(command.arguments, setting);
    QStringList wanted = wordsFor(after, setting);
    bool follows = wanted != old;
    if (setting == "mcpu") // The IR is for one CPU, so the command always names that.
      follows = !wanted.isEmpty();
    else if (setting == "mattr")
      wanted = featuresFor(command, last, now);
    else if (!last)
      follows = given.isEmpty();
    else if (given != wordsFor(last->command.arguments, setting) ||
             (!given.isEmpty() && last->hadSameFlags && (rewritten || given != old)))
      follows = false;
    if (!follows || kept.contains(setting))
      continue;
    kept << setting;
    qsizetype place =
        given.isEmpty() ? command.arguments.size() : command.arguments.indexOf(given[0]);
    command.arguments.removeIf([&](const QString& each) { return given.contains(each); });
    for (const QString& each : wanted)
      command.arguments.insert(place++, each);
  }
  const bool isClangs =
      command.tool == now.tool && std::ranges::is_permutation(command.arguments, now.arguments);
  return isClangs ? now : command;
}

Pipeline restored(const Build& build, const Pipeline& current) {
  Pipeline command = build.command;
  for (const char* flag : {"mtriple", "march", "mcpu"})
    if (const std::optional<QString> value = current.value(flag))
      command.setValue(flag, *value);
  return command;
}

bool departsFrom(const Build& build, const Pipeline& command) {
  const auto essence = [](const Pipeline& pipeline) {
    QStringList words = stockArguments(pipeline, {}, trace::InputFormat::Ir);
    words.removeAll("-O2");
    words << pipeline.tool << pipeline.list("vectorizers");
    words.sort();
    return words;
  };
  return essence(restored(build, command)) != essence(command);
}

} // namespace irstep::ui
