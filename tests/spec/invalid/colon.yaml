abidsl: 1
name: colon
doc: Beware: this needs quotes
# ^12 error[syntax]: ': ' cannot stand here; check the indentation, or put the text in quotes
