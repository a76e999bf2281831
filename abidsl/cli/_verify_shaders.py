"""What `verify` prints for shaders: the rule of each block, and where stages disagree."""

import argparse
from collections.abc import Iterator, Sequence

from ..compare.blocks.departures import Finding, findings
from ..display.columns import align, printable
from ..kernels.module import Module
from ..kernels.pipeline import Pipeline, run_together
from ..loading import compiled
from ..runtime import Error
from ..system.files import display_name
from ..targets import catalog
from ._output import print_json, report_errors, warn
from ._shaders import chosen_shaders, file_warnings, read_shaders, stages_of


def verify_shaders(data: bytes, files: Sequence[str], options: argparse.Namespace) -> int:
    """`data` is that of the first file."""
    name = display_name(files[0])
    named = catalog.target(options.target) if options.target else None
    modules = {name: compiled.read(data, name, None, named)}
    target = named or catalog.target(modules[name].target)
    if not target.block_layouts:
        raise Error(f"{name}: it holds no offsets to verify, since its consumer chooses them")
    modules |= read_shaders(files[1:], options)
    modules = chosen_shaders(modules, options, [options.kernel] if options.kernel else None)

    stages = stages_of(modules)
    pipeline = None
    if len(stages) > 1 and (len(modules) > 1 or run_together(stages.values())):
        pipeline = Pipeline(stages)
    found = findings(stages.values(), target, are_stages=pipeline is not None)
    disagreements = pipeline.disagreements if pipeline else []
    warnings = file_warnings(modules) + (pipeline.warnings if pipeline else [])
    errors = [line for file in modules for line in _errors(file, modules[file], len(modules) > 1)]
    if not found and not pipeline:
        errors.append("nothing was compared, since no kernel has a block")
    passed = not errors and not disagreements and all(finding.follows for finding in found)

    if options.json:
        document = {"format": 1, "target": target.name, "passed": passed}
        document["blocks"] = [_block_document(finding) for finding in found]
        if pipeline:
            document["stages"] = list(stages)
            document["disagreements"] = [each._asdict() for each in disagreements]
        print_json(document | {"warnings": warnings, "errors": errors})
    else:
        if found:
            print(align([("block", "follows"), *_rows(found)]))
        for disagreement in disagreements:
            print(printable(str(disagreement)))
        if pipeline:
            print(f"stages: {len(stages)}, disagreements: {len(disagreements)}")
    warn(warnings)
    report_errors(errors)
    return 0 if passed else 1


def _errors(file: str, module: Module, names_file: bool) -> Iterator[str]:
    place = f"{file}: " if names_file else ""
    for name, reason in module.errors.items():
        yield f"{place}kernel '{name}': {reason}"
    if names_file and not module.names:
        yield f"{place}it has no kernels"


def _block_document(finding: Finding) -> dict[str, object]:
    departs = {rule: departure._asdict() for rule, departure in finding.departures.items()}
    return {"name": finding.block, "follows": finding.follows, "departs": departs}


def _rows(found: Sequence[Finding]) -> Iterator[tuple[str, str]]:
    """Stages that declare different parts of one block give it one row, if it reads the same."""
    listed = set()
    for block, follows, departed in found:
        if follows and (block, follows) in listed:
            continue
        listed.add((block, follows))
        yield block, ", ".join(follows) or "no rule"
        if not follows:
            yield from (("", f"  {each.sentence(rule)}") for rule, each in departed.items())
