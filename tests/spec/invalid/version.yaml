abidsl: 2
# ^9 error[format-version]: unknown format version: found 2, but this abidsl reads `abidsl: 1`
name: version
from_the_future: true
