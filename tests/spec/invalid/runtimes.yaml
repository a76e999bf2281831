abidsl: 1
name: runtimes
extends: spir64
placement:
  appends_local_variables: true
  # ^28 error[conflicting-keys]: `appends_local_variables` needs `offsets: fixed` or `indirect`
  slots:
    - {name: gone, before: handle, when: {dead: true}, then: {dropped: true}}
    # ^43 error[conflicting-keys]: IR does not tell `dead`, so `placement` needs `offsets: stated`
trailing_arguments:
  heap: {type: u32, points_to: global, value: supplied}
  # ^16 error[conflicting-keys]: a pointer to global is a u64, not a u32
  stack: {type: u64, points_to: privat, value: supplied}
  # ^33 error[unknown-name]: unknown address space 'privat'; did you mean 'private'?
  rank: {type: u8, value: 256, when: {stated: rank}}
  # ^27 error[out-of-range]: 256 does not fit in u8
  # ^39 error[conflicting-keys]: IR does not tell `stated`, so `placement` needs `offsets: stated`
  rank_x: {type: u8, value: 1, when: {address_taken: true}, for_each: {image: true}}
  # ^61 error[conflicting-keys]: `when` and `for_each` cannot be used together
