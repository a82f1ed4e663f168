#include "core/check/native/cage.h"

#include "core/check/model/world.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Program.h>

#include <fcntl.h>
#include <poll.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace irstep::check::native {
namespace {

constexpr std::uint64_t sharedSize = layout::end - layout::begin;
/// Beyond the shared memory, most of which is never touched.
constexpr std::uint64_t ownMemory = std::uint64_t{1} << 30;
constexpr double startingSeconds = 10;
constexpr int pollMilliseconds = 20;

// Offsets in what Linux saves for a signal.
constexpr unsigned x86Registers = 40;
constexpr unsigned x86CodeSegment = x86Registers + 18 * 8;
constexpr unsigned x86FloatPointer = x86Registers + 23 * 8;
constexpr unsigned armRegisters = 184;
constexpr unsigned armRecords = armRegisters + 35 * 8;
constexpr std::uint32_t armFloats = 0x4650'8001;
constexpr std::uint32_t armScalable = 0x5356'4501;
constexpr unsigned scalableBytes = 16 * assumedVscale;

#ifdef __x86_64__
constexpr bool isOnX86 = true;
#else
constexpr bool isOnX86 = false;
#endif

[[noreturn]] void fail(const char* reason) {
  throw Stop{Ending::Unsupported, reason};
}

void require(bool holds) {
  if (!holds)
    fail("no confined process to run machine code in");
}

void writeFilter(bool emulated, layout::Control& control) {
  const scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
  const int file = memfd_create("filter", MFD_CLOEXEC);
  const llvm::scope_exit release([&] {
    seccomp_release(filter);
    close(file);
  });
  require(filter != nullptr);
  const auto onFile = [&](int call, int number) {
    const scmp_arg_cmp test{0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(number), 0};
    require(seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, call, 1, &test) == 0);
  };
  onFile(SCMP_SYS(read), layout::goFile);
  onFile(SCMP_SYS(write), layout::stoppedFile);
  std::vector<int> calls = {SCMP_SYS(mprotect), SCMP_SYS(rt_sigreturn), SCMP_SYS(exit_group)};
  if (emulated)
    llvm::append_values(calls, SCMP_SYS(brk), SCMP_SYS(mmap), SCMP_SYS(munmap), SCMP_SYS(mremap),
                        SCMP_SYS(madvise), SCMP_SYS(futex), SCMP_SYS(rt_sigprocmask),
                        SCMP_SYS(clock_nanosleep), SCMP_SYS(membarrier));
  for (const int call : calls)
    require(seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0) == 0);
  require(seccomp_export_bpf(filter, file) == 0);
  const ssize_t size = pread(file, control.filter, sizeof control.filter, 0);
  require(size > 0 && static_cast<std::size_t>(size) < sizeof control.filter);
  control.filterLength = size / 8;
}

/// In the new process.
[[noreturn]] void become(std::vector<char*> words, int go, int stopped, int memory, int library) {
  const std::array files = {go, stopped, memory, library};
  std::array<int, 4> moved{};
  for (std::size_t i = 0; i < files.size(); ++i)
    moved[i] = fcntl(files[i], F_DUPFD, 10);
  const int null = open("/dev/null", O_WRONLY);
  const rlimit none{};
  const rlimit space{sharedSize + ownMemory, sharedSize + ownMemory};
  std::string preload = "LD_PRELOAD=/proc/self/fd/4";
  std::array<char*, 2> environment = {library >= 0 ? preload.data() : nullptr, nullptr};
  sigset_t signals;
  sigemptyset(&signals);
  if (dup2(null, STDERR_FILENO) >= 0 && dup2(moved[0], layout::goFile) >= 0 &&
      dup2(moved[1], layout::stoppedFile) >= 0 && dup2(moved[2], layout::memoryFile) >= 0 &&
      (library < 0 || dup2(moved[3], 4) >= 0) && close_range(library < 0 ? 4 : 5, ~0U, 0) == 0 &&
      setrlimit(RLIMIT_CORE, &none) == 0 && setrlimit(RLIMIT_AS, &space) == 0 &&
      sigprocmask(SIG_SETMASK, &signals, nullptr) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
    execve(words.front(), words.data(), environment.data());
  _exit(1);
}

auto keyOf(const layout::Protection& each) {
  return std::tuple(each.begin, each.size, each.access);
}

} // namespace

Cage::Cage(Architecture architecture, std::string folder)
    : architecture_(architecture), folder_(std::move(folder)),
      memoryFile_(memfd_create("irstep", MFD_CLOEXEC)) {
  void* memory = ftruncate(memoryFile_, sharedSize) == 0
                     ? mmap(nullptr, sharedSize, PROT_READ | PROT_WRITE, MAP_SHARED, memoryFile_, 0)
                     : MAP_FAILED;
  memory_ = memory != MAP_FAILED ? static_cast<std::uint8_t*>(memory) : nullptr;
}

