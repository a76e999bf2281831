"""Where the values of implicit arguments and of records' fields come from."""

from enum import StrEnum


class Source(StrEnum):
    """Where a launcher gets a field's value. Unused dimensions count as size 1 and offset 0."""

    GLOBAL_SIZE = "global_size"
    GLOBAL_OFFSET = "global_offset"
    LOCAL_SIZE = "local_size"
    GROUPS = "groups"
    """Global size over local size, rounded up."""
    FULL_GROUPS = "full_groups"
    """Global size over local size, rounded down."""
    REMAINDER = "remainder"
    """Global size modulo local size."""
    PADDED_GLOBAL_SIZE = "padded_global_size"
    """`groups` times local size."""
    DIMENSIONS = "dimensions"
    DYNAMIC_LOCAL_SIZE = "dynamic_local_size"
    """Bytes that the launch gives the kernel's unsized local array. Local blocks do not count."""
    SUPPLIED = "supplied"
    """Only the caller knows it."""
    CONSTANT = "constant"
    COMPUTED = "computed"
    """A `formula` gives it. Its facts are the sources above, such as `groups_x`."""
    LOCAL_BLOCKS_SIZE = "local_blocks_size"
    """Bytes that the caller's local blocks take together, with any padding between them."""
    BLOCK_SIZE = "block_size"
    """Of a local buffer whose slot holds its block's size, where others hold an offset."""
