; RUN: opt -O2 -mcpu=x86-64-v3 %s
; RUN: opt -passes='loop-mssa(loop-rotate,licm)' %s
;
; void scale(float *restrict out, const float *in, const float *factor, int count) {
;   for (int i = 0; i < count; ++i)
;     out[i] = in[i] * *factor;
; }

target triple = "x86_64-unknown-linux-gnu"

define void @scale(ptr noalias %out, ptr %in, ptr %factor, i32 %count) {
entry:
  br label %test

test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %count
  br i1 %more, label %body, label %exit

body:
  %index = sext i32 %i to i64
  %from = getelementptr inbounds float, ptr %in, i64 %index
  %element = load float, ptr %from
  %by = load float, ptr %factor
  %scaled = fmul float %element, %by
  %to = getelementptr inbounds float, ptr %out, i64 %index
  store float %scaled, ptr %to
  %next = add nsw i32 %i, 1
  br label %test

exit:
  ret void
}
