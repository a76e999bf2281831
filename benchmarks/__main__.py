"""`python benchmarks` prints every ratio in docs/performance.md. It takes a few minutes."""

import cpp_header
import pack
import shaders
import speed

for benchmark in (speed, pack, shaders, cpp_header):
    benchmark.main()
