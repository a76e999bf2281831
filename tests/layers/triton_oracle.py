"""An oracle: llc's metadata for the slots, and Triton's launcher for who fills the last two."""

import json
import re
import subprocess
import sys

import yaml

done = subprocess.run(["llc-22", "-O0", sys.argv[1], "-o", "-"], stdout=subprocess.PIPE, text=True)
if done.returncode:
    sys.exit(1)
note = re.search(r"\.amdgpu_metadata\n(.*)\n\s*\.end_amdgpu_metadata", done.stdout, re.DOTALL)
kernels = []
for kernel in yaml.safe_load(note[1])["amdhsa.kernels"]:
    declared = [a for a in kernel.get(".args", ()) if not a[".value_kind"].startswith("hidden")]
    slots = [{"offset": a[".offset"], "size": a[".size"]} for a in declared]
    for slot, argument in zip(slots, declared, strict=True):
        slot |= {"kind": "value"} if argument[".value_kind"] == "by_value" else {}
    for slot, name in zip(slots[::-1], ("profile_scratch", "global_scratch"), strict=False):
        slot |= {"kind": "implicit", "name": name}
    size = kernel[".kernarg_segment_size"]
    kernels.append({"name": kernel[".name"], "arguments": slots, "size": size})
json.dump({"kernels": kernels}, sys.stdout)
