abidsl: 1
name: removed-but-used
extends: amdhsa-v5
# ^10 error[unknown-name]: unknown processor family 'no_aperture_registers'; add it to `processors.families` (inherited from amdhsa-v5.yaml:45)
remove: processors
