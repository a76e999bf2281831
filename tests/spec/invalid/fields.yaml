abidsl: 1
name: fields
extends: amdhsa-v5
placement:
  header:
    size: 8
    fields:
      magic: {offset: 0, type: u8, value: 256}
      # ^43 error[out-of-range]: 256 does not fit in u8
      count: {offset: 4, type: u32, lanes: [x, y], value: groups}
      # ^23 error[outside-block]: 'count' (bytes 4 to 11) lies outside the header, whose `size` is 8
implicit_arguments:
  align: 4
  # ^10 error[misaligned]: the implicit block has an `align` of 4, but its field 'global_offset' needs 8
  fields:
    early: {offset: 8, type: u32, value: supplied}
    # ^21 error[overlap]: 'early' (bytes 8 to 11) overlaps 'block_count' (bytes 0 to 11)
    sometimes: {offset: 80, type: u64, value: supplied, when: {named_metadata: asan}}
    # ^25 error[overlap]: 'sometimes' (bytes 80 to 87) overlaps 'hostcall_buffer' (bytes 80 to 87), and their conditions can both hold
    crooked: {offset: 210, type: u32, value: supplied}
    # ^23 error[misaligned]: 'crooked' is at offset 210, but a u32 must be at a multiple of 4
    four: {offset: 216, type: u32, lanes: [x, y, z, w], value: local_size}
    # ^43 error[bad-lanes]: local_size has 3 dimensions, so it cannot fill 4 lanes
    beyond: {offset: 256, type: u32, value: supplied}
    # ^22 error[outside-block]: 'beyond' (bytes 256 to 259) lies outside the implicit block, whose `size` is 256
records:
  packet:
    size: 20
    # ^11 error[misaligned]: the size 20 is not a multiple of the alignment 8
    align: 8
    fields:
      flags:
        offset: 0
        type: u8
        bits:
          low: {shift: 0, width: 4}
          middle: {shift: 3, width: 2}
          # ^11 error[overlap]: 'middle' overlaps 'low' at bit 3
          high: {shift: 6, width: 3}
          # ^11 error[outside-block]: 'high' reaches bit 8, which a u8 does not have
      table: {offset: 4, type: u16, length: 2, value: groups}
      # ^55 error[conflicting-keys]: a field with a `length` can only be `supplied`
