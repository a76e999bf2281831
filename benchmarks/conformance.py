"""The long conformance runs of docs/conformance.md. They need llc-22 and ptxas."""

import argparse
import sys

from abidsl import cli

RUNS = {
    "amdhsa-v4": 34_000,
    "nvptx-cuda": 72_000,
    "amdhsa-v5": 34_000,
    "nvptx-opencl": 32_000,
    "amdhsa-v6": 34_000,
    "amdgcn-mesa3d": 5_000,
    "clover-r600": 5_000,
    "examples/amdgcn-bare.yaml": 2_000,
    "examples/amdpal.yaml": 2_000,
}


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(RUNS), help="default: all")
    parser.add_argument("--llc", default="llc-22")
    options = parser.parse_args(arguments)
    statuses = [
        cli.main(
            [
                "conform",
                name,
                f"--kernels={kernels}",
                f"--seed={seed}",
                "--strict",
                "--llc",
                options.llc,
            ]
        )
        for seed, (name, kernels) in enumerate(RUNS.items(), 100)
        if name in options.targets
    ]
    return max(statuses, default=1)


if __name__ == "__main__":
    sys.exit(main())
