define internal i32 @twice(i32 %x) !dbg !3 {
  %y = shl i32 %x, 1, !dbg !5
  ret i32 %y, !dbg !5
}

define i32 @f(i32 %x) !dbg !4 {
  %y = call i32 @twice(i32 %x), !dbg !6
  ret i32 %y, !dbg !8
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "a.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "twice", scope: !1, file: !1, line: 1, unit: !0, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 5, unit: !0, spFlags: DISPFlagDefinition)
!5 = !DILocation(line: 2, column: 3, scope: !3)
!6 = !DILocation(line: 6, column: 3, scope: !7)
!7 = distinct !DILexicalBlock(scope: !4, file: !1, line: 6)
!8 = !DILocation(line: 7, column: 3, scope: !4)
