"""The elements of a binary FBX file. A value keeps its bytes until it is set."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ... import capacity
from ...errors import MotionError
from ..assets.asset import damaged, reading
from ..text import read_bytes

_MAGIC = b"Kaydara FBX Binary  \0"
_HEADER = struct.Struct("<21s2sI")  # the magic words, a fixed byte, the byte order and the version
_FIRST_READABLE, _FIRST_WIDE = 7000, 7500  # versions. From the second on, offsets have 64 bits
_NUMBERS = {"Y": "<h", "C": "<b", "B": "<b", "Z": "<b", "I": "<i", "L": "<q", "F": "<f", "D": "<d"}
_ARRAYS = {"b": "<i1", "c": "<u1", "i": "<i4", "l": "<i8", "f": "<f4", "d": "<f8"}
_ARRAY_HEADER = struct.Struct("<III")  # the count, whether it is deflated, and the bytes that follow
_SIZE = struct.Struct("<I")
_DEEPEST = 32  # elements inside each other. Real files have six
_MEMORY_FOR_A_NUMBER = 100  # bytes
_FOOTER_ID, _FOOTER_END = 16, 144  # bytes before and after the footer's padding


def _encoded(code: str, value: Any) -> bytes:
    if code in _NUMBERS:
        return code.encode() + struct.pack(_NUMBERS[code], value)
    if code in _ARRAYS:
        array = np.asarray(value, _ARRAYS[code]).ravel()
        deflates = array.nbytes > 128
        content = zlib.compress(array.tobytes(), 1) if deflates else array.tobytes()
        return code.encode() + _ARRAY_HEADER.pack(len(array), deflates, len(content)) + content
    content = str(value).encode("utf-8", "surrogateescape")
    return code.encode() + _SIZE.pack(len(content)) + content


def _decoded(raw: bytes) -> Any:
    code = chr(raw[0])
    if code in _NUMBERS:
        return struct.unpack_from(_NUMBERS[code], raw, 1)[0]
    if code not in _ARRAYS:
        content = raw[1 + _SIZE.size :]
        return content.decode("utf-8", "surrogateescape") if code == "S" else content
    count, is_deflated, _ = _ARRAY_HEADER.unpack_from(raw, 1)
    if count * _MEMORY_FOR_A_NUMBER > capacity.usable_bytes():
        raise MotionError(f"An array of {count:,} entries is too large to hold. Export a lighter character.")
    content = raw[1 + _ARRAY_HEADER.size :]
    if is_deflated and count:
        content = zlib.decompressobj().decompress(content, count * np.dtype(_ARRAYS[code]).itemsize)
    return np.frombuffer(content, _ARRAYS[code], count)


@dataclass(eq=False, slots=True)
class Element:
    """`element[i]` is its value number i."""

    name: str
    raw: list[bytes] = field(default_factory=list)  # each value, with the letter of its type
    children: list["Element"] = field(default_factory=list)
    is_block: bool = False  # it ends with an empty record even without children

    @staticmethod
    def of(name: str, codes: str = "", *values: Any) -> "Element":
        """`codes` has the type's letter for each value."""
        return Element(name, [_encoded(code, value) for code, value in zip(codes, values, strict=True)])

    def __getitem__(self, place: int) -> Any:
        return _decoded(self.raw[place])

    def __setitem__(self, place: int, value: Any) -> None:
        self.raw[place] = _encoded(chr(self.raw[place][0]), value)

    def values(self) -> list[Any]:
        return [_decoded(raw) for raw in self.raw]

    def all(self, name: str) -> Iterator["Element"]:
        return (child for child in self.children if child.name == name)

    def find(self, name: str) -> "Element | None":
        return next(self.all(name), None)

    def child(self, name: str) -> "Element":
        """Made if it is missing."""
        if (found := self.find(name)) is None:
            self.children.append(found := Element(name, is_block=True))
        return found

    def get(self, name: str, default: Any = None) -> Any:
        """The first value of a child."""
        found = self.find(name)
        return found[0] if found is not None and found.raw else default

    def put(self, name: str, codes: str, *values: Any) -> None:
        """Give a child these values."""
        new = Element.of(name, codes, *values)
        if (old := self.find(name)) is None:
            self.children.append(new)
        else:
            old.raw = new.raw


