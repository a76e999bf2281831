# yaml-language-server: $schema=../abidsl/spec/schema.json
abidsl: 1
name: clover-1d
extends: clover-r600
doc: Clover with one-dimensional images.

images:
  image1d_t: {dimensions: 1, access: [read_only, write_only]}
