; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 -global-isel -new-reg-bank-select %s -o -
define i32 @blended(i32 %a, i32 %b, i32 %round) {
  %mean = call i32 @llvm.amdgcn.lerp(i32 %a, i32 %b, i32 %round)
  ret i32 %mean
}
