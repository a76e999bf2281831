"""The script that llvm_child.py runs. It imports nothing of abidsl's, so that it starts quickly."""

import os
import pickle
import resource
import select
import signal
import sys
import threading
from collections.abc import Callable

sys.path += sys.argv[1:]  # Where the parent found llvmlite.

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
    allowed, hard = resource.getrlimit(resource.RLIMIT_AS)
    if os.path.exists("/proc/self/statm"):  # Other systems refuse or ignore the limit.
        with open("/proc/self/statm") as sizes:
            # Large stacks and sanitizers map gigabytes before LLVM has done anything.
            memory = (mib << 20) + int(sizes.read().split()[0]) * resource.getpagesize()
        memory = memory if allowed == resource.RLIM_INFINITY else min(memory, allowed)
        resource.setrlimit(resource.RLIMIT_AS, (memory, hard))
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return True, _JOBS[job](*operands)
    except RuntimeError as error:
        return False, str(error).encode()
    except UnicodeDecodeError as error:  # llvmlite could not decode LLVM's message.
        return False, error.object
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_AS, (allowed, hard))


def _exit_with_parent() -> None:
    socket = select.poll()
    socket.register(0, select.POLLHUP)
    socket.poll()
    os._exit(0)


def main() -> None:
    threading.stack_size(1 << 20)  # By default it is as large as `ulimit -s`.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    with open(0, "rb") as requests, open(0, "wb", closefd=False) as replies:
        while requests.peek():
            pickle.dump((*_run(*pickle.load(requests)), llvm.llvm_version_info[0]), replies)
            replies.flush()


if __name__ == "__main__":
    main()
