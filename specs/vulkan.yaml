# yaml-language-server: $schema=../abidsl/spec/schema.json
abidsl: 1
name: vulkan
doc: Vulkan's shaders. SPIR-V states their bindings and offsets, and any driver follows them.
evidence: driver
source:
  - The Vulkan specification, "Shader Resource Interface" and "Required Limits"
  - glslang 12.0 and 16.6, and Slang 2026.12 and 2026.14
  - lavapipe, from Mesa 22.3

data_layout: e-i1:32-i64:64

address_spaces:
  uniform_constant: {number: 0, doc: "Images and samplers. The numbers are SPIR-V's storage classes."}
  uniform: {number: 2}
  workgroup: {number: 4}
  private: {number: 6}
  function: {number: 7}
  push_constant: {number: 9}
  storage_buffer: {number: 12}
  shader_record_buffer: {number: 5343}
  physical_storage_buffer: {number: 5349, doc: Memory that a shader reaches through a buffer address.}

block_layouts:
  std140:
    doc: The default for uniform buffers.
    min_array_align: 16
    min_matrix_align: 16
    min_struct_align: 16
  std430:
    doc: The default for storage buffers and push constants.
  scalar:
    doc: It needs the device feature scalarBlockLayout. Unlike C, it leaves a struct's end unpadded.
    vector_align: element
    final_padding: false
  cbuffer:
    doc: >-
      Direct3D's rule for constant buffers. Arrays, matrices and structs start a row of 16 bytes, no
      vector straddles two rows, and what follows any of them may share its last row.
    vector_align: element
    min_array_align: 16
    min_matrix_align: 16
    min_struct_align: 16
    final_padding: false
    boundary: 16

images:
  image1D: {dimensions: 1, access: &any [read_only, write_only, read_write]}
  image1DArray: {dimensions: 1, access: *any}
  image2D: {dimensions: 2, access: *any}
  image2DArray: {dimensions: 2, access: *any}
  image2DMS: {dimensions: 2, access: *any}
  image2DMSArray: {dimensions: 2, access: *any}
  image2DRect: {dimensions: 2, access: *any}
  image3D: {dimensions: 3, access: *any}
  imageCube: {dimensions: 2, access: *any}
  imageCubeArray: {dimensions: 2, access: *any}
  imageBuffer: {dimensions: 1, access: *any}
  texture1D: {dimensions: 1, access: &read [read_only]}
  texture1DArray: {dimensions: 1, access: *read}
  texture2D: {dimensions: 2, access: *read}
  texture2DArray: {dimensions: 2, access: *read}
  texture2DMS: {dimensions: 2, access: *read}
  texture2DMSArray: {dimensions: 2, access: *read}
  texture2DRect: {dimensions: 2, access: *read}
  texture3D: {dimensions: 3, access: *read}
  textureCube: {dimensions: 2, access: *read}
  textureCubeArray: {dimensions: 2, access: *read}
  textureBuffer: {dimensions: 1, access: *read}
  sampler1D: {dimensions: 1, access: *read}
  sampler1DArray: {dimensions: 1, access: *read}
  sampler2D: {dimensions: 2, access: *read}
  sampler2DArray: {dimensions: 2, access: *read}
  sampler2DMS: {dimensions: 2, access: *read}
  sampler2DMSArray: {dimensions: 2, access: *read}
  sampler2DRect: {dimensions: 2, access: *read}
  sampler3D: {dimensions: 3, access: *read}
  samplerCube: {dimensions: 2, access: *read}
  samplerCubeArray: {dimensions: 2, access: *read}
  samplerBuffer: {dimensions: 1, access: *read}
  subpassInput: {dimensions: 2, access: *read}
  subpassInputMS: {dimensions: 2, access: *read}

