"""Running a compute shader on lavapipe, Mesa's Vulkan driver for the processor.

The driver gets the compiler's SPIR-V untouched, which a layer such as wgpu would translate.
"""

import importlib
import os
from functools import cache
from pathlib import Path
from unittest.mock import patch

from tests.tools import missing

PUSH_BYTES = 128


@cache
def _device():
    drivers = sorted(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")) or missing("lavapipe")
    try:
        vk = importlib.import_module("vulkan")
    except (ImportError, OSError):
        missing("the Python package vulkan")
    application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 2, 0))
    with patch.dict(os.environ, VK_ICD_FILENAMES=os.pathsep.join(map(str, drivers))):
        instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
        physical = vk.vkEnumeratePhysicalDevices(instance)[0]
    newer = vk.VkPhysicalDeviceVulkan12Features(
        storageBuffer8BitAccess=1,
        uniformAndStorageBuffer8BitAccess=1,
        storagePushConstant8=1,
        shaderFloat16=1,
        shaderInt8=1,
        scalarBlockLayout=1,
        uniformBufferStandardLayout=1,
        bufferDeviceAddress=1,
    )
    older = vk.VkPhysicalDeviceVulkan11Features(
        pNext=newer,
        storageBuffer16BitAccess=1,
        uniformAndStorageBuffer16BitAccess=1,
        storagePushConstant16=1,
    )
    info = vk.VkDeviceCreateInfo(
        pNext=older,
        pQueueCreateInfos=[vk.VkDeviceQueueCreateInfo(queueFamilyIndex=0, pQueuePriorities=[1.0])],
        pEnabledFeatures=vk.VkPhysicalDeviceFeatures(shaderFloat64=1, shaderInt64=1, shaderInt16=1),
    )
    return vk, vk.vkCreateDevice(physical, info, None)


def _buffer(vk, device, data):
    """A buffer that holds the data, and its memory as the host sees it."""
    usage = vk.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
    # The driver checks bounds in whole words.
    size = len(data) + -len(data) % 4
    buffer = vk.vkCreateBuffer(device, vk.VkBufferCreateInfo(size=size, usage=usage), None)
    needed = vk.vkGetBufferMemoryRequirements(device, buffer).size
    memory = vk.vkAllocateMemory(device, vk.VkMemoryAllocateInfo(allocationSize=needed), None)
    vk.vkBindBufferMemory(device, buffer, memory, 0)
    view = vk.vkMapMemory(device, memory, 0, size, 0)
    view[: len(data)] = data
    return buffer, size, view


def dispatch(code, kernel, contents):
    """Run one work-group, with the bindings that `kernel` lists.

    `contents` has the bytes of each block by name. Returns those of the buffers afterwards.
    """
    vk, device = _device()
    compute = vk.VK_SHADER_STAGE_COMPUTE_BIT
    bound = [argument for argument in kernel.arguments if argument.binding is not None]
    kinds = {
        a.name: getattr(vk, f"VK_DESCRIPTOR_TYPE_{a.rule.upper().replace('-', '_')}") for a in bound
    }
    buffers = {a.name: _buffer(vk, device, contents[a.name]) for a in bound}
    pushed = b"".join(contents[a.name] for a in kernel.arguments if a.offset == 0)

    set_layouts = []
    for number in range(1 + max(argument.set for argument in bound)):
        entries = [
            vk.VkDescriptorSetLayoutBinding(a.binding, kinds[a.name], 1, compute)
            for a in bound
            if a.set == number
        ]
        info = vk.VkDescriptorSetLayoutCreateInfo(pBindings=entries or None)
        set_layouts.append(vk.vkCreateDescriptorSetLayout(device, info, None))
    ranges = [vk.VkPushConstantRange(compute, 0, PUSH_BYTES)]
    info = vk.VkPipelineLayoutCreateInfo(pSetLayouts=set_layouts, pPushConstantRanges=ranges)
    layout = vk.vkCreatePipelineLayout(device, info, None)
    module = vk.vkCreateShaderModule(
        device, vk.VkShaderModuleCreateInfo(codeSize=len(code), pCode=code), None
    )
    stage = vk.VkPipelineShaderStageCreateInfo(stage=compute, module=module, pName=kernel.name)
    info = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
    pipeline = vk.vkCreateComputePipelines(device, None, 1, [info], None)[0]

    sizes = [vk.VkDescriptorPoolSize(kind, len(bound)) for kind in set(kinds.values())]
    info = vk.VkDescriptorPoolCreateInfo(maxSets=len(set_layouts), pPoolSizes=sizes)
    pool = vk.vkCreateDescriptorPool(device, info, None)
    sets = vk.vkAllocateDescriptorSets(
        device, vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=set_layouts)
    )
    for argument in bound:
        buffer, size, _ = buffers[argument.name]
        write = vk.VkWriteDescriptorSet(
            dstSet=sets[argument.set],
            dstBinding=argument.binding,
            descriptorType=kinds[argument.name],
            descriptorCount=1,
            pBufferInfo=[vk.VkDescriptorBufferInfo(buffer, 0, size)],
        )
        vk.vkUpdateDescriptorSets(device, 1, [write], 0, None)

    info = vk.VkCommandBufferAllocateInfo(
        commandPool=vk.vkCreateCommandPool(device, vk.VkCommandPoolCreateInfo(), None),
        commandBufferCount=1,
    )
    commands = vk.vkAllocateCommandBuffers(device, info)[0]
    vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
    point = vk.VK_PIPELINE_BIND_POINT_COMPUTE
    vk.vkCmdBindPipeline(commands, point, pipeline)
    vk.vkCmdBindDescriptorSets(commands, point, layout, 0, len(sets), sets, 0, None)
    pushed = pushed.ljust(PUSH_BYTES, b"\xee")
    vk.vkCmdPushConstants(commands, layout, compute, 0, PUSH_BYTES, vk.ffi.from_buffer(pushed))
    vk.vkCmdDispatch(commands, 1, 1, 1)
    vk.vkEndCommandBuffer(commands)
    queue = vk.vkGetDeviceQueue(device, 0, 0)
    vk.vkQueueSubmit(queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[commands])], None)
    vk.vkQueueWaitIdle(queue)
    return {name: bytes(view[: len(contents[name])]) for name, (_, _, view) in buffers.items()}
