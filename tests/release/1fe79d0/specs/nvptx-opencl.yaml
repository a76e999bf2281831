abidsl: 1
name: nvptx-opencl
extends: nvptx
doc: NVIDIA GPUs under NVIDIA's OpenCL driver, where textures and samplers are independent.
evidence: compiler

triple: nvptx64-nvidia-nvcl
detect:
  triple: nvptx64-*-nvcl*

placement:
  slots:
    - name: reference
      before: handle
      doc: >-
        A handle that a texture or surface instruction uses becomes a bare reference, which the
        driver binds. It has no slot, yet what follows it is aligned to 4.
      when:
        annotation: [sampler, read_only_image, write_only_image, read_write_image]
        passed_to: [llvm.nvvm.tex.*, llvm.nvvm.tld4.*, llvm.nvvm.suld.*, llvm.nvvm.sust.*, llvm.nvvm.txq.*, llvm.nvvm.suq.*]
      then: {bound: true, align: 4}
