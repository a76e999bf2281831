"""The input buffers that rusticl builds, beside what abidsl packs once it is told what is dead."""

from dataclasses import replace
from functools import partial

import pytest

import abidsl
from abidsl import runtime as rt
from abidsl.formats.llvm_process import read_module
from abidsl.llvm_text import signatures
from abidsl.runtime.model import types as t
from abidsl.spec.load import load_spec
from abidsl.targets import catalog
from tests import tools
from tests.compare.mutations import mutants
from tests.runtime.test_echo import with_padding
from tests.runtimes import kernels, opencl

MARK = int.from_bytes(b"<input!>", "little")
SPIR = catalog.target("spir64")
PRELUDE = """
constant int table[4] = {5, 6, 7, 9};
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
"""
ORDERS, DATA_TYPES = (0x10B0, 0x10B5), (0x10D7, 0x10D8, 0x10D9)  # R, RGBA; the signed integers.
OWN_SAMPLER = rt.Parameter(t.pointer(), type_name="sampler_t")


OLDEST, NEWEST = "22.3", "26.1"


def _make(version, kernel, rng, typedefs):
    kernel.dead, kernel.stated, kernel.has_own_sampler = set(), set(), False
    kernel.read(kernel.take("ulong", MARK), MARK)
    kernel.take("global ulong *", ["buffer"])
    blocks, textures = [], []
    for _ in range(rng.randint(1, 8)):
        roll, is_read = rng.random(), rng.random() < 0.7
        kernel.dead |= set() if is_read else {len(kernel.values)}
        if roll < 0.15:
            size = 128 * rng.randint(1, 3)  # Smaller blocks get less alignment than abidsl gives.
            blocks += [(kernel.take("local volatile int *", size), size // 4)] * is_read
        elif roll < 0.35:
            access, order = rng.choice(["read_only", "write_only"]), rng.choice(ORDERS)
            name = kernel.take(f"{access} image2d_t", ["image", order, rng.choice(DATA_TYPES)])
            if is_read:
                kernel.read(f"get_image_channel_order({name})", order)
            if is_read and access == "read_only":
                if rng.random() < 0.7:
                    kernel.read(f"get_image_width({name})", 2)
                    textures.append(name)
                else:
                    kernel.dead.add(len(kernel.values) - 1)
        elif roll < 0.5:
            name = kernel.take("sampler_t", ["sampler"])
            if is_read and textures:
                kernel.read(f"read_imagei({textures[0]}, {name}, (int2)0).x", 0)
            else:
                kernel.dead.add(len(kernel.values) - 1)
        elif roll < 0.57:
            kernel.take("Wide", (7,))
            if is_read:
                kernel.read(kernel.declared[-1].split()[-1] + ".m0", 7)
        else:
            kernel.take_value(
                kernels.random_value_type(rng, kernels.ends_in_padding), typedefs, is_read
            )
    kernel.use_blocks(blocks)
    if textures and rng.random() < 0.4:
        kernel.read(f"read_imagei({textures[0]}, nearest, (int2)0).x", 0)
        kernel.has_own_sampler = True
    if rng.random() < 0.4:
        kernel.read("table[a0 & 3]", 5)
        kernel.stated.add("constant_buffer")
    if rng.random() < 0.4:
        kernel.statements.append('if (!a0) printf("%d", 1);')
        kernel.stated.add("printf_buffer")
    if rng.random() < 0.5:
        kernel.read("get_work_dim()", len(kernel.launch.global_size))
        kernel.stated.add("work_dim")
    if version == OLDEST:
        kernel.stated.add("global_offset")
    else:
        _read_the_launch(kernel, rng)


def _read_the_launch(kernel, rng):
    launch = kernel.launch
    reads = {
        "global_offset": ("get_global_offset(0)", launch.global_offset[0]),
        "global_size": ("get_global_size(0)", launch.global_size[0]),
        "group_offset": ("get_group_id(0) / 100", 0),
        "num_groups": ("get_num_groups(0)", launch.global_size[0] // launch.local_size[0]),
    }
    for fact, (expression, word) in reads.items():
        if rng.random() < 0.4:
            kernel.read(expression, word)
            kernel.stated.add(fact)


class Captured:
    def __init__(self, folder, version, seed=1, number=40):
        self.version = version
        self.kernels, typedefs = kernels.seeded(seed, number, partial(_make, version))
        wide = "typedef struct __attribute__((aligned(32))) { char m0; } Wide;"
        source = "\n".join([PRELUDE, wide, *typedefs, *(k.source("a1") for k in self.kernels)])
        (folder / "k.cl").write_text(source)
        self.ir = tools.clang_opencl(folder / "k.cl", folder / "k.bc", "spir64", "-c", "-emit-llvm")
        found = signatures.kernels(read_module(self.ir.read_bytes(), "k.bc"), SPIR)
        self.parameters = {signature.name: signature.parameters for signature in found}
        launches = [*map(self._launch, self.kernels)]
        answer = opencl.ask("rusticl", folder, source, launches, version == NEWEST)
        assert answer["version"].startswith(version), "add this version to the spec"
        self.launches = answer["launches"]

    def _launch(self, case):
        """The host's own values: each by itself, as clSetKernelArg takes it."""
        values = []
        for parameter, value in zip(self.parameters[case.name], case.values, strict=True):
            if rt.classify(SPIR, parameter).kind == "value":
                type = parameter.byval or parameter.type
                alone = rt.Argument(
                    "a", 0, rt.Kind.VALUE, rt.InBuffer(0), SPIR.data_layout.size(type), type=type
                )
                packer = rt.Kernel("k", (alone,), alone.size, 1, SPIR.data_layout)
                value = packer.pack(with_padding(type, value)).hex()
            values.append(value)
        launch = case.launch
        return case.name, values, launch.global_size, launch.local_size, launch.global_offset

    def differences(self, target):
        for case, launch in zip(self.kernels, self.launches, strict=True):
            theirs = bytes.fromhex(launch["input"])
            ours = self._packed(target, case, launch["address"], theirs)
            # rusticl copies no padding at the end, and Mesa 26 no last entries for samplers.
            spare = (0, 8) if self.version == OLDEST else range(0, 17, 2)
            if ours.rstrip(b"\0") != theirs.rstrip(b"\0") or len(ours) - len(theirs) not in spare:
                yield f"{case.source('a1')}\n{ours.hex(' ', -8)}\n{theirs.hex(' ', -8)}"

    def _packed(self, target, case, address, theirs):
        declared = self.parameters[case.name]
        parameters = [replace(p, dead=n in case.dead) for n, p in enumerate(declared)]
        parameters += [OWN_SAMPLER] * case.has_own_sampler
        kernel = rt.layout(target, parameters, rt.Function(stated=case.stated))
        values = []
        supplied = {a.name: 0 for a in kernel.arguments if a.name.startswith("group_offset")}
        for argument, value in zip(kernel.explicit, [*case.values, ["sampler"]], strict=False):
            match argument.kind, value:
                case _, ["image", order, data_type]:
                    sort = "texture" if argument.access == "read_only" else "image"
                    supplied[f"{argument.name}_{sort}_order"] = order
                    supplied[f"{argument.name}_{sort}_format"] = data_type
                    values.append(0)
                case _, [word] if isinstance(word, str):
                    values.append(address if word == "buffer" else 0)
                case "local_buffer", size:
                    values.append(abidsl.Local(size if argument.size else 0))
                case _:
                    values.append(with_padding(argument.type, value))
        # Only rusticl knows where it put its own buffers, so these are checked to be addresses.
        for own in (a for a in kernel.arguments if a.name.endswith("_buffer")):
            found = int.from_bytes(theirs[own.offset : own.offset + 8], "little")
            supplied[own.name] = found if found >> 20 and not found % 16 else 1
        return kernel.pack(*values, launch=replace(case.launch, supplied=supplied))


@pytest.fixture(scope="module", params=[OLDEST, NEWEST])
def captured(request, tmp_path_factory):
    return Captured(tmp_path_factory.mktemp("rusticl"), request.param)


def test_the_kernels_ran(captured):
    """Whatever the buffer holds, Mesa misreads an unaligned member. It misreads an image's order
    too: 22.3 beside the kernel's own sampler, and 26.1 where the images differ in access."""
    checked = 0
    for case, launch in zip(captured.kernels, captured.launches, strict=True):
        types = " ".join(str(parameter.byval) for parameter in captured.parameters[case.name])
        declared = " ".join(case.declared)
        is_mixed = "read_only" in declared and "write_only" in declared
        is_misread = case.has_own_sampler if captured.version == OLDEST else is_mixed
        if "<{" not in types and not is_misread:
            assert launch["out"][: len(case.words)] == case.words, case.source("a1")
            checked += 1
    assert checked > 20


def test_the_buffers_are_rusticls(captured):
    target = catalog.target("rusticl" if captured.version == NEWEST else f"rusticl@{OLDEST}")
    assert next(captured.differences(target), "") == ""


def test_ir_alone_gives_no_offsets(captured):
    module = abidsl.load(captured.ir, "rusticl")
    assert {a.offset for kernel in module.values() for a in kernel.arguments} == {None}
    assert any("which IR does not tell" in warning for warning in module.warnings)
    assert abidsl.load(captured.ir).target == "spir64"


def _is_caught(captured, spec):
    try:
        return any(captured.differences(catalog.compile_spec(spec)))
    except abidsl.Error:
        return True


def test_the_driver_catches_a_wrong_spec(captured):
    changed = dict(
        mutants(load_spec(f"rusticl@{captured.version}"), ("placement", "trailing_arguments"))
    )
    of_the_newest = (
        "placement.slots.texture: deleted",
        "placement.slots.dead-sampler: deleted",
        "trailing_arguments.global_size: deleted",
        "trailing_arguments.group_offset: deleted",
        "trailing_arguments.num_groups.align: 32",
        "trailing_arguments.unused_format: deleted",
        "trailing_arguments.unused_order: deleted",
    )
    for change in (
        *(of_the_newest if captured.version == NEWEST else ()),
        "placement.inline.byval: deleted",
        "placement.slots.image: deleted",
        "placement.slots.dead: deleted",
        "placement.slots.sampler.when: negated",
        "trailing_arguments.global_offset.align: 16",
        "trailing_arguments.global_offset.align: 64",
        "trailing_arguments.constant_buffer.type: u32",
        "trailing_arguments.printf_buffer.when: deleted",
        "trailing_arguments.texture_format.for_each: without access read_only",
        "trailing_arguments.image_order: deleted",
        "trailing_arguments.work_dim.type: u32",
    ):
        assert _is_caught(captured, changed[change]), change


@pytest.mark.parametrize(
    ("target", "offsets"), [("rusticl", [24, 24, 32]), ("rusticl@22.3", [16, 16, 24])]
)
def test_samplers_and_textures_move_what_follows(tmp_path, target, offsets):
    ir = tmp_path / "k.bc"
    tools.clang_opencl(tools.CASES / "53_dead_sampler.cl", ir, "spir64", "-c", "-emit-llvm")
    found = []
    for signature in signatures.kernels(read_module(ir.read_bytes(), "k.bc"), SPIR):
        parameters = list(signature.parameters)
        parameters[2] = replace(parameters[2], dead=signature.name == "dead_sampler")
        kernel = rt.layout(catalog.target(target), parameters, rt.Function(stated=()))
        found.append(kernel.explicit[-1].offset)
    assert found == offsets
