"""AMD's shipped records, against the real headers and the real compiler."""

import re
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from abidsl import Error, Launch
from abidsl.spec.load import load_spec
from abidsl.system.locations import SPECS
from abidsl.targets import catalog
from tests.tools import clang_opencl, missing, run

HSA = Path("/usr/include/hsa/hsa.h")
DESCRIPTOR = Path("/usr/include/llvm-22/llvm/Support/AMDHSAKernelDescriptor.h")
# The header's names, where they are not the field's and the run's in capitals.
RESPELLED = {
    "KERNEL_CODE_PROPERTIES_WAVEFRONT_SIZE32": "KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32",
    "KERNEL_CODE_PROPERTIES_DYNAMIC_STACK": "KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK",
    "KERNEL_CODE_PROPERTIES_": "KERNEL_CODE_PROPERTY_ENABLE_SGPR_",
    "KERNARG_PRELOAD_": "KERNARG_PRELOAD_SPEC_",
}


def holds(folder, header, facts):
    if not header.exists():
        missing(header)
    lines = "".join(f"static_assert({fact});\n" for fact in facts)
    start = f'#include "{header}"\nnamespace llvm::amdhsa {{}}\nusing namespace llvm::amdhsa;\n'
    (folder / "facts.cpp").write_text(start + lines)
    run("g++", "-std=c++17", "-fsyntax-only", folder / "facts.cpp")


def layout_facts(record, type):
    yield f"sizeof({type}) == {record.size}"
    for field in record.fields:
        for lane, name in enumerate(field.lane_names):
            yield f"offsetof({type}, {name}) == {field.offset + lane * field.lane_size}"
            yield f"sizeof({type}::{name}) == {field.lane_size}"


def enum_facts(spec, names, prefix=""):
    for enum in (enum for enum in spec.enums if enum.name in names):
        yield from (f"{prefix}{enum.name}_{name} == {n}".upper() for name, n in enum.values)


def respelled(name):
    old = next((old for old in RESPELLED if name.startswith(old)), "")
    return RESPELLED.get(old, "") + name.removeprefix(old)


def test_the_descriptor_has_all_that_llvms_header_names(tmp_path):
    spec = load_spec(SPECS / "amdhsa-v5.yaml")
    (record,) = (record for record in spec.records if record.name == "kernel_descriptor")
    runs = {respelled(f"{f.name}_{b.name}".upper()): b for f in record.fields for b in f.bits}
    facts = [f"{name}_SHIFT == {b.shift} && {name}_WIDTH == {b.width}" for name, b in runs.items()]
    enums = {bits.enum for bits in runs.values()}
    facts += [*layout_facts(record, "kernel_descriptor_t"), *enum_facts(spec, enums)]
    holds(tmp_path, DESCRIPTOR, facts)
    listed = re.findall(r"(?m)^  (\w+)\((?!RESERVED)(\w+), \d+, \d+\)", DESCRIPTOR.read_text())
    assert {f"{register}_{name}" for register, name in listed} == set(runs)


def test_the_packet_is_that_of_hsas_header(tmp_path):
    spec = load_spec(SPECS / "amdhsa-v5.yaml")
    (record,) = (record for record in spec.records if record.name == "dispatch_packet")
    facts = [*layout_facts(record, "hsa_kernel_dispatch_packet_t")]
    facts += enum_facts(spec, ("packet_type", "fence_scope"), "hsa_")
    for bits in record.fields[0].bits:
        name = (
            f"SC{bits.name}".replace("_scope", "_fence_scope")
            if "scope" in bits.name
            else bits.name
        )
        facts.append(f"HSA_PACKET_HEADER_{name} == {bits.shift}".upper())
        facts.append(f"HSA_PACKET_HEADER_WIDTH_{name} == {bits.width}".upper())
    holds(tmp_path, HSA, facts)
    packet = catalog.target("amdhsa-v5").record("dispatch_packet")
    assert packet.unpack(packet.pack(Launch((8, 6), (4, 3))))["setup"] == 2


