"""A route's steps fit together, and its links lead to a call."""

import re
from math import prod

from ..diagnostics import Code, suggest
from ..model import Field, Link, Read, Route
from .fields import other_than_integer
from .findings import Findings


def check(found: Findings) -> None:
    for read in found.built.every(Read):
        _read(found, read)
    for route in found.built.every(Route):
        if route.index and route.index.returns == "ptr":
            found.add(
                Code.BAD_ROUTE, "an index must be an integer", found.node(route.index, "returns")
            )
        if isinstance(route.base, Read) and route.base.returns != "ptr":
            _mask(found, route, _shape(route.base.view or route.base.returns)[-1])
    if found.complete:
        _links(found)


def _shape(type: str) -> list[int]:
    """A vector's lanes and their bits, or an integer's bits."""
    return [int(number) for number in re.findall("[0-9]+", type)]


def _read(found: Findings, read: Read) -> None:
    taken = read.view or read.returns
    shape = _shape(taken)
    if read.view and (read.returns == "ptr" or prod(shape) != prod(_shape(read.returns))):
        message = (
            f"{read.returns} cannot be viewed as {read.view}; it takes integers of equal width"
        )
        found.add(Code.BAD_ROUTE, message, found.node(read, "view"))
    elif len(shape) < 2:
        if read.lane is not None:
            found.add(Code.BAD_ROUTE, f"{taken} has no lanes", found.node(read, "lane"))
    elif read.lane is None or read.lane >= shape[0]:
        message = f"{taken} needs a `lane` from 0 to {shape[0] - 1}"
        found.add(Code.BAD_ROUTE, message, found.node(read, "lane"))


def _mask(found: Findings, route: Route, bits: int) -> None:
    if route.clear_low_bits >= bits:
        message = f"clearing {route.clear_low_bits} bits leaves nothing of an i{bits}"
        found.add(Code.BAD_ROUTE, message, found.node(route, "clear_low_bits"))


def _links(found: Findings) -> None:
    records = found.spec.records
    lanes = {r.name: {n: f for f in r.fields for n in f.lane_names} for r in records}
    whole = {r.name for r in records if len(r.fields) == len(found.node(r, "fields").entries) > 0}
    links: dict[tuple[str, str], Link] = {}
    for record in records:
        for route in record.routes:
            if isinstance(link := route.base, Link):
                links[record.name, route.name] = link
                found.refer(found.node(link, "record"), "record", "records")
                if link.record in whole:
                    _link(found, route, link, lanes[link.record])
    _cycles(found, links)


def _link(found: Findings, route: Route, link: Link, lanes: dict[str, Field]) -> None:
    if not found.built.root.find("records", link.record, "routes", route.name):
        message = f"the record '{link.record}' has no route '{route.name}' to be reached by"
        found.add(Code.UNKNOWN_NAME, message, found.node(link, "record"))
    if link.field not in lanes:
        message = f"'{link.record}' has no field '{link.field}'{suggest(link.field, lanes)}"
        found.add(Code.UNKNOWN_NAME, message, found.node(link, "field"))
    elif what := other_than_integer(lanes[link.field]):
        message = f"'{link.field}' is {what}, and not an address"
        found.add(Code.BAD_ROUTE, message, found.node(link, "field"))
    else:
        _mask(found, route, 8 * lanes[link.field].element_size)


def _cycles(found: Findings, links: dict[tuple[str, str], Link]) -> None:
    while links:
        record, route = next(reversed(links))
        trail: dict[str, Link] = {}
        while (record, route) in links:
            trail[record] = links.pop((record, route))
            record = trail[record].record
        if record in trail:
            names = [*list(trail)[list(trail).index(record) :], record]
            message = f"the route '{route}' makes a cycle: {' -> '.join(names)}"
            found.add(Code.BAD_ROUTE, message, *(found.node(trail[n], "record") for n in names))
