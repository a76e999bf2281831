"""A target's image types."""

from collections.abc import Mapping
from dataclasses import dataclass

from .signature import Access


@dataclass(frozen=True, slots=True)
class Image:
    name: str
    dimensions: int
    access: tuple[Access, ...]


def find_image(images: Mapping[str, Image], type_name: str, access: str | None) -> Image | None:
    image = images.get(type_name)
    return image if image and (access is None or access in image.access) else None
