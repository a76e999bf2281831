"""Private symbols, which hold a hash that differs between two builds of one source."""

import re

# With separate compilation, nvcc puts a prefix before a private symbol, and clang a suffix after.
FILE_PREFIX = re.compile(r"__nv_static_([0-9]{1,4})_")
FILE_SUFFIX = re.compile(r"(?:\.|__)(?:intern|static|anon)(?:\.|__)[0-9a-f]{1,32}\Z")
# nvcc names a file's private scope by a hash of its path, the file's name after its length, and
# a hash or a symbol that it defines: 36_GLOBAL__N__c927ce69_4_x_cu__Z2goPii.
_SCOPE = re.compile(r"([0-9]{1,3})(_GLOBAL__N__|_INTERNAL_)")
_UNIT = re.compile(r"[0-9a-f]{8}_([0-9]{1,3})_")
_PLAIN_SCOPES = {"_GLOBAL__N__": "12_GLOBAL__N_1", "_INTERNAL_": "9_INTERNAL"}


def without_hashes(symbol: str) -> tuple[str, str]:
    """The symbol as every build of its source would have it, and that source's name if it tells."""
    file = ""
    if prefix := FILE_PREFIX.match(symbol):
        end = prefix.end() + int(prefix[1])
        file, symbol = _file_of(symbol[prefix.end() + 1 : end]), symbol[end + 1 :]
    parts, done = [], 0
    while scope := _SCOPE.search(symbol, done):
        named = _file_of(symbol[scope.end() : scope.end() + 999])
        # The name before it may end in a digit, so the length is the least that holds the file.
        least = len(scope[2]) + len("01234567_1_") + len(named)
        lengths = (scope[1][-count:] for count in (2, 3))
        length = next((digits for digits in lengths if int(digits) > least), scope[1])
        parts += [symbol[done : scope.start(2) - len(length)], _PLAIN_SCOPES[scope[2]]]
        done = max(scope.start(2) + int(length), scope.end())
        file = file or named
    return FILE_SUFFIX.sub("", "".join([*parts, symbol[done:]])), file


def _file_of(unit: str) -> str:
    found = _UNIT.match(unit)
    return unit[found.end() : found.end() + int(found[1])] if found else ""
