abidsl: 1
name: tag
extends: spir
doc: !!python/name:os.getcwd ""
# ^6 error[unsupported-yaml]: a spec has no tags; put text that starts with '!' in quotes
