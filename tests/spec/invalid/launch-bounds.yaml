abidsl: 1
name: launch-bounds
extends: nvptx-cuda
launch_bounds:
  max_threads: {annotation: managed}
  # ^29 error[bad-value]: a launch bound needs a `count`, which 'managed' is not
  min_blocks: {flag_attribute: few}
  # ^16 error[conflicting-keys]: min_blocks is a number, which a `flag_attribute` cannot give
  cluster_size: {annotation: cluster_sise}
  # ^30 error[unknown-name]: unknown annotation 'cluster_sise'; did you mean 'cluster_size'?
  max_thread: {default: 64}
  # ^3 error[bad-value]: this name cannot be 'max_thread'; did you mean 'max_threads'?
