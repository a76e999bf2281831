"""LLVM, kept in a child process because some inputs make it abort.

The child's descriptor 0 is a socket for requests and replies, 1 is a pipe whose closing tells it
that the parent is gone, and 2 is a file that keeps LLVM's last words.

A command calls `start` before its other imports, so this module imports next to nothing.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import _thread
import atexit
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

READ_SECONDS = (1.0, 1.0)
"""Processor time for reading one module's text: a base, and more for each MiB of input."""
READ_BITCODE_SECONDS = (1.0, 5.0)
EMIT_SECONDS = (60.0, 300.0)
MEMORY_MIB = (1024, 400)
"""Address space, likewise."""

BITCODE_MAGICS = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_KERNEL_CALL = b"calling convention does not permit calls"  # Until 21, clang wrote such calls.
_MAX_LOG_BYTES = 1 << 16
_UNKNOWN_PROCESSOR = b"is not a recognized processor"  # LLVM only warns, and compiles for another.


class _Reply:
    def __init__(self, done: bool, data: bytes, version: int = 0, status: int | None = None):
        self.done = done
        self.data = data
        """The result, or what LLVM said instead."""
        self.version = version
        self.status = status
        """How the child ended, if it did: an exit status, or a negated signal."""


class _Child:
    def __init__(self) -> None:
        # Made in this order, no descriptor is overwritten below before it is copied.
        self._socket, theirs = _socket.socketpair()
        watched, self._lifeline = os.pipe()
        self._log = _scratch_file()
        for end in (self._socket, theirs):
            end.setblocking(True)
        script = os.path.join(os.path.dirname(__file__), "worker.py")
        path = [entry for entry in sys.path if isinstance(entry, str) and os.path.isabs(entry)]
        try:
            self._pid: int | None = os.posix_spawn(
                sys.executable,
                [sys.executable, "-S", "-P", script, *path],
                os.environ,
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, descriptor, number)
                    for number, descriptor in enumerate((theirs.fileno(), watched, self._log))
                ],
                setpgroup=0,  # Ctrl-C is for the parent, which may carry on.
                setsigmask=(),
                setsigdef=(_signal.SIGPROF,),
            )
        except OSError:
            self.disown()
            raise
        finally:
            theirs.close()
            os.close(watched)

    def is_running(self) -> bool:
        if self._pid is not None:
            self._wait(os.WNOHANG)
        return self._pid is not None

    def _wait(self, flags: int) -> int:
        try:
            ended, status = os.waitpid(self._pid, flags) if self._pid else (1, 0)
        except ChildProcessError:  # The program ignores SIGCHLD, or reaps every child itself.
            ended, status = 1, 0
        if ended:
            self._pid = None
        return os.waitstatus_to_exitcode(status)

    def ask(self, request: bytes) -> _Reply:
        os.ftruncate(self._log, 0)
        os.lseek(self._log, 0, os.SEEK_SET)
        try:
            message = len(request).to_bytes(8) + request
            self._socket.sendall(message, getattr(_socket, "MSG_NOSIGNAL", 0))
            head = self._receive(10)
            data = self._receive(int.from_bytes(head[:8]))
        except ConnectionError:
            status = self._wait(0)
            return _Reply(False, self._read_log(), status=status)
        if _UNKNOWN_PROCESSOR in (said := self._read_log()):
            return _Reply(False, said.partition(b" (ignoring")[0])
        return _Reply(bool(head[8]), data, head[9])

    def _read_log(self) -> bytes:
        return os.pread(self._log, _MAX_LOG_BYTES, 0)

    def _receive(self, size: int) -> bytes:
        parts = []
        while size:
            parts.append(self._socket.recv(size, _socket.MSG_WAITALL))
            if not parts[-1]:
                raise ConnectionError
            size -= len(parts[-1])
        return b"".join(parts)

    def kill(self) -> None:
        if self.is_running() and (pid := self._pid):
            os.kill(pid, _signal.SIGKILL)
            self._wait(0)

    def disown(self) -> None:
        self._socket.close()
        os.close(self._lifeline)
        os.close(self._log)


