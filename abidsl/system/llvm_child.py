"""The child process that holds LLVM, because some inputs make LLVM abort or run without end.

Pickled requests and replies pass through the child's standard input and output. The child ends when
its input closes, so it never outlives its parent.
"""

import atexit
import errno
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any, NamedTuple

_WORKER = Path(__file__).with_name("llvm_worker.py")

_LOG_BYTES = 1 << 16
_OWN_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""Windows has no process groups, and sends Ctrl-C to all that share a console."""

OUT_OF_TIME = 124
"""The status with which the worker ends itself at its limit of processor time."""


class Reply(NamedTuple):
    done: bool
    data: bytes
    """The result, or LLVM's error."""
    version: int = 0
    log: bytes = b""
    """What LLVM printed meanwhile."""
    status: int | None = None
    """How the child ended, if it did: an exit status, or a negated signal."""


def _llvmlite_folder() -> Path:
    import llvmlite  # A machine that reads no IR need not have it.

    return Path(llvmlite.__file__).absolute().parents[1]


class _Child:
    def __init__(self) -> None:
        self.log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-P", _WORKER, _llvmlite_folder(), str(OUT_OF_TIME)],
            bufsize=0,  # A fork would copy a buffer, and write it a second time.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            process_group=0,  # Ctrl-C is for the parent, which may carry on.
            creationflags=_OWN_CONSOLE,
        )
        assert self.process.stdin and self.process.stdout
        self._requests, self._replies = self.process.stdin, self.process.stdout
        self._version = 0

    def ask(self, request: tuple[object, ...]) -> Reply:
        try:
            # The child speaks first. Writing to one that failed to start would raise SIGPIPE.
            self._version = self._version or self._receive()
            self.log.seek(0)
            self.log.truncate()
            self._send(request)
            done, data = self._receive()
            status = None
        except (EOFError, pickle.UnpicklingError):
            done, data, status = False, b"", self.process.wait()
        self.log.seek(0)
        return Reply(done, data, self._version, self.log.read(_LOG_BYTES), status)

    def _send(self, request: tuple[object, ...]) -> None:
        rest = memoryview(pickle.dumps(request))
        while rest:
            try:
                rest = rest[self._requests.write(rest) :]
            except OSError as error:
                if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second.
                    raise
                raise EOFError from None

    def _receive(self) -> Any:
        with open(self._replies.fileno(), "rb", closefd=False) as replies:
            return pickle.load(replies)

    def close(self) -> None:
        for stream in (self._requests, self._replies, self.log):
            stream.close()


_lock = threading.RLock()
_child: _Child | None = None


def start() -> _Child:
    """Start the process unless it is running, without waiting until it is ready."""
    global _child
    with _lock:
        if _child and _child.process.poll() is not None:
            stop_llvm()
        _child = _child or _Child()
        return _child


def ask(limits: tuple[float, int], job: str, *operands: object) -> Reply:
    """Run one job of llvm_worker.py's, within these seconds and MiB."""
    with _lock:
        try:
            return start().ask((*limits, job, *operands))
        except BaseException:  # After Ctrl-C, half a message may be left in a pipe.
            stop_llvm()
            raise


def stop_llvm() -> None:
    """End the process in which LLVM reads IR. The next `load` of IR starts another."""
    global _child
    with _lock:
        child, _child = _child, None
        if child:
            child.process.kill()
            child.process.wait()
            child.close()


@atexit.register
def _stop_at_exit() -> None:
    if _lock.acquire(blocking=False):  # A daemon thread's job is not worth waiting for.
        stop_llvm()
        _lock.release()


def _forget_after_fork() -> None:
    global _lock, _child
    if _child:
        _child.process.poll()  # Popen learns that the process is not this one's child.
        _child.close()
    _lock, _child = threading.RLock(), None


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_after_fork)
