import shutil

import pytest

from abidsl.cli import main
from tests.release.harness import HERE


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command in a copy of this folder, and returns what it printed."""
    shutil.copytree(HERE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def command(*words, status=0):
        try:
            returned = main(list(map(str, words)))
        except SystemExit as stop:
            returned = stop.code
        out, err = capsys.readouterr()
        assert returned == status, out + err
        return out.replace(f"{tmp_path}/", "")

    return command
