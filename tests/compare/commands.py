"""Running a command in this process, where LLVM is already started."""

import io
import signal
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from abidsl import cli


class Done(NamedTuple):
    status: int
    out: str
    err: str


def command(*arguments):
    handler = signal.getsignal(signal.SIGTERM)
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            status = cli.main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
    signal.signal(signal.SIGTERM, handler)
    return Done(status, out.getvalue(), err.getvalue())


def write_spec(folder, parent, text):
    path = folder / "mine.yaml"
    head = f"abidsl: 1\nname: mine\nextends: {parent}\ndoc: A user's.\nevidence: source\n"
    path.write_text(f"{head}{text}\n")
    return path
