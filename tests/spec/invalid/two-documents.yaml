abidsl: 1
name: one
---
# ^1 error[unsupported-yaml]: a second document starts here; give each spec its own file
name: other
