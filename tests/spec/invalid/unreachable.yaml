abidsl: 1
name: unreachable
data_layout: e
address_spaces:
  global: {number: 1}
  local: {number: 3}
arguments:
  - {name: impossible, when: {type: integer, pointer_to: local}, then: {kind: value}}
  # ^12 error[unreachable-rule]: the rule 'impossible' can never match: its condition contradicts itself
  - {name: images, when: {type_name: image*}, then: {kind: image}}
  - {name: plane, when: {type_name: image2d_t}, then: {kind: image}}
  # ^12 error[unreachable-rule]: the rule 'plane' can never match: 'images' comes first and takes everything that it matches
  - {name: pointer, when: {type: pointer}, then: {kind: buffer}}
  - {name: local, when: {pointer_to: local}, then: {kind: local_buffer}}
  # ^12 error[unreachable-rule]: the rule 'local' can never match: 'pointer' comes first and takes everything that it matches
  - {name: narrow, when: {not: {bits_above: 32}}, then: {kind: value}}
  - {name: wide, when: {bits_above: 32, type: integer}, then: {kind: value}}
  - {name: integer, when: {type: integer}, then: {kind: value}}
  # ^12 error[unreachable-rule]: the rule 'integer' can never match: the rules before it take everything that it matches
placement:
  slots:
    - name: nested
      when: {any_parameter: {any_parameter: {bits: 8}}}
      # ^30 error[conflicting-keys]: `any_parameter` cannot be used inside `any_parameter`
      then: {}
    - {name: plain, then: {}}
    - {name: late, when: {attribute: byval}, then: {align: 16}}
    # ^14 error[unreachable-rule]: the rule 'late' can never match: 'plain' comes first and has no `when`
