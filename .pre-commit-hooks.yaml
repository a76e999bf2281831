# Both run over the whole folder, since a change to one spec can break those that extend it.
# If your specs or output lie elsewhere, set `args`.
- id: abidsl-validate
  name: abidsl validate
  description: Check ABI specs, and run their examples.
  entry: abidsl validate
  args: [specs]
  language: python
  files: (?i)\.ya?ml$
  pass_filenames: false

- id: abidsl-generate-check
  name: abidsl generate --check
  description: Fail when the generated code does not match the specs.
  entry: abidsl generate --check
  args: [specs, -o, generated]
  language: python
  always_run: true
  pass_filenames: false
