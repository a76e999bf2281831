"""Work-group functions that PoCL compiled, called with what abidsl packed."""

import ctypes
import faulthandler
import json
import os
import signal

import pytest

import abidsl
from abidsl.formats.llvm_process import read_module
from abidsl.loading.from_ir import lay_out
from abidsl.spec.load import load_spec
from abidsl.targets import catalog
from tests import tools
from tests.compare.mutations import mutants
from tests.runtime.test_echo import with_padding
from tests.runtimes import kernels, opencl

GROUP = (1, 0, 0)
TABLE = (ctypes.c_int * 2)(41, 42)
PRINTER = 'kernel void printer(global ulong *out) { printf("<%d>", get_work_dim()); }'


def _make(kernel, rng, typedefs):
    kernel.take("global ulong *", None)
    blocks = []
    for _ in range(rng.randint(2, 6)):
        roll, count = rng.random(), rng.randint(2, 90)
        if roll < 0.2:
            name = kernel.take("local volatile int *", abidsl.Local(4 * count))
            blocks.append((name, count))
        elif roll < 0.3:
            kernel.read(kernel.take("constant int *", TABLE) + "[1]", 42)
        else:
            kernel.take_value(kernels.random_value_type(rng), typedefs)
    for n in range(rng.choice([0, 1, 3])):
        count, align = rng.randint(2, 90), rng.choice([4, 16, 64])
        declaration = f"local volatile int v{n}[{count}] __attribute__((aligned({align})));"
        kernel.statements.append(declaration)
        blocks.append((f"v{n}", count))
    rng.shuffle(blocks)
    kernel.use_blocks(blocks)

    launch = kernel.launch
    kernel.read("get_work_dim()", len(launch.global_size))
    for n, (size, local) in enumerate(zip(launch.global_size, launch.local_size, strict=True)):
        kernel.read(f"get_num_groups({n})", size // local)
        kernel.read(f"get_local_size({n})", local)
        first = launch.global_offset[n] + GROUP[n] * local
        kernel.read(f"get_global_id({n}) - get_local_id({n})", first)


class Compiled:
    def __init__(self, folder, is_newest, seed=1, number=12):
        self.kernels, typedefs = kernels.seeded(seed, number, _make)
        source = "\n".join([*typedefs, *(k.source("a0") for k in self.kernels), PRINTER])
        version = opencl.ask("pocl", folder, source, None, is_newest)["version"]
        self.record = "context_v3" if version.startswith("3.") else "context"
        # PoCL 7's printf calls back into the driver, which this process has not loaded.
        stub = "void pocl_flush_printf_buffer(char *buffer, unsigned size) {}"
        tools.run("gcc", "-shared", "-xc", "-", "-o", folder / "driver.so", input=stub)
        ctypes.CDLL(str(folder / "driver.so"), ctypes.RTLD_GLOBAL)
        (self.program,) = folder.glob("*/*/program.bc")
        self._ir = read_module(self.program.read_bytes(), "program.bc")

    def call(self, name, pointers, context):
        (library,) = self.program.parent.glob(f"{name}/*/{name}.so")
        function = ctypes.CDLL(str(library))[f"_pocl_kernel_{name}_workgroup"]
        function(pointers, context, *map(ctypes.c_size_t, GROUP))

    def check(self, target):
        module, record = lay_out(self._ir, "program.bc", target, None), target.record(self.record)
        for case in self.kernels:
            kernel, out = module[case.name], (ctypes.c_uint64 * len(case.words))()
            values = map(with_padding, (a.type for a in kernel.explicit[1:]), case.values[1:])
            values = [ctypes.addressof(v) if v is TABLE else v for v in values]
            pointers = kernel.pack_pointers(ctypes.addressof(out), *values)
            self.call(case.name, pointers, record.pack(case.launch))
            assert list(map(hex, out)) == list(map(hex, case.words)), case.source("a0")

        text, used = ctypes.create_string_buffer(64), ctypes.c_uint32()
        context = record.pack(
            abidsl.Launch((2, 1), (1, 1)),
            printf_buffer=ctypes.addressof(text),
            printf_buffer_position=ctypes.addressof(used),
            printf_buffer_capacity=len(text),
        )
        self.call("printer", module["printer"].pack_pointers(0), context)
        # From PoCL 7 the buffer holds the operands, and the host formats them.
        assert used.value and (b"<2>" in text.raw or b"\2\0\0\0" in text.raw)


@pytest.fixture(scope="module", params=[False, True], ids=["oldest", "newest"])
def compiled(request, tmp_path_factory):
    return Compiled(tmp_path_factory.mktemp("pocl"), request.param)


def test_only_pocl_7_has_a_flag_for_failure():
    """include/pocl_context.h puts it after work_dim, where earlier versions have padding."""
    context = bytes(108) + (1).to_bytes(4, "little")
    assert catalog.target("pocl-cpu").record("context").unpack(context)["execution_failed"] == 1
    assert "execution_failed" not in catalog.target("pocl-cpu@6").record("context").unpack(context)
    assert list(catalog.target("pocl-cpu@3.1").records) == ["context_v3"]


def test_the_kernels_read_what_was_packed(compiled):
    compiled.check(catalog.target("pocl-cpu"))
    module = abidsl.load(compiled.program, "pocl-cpu")
    rules = {a.slot_rule or a.rule for kernel in module.values() for a in kernel.arguments}
    assert rules == {"buffer", "local-pointer", "value", "byval", None}


def _is_caught(compiled, spec):
    """In a process of its own, because a wrong address ends it."""
    if not (child := os.fork()):
        faulthandler.disable()
        signal.setitimer(signal.ITIMER_VIRTUAL, 2)  # A wrong size can make a loop endless.
        try:
            compiled.check(catalog.compile_spec(spec))
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] != 0


def test_the_driver_catches_a_wrong_spec(compiled):
    spec = load_spec("pocl-cpu")
    assert not _is_caught(compiled, spec)
    changed = dict(mutants(spec, ("argument_metadata", "arguments", "placement", "records")))
    fields = f"records.{compiled.record}.fields"
    for change in (
        "argument_metadata.source_space: deleted",
        "arguments.local-pointer: deleted",
        "arguments.buffer.when: without source_space 2",
        "placement.offsets: deleted",
        "placement.appends_local_variables: False",
        "placement.inline: deleted",
        f"{fields}.num_groups.type: u32",
        f"{fields}.global_offset: deleted",
        f"{fields}.local_size.lanes.y: deleted",
        f"{fields}.printf_buffer_position: deleted",
        f"{fields}.work_dim: deleted",
    ):
        assert _is_caught(compiled, changed[change]), change


def test_a_local_variable_gets_its_size_and_survives_saving(compiled, tmp_path):
    printed = tools.abidsl("layout", compiled.program, "--target", "pocl-cpu", "--json").stdout
    (tmp_path / "saved.json").write_text(printed)
    saved = abidsl.load(tmp_path / "saved.json")
    assert all(kernel["indirect"] for kernel in json.loads(printed)["kernels"])
    for case in compiled.kernels:
        variables = saved[case.name].arguments[len(case.values) :]
        declared = [s for s in case.statements if s.startswith("local")]
        assert declared == [
            f"local volatile int {a.name.split('.')[1]}[{a.pointee_size // 4}]"
            f" __attribute__((aligned({a.pointee_align})));"
            for a in variables
        ]
        with pytest.raises(abidsl.Error, match="not a buffer; use pack_pointers"):
            saved[case.name].pack(*case.values)
