abidsl: 1
name: values
extends: spir64
evidence: Compiler
# ^11 error[bad-value]: `evidence` cannot be 'Compiler'; did you mean 'compiler'?
triple: 64
# ^9 error[wrong-type]: `triple` must be text, not 64; if it is meant as text, put it in quotes
doc:
# ^1 error[wrong-type]: `doc` must be text, not empty
address_spaces:
  scratch: {number: 16777216}
  # ^21 error[out-of-range]: `number` must be at most 16777215, not 16777216
  half: {number: 9.0}
  # ^18 error[wrong-type]: `number` must be a whole number, not 9.0
  quoted: {number: "10"}
  # ^20 error[wrong-type]: `number` must be a whole number, not '10'; leave out any quotes
  2d: {number: 11}
  # ^3 error[bad-value]: this name must be ASCII letters and digits that start with a letter, with single `_` or `-` between words, not '2d'
  données: {number: 12}
  # ^3 error[bad-value]: this name must be ASCII letters and digits that start with a letter, with single `_` or `-` between words, not 'données'
  odd_null: {number: 13, null_value: 0x10000000000000000}
  # ^38 error[out-of-range]: `null_value` must be at most 18446744073709551615, not 18446744073709551616
kernels:
  function_attribute: "kernel\n"
  # ^23 error[bad-value]: `function_attribute` must be printable ASCII with no spaces, not 'kernel\n'
arguments:
  - name: array
    before: pipe
    when: {holds: [4 x i32]}
    # ^19 error[wrong-type]: YAML reads an LLVM array type as a list; put it in quotes
    then: {kind: blob}
    # ^18 error[bad-value]: `kind` cannot be 'blob'; the choices are value, buffer, local_buffer, image, sampler, pipe, queue, implicit
  - name: nothing
    before: pipe
    when: {}
    # ^11 error[bad-value]: `when` cannot be empty
    then: {kind: value}
  - name: spaced
    before: pipe
    when: {attribute: no capture, pointer_to: [scratch, locl]}
    # ^23 error[bad-value]: `attribute` must be printable ASCII with no spaces, not 'no capture'
    # ^57 error[unknown-name]: unknown address space 'locl'; did you mean 'local'?
    then: {kind: value}
placement:
  min_align: 12
  # ^14 error[not-power-of-two]: `min_align` must be a power of two, up to 65536, not 12
  inline: [byval, byval]
  # ^19 error[duplicate-name]: `inline` lists 'byval' twice
  appends_local_variables: no
  # ^28 error[wrong-type]: `appends_local_variables` must be true or false, not 'no'
pipes:
  specialize:
    sizes: [1, 2, 3]
    # ^19 error[not-power-of-two]: `sizes` must be a power of two, up to 65536, not 3
