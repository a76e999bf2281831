name: no-version
# ^1 error[missing-key]: missing `abidsl`
extends: spir
