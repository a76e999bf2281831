"""Installed from a wheel, away from the checkout, abidsl does the same job."""

import os
import sys
import sysconfig
import zipfile

from tests import everything, tools


def test_a_wheel_holds_all_that_it_needs(tmp_path):
    tools.run(
        sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=tools.ROOT
    )
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs" / "mine.yaml").write_text("abidsl: 1\nname: mine\nextends: amdhsa-v5\n")
    # -S skips the .pth file that makes the checkout importable; the dependencies stay visible.
    paths = [tmp_path / "site", sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    options = {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))},
    }

    def abidsl(*words):
        return tools.run(sys.executable, "-S", "-m", "abidsl", *words, **options).stdout

    saxpy = tools.ROOT / "examples" / "saxpy.ll"
    assert abidsl("cmake-dir").startswith(str(tmp_path))
    assert abidsl("layout", saxpy) == tools.abidsl("layout", saxpy).stdout
    assert "mine" in abidsl("layout", saxpy, "--target", "specs/mine.yaml")
    abidsl("validate", "specs")
    abidsl("generate", "--shipped")
    for file in ("cpp/gpuabi/mine.hpp", "python/gpuabi/llvm/mine.py", "docs/mine.md"):
        assert (tmp_path / "generated" / file).is_file()
    for file in ("cpp/gpuabi/amdhsa_v5.hpp", "python/gpuabi/runtime/kernel.py"):
        made, expected = (root / file for root in (tmp_path / "generated", everything.folder()))
        assert made.read_bytes() == expected.read_bytes()
