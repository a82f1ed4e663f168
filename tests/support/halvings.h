#pragma once

namespace irstep::test {

/// Each lane leaves its loop at another time.
constexpr const char* halvings = R"(define i32 @halvings(i32 %n) {
entry:
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %half, %loop ]
  %count = phi i32 [ 0, %entry ], [ %more, %loop ]
  %half = lshr i32 %left, 1
  %more = add i32 %count, 1
  %done = icmp eq i32 %half, 0
  br i1 %done, label %end, label %loop
end:
  ret i32 %more
}
)";

} // namespace irstep::test
