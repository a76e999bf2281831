"""The script that llvm_child.py runs. It imports nothing of abidsl's, so that it starts quickly."""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any

sys.path += sys.argv[1:2]  # Where the parent found llvmlite.

import llvmlite.binding as llvm


def read(source: str | bytes, excused: str = "") -> bytes:
    """Text or bitcode, verified and printed. `excused` is a complaint that does not count."""
    # Upgrading debug information verifies too, and aborts at any complaint.
    llvm.set_option("abidsl", f"-disable-auto-upgrade-debug-info={int(bool(excused))}")
    parse = llvm.parse_assembly if isinstance(source, str) else llvm.parse_bitcode
    with llvm.create_context() as context, parse(source, context) as module:
        try:
            module.verify()
        except RuntimeError as error:
            # The verifier quotes one line after each complaint.
            first, *rest = str(error).split(f"{excused}\n") if excused else [str(error)]
            if others := first + "".join(part.partition("\n")[2] for part in rest):
                raise RuntimeError(others) from None
        try:
            return str(module).encode()
        except UnicodeDecodeError as error:  # An attribute's name is printed unescaped.
            return error.object


def emit(text: str, triple: str, cpu: str, features: str, assembly: bool, optimize: int) -> bytes:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    with (
        llvm.Target.from_triple(triple).create_target_machine(
            cpu, features, opt=optimize, reloc="pic", codemodel="default"
        ) as machine,
        llvm.create_context() as context,
        llvm.parse_assembly(text, context) as module,
    ):
        module.triple = triple
        module.data_layout = str(machine.target_data)
        module.verify()
        code = machine.emit_assembly(module).encode() if assembly else machine.emit_object(module)
        return bytes(code)


_JOBS: dict[str, Callable[..., bytes]] = {"read": read, "emit": emit}


def _run(seconds: float, mib: int, job: str, *operands: object) -> tuple[bool, bytes]:
    with _time_limit(seconds), _memory_limit(mib):
        try:
            return True, _JOBS[job](*operands)
        except RuntimeError as error:
            return False, str(error).encode()
        except UnicodeDecodeError as error:  # llvmlite could not decode LLVM's message.
            return False, error.object


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Another thread can watch, since llvmlite releases the interpreter's lock in each call."""
    done, end = threading.Event(), time.process_time() + seconds

    def watch() -> None:
        while not done.wait(0.1):
            if time.process_time() > end:
                os._exit(int(sys.argv[2]))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextmanager
def _memory_limit(mib: int) -> Iterator[None]:
    if sys.platform != "linux" or not os.path.exists("/proc/self/statm"):
        yield  # Other systems lack the limit, or ignore it.
        return
    import resource

    allowed, hard = resource.getrlimit(resource.RLIMIT_AS)
    with open("/proc/self/statm") as sizes:
        # Large stacks and sanitizers map gigabytes before LLVM has done anything.
        memory = (mib << 20) + int(sizes.read().split()[0]) * resource.getpagesize()
    if allowed != resource.RLIM_INFINITY:
        memory = min(memory, allowed)
    resource.setrlimit(resource.RLIMIT_AS, (memory, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (allowed, hard))


def _crash_quietly() -> None:
    """Bad input makes LLVM abort, which deserves neither a core file nor a dialogue box."""
    if sys.platform == "win32":
        import ctypes

        no_fault_box = 2
        ctypes.windll.kernel32.SetErrorMode(no_fault_box)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _listen(requests: SimpleQueue[Any]) -> None:
    """It reads on while LLVM works, and so notices at once when the parent is gone."""
    try:
        with open(0, "rb") as stream:
            while True:
                requests.put(pickle.load(stream))
    finally:
        os._exit(0)


def main() -> None:
    _crash_quietly()
    threading.stack_size(1 << 20)  # By default it is as large as `ulimit -s`.
    with open(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # What LLVM prints belongs in the log.
        requests: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=_listen, args=(requests,), daemon=True).start()
        reply: object = llvm.llvm_version_info[0]
        while True:
            pickle.dump(reply, replies)
            replies.flush()
            reply = _run(*requests.get())


if __name__ == "__main__":
    main()
