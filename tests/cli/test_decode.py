import json
import math
import struct

import pytest

from abidsl.cli import main
from tests.tools import abidsl

IR = """target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(i1 %flag, {i64, i16} %entry, <3 x half> %v, ptr %out) #0 { ret void }
attributes #0 = { "target-cpu"="sm_80" }
"""
DATA = struct.pack("<B7xqh6x3e2xQ", 1, 5, -2, 1.5, math.nan, -math.inf, 0x7F00_0000_1000)


@pytest.fixture
def decode(tmp_path, capsys):
    (tmp_path / "k.ll").write_text(IR)

    def run(data, *options):
        (tmp_path / "bytes").write_bytes(data)
        subject = [] if "--record" in options else ["--layout", str(tmp_path / "k.ll")]
        status = main(["decode", str(tmp_path / "bytes"), *subject, *options])
        return status, *capsys.readouterr()

    return run


def test_values_stand_beside_their_bytes(decode):
    data = DATA[:19] + b"\xaa" + DATA[20:]
    assert decode(data) == (
        0,
        """\
offset  bytes                    name       value
     0  01                       flag       1
     1  00 00 00 00 00 00 00     (padding)
     8  05 00 00 00 00 00 00 00  entry[0]   5
    16  fe ff                    entry[1]   65534 (-2)
    18  00 aa 00 00 00 00        (padding)  NOT ZERO
    24  00 3e 00 7e 00 fc        v          [1.5, nan, -inf]
    30  00 00                    (padding)
    32  00 10 00 00 00 7f 00 00  out        0x7f0000001000
""",
        "abidsl: warning: non-zero padding at 19+1\n",
    )


def test_json_is_strict_and_lists_stray_bits(decode):
    _, output, _ = decode(b"\x03" + DATA[1:] + b"more", "--kernel", "k", "--json")
    assert json.loads(output, parse_constant=pytest.fail) == {
        "format": 1,
        "values": {
            "flag": 1,
            "entry": [5, 65534],
            "v": [1.5, "nan", "-inf"],
            "out": 0x7F0000001000,
        },
        "nonzero_padding": [{"offset": 0, "size": 1, "bytes": "03"}],
        "warnings": ["non-zero padding at 0+1", "only the first 40 of the 44 bytes are decoded"],
    }


def test_a_record_of_another_version_is_noticed(decode):
    data = struct.pack("<4B3I96x", 140, 1, 2, 16, 8, 4, 1)
    status, output, errors = decode(
        data, "--target", "intel-neo-v0", "--record", "implicit_args", "--json"
    )
    values = json.loads(output)["values"]
    assert (status, values["simd_width"], values["local_size_y"]) == (0, 16, 4)
    assert "struct_size is 140, but it should always be 112" in errors


def test_bit_fields_are_spelled_out(decode):
    _, output, _ = decode(
        b"\x02\x11" + bytes(62), "--target", "amdhsa-v5", "--record", "dispatch_packet"
    )
    assert "4354 (type=2, barrier=1, acquire_scope=0, release_scope=2)" in output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "its buffer has 40 bytes, but 39 are given"),
        (["--kernel", "kk"], "did you mean 'k'"),
        (["--hex"], "not UTF-8 text"),
        (["--target", "intel-vc", "--record", "implicit"], "did you mean 'implicit_args'"),
    ],
)
def test_bad_input_is_an_error(decode, options, message):
    status, output, errors = decode(DATA[:-1], *options)
    assert (status, output) == (1, "")
    assert message in errors


def test_usage_and_standard_input():
    record = ["--hex", "--record", "local_id", "--json"]
    assert abidsl("decode", "-", *record, check=False, input="").returncode == 2
    done = abidsl("decode", "-", *record, "--target", "intel-vc", input="0100 0200 0300\n")
    assert json.loads(done.stdout)["values"] == {"x": 1, "y": 2, "z": 3}
