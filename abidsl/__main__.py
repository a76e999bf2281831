"""The `abidsl` process: what only makes sense once, around the command line."""

import gc
import sys


def main() -> int:
    try:
        return _run()
    except KeyboardInterrupt:  # While the command line was still loading.
        return 130


def _run() -> int:
    if sys.argv[1:2] in (["layout"], ["constants"], ["pipes"]):
        # LLVM's process boots while this one is still importing.
        from .readers.llvm import process

        process.start()
    # A command makes many objects and few cycles, so looking for cycles is mostly wasted.
    gc.set_threshold(200_000)
    from . import cli

    status = cli.main()
    gc.freeze()  # Spares the last collection, at exit.
    return status


if __name__ == "__main__":
    sys.exit(main())
