abidsl: 1
name: unquoted-pattern
detect:
  triple: *-amdhsa
  # ^11 error[syntax]: no anchor '-amdhsa' ends before here; put text like this in quotes