def _scratch_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("llvm-messages")
    import tempfile

    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


_lock = _thread.allocate_lock()
_child: _Child | None = None


def _running_child() -> _Child:
    global _child
    if _child and not _child.is_running():
        ended, _child = _child, None
        ended.disown()
    _child = _child or _Child()
    return _child


def _forget_after_fork() -> None:
    global _lock, _child
    if _child:
        _child.disown()
    _lock, _child = _thread.allocate_lock(), None


def _stop() -> None:
    if _child:
        _child.kill()


os.register_at_fork(after_in_child=_forget_after_fork)
atexit.register(_stop)


def start() -> None:
    """Start LLVM's process, without waiting for it."""
    if _lock.acquire(blocking=False):  # Whoever holds the lock has started it.
        try:
            _running_child()
        finally:
            _lock.release()


def _submit(
    seconds: tuple[float, float], job: str, data: bytes, *options: str | int | bytes
) -> "Callable[[], _Reply]":
    """A thread does the talking, so that Ctrl-C never leaves half a message in the socket."""
    time, memory = (base + rate * len(data) / 2**20 for base, rate in (seconds, MEMORY_MIB))
    outcome: list[_Reply | Exception] = []
    pending = _thread.allocate_lock()
    owner = os.getpid()

    def talk() -> None:
        try:
            request = marshal.dumps((time, int(memory) << 20, job, data, *options))
            with _lock:
                outcome.append(_running_child().ask(request))
        except Exception as error:
            outcome.append(error)
        finally:
            pending.release()

    def wait() -> _Reply:
        if os.getpid() != owner:  # The thread did not survive a fork.
            return _submit(seconds, job, data, *options)()
        with pending:
            if isinstance(outcome[0], Exception):
                raise outcome[0]
            return outcome[0]

    pending.acquire()
    _thread.start_new_thread(talk, ())
    return wait


def begin(data: bytes, name: str, strict: bool = False) -> "Callable[[], str]":
    """Like `canonical`, but it returns at once. The function that it returns waits, or raises."""
    is_bitcode = data.startswith(BITCODE_MAGICS)
    if not is_bitcode:
        data = data.removeprefix(b"\xef\xbb\xbf")
        data = data.replace(b"\r\n", b"\n")
    # LLVM would stop at a NUL, and take nothing for a module.
    readable = is_bitcode or (data and not data.isspace() and b"\0" not in data)
    seconds = READ_BITCODE_SECONDS if is_bitcode else READ_SECONDS
    wait = _submit(seconds, "read", data, is_bitcode) if readable else None

    def finish() -> str:
        reply = wait() if wait else None
        if reply and not reply.done and not strict and _KERNEL_CALL in reply.data:
            reply = _submit(seconds, "read", data, is_bitcode, _KERNEL_CALL)()
        if reply and reply.done:
            return reply.data.decode(errors="surrogateescape")
        from . import diagnosis

        if reply is None:
            raise diagnosis.not_text(data, name)
        if not is_bitcode and (mended := diagnosis.respelled(data)) != data:
            return canonical(mended, name, strict)
        raise diagnosis.unread(data, name, is_bitcode, reply.data, reply.version, reply.status)

    return finish


def canonical(data: bytes, name: str, strict: bool = False) -> str:
    """Parse text or bitcode, verify it, and return it as LLVM prints it.

    Unless `strict`, a kernel may be called, which OpenCL allows and today's verifier does not.
    """
    return begin(data, name, strict)()


def emit(
    text: str, triple: str, cpu: str, features: str = "", assembly: bool = False, optimize: int = 0
) -> bytes:
    """Compile a module to an object, or to assembly, under the back end's own data layout."""
    data = text.encode(errors="replace")
    reply = _submit(EMIT_SECONDS, "emit", data, triple, cpu, features, assembly, optimize)()
    if reply.done:
        return reply.data
    from . import diagnosis

    raise diagnosis.uncompiled(triple, reply.data, reply.status)
