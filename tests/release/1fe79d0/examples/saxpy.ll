; y[i] += a * x[i], for an AMD GPU.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @saxpy(float %a, ptr addrspace(1) %x, ptr addrspace(1) %y, i32 %n) #0 {
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %size.ptr = getelementptr i8, ptr addrspace(4) %implicit, i64 12
  %size.16 = load i16, ptr addrspace(4) %size.ptr
  %size = zext i16 %size.16 to i32
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, %size
  %i = add i32 %first, %item
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %body, label %done

body:
  %xi.ptr = getelementptr float, ptr addrspace(1) %x, i32 %i
  %yi.ptr = getelementptr float, ptr addrspace(1) %y, i32 %i
  %xi = load float, ptr addrspace(1) %xi.ptr
  %yi = load float, ptr addrspace(1) %yi.ptr
  %sum = call float @llvm.fma.f32(float %a, float %xi, float %yi)
  store float %sum, ptr addrspace(1) %yi.ptr
  br label %done

done:
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" }

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
