"""Kernels from Triton's cache, against what Triton's own launcher passes. No GPU is needed.

    python -m benchmarks.triton_launches [TARGET...]

Run it after `pip install triton`, for any release. The tests keep recordings of four.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.layers.triton_launches import check

RECORDER = Path(__file__).parents[1] / "tests" / "layers" / "triton" / "record.py"
TARGETS = ["sm_80", "sm_90", "gfx942", "gfx1100"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "launches.zip")
        environment = os.environ | {"TRITON_DISABLE_LINE_INFO": "0"}
        command = [sys.executable, RECORDER, archive, *(sys.argv[1:] or TARGETS)]
        subprocess.run(command, check=True, env=environment)
        shutil.unpack_archive(archive, folder)
        launches = sorted(Path(folder).glob("*/*/launch.json"))
        for launch in launches:
            check(launch.parent)
    print(f"all {len(launches)} launches agree")


if __name__ == "__main__":
    main()
