"""The buffers and textures that a glTF file keeps in other files."""

import filecmp
import json
import os
import struct
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from .side_files import claim, numbered

KINDS = (".gltf", ".glb", ".vrm", ".vrma")
_BINARY_HEADER = struct.Struct("<4s8xI4x")  # the magic word, and the length of the JSON that follows


def _document(path: Path) -> Any:
    with path.open("rb") as file:
        opening = file.read(_BINARY_HEADER.size)
        if opening.startswith(b"glTF"):
            return json.loads(file.read(_BINARY_HEADER.unpack(opening)[1]))
        return json.loads(opening + file.read())


def outside(document: Any, section: str) -> list[dict[str, Any]]:
    """The entries of "buffers" or "images" that name a file."""
    return [entry for entry in document.get(section, []) if not entry.get("uri", "data:").startswith("data:")]


def side_files(path: Path, sections: tuple[str, ...] = ("buffers", "images")) -> list[Path]:
    """None for a file that is missing or damaged: whoever imports it says so."""
    if not os.path.isfile(path):
        return []
    try:
        document = _document(path)
        uris = [entry["uri"] for section in sections for entry in outside(document, section)]
    except (OSError, ValueError, TypeError, AttributeError, RecursionError, struct.error):
        return []
    names = [unquote(uri).replace("\\", "/") for uri in uris]
    return [path.parent / name for name in names if "\0" not in name]


def own_buffers(path: Path) -> list[Path]:
    """The buffers beside this file that no other there uses. They are replaced along with it."""
    buffers = [buffer for buffer in side_files(path, ("buffers",)) if buffer.parent == path.parent]
    if not buffers:
        return []
    others = [other for other in path.parent.glob("*.[gG][lL][tT][fF]") if other.name != path.name]
    shared = {buffer for other in others for buffer in side_files(other, ("buffers",))}
    return [buffer for buffer in buffers if buffer not in shared]


def make_way(scratch: Path, target: Path, sections: tuple[str, ...] = ("buffers", "images")) -> None:
    """Rename the side files of a .gltf that is about to become `target`, so that they replace nobody else's.

    One whose twin is there already is dropped, and the twin is used.
    """
    document = _document(scratch)
    entries = [entry for section in sections for entry in outside(document, section)]
    written = dict.fromkeys(scratch.with_name(unquote(entry["uri"])) for entry in entries)
    replaceable = own_buffers(target)
    claimed: list[Path] = []

    def settle(side: Path) -> str:
        for name in (path.name for path in numbered(side)):
            place = target.with_name(name)
            if name != side.name and scratch.with_name(name).exists():
                continue
            if place.is_file() and filecmp.cmp(side, place, shallow=False):
                side.unlink()
                break
            is_free = claim(place)
            if is_free:
                claimed.append(place)
            if is_free or place in replaceable:
                side.rename(scratch.with_name(name))
                break
        return name

    try:
        new_names = {side.name: settle(side) for side in written}
        for entry in entries:
            entry["uri"] = quote(new_names[unquote(entry["uri"])])
        if any(old != new for old, new in new_names.items()):
            scratch.write_text(json.dumps(document, indent="\t") + "\n", encoding="utf-8")
    except BaseException:
        for place in claimed:
            place.unlink(missing_ok=True)
        raise
