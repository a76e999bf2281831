target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fine(i32 %n) { ret void }
define ptx_kernel void @odd(i24 %n) { ret void }
