abidsl: 1
name: records
enums:
  kind: {type: u8, scoped: false, values: {low: 0, high: 256}}
  # ^58 error[out-of-range]: 256 does not fit in u8
  mode: {scoped: false, values: {LOW: 1}}
  # ^34 error[name-collision]: 'low' of 'kind' and 'LOW' of 'mode' are both LOW in code
  Pair: {values: {one: 1}}
  # ^3 error[name-collision]: 'pair' and 'Pair' are both Pair in code
records:
  pair:
    size: 8
    align: 4
    fields:
      version: {offset: 0, type: u32, value: 2}
      count: {offset: 4, type: f32, enum: kind}
      # ^37 error[conflicting-keys]: only an integer has an `enum`
  either:
    union: true
    size: 8
    align: 4
    fields:
      whole: {offset: 0, type: u32, value: 1}
      # ^44 error[conflicting-keys]: a field of a union can only be `supplied`
      late: {offset: 4, type: u32}
      # ^22 error[conflicting-keys]: 'late' is in a union, so it starts at bit 0 and has no `lanes`
  holder:
    size: 40
    align: 8
    fields:
      first: {offset: 2, record: pair}
      # ^23 error[misaligned]: 'first' is at offset 2, but a pair must be at a multiple of 4
      # ^34 error[conflicting-keys]: the record 'pair' lies in 'holder', so its field 'version' can only be `supplied`
      count: {offset: 12, type: u32, enum: knd}
      # ^44 error[unknown-name]: unknown enum 'knd'; did you mean 'kind'?
      low: {offset: 16, type: u16, width: 9}
      high: {offset: 17, type: u8}
      # ^22 error[overlap]: 'high' (bytes 17 to 17) overlaps 'low' (bits 128 to 136)
      wide: {offset: 18, type: u8, shift: 4, width: 5}
      # ^53 error[outside-block]: 'wide' reaches bit 8, which a u8 does not have
      next: {offset: 20, type: u16, pointer: const}
      # ^32 error[conflicting-keys]: a pointer is a u32 or a u64, not a u16
      other: {offset: 24, record: pairs}
      # ^35 error[unknown-name]: unknown record 'pairs'; did you mean 'pair'?
      both: {offset: 28, type: u8, record: pair}
      # ^36 error[conflicting-keys]: `type` and `record` cannot be used together
      none: {offset: 29}
      # ^7 error[missing-key]: missing `type` or `record`
      flags: {offset: 30, type: u8, width: 1, length: 1}
      # ^47 error[conflicting-keys]: `width` and `length` cannot be used together
  self:
  # ^3 error[bad-value]: the record 'self' holds itself: self -> self
    size: 8
    align: 8
    fields:
      again: {offset: 0, record: self}
