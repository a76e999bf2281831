"""C, its table and Rust give the bytes of `Kernel.pack`, which other tests hold to compilers."""

from dataclasses import replace
from functools import cache

import pytest

from abidsl import Error, Launch, Local, load
from abidsl.runtime import Parameter, Source
from abidsl.runtime.model import types as t
from abidsl.runtime.model.launch import GEOMETRY
from abidsl.targets import catalog
from tests import echo
from tests.binary.compilers import case, zebin
from tests.bind.programs import COMPILERS, C, Rust, arguments, bound, c_output, rust_output
from tests.kernels import big_endian, kernel_of, launch_for, pointed, spread

SIZES = "const size_t sizes[] = {1000, 30}, group[] = {64, 7}, at[] = {5, 6};"
DYNAMIC = 24


def seeded(target, seed):
    for types in echo.random_signatures(seed, 3, [*echo.PLAIN, t.i1, t.bf16]):
        try:
            yield kernel_of(*types, target=target, attributes={}), echo.marked_values(types)[0]
        except Error:  # Each target refuses some types.
            yield kernel_of(t.i32, t.f32, target=target, attributes={}), [7, 2.5]


@cache
def all_cases():
    cases = [
        (kernel_of(*parameters, target=target, attributes={}), values)
        for target, parameters, values in spread()
    ]
    for seed, target in enumerate(catalog.names()):
        if catalog.target(target).block_layouts:
            continue  # A shader has no signature. test_shaders.py has its blocks.
        cases += seeded(target, seed)
    # Intel's offsets are the compiler's, so they come from its binary.
    intel = load(zebin(case("16")))["lds"].typed()
    cases.append((replace(intel, group=type(intel.group)()), [Local(5), Local(64), 0x1234, -3]))
    return [(replace(kernel, name=f"k{n}"), values) for n, (kernel, values) in enumerate(cases)]


def packs(kernel):
    try:
        return bool(kernel._plan)
    except Error:
        return False


def cases():
    for kernel, values in all_cases():
        if packs(kernel):
            sizes = launch_for(kernel)
            dynamic = DYNAMIC * any(isinstance(value, Local) for value in values)
            launch = Launch((1000, 30), (64, 7), (5, 6), sizes.supplied, dynamic)
            yield kernel, values, launch


def blocks(values):
    return [value.nbytes for value in values if isinstance(value, Local)]


def follows_launch(kernel):
    sources = {place.source for place in kernel._plan.implicit}
    return any((source, 0) in GEOMETRY or source is Source.CONSTANT for source in sources)


def kernels():
    return [kernel for kernel, _, _ in cases()]


def expected():
    return [kernel.pack(*values, launch=launch).hex() for kernel, values, launch in cases()]


def test_the_table_refuses_a_kernel_that_pack_refuses_in_its_words():
    refused = [kernel for kernel, _ in all_cases() if not packs(kernel)]
    assert refused
    for kernel in refused:
        with pytest.raises(Error) as packing:
            kernel.pack()
        with pytest.raises(Error) as binding:
            bound("c", [kernel], "all")
        assert str(binding.value) == str(packing.value)


@pytest.mark.parametrize("language", COMPILERS)
def test_c_structs_hold_the_same_bytes(tmp_path, language):
    body = SIZES
    for kernel, values, launch in cases():
        tag = f"{kernel.name}_args"
        body += f"{{ struct {tag} a; memset(&a, 0, sizeof a);"
        body += arguments(C(), kernel, values, launch)
        if sizes := blocks(values):
            total, listed = kernel.local_memory(*values, launch=launch), str(sizes)[1:-1]
            body += f"CHECK({tag}_set_local(&a, {listed}, {DYNAMIC}) == {total});\n"
        if follows_launch(kernel):
            body += f"CHECK(!{tag}_set_launch(&a, 4, sizes, group, at));\n"
            body += f"CHECK({tag}_set_launch(&a, 2, sizes, group, at));\n"
        body += "SHOW(a); }\n"
    assert c_output(tmp_path, kernels(), body, *COMPILERS[language]) == expected()


def rust_body(cases):
    body = "const LAUNCH: Result<Launch, Refusal> = Launch::new(&[1000, 30], &[64, 7], &[5, 6]);"
    for kernel, values, launch in cases:
        body += f"let mut a = {kernel.name}::Args::new();"
        body += arguments(Rust(), kernel, values, launch)
        if sizes := blocks(values):
            total = kernel.local_memory(*values, launch=launch)
            dynamic = kernel.dynamic_local_memory(*values, launch=launch)
            memory = f"LocalMemory {{ total: {total}, dynamic: {dynamic} }}"
            body += f"assert_eq!(a.set_local({sizes}, {DYNAMIC}), Ok({memory}));\n"
        if follows_launch(kernel):
            body += "a.set_launch(&LAUNCH.unwrap()).unwrap();\n"
        body += f"show(&{kernel.name}::Args::from_bytes(&a.to_bytes()).to_bytes());\n"
    return body


