"""A record, with what a launcher does with it."""

from dataclasses import dataclass
from typing import Any

from .model.launch import Launch
from .model.records import RecordLayout
from .packing import record_packing
from .packing.decoding import captured


@dataclass(frozen=True)
class Record(RecordLayout):
    def pack(self, /, launch: Launch | None = None, **values: object) -> bytes:
        """A field that is not given is its constant, comes from the launch, or is zero."""
        return record_packing.pack(self, launch, values)

    def unpack(self, data: object) -> dict[str, Any]:
        """Each field by name, and each bit field as `<field>_<name>`."""
        return record_packing.unpack(self, captured(data))
