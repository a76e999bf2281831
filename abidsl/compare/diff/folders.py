"""Two folders of specs, either of which may be a git revision's."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...runtime import Error
from ...spec.load import load_specs
from ...spec.model import Spec
from ...spec.sources import is_spec_file
from ...system import locations
from .changes import Change, Code, Report
from .specs import compare_specs

_LINK = "120000"  # A symbolic link's mode in git.


def compare_folders(old: str, new: str) -> Report:
    """Specs are paired by name. A change to an abstract one is reported for its children."""
    before, after = ({spec.name: spec for spec in _load(*two)} for two in ((old, new), (new, old)))
    parents = {file for spec in before.values() for file in spec.files[1:]}
    changes: list[Change] = []
    compared = 0
    for name, spec in (after | before).items():
        if spec.abstract and (name not in before or spec.files[0] in parents):
            continue
        if name not in after:
            found = [Change(Code.TARGET_REMOVED, "", "it is gone")]
        elif name not in before:
            found = [Change(Code.TARGET_ADDED, "", "it is new")]
        else:
            found, compared = compare_specs(spec, after[name]).changes, compared + 1
        changes += (replace(change, target=name) for change in found)
    return Report(changes, targets=compared)


def _load(side: str, other: str) -> Sequence[Spec]:
    if not os.path.isdir(side):
        return _at_revision(side, Path(other).resolve())
    # One side must not find its parents in the other.
    apart = Path(other).resolve() if os.path.isdir(other) else None
    searched = [f for f in locations.own_folders() if f.resolve() != apart]
    with locations.searching(searched):
        return load_specs([side])


def _at_revision(word: str, folder: Path) -> Sequence[Spec]:
    """`word` is a revision, or git's REVISION:PATH. Every spec is checked out, for the parents."""
    revision, _, path = word.partition(":")
    try:
        root = Path(_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n"))
        tree = _git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    except Error as error:
        raise Error(f"'{word}' is neither a folder nor a git revision here ({error})") from None
    inner = Path(os.path.relpath(path, root) if path.startswith(("./", "../")) else path)
    inner = inner if path else folder.relative_to(root)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch).resolve() / "tree"
        _check_out(root, tree.strip(), copy)
        if not (copy / inner).is_dir() or not (copy / inner).resolve().is_relative_to(copy):
            raise Error(f"{revision} has no specs in {inner}; if they moved, give {revision}:PATH")
        own = [f.resolve() for f in locations.own_folders()]
        then = (copy / f.relative_to(root) if f.is_relative_to(root) else f for f in own)
        try:
            with locations.searching(filter(Path.is_dir, then)):
                specs = load_specs([copy / inner])
        except Error as error:
            raise Error(str(error).replace(f"{copy}{os.sep}", f"{revision}:")) from None
    for spec in specs:
        for file in spec.files[1:]:
            if file.is_relative_to(root) and file.parent != locations.SPECS:
                raise Error(
                    f"{spec.name} names {file} by an absolute path, so that file cannot be read"
                    f" as it was at {revision}; use a relative path"
                )
    return specs


def _check_out(root: Path, tree: str, copy: Path) -> None:
    """With an index of its own, which leaves the user's as it is."""
    entries = _git(root, "ls-tree", "-r", "-z", tree).split("\0")
    wanted = "".join(f"{e}\0" for e in entries if is_spec_file(e) or e.startswith(_LINK))
    index = copy.with_name("index")
    _git(root, "update-index", "-z", "--index-info", text=wanted, index=index)
    _git(root, "checkout-index", "--all", f"--prefix={copy}/", index=index)


def _git(folder: Path, *words: str, text: str = "", index: Path | None = None) -> str:
    environment = os.environ | ({"GIT_INDEX_FILE": str(index)} if index else {})
    try:
        done = subprocess.run(
            ["git", *words], input=os.fsencode(text), cwd=folder, env=environment,
            capture_output=True, check=False,
        )  # fmt: skip
    except OSError as error:
        raise Error(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise Error("git: " + os.fsdecode(done.stderr).strip().removeprefix("fatal: "))
    return os.fsdecode(done.stdout)
