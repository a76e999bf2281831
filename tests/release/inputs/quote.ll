; ModuleID = 'quote.cu'
source_filename = "quote.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Order = type { i8, double, i16 }

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite)
define dso_local ptx_kernel void @quote(ptr noundef writeonly captures(none) initializes((0, 8)) %total, ptr noundef readonly byval(%struct.Order) align 8 captures(none) %order, float noundef %surcharge) local_unnamed_addr #0 {
entry:
  %price = getelementptr inbounds nuw i8, ptr %order, i64 8
  %0 = load double, ptr %price, align 8, !tbaa !7
  %quantity = getelementptr inbounds nuw i8, ptr %order, i64 16
  %1 = load i16, ptr %quantity, align 8, !tbaa !11
  %conv1 = sitofp i16 %1 to double
  %mul = fmul contract double %0, %conv1
  %2 = load i8, ptr %order, align 8, !tbaa !12
  %tobool.not = icmp eq i8 %2, 0
  %3 = fpext contract float %surcharge to double
  %conv2 = select i1 %tobool.not, double 0.000000e+00, double %3
  %add = fadd contract double %mul, %conv2
  store double %add, ptr %total, align 8, !tbaa !13
  ret void
}

attributes #0 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_75" "target-features"="+ptx88,+sm_75" "uniform-work-group-size"="true" }

!llvm.module.flags = !{!0, !1, !2}
!llvm.errno.tbaa = !{!3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!2 = !{i32 7, !"frame-pointer", i32 2}
!3 = !{!4, !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C++ TBAA"}
!7 = !{!8, !9, i64 8}
!8 = !{!"_ZTS5Order", !5, i64 0, !9, i64 8, !10, i64 16}
!9 = !{!"double", !5, i64 0}
!10 = !{!"short", !5, i64 0}
!11 = !{!8, !10, i64 16}
!12 = !{!8, !5, i64 0}
!13 = !{!9, !9, i64 0}
