declare void @use(i32, i32)

; It has the name of a block of @nest.
define void @outer() {
  ret void
}

define void @nest(i32 %n, i32 %k) {
entry:
  br label %outer

outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %invariant = mul i32 %k, 3
  br label %inner

inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  call void @use(i32 %invariant, i32 %j)
  %j.next = add i32 %j, 1
  %again = icmp slt i32 %j.next, 2
  br i1 %again, label %inner, label %latch

latch:
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %outer, label %done

done:
  ret void
}
