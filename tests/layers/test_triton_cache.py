"""Kernels opened from the caches of four releases of Triton."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import abidsl
from tests.compare.commands import command, write_spec
from tests.layers.triton_launches import TYPES, check, launch_of, open_launch, values_of
from tests.tools import ROOT

ARCHIVES = sorted(Path(__file__).with_name("triton").glob("*.zip"))
LAUNCHES = [
    f"{archive.stem}/{name.removesuffix('/launch.json')}"
    for archive in ARCHIVES
    for name in zipfile.ZipFile(archive).namelist()
    if name.endswith("launch.json")
]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("triton")
    for archive in ARCHIVES:
        shutil.unpack_archive(archive, folder / archive.stem)
    return folder


@pytest.fixture
def copied(cache, tmp_path):
    """The metadata file of a kernel whose files a test may change."""
    return shutil.copytree(cache / "3.9/sm_90/row_sums", tmp_path / "k") / "row_sums.json"


@pytest.mark.parametrize("launch", LAUNCHES)
def test_a_launch_is_the_one_that_triton_makes(cache, launch):
    check(cache / launch)


@pytest.mark.parametrize("release", ["3.2", "3.4", "3.6", "3.9"])
@pytest.mark.parametrize("cpu", ["sm_90", "gfx942"])
def test_parameters_have_their_types_and_from_3_5_their_names(cache, release, cpu):
    kernel, _ = open_launch(cache / release / cpu / "row_sums")
    names = list(TYPES) if release > "3.4" else [f"arg{n}" for n in range(5)]
    assert [(a.name, a.shape.name) for a in kernel.explicit] == list(
        zip(names, TYPES.values(), strict=True)
    )


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"x": 0x1008}, "'x'.*multiple of 16"),
        ({"columns": 1000}, "'columns'.*multiple of 16"),
        ({"rows": 1 << 31}, "'rows'"),
        ({"x": np.zeros(64, np.float32)}, "'x'"),
        ({"launch": abidsl.Launch(128, 128)}, "compiled for groups of 256"),
    ],
)
def test_what_the_kernel_was_not_compiled_for_is_refused(copied, change, reason):
    kernel = abidsl.load(copied)["row_sums"]
    values = {"out": 0x2004, "x": 0x1000, "rows": 7, "columns": 1024, "scale": 2}
    assert kernel.unpack(kernel.pack(**values))["scale"] == 2.0
    with pytest.raises(abidsl.Error, match=reason):
        kernel.pack(**values | change)


def test_scratch_memory_must_be_given_and_aligned(cache):
    kernel, _ = open_launch(cache / "3.9/sm_90/describing")
    with pytest.raises(abidsl.Error, match="only the caller knows global_scratch;"):
        kernel.pack(0x1000, 64)
    with pytest.raises(abidsl.Error, match="multiple of 128"):
        kernel.pack(0x1000, 64, launch=abidsl.Launch(128, 128, supplied={"global_scratch": 64}))


def test_a_grid_must_hold_whole_clusters(cache):
    kernel, _ = open_launch(cache / "3.4/sm_90/clustered")
    with pytest.raises(abidsl.Error, match="clusters of 2"):
        kernel.pack(0, 0, launch=abidsl.Launch(3 * 128, 128))


@pytest.mark.parametrize(
    "launch", ["3.9/sm_90/described", "3.9/sm_90/describing", "3.4/gfx942/row_sums"]
)
def test_layout_json_keeps_all_of_it(cache, tmp_path, launch):
    kernel, seen = open_launch(cache / launch)
    saved = tmp_path / "saved.json"
    saved.write_text(command("layout", cache / launch / f"{kernel.name}.json", "--json").out)
    again, values = abidsl.load(saved)[kernel.name], values_of(kernel, seen)
    assert (again.dispatch, again.group) == (kernel.dispatch, kernel.group)
    facts = [[(a.name, a.shape, a.tensor_map) for a in k.arguments] for k in (again, kernel)]
    assert facts[0] == facts[1]
    how = launch_of(kernel, seen)
    assert again.pack(*values, launch=how) == kernel.pack(*values, launch=how)


@pytest.mark.parametrize(("release", "count"), [("3.2", 0), ("3.4", 1), ("3.6", 2)])
@pytest.mark.parametrize(
    "file",
    [
        "sm_90/row_sums/row_sums.cubin",
        "sm_90/row_sums/row_sums.llir",
        "gfx942/row_sums/row_sums.hsaco",
    ],
)
def test_a_layer_takes_the_version_from_the_metadata_beside_a_file(cache, release, file, count):
    layer = "triton-cuda" if file.startswith("sm") else "triton-hip"
    kernel = abidsl.load(cache / release / file, layer)["row_sums"]
    assert (len(kernel.explicit), len(kernel.parameters)) == (5, 5 + count)


@pytest.mark.parametrize(
    "file",
    [
        "sm_90/row_sums/row_sums.llir",
        "sm_90/row_sums/row_sums.ptx",
        "sm_90/row_sums/row_sums.cubin",
        "gfx942/row_sums/row_sums.llir",
        "gfx942/mixed/mixed.hsaco",
    ],
)
def test_a_bare_file_of_3_4_is_not_taken_for_a_later_one(cache, file):
    layer = "triton-cuda" if file.startswith("sm") else "triton-hip"
    example, data = (
        ROOT / "examples" / "layers" / f"{layer}.yaml",
        (cache / "3.4" / file).read_bytes(),
    )
    for target in (layer, example):
        with pytest.raises(abidsl.Error, match="how many scratch pointers"):
            abidsl.load(data, target)
    with pytest.raises(abidsl.Error, match=r"describes Triton 3\.5, .*, not 3\.4"):
        abidsl.load(cache / "3.4" / file, example)
    (kernel,) = abidsl.load(data, f"{layer}@3.4").values()
    assert [a.name for a in kernel.parameters if a.index is None] == ["global_scratch"]


def test_a_users_layer_can_fill_a_parameter(copied, tmp_path):
    rule = "name: rows, before: no-scratch, when: {position: 2}"
    rule = "{" + rule + ", then: {kind: implicit, value: groups}}"
    kernel = abidsl.load(copied, write_spec(tmp_path, "triton-cuda", f"arguments: [{rule}]"))[
        "row_sums"
    ]
    packed = kernel.pack(out=0, x=0, columns=16, scale=1, launch=abidsl.Launch(5 * 256, 256))
    assert kernel.unpack(packed)["rows"] == 5


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"triton_version": "3.10.0"}, r"describes Triton 3\.1, .*, not 3\.10"),
        ({"triton_version": "3.4.0"}, "declares 5 parameters, but the binary has 6"),
        ({"triton_version": 4}, "has 4 for its triton_version"),
        ({"num_warps": 4}, "128 threads do not suit the binary"),
        ({"shared": "much"}, "shared should be a 32-bit number"),
        ({"num_ctas": 2, "cluster_dims": [2, 1, 1, 1]}, "three positive numbers"),
        ({"num_ctas": 2, "cluster_dims": [2, 0, 1]}, "three positive numbers"),
        ({"name": "other"}, "row_sums.cubin has no kernel 'other'"),
        ({"target": {"backend": "xpu"}}, "only cuda and hip are read"),
    ],
)
def test_metadata_that_does_not_fit_is_refused(copied, change, reason):
    copied.write_text(json.dumps(json.loads(copied.read_text()) | change))
    with pytest.raises(abidsl.Error, match=f"row_sums.json: .*{reason}"):
        abidsl.load(copied)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("%scale: f32", "%scale: f64", "'scale' is fp64, but the binary has 4 bytes"),
        ("%scale: f32", "%scale: index", "has the type index, which is not known"),
        ("@row_sums", "@other", "does not declare the kernel 'row_sums'"),
        (") attributes", " attributes", "parameters do not end"),
    ],
)
def test_a_declaration_that_does_not_fit_is_refused(copied, old, new, reason):
    ttir = copied.with_suffix(".ttir")
    ttir.write_text(ttir.read_text().replace(old, new))
    with pytest.raises(abidsl.Error, match=reason):
        abidsl.load(copied)


@pytest.mark.parametrize("suffix", [".cubin", ".ttir"])
def test_a_missing_file_is_named(copied, suffix):
    copied.with_suffix(suffix).unlink()
    with pytest.raises(abidsl.Error, match=f"row_sums{suffix} must lie beside it"):
        abidsl.load(copied)
    with pytest.raises(abidsl.Error, match="give its path"):
        abidsl.load(copied.read_bytes())


def test_files_saved_on_windows_read_the_same(copied):
    before = abidsl.load(copied)["row_sums"]
    copied.write_text(
        json.dumps(json.loads(copied.read_text()), indent=2), "utf-8-sig", newline="\r\n"
    )
    ttir = copied.with_suffix(".ttir")
    ttir.write_text(ttir.read_text(), "utf-8-sig", newline="\r\n")
    assert abidsl.load(copied)["row_sums"] == before


def test_ir_for_another_code_object_version_is_refused(cache):
    """Triton 3.2 asks for version 4, whose implicit arguments are not the layer's."""
    with pytest.raises(abidsl.Error, match="is 400, but triton-hip has 500; give the compiled"):
        abidsl.load(cache / "3.2/gfx942/row_sums/row_sums.llir", "triton-hip")


@pytest.mark.parametrize(
    "text",
    [
        "\n" * 200_000 + "x",
        "tt.func public @row_sums(" + "%a: i32, " * 50_000 + ")",
        'tt.func public @row_sums("' + '\\"' * 100_000,
    ],
    ids=["blank", "same", "quotes"],
)
def test_a_long_damaged_declaration_is_refused(copied, text):
    copied.with_suffix(".ttir").write_text(text)
    with pytest.raises(abidsl.Error):
        abidsl.load(copied)
