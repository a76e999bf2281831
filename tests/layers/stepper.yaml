abidsl: 1
name: stepper
extends: nvptx-cuda
doc: An invented front end, with every kind of implicit parameter and float field.

arguments:
  - {name: context, before: image, when: {position: 0}, then: {kind: implicit}}
  - {name: timing, before: image, when: {name: "time_*"}, then: {kind: implicit}}
  - {name: rows, before: image, when: {position: -2}, then: {kind: implicit, name: rows, value: groups, dimension: 1}}
  - {name: mark, before: image, when: {position: -1}, then: {kind: implicit, name: mark, value: -3}}

implicit_arguments:
  align: 8
  size: 16
  fields:
    gain: {offset: 0, type: f32, value: supplied, runtime_only: true}
    bias: {offset: 8, type: f64, value: supplied, runtime_only: true}

records:
  gauge:
    size: 24
    align: 8
    fields:
      level: {offset: 0, type: f32}
      total: {offset: 8, type: f64}
      last: {offset: 16, type: f32, length: 2}

examples:
  - name: the-caller-passes-what-is-left
    parameters: [ptr, i8, float %time_step, i32, i16]
    offsets: [8]
    implicit: {context: 0, time_step: 12, rows: 16, mark: 20, gain: 24, bias: 32, other: null}
