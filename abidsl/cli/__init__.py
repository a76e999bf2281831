"""The command line. Each command is a module here with `configure(parser)` and `run(options)`."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

import abidsl

_COMMANDS = {
    "layout": ("show where each kernel's arguments lie", "libfoo.so --cpu sm_90 --kernel 'fill*'"),
    "modules": ("list the modules in a library, fat binary, bundle or archive", "libfoo.so"),
    "extract": ("write the module that holds a kernel", "lib.so --cpu sm_89 --kernel k -o k.cubin"),
    "constants": ("list a module's constants as bytes and relocations", "kernel.ll --json"),
    "pipes": ("list a module's pipe calls, or specialise them", "kernel.ll -o fast.ll"),
    "decode": ("show a captured buffer as named values", "dump.txt --hex --layout kernel.cubin"),
    "bind": ("write a struct or a packer for each kernel", "kernel.cubin --typed -o kernels.h"),
    "verify": (
        "compare a spec with a compiler or a header, or host with device",
        "kernel.ll kernel.hsaco",
    ),
    "conform": ("try random kernels on a spec and its compiler", "specs/mine.yaml --kernels 1000"),
    "diff": ("compare two specs, or two builds of the same kernels", "old.so new.so --cpu sm_90"),
    "init": ("start a new spec", "mine --extends TARGET"),
    "import": ("write a spec from a header's structs", "ring.h --record ring=ring_t -o ring.yaml"),
    "validate": ("check specs for errors", "specs"),
    "generate": ("write code and reference pages from specs", "specs --only c -o generated"),
    "targets": ("list the targets", "--specs specs"),
    "show": ("print a spec with `extends` resolved", "specs/mine.yaml"),
    "schema": ("print the JSON Schema of specs or of layouts", "--layout"),
    "cmake-dir": ("print the folder that holds the CMake package", ""),
}
"""Each with what it does, and the arguments of an example."""


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    """Only the chosen command is imported, which keeps start-up short."""
    parser = argparse.ArgumentParser(
        prog="abidsl",
        description="GPU kernel ABIs, stated once in YAML.",
        epilog="Exit status: 0 done; 1 bad input, or a check found something; 2 wrong usage.",
    )
    parser.add_argument("--version", action="version", version=f"abidsl {abidsl.__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in [chosen] if chosen in _COMMANDS else _COMMANDS:
        summary, example = _COMMANDS[name]
        epilog = f"example: abidsl {name} {example}"
        command = commands.add_parser(name, help=summary, description=summary, epilog=epilog)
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
            # Windows would write a file or a pipe in its old code page, which abidsl cannot read
            # back. And a name in IR can hold any byte.
            encoding = "utf-8" if os.name == "nt" else None
            reconfigure(encoding=encoding, errors="backslashreplace")


def _run(options: argparse.Namespace) -> int:
    if not options.specs:
        return int(options.run(options))
    from ..system import locations

    with locations.searching(locations.folder(word, "--specs") for word in options.specs):
        return int(options.run(options))


def _split(words: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """A command that reads a header's records passes what follows `--` to the compiler."""
    own = words[: words.index("--")] if "--" in words else words
    reads_header = own[:1] in (["import"], ["verify"]) and any(w[:5] == "--rec" for w in own)
    return (own, words[len(own) + 1 :]) if reads_header else (words, [])


def main(arguments: Sequence[str] | None = None) -> int:
    words, compiler_flags = _split(sys.argv[1:] if arguments is None else list(arguments))
    _prepare_process()
    try:
        options = _parser(words[0] if words else None).parse_args(words)
        options.compiler_flags = compiler_flags
        status = _run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except ModuleNotFoundError as error:
        needed = (error.name or "").partition(".")[0]
        print(f"abidsl: error: this needs {needed}, which is not installed", file=sys.stderr)
        return 1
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
    except abidsl.Error as error:
        # Each line of a spec's diagnostics starts with its place, as a compiler's does.
        prefix = "" if hasattr(error, "diagnostics") else "abidsl: error: "
        print(f"{prefix}{error}", file=sys.stderr)
        return 1
    return status
