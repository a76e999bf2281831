; ModuleID = 'quote.cu'
source_filename = "quote.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Order = type { i8, double, i16 }

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite)
define dso_local ptx_kernel void @quote(ptr noundef writeonly captures(none) initializes((0, 8)) %0, ptr noundef readonly byval(%struct.Order) align 8 captures(none) %1, float noundef %2) local_unnamed_addr #0 !dbg !12 {
    #dbg_value(ptr %0, !26, !DIExpression(), !29)
    #dbg_declare(ptr %1, !27, !DIExpression(), !30)
    #dbg_value(float %2, !28, !DIExpression(), !29)
  %4 = getelementptr inbounds nuw i8, ptr %1, i64 8, !dbg !31
  %5 = load double, ptr %4, align 8, !dbg !31, !tbaa !32
  %6 = getelementptr inbounds nuw i8, ptr %1, i64 16, !dbg !36
  %7 = load i16, ptr %6, align 8, !dbg !36, !tbaa !37
  %8 = sitofp i16 %7 to double, !dbg !38
  %9 = fmul contract double %5, %8, !dbg !39
  %10 = load i8, ptr %1, align 8, !dbg !40, !tbaa !41
  %11 = icmp eq i8 %10, 0, !dbg !42
  %12 = fpext contract float %2 to double, !dbg !43
  %13 = select i1 %11, double 0.000000e+00, double %12, !dbg !42
  %14 = fadd contract double %9, %13, !dbg !44
  store double %14, ptr %0, align 8, !dbg !45, !tbaa !46
  ret void, !dbg !47
}

attributes #0 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_75" "target-features"="+ptx88,+sm_75" "uniform-work-group-size"="true" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!llvm.errno.tbaa = !{!8}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "quote.cu", directory: ".")
!2 = !{i32 7, !"Dwarf Version", i32 2}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!6 = !{i32 7, !"frame-pointer", i32 2}
!7 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C++ TBAA"}
!12 = distinct !DISubprogram(name: "quote", scope: !1, file: !1, line: 11, type: !13, scopeLine: 11, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !25)
!13 = !DISubroutineType(types: !14)
!14 = !{null, !15, !17, !24}
!15 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !16, size: 64)
!16 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!17 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Order", file: !1, line: 5, size: 192, flags: DIFlagTypePassByValue, elements: !18, identifier: "_ZTS5Order")
!18 = !{!19, !21, !22}
!19 = !DIDerivedType(tag: DW_TAG_member, name: "express", scope: !17, file: !1, line: 6, baseType: !20, size: 8)
!20 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!21 = !DIDerivedType(tag: DW_TAG_member, name: "price", scope: !17, file: !1, line: 7, baseType: !16, size: 64, offset: 64)
!22 = !DIDerivedType(tag: DW_TAG_member, name: "quantity", scope: !17, file: !1, line: 8, baseType: !23, size: 16, offset: 128)
!23 = !DIBasicType(name: "short", size: 16, encoding: DW_ATE_signed)
!24 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!25 = !{!26, !27, !28}
!26 = !DILocalVariable(name: "total", arg: 1, scope: !12, file: !1, line: 11, type: !15)
!27 = !DILocalVariable(name: "order", arg: 2, scope: !12, file: !1, line: 11, type: !17)
!28 = !DILocalVariable(name: "surcharge", arg: 3, scope: !12, file: !1, line: 11, type: !24)
!29 = !DILocation(line: 0, scope: !12)
!30 = !DILocation(line: 11, column: 55, scope: !12)
!31 = !DILocation(line: 12, column: 18, scope: !12)
!32 = !{!33, !34, i64 8}
!33 = !{!"_ZTS5Order", !10, i64 0, !34, i64 8, !35, i64 16}
!34 = !{!"double", !10, i64 0}
!35 = !{!"short", !10, i64 0}
!36 = !DILocation(line: 12, column: 32, scope: !12)
!37 = !{!33, !35, i64 16}
!38 = !DILocation(line: 12, column: 26, scope: !12)
!39 = !DILocation(line: 12, column: 24, scope: !12)
!40 = !DILocation(line: 12, column: 50, scope: !12)
!41 = !{!33, !10, i64 0}
!42 = !DILocation(line: 12, column: 44, scope: !12)
!43 = !DILocation(line: 12, column: 43, scope: !12)
!44 = !DILocation(line: 12, column: 41, scope: !12)
!45 = !DILocation(line: 12, column: 10, scope: !12)
!46 = !{!34, !34, i64 0}
!47 = !DILocation(line: 13, column: 1, scope: !12)
