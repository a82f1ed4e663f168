; RUN: llc -O1 -global-isel %s
; RUN: llc -O1 %s
;
; Mixes two bytes by a weight. AArch64 has no 8-bit or 16-bit arithmetic, so all is widened.

target triple = "aarch64-unknown-linux-gnu"

define i8 @blend(i8 %front, i8 %back, i8 %weight) {
entry:
  %rest = xor i8 %weight, -1
  %front.wide = zext i8 %front to i16
  %back.wide = zext i8 %back to i16
  %weight.wide = zext i8 %weight to i16
  %rest.wide = zext i8 %rest to i16
  %near = mul i16 %front.wide, %weight.wide
  %far = mul i16 %back.wide, %rest.wide
  %total = add i16 %near, %far
  %mean = udiv i16 %total, 255
  %result = trunc i16 %mean to i8
  ret i8 %result
}
