"""`python benchmarks` prints every ratio in docs/performance.md. It takes a few minutes."""

import cpp_header
import libraries
import pack
import pack_python
import shaders
import source_types
import speed

for benchmark in (speed, libraries, pack_python, pack, shaders, source_types, cpp_header):
    benchmark.main()
