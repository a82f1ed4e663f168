; One of each kind of instruction and operand that prints in its own way.
target triple = "x86_64-unknown-linux-gnu"

%0 = type { i32, ptr }
%"pair of" = type { i8, [2 x %0] }

$shared = comdat any

@0 = private unnamed_addr constant [3 x i8] c"#1\00"
@table = global [2 x ptr] [ptr @0, ptr blockaddress(@jumps, %far)], section "a#1", align 16
@counter = thread_local global i32 0
@other = alias i32, ptr @counter

declare i32 @personality(...)
declare void @sink(...)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare void @pause()

define linkonce_odr fastcc noundef i32 @shared(i32 signext %0, ptr %"odd name") #0 comdat {
  %2 = alloca %"pair of", i32 %0, align 8
  %3 = getelementptr inbounds nuw %0, ptr %2, i64 1, i32 1
  store atomic volatile ptr getelementptr (i8, ptr @0, i64 1), ptr %3 syncscope("singlethread") release, align 8
  %4 = load i32, ptr %"odd name", align 4, !range !0, !noundef !1
  %5 = atomicrmw volatile umax ptr @counter, i32 %4 seq_cst, align 4
  %6 = cmpxchg weak ptr %3, i32 %4, i32 %5 acq_rel monotonic, align 4
  fence syncscope("singlethread") acquire
  %7 = extractvalue { i32, i1 } %6, 0
  %8 = insertvalue { i32, i1 } %6, i1 true, 1
  %9 = or disjoint i32 %7, 1
  %10 = icmp samesign ult i32 %9, %0
  %11 = select i1 %10, i32 %9, i32 poison
  %12 = freeze i32 %11
  %13 = va_arg ptr %3, i32
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  call void (...) @sink({ i32, i1 } %8, i32 %13, ptr @0) #1 [ "deopt"(i32 %12, ptr %2) ]
  %14 = call i32 asm sideeffect "# %0 #1", "=r,r"(i32 %12)
  ret i32 %14
}

define <2 x float> @vectors(<2 x float> %v, float %x) strictfp {
entry:
  %put = insertelement <2 x float> %v, float %x, i64 1
  %mixed = shufflevector <2 x float> %put, <2 x float> splat (float 1.5), <2 x i32> <i32 3, i32 poison>
  %lane = extractelement <2 x float> %mixed, i64 0
  %exact = call float @llvm.experimental.constrained.fadd.f32(float %lane, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %again = insertelement <2 x float> %mixed, float %exact, i64 0
  %negated = fneg nnan nsz <2 x float> %again
  ret <2 x float> %negated
}

define i32 @jumps(i32 %n, ptr %to) personality ptr @personality {
entry:
  switch i32 %n, label %call [
    i32 1, label %indirect
    i32 2, label %far
  ]
indirect:
  indirectbr ptr %to, [label %far]
call:
  invoke void (...) @sink(i32 %n) to label %assembly unwind label %pad
assembly:
  callbr void asm "", "!i"() to label %far [label %dead.end]
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null
  resume { ptr, i32 } %caught
dead.end:
  unreachable
nobody:
  br label %far
far:
  %result = phi i32 [ 2, %entry ], [ %n, %indirect ], [ 3, %assembly ], [ undef, %nobody ]
  ret i32 %result
}

define ptr addrspace(1) @collected(ptr addrspace(1) %object) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @pause, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %object) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  ret ptr addrspace(1) %moved
}

attributes #0 = { nounwind "note"="#7" }
attributes #1 = { cold }

!0 = !{i32 0, i32 9}
!1 = !{}
!2 = !{!3}
!3 = distinct !{!3, !4}
!4 = distinct !{!4}
