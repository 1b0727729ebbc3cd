"""The arrays of a glTF document."""

from typing import Any

import numpy as np

from ... import capacity
from ...errors import MotionError
from ...maths.vectors import Array
from ..assets.asset import damaged
from .container import item

FLOAT = 5126
COMPRESSIONS = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_NUMBERS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", FLOAT: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MEMORY_FOR_A_NUMBER = 200  # bytes


class Accessors:
    def __init__(self, document: Any, buffers: list[bytearray | None]) -> None:
        self.document, self.buffers = document, buffers
        self.added: dict[int, Array] = {}  # the content of those that have no place in a buffer yet
        for view in document.get("bufferViews", []):
            for part in (view, *(view.get("extensions", {}).get(name) for name in COMPRESSIONS)):
                if part is not None:
                    size = item(document, "buffers", part["buffer"])["byteLength"]
                    if not 0 <= part.get("byteOffset", 0) <= size - part["byteLength"] <= size:
                        raise damaged("a part of its data lies beyond the end of its buffer")
        for entry in document.get("accessors", []):
            for part in parts_of(entry):
                item(document, "bufferViews", part["bufferView"])

    def entry(self, index: int) -> Any:
        return item(self.document, "accessors", index)

    def is_compressed(self, index: int) -> bool:
        views = (self.document["bufferViews"][part["bufferView"]] for part in parts_of(self.entry(index)))
        return any(name in view.get("extensions", {}) for view in views for name in COMPRESSIONS)

    def _in_buffer(self, part: Any, number: str, count: int, width: int) -> Array:
        """A view of the buffer itself, which can be written to."""
        view = self.document["bufferViews"][part["bufferView"]]
        size = np.dtype(number).itemsize
        stride = view.get("byteStride") or size * width
        offset = part.get("byteOffset", 0)
        if offset < 0 or stride < size * width or offset + stride * (count - 1) + size * width > view["byteLength"]:
            raise damaged("an array reaches beyond its data")
        buffer = self.buffers[view["buffer"]]
        if buffer is None:
            raise damaged("a buffer is missing")
        return np.ndarray((count, width), number, buffer, view.get("byteOffset", 0) + offset, (stride, size))

    def _pieces(self, index: int) -> list[tuple[slice | Array, Array]]:
        """Where its values are stored: for all rows, and then for those that a sparse one replaces."""
        entry = self.entry(index)
        number, count, width = _NUMBERS[entry["componentType"]], entry["count"], _WIDTHS[entry["type"]]
        pieces: list[tuple[slice | Array, Array]] = []
        if "bufferView" in entry:
            pieces.append((slice(None), self._in_buffer(entry, number, count, width)))
        if sparse := entry.get("sparse"):
            indices = sparse["indices"]
            rows = self._in_buffer(indices, _NUMBERS[indices["componentType"]], sparse["count"], 1)[:, 0]
            pieces.append((rows, self._in_buffer(sparse["values"], number, sparse["count"], width)))
        return pieces

    def stored(self, index: int) -> Array:
        """(count, width), in the file's own type of number."""
        if index in self.added:
            return self.added[index]
        entry = self.entry(index)
        shape = entry["count"], _WIDTHS[entry["type"]]
        pieces = self._pieces(index)
        if shape[0] * shape[1] * _MEMORY_FOR_A_NUMBER > capacity.usable_bytes():
            raise MotionError(f"An array of {shape[0]:,} entries is too large to hold. Export a lighter character.")
        values = np.zeros(shape, _NUMBERS[entry["componentType"]])
        for rows, piece in pieces:
            values[rows] = piece
        return values

    def read(self, index: int) -> Array:
        """(count, width), as the numbers that they stand for."""
        values = self.stored(index)
        if self.entry(index).get("normalized") and values.dtype.kind in "iu":
            return np.maximum(values / np.iinfo(values.dtype).max, -1)
        return values.astype(float)

    def place(self, index: int) -> tuple[int, int]:
        """Its buffer and first byte. Two arrays may have the same."""
        if "bufferView" not in (entry := self.entry(index)):
            return -1, index
        view = self.document["bufferViews"][entry["bufferView"]]
        return view["buffer"], view.get("byteOffset", 0) + entry.get("byteOffset", 0)

    def can_overwrite(self, index: int) -> bool:
        return self.entry(index)["componentType"] == FLOAT and not self.is_compressed(index)

    def overwrite(self, index: int, values: Array) -> None:
        """Rows that a sparse array leaves out stay zero."""
        for rows, piece in self._pieces(index):
            piece[:] = values[rows]
        if "min" in (entry := self.entry(index)):
            entry.update(_bounds(self.stored(index)))

    def add(self, values: Array, with_bounds: bool = False, number: int = FLOAT) -> int:
        """From (count, width)."""
        values = values.astype(_NUMBERS[number])
        kind = next(name for name, width in _WIDTHS.items() if width == values.shape[1])
        entries = self.document.setdefault("accessors", [])
        entries.append({"componentType": number, "count": len(values), "type": kind})
        if with_bounds:
            entries[-1].update(_bounds(values))
        self.added[len(entries) - 1] = values
        return len(entries) - 1


def _bounds(values: Array) -> dict[str, list[float]]:
    return {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}


def parts_of(accessor: Any) -> list[Any]:
    """Those that name a buffer view."""
    sparse = accessor.get("sparse", {})
    return [part for part in (accessor, sparse.get("indices", {}), sparse.get("values", {})) if "bufferView" in part]
