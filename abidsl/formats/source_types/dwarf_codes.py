"""The numbers of DWARF 2 to 5 that types need. See chapter 7 of the DWARF 5 standard."""

from enum import IntEnum

TAGS = {
    0x01: "array_type",
    0x02: "class_type",
    0x04: "enumeration_type",
    0x05: "formal_parameter",
    0x0D: "member",
    0x0F: "pointer_type",
    0x10: "reference_type",
    0x13: "structure_type",
    0x15: "subroutine_type",
    0x16: "typedef",
    0x17: "union_type",
    0x1C: "inheritance",
    0x1F: "ptr_to_member_type",
    0x21: "subrange_type",
    0x24: "base_type",
    0x26: "const_type",
    0x28: "enumerator",
    0x2E: "subprogram",
    0x33: "variant_part",
    0x34: "variable",
    0x35: "volatile_type",
    0x37: "restrict_type",
    0x39: "namespace",
    0x3B: "unspecified_type",
    0x42: "rvalue_reference_type",
    0x43: "template_alias",
    0x47: "atomic_type",
    0x4B: "immutable_type",
    0x4108: "GNU_formal_parameter_pack",
}

ATTRIBUTES = {
    0x03: "name",
    0x0B: "byte_size",
    0x0C: "bit_offset",
    0x0D: "bit_size",
    0x1B: "comp_dir",
    0x1C: "const_value",
    0x22: "lower_bound",
    0x25: "producer",
    0x2F: "upper_bound",
    0x31: "abstract_origin",
    0x36: "calling_convention",
    0x37: "count",
    0x38: "data_member_location",
    0x3C: "declaration",
    0x3E: "encoding",
    0x47: "specification",
    0x49: "type",
    0x4C: "virtuality",
    0x65: "endianity",
    0x69: "signature",
    0x6B: "data_bit_offset",
    0x6D: "enum_class",
    0x6E: "linkage_name",
    0x72: "str_offsets_base",
    0x76: "dwo_name",
    0x2007: "linkage_name",  # MIPS's, from before DWARF 4.
    0x2107: "GNU_vector",
    0x2130: "dwo_name",  # GNU's, from before DWARF 5.
    0x2131: "dwo_id",
}

ENCODINGS = {
    0x01: "address",
    0x02: "boolean",
    0x03: "complex_float",
    0x04: "float",
    0x05: "signed",
    0x06: "signed_char",
    0x07: "unsigned",
    0x08: "unsigned_char",
    0x10: "UTF",
}


class Form(IntEnum):
    ADDR = 0x01
    BLOCK2 = 0x03
    BLOCK4 = 0x04
    DATA2 = 0x05
    DATA4 = 0x06
    DATA8 = 0x07
    STRING = 0x08
    BLOCK = 0x09
    BLOCK1 = 0x0A
    DATA1 = 0x0B
    FLAG = 0x0C
    SDATA = 0x0D
    STRP = 0x0E
    UDATA = 0x0F
    REF_ADDR = 0x10
    REF1 = 0x11
    REF2 = 0x12
    REF4 = 0x13
    REF8 = 0x14
    REF_UDATA = 0x15
    INDIRECT = 0x16
    SEC_OFFSET = 0x17
    EXPRLOC = 0x18
    FLAG_PRESENT = 0x19
    STRX = 0x1A
    ADDRX = 0x1B
    REF_SUP4 = 0x1C
    STRP_SUP = 0x1D
    DATA16 = 0x1E
    LINE_STRP = 0x1F
    REF_SIG8 = 0x20
    IMPLICIT_CONST = 0x21
    LOCLISTX = 0x22
    RNGLISTX = 0x23
    REF_SUP8 = 0x24
    STRX1 = 0x25
    STRX2 = 0x26
    STRX3 = 0x27
    STRX4 = 0x28
    ADDRX1 = 0x29
    ADDRX2 = 0x2A
    ADDRX3 = 0x2B
    ADDRX4 = 0x2C
    GNU_ADDR_INDEX = 0x1F01
    GNU_STR_INDEX = 0x1F02
    GNU_REF_ALT = 0x1F20
    GNU_STRP_ALT = 0x1F21


_BY_SIZE = {
    0: (Form.FLAG_PRESENT, Form.IMPLICIT_CONST),
    1: (Form.DATA1, Form.FLAG, Form.REF1, Form.STRX1, Form.ADDRX1),
    2: (Form.DATA2, Form.REF2, Form.STRX2, Form.ADDRX2),
    3: (Form.STRX3, Form.ADDRX3),
    4: (Form.DATA4, Form.REF4, Form.REF_SUP4, Form.STRX4, Form.ADDRX4),
    8: (Form.DATA8, Form.REF8, Form.REF_SIG8, Form.REF_SUP8),
    16: (Form.DATA16,),
}
_SUPPLEMENTARY_OFFSETS = (Form.STRP_SUP, Form.GNU_REF_ALT, Form.GNU_STRP_ALT)
_OFFSETS = (Form.STRP, Form.LINE_STRP, Form.SEC_OFFSET, *_SUPPLEMENTARY_OFFSETS)

UNSIGNED_LEB128 = {Form.UDATA, Form.REF_UDATA, Form.STRX, Form.ADDRX, Form.LOCLISTX, Form.RNGLISTX}
UNSIGNED_LEB128 |= {Form.GNU_ADDR_INDEX, Form.GNU_STR_INDEX}
BLOCK_LENGTHS = {
    Form.BLOCK1: Form.DATA1,
    Form.BLOCK2: Form.DATA2,
    Form.BLOCK4: Form.DATA4,
    Form.BLOCK: Form.UDATA,
    Form.EXPRLOC: Form.UDATA,
}
UNIT_REFERENCES = {Form.REF1, Form.REF2, Form.REF4, Form.REF8, Form.REF_UDATA}
STRING_INDICES = {Form.STRX, Form.STRX1, Form.STRX2, Form.STRX3, Form.STRX4, Form.GNU_STR_INDEX}
SUPPLEMENTARY = {Form.REF_SUP4, Form.REF_SUP8, *_SUPPLEMENTARY_OFFSETS}


def form_sizes(version: int, offset_size: int, address_size: int) -> dict[Form, int]:
    """Of the forms whose size does not depend on their value."""
    sizes = {form: size for size, forms in _BY_SIZE.items() for form in forms}
    sizes |= dict.fromkeys(_OFFSETS, offset_size)
    sizes[Form.ADDR] = address_size
    sizes[Form.REF_ADDR] = address_size if version == 2 else offset_size
    return sizes
