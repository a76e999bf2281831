# yaml-language-server: $schema=../../abidsl/spec/schema.json
abidsl: 1
name: wgsl
extends: vulkan
doc: Vulkan, with the layout that WGSL requires of a uniform buffer as a fourth rule.

block_layouts:
  wgsl_uniform:
    doc: Unlike std140, it leaves the columns of a mat2x2 eight bytes apart.
    source: The WGSL specification, "Address Space Layout Constraints"
    min_array_align: 16
    min_struct_align: 16