def _record(version: int) -> struct.Struct:
    """Where an element ends, its count of values, their bytes, and the length of its name."""
    return struct.Struct("<QQQB" if version >= _FIRST_WIDE else "<IIIB")


def _split_values(data: bytes, place: int, count: int, end: int) -> list[bytes]:
    values = []
    for _ in range(count):
        code = chr(data[place])
        if code in _NUMBERS:
            size = struct.calcsize(_NUMBERS[code])
        elif code in _ARRAYS:
            size = _ARRAY_HEADER.size + _ARRAY_HEADER.unpack_from(data, place + 1)[2]
        else:
            size = _SIZE.size + _SIZE.unpack_from(data, place + 1)[0]
        if place + 1 + size > end or code not in (*_NUMBERS, *_ARRAYS, "S", "R"):
            raise damaged("one of its values cannot be read")
        values.append(data[place : place + 1 + size])
        place += 1 + size
    return values


def _read_children(parent: Element, data: bytes, place: int, limit: int, record: struct.Struct, depth: int) -> int:
    """Returns where they end."""
    while place < limit:
        end, count, size, name_size = record.unpack_from(data, place)
        place += record.size
        if end == 0:
            parent.is_block = True
            break
        if end > len(data):
            raise MotionError(f"The file is cut off after {len(data):,} bytes. Copy it again.")
        values = place + name_size
        if not values + size <= end <= limit or depth > _DEEPEST:
            raise damaged("its parts do not fit into each other")
        element = Element(data[place:values].decode("latin-1"), _split_values(data, values, count, values + size))
        _read_children(element, data, values + size, end, record, depth + 1)
        parent.children.append(element)
        place = end
    return place


def _write_children(parent: Element, data: bytearray, record: struct.Struct) -> None:
    for element in parent.children:
        start = len(data)
        values = b"".join(element.raw)
        data += bytes(record.size) + element.name.encode("latin-1") + values
        _write_children(element, data, record)
        record.pack_into(data, start, len(data), len(element.raw), len(values), len(element.name))
    if parent.children or parent.is_block:
        data += bytes(record.size)


def is_readable(path: Path) -> bool:
    """Not if it is text, or older than FBX 7."""
    with path.open("rb") as file:
        opening = file.read(_HEADER.size)
    return opening.startswith(_MAGIC) and int.from_bytes(opening[-_SIZE.size :], "little") >= _FIRST_READABLE


class Tree:
    def __init__(self, path: Path) -> None:
        data = read_bytes(path)
        if data[len(_MAGIC) + 1 : len(_MAGIC) + 2] == b"\1":
            raise MotionError("This FBX is big-endian, as old consoles' tools wrote it. Export it again on a PC.")
        self.root = Element("")
        with reading("FBX structure"):
            self.header = data[: _HEADER.size]
            self.version: int = _HEADER.unpack(self.header)[2]
            end = _read_children(self.root, data, _HEADER.size, len(data), _record(self.version), 0)
        if not self.root.is_block:
            raise MotionError(f"The file is cut off after {len(data):,} bytes. Copy it again.")
        self.footer = data[end:]

    def to_bytes(self) -> bytes:
        data = bytearray(self.header)
        _write_children(self.root, data, _record(self.version))
        if len(self.footer) <= _FOOTER_ID + _FOOTER_END:
            return bytes(data + self.footer)
        # Autodesk's reader wants the file to end on a multiple of 16 bytes.
        data += self.footer[:_FOOTER_ID]
        return bytes(data + bytes(16 - len(data) % 16) + self.footer[-_FOOTER_END:])
