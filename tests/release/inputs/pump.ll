target triple = "amdgcn-amd-amdhsa"

@ray = addrspace(4) constant { <3 x i16>, i16 } { <3 x i16> <i16 1, i16 2, i16 3>, i16 4 }
@id = addrspace(1) global ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @ray, i32 8)
@tile = internal addrspace(3) global [5 x i32] poison

declare i32 @__read_pipe_2(ptr addrspace(1), ptr, i32, i32)

define amdgpu_kernel void @pump(ptr addrspace(1) %pipe, ptr %to, i8 %a, i8 %b) #0 {
  %n = call i32 @__read_pipe_2(ptr addrspace(1) %pipe, ptr %to, i32 16, i32 16)
  call i32 @__read_pipe_2(ptr addrspace(1) %pipe, ptr %to, i32 12, i32 4)
  store volatile i32 %n, ptr addrspace(3) @tile
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
