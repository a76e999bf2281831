"""`abidsl generate`"""

import argparse
import difflib
import re
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from ..build import committed, depfile, plan, writer
from ..build.generate import Change, prepare
from ..build.selection import select
from ..emit.backend import DEFAULT_PACKAGE, SECTIONS
from ..runtime import Error
from ..spec.load import load_specs
from ..spec.style import Style, load_style
from ..system import locations
from ..system.files import check_output, write_output
from ._flags import add_json_flag
from ._output import print_json

_IDENTIFIER = re.compile(r"(?!.*__)[A-Za-z][A-Za-z0-9_]*")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="spec files or folders (default: specs)")
    add(
        "-o",
        "--output",
        type=Path,
        default=Path("generated"),
        metavar="DIR",
        help="default: generated",
    )
    add("--check", action="store_true", help="write nothing; show what is stale")
    add("--package", default=DEFAULT_PACKAGE, metavar="NAME", help="the package and namespace")
    add(
        "--target",
        action="append",
        default=[],
        metavar="T",
        help="only this target, from PATH or shipped",
    )
    add("--shipped", action="store_true", help="add all the shipped specs to PATH")
    add(
        "--only",
        action="append",
        choices=(*plan.outputs(), "templates"),
        help=f"only this output (default: {', '.join(plan.Request.outputs)})",
    )
    add(
        "--section",
        action="append",
        default=[],
        choices=SECTIONS,
        help="only this section, as a snippet",
    )
    add("--style", type=Path, metavar="FILE", help="the banner, namespace and patterns for names")
    add("--flat", action="store_true", help="use no subfolders: write `_` for `/` in each path")
    add("--templates", type=Path, metavar="DIR", help="also render the *.j2 files in this folder")
    add("--depfile", metavar="FILE", help="write a Make rule that names every input")
    add("--depfile-target", metavar="NAME", help="that rule's target (default: every output)")
    add(
        "--depfile-format",
        choices=depfile.FORMATS,
        default="make",
        help="the program that reads the rule (default: make)",
    )
    add(
        "--depfile-outputs",
        action="store_true",
        help="let that target depend on the outputs too, so that a deleted one is made again",
    )
    add("--list-outputs", action="store_true", help="write nothing; print each output's path")
    add_json_flag(parser)


def run(options: argparse.Namespace) -> int:
    if "templates" in (options.only or ()) and not options.templates:
        options.usage_error("--only templates needs --templates")
    if options.depfile_outputs and not options.depfile_target:
        options.usage_error("--depfile-outputs needs --depfile-target")
    folder: Path = options.output
    outputs = options.only or plan.Request.outputs
    style = load_style(options.style) if options.style else Style()
    request = plan.Request(
        folder, options.package, outputs, options.section, options.templates, options.flat, style
    )
    if not _IDENTIFIER.fullmatch(options.package):
        options.usage_error(f"'{options.package}' cannot name a package: it is no plain identifier")
    for name, backend, _ in request.jobs():
        if backend.reserves_package(options.package):
            options.usage_error(f"'{options.package}' cannot name a package: {name} reserves it")
    given = _spec_paths(options)
    loaded = load_specs(given) if given else ()
    selected = select(loaded, options.target)

    writes = not (options.list_outputs or options.check)
    with writer.claim(folder) if writes else nullcontext():
        if not options.target and committed.is_plain_run(given, request):
            planned = committed.prepare_committed(given, loaded, request)
        else:
            planned = prepare(given, selected, loaded, request)
        changes = planned.changes() if writes or options.check else []
        paths = [(folder / path).as_posix() for path in sorted(planned.files)]
        rule = None
        if options.depfile and not options.check:
            rule = _rule(options, depfile.inputs(given, [*loaded, *selected], request), paths)
            check_output(options.depfile, rule)
        if writes:
            writer.apply(folder, planned.with_manifest(changes))
    if rule is not None:
        write_output(options.depfile, rule)
    _report(options, paths, changes)
    return 1 if options.check and changes else 0


def _rule(options: argparse.Namespace, inputs: list[str], outputs: list[str]) -> bytes:
    targets = [options.depfile_target] if options.depfile_target else outputs
    prerequisites = [*inputs, *outputs] if options.depfile_outputs else inputs
    return depfile.FORMATS[options.depfile_format](targets, prerequisites)


def _spec_paths(options: argparse.Namespace) -> list[Path]:
    paths = options.paths or (["specs"] if Path("specs").exists() else [])
    if options.shipped:
        paths = [*paths, locations.SPECS]
    if not paths and not options.target:
        raise Error("there is no folder 'specs' here; give a PATH, --target or --shipped")
    return list(map(Path, paths))


def _report(options: argparse.Namespace, paths: list[str], changes: list[Change]) -> None:
    folder: Path = options.output
    changed = [(folder / c.path).as_posix() for c in changes if c.new is not None]
    removed = [(folder / c.path).as_posix() for c in changes if c.new is None]
    total = "1 file" if len(paths) == 1 else f"{len(paths)} files"
    if options.json:
        print_json({"format": 1, "outputs": paths, "changed": changed, "removed": removed})
    elif options.list_outputs:
        print("\n".join(paths))
    elif not options.check:
        print(f"{folder}: {total}, {len(changed)} written, {len(removed)} removed")
    elif not changes:
        print(f"{folder}: {total}, all up to date")
    else:
        for change in changes:
            sys.stdout.writelines(_diff(change, (folder / change.path).as_posix()))
        print(f"abidsl: {len(changes)} files are stale; run without --check", file=sys.stderr)


def _diff(change: Change, name: str) -> Iterable[str]:
    if change.old is None or change.new is None:
        return [f"{'missing' if change.old is None else 'left over'}: {name}\n"]
    old, new = (data.decode(errors="replace").splitlines() for data in (change.old, change.new))
    return (f"{line}\n" for line in difflib.unified_diff(old, new, name, name, lineterm=""))
