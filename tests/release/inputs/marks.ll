target triple = "nvptx64-nvidia-cuda"

@hits = addrspace(1) global i32 0

define void @blur(i8 %radius, i64 %image, ptr byval({ i8, double }) align 8 %pair) #0 {
  store i32 1, ptr addrspace(1) @hits
  ret void
}

attributes #0 = { "target-cpu"="sm_80" "target-features"="+ptx81" }

!nvvm.annotations = !{!0, !1}
!0 = !{ptr @blur, !"kernel", i32 1, !"rdoimage", i32 1, !"maxntidx", i32 256}
!1 = !{ptr addrspace(1) @hits, !"managed", i32 1}
