; ModuleID = 'k.bc'
source_filename = "k.cpp"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spir64-unknown-unknown"

%struct.Range = type { i32, double }
%struct.Pixel = type { i8, i8, i8 }
%"class.sycl::_V1::id" = type { %"class.sycl::_V1::detail::array" }
%"class.sycl::_V1::detail::array" = type { [1 x i64] }

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K0 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K1 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K2 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K3 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K4 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K5 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K6 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K7 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K8 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K9 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE3K10 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE3K11 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE3K12 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE3K13 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE3K14 = comdat any

$_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE3K15 = comdat any

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K0(i16 noundef signext %0, ptr addrspace(1) noundef align 4 %1) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !6 !sycl_fixed_targets !7 !sycl_kernel_omit_args !8 {
  %3 = sext i16 %0 to i32
  %4 = add nsw i32 %3, 1
  store i32 %4, ptr addrspace(1) %1, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K1(ptr noundef byval(%struct.Range) align 8 %0, i16 noundef signext %1, ptr addrspace(1) noundef align 4 %2) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !13 !sycl_used_aspects !14 !sycl_fixed_targets !7 !sycl_kernel_omit_args !16 {
  %4 = getelementptr inbounds nuw %struct.Range, ptr %0, i64 0, i32 0
  %5 = load i32, ptr %4, align 4, !tbaa !9
  %6 = add nsw i32 %5, 1
  %7 = sext i16 %1 to i32
  %8 = add nsw i32 %6, %7
  store i32 %8, ptr addrspace(1) %2, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K2(ptr noundef byval(%struct.Pixel) align 1 %0, ptr addrspace(1) noundef align 4 %1) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !6 !sycl_fixed_targets !7 !sycl_kernel_omit_args !17 {
  %3 = getelementptr inbounds nuw { i8, i8, i8 }, ptr %0, i64 0, i32 2
  %4 = load i8, ptr %3, align 1, !tbaa !18
  %5 = sext i8 %4 to i32
  %6 = add nsw i32 %5, 1
  store i32 %6, ptr addrspace(1) %1, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K3(i16 noundef signext %0, ptr addrspace(1) noundef align 4 %1, ptr addrspace(1) noundef align 4 %2) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !13 !sycl_fixed_targets !7 !sycl_kernel_omit_args !19 {
  %4 = sext i16 %0 to i32
  %5 = add nsw i32 %4, 1
  %6 = load i32, ptr addrspace(1) %1, align 4, !tbaa !9
  %7 = add nsw i32 %5, %6
  store i32 %7, ptr addrspace(1) %2, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K4(i8 noundef signext %0, ptr noundef byval(%struct.Range) align 8 %1, i8 noundef signext %2, ptr addrspace(1) noundef align 4 %3) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !20 !sycl_used_aspects !14 !sycl_fixed_targets !7 !sycl_kernel_omit_args !21 {
  %5 = getelementptr inbounds nuw %struct.Range, ptr %1, i64 0, i32 0
  %6 = load i32, ptr %5, align 4, !tbaa !9
  %7 = sext i8 %0 to i32
  %8 = add nsw i32 %7, 1
  %9 = add nsw i32 %8, %6
  %10 = sext i8 %2 to i32
  %11 = add nsw i32 %9, %10
  store i32 %11, ptr addrspace(1) %3, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K5(ptr noundef byval(%struct.Pixel) align 1 %0, ptr noundef byval(%struct.Range) align 8 %1, ptr addrspace(1) noundef align 4 %2) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !13 !kernel_arg_runtime_aligned !19 !kernel_arg_exclusive_ptr !19 !sycl_used_aspects !14 !sycl_fixed_targets !7 !sycl_kernel_omit_args !22 {
  %4 = getelementptr inbounds nuw { i8, i8, i8 }, ptr %0, i64 0, i32 2
  %5 = load i8, ptr %4, align 1, !tbaa !18
  %6 = getelementptr inbounds nuw %struct.Range, ptr %1, i64 0, i32 0
  %7 = load i32, ptr %6, align 4, !tbaa !9
  %8 = sext i8 %5 to i32
  %9 = add nsw i32 %8, 1
  %10 = add nsw i32 %9, %7
  store i32 %10, ptr addrspace(1) %2, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K6(ptr addrspace(1) noundef align 4 %0, ptr noundef byval(%"class.sycl::_V1::id") align 8 %1, i64 noundef %2, float noundef %3, float noundef %4, ptr addrspace(1) noundef align 4 %5) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !23 !kernel_arg_runtime_aligned !24 !kernel_arg_exclusive_ptr !24 !sycl_fixed_targets !7 !sycl_kernel_omit_args !25 {
  %7 = load i64, ptr %1, align 8
  %8 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i64 %7, !intel-tbaa !9
  %9 = load i32, ptr addrspace(1) %8, align 4, !tbaa !9
  %10 = add nsw i32 %9, 1
  %11 = sext i32 %10 to i64
  %12 = add nsw i64 %2, %11
  %13 = sitofp i64 %12 to float
  %14 = fadd reassoc nsz arcp contract afn float %3, %13
  %15 = fadd reassoc nsz arcp contract afn float %14, %4
  %16 = fptosi float %15 to i32
  store i32 %16, ptr addrspace(1) %5, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K7(ptr noundef byval(%struct.Range) align 8 %0, ptr addrspace(1) noundef align 4 %1) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !6 !sycl_used_aspects !14 !sycl_fixed_targets !7 !sycl_kernel_omit_args !26 {
  %3 = getelementptr inbounds nuw %struct.Range, ptr %0, i64 0, i32 0
  %4 = load i32, ptr %3, align 4, !tbaa !9
  %5 = add nsw i32 %4, 1
  store i32 %5, ptr addrspace(1) %1, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K8(ptr addrspace(1) noundef align 4 %0, i16 noundef signext %1, ptr noundef byval(%struct.Pixel) align 1 %2, ptr addrspace(1) noundef align 4 %3, ptr noundef byval(%"class.sycl::_V1::id") align 8 %4, i16 noundef signext %5, ptr addrspace(1) noundef align 4 %6) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !27 !kernel_arg_runtime_aligned !28 !kernel_arg_exclusive_ptr !28 !sycl_fixed_targets !7 !sycl_kernel_omit_args !29 {
  %8 = getelementptr inbounds nuw { i8, i8, i8 }, ptr %2, i64 0, i32 2
  %9 = load i8, ptr %8, align 1, !tbaa !18
  %10 = load i64, ptr %4, align 8
  %11 = getelementptr inbounds nuw i32, ptr addrspace(1) %3, i64 %10, !intel-tbaa !9
  %12 = load i32, ptr addrspace(1) %0, align 4, !tbaa !9
  %13 = add nsw i32 %12, 1
  %14 = sext i16 %1 to i32
  %15 = add nsw i32 %13, %14
  %16 = sext i8 %9 to i32
  %17 = add nsw i32 %15, %16
  %18 = load i32, ptr addrspace(1) %11, align 4, !tbaa !9
  %19 = add nsw i32 %17, %18
  %20 = sext i16 %5 to i32
  %21 = add nsw i32 %19, %20
  store i32 %21, ptr addrspace(1) %6, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE2K9(i32 noundef %0, i64 noundef %1, ptr addrspace(1) noundef align 4 %2) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !13 !kernel_arg_runtime_aligned !19 !kernel_arg_exclusive_ptr !19 !sycl_fixed_targets !7 !sycl_kernel_omit_args !30 {
  %4 = add nsw i32 %0, 1
  %5 = trunc i64 %1 to i32
  %6 = add i32 %4, %5
  store i32 %6, ptr addrspace(1) %2, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE3K10(ptr noundef byval(%struct.Pixel) align 1 %0, ptr addrspace(1) noundef align 4 %1) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !6 !kernel_arg_runtime_aligned !17 !kernel_arg_exclusive_ptr !17 !sycl_fixed_targets !7 !sycl_kernel_omit_args !31 {
  %3 = getelementptr inbounds nuw { i8, i8, i8 }, ptr %0, i64 0, i32 2
  %4 = load i8, ptr %3, align 1, !tbaa !18
  %5 = sext i8 %4 to i32
  %6 = add nsw i32 %5, 1
  store i32 %6, ptr addrspace(1) %1, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE3K11(i32 noundef %0, ptr addrspace(1) noundef align 4 %1, ptr noundef byval(%"class.sycl::_V1::id") align 8 %2, ptr addrspace(1) noundef align 4 %3, ptr noundef byval(%"class.sycl::_V1::id") align 8 %4, ptr noundef byval(%struct.Range) align 8 %5, ptr addrspace(1) noundef align 4 %6) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !27 !kernel_arg_runtime_aligned !32 !kernel_arg_exclusive_ptr !32 !sycl_used_aspects !14 !sycl_fixed_targets !7 !sycl_kernel_omit_args !33 {
  %8 = getelementptr inbounds nuw %struct.Range, ptr %5, i64 0, i32 0
  %9 = load i32, ptr %8, align 4, !tbaa !9
  %10 = load i64, ptr %2, align 8
  %11 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 %10, !intel-tbaa !9
  %12 = load i64, ptr %4, align 8
  %13 = getelementptr inbounds nuw i32, ptr addrspace(1) %3, i64 %12, !intel-tbaa !9
  %14 = add nsw i32 %0, 1
  %15 = load i32, ptr addrspace(1) %11, align 4, !tbaa !9
  %16 = add nsw i32 %14, %15
  %17 = load i32, ptr addrspace(1) %13, align 4, !tbaa !9
  %18 = add nsw i32 %16, %17
  %19 = add nsw i32 %18, %9
  store i32 %19, ptr addrspace(1) %6, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE3K12(ptr noundef byval(%struct.Range) align 8 %0, ptr addrspace(1) noundef align 4 %1) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !6 !sycl_used_aspects !14 !sycl_fixed_targets !7 !sycl_kernel_omit_args !34 {
  %3 = getelementptr inbounds nuw %struct.Range, ptr %0, i64 0, i32 0
  %4 = load i32, ptr %3, align 4, !tbaa !9
  %5 = add nsw i32 %4, 1
  store i32 %5, ptr addrspace(1) %1, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE3K13(i8 noundef signext %0, ptr addrspace(1) noundef align 4 %1) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !6 !kernel_arg_runtime_aligned !17 !kernel_arg_exclusive_ptr !17 !sycl_fixed_targets !7 !sycl_kernel_omit_args !35 {
  %3 = sext i8 %0 to i32
  %4 = add nsw i32 %3, 1
  store i32 %4, ptr addrspace(1) %1, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE3K14(i16 noundef signext %0, ptr addrspace(1) noundef align 4 %1) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !6 !sycl_fixed_targets !7 !sycl_kernel_omit_args !36 {
  %3 = sext i16 %0 to i32
  %4 = add nsw i32 %3, 1
  store i32 %4, ptr addrspace(1) %1, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ3runRN4sycl3_V17handlerERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEPiiE3K15(float noundef %0, i16 noundef signext %1, ptr addrspace(1) noundef align 4 %2) local_unnamed_addr #0 comdat !kernel_arg_buffer_location !13 !sycl_fixed_targets !7 !sycl_kernel_omit_args !37 {
  %4 = fadd reassoc nsz arcp contract afn float %0, 1.000000e+00
  %5 = sitofp i16 %1 to float
  %6 = fadd reassoc nsz arcp contract afn float %4, %5
  %7 = fptosi float %6 to i32
  store i32 %7, ptr addrspace(1) %2, align 4, !tbaa !9
  ret void
}

declare dso_local spir_func i32 @_Z18__spirv_ocl_printfPU3AS2Kcz(ptr addrspace(2), ...)

attributes #0 = { mustprogress norecurse nounwind "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "sycl-module-id"="k.cpp" "sycl-optlevel"="2" "sycl-single-task" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }

!llvm.module.flags = !{!0, !1, !2}
!opencl.spir.version = !{!3}
!spirv.Source = !{!4}
!llvm.ident = !{!5}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"sycl-device", i32 1}
!2 = !{i32 7, !"frame-pointer", i32 2}
!3 = !{i32 1, i32 2}
!4 = !{i32 4, i32 100000}
!5 = !{!"Intel(R) oneAPI DPC++/C++ Compiler 2025.3.2 (2025.3.2.20260112)"}
!6 = !{i32 -1, i32 -1}
!7 = !{}
!8 = !{i1 false, i1 true, i1 false}
!9 = !{!10, !10, i64 0}
!10 = !{!"int", !11, i64 0}
!11 = !{!"omnipotent char", !12, i64 0}
!12 = !{!"Simple C++ TBAA"}
!13 = !{i32 -1, i32 -1, i32 -1}
!14 = !{!15}
!15 = !{!"fp64", i32 6}
!16 = !{i1 false, i1 true, i1 false, i1 true, i1 false}
!17 = !{i1 false, i1 false}
!18 = !{!11, !11, i64 0}
!19 = !{i1 false, i1 false, i1 false}
!20 = !{i32 -1, i32 -1, i32 -1, i32 -1}
!21 = !{i1 false, i1 true, i1 true, i1 false, i1 false, i1 false}
!22 = !{i1 true, i1 false, i1 true, i1 true, i1 false, i1 true, i1 true, i1 true, i1 true, i1 false}
!23 = !{i32 -1, i32 -1, i32 -1, i32 -1, i32 -1, i32 -1}
!24 = !{i1 true, i1 false, i1 false, i1 false, i1 false, i1 false}
!25 = !{i1 false, i1 true, i1 true, i1 false, i1 true, i1 true, i1 true, i1 true, i1 true, i1 false, i1 false, i1 false, i1 false}
!26 = !{i1 true, i1 false, i1 false}
!27 = !{i32 -1, i32 -1, i32 -1, i32 -1, i32 -1, i32 -1, i32 -1}
!28 = !{i1 false, i1 false, i1 false, i1 true, i1 false, i1 false, i1 false}
!29 = !{i1 false, i1 false, i1 false, i1 false, i1 true, i1 true, i1 false, i1 false, i1 true, i1 false}
!30 = !{i1 true, i1 true, i1 false, i1 true, i1 true, i1 true, i1 true, i1 false, i1 false}
!31 = !{i1 true, i1 true, i1 false, i1 true, i1 true, i1 true, i1 true, i1 true, i1 false}
!32 = !{i1 false, i1 true, i1 false, i1 true, i1 false, i1 false, i1 false}
!33 = !{i1 true, i1 true, i1 true, i1 true, i1 false, i1 false, i1 true, i1 true, i1 false, i1 false, i1 true, i1 true, i1 false, i1 true, i1 false, i1 false}
!34 = !{i1 false, i1 true, i1 true, i1 false}
!35 = !{i1 false, i1 true, i1 true, i1 true, i1 true, i1 true, i1 true, i1 false}
!36 = !{i1 true, i1 false, i1 true, i1 false}
!37 = !{i1 true, i1 false, i1 false, i1 false}
