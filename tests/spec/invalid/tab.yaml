abidsl: 1
name: tab
address_spaces:
	global: {number: 1}
# ^1 error[syntax]: a tab cannot indent YAML; indent with spaces
