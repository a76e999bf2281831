abidsl: 1
name: hides-inherited-rule
extends: spir64
arguments:
  - name: any-pointer
  # ^11 error[unreachable-rule]: the rule 'local-pointer' can never match: 'any-pointer' comes first and takes everything that it matches
    before: local-pointer
    when: {pointer_to: [local, global]}
    then: {kind: buffer}
