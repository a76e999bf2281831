"""The process that holds LLVM. process.py runs it as a script, and describes the protocol."""

import _signal  # type: ignore[import-not-found]
import _thread
import ctypes
import marshal
import os
import resource
import sys
from ctypes import POINTER, byref, c_bool, c_char_p, c_size_t, c_uint, c_void_p

_TEXT_OUT = POINTER(c_char_p)
_PROTOTYPES = {
    "ContextCreate": (c_void_p,),
    "ContextDispose": (None, c_void_p),
    "DisposeModule": (None, c_void_p),
    "DisposeString": (None, c_char_p),
    "GetVersionInfo": (c_uint,),
    "ParseAssembly": (c_void_p, c_void_p, c_char_p, _TEXT_OUT),
    "ParseBitcode": (c_void_p, c_void_p, c_char_p, c_size_t, _TEXT_OUT),
    "PrintModuleToString": (None, c_void_p, _TEXT_OUT),
    "SetCommandLine": (None, c_char_p, c_char_p),
    "VerifyModule": (c_bool, c_void_p, _TEXT_OUT),
}


class _Reader:
    """Calls llvmlite's library directly: importing its binding is as slow as parsing 1 MB."""

    def __init__(self) -> None:
        import llvmlite.utils

        path = os.path.join(llvmlite.__path__[0], "binding", llvmlite.utils.get_library_name())
        library = ctypes.CDLL(path)
        self._functions = {name: library[f"LLVMPY_{name}"] for name in _PROTOTYPES}
        for name, function in self._functions.items():
            function.restype, *operands = _PROTOTYPES[name]
            function.argtypes = operands  # type: ignore[assignment]
        self.version: int = self._functions["GetVersionInfo"]() >> 16
        self._context = self._module = None

    def read(self, data: bytes, is_bitcode: bool, excused: bytes = b"") -> tuple[bool, bytes]:
        """`excused` is a complaint of the verifier's that does not count."""
        call = self._functions
        text = c_char_p()
        if excused:  # Upgrading debug information verifies too, and aborts at any complaint.
            call["SetCommandLine"](b"abidsl", b"-disable-auto-upgrade-debug-info=1")
        self._context = call["ContextCreate"]()
        if is_bitcode:
            self._module = call["ParseBitcode"](self._context, data, len(data), byref(text))
        else:
            self._module = call["ParseAssembly"](self._context, data, byref(text))
        if excused:
            call["SetCommandLine"](b"abidsl", b"-disable-auto-upgrade-debug-info=0")
        valid = bool(self._module) and not call["VerifyModule"](self._module, byref(text))
        if self._module and excused and not valid:
            if others := _without(excused, text.value or b""):
                call["DisposeString"](text)
                return False, others
            valid = True
        if valid:
            call["DisposeString"](text)
            call["PrintModuleToString"](self._module, byref(text))
        result = text.value or b""
        call["DisposeString"](text)
        return valid, result

    def release(self) -> None:
        if self._module:
            self._functions["DisposeModule"](self._module)
        if self._context:
            self._functions["ContextDispose"](self._context)
        self._context = self._module = None


def _without(complaint: bytes, report: bytes) -> bytes:
    """The verifier's report, less a complaint and the one line that it quotes each time."""
    first, *rest = report.split(complaint + b"\n")
    return first + b"".join(part.partition(b"\n")[2] for part in rest)


def _emit(
    data: bytes, triple: str, cpu: str, features: str, assembly: bool, optimize: int
) -> tuple[bool, bytes]:
    import llvmlite.binding as llvm

    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    try:
        with (
            llvm.Target.from_triple(triple).create_target_machine(
                cpu, features, opt=optimize, reloc="pic", codemodel="default"
            ) as machine,
            llvm.create_context() as context,
            llvm.parse_assembly(data.decode(), context) as module,
        ):
            module.triple = triple
            module.data_layout = str(machine.target_data)
            module.verify()
            return True, (
                machine.emit_assembly(module).encode() if assembly else machine.emit_object(module)
            )
    except (RuntimeError, UnicodeError) as error:
        return False, str(error).encode()


def _exit_with_parent() -> None:
    os.read(1, 1)
    os._exit(0)


def main() -> None:
    _thread.start_new_thread(_exit_with_parent, ())
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    allowed, hard = resource.getrlimit(resource.RLIMIT_AS)
    sys.path += sys.argv[1:]
    reader = _Reader()
    with open(0, "rb", closefd=False) as requests, open(0, "wb", closefd=False) as replies:
        while length := int.from_bytes(requests.read(8)):
            seconds, memory, job, *operands = marshal.loads(requests.read(length))
            if sys.platform == "linux":  # Elsewhere the limit is refused or ignored.
                memory = memory if allowed == resource.RLIM_INFINITY else min(memory, allowed)
                resource.setrlimit(resource.RLIMIT_AS, (memory, hard))
            _signal.setitimer(_signal.ITIMER_PROF, seconds)
            done, result = reader.read(*operands) if job == "read" else _emit(*operands)
            replies.write(len(result).to_bytes(8) + bytes([done, reader.version]))
            replies.write(result)
            replies.flush()
            reader.release()
            del operands, result
            _signal.setitimer(_signal.ITIMER_PROF, 0)
            if sys.platform == "linux":
                resource.setrlimit(resource.RLIMIT_AS, (allowed, hard))
    os._exit(0)


if __name__ == "__main__":
    main()
