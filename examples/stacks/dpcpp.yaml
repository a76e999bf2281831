abidsl: 1
name: dpcpp
extends: spir64
doc: >-
  SYCL kernels from DPC++. Its optimiser drops the arguments that a kernel never reads, and the
  runtime skips them, so each keeps the index that the integration header gives it.
evidence: compiler
source: icpx 2025.3, -fsycl -fsycl-device-only

remove: [detect]

argument_metadata:
  omitted: sycl_kernel_omit_args
