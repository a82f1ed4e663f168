; RUN: opt -O1 %s
; RUN: llc %s
;
; C compiled with -g -gembed-source. F9 shows the source: select a line there, or in the diff.

source_filename = "brighten.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i32 @brighten(ptr noundef %row, i32 noundef %width, i32 noundef %percent) #0 !dbg !8 {
entry:
  %row.addr = alloca ptr, align 8
  %width.addr = alloca i32, align 4
  %percent.addr = alloca i32, align 4
  %clipped = alloca i32, align 4
  %x = alloca i32, align 4
  %scaled = alloca i32, align 4
  store ptr %row, ptr %row.addr, align 8
    #dbg_declare(ptr %row.addr, !15, !DIExpression(), !24)
  store i32 %width, ptr %width.addr, align 4
    #dbg_declare(ptr %width.addr, !16, !DIExpression(), !25)
  store i32 %percent, ptr %percent.addr, align 4
    #dbg_declare(ptr %percent.addr, !17, !DIExpression(), !26)
    #dbg_declare(ptr %clipped, !18, !DIExpression(), !27)
  store i32 0, ptr %clipped, align 4, !dbg !28
    #dbg_declare(ptr %x, !19, !DIExpression(), !29)
  store i32 0, ptr %x, align 4, !dbg !30
  br label %for.cond, !dbg !31

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load i32, ptr %x, align 4, !dbg !32
  %1 = load i32, ptr %width.addr, align 4, !dbg !33
  %cmp = icmp slt i32 %0, %1, !dbg !34
  br i1 %cmp, label %for.body, label %for.end, !dbg !35

for.body:                                         ; preds = %for.cond
    #dbg_declare(ptr %scaled, !21, !DIExpression(), !36)
  %2 = load ptr, ptr %row.addr, align 8, !dbg !37
  %3 = load i32, ptr %x, align 4, !dbg !38
  %idxprom = sext i32 %3 to i64, !dbg !37
  %arrayidx = getelementptr inbounds i8, ptr %2, i64 %idxprom, !dbg !37
  %4 = load i8, ptr %arrayidx, align 1, !dbg !37
  %conv = zext i8 %4 to i32, !dbg !37
  %5 = load i32, ptr %percent.addr, align 4, !dbg !39
  %mul = mul nsw i32 %conv, %5, !dbg !40
  %div = sdiv i32 %mul, 100, !dbg !41
  store i32 %div, ptr %scaled, align 4, !dbg !42
  %6 = load i32, ptr %scaled, align 4, !dbg !43
  %cmp1 = icmp sgt i32 %6, 255, !dbg !44
  %conv2 = zext i1 %cmp1 to i32, !dbg !44
  %7 = load i32, ptr %clipped, align 4, !dbg !45
  %add = add nsw i32 %7, %conv2, !dbg !46
  store i32 %add, ptr %clipped, align 4, !dbg !47
  %8 = load i32, ptr %scaled, align 4, !dbg !48
  %call = call i32 @saturate(i32 noundef %8), !dbg !49
  %conv3 = trunc i32 %call to i8, !dbg !50
  %9 = load ptr, ptr %row.addr, align 8, !dbg !51
  %10 = load i32, ptr %x, align 4, !dbg !52
  %idxprom4 = sext i32 %10 to i64, !dbg !51
  %arrayidx5 = getelementptr inbounds i8, ptr %9, i64 %idxprom4, !dbg !51
  store i8 %conv3, ptr %arrayidx5, align 1, !dbg !53
  br label %for.inc, !dbg !54

for.inc:                                          ; preds = %for.body
  %11 = load i32, ptr %x, align 4, !dbg !55
  %inc = add nsw i32 %11, 1, !dbg !56
  store i32 %inc, ptr %x, align 4, !dbg !57
  br label %for.cond, !dbg !58, !llvm.loop !59

for.end:                                          ; preds = %for.cond
  %12 = load i32, ptr %clipped, align 4, !dbg !64
  ret i32 %12, !dbg !65
}

