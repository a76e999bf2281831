"""LLVM IR to signatures, constants and calls."""
