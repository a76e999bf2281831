abidsl: 1
name: least
doc: It has only what a spec must have.
triple: least-acme-none
data_layout: e
kernels: {function_attribute: entry}
arguments:
  - {name: all, then: {kind: value}}
