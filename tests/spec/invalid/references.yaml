abidsl: 1
name: references
extends: nvptx-cuda
kernels:
  annotation: texture
  # ^15 error[bad-value]: the annotation 'texture' does not mark a function
annotations:
  keys:
    entry: {marks: function, calling_convention: ptx_kernal}
    # ^50 error[unknown-name]: unknown calling convention 'ptx_kernal'; did you mean 'ptx_kernel'?
processors:
  default: sm_13
  # ^12 error[unknown-name]: the default processor 'sm_13' is in no family
arguments:
  - name: marked
    before: pipe
    when: {annotation: [samplr, managed], processor: hoper}
    # ^25 error[unknown-name]: unknown annotation 'samplr'; did you mean 'sampler'?
    # ^33 error[bad-value]: the annotation 'managed' does not mark a parameter
    # ^54 error[unknown-name]: unknown processor family 'hoper'; did you mean 'hopper'?
    then: {kind: value}
placement:
  slots:
    - name: handle
      when: {bits: 7}
      then: {as_pointer_to: flat}
      # ^29 error[unknown-name]: unknown address space 'flat'; the choices are generic, global, shared, constant, local, tensor, shared_cluster, param
  origins:
    Blackwell: {base: 0x380}
    # ^5 error[unknown-name]: unknown processor family 'Blackwell'; did you mean 'blackwell'?
  limits:
    small: {size: 64, processor: sm_50}
    # ^34 error[unknown-name]: unknown processor family 'sm_50'; the choices are maxwell_to_pascal, volta_to_ada, hopper, blackwell
local_memory:
  address_space: lds
  # ^18 error[unknown-name]: unknown address space 'lds'; the choices are generic, global, shared, constant, local, tensor, shared_cluster, param
constants:
  address_spaces: [constant, const]
  # ^30 error[unknown-name]: unknown address space 'const'; did you mean 'constant'?
pipes:
  specialize:
    functions: [__read_pipe_3]
    # ^17 error[unknown-name]: unknown pipe builtin '__read_pipe_3'; did you mean '__read_pipe_4'?
