"""Where LLVM's headers and libraries are."""

from pathlib import Path

from tests.tools import missing, run


def llvm_config(version, what):
    def ask(option):
        return Path(run(f"llvm-config-{version}", f"--{option}").stdout.strip())

    if not (ask("includedir") / "llvm/IR/Module.h").exists():
        missing(f"llvm-{version}-dev")
    return ask(what)
