abidsl: 1
name: data-layout
abstract: true
data_layout: e-p:64:24
# ^14 error[bad-data-layout]: 'p:64:24' has an alignment that is not a power of two of bytes
examples:
# ^1 error[conflicting-keys]: an abstract spec cannot run examples, and its children do not inherit them
  - {name: never-run, parameters: [i32], size: 4}
