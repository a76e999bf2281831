abidsl: 1
name: unquoted-type
examples:
  - name: struct
    parameters: [ptr byval([4 x i32])]
    # ^28 error[syntax]: did not find expected ',' or ']', while parsing a flow sequence that starts on line 5; put the text in quotes
