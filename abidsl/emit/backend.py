"""What a back end provides, and what it is asked for."""

import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..kernels.pipeline import Pipeline
from ..kernels.variable import Variable
from ..runtime import Kernel
from ..spec.model import Spec
from ..spec.style import Style
from .render import Filters
from .tables import Tables

DEFAULT_PACKAGE = "gpuabi"
SECTIONS = ("address_spaces", "images", "implicit_arguments", "pipes", "records", "annotations")

Files = dict[str, Callable[[], str]]
"""By path. A back end's paths are under its own folder. Text is made only when it is asked for."""
Summaries = Mapping[str, Mapping[str, str]]
"""By target."""


@dataclass(frozen=True)
class Job:
    package: str = DEFAULT_PACKAGE
    banner: str = ""
    extras: Collection[str] = ()
    sections: Sequence[str] = ()
    """When there are any, they are generated in place of a target's whole file."""
    extras_banner: str = ""
    style: Style = field(default_factory=Style)
    is_flat: bool = False
    """Whether all files lie in one folder, under their `flat_name`."""

    def for_extras(self) -> "Job":
        return replace(self, banner=self.extras_banner)

    def heading(self, comment: Callable[[str], str]) -> str:
        """The style's banner, line by line, and then the job's."""
        marker = comment("any text").split()[0]
        lines = [comment(line) or f"{marker}\n" for line in self.style.banner.splitlines()]
        return "".join(lines) + comment(self.banner)

    @staticmethod
    def flat_name(path: str) -> str:
        return posixpath.normpath(path).replace("/", "_")

    def context(self, **more: object) -> dict[str, object]:
        """What every template can use."""
        return {"package": self.package, "banner": self.banner, **more}


@dataclass(frozen=True)
class BindOptions:
    banner: str
    table: str | None = None
    """The name for a table of the kernels, in a language that `has_table`."""
    variables: Sequence[Variable] = ()
    pipeline: tuple[str, Pipeline] | None = None
    """With its name. Its stages are then bound together, in place of the kernels."""


@dataclass(frozen=True)
class Bind:
    """What `abidsl bind` writes in a language: code for particular kernels."""

    suffixes: tuple[str, ...]
    write: Callable[[Sequence[Kernel], BindOptions], str]
    has_table: bool = False


@dataclass(frozen=True)
class Overview:
    """One file about all the targets in a folder, including those that earlier runs made."""

    path: str
    summary: Callable[[Spec], dict[str, str]]
    write: Callable[[Summaries], str]


@dataclass(frozen=True, kw_only=True)
class Backend:
    target_files: Callable[[Tables, Job], Files] | None = None
    """None for a language that only `bind` writes."""
    shared_files: Callable[[Job], Files] = lambda job: {}
    """What the targets of a package share. A snippet needs none of it."""
    filters: Filters = field(default_factory=dict)
    """For its own templates, and for users'."""
    reserves_package: Callable[[str], bool] = lambda name: False
    is_default: bool = False
    """Whether a run without `--only` generates it, and its extras."""
    extras: tuple[str, ...] = ()
    """Further names for `--only`. Each adds files to the plain ones."""
    has_sections: bool = False
    can_be_flat: bool = True
    overview: Overview | None = None
    bind: Bind | None = None
