; The other files here are what older tools wrote for this one:
;   opt-14 -passes='cgscc(inline),function(loop-mssa(licm),instcombine),globaldce' -print-changed
;   opt-19 with the same passes, and -print-after-all -print-before-all
;   opt-14 -enable-new-pm=0 -inline -licm -instcombine -globaldce -print-before-all -print-after-all
;   llc-14 -O0 -filter-print-funcs=square -print-after-all
; and for nest.ll:
;   opt-16 -passes='loop-mssa(licm),loop(indvars,loop-unroll-full)' -print-changed, and the same
;   with -print-module-scope
target triple = "x86_64-unknown-linux-gnu"

declare void @use(i32)

define internal i32 @square(i32 %x) {
  %1 = mul i32 %x, %x
  ret i32 %1
}

define i32 @walk(i32 %n) {
  br label %loop

loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %1 = call i32 @square(i32 %n)
  call void @use(i32 %1)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %2

2:
  %3 = mul i32 %n, 2
  ret i32 %3
}
