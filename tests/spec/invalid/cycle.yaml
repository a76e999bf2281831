abidsl: 1
name: cycle
extends: cycle
# ^10 error[extends-cycle]: `extends` makes a cycle: cycle -> cycle
