abidsl: 1
name: merge-key
address_spaces:
  global: &space {number: 1}
  local: {<<: *space}
  # ^11 error[unsupported-yaml]: a spec has no merge keys; use `extends`, or an alias of a whole value