# A descriptor's rule has the name of its VkDescriptorType.
arguments:
  - name: uniform-buffer
    doc: A block that the shader only reads.
    when: {pointer_to: uniform}
    then: {kind: buffer}
  - name: storage-buffer
    doc: A block that the shader may write, and that may end in an array of run-time length.
    when: {pointer_to: storage_buffer}
    then: {kind: buffer}
  - name: uniform-texel-buffer
    doc: A buffer of formatted texels that the shader only reads.
    when: {type_name: [textureBuffer, samplerBuffer]}
    then: {kind: image}
  - name: storage-texel-buffer
    doc: A buffer of formatted texels that the shader may write.
    when: {type_name: imageBuffer}
    then: {kind: image}
  - name: storage-image
    doc: An image that the shader loads and stores without a sampler.
    when: {image: true, type_name: image*}
    then: {kind: image}
  - name: sampled-image
    doc: An image that the shader reads, with a sampler from another binding or without one.
    when: {image: true, type_name: texture*}
    then: {kind: image}
  - name: input-attachment
    doc: An attachment of the render pass, which a fragment shader reads at its own pixel.
    when: {type_name: subpassInput*}
    then: {kind: image}
  - name: sample-weight-image
    doc: The weights of a filter, from VK_QCOM_image_processing.
    when: {type_name: weightTextureQCOM}
    then: {kind: image}
  - name: block-match-image
    doc: An image whose blocks the shader compares, from VK_QCOM_image_processing.
    when: {type_name: blockMatchTextureQCOM}
    then: {kind: image}
  - name: combined-image-sampler
    doc: An image and its sampler, in one descriptor.
    when: {image: true}
    then: {kind: image}
  - name: sampler
    doc: A sampler that has a descriptor of its own.
    when: {type_name: sampler}
    then: {kind: sampler}
  - name: acceleration-structure
    doc: The geometry that rays are traced through.
    when: {type_name: accelerationStructureEXT}
    then: {kind: buffer}
  - name: tensor
    doc: A view of a tensor, from VK_ARM_tensors.
    when: {type_name: tensorARM}
    then: {kind: buffer}
  - name: descriptor-heap
    doc: A heap from VK_EXT_descriptor_heap. The shader indexes it, so it has no binding.
    when: {type_name: [resourceHeapEXT, samplerHeapEXT]}
    then: {kind: buffer}
  - name: shader-record
    doc: The data that follows a ray-tracing shader's handle in the shader binding table.
    when: {pointer_to: shader_record_buffer}
    then: {kind: buffer}
  - name: push-constants
    doc: This block is the kernel's own buffer, which vkCmdPushConstants takes.
    when: {pointer_to: push_constant}
    then: {kind: value}
  - name: buffer-address
    doc: A block that has no binding. Its address is a member of another block.
    when: {pointer_to: physical_storage_buffer}
    then: {kind: buffer}
  - name: specialization-constant
    doc: The host gives its value when it creates the pipeline.
    when: {type: [integer, float]}
    then: {kind: value}
  - name: other
    doc: A host cannot supply anything else.
    then: {refuse: Vulkan has no descriptor for this type}

placement:
  doc: A module states the offsets inside its blocks, and nothing lies side by side outside one.
  offsets: consumer
  slots:
    - name: bound
      doc: The host binds every argument by itself, so none has a slot.
      then: {bound: true}

device_limits:
  maxPushConstantsSize: {of: size, rules: push-constants, most: 128}
  maxUniformBufferRange: {of: size, rules: uniform-buffer, most: 16384}
  maxStorageBufferRange: {of: size, rules: storage-buffer, most: 134217728}
  maxBoundDescriptorSets: {of: sets, most: 4}
  maxPerStageDescriptorUniformBuffers: {of: bindings, rules: uniform-buffer, most: 12}
  maxPerStageDescriptorStorageBuffers: {of: bindings, rules: storage-buffer, most: 4}
  maxPerStageDescriptorSamplers: {of: bindings, rules: [sampler, combined-image-sampler], most: 16}
  maxPerStageDescriptorSampledImages:
    {of: bindings, rules: [sampled-image, combined-image-sampler, uniform-texel-buffer], most: 16}
  maxPerStageDescriptorStorageImages:
    {of: bindings, rules: [storage-image, storage-texel-buffer], most: 4}
  maxPerStageDescriptorInputAttachments: {of: bindings, rules: input-attachment, most: 4}
  maxComputeSharedMemorySize: {of: local_memory, most: 16384}
  maxComputeWorkGroupInvocations: {of: group, most: 128}
  maxComputeWorkGroupSize[0]: {of: group_x, most: 128}
  maxComputeWorkGroupSize[1]: {of: group_y, most: 128}
  maxComputeWorkGroupSize[2]: {of: group_z, most: 64}