def test_rust_structs_hold_the_same_bytes(tmp_path):
    assert rust_output(tmp_path, kernels(), rust_body(cases())) == expected()


def test_rust_writes_a_big_endian_kernels_bytes(tmp_path):
    types = [t.i16, t.array(t.f64, 2), t.pointer(1)]
    kernel = big_endian(kernel_of(*map(Parameter, types), attributes={}))
    values, launch = echo.marked_values(types)[0], launch_for(kernel)
    printed = rust_output(tmp_path, [kernel], rust_body([(kernel, values, launch)]))
    assert printed == [kernel.pack(*values, launch=launch).hex()]


@pytest.mark.parametrize("language", COMPILERS)
def test_the_table_packs_the_same_bytes(tmp_path, language):
    body = f"static unsigned char out[8192]; CHECK(all_kernel_count == {len(kernels())});"
    for kernel, values, launch in cases():
        data = list(map(pointed, kernel._plan.explicit, values))
        sizes = {place.name: place.size for place in kernel._plan.implicit}
        dynamic = kernel.dynamic_local_memory(*values, launch=launch)
        body += "{"
        for n, each in enumerate(data):
            body += f"unsigned char v{n}[] = {{{str(list(each or b'0'))[1:-1]}}};"
        supplied = '{"unlisted", NULL, 0}'
        for name, value in launch.supplied.items():
            body += f"uint64_t {name} = {value};"
            supplied += f', {{"{name}", &{name}, {sizes[name]}}}'
        body += f"""
            void *values[] = {{{", ".join(f"v{n}" for n in range(len(data)))}}};
            struct abidsl_supplied supplied[] = {{{supplied}}};
            struct abidsl_launch launch = {{2, {{1000, 30}}, {{64, 7}}, {{5, 6}},
                {launch.dynamic_local_size}, supplied, {1 + len(launch.supplied)}}};
            const struct abidsl_kernel *kernel = all_find("{kernel.name}");
            memset(out, 0xEE, sizeof out);
            struct abidsl_packed packed =
                abidsl_pack(kernel, out, kernel->size, values, {len(data)}, &launch);
            CHECK(!packed.refusal && out[kernel->size] == 0xEE);
            CHECK(packed.dynamic_local_memory == {dynamic});
            show(out, kernel->size); }}"""
    compiler, flags = COMPILERS[language]
    flags = [*flags, "-fsanitize=address,undefined"] if language == "c" else flags
    assert c_output(tmp_path, kernels(), body, compiler, flags, table="all") == expected()


def test_the_table_refuses_and_leaves_the_buffer_alone(tmp_path):
    kernel = kernel_of(t.i32, t.pointer(3), attributes={})
    supplied = "".join(f'{{"{name}", NULL, 0}}, ' for name in launch_for(kernel).supplied)
    body = f"""
        unsigned char out[1024];
        int n = 7;
        size_t block = 64, huge = (size_t)1 << 33;
        void *good[] = {{&n, &block}}, *null[] = {{NULL, &block}}, *large[] = {{&n, &huge}};
        struct abidsl_supplied waived[] = {{{supplied}}};
        struct abidsl_launch launch = {{1, {{8}}, {{4}}, {{0}}, 0, waived, {supplied.count("{")}}};
        struct abidsl_launch bare = launch, wide = launch, empty = launch;
        bare.supplied_count = 0, wide.local_size[0] = 2048, empty.global_size[0] = 0;
        const struct abidsl_kernel *k = all_find("k");
        memset(out, 0xEE, sizeof out);
        const struct abidsl_packed refused[] = {{
          abidsl_pack(all_find("other"), out, sizeof out, good, 2, &launch),
          abidsl_pack(k, out, sizeof out, good, 1, &launch),
          abidsl_pack(k, out, k->size - 1, good, 2, &launch),
          abidsl_pack(k, out, sizeof out, good, 2, &empty),
          abidsl_pack(k, out, sizeof out, good, 2, &wide),
          abidsl_pack(k, out, sizeof out, null, 2, &launch),
          abidsl_pack(k, out, sizeof out, large, 2, &launch),
          abidsl_pack(k, out, sizeof out, good, 2, NULL),
          abidsl_pack(k, out, sizeof out, good, 2, &bare)}};
        for (size_t at = 0; at < sizeof out; ++at) CHECK(out[at] == 0xEE);
        for (size_t at = 0; at < 9; ++at)
          printf("%s: %s\\n", refused[at].argument ? refused[at].argument : "",
                 refused[at].refusal);
    """
    assert c_output(tmp_path, [kernel], body, table="all") == [
        ": there is no such kernel",
        ": the number of values is not the kernel's",
        ": the buffer is too small",
        ": a launch has 1 to 3 dimensions, and its sizes start at 1",
        ": the work-group is larger than the kernel allows",
        "arg0: the pointer to its value is null",
        "arg1: its block ends past what its slot can address",
        "block_count_x: it comes from the launch, and none is given",
        "hostcall_buffer: only the caller knows it; supply it, or waive it with a null value",
    ]
