"""Members whose names a program may have defined as macros."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ..scope import Scope
from ..structs.model import Definition, Field
from . import names

# From the headers of POSIX and glibc, which reach into their own unions with them.
_POSIX = """
    basename d_fileno h_errno ifa_broadaddr ifa_dstaddr ifc_buf ifc_req ifr_addr ifr_bandwidth
    ifr_broadaddr ifr_data ifr_dstaddr ifr_flags ifr_hwaddr ifr_ifindex ifr_map ifr_metric ifr_mtu
    ifr_name ifr_netmask ifr_newname ifr_qlen ifr_slave msg_cbytes s6_addr s6_addr16 s6_addr32
    sa_handler sa_sigaction si_addr si_addr_lsb si_arch si_band si_call_addr si_fd si_int si_lower
    si_overrun si_pid si_pkey si_ptr si_status si_stime si_syscall si_timerid si_uid si_upper
    si_utime si_value sigev_notify_attributes sigev_notify_function st_atime st_ctime st_mtime
    ut_addr ut_name ut_time ut_xtime
"""
KNOWN = names.MACROS | frozenset(_POSIX.split())


def hidden(definitions: Iterable[Definition]) -> list[str]:
    """Any name can be a macro, so the header hides from itself all that it did not make up."""
    own: set[str] = set()
    for definition in definitions:
        storage = {bits.storage for bits in definition.bits}
        own |= {f.name for f in definition.fields if not f.is_padding and f.name not in storage}
    return sorted(own - {"defined"})  # That is the one name that no macro can have.


def with_second_names(definition: Definition, is_reserved: Callable[[str], bool]) -> Definition:
    """A member that a known macro hides shares a union with a name that the program can write.

    The members of an anonymous union join the struct's own, so they must not repeat a name.
    """
    named = [field.name for field in definition.fields if not field.is_anonymous]
    scope = Scope(is_reserved, [definition.tag, *named])

    def with_second(field: Field) -> Iterator[Field]:
        yield field
        if field.name in KNOWN:
            note = f"where {field.name} is a macro"
            yield replace(field, name=scope.claim(f"{field.name}_"), note=note)

    fields = []
    for field in definition.fields:
        members = [replace(field, offset=0)]
        if field.is_anonymous and isinstance(field.type, Definition):
            members = [
                replace(each, name=scope.claim(each.name), is_anonymous=False)
                for each in field.type.fields
            ]
        members = [each for member in members for each in with_second(member)]
        if len(members) == 1:
            fields.append(replace(members[0], offset=field.offset))
        else:
            union = Definition("", field.size, members, is_union=True)
            made = Field(union, field.size, offset=field.offset, is_anonymous=True)
            fields.append(replace(made, overhang=field.overhang))
    return replace(definition, fields=fields)
