"""The command line. Each command is a module here with `configure(parser)` and `run(options)`."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module

from .. import __version__, locations
from ..runtime import Error

_COMMANDS = {
    "layout": "classify and place the arguments of every kernel in a file",
    "modules": "list the modules in a library, fat binary, bundle or archive",
    "constants": "list a module's constants as bytes and relocations",
    "pipes": "list a module's pipe calls, or specialise them",
    "decode": "show a captured buffer as named values",
    "bind": "write a typed argument struct or packer for each kernel",
    "verify": "compare a spec's answer with a compiler's",
    "conform": "run random kernels through a spec and the real compiler",
    "diff": "compare two specs, or two builds of the same kernels",
    "init": "start a new spec",
    "validate": "check specs",
    "generate": "write Python, C++ and reference pages from specs",
    "targets": "list the targets",
    "show": "print a spec with `extends` resolved",
    "schema": "print the JSON Schema of specs or of layouts",
    "cmake-dir": "print the folder that holds the CMake package",
}


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    """Only the chosen command is imported, which keeps start-up short."""
    parser = argparse.ArgumentParser(
        prog="abidsl",
        description="GPU kernel ABIs, stated once in YAML.",
        epilog="Exit status: 0 done; 1 bad input, or a check found something; 2 wrong usage.",
    )
    parser.add_argument("--version", action="version", version=f"abidsl {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in [chosen] if chosen in _COMMANDS else _COMMANDS:
        summary = _COMMANDS[name]
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = import_module(f".{name.replace('-', '_')}", __name__)
            module.configure(command)
            command.add_argument(
                "--specs",
                action="append",
                default=[],
                metavar="DIR",
                help="find your own specs here, by name and by `detect` (default: $ABIDSL_SPECS)",
            )
            command.set_defaults(run=module.run, usage_error=command.error)
    return parser


def _prepare_process() -> None:
    # Unwinding, as on Ctrl-C, removes staged files and stops child processes.
    for name in ("SIGTERM", "SIGHUP"):
        if (stop := getattr(signal, name, None)) and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    # A stream that the caller closed is None, and `print` would send messages to stdout.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")  # A name in IR can hold any byte.


def main(arguments: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if arguments is None else arguments
    _prepare_process()
    try:
        options = _parser(words[0] if words else None).parse_args(words)
        folders = [locations.folder(word, "--specs") for word in options.specs]
        with locations.searching(folders) if folders else nullcontext():
            status: int = options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except MemoryError:
        print("abidsl: error: out of memory", file=sys.stderr)
        return 1
    except OSError as error:
        # Python flushes stdout again at exit, and would report the same fault a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if not isinstance(error, BrokenPipeError):
            place = f"{error.filename}: " if error.filename else ""
            print(f"abidsl: error: {place}{error.strerror or error}", file=sys.stderr)
        return 1
    except Error as error:
        # Each line of a spec's diagnostics starts with its place, as a compiler's does.
        prefix = "" if hasattr(error, "diagnostics") else "abidsl: error: "
        print(f"{prefix}{error}", file=sys.stderr)
        return 1
    return status
