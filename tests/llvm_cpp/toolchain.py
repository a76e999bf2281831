"""Building the example compiler against one LLVM, and running it."""

import json
import re
import sysconfig
from pathlib import Path

from tests.llvm_cpp import reports
from tests.tools import ROOT, WARNINGS, abidsl, missing, require, run

HERE = Path(__file__).parent


def llvm_config(version, what):
    def ask(option):
        return Path(run(f"llvm-config-{version}", f"--{option}").stdout.strip())

    if not (ask("includedir") / "llvm/IR/Module.h").exists():
        missing(f"llvm-{version}-dev")
    return ask(what)


class Compiler:
    def __init__(self, folder, cxx, llvm, flags=()):
        self.folder, self.program = folder, folder / "example" / "compiler"
        definitions = {
            "abidsl_DIR": abidsl("cmake-dir").stdout.strip(),
            "ABIDSL_EXECUTABLE": Path(sysconfig.get_path("scripts")) / "abidsl",
            "LLVM_DIR": llvm_config(llvm, "cmakedir"),
            "CMAKE_CXX_COMPILER": require(cxx),
            "CMAKE_CXX_FLAGS": " ".join([*WARNINGS, *flags]),
        }
        manual = (ROOT / "docs" / "llvm-cpp.md").read_text()
        snippets = re.findall(r"^```cpp\n(.*?)^```", manual, re.M | re.S)
        assert snippets
        (folder / "snippets.cpp").write_text("".join(snippets))
        run("cmake", "-S", HERE, "-B", folder, *(f"-D{k}={v}" for k, v in definitions.items()))
        run("cmake", "--build", folder)

    def run(self, job, target, texts, *flags, check=True):
        files = [self.folder / f"{n}.ll" for n in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        return run(self.program, job, target, *files, *flags, check=check)

    def report(self, job, target, texts, *flags):
        return [
            json.loads(line) for line in self.run(job, target, texts, *flags).stdout.splitlines()
        ]

    def assert_same(self, job, target, texts, **options):
        """Returns the reports, so that a test can show that they were not empty."""
        flags = [f"--{key}" if v is True else f"--{key}={v}" for key, v in options.items()]
        found = self.report(job, target, texts, *flags)
        for ours, text in zip(found, texts, strict=True):
            reports.assert_same(ours, getattr(reports, job)(text, target, **options))
        return found
