"""`abidsl diff`"""

import argparse
import os
from typing import Any

from ..compare.diff.changes import Code, Report
from ..compare.diff.folders import compare_folders
from ..compare.diff.listing import report_text
from ..compare.diff.revisions import SPEC_START
from ..compare.diff.specs import compare_specs
from ..runtime.model.errors import Error, did_you_mean
from ..spec.load import load_spec
from ..spec.sources import is_spec_file, known_specs, plain_name
from ..spec.versions import split_version
from ..system.files import STDIN, display_name
from ._flags import CPU_HELP, KERNEL_HELP, MODULE_HELP, add_json_flag
from ._output import print_json, warn

_SIDES = ("old", "new")
_FLAGS = {
    "target": ("T", "a target's name or a spec's path (default: detected)"),
    "cpu": ("C", CPU_HELP),
    "kernel": ("K", KERNEL_HELP),
    "module": ("N", MODULE_HELP),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "old",
        metavar="OLD",
        help="a spec's name or .yaml file, a folder of specs, or any file that `layout` reads",
    )
    parser.add_argument(
        "new",
        metavar="NEW",
        help="another of the same sort; one of two folders can be a git revision",
    )
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        type=_code,
        metavar="CODE",
        help="accept changes with this code, and only count them; repeatable",
    )
    parser.add_argument("--all", action="store_true", help="list each change of a long report")
    add_json_flag(parser)
    group = parser.add_argument_group("for builds")
    for flag, (metavar, summary) in _FLAGS.items():
        type = int if flag == "module" else str
        group.add_argument(f"--{flag}", type=type, metavar=metavar, help=summary)
        for side in _SIDES:
            alone = f"the same, for {side.upper()} alone"
            group.add_argument(f"--{side}-{flag}", type=type, metavar=metavar, help=alone)
    # One debug build for both sides would hide every change in the types.
    for side in _SIDES:
        summary = f"take the source's types for {side.upper()} from this debug build of it"
        group.add_argument(f"--{side}-types", metavar="FILE", help=summary)


def _code(word: str) -> Code:
    codes = {code.word: code for code in Code}
    if plain_name(word) not in codes:
        hint = did_you_mean(word, codes) or f"; the codes are {', '.join(codes)}"
        raise argparse.ArgumentTypeError(f"no change has the code '{word}'{hint}")
    return codes[plain_name(word)]


def run(options: argparse.Namespace) -> int:
    if options.old == options.new == STDIN:
        options.usage_error("only one side can come from stdin")
    are_folders = any(map(_is_folder, (options.old, options.new)))
    old, new = (None, None) if are_folders else (_spec(options.old), _spec(options.new))
    flags = {side: _flags_of(side, options) for side in _SIDES}
    given = [flag for side in _SIDES for flag, value in flags[side].items() if value is not None]
    if given and (are_folders or (old and new)):
        options.usage_error(f"flags such as --{given[0]} are for builds, and these are specs")
    if are_folders:
        targets = [options.old, options.new]
        report = compare_folders(*targets).ignoring(options.ignore)
    elif old and new:
        specs = load_spec(old), load_spec(new)
        report = compare_specs(*specs).ignoring(options.ignore)
        targets = [spec.name for spec in specs]
    elif old or new:
        spec, build = (options.old, options.new) if old else (options.new, options.old)
        raise Error(
            f"{spec} is a spec, but {display_name(build)} is not; give two specs (.yaml) or two"
            " builds. To try a spec on a build, use --old-target or --new-target"
        )
    else:
        from ..compare.diff.builds import compare_builds
        from ._two_builds import open_builds

        modules = open_builds(options, flags)
        report = compare_builds(*modules, options.ignore)
        targets = [module.target for module in modules]

    if options.json:
        print_json(_document(report, targets))
    else:
        print(report_text(report, targets, options.all))
    warn(report.warnings)
    return int(report.breaks)


def _is_folder(word: str) -> bool:
    """A target's name stays one, even beside a folder of that name."""
    return os.path.isdir(word) and plain_name(word) not in known_specs()


def _spec(word: str) -> str | None:
    """What to load it by, or None for a build."""
    known = known_specs()
    name, _ = split_version(word)
    if plain_name(name) in known or is_spec_file(name) or _starts_like_a_spec(word):
        return word
    if word != STDIN and not os.path.exists(word):
        raise Error(f"no target or file is named '{word}'{did_you_mean(word, known)}")
    return None


def _starts_like_a_spec(path: str) -> bool:
    """A kept copy may be named x.yaml.orig. A pipe cannot be looked into and then read again."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return SPEC_START.search(file.read(4096)) is not None


def _flags_of(side: str, options: argparse.Namespace) -> dict[str, Any]:
    flags = {"types": getattr(options, f"{side}_types")}
    for flag in _FLAGS:
        own = getattr(options, f"{side}_{flag}")
        flags[flag] = getattr(options, flag) if own in (None, "") else own
    return flags


def _document(report: Report, targets: list[str]) -> dict[str, object]:
    changes = [
        {
            "code": change.code.word,
            "impact": change.code.impact,
            "kernel": change.kernel,
            "variable": change.variable,
            "target": change.target,
            "place": change.place,
            "message": change.message,
        }
        for change in report.changes
    ]
    sort = "specs" if report.kernels is None else "builds"
    return {
        "format": 1,
        "compared": sort if report.targets is None else "folders",
        "old_target": targets[0],
        "new_target": targets[1],
        "kernels": report.kernels,
        "variables": report.variables,
        "targets": report.targets,
        "breaking": report.breaks,
        "changes": changes,
        "ignored": {code.word: count for code, count in report.ignored.items()},
        "sizes_only": report.sizes_only,
        "warnings": list(report.warnings),
    }
