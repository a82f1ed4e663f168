// The process that runs machine code, with no library, for x86-64 or AArch64.
//
// It is only a processor for irstep to drive. Each fault stops it in a signal's handler, where
// irstep reads and sets the registers that the kernel has saved. So a call of a function that is
// not there, and the return from the first, are jumps to memory that cannot be run.

#include "core/check/native/layout.h"

namespace {

namespace layout = irstep::check::native::layout;

#ifdef __x86_64__
enum Call : long {
  Read = 0,
  Write = 1,
  Close = 3,
  Map = 9,
  Protect = 10,
  OnSignal = 13,
  Exit = 231,
  SignalStack = 131,
  Parent = 110,
  SetRegister = 158,
  Filter = 317
};

long call(Call number, uint64_t a = 0, uint64_t b = 0, uint64_t c = 0, uint64_t d = 0,
          uint64_t e = 0) {
  register uint64_t fourth asm("r10") = d;
  register uint64_t fifth asm("r8") = e;
  register uint64_t sixth asm("r9") = 0;
  long result = number;
  asm volatile("syscall"
               : "+a"(result)
               : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return result;
}

[[gnu::naked]] void restore() {
  asm("mov $15, %eax; syscall");
}
#else
enum Call : long {
  Read = 63,
  Write = 64,
  Close = 57,
  Map = 222,
  Protect = 226,
  OnSignal = 134,
  Exit = 94,
  SignalStack = 132,
  Parent = 173,
  Filter = 277
};

long call(Call number, uint64_t a = 0, uint64_t b = 0, uint64_t c = 0, uint64_t d = 0,
          uint64_t e = 0) {
  register uint64_t which asm("x8") = number;
  register uint64_t first asm("x0") = a;
  register uint64_t second asm("x1") = b;
  register uint64_t third asm("x2") = c;
  register uint64_t fourth asm("x3") = d;
  register uint64_t fifth asm("x4") = e;
  register uint64_t sixth asm("x5") = 0;
  asm volatile("svc 0"
               : "+r"(first)
               : "r"(which), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
               : "memory");
  return first;
}

[[gnu::naked]] void restore() {
  asm("mov x8, 139; svc 0");
}
#endif

template <typename Pointee>
uint64_t number(Pointee* pointer) {
  return reinterpret_cast<uint64_t>(pointer);
}

void require(bool holds) {
  if (!holds)
    call(Exit, 1);
}

layout::Control& control() {
  return *reinterpret_cast<layout::Control*>(layout::control);
}

void stop(int signal, const uint64_t* information, void* context) {
  control().signal = signal;
  control().faultAddress = information[2];
  control().context = number(context);
  char byte = 0;
  require(call(Write, layout::stoppedFile, number(&byte), 1) == 1);
  require(call(Read, layout::goFile, number(&byte), 1) == 1);
  for (uint64_t i = 0; i < control().protectionCount; ++i) {
    const layout::Protection& each = control().protections[i];
    require(call(Protect, each.begin, each.size, each.access) == 0);
  }
}

} // namespace

extern "C" [[noreturn]] void start() {
  constexpr uint64_t readWrite = 3;
  constexpr uint64_t sharedAndFixed = 0x11;
  require(call(Map, layout::begin, layout::end - layout::begin, 0, sharedAndFixed,
               layout::memoryFile) == layout::begin);
  require(call(Protect, layout::control, layout::end - layout::control, readWrite) == 0);
  const uint64_t stack[] = {layout::signalStack, 0, layout::end - layout::signalStack};
  require(call(SignalStack, number(stack)) == 0);
  // SA_SIGINFO, SA_RESTORER and SA_ONSTACK; and SIGILL, SIGTRAP, SIGBUS, SIGFPE and SIGSEGV.
  const uint64_t action[] = {number(stop), 0x0c00'0004, number(restore), 0};
  for (const uint64_t signal : (const uint64_t[]){4, 5, 7, 8, 11})
    require(call(OnSignal, signal, number(action), 0, 8) == 0);
#ifdef __x86_64__
  // 32-bit code needs its data segments.
  asm volatile("mov %%ss, %%eax; mov %%eax, %%ds; mov %%eax, %%es" : : : "eax");
  constexpr uint64_t fsBase = 0x1002;
  require(call(SetRegister, fsBase, layout::thread) == 0);
#else
  asm volatile("msr tpidr_el0, %0" : : "r"(layout::thread));
#endif
  if (control().isEmulated != 0) {
    // The emulator passes this on to `confine.cpp`.
    require(call(Parent) == 0);
  } else {
    call(Close, layout::memoryFile);
    const uint64_t program[] = {control().filterLength, number(control().filter)};
    require(call(Filter, 1, 0, number(program)) == 0);
  }
  __builtin_trap();
}