define internal i32 @saturate(i32 noundef %value) #0 !dbg !66 {
entry:
  %retval = alloca i32, align 4
  %value.addr = alloca i32, align 4
  store i32 %value, ptr %value.addr, align 4
    #dbg_declare(ptr %value.addr, !70, !DIExpression(), !71)
  %0 = load i32, ptr %value.addr, align 4, !dbg !72
  %cmp = icmp sgt i32 %0, 255, !dbg !74
  br i1 %cmp, label %if.then, label %if.end, !dbg !75

if.then:                                          ; preds = %entry
  store i32 255, ptr %retval, align 4, !dbg !76
  br label %return, !dbg !76

if.end:                                           ; preds = %entry
  %1 = load i32, ptr %value.addr, align 4, !dbg !77
  store i32 %1, ptr %retval, align 4, !dbg !78
  br label %return, !dbg !78

return:                                           ; preds = %if.end, %if.then
  %2 = load i32, ptr %retval, align 4, !dbg !79
  ret i32 %2, !dbg !80
}

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "brighten.c", directory: ".", checksumkind: CSK_MD5, checksum: "26fa07e0a4caa8c970241ccb63ee4651", source: "// Scales each pixel of a row, and keeps it within a byte.\0Astatic int saturate(int value) {\0A  if (value > 255)\0A    return 255;\0A  return value;\0A}\0A\0Aint brighten(unsigned char *row, int width, int percent) {\0A  int clipped = 0;\0A  for (int x = 0; x < width; ++x) {\0A    int scaled = row[x] * percent / 100;\0A    clipped += scaled > 255;\0A    row[x] = saturate(scaled);\0A  }\0A  return clipped;\0A}\0A")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = distinct !DISubprogram(name: "brighten", scope: !1, file: !1, line: 8, type: !9, scopeLine: 8, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14, keyInstructions: true)
!9 = !DISubroutineType(types: !10)
!10 = !{!11, !12, !11, !11}
!11 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!12 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !13, size: 64)
!13 = !DIBasicType(name: "unsigned char", size: 8, encoding: DW_ATE_unsigned_char)
!14 = !{!15, !16, !17, !18, !19, !21}
!15 = !DILocalVariable(name: "row", arg: 1, scope: !8, file: !1, line: 8, type: !12)
!16 = !DILocalVariable(name: "width", arg: 2, scope: !8, file: !1, line: 8, type: !11)
!17 = !DILocalVariable(name: "percent", arg: 3, scope: !8, file: !1, line: 8, type: !11)
!18 = !DILocalVariable(name: "clipped", scope: !8, file: !1, line: 9, type: !11)
!19 = !DILocalVariable(name: "x", scope: !20, file: !1, line: 10, type: !11)
!20 = distinct !DILexicalBlock(scope: !8, file: !1, line: 10, column: 3)
!21 = !DILocalVariable(name: "scaled", scope: !22, file: !1, line: 11, type: !11)
!22 = distinct !DILexicalBlock(scope: !23, file: !1, line: 10, column: 35)
!23 = distinct !DILexicalBlock(scope: !20, file: !1, line: 10, column: 3)
!24 = !DILocation(line: 8, column: 29, scope: !8)
!25 = !DILocation(line: 8, column: 38, scope: !8)
!26 = !DILocation(line: 8, column: 49, scope: !8)
!27 = !DILocation(line: 9, column: 7, scope: !8)
!28 = !DILocation(line: 9, column: 7, scope: !8, atomGroup: 1, atomRank: 1)
!29 = !DILocation(line: 10, column: 12, scope: !20)
!30 = !DILocation(line: 10, column: 12, scope: !20, atomGroup: 2, atomRank: 1)
!31 = !DILocation(line: 10, column: 8, scope: !20)
!32 = !DILocation(line: 10, column: 19, scope: !23)
!33 = !DILocation(line: 10, column: 23, scope: !23)
!34 = !DILocation(line: 10, column: 21, scope: !23, atomGroup: 3, atomRank: 1)
!35 = !DILocation(line: 10, column: 3, scope: !20, atomGroup: 4, atomRank: 1)
!36 = !DILocation(line: 11, column: 9, scope: !22)
!37 = !DILocation(line: 11, column: 18, scope: !22)
!38 = !DILocation(line: 11, column: 22, scope: !22)
!39 = !DILocation(line: 11, column: 27, scope: !22)
!40 = !DILocation(line: 11, column: 25, scope: !22)
!41 = !DILocation(line: 11, column: 35, scope: !22, atomGroup: 5, atomRank: 2)
!42 = !DILocation(line: 11, column: 9, scope: !22, atomGroup: 5, atomRank: 1)
!43 = !DILocation(line: 12, column: 16, scope: !22)
!44 = !DILocation(line: 12, column: 23, scope: !22)
!45 = !DILocation(line: 12, column: 13, scope: !22)
!46 = !DILocation(line: 12, column: 13, scope: !22, atomGroup: 6, atomRank: 2)
!47 = !DILocation(line: 12, column: 13, scope: !22, atomGroup: 6, atomRank: 1)
!48 = !DILocation(line: 13, column: 23, scope: !22)
!49 = !DILocation(line: 13, column: 14, scope: !22, atomGroup: 7, atomRank: 3)
!50 = !DILocation(line: 13, column: 14, scope: !22, atomGroup: 7, atomRank: 2)
!51 = !DILocation(line: 13, column: 5, scope: !22)
!52 = !DILocation(line: 13, column: 9, scope: !22)
!53 = !DILocation(line: 13, column: 12, scope: !22, atomGroup: 7, atomRank: 1)
!54 = !DILocation(line: 14, column: 3, scope: !22, atomGroup: 9, atomRank: 1)
!55 = !DILocation(line: 10, column: 30, scope: !23)
!56 = !DILocation(line: 10, column: 30, scope: !23, atomGroup: 8, atomRank: 2)
!57 = !DILocation(line: 10, column: 30, scope: !23, atomGroup: 8, atomRank: 1)
!58 = !DILocation(line: 10, column: 3, scope: !23)
!59 = distinct !{!59, !60, !61, !62, !63}
!60 = !DILocation(line: 10, column: 3, scope: !20)
!61 = !DILocation(line: 14, column: 3, scope: !20)
!62 = !{!"llvm.loop.mustprogress"}
!63 = !{!"llvm.loop.unroll.disable"}
!64 = !DILocation(line: 15, column: 10, scope: !8, atomGroup: 10, atomRank: 2)
!65 = !DILocation(line: 15, column: 3, scope: !8, atomGroup: 10, atomRank: 1)
!66 = distinct !DISubprogram(name: "saturate", scope: !1, file: !1, line: 2, type: !67, scopeLine: 2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !69, keyInstructions: true)
!67 = !DISubroutineType(types: !68)
!68 = !{!11, !11}
!69 = !{!70}
!70 = !DILocalVariable(name: "value", arg: 1, scope: !66, file: !1, line: 2, type: !11)
!71 = !DILocation(line: 2, column: 25, scope: !66)
!72 = !DILocation(line: 3, column: 7, scope: !73)
!73 = distinct !DILexicalBlock(scope: !66, file: !1, line: 3, column: 7)
!74 = !DILocation(line: 3, column: 13, scope: !73, atomGroup: 1, atomRank: 2)
!75 = !DILocation(line: 3, column: 13, scope: !73, atomGroup: 1, atomRank: 1)
!76 = !DILocation(line: 4, column: 5, scope: !73, atomGroup: 2, atomRank: 1)
!77 = !DILocation(line: 5, column: 10, scope: !66, atomGroup: 3, atomRank: 2)
!78 = !DILocation(line: 5, column: 3, scope: !66, atomGroup: 3, atomRank: 1)
!79 = !DILocation(line: 6, column: 1, scope: !66, atomGroup: 4, atomRank: 2)
!80 = !DILocation(line: 6, column: 1, scope: !66, atomGroup: 4, atomRank: 1)