Cage::~Cage() {
  stop();
  if (memory_ != nullptr)
    munmap(memory_, sharedSize);
  close(memoryFile_);
}

llvm::MutableArrayRef<std::uint8_t> Cage::at(std::uint64_t address, std::uint64_t size) const {
  require(memory_ != nullptr);
  if (address - layout::begin > sharedSize || size > layout::end - address)
    fail("an address beyond the memory that is shared with the code");
  return {memory_ + (address - layout::begin), size};
}

llvm::MutableArrayRef<std::uint8_t> Cage::reach(std::uint64_t address, std::uint64_t size,
                                                bool writes) const {
  if (size == 0)
    return {};
  if (llvm::none_of(allowed_, [&](const layout::Protection& each) {
        return address - each.begin < each.size && size <= each.begin + each.size - address &&
               (each.access & (writes ? PROT_WRITE : PROT_READ)) != 0;
      }))
    throw Stop{Ending::Undefined, writes ? "a write out of bounds" : "a read out of bounds"};
  return at(address, size);
}

std::uint64_t Cage::wordAt(std::uint64_t address) const {
  std::uint64_t word = 0;
  std::memcpy(&word, reach(address, wordBytes(), false).data(), wordBytes());
  return word;
}

layout::Control& Cage::control() const {
  return *reinterpret_cast<layout::Control*>(at(layout::control, sizeof(layout::Control)).data());
}

void Cage::allow(std::vector<layout::Protection> pages) {
  if (pages.size() > std::size(control().protections) / 2)
    fail("too many buffers");
  allowed_ = std::move(pages);
  std::ranges::sort(allowed_, {}, keyOf);
}

void Cage::start() {
  const bool isArm = architecture_ == Architecture::Arm;
  const std::string name = isArm ? "aarch64" : "x86_64";
  std::vector<std::string> words = {folder_ + "/irstep-runner-" + name};
  if (isEmulated_ && architecture_ == Architecture::I386)
    fail("32-bit instructions that this processor lacks");
  if (isEmulated_) {
    const llvm::ErrorOr<std::string> emulator = llvm::sys::findProgramByName("qemu-" + name);
    if (!emulator)
      fail(isArm ? "no qemu-aarch64 to run the code"
                 : "no qemu-x86_64 for the instructions that this processor lacks");
    words.insert(words.begin(), {*emulator, "-cpu",
                                 isArm ? "max,pauth-impdef=on,sve-default-vector-length=" +
                                             std::to_string(scalableBytes)
                                       : "max"});
  }
  writeFilter(isEmulated_, control());
  control().isEmulated = isEmulated_ ? 1 : 0;
  control().protectionCount = 0;
  std::vector<char*> pointers(words.size() + 1);
  llvm::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  // Unlike a pipe, a socket can be written to with no signal when its reader is gone.
  std::array<int, 2> go{};
  std::array<int, 2> stopped{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, go.data()) == 0 &&
          pipe2(stopped.data(), O_CLOEXEC) == 0);
  const int library =
      isEmulated_ ? open((folder_ + "/libirstep-confine.so").c_str(), O_RDONLY | O_CLOEXEC) : -1;
  process_ = fork();
  if (process_ == 0)
    become(pointers, go[0], stopped[1], memoryFile_, library);
  for (const int file : {go[0], stopped[1], library})
    close(file);
  go_ = go[1];
  stopped_ = stopped[0];
  applied_.clear();
  // It stops for the first time only when its filter is in place.
  try {
    require(process_ > 0);
    await(startingSeconds);
  } catch (const Stop&) {
    stop();
    require(false);
  }
  context_ = control().context;
  require(context_ - layout::signalStack < layout::end - layout::signalStack);
  firstFrame_ = at(context_, layout::end - context_).vec();
}

void Cage::stop() {
  if (process_ > 0) {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }
  process_ = 0;
  close(std::exchange(go_, -1));
  close(std::exchange(stopped_, -1));
}

void Cage::await(double seconds) {
  const auto used = [&] {
    clockid_t clock = 0;
    timespec time{};
    clock_getcpuclockid(process_, &clock);
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  };
  // A busy machine must not pass for a loop, so its own time counts, unless it sleeps for good.
  std::optional<double> limit;
  pollfd waited{stopped_, POLLIN, 0};
  for (unsigned polls = 0; poll(&waited, 1, pollMilliseconds) <= 0; ++polls) {
    limit = limit.value_or(used() + seconds);
    if (used() > *limit || polls * pollMilliseconds > 1000 * (startingSeconds + 50 * seconds)) {
      stop();
      throw Stop{Ending::OutOfFuel, "too long a run"};
    }
  }
  if (char byte = 0; read(stopped_, &byte, 1) != 1) {
    int status = 0;
    kill(process_, SIGKILL);
    waitpid(std::exchange(process_, 0), &status, 0);
    stop();
    fail(WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS ? "a system call"
                                                           : "code that ends its process");
  }
}

