target triple = "x86_64-unknown-linux-gnu"

define internal i32 @scaled(i32 %x, i32 %unused) noinline {
  %1 = mul i32 %x, 8
  %2 = add i32 %1, 0
  ret i32 %2
}

define internal i32 @never() {
  ret i32 1
}

define i32 @sum(ptr %values, i32 %count, i32 %bias) {
entry:
  %total = alloca i32
  store i32 0, ptr %total
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %twice = add i32 %bias, %bias
  %at = getelementptr i32, ptr %values, i32 %i
  %value = load i32, ptr %at
  %big = call i32 @scaled(i32 %value, i32 %i)
  %old = load i32, ptr %total
  %part = add i32 %old, %big
  %new = add i32 %part, %twice
  store i32 %new, ptr %total
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %done

done:
  %result = load i32, ptr %total
  ret i32 %result
}
