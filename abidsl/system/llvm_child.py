"""The child process that holds LLVM, because some inputs make LLVM abort or run without end.

Pickled requests and replies pass through a socket, which is the child's standard input. The child
ends when that socket closes, so it never outlives its parent.
"""

import atexit
import os
import pickle
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import NamedTuple

import llvmlite

_WORKER = Path(__file__).with_name("llvm_worker.py")
_LLVMLITE_FOLDER = Path(llvmlite.__file__).absolute().parents[1]
_LOG_BYTES = 1 << 16


class Reply(NamedTuple):
    done: bool
    data: bytes
    """The result, or LLVM's error."""
    version: int = 0
    log: bytes = b""
    """What LLVM printed meanwhile."""
    status: int | None = None
    """How the child ended, if it did: an exit status, or a negated signal."""


class _Child:
    def __init__(self) -> None:
        self.log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.socket, theirs = socket.socketpair()
        for end in (self.socket, theirs):
            end.setblocking(True)  # The program may have set a default timeout.
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-S", "-P", _WORKER, _LLVMLITE_FOLDER],
                stdin=theirs.fileno(),
                stdout=self.log,
                stderr=self.log,
                process_group=0,  # Ctrl-C is for the parent, which may carry on.
            )

    def ask(self, request: tuple[object, ...]) -> Reply:
        self.log.seek(0)
        self.log.truncate()
        try:
            self.socket.sendall(pickle.dumps(request), getattr(socket, "MSG_NOSIGNAL", 0))
            with open(self.socket.fileno(), "rb", closefd=False) as replies:
                done, data, version = pickle.load(replies)
            status = None
        except (ConnectionError, EOFError, pickle.UnpicklingError):
            done, data, version, status = False, b"", 0, self.process.wait()
        return Reply(done, data, version, os.pread(self.log.fileno(), _LOG_BYTES, 0), status)

    def close(self) -> None:
        self.socket.close()
        self.log.close()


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
        except BaseException:  # After Ctrl-C, half a message may be left in the socket.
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


if hasattr(os, "fork"):
    os.register_at_fork(after_in_child=_forget_after_fork)
