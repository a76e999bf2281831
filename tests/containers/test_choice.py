"""Choosing among a file's modules, from Python and in each command."""

import json
import mmap
import pickle

import numpy
import pytest

import abidsl
from abidsl import Error
from abidsl.cli import _input
from abidsl.runtime.model.layout import Build
from tests.binary.compilers import case, code_object, cubin, ptx, slots
from tests.compare.commands import command
from tests.containers.builds import OTHER, bundle, fat_binary, hip, library, nvcc

AMD = "--offload-arch=gfx900,gfx90a:xnack+,gfx90a:xnack-"


def text(**kernels):
    """PTX with one parameter, of the given width, in each kernel."""
    entries = (f".visible .entry {k}(.param .u{bits} a) {{ ret; }}" for k, bits in kernels.items())
    return ptx("\n".join(entries))


def fat(*sms, **kernels):
    return fat_binary(*[("elf", sm, cubin(text(**kernels), f"sm_{sm}")) for sm in sms])


@pytest.fixture
def save(tmp_path):
    def save(data, name="lib.so"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def test_several_processors_are_listed():
    with pytest.raises(Error, match=r"choose one with --cpu: sm_80, sm_90, sm_100$"):
        abidsl.load(fat(100, 80, 90, k=8))


def test_a_processor_gets_the_latest_code_that_it_loads():
    data = fat(80, 86, 100, k=8) + fat_binary(("ptx", 75, text(j=16))) + fat(89, only_ada=8)
    found = {name: (k.cpu, k.build) for name, k in abidsl.load(data, cpu="sm_89").items()}
    assert found == {
        "k": ("sm_86", Build("cubin", "sm_86", 1)),
        "j": ("sm_89", Build("ptx", "sm_75", 3)),
        "only_ada": ("sm_89", None),
    }
    assert list(abidsl.load(data, cpu="sm_90")) == ["j"]
    with pytest.raises(Error, match=r"runs on sm_70; it is built for sm_75, sm_80, sm_86, sm_89,"):
        abidsl.load(data, cpu="sm_70")


def test_the_build_is_shown_and_saved(save):
    path = save(fat(80, 86, k=8))
    assert "from module 1 (cubin for sm_86)" in command("layout", path, "--cpu=sm_89").out
    saved = command("layout", path, "--cpu=sm_89", "--json").out
    assert json.loads(saved)["kernels"][0]["build"] == {
        "kind": "cubin",
        "cpu": "sm_86",
        "module": 1,
    }
    assert abidsl.load(saved.encode())["k"].build == Build("cubin", "sm_86", 1)


def test_machine_code_goes_before_later_ptx():
    data = fat_binary(("elf", 80, cubin(text(k=8))), ("ptx", 86, text(k=8)))
    assert abidsl.load(data, cpu="sm_86")["k"].build == Build("cubin", "sm_80", 0)


def test_the_nearest_of_separate_builds_is_taken():
    data = fat(80, k=8, j=8) + fat(86, k=64)
    assert {name: k.size for name, k in abidsl.load(data, cpu="sm_89").items()} == {"k": 8, "j": 1}


def test_a_specific_build_goes_before_the_plain_one():
    assert abidsl.load(fat(90, "90a", k=8), cpu="sm_90")["k"].cpu == "sm_90a"


def test_generic_code_serves_only_its_own_processors():
    data = hip("--offload-arch=gfx9-generic,gfx9-4-generic,gfx942 --cuda-device-only")
    found = [abidsl.load(data, cpu=cpu)["wide"].cpu for cpu in ("gfx906", "gfx942", "gfx950")]
    assert found == ["gfx9-generic", "gfx942", "gfx9-4-generic"]
    with pytest.raises(Error, match=r"nothing in it runs on gfx90a; it is built for [^;]*$"):
        abidsl.load(data, cpu="gfx90a")


def test_a_bare_module_is_read_for_a_processor_that_loads_it():
    assert abidsl.load(cubin(text(k=8)), cpu="sm_86")["k"].cpu == "sm_80"
    with pytest.raises(Error, match="compiled for sm_80, not for sm_90"):
        abidsl.load(cubin(text(k=8)), cpu="sm_90")


def test_spirv_would_serve_only_its_vendors_processors():
    spirv = b"\x03\x02\x23\x07" + bytes(16)
    data = bundle(
        {
            "amdgcn-amd-amdhsa--gfx900": code_object(case("13")),
            "spirv64-amd-amdhsa--amdgcnspirv": spirv,
        }
    )
    with pytest.raises(Error, match="the SPIR-V in module 1 would serve"):
        abidsl.load(data, cpu="gfx942")
    with pytest.raises(Error, match=r"it is built for gfx900$"):
        abidsl.load(data, cpu="sm_80")


def test_a_specific_build_is_one_for_its_processor():
    module = abidsl.load(fat(90, a=8, b=8) + fat("90a", b=8, c=8))
    assert sorted((name, kernel.cpu) for name, kernel in module.items()) == [
        ("a", "sm_90"),
        ("b", "sm_90"),
        ("c", "sm_90a"),
    ]


def test_an_older_name_and_a_feature_choose():
    data = hip("--offload-arch=gfx803,gfx900 --cuda-device-only --offload-compress")
    assert abidsl.load(data, cpu="fiji")["wide"].cpu == "gfx803"
    data = hip("--offload-arch=gfx90a:xnack+ --cuda-device-only")
    data += hip("--offload-arch=gfx90a:xnack- --cuda-device-only", OTHER)
    assert "other" in abidsl.load(data, cpu="gfx90a")
    assert "other" not in abidsl.load(data, cpu="gfx90a:xnack+")


def test_a_kernel_with_two_layouts_names_its_modules():
    data = fat(80, same=8, k=8) + fat(80, same=8, k=64) + fat(80, k=8)
    module = abidsl.load(data)
    assert list(module) == ["same"]
    with pytest.raises(Error, match="one layout in modules 0, 2, another in module 1"):
        module["k"]
    assert abidsl.load(data, module=1)["k"].size == 8
    with pytest.raises(Error, match="no module 3; they are numbered 0 to 2"):
        abidsl.load(data, module=3)


def test_a_dispatch_fact_that_differs_is_left_out():
    body = ".local .b8 s[64]; .reg .b32 i; ld.param.u32 i, [a]; st.local.u32 [i], i;"
    stack = ptx(f".visible .entry k(.param .u32 a) {{ {body} }}")
    data = fat(80, k=32) + fat_binary(("elf", 80, cubin(stack, "sm_80", "-O0")))
    first, second = (abidsl.load(data, module=n)["k"].dispatch for n in (0, 1))
    assert (first.private_segment_size, second.private_segment_size) == (0, 64)
    module = abidsl.load(data).built()
    assert module["k"].dispatch.private_segment_size is None
    assert module["k"].dispatch.constant_bank_offset == first.constant_bank_offset
    assert "modules 0, 1 differ" in module.warnings[0]


@pytest.mark.parametrize("make", [lambda: fat(80), lambda: cubin(text())])
def test_no_kernels(make):
    assert abidsl.load(make()).warnings == ("it has no kernels",)


def test_any_order_of_use_gives_the_same_kernels():
    data = b"".join(fat(80, shared=8, **{f"k{bits}": bits}) for bits in (8, 16, 32))
    module = abidsl.load(data)
    sizes = [module[name].size for name in ("k16", "k8", "shared", "k32", "k8")]
    assert sizes == [2, 1, 1, 4, 1]
    assert dict(pickle.loads(pickle.dumps(abidsl.load(data)))) == dict(module)


def test_bytes_of_any_type(save):
    for data in (code_object(case("13")), text(k=8), fat(80, k=8)):
        expected = dict(abidsl.load(save(data)))
        with (
            save(data).open("rb") as file,
            mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapped,
        ):
            forms = [data, bytearray(data), memoryview(data), numpy.frombuffer(data, "u1"), mapped]
            modules = [abidsl.load(source=form) for form in forms]
        forms[1].clear()
        assert [dict(module) for module in modules] == [expected] * len(forms)


def test_ir_as_bytes_and_as_text():
    source = "define ptx_kernel void @k(i16 %a, i64 %b) { ret void }"
    assert slots(abidsl.load(source.encode(), "nvptx-cuda")["k"]) == "0+2 8+8"
    for mistake in (source, text(k=8).decode() * 1000):
        with pytest.raises(Error, match=r"^this is text, not a path; .{,60}$"):
            abidsl.load(mistake)


def test_modules(save):
    bare = cubin(text(k=8), "sm_90")
    done = command("modules", save(fat_binary(("elf", 90, bare), flags="--compress-all")), "--json")
    entry = {"index": 0, "kind": "cubin", "cpu": "sm_90", "size": len(bare), "member": None}
    assert json.loads(done.out) == {"format": 1, "modules": [entry]}
    assert command("modules", save(bare)).out.split()[4:] == ["0", "cubin", "sm_90", str(len(bare))]


def test_layout_bind_and_decode(save):
    path = save(library(hip(f"{AMD} --offload-compress"), hip("--offload-arch=gfx900", OTHER)))
    chosen = path, "--cpu=gfx900", "--kernel"
    for asked in ("fill<*>", "void fill<*"):
        kernels = json.loads(command("layout", *chosen, asked, "--json").out)["kernels"]
        assert [kernel["demangled"] for kernel in kernels] == [
            "void fill<float>(float*, float, int)",
            "void fill<double>(double*, double, int)",
        ]
    assert command("layout", *chosen, "fill<float>").out.startswith("void fill<float>(float*, ")
    assert "any of 2 kernels" in command("layout", *chosen, "fill").err
    assert "did you mean 'other'" in command("layout", *chosen, "othr").err
    command("bind", *chosen, "other", "--kernel=wide", "-o", path.with_suffix(".h"))
    header = path.with_suffix(".h").read_text()
    assert ("other" in header, "wide" in header, "fillI" in header) == (True, True, False)
    capture = save(bytes(12) + b"\7\0\0\0", "capture")
    done = command("decode", capture, "--json", "--layout", *chosen, "fill<float>")
    assert json.loads(done.out)["values"]["arg2"] == 7


def test_diff_of_two_releases(save):
    old = save(fat(80, 90, kept=8, grown=8, gone=8), "old.so")
    new = save(fat(80, 90, kept=8) + fat(90, grown=64), "new.so")

    def changed(*flags):
        report = json.loads(command("diff", old, new, "--json", *flags).out)
        return {change["kernel"] for change in report["changes"]}

    assert changed("--cpu=sm_90") == changed("--cpu=sm_90", "--kernel=g*") == {"grown", "gone"}
    assert changed("--cpu=sm_90", "--kernel=kept") == set()
    assert changed("--old-module=1", "--new-module=2") == {"grown", "gone", "kept"}


def test_verify_finds_the_module_that_the_ir_became(save):
    flags = "--offload-arch=gfx900 --cuda-device-only --no-gpu-bundle-output -emit-llvm"
    ir = save(hip(flags, OTHER), "k.bc")
    path = save(library(hip(f"{AMD} --offload-compress"), hip("--offload-arch=gfx900", OTHER)))
    report = json.loads(command("verify", ir, path, "--json").out)
    assert (report["passed"], len(report["kernels"])) == (True, 3)
    assert command("verify", ir, path, "--kernel=fill<float>").status == 0
    assert command("verify", ir, path, "--module=0").status == 1


def test_constants_of_bitcode_in_an_object(save):
    source = "__attribute__((constant, used)) extern const short table[] = {1, 2};"
    path = save(hip("--offload-arch=gfx900,gfx942 -fgpu-rdc", source))
    assert '"01000200"' in command("constants", path, "--cpu=gfx942", "--json", "--all").out


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_for_terminals(terminal, monkeypatch, capsys):
    monkeypatch.setattr(_input, "_QUIET_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    assert list(_input.progress("ab")) == ["a", "b"]
    shown = "\rreading module 1 of 2\r" + " " * 21 + "\r"
    assert capsys.readouterr().err.replace("\rreading module 2 of 2", "") == shown * terminal


def test_copies_with_different_source_types_are_not_typed():
    def module(members, flags="-G"):
        kernel = 'extern "C" __global__ void k(P p, float *o) { o[p.n] = p.scale; }'
        return nvcc(f"{flags} -arch=sm_80 -fatbin", f"struct P {{ {members} }}; {kernel}")

    one, swapped = module("float scale; int n;"), module("int n; float scale;")
    with pytest.raises(Error, match=r"modules \d and \d give it different source types"):
        abidsl.load(one + swapped)["k"].typed()
    same = pickle.loads(pickle.dumps(abidsl.load(one + one)["k"])).typed()
    assert same.pack({"scale": 2, "n": 7}, 0)[:8].hex() == "0000004007000000"
    partly = abidsl.load(module("float scale; int n;", "") + one)["k"].typed()
    assert "only some of the modules" in partly.warnings[-1]


def test_machine_code_and_another_objects_ptx_are_one_kernel():
    assert abidsl.load(fat(80, k=32) + fat_binary(("ptx", 80, text(k=32, j=8))))["k"].size == 4
    with pytest.raises(Error, match="one layout in module 0, another in module 1"):
        abidsl.load(fat(80, k=32) + fat_binary(("ptx", 80, text(k=64, j=8))))["k"]
