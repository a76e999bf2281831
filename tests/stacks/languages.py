"""Holding the generated C++, C and Rust to the layouts that Python gave for real signatures."""

import re

from abidsl import runtime as rt
from abidsl.cli import main
from abidsl.formats.llvm_process import read_module
from abidsl.llvm_text import signatures
from tests.codegen import driver, stated
from tests.tools import ROOT

STACKS = ROOT / "examples" / "stacks"


class Programs:
    def __init__(self, folder, names):
        paths = [STACKS / f"{name}.yaml" for name in names]
        paths.append(ROOT / "tests/codegen/abacus.yaml")  # The programs need one that fills fields.
        languages = ["--only=c", "--only=cpp", "--only=rust"]
        assert main(["generate", *map(str, paths), *languages, "-o", str(folder)]) == 0
        self._targets = {path.stem: stated.Target(path) for path in paths}
        self._cpp = driver.build(folder, folder / "cpp", names)
        targets = list(self._targets.values())
        self._others = [stated.build(language, folder, targets) for language in ("c", "rust")]

    def check(self, name, ir):
        """Returns how many kernels of the IR file all four languages laid out alike."""
        target = self._targets[name]
        found = signatures.kernels(read_module(ir.read_bytes(), ir.name), target.python)
        asked = [(rt.Function(), signature.parameters) for signature in found]

        questions = [("layout", *each) for each in asked]
        expected = [driver.answer(target.python, *question) for question in questions]
        assert driver.ask(self._cpp, name, questions) == expected

        pairs = [pair for each in asked for pair in target.layout(*each, rt.Launch(1, 1))]
        for program in self._others:
            answers = target.ask(program, [words for words, _ in pairs])
            for answer, (words, pattern) in zip(answers, pairs, strict=True):
                assert re.fullmatch(pattern, answer), (program.name, words, answer, pattern)
        assert len(pairs) == len(found)
        return sum(not answer.startswith("refused") for answer in expected)
