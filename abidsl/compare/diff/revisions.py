"""A folder's specs as they were at a git revision. Git is only asked to read its objects."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path, PurePosixPath

from ...runtime import Error
from ...spec.diagnostics import Report
from ...spec.load import load_specs
from ...spec.model import Spec
from ...spec.sources import is_spec_file, spec_files_under
from ...system import locations

_LINK, _SUBMODULE = "120000", "160000"  # Their modes in a tree.
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
"""A hook has these set, and they would lead git back out of a submodule."""
SPEC_START = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?abidsl:\s")


@dataclass
class _Tree:
    """What bears on specs, by its path from the top of the working tree."""

    root: Path
    files: dict[Path, bytes] = field(default_factory=dict)
    links: dict[Path, Path] = field(default_factory=dict)
    """Each with the absolute path that it leads to."""
    unread: list[Path] = field(default_factory=list)
    """Submodules whose commit is not at hand."""


def specs_at(word: str, folder: Path) -> Sequence[Spec]:
    """`word` is a revision, or git's REVISION:PATH. Every spec is copied, for the parents."""
    revision, _, path = word.partition(":")
    try:
        root, name = _repository(revision, folder)
    except Error as error:
        raise Error(f"'{word}' is neither a folder nor a git revision here ({error})") from None
    if not path:
        inner = _within(root, folder) or Path()
    elif path.startswith(("./", "../")):
        inner = Path(os.path.relpath(path, root))
    else:
        inner = Path(path)
    tree = _Tree(root)
    _read(tree, Path(), name)
    for submodule in tree.unread:
        if submodule.is_relative_to(inner) or inner.is_relative_to(submodule):
            raise Error(
                f"the submodule {submodule} cannot be read as it was at {revision};"
                " check it out, with its history"
            )
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch).resolve()
        _write(tree, copy)
        if not (copy / inner).is_dir() or not spec_files_under(copy / inner, Report()):
            if not path and not _may_have_moved(tree, folder):
                return []
            raise Error(f"{revision} has no specs in {inner}; if they moved, give {revision}:PATH")
        specs = _load(root, copy, inner, revision)
    for spec in specs:
        _check_versioned(spec, tree, copy, revision)
    return specs


def _repository(revision: str, folder: Path) -> tuple[Path, str]:
    """The working tree whose revision is meant, and that revision's tree.

    If the folder lies in a submodule of the repository that we are in, the revision is still ours.
    """
    with suppress(Error):
        root = _top(Path.cwd())
        inner = _within(root, folder)
        if inner is not None and _is_tracked(root, inner):
            return root, _tree_name(root, revision)
    root = _top(folder)
    return root, _tree_name(root, revision)


def _top(folder: Path) -> Path:
    return Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel")).removesuffix("\n"))


def _tree_name(root: Path, revision: str) -> str:
    said = _git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    return said.decode().strip()


def _within(root: Path, path: Path) -> Path | None:
    """Links inside the working tree are not followed, since they may have led elsewhere then."""
    whole = Path(os.path.abspath(path))
    for above in (*reversed(whole.parents), whole):
        real = Path(os.path.realpath(above))
        if real.is_relative_to(root):
            return real.relative_to(root) / whole.relative_to(above)
    return None


def _is_tracked(root: Path, inner: Path) -> bool:
    """Whether the repository holds the folder, or the link or submodule that it lies behind."""
    names = _git(root, "ls-files", "-z").split(b"\0")
    paths = (Path(os.fsdecode(name)) for name in names if name)
    return any(path.is_relative_to(inner) or inner.is_relative_to(path) for path in paths)


