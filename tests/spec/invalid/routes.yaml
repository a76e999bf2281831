abidsl: 1
name: routes
extends: intel-vc
records:
  implicit_args:
    routes:
      no_lane:
        address_space: global
        base: {call: f, returns: <8 x i64>}
        # ^9 error[bad-route]: <8 x i64> needs a `lane` from 0 to 7
        index: {call: f, returns: ptr}
        # ^35 error[bad-route]: an index must be an integer
      bad_view:
        address_space: global
        base: {call: f, returns: i64, view: <4 x i32>, lane: 0}
        # ^45 error[bad-route]: i64 cannot be viewed as <4 x i32>; it takes integers of equal width
        index: {call: f, returns: i32, lane: 1}
        # ^46 error[bad-route]: i32 has no lanes
      masked:
        address_space: global
        base: {call: f, returns: i32}
        clear_low_bits: 32
        # ^25 error[bad-route]: clearing 32 bits leaves nothing of an i32
      circle:
        address_space: global
        base: {record: local_id, field: x}
  local_id:
    routes:
      circle:
        address_space: global
        base: {record: implicit_args, field: local_id_table_ptr}
        # ^24 error[bad-route]: the route 'circle' makes a cycle: local_id -> implicit_args -> local_id
      lost:
        address_space: global
        base: {record: implicit_args, field: global_size}
        # ^24 error[unknown-name]: the record 'implicit_args' has no route 'lost' to be reached by
        # ^46 error[unknown-name]: 'implicit_args' has no field 'global_size'; did you mean 'global_size_z'?
      stray:
        address_space: global
        base: {record: implicit_arg, field: x}
        # ^24 error[unknown-name]: unknown record 'implicit_arg'; did you mean 'implicit_args'?
