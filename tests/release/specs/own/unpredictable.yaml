abidsl: 1
name: unpredictable
extends: amdhsa-v5
local_memory: {predictable: false}
