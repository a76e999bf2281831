"""Running shaders on lavapipe, Mesa's Vulkan driver for the processor, with validation on.

The driver gets the compiler's SPIR-V untouched, which a layer such as wgpu would translate. Every
layout, range and byte comes from abidsl.
"""

import importlib
import os
import struct
from functools import cache
from pathlib import Path
from unittest.mock import patch

from abidsl.kernels.pipeline import Pipeline
from tests.tools import missing

PUSH_BYTES = 128
_VALIDATION = "VK_LAYER_KHRONOS_validation"
_complaints = []


def _complain(severity, kind, message, _):
    _complaints.append(_device()[0].ffi.string(message.pMessage).decode())
    return 0


@cache
def _device():
    drivers = sorted(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")) or missing("lavapipe")
    try:
        vk = importlib.import_module("vulkan")
    except (ImportError, OSError):
        missing("the Python package vulkan")
    application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 2, 0))
    if _VALIDATION not in [layer.layerName for layer in vk.vkEnumerateInstanceLayerProperties()]:
        missing("Vulkan's validation layer")
    info = vk.VkInstanceCreateInfo(
        pApplicationInfo=application,
        ppEnabledLayerNames=[_VALIDATION],
        ppEnabledExtensionNames=["VK_EXT_debug_utils"],
    )
    with patch.dict(os.environ, VK_ICD_FILENAMES=os.pathsep.join(map(str, drivers))):
        instance = vk.vkCreateInstance(info, None)
        physical = vk.vkEnumeratePhysicalDevices(instance)[0]
    listener = vk.VkDebugUtilsMessengerCreateInfoEXT(
        messageSeverity=vk.VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        messageType=vk.VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        pfnUserCallback=_complain,
    )
    vk.vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT")(instance, listener, None)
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


def _memory(vk, device, requirements):
    info = vk.VkMemoryAllocateInfo(allocationSize=requirements.size)
    return vk.vkAllocateMemory(device, info, None)


def _buffer(vk, device, data):
    """A buffer that holds the data, its size, and its memory as the host sees it."""
    usage = vk.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
    usage |= vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT
    # The driver checks bounds in whole words.
    size = len(data) + -len(data) % 4
    buffer = vk.vkCreateBuffer(device, vk.VkBufferCreateInfo(size=size, usage=usage), None)
    memory = _memory(vk, device, vk.vkGetBufferMemoryRequirements(device, buffer))
    vk.vkBindBufferMemory(device, buffer, memory, 0)
    view = vk.vkMapMemory(device, memory, 0, size, 0)
    view[: len(data)] = data
    return buffer, size, view


