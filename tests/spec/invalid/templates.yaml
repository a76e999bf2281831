abidsl: 1
name: templates
extends: amdhsa-v5
spellings:
  typo: {type: "%my.{acess}_t", access: {read_only: ro}}
  # ^16 error[bad-template]: unknown placeholder '{acess}'; did you mean 'access'?
  wordless: {type: "%my.{type}_t", type_name: sampler_t}
  # ^20 error[bad-template]: {type} needs `type_name` to be a mapping that gives its words
  again: {type: "%opencl.sampler_t", type_name: queue_t}
  # ^17 error[bad-template]: '%opencl.sampler_t' is spelled twice, by 'typed-object' and by 'again'
  double: {type: "%my.{type}.{type}", type_name: {queue_t: q}}
  # ^18 error[bad-template]: {type} can only be used once
pipes:
  specialize:
    functions: [__read_pipe_2, __commit_read_pipe]
    # ^16 error[bad-value]: '__commit_read_pipe' has no packet operand to specialise
    symbol: "{function}_fast"
    # ^13 error[bad-template]: '__read_pipe_2_fast' would be the symbol of both __read_pipe_2 of size 1 and __read_pipe_2 of size 2
