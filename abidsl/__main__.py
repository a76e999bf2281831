"""The `abidsl` process: what only makes sense once, around the command line."""

import gc
import sys

from . import cli


def main() -> int:
    # A command makes many objects and few cycles, so looking for cycles is mostly wasted.
    gc.set_threshold(200_000)
    status = cli.main()
    gc.freeze()  # Spares the last collection, at exit.
    return status


if __name__ == "__main__":
    sys.exit(main())
