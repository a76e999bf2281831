"""Run light.comp on any Vulkan driver. docs/vulkan.md says what to install."""

import subprocess
from pathlib import Path

import wgpu

import abidsl

source = Path(__file__).with_name("light.comp")
subprocess.run(["glslangValidator", "--quiet", "-V", source, "-o", "light.spv"], check=True)
kernel = abidsl.load("light.spv")["main"]
scene, result = kernel.block("Scene"), kernel.block("Result")
turn = [(0, 1, 0), (-1, 0, 0), (0, 0, 1)]  # Its columns.
contents = {
    "scene": scene.pack(gain=2, lights=[(1, 2, 3), (4, 5, 6)], turn=turn),
    "result": result.pack(turned=[(0, 0, 0)] * 2),
}

device = wgpu.utils.get_default_device()
module = device.create_shader_module(code=Path("light.spv").read_bytes())
pipeline = device.create_compute_pipeline(layout="auto", compute={"module": module})
usage = "UNIFORM|STORAGE|COPY_SRC"
buffers = {n: device.create_buffer_with_data(data=d, usage=usage) for n, d in contents.items()}
entries = [{"binding": a.binding, "resource": buffers[a.name]} for a in kernel.arguments]
group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)

commands = device.create_command_encoder()
launch = commands.begin_compute_pass()
launch.set_pipeline(pipeline)
launch.set_bind_group(0, group)
launch.dispatch_workgroups(1)
launch.end()
device.queue.submit([commands.finish()])
print(result.unpack(device.queue.read_buffer(buffers["result"])))
