abidsl: 1
name: block-size
extends: amdhsa-v5
implicit_arguments:
  size: 128
  # ^9 error[outside-block]: 'private_base' (bytes 192 to 195) lies outside the implicit block, whose `size` is 128
records:
  dispatch_packet:
    size: big
    # ^11 error[wrong-type]: `size` must be a whole number, not 'big'
