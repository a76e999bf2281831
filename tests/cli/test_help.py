import re
import shlex
from importlib import import_module

import pytest

from abidsl.cli import main


def help_of(capsys, *words):
    with pytest.raises(SystemExit, match="0"):
        main([*words, "--help"])
    return capsys.readouterr().out


def test_each_command_shows_an_example_that_it_accepts(capsys, monkeypatch):
    names = re.findall(r"^    ([\w-]+)", help_of(capsys), re.MULTILINE)
    assert len(names) == 18
    for name in names:
        example = shlex.split(help_of(capsys, name).rpartition("example: abidsl ")[2])
        monkeypatch.setattr(
            import_module(f"abidsl.cli.{name.replace('-', '_')}"), "run", lambda _: 7
        )
        assert example[0] == name and main(example) == 7
