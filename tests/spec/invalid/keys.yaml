abidsl: 1
name: keys
extends: spir64
Evidence: compiler
# ^1 error[unknown-key]: unknown key 'Evidence'; did you mean 'evidence'?
triple: a
triple: b
# ^1 error[duplicate-key]: the key 'triple' is already on line 6
adress_spaces:
# ^1 error[unknown-key]: unknown key 'adress_spaces'; did you mean 'address_spaces'?
  scratch: {number: 9}
constants:
  address_spaces: scratch
images:
  volume_t: {dimensions: 3}
  # ^3 error[missing-key]: missing `access`
  plane_t: {dimensions: 2, acess: read_only}
  # ^28 error[unknown-key]: unknown key 'acess'; did you mean 'access'?
arguments:
  - name: both
    before: pipe
    after: pipe
    # ^5 error[conflicting-keys]: `before` and `after` cannot be used together
    when: {bits: 3}
    then: {kind: value}
  - name: neither
    before: pipe
    when: {bits: 4}
    then: {access: read_only}
    # ^5 error[missing-key]: missing `kind` or `refuse`
  - name: two-verdicts
    before: pipe
    when: {bits: 5}
    then: {kind: value, refuse: never}
    # ^25 error[conflicting-keys]: `kind` and `refuse` cannot be used together
  - name: comma
    before: pipe
    when: {bits: 6}
    then: {refuse: too narrow, use a byte}
    # ^32 error[unknown-key]: unknown key 'use a byte'; inside braces, put text that holds a comma in quotes
placement:
  limits:
    old: {size: 64, feature: ptx}
    # ^5 error[missing-key]: missing `below`
implicit_arguments:
  when: {pointer_to: local}
  # ^10 error[unknown-key]: `pointer_to` tests a parameter, so here it must be under `any_parameter`