class _Run:
    """One command buffer, with the layout, the buffers and the push constants of a pipeline."""

    def __init__(self, shaders, contents):
        self.vk, self.device = vk, device = _device()
        _complaints.clear()
        self._contents = contents
        self._pipeline = pipeline = Pipeline([kernel for _, kernel in shaders])
        self._buffers = {
            d.name: _buffer(vk, device, contents[d.name]) for d in pipeline.descriptors
        }
        self._set_layouts = []
        for number in range(1 + max((d.set for d in pipeline.descriptors), default=-1)):
            entries = [
                vk.VkDescriptorSetLayoutBinding(d.binding, d.descriptor_type, d.count, d.stages)
                for d in pipeline.descriptors
                if d.set == number
            ]
            info = vk.VkDescriptorSetLayoutCreateInfo(pBindings=entries or None)
            self._set_layouts.append(vk.vkCreateDescriptorSetLayout(device, info, None))
        ranges = [vk.VkPushConstantRange(r.stages, r.offset, r.size) for r in pipeline.push_ranges]
        info = vk.VkPipelineLayoutCreateInfo(
            pSetLayouts=self._set_layouts or None, pPushConstantRanges=ranges or None
        )
        self.layout = vk.vkCreatePipelineLayout(device, info, None)
        self._alive = []
        self.stages = [self._stage(code, kernel) for code, kernel in shaders]
        info = vk.VkCommandBufferAllocateInfo(
            commandPool=vk.vkCreateCommandPool(device, vk.VkCommandPoolCreateInfo(), None),
            commandBufferCount=1,
        )
        self.commands = vk.vkAllocateCommandBuffers(device, info)[0]
        vk.vkBeginCommandBuffer(self.commands, vk.VkCommandBufferBeginInfo())

    def _stage(self, code, kernel):
        vk, constants = self.vk, None
        entries, data = kernel.specialization
        if entries:
            self._alive.append(vk.ffi.from_buffer(data))
            constants = vk.VkSpecializationInfo(
                pMapEntries=[vk.VkSpecializationMapEntry(*entry) for entry in entries],
                dataSize=len(data),
                pData=self._alive[-1],
            )
            self._alive.append(constants)
        info = vk.VkShaderModuleCreateInfo(codeSize=len(code), pCode=code)
        return vk.VkPipelineShaderStageCreateInfo(
            stage=kernel.stage.flag,
            module=vk.vkCreateShaderModule(self.device, info, None),
            pName=kernel.entry_point,
            pSpecializationInfo=constants,
        )

    def bind(self, point, pipeline):
        vk, descriptors = self.vk, self._pipeline.descriptors
        vk.vkCmdBindPipeline(self.commands, point, pipeline)
        for stages, offset, size, name in self._pipeline.push_ranges:
            assert len(self._contents[name]) == size
            data = vk.ffi.from_buffer(self._contents[name])
            vk.vkCmdPushConstants(self.commands, self.layout, stages, offset, size, data)
        if not descriptors:
            return
        sizes = [vk.VkDescriptorPoolSize(d.descriptor_type, d.count) for d in descriptors]
        info = vk.VkDescriptorPoolCreateInfo(maxSets=len(self._set_layouts), pPoolSizes=sizes)
        pool = vk.vkCreateDescriptorPool(self.device, info, None)
        info = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=self._set_layouts)
        sets = vk.vkAllocateDescriptorSets(self.device, info)
        for descriptor in descriptors:
            buffer, size, _ = self._buffers[descriptor.name]
            write = vk.VkWriteDescriptorSet(
                dstSet=sets[descriptor.set],
                dstBinding=descriptor.binding,
                descriptorType=descriptor.descriptor_type,
                descriptorCount=1,
                pBufferInfo=[vk.VkDescriptorBufferInfo(buffer, 0, size)],
            )
            vk.vkUpdateDescriptorSets(self.device, 1, [write], 0, None)
        vk.vkCmdBindDescriptorSets(self.commands, point, self.layout, 0, len(sets), sets, 0, None)

    def finish(self):
        """Returns the bytes of each buffer afterwards."""
        vk = self.vk
        vk.vkEndCommandBuffer(self.commands)
        assert not _complaints, "\n".join(_complaints)
        queue = vk.vkGetDeviceQueue(self.device, 0, 0)
        vk.vkQueueSubmit(queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[self.commands])], None)
        vk.vkQueueWaitIdle(queue)
        assert not _complaints, "\n".join(_complaints)
        return {
            name: bytes(view[: len(self._contents[name])])
            for name, (_, _, view) in self._buffers.items()
        }


def dispatch(code, kernel, contents):
    """Run one work-group. `contents` has the bytes of each block by name.

    Returns those of the buffers afterwards.
    """
    run = _Run([(code, kernel)], contents)
    vk = run.vk
    info = vk.VkComputePipelineCreateInfo(stage=run.stages[0], layout=run.layout)
    pipeline = vk.vkCreateComputePipelines(run.device, None, 1, [info], None)[0]
    run.bind(vk.VK_PIPELINE_BIND_POINT_COMPUTE, pipeline)
    vk.vkCmdDispatch(run.commands, 1, 1, 1)
    return run.finish()