KERNEL = """
kernel void k(global float *out, int n) {
  local float tile[64];
  float own[32];
  tile[__builtin_amdgcn_workitem_id_y()] = out[__builtin_amdgcn_workgroup_id_z()];
  for (int at = 0; at < 32; ++at) own[at] = tile[at + n];
  out[0] = own[n] * __builtin_amdgcn_grid_size_x();
}
"""
# The assembler's directives, with the name that `unpack` gives each.
DIRECTIVES = {
    "group_segment_fixed_size": "group_segment_fixed_size",
    "private_segment_fixed_size": "private_segment_fixed_size",
    "kernarg_size": "kernarg_size",
    "user_sgpr_dispatch_ptr": "kernel_code_properties_dispatch_ptr",
    "user_sgpr_kernarg_segment_ptr": "kernel_code_properties_kernarg_segment_ptr",
    "wavefront_size32": "kernel_code_properties_wavefront_size32",
    "system_sgpr_workgroup_id_y": "compute_pgm_rsrc2_enable_sgpr_workgroup_id_y",
    "system_sgpr_workgroup_id_z": "compute_pgm_rsrc2_enable_sgpr_workgroup_id_z",
    "system_vgpr_workitem_id": "compute_pgm_rsrc2_enable_vgpr_workitem_id",
    "float_denorm_mode_32": "compute_pgm_rsrc1_float_denorm_mode_32",
    "float_denorm_mode_16_64": "compute_pgm_rsrc1_float_denorm_mode_16_64",
    "dx10_clamp": "compute_pgm_rsrc1_gfx6_gfx11_enable_dx10_clamp",
    "ieee_mode": "compute_pgm_rsrc1_gfx6_gfx11_enable_ieee_mode",
    "workgroup_processor_mode": "compute_pgm_rsrc1_gfx10_plus_wgp_mode",
    "memory_ordered": "compute_pgm_rsrc1_gfx10_plus_mem_ordered",
    "forward_progress": "compute_pgm_rsrc1_gfx10_plus_fwd_progress",
    "tg_split": "compute_pgm_rsrc3_gfx90a_tg_split",
}


@pytest.mark.parametrize(
    ("cpu", "flag", "own"),
    [
        ("gfx900", "-O2", {"user_sgpr_count": "compute_pgm_rsrc2_gfx6_gfx120_user_sgpr_count"}),
        ("gfx90a", "-mtgsplit", {}),
        ("gfx1100", "-O1", {"inst_pref_size": "compute_pgm_rsrc3_gfx11_inst_pref_size"}),
        ("gfx1200", "-mcumode", {"inst_pref_size": "compute_pgm_rsrc3_gfx12_plus_inst_pref_size"}),
        ("gfx1250", "-O2", {"user_sgpr_count": "compute_pgm_rsrc2_gfx125_user_sgpr_count"}),
    ],
)
def test_a_code_objects_descriptor_says_what_its_assembly_does(tmp_path, cpu, flag, own):
    (tmp_path / "k.cl").write_text(KERNEL)
    for output, form in (("k.s", "-S"), ("k.o", "-c")):
        flags = [f"-mcpu={cpu}", flag, form]
        clang_opencl(tmp_path / "k.cl", tmp_path / output, "amdgcn-amd-amdhsa", *flags)
    stated = dict(re.findall(r"(?m)\.amdhsa_(\w+) (\d+)$", (tmp_path / "k.s").read_text()))
    with (tmp_path / "k.o").open("rb") as file:
        data = ELFFile(file).get_section_by_name(".rodata").data()[:64]

    record = catalog.target("amdhsa-v5").record("kernel_descriptor")
    values = record.unpack(data)
    names = {word: name for word, name in DIRECTIVES.items() if word in stated} | own
    assert len(names) >= 12
    assert {word: str(values[name]) for word, name in names.items()} == {
        w: stated[w] for w in names
    }
    words = {field.name for field in record.fields if field.bits}
    assert (
        record.pack(**{name: value for name, value in values.items() if name not in words}) == data
    )


def test_two_variants_cannot_set_one_bit_differently():
    record = catalog.target("amdhsa-v5").record("kernel_descriptor")
    with pytest.raises(Error, match=r"gfx12_plus_enable_wg_rr_en.*disagree"):
        record.pack(
            compute_pgm_rsrc1_gfx6_gfx11_enable_dx10_clamp=1,
            compute_pgm_rsrc1_gfx12_plus_enable_wg_rr_en=0,
        )
