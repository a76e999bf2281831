"""SPIR-V: OpenCL's kernels, and Vulkan's shaders."""
