"""LLVM 22's keywords for the calling conventions that a GPU back end knows, with their numbers."""

CALLING_CONVENTIONS = {
    "ccc": 0,
    "fastcc": 8,
    "coldcc": 9,
    "ptx_kernel": 71,
    "ptx_device": 72,
    "spir_func": 75,
    "spir_kernel": 76,
    "intel_ocl_bicc": 77,
    "amdgpu_vs": 87,
    "amdgpu_gs": 88,
    "amdgpu_ps": 89,
    "amdgpu_cs": 90,
    "amdgpu_kernel": 91,
    "amdgpu_hs": 93,
    "amdgpu_ls": 95,
    "amdgpu_es": 96,
    "amdgpu_gfx": 100,
    "amdgpu_cs_chain": 104,
    "amdgpu_cs_chain_preserve": 105,
    "amdgpu_gfx_whole_wave": 124,
}
