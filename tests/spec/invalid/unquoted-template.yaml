abidsl: 1
name: unquoted-template
pipes:
  specialize:
    symbol: {function}_{size}
    # ^23 error[syntax]: did not find expected key, while parsing a block mapping that starts on line 5; put the text in quotes