def draw(shaders, contents, width):
    """Draw one triangle on a black row of pixels, and return their floats: four for each.

    `shaders` has the code and the kernel of each stage.
    """
    run = _Run(shaders, contents)
    vk, device, commands = run.vk, run.device, run.commands
    image, render_pass, framebuffer = _canvas(vk, device, width)
    area = vk.VkRect2D(vk.VkOffset2D(0, 0), vk.VkExtent2D(width, 1))
    info = vk.VkGraphicsPipelineCreateInfo(
        pStages=run.stages,
        pVertexInputState=vk.VkPipelineVertexInputStateCreateInfo(),
        pInputAssemblyState=vk.VkPipelineInputAssemblyStateCreateInfo(
            topology=vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
        ),
        pViewportState=vk.VkPipelineViewportStateCreateInfo(
            pViewports=[vk.VkViewport(0, 0, width, 1, 0, 1)], pScissors=[area]
        ),
        pRasterizationState=vk.VkPipelineRasterizationStateCreateInfo(lineWidth=1),
        pMultisampleState=vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=1),
        pColorBlendState=vk.VkPipelineColorBlendStateCreateInfo(
            pAttachments=[vk.VkPipelineColorBlendAttachmentState(colorWriteMask=0xF)]
        ),
        layout=run.layout,
        renderPass=render_pass,
    )
    pipeline = vk.vkCreateGraphicsPipelines(device, None, 1, [info], None)[0]
    black = vk.VkClearValue(vk.VkClearColorValue(float32=[0, 0, 0, 0]))
    begin = vk.VkRenderPassBeginInfo(
        renderPass=render_pass, framebuffer=framebuffer, renderArea=area, pClearValues=[black]
    )
    vk.vkCmdBeginRenderPass(commands, begin, vk.VK_SUBPASS_CONTENTS_INLINE)
    run.bind(vk.VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline)
    vk.vkCmdDraw(commands, 3, 1, 0, 0)
    vk.vkCmdEndRenderPass(commands)

    buffer, size, view = _buffer(vk, device, bytes(16 * width))
    region = vk.VkBufferImageCopy(
        imageSubresource=vk.VkImageSubresourceLayers(vk.VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1),
        imageExtent=vk.VkExtent3D(width, 1, 1),
    )
    vk.vkCmdCopyImageToBuffer(commands, image, vk.VK_IMAGE_LAYOUT_GENERAL, buffer, 1, [region])
    run.finish()
    return list(struct.iter_unpack("<4f", view[:size]))


def _canvas(vk, device, width):
    floats, general = vk.VK_FORMAT_R32G32B32A32_SFLOAT, vk.VK_IMAGE_LAYOUT_GENERAL
    info = vk.VkImageCreateInfo(
        imageType=vk.VK_IMAGE_TYPE_2D,
        format=floats,
        extent=vk.VkExtent3D(width, 1, 1),
        mipLevels=1,
        arrayLayers=1,
        samples=1,
        usage=vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | vk.VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
    )
    image = vk.vkCreateImage(device, info, None)
    memory = _memory(vk, device, vk.vkGetImageMemoryRequirements(device, image))
    vk.vkBindImageMemory(device, image, memory, 0)
    info = vk.VkImageViewCreateInfo(
        image=image,
        viewType=vk.VK_IMAGE_VIEW_TYPE_2D,
        format=floats,
        subresourceRange=vk.VkImageSubresourceRange(vk.VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1),
    )
    view = vk.vkCreateImageView(device, info, None)
    attachment = vk.VkAttachmentDescription(
        format=floats, samples=1, loadOp=vk.VK_ATTACHMENT_LOAD_OP_CLEAR, finalLayout=general
    )
    attachment.stencilLoadOp = vk.VK_ATTACHMENT_LOAD_OP_DONT_CARE
    before_the_copy = vk.VkSubpassDependency(
        srcSubpass=0,
        dstSubpass=0xFFFFFFFF,
        srcStageMask=vk.VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        dstStageMask=vk.VK_PIPELINE_STAGE_TRANSFER_BIT,
        srcAccessMask=vk.VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
        dstAccessMask=vk.VK_ACCESS_TRANSFER_READ_BIT,
    )
    subpass = vk.VkSubpassDescription(pColorAttachments=[vk.VkAttachmentReference(0, general)])
    info = vk.VkRenderPassCreateInfo(
        pAttachments=[attachment], pSubpasses=[subpass], pDependencies=[before_the_copy]
    )
    render_pass = vk.vkCreateRenderPass(device, info, None)
    info = vk.VkFramebufferCreateInfo(
        renderPass=render_pass, pAttachments=[view], width=width, height=1, layers=1
    )
    return image, render_pass, vk.vkCreateFramebuffer(device, info, None)