def _read(tree: _Tree, prefix: Path, name: str) -> None:
    repository = tree.root / prefix
    blobs = []
    for entry in _git(repository, "ls-tree", "-r", "-z", name).split(b"\0")[:-1]:
        about, _, place = os.fsdecode(entry).partition("\t")
        mode, _, key = about.split()
        if place.startswith("/") or ".." in PurePosixPath(place).parts:
            raise Error(f"git lists {place!r}, which lies outside the repository")
        if mode == _SUBMODULE:
            _read_submodule(tree, prefix / place, key)
        elif mode == _LINK or is_spec_file(place):
            blobs.append((prefix / place, mode, key))
    contents = _contents(repository, [key for _, _, key in blobs])
    for (path, mode, _), data in zip(blobs, contents, strict=True):
        if mode == _LINK:
            tree.links[path] = Path(os.path.normpath(tree.root / path.parent / os.fsdecode(data)))
        else:
            tree.files[path] = data


def _read_submodule(tree: _Tree, path: Path, commit: str) -> None:
    try:
        # In a folder that is not checked out, git would answer for the repository above it.
        if not (tree.root / path / ".git").exists():
            raise Error("it is not checked out")
        _read(tree, path, commit)
    except Error:
        tree.unread.append(path)


def _contents(repository: Path, keys: Sequence[str]) -> Iterator[bytes]:
    asked = "".join(f"{key}\n" for key in keys).encode()
    said = BytesIO(_git(repository, "cat-file", "--batch", given=asked))
    for key in keys:
        size = said.readline().split()[-1]
        if not size.isdigit():
            raise Error(f"git lacks the object {key}")
        yield said.read(int(size) + 1)[:-1]


def _write(tree: _Tree, copy: Path) -> None:
    """Links come last, so that nothing is written through one."""
    for path in (*tree.files, *tree.links):
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
    for path, data in tree.files.items():
        (copy / path).write_bytes(data)
    for path, target in tree.links.items():
        # Few Windows users may make links, and git then checks each out as a plain file.
        if os.name == "nt" and not (tree.root / path).is_symlink():
            continue
        inner = _within(tree.root, target)
        (copy / path).symlink_to(target if inner is None else copy / inner)


def _may_have_moved(tree: _Tree, folder: Path) -> bool:
    """Whether the revision has a spec that has left its place, or has a namesake in the folder."""
    names = {file.name for file in spec_files_under(folder, Report())}
    return any(
        path.name in names or not (tree.root / path).exists()
        for path, data in tree.files.items()
        if SPEC_START.search(data)
    )


def _load(root: Path, copy: Path, inner: Path, revision: str) -> Sequence[Spec]:
    then = []
    for folder in locations.own_folders():
        tracked = _within(root, folder)
        then.append(folder if tracked is None else copy / tracked)
    try:
        with locations.searching(filter(Path.is_dir, then)):
            return load_specs([copy / inner])
    except Error as error:
        raise Error(str(error).replace(f"{copy}{os.sep}", f"{revision}:")) from None


def _check_versioned(spec: Spec, tree: _Tree, copy: Path, revision: str) -> None:
    """A file that was read as it is today would hide its own changes."""
    for file in spec.files:
        if file.is_relative_to(copy) or file.parent in (locations.SPECS, locations.LAYERS):
            continue
        if file.is_relative_to(tree.root):
            raise Error(
                f"{spec.name} names {file} by an absolute path, so that file cannot be read"
                f" as it was at {revision}; use a relative path"
            )
        for link, target in tree.links.items():
            if file.is_relative_to(os.path.realpath(target)):
                raise Error(
                    f"{link} links to {target}, outside the repository, so {spec.name} cannot be"
                    f" read as it was at {revision}"
                )


def _git(folder: Path, *words: str, given: bytes = b"") -> bytes:
    environment = dict(os.environ)
    if folder != Path.cwd():
        environment = {k: v for k, v in environment.items() if k not in _OF_ONE_REPOSITORY}
    try:
        done = subprocess.run(
            ["git", *words], input=given, cwd=folder, env=environment, capture_output=True
        )
    except OSError as error:
        raise Error(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise Error("git: " + os.fsdecode(done.stderr).strip().removeprefix("fatal: "))
    return done.stdout
