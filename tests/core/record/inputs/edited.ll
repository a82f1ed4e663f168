; planted/edits.cpp finds these values by their names.

declare void @g(i32)

define i32 @f(i32 %x, i32 %y, ptr %p, <2 x i32> %v) !dbg !3 {
entry:
  %sum = add i32 %x, 1, !dbg !5
  %product = mul i32 %y, 3
    #dbg_value(i32 %sum, !6, !DIExpression(), !5)
    #dbg_value(!DIArgList(i32 %x, i32 %y), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !5)
  %less = icmp slt i32 %x, %y
  %address = getelementptr i8, ptr %p, i64 4
  %one = load i32, ptr %p, align 4, !first !7
  %two = load atomic i32, ptr %address seq_cst, align 4, !first !7, !second !7
  %mixed = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 3>
  call void @g(i32 %x), !dbg !5
  switch i32 %x, label %left [ i32 1, label %right ]
left:
  br label %exit
right:
  br label %exit
exit:
  %merged = phi i32 [ %one, %left ], [ %two, %right ]
  ret i32 %merged
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "edited.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 1, scope: !3)
!6 = !DILocalVariable(name: "value", scope: !3)
!7 = !{i32 7}