void Cage::reset(bool emulates) {
  emulates |= architecture_ == Architecture::Arm || !isOnX86;
  if (std::exchange(isEmulated_, emulates) != emulates)
    stop();
  if (process_ == 0)
    start();
  llvm::copy(firstFrame_, at(context_, firstFrame_.size()).begin());
  // Linux has a segment in which a 64-bit process runs 32-bit code.
  if (architecture_ == Architecture::I386)
    at(context_ + x86CodeSegment, 1).front() = 0x23;
}

Cage::Pause Cage::resume(double seconds) {
  std::vector<layout::Protection> changes;
  std::ranges::set_difference(applied_, allowed_, std::back_inserter(changes), {}, keyOf, keyOf);
  for (layout::Protection& each : changes)
    each.access = PROT_NONE;
  std::ranges::set_difference(allowed_, applied_, std::back_inserter(changes), {}, keyOf, keyOf);
  applied_ = allowed_;
  llvm::copy(changes, control().protections);
  control().protectionCount = changes.size();
  const char byte = 0;
  send(go_, &byte, 1, MSG_NOSIGNAL);
  await(seconds);
  if (control().context != context_) {
    stop();
    fail("code that takes over its process");
  }
  return {static_cast<int>(control().signal), control().faultAddress};
}

std::uint64_t& Cage::general(unsigned number) {
  // In the order rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip.
  static constexpr std::uint8_t x86[] = {13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16};
  const unsigned offset = architecture_ != Architecture::Arm ? x86Registers + 8 * x86[number]
                                                             : armRegisters + 8 * number;
  return *reinterpret_cast<std::uint64_t*>(at(context_ + offset, 8).data());
}

std::uint64_t& Cage::counter() {
  return general(architecture_ == Architecture::Arm ? 32 : 16);
}

std::uint8_t* Cage::record(std::uint32_t magic) {
  for (std::uint64_t address = context_ + armRecords;;) {
    std::array<std::uint32_t, 2> header{};
    std::memcpy(header.data(), at(address, 8).data(), 8);
    if (header[0] == magic)
      return at(address, 16 + 33 * scalableBytes + 32 * 16).data();
    if (header[1] == 0)
      fail("registers that the emulator lacks");
    address += header[1];
  }
}

unsigned Cage::vectorBytes() const {
#ifdef __x86_64__
  if (!isEmulated_)
    return __builtin_cpu_supports("avx512f") ? 64 : __builtin_cpu_supports("avx") ? 32 : 16;
#endif
  return architecture_ == Architecture::Arm ? scalableBytes : 32;
}

std::uint8_t* Cage::vectorPart(unsigned number, unsigned offset, bool predicate, bool writes) {
  if (architecture_ == Architecture::Arm) {
    if (predicate)
      return record(armScalable) + 16 + 32 * scalableBytes + number * scalableBytes / 8;
    return record(armScalable) + 16 + number * scalableBytes + offset;
  }
  std::uint64_t area = 0;
  std::memcpy(&area, at(context_ + x86FloatPointer, 8).data(), 8);
  // The parts of XSAVE's area. One whose bit is clear holds zeros, whatever the area says.
  const unsigned part = offset < 16 ? 1 : offset < 32 ? 2 : 6;
  if (offset >= vectorBytes())
    fail(lackedInstruction);
  unsigned start = part == 1 ? 160 : 576;
  unsigned size = 256;
#ifdef __x86_64__
  // Only this part lies elsewhere on some processors.
  static const auto widest = [] {
    std::array<unsigned, 4> words{};
    __cpuid_count(0xd, 6, words[0], words[1], words[2], words[3]);
    return std::pair(words[0], words[1]);
  }();
  if (part == 6)
    std::tie(size, start) = widest;
#endif
  const llvm::MutableArrayRef<std::uint8_t> bytes = at(area + start, size);
  std::uint8_t& present = at(area + 512, 1).front();
  if ((present >> part & 1) == 0)
    llvm::fill(bytes, 0);
  present |= (writes ? 1 : 0) << part;
  return bytes.data() + (part == 6 ? number * 32 + offset - 32 : number * 16);
}

void Cage::setVector(unsigned number, llvm::ArrayRef<std::uint8_t> bytes, bool predicate) {
  for (unsigned offset = 0; offset < bytes.size(); offset += 16)
    llvm::copy(bytes.drop_front(offset).take_front(16),
               vectorPart(number, offset, predicate, true));
  // The low halves are saved twice.
  if (architecture_ == Architecture::Arm && !predicate)
    llvm::copy(bytes.take_front(16), record(armFloats) + 16 + 16 * number);
}

void Cage::getVector(unsigned number, llvm::MutableArrayRef<std::uint8_t> bytes, bool predicate) {
  for (unsigned offset = 0; offset < bytes.size(); offset += 16)
    std::copy_n(vectorPart(number, offset, predicate, false),
                std::min<std::size_t>(bytes.size() - offset, 16), bytes.begin() + offset);
}

} // namespace irstep::check::native
