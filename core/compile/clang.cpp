#include "core/compile/clang.h"

#include "compile_generated.h"
#include "core/compile/pattern.h"
#include "core/text/dialects.h"
#include "core/text/shell_words.h"
#include "core/trace/scrub.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <mutex>

namespace irstep::compile {
namespace {

namespace fs = std::filesystem;

constexpr const char* defaultGpu = "gfx1100";

/// They follow the user's flags, and so hold. Passes depend on the order of uses. The source is
/// embedded only until we take it out: that way it is the very text that clang read.
constexpr std::string_view irFlags =
    "-emit-llvm -fno-lto -Xclang -disable-llvm-passes -Xclang -emit-llvm-uselists "
    "-fno-discard-value-names -gdwarf-5 -gembed-source -gline-tables-only";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

Words clangWordsOf(const Flags& flags) {
  // GCC's way to say how many jobs the linker may run.
  static const Pattern ltoJobs(R"(\A-flto=\d+\z)");
  Words words;
  for (const std::string& word : flags.words())
    if (!words.empty() && words.back() == "-x")
      words.back() += word;
    else if (!words.empty() && words.back() == "-target")
      words.back() = "--target=" + word;
    else
      words.push_back(ltoJobs.isIn(word) ? "-flto" : word);
  return words;
}

bool hasHipHeaders(const Words& words) {
  const Words roots{lastValue(words, "--hip-path="), lastValue(words, "--rocm-path="),
                    variable("ROCM_PATH"), "/opt/rocm", "/usr"};
  return std::ranges::any_of(roots, [](const std::string& root) {
    std::error_code missing;
    return !root.empty() && fs::exists(root + "/include/hip/hip_runtime.h", missing);
  });
}

/// Of the command and the flags, the flags alone can give a GPU its features, as in
/// `gfx90a:xnack+`.
std::string chooseGpu(const std::string& ofCommand, const std::string& ofFlags) {
  if (!ofCommand.empty() && ofCommand != ofFlags.substr(0, ofFlags.find(':')))
    return ofCommand;
  return ofFlags.empty() ? defaultGpu : ofFlags;
}

/// The words of the last `-cc1` in what `clang -###` prints.
Words frontendWordsIn(std::string_view output) {
  static const Pattern quoted(R"re("((?:[^"\\]++|\\.)*+)")re");
  const std::string line = lastValue(Pattern("\"-cc1\"").filter(split(output, "\n")), "");
  Words words;
  for (const Words& match : quoted.all(line)) {
    std::string& word = words.emplace_back();
    for (std::size_t at = 0; at < match[1].size(); ++at)
      word += match[1][match[1][at] == '\\' ? ++at : at];
  }
  return words;
}

/// Takes what the front end's `-v` prints out of its output, and gives the folders of headers.
Words takeSearchFolders(std::string& output) {
  constexpr std::string_view last = "End of search list.\n";
  const std::size_t begin = output.find("clang -cc1 version ");
  const std::size_t end = output.find(last, begin);
  if (end == std::string::npos)
    return {};
  Words folders;
  for (const std::string& line : split(output.substr(begin, end - begin), "\n"))
    if (line.starts_with(' '))
      folders.push_back(line.substr(1));
  output.erase(begin, end + last.size() - begin);
  return folders;
}

bool isNamedAsCode(const std::string& path) {
  static const Pattern header(R"((?i)\.(h|hh|hpp|hxx|h\+\+|cuh|inc|inl|def|ipp|tcc|tpp)\z)");
  return header.isIn(path) || !text::dialectOfName(path).empty();
}

/// The last comparison of clang's passes with ours. It takes two programs, and the passes depend on
/// the flags and the target, so an edit of the code need not wait for it.
class LastComparison {
public:
  std::optional<std::string> find(const Words& key) {
    const std::scoped_lock lock(mutex_);
    return key == key_ ? std::optional(caveat_) : std::nullopt;
  }
  void keep(const Words& key, const std::string& caveat) {
    const std::scoped_lock lock(mutex_);
    key_ = key;
    caveat_ = caveat;
  }

private:
  std::mutex mutex_;
  Words key_;
  std::string caveat_;
};

/// clang with the user's flags, and the files that it needs.
class Invocation {
public:
  explicit Invocation(const Job& job) : job_(job), host_(job.host) {
    if (host_.clang.empty())
      throw trace::Error("Source files need clang-22, which is not installed, or not on the path.");
    words_ = {host_.clang, "-x" + std::string(text::dialectOfName(job.source.name))};
    // A project's build that names no level has clang's default.
    if (job.flags.database.empty())
      add({"-O2"});
    add(clangWordsOf(job.flags));
    add({"-S", "-fno-color-diagnostics", "-fno-crash-diagnostics", "-Wno-unknown-warning-option",
         "-o", ir_});
    addTarget(job.command);
    addInput(job.source, job.flags.directory);
  }

  [[nodiscard]] Compiled compile() const;
  [[nodiscard]] Build build() const;

private:
  void add(const Words& more) { append(words_, more); }
  void addTarget(const Command& command);
  void addHip(const std::string& cpu);
  void addInput(const Source& source, const std::string& directory);
  [[nodiscard]] std::string caveatOnPasses(const Words& frontend, const Words& ourFlags) const;
  [[nodiscard]] Words folderHidingFlags() const;
  [[nodiscard]] Words privateFilesRead(const Words& searchFolders) const;

  const Job& job_;
  const Host& host_;
  fs::path ir_ = host_.folder / "ir";
  fs::path filesRead_ = host_.folder / "read";
  Words words_;
  std::string directory_;
  std::string file_;
  /// The folder in which clang sees the file.
  std::string home_;
};

void Invocation::addHip(const std::string& cpu) {
  const std::string gpu =
      chooseGpu(cpu.starts_with("gfx") ? cpu : "", lastValue(words_, "--offload-arch="));
  // Each GPU would give a module of its own.
  std::erase_if(words_,
                [](const std::string& word) { return word.starts_with("--offload-arch="); });
  add({"--offload-device-only", "--offload-arch=" + gpu, "-nogpulib", "-fuse-cuid=none"});
  if (!hasHipHeaders(words_))
    add({"-nogpuinc", "-isystem", host_.folder / "include", "-include",
         host_.write("include/hip/hip_runtime.h", resources::hipRuntime)});
}

/// The IR names its CPU in each function, which `llc -mcpu` does not override.
void Invocation::addTarget(const Command& command) {
  const std::string dialect = lastValue(words_, "-x");
  const std::string cpu = command.value("mcpu").value_or("");
  if (dialect == "hip")
    return addHip(cpu);
  const bool isOpenCl = dialect.starts_with("cl");
  std::string triple = command.value("mtriple").value_or(command.value("march").value_or(""));
  if (triple.starts_with("x86-64"))
    triple[3] = '_';
  if (triple.empty())
    triple = lastValue(words_, "--target=");
  if (triple.empty() && (isOpenCl || cpu.starts_with("gfx")))
    triple = "amdgcn-amd-amdhsa";
  if (!triple.empty() && triple != lastValue(words_, "--target="))
    add({"--target=" + triple});
  if (dialect == "cl" && lastValue(words_, "-cl-std=").empty())
    add({"-cl-std=CL2.0"});
  if (!triple.starts_with("amdgcn")) {
    // Only for these does clang know a CPU named `generic`.
    static const Pattern arm(R"(\A(aarch64|arm|thumb))");
    if (cpu == "native")
      add({"-march=native"});
    else if (!cpu.empty() && (cpu != "generic" || arm.isIn(triple)))
      add({"-Xclang", "-target-cpu", "-Xclang", cpu});
    return;
  }
  add({"-mcpu=" + chooseGpu(cpu, lastValue(words_, "-mcpu=")), "-nogpulib"});
  if (isOpenCl)
    add({"-include", host_.write("include/opencl.h", resources::openCl)});
}

void Invocation::addInput(const Source& source, const std::string& directory) {
  // clang takes a name that starts with @ for a response file, wherever the file is.
  const std::string name = source.name.starts_with('@') ? '_' + source.name : source.name;
  const std::string copy = host_.write("source/" + name, text::cleanText(source.text));
  const fs::path path = source.path;
  std::error_code missing;
  const bool isInPlace = name == path.filename() && is_regular_file(path, missing);
  if (isInPlace) {
    // clang reads our text under the file's own path, so its includes are found as ever.
    using nlohmann::json;
    const json entry{{"type", "file"}, {"name", source.path}, {"external-contents", copy}};
    const json overlay{
        {"version", 0}, {"use-external-names", false}, {"roots", json::array({entry})}};
    add({"-ivfsoverlay",
         host_.write("overlay", overlay.dump(1, ' ', false, json::error_handler_t::replace))});
  } else if (!path.empty()) {
    add({"-iquote", path.parent_path()});
  }
  const fs::path file = isInPlace ? source.path : copy;
  home_ = file.parent_path();
  directory_ = fs::is_directory(directory, missing) ? directory : home_;
  file_ = directory_ == home_ && !name.starts_with('-') ? name : file.string();
}

/// `__FILE__` would bring them into the IR.
Words Invocation::folderHidingFlags() const {
  static const Pattern folder(R"(\A(?:-I|-iquote|-isystem|-idirafter)?(/[^=]*[^=/])/?\z)");
  Words flags;
  for (std::error_code missing;
       const std::string& word : joined(words_, {variable("HOME"), directory_, home_}))
    if (const Words match = folder.first(word);
        !match.empty() && fs::is_directory(match[1], missing) && !trace::isOfSystem(match[1]))
      flags.push_back(fmt::format("-fmacro-prefix-map={}/=", match[1]));
  return withoutRepeats(flags);
}

/// The code may be someone else's, and `#embed` or `#include` would put any file into the trace.
/// clang's own list tells which it read, however macros spelled them.
Words Invocation::privateFilesRead(const Words& searchFolders) const {
  const auto real = [&](const std::string& path) { return resolved(fs::path(directory_) / path); };
  Words folders;
  for (const std::string& folder :
       joined(searchFolders, {host_.folder, fs::path(resources::llvmPrograms) / ".."}))
    folders.push_back(real(folder) + '/');
  const Words allowed = joined(job_.flags.allowedFiles, {real(file_)});
  Words files;
  for (const std::string& name : prerequisitesIn(readText(filesRead_)))
    if (const std::string path = real(name);
        !has(allowed, path) && (job_.source.path.empty() || !isNamedAsCode(path)) &&
        std::ranges::none_of(folders,
                             [&](const std::string& each) { return path.starts_with(each); }))
      files.push_back(path);
  return withoutRepeats(files);
}

Compiled Invocation::compile() const {
  Words words = joined(joined(words_, split(irFlags, " ")), folderHidingFlags());
  // Where the command has passes of its own, -O0 must not keep them from the functions.
  if (const std::optional<std::string> passes = job_.command.value("opt");
      passes ? passes != "O0" : !has(job_.command.arguments, "-O0"))
    append(words, {"-Xclang", "-disable-O0-optnone"});
  words.push_back(file_);
  // The driver drops -MD for a GPU.
  Words listing;
  for (const std::string& word :
       Words{"-v", "-sys-header-deps", "-MT", "ir", "-dependency-file", filesRead_})
    append(listing, {"-Xclang", word});
  remove(ir_);
  Ran ran = host_.run(joined(words, listing), directory_, true);
  const Words searchFolders = takeSearchFolders(ran.output);
  Compiled result{.error = errorOf("clang", ran, file_, ir_)};
  if (!ran.output.empty())
    result.log = text::joinWords(words) + '\n' + ran.output;
  if (result.error)
    return result;
  result.withheld = privateFilesRead(searchFolders);
  trace::SeparatedSource separated = trace::separateSource(readText(ir_), home_);
  result.ir = std::move(separated.ir);
  result.sources = std::move(separated.files);
  return result;
}

std::string Invocation::caveatOnPasses(const Words& frontend, const Words& ourFlags) const {
  static LastComparison last;
  Words key = joined(joined({host_.recorder, directory_}, ourFlags), frontend);
  // Each job has a new folder.
  for (std::string& word : key)
    if (const std::size_t at = word.find(host_.folder.native()); at != std::string::npos)
      word.erase(at, host_.folder.native().size());
  // A plugin may have been built anew.
  static const Pattern plugin(R"(\A-+(load|fpass-plugin))");
  if (const auto caveat = last.find(key); caveat && plugin.filter(key).empty())
    return *caveat;
  const std::string printing = "-print-pipeline-passes";
  const std::string empty = host_.write("empty", {});
  const Ran clangs =
      host_.run(joined(words_, {"-w", "-mllvm", printing, empty}), directory_, false);
  const Ran ours = host_.run(joined({host_.recorder, "llc", printing, "-o=-", empty}, ourFlags),
                             directory_, false);
  if (!clangs.succeeded() || !ours.succeeded())
    return "Its passes could not be compared with those of clang.";
  std::string caveat = comparePasses(clangs.output, ours.output);
  last.keep(key, caveat);
  return caveat;
}

Build Invocation::build() const {
  const Ran driver = host_.run(joined(words_, {"-###", file_}), directory_, true);
  const Words words = frontendWordsIn(driver.output);
  const auto triple = std::ranges::find(words, "-triple");
  if (!driver.succeeded() && !driver.output.empty())
    throw trace::Error(firstError(driver.output, file_).message);
  if (words.end() - triple < 2)
    throw trace::Error("clang does not say how it would build this.");
  Build build = buildOf(words, directory_);
  if (build.leavesRestToLinker)
    return build;
  Words sentences{caveatOnPasses(words, joined({"-mtriple=" + triple[1]}, build.command.arguments)),
                  build.caveat};
  std::erase(sentences, "");
  build.caveat = join(sentences, " ");
  return build;
}

} // namespace

const Compiler clang{[](const Job& job) { return Invocation(job).compile(); },
                     [](const Job& job) { return Invocation(job).build(); }};

Words targetFlagsOf(const Flags& flags) {
  static const Pattern target("\\A(-(-target|-offload-arch|mcpu|march)|(-C)?target-cpu)=");
  try {
    return target.filter(clangWordsOf(flags));
  } catch (const trace::Error&) {
    return {};
  }
}

} // namespace irstep::compile
