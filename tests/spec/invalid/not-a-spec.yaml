site_name: Manual
# ^1 error[no-spec]: this is not a spec, which is a mapping that has `abidsl: 1`
nav: [index.md]
