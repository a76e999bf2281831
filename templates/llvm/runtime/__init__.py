"""What every target's llvmlite module shares: reading modules, and building with llvmlite.ir."""
