abidsl: 1
name: inheritance
extends: amdhsa-v5
remove:
  - images.image2d
  # ^5 error[bad-remove]: cannot remove 'images.image2d': nothing named 'image2d' is inherited; did you mean 'image2d_t'?
  - address_spaces.local.null_value
  # ^5 error[bad-remove]: cannot remove 'address_spaces.local.null_value': 'local' can only be removed or replaced whole
  - examples
  # ^5 error[bad-remove]: cannot remove 'examples': nothing named 'examples' is inherited
arguments:
  - name: local-pointers
  # ^11 error[unplaced-rule]: the new rule 'local-pointers' needs `before` or `after`, or else the name of a rule to replace; did you mean 'local-pointer'?
    then: {kind: value}
  - name: early
    before: bufer
    # ^13 error[unknown-name]: no other rule named 'bufer' is inherited or written above; did you mean 'buffer'?
    then: {kind: value}
  - name: value
    then: {kind: value}
  - name: value
  # ^11 error[duplicate-name]: a rule named 'value' is already on line 19
    then: {kind: buffer}
