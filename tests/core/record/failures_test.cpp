#include "tests/core/record/recording.h"
#include "tests/support/stock_faults.h"

#include <csignal>

namespace irstep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using trace::FailureKind;

void expectFailure(const Recording& recording, FailureKind kind, std::string_view pass,
                   std::string_view function) {
  const trace::Step& step = recording.trace.steps().back();
  EXPECT_TRUE(step.failed);
  EXPECT_EQ(step.pass, pass);
  EXPECT_EQ(step.unit, recording.unit(function));
  EXPECT_EQ(recording.trace.failure().value().kind, kind);
  EXPECT_THAT(recording.trace.failure()->summary, HasSubstr(std::string(function)));
  EXPECT_EQ(recording.trace.ending().value().exitStatus, recording.outcome.status);
}

TEST(Failures, ACrashKeepsTheStepsBeforeIt) {
  if (!llvmHasFault("crash-low-half"))
    return;
  const Recording recording({"llc", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-o", "-",
                             "-run-pass=machine-cse,si-fold-operands", "-disable-symbolication",
                             faultInput("crash-low-half.mir")});
  expectFailure(recording, FailureKind::Crash, "si-fold-operands", "low_half");
  EXPECT_THAT(recording.passes(), ElementsAre("input", "machine-cse", "si-fold-operands"));
  EXPECT_EQ(recording.outcome.status, 128 + SIGSEGV);
  EXPECT_THAT(recording.trace.failure()->message, HasSubstr("Stack dump"));
}

TEST(Failures, AFatalErrorHasLlvmsMessage) {
  if (!llvmHasFault("crash-byte-distance"))
    return;
  const Recording recording({"llc", "-mcpu=gfx1100", "-global-isel", "-new-reg-bank-select", "-o",
                             "-", "-disable-symbolication", faultInput("crash-byte-distance.ll")});
  expectFailure(recording, FailureKind::FatalError, "amdgpu-regbanklegalize", "distance");
  EXPECT_THAT(recording.trace.failure()->summary, HasSubstr("llvm.amdgcn.sad.u8"));
}

TEST(Failures, AHangIsEnded) {
  const Recording recording({"opt", LOAD_QUIET_PASSES, "-passes=planted-hang", "-disable-output",
                             "--pass-timeout=1", recorderInput("sum.ll")});
  expectFailure(recording, FailureKind::Timeout, "planted-hang", "scaled");
  EXPECT_EQ(recording.outcome.status, 124);
}

TEST(Failures, APassThatEatsMemoryIsEnded) {
  const Recording recording({"opt", "-disable-output", "--memory-limit=400",
                             "-unroll-count=50000000", "-unroll-threshold=4000000000",
                             "-passes=loop-unroll"},
                            R"(define void @spin(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 50000000
  br i1 %more, label %loop, label %done
done:
  ret void
})");
  expectFailure(recording, FailureKind::OutOfMemory, "loop-unroll", "spin");
}

TEST(Failures, AParseErrorHasItsPlace) {
  const Recording ir({"opt", "-disable-output"}, "define void @f() {\n  ret nonsense\n}\n");
  EXPECT_TRUE(ir.trace.steps().empty());
  EXPECT_EQ(ir.outcome.status, 1);
  EXPECT_EQ(ir.trace.ending()->error, "expected type");
  EXPECT_EQ(std::pair(ir.trace.ending()->line, ir.trace.ending()->column), std::pair(2U, 7U));

  const Recording mir({"llc", "-x=mir", "-run-pass=none"},
                      "---\nname: f\nbody: |\n  bb.0:\n    NONSENSE\n...\n");
  EXPECT_EQ(mir.trace.ending()->error, "unknown machine instruction name 'NONSENSE'");
  EXPECT_EQ(std::pair(mir.trace.ending()->line, mir.trace.ending()->column), std::pair(5U, 5U));
}

TEST(Failures, InvalidIrGetsTheVerifiersFinding) {
  for (const char* tool : {"opt", "llc"}) {
    const Recording recording({tool, "-o", "/dev/null"},
                              "define i32 @f() {\n %a = add i32 %a, 1\n ret i32 %a\n}\n");
    EXPECT_THAT(recording.trace.ending()->error,
                HasSubstr("Only PHI nodes may reference their own"));
  }
}

TEST(Failures, BadFlagsAreNamed) {
  EXPECT_THAT(Recording({"opt", "-nonsense"}).trace.ending()->error,
              HasSubstr("Unknown command line argument '-nonsense'"));
  EXPECT_THAT(Recording({"opt", "-passes=nonsense", "-disable-output"}).trace.ending()->error,
              HasSubstr("unknown pass name 'nonsense'"));
  const Outcome ours = runCli({"llc", "--stop-at=soon"});
  EXPECT_EQ(ours.status, 2);
  EXPECT_THAT(ours.err, HasSubstr("--stop-at takes STEP, not 'soon'"));
}

} // namespace
} // namespace irstep::test
