"""The forms in which compilers store DWARF. Each must give what the plain form gives."""

import io

import pytest
from elftools.elf.elffile import ELFFile

from abidsl import Error, load
from abidsl.formats.source_types.debug_sections import debug_sections
from abidsl.formats.source_types.dwarf import Dwarf
from abidsl.formats.source_types.dwarf_units import DwarfFile
from abidsl.runtime.model.shapes import target_of
from tests.binary.compilers import case
from tests.runtime.test_by_name import PACKED, VALUES
from tests.source_types.builds import HIP
from tests.source_types.test_sources import packed
from tests.tools import run

SOURCE = """
namespace deep { struct Node { Node *next; unsigned low : 3, high : 13; double weight[2]; }; }
enum class Mode : signed char { Off = -1, On = 1 };
struct Job { Mode mode; deep::Node *head; static Job fallback; };
Job Job::fallback;
extern "C" double run(Job job) { return job.head->weight[job.head->high]; }
int main() {}
"""
FORMS = [
    "-gdwarf-2",
    "-gdwarf-4 -fdebug-types-section",
    "-gdwarf-5 -fdebug-types-section",
    "-gdwarf-5 -gdwarf64 -gz",
    "-gdwarf-4 -gsplit-dwarf -fdebug-types-section",
    "-gdwarf-5 -gsplit-dwarf -fdebug-types-section",
]


def compiled(folder, compiler, flags):
    (folder / "a.cpp").write_text(SOURCE)
    run(compiler, "-g", *flags.split(), "a.cpp", "-o", "a.out", cwd=folder)
    return (folder / "a.out").read_bytes()


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        *((compiler, f"-c {flags}") for compiler in ("g++", "clang-22") for flags in FORMS),
        ("g++", "-O2 -gz=zlib-gnu -fdebug-types-section"),
        ("g++", "-O2 -flto"),
        ("g++", "-gsplit-dwarf"),
        ("clang-22", "-c -gz=zstd -gsplit-dwarf=single"),
        ("clang-14", "-O2"),
    ],
)
def test_every_form_gives_the_same_types(compiler, flags, tmp_path):
    dwarf = Dwarf(compiled(tmp_path, compiler, flags.replace("-flto", "-flto -rdynamic")))
    ((name, job),) = dwarf.function("run").parameters
    assert (name, job.size) == ("job", 16)
    assert [(member.name, member.offset) for member in job.members] == [("mode", 0), ("head", 8)]
    assert job.members[0].shape.enumerators == (("Off", -1), ("On", 1))
    places = [(8 * m.offset + m.shift, m.width) for m in target_of(job.members[1].shape).members]
    assert places == [(0, None), (64, 3), (67, 13), (128, None)]
    assert dwarf.variable("_ZN3Job8fallbackE") == job


def test_the_functions_and_variables_are_those_that_pyelftools_finds(tmp_path):
    data = compiled(tmp_path, "g++", "-O1 -fkeep-inline-functions -include string")
    units = DwarfFile(debug_sections(data)).units
    ours = [
        (at.offset, unit.read(at.offset)[1].get("name"))
        for unit in units
        for at, *_ in unit.walk(("subprogram", "variable"))
    ]
    theirs = []
    for unit in ELFFile(io.BytesIO(data)).get_dwarf_info().iter_CUs():
        for die in unit.iter_DIEs():
            is_function = (
                die.tag == "DW_TAG_subprogram" and "DW_AT_declaration" not in die.attributes
            )
            is_copy = "DW_AT_abstract_origin" in die.attributes
            if (is_function or die.tag == "DW_TAG_variable") and not is_copy:
                name = die.attributes.get("DW_AT_name")
                theirs.append((die.offset, name and name.value.decode()))
    assert ours == theirs and len(ours) > 100


def test_a_split_part_that_is_missing_or_stale_is_named(tmp_path):
    data = compiled(tmp_path, "g++", "-c -gsplit-dwarf")
    compiled(tmp_path, "g++", "-c -gsplit-dwarf -Dweight=mass")
    with pytest.raises(Error, match=r"split, and its part '.*a\.dwo' is from another build"):
        Dwarf(data)
    (tmp_path / "a.dwo").unlink()
    with pytest.raises(Error, match=r"split, and its part '.*a\.dwo' is missing"):
        Dwarf(data)


@pytest.mark.parametrize("flags", ["-gz", "-gz=zstd", "-fdebug-types-section", "-gsplit-dwarf"])
def test_a_code_object_in_each_form_packs_by_name(flags, tmp_path):
    (tmp_path / "k.cu").write_text(case("39_"))
    words = [*HIP.split(), "--no-gpu-bundle-output", "-g", "-O2", "-c", flags]
    run("clang-22", *words, "k.cu", "-o", "k.o", cwd=tmp_path)
    assert packed(load(tmp_path / "k.o")["step"], **VALUES) == PACKED
