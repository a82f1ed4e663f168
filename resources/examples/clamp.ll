; RUN: opt -O2 %s
; RUN: opt -passes=sroa,simplifycfg,instcombine %s
;
; int clamp(int value, int low, int high) {
;   if (value < low) value = low;
;   if (value > high) value = high;
;   return value;
; }

target triple = "x86_64-unknown-linux-gnu"

define i32 @clamp(i32 %value, i32 %low, i32 %high) {
entry:
  %value.slot = alloca i32
  %low.slot = alloca i32
  %high.slot = alloca i32
  store i32 %value, ptr %value.slot
  store i32 %low, ptr %low.slot
  store i32 %high, ptr %high.slot
  %given = load i32, ptr %value.slot
  %floor = load i32, ptr %low.slot
  %below = icmp slt i32 %given, %floor
  br i1 %below, label %raise, label %check

raise:
  %floor.again = load i32, ptr %low.slot
  store i32 %floor.again, ptr %value.slot
  br label %check

check:
  %raised = load i32, ptr %value.slot
  %ceiling = load i32, ptr %high.slot
  %above = icmp sgt i32 %raised, %ceiling
  br i1 %above, label %lower, label %done

lower:
  %ceiling.again = load i32, ptr %high.slot
  store i32 %ceiling.again, ptr %value.slot
  br label %done

done:
  %result = load i32, ptr %value.slot
  ret i32 %result
}
