abidsl: 1
name: layers
extends: amdhsa-v5
arguments:
  - {name: a, before: sampler, when: {position: 0}, then: {kind: value, name: first}}
  # ^73 error[conflicting-keys]: `name` needs `kind: implicit`
  - {name: b, before: sampler, when: {position: -1}, then: {kind: implicit, dimension: 1}}
  # ^88 error[bad-lanes]: supplied has no dimensions
  - {name: c, before: sampler, when: {name: "x*"}, then: {kind: implicit}}
  - {name: d, before: sampler, when: {name: xy, position: 0}, then: {kind: implicit}}
  # ^12 error[unreachable-rule]: the rule 'd' can never match: 'a' comes first and takes everything that it matches
implicit_arguments:
  fields:
    scale: {offset: 208, type: f32, value: groups}
    # ^44 error[conflicting-keys]: a float can only be `supplied`
    trace: {offset: 40, type: u64, value: supplied, runtime_only: true}
    # ^21 error[overlap]: 'trace' (bytes 40 to 47) overlaps 'global_offset' (bytes 40 to 63)
records:
  gauge:
    size: 4
    align: 4
    fields:
      level: {offset: 0, type: f32, bits: {sign: {shift: 31, width: 1}}}
      # ^37 error[conflicting-keys]: a float has no `bits`
