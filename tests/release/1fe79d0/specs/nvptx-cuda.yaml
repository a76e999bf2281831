abidsl: 1
name: nvptx-cuda
extends: nvptx
doc: NVIDIA GPUs under the CUDA driver.
evidence: compiler

triple: nvptx64-nvidia-cuda
detect:
  doc: LLVM takes every system but nvcl for CUDA.
  triple: [nvptx64-*-cuda*, nvptx64-*-unknown*]

examples:
  - name: over-aligned-on-sm-80
    source: ptxas 13
    cpu: sm_80
    parameters: &over_aligned [ptr, "ptr byval([16 x i32]) align 64"]
    offsets: [0, 32]
  - name: over-aligned-on-sm-90
    source: ptxas 13
    cpu: sm_90
    parameters: *over_aligned
    offsets: [0, 48]
  - name: odd-width
    parameters: [i24]
    refused: no scalar of this width
