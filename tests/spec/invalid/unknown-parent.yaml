abidsl: 1
name: unknown-parent
extends: amdhsa-v55
# ^10 error[unknown-parent]: no spec named 'amdhsa-v55' is given, beside this file, or shipped; did you mean 'amdhsa-v5'?
address_spaces:
  one: {number: 1}
  other: {number: 1}
  # ^19 error[duplicate-number]: the address spaces 'one' and 'other' are both number 1
arguments:
  - name: value
    then: {kind: value}
  - name: inherited-names-get-no-error
    before: value
    when: {pointer_to: local}
    then: {kind: buffer}
implicit_arguments:
  fields:
    extra: {offset: 208, type: u64, value: supplied}
