"""A glTF document and its buffers, out of a .gltf or a binary file and into one."""

import json
import struct
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from ...errors import MotionError
from ..assets.asset import damaged, reading
from ..disk import gltf_sides, side_files
from ..disk.writing import replacing
from ..text import read_bytes

_HEADER = struct.Struct("<4sII")  # the magic word, the version and the file's length
_CHUNK = struct.Struct("<I4s")
_JSON, _BINARY = b"JSON", b"BIN\0"
_EMBEDDED = "data:application/octet-stream;base64,"


def item(document: Any, section: str, index: Any) -> Any:
    """An entry of one of the document's lists."""
    entries = document.get(section, [])
    if type(index) is not int or not 0 <= index < len(entries):
        raise damaged(f"it refers to entry {str(index)[:20]} of its {len(entries)} {section}")
    return entries[index]


def _chunks(data: bytes) -> dict[bytes, bytes]:
    _, version, size = _HEADER.unpack_from(data)
    if version != 2:
        raise MotionError(f"This is glTF {version}, and only glTF 2 can be read. Export it again as glTF 2.0.")
    if size > len(data):
        raise MotionError(f"The file is cut off after {len(data):,} of its {size:,} bytes. Copy it again.")
    chunks: dict[bytes, bytes] = {}
    place = _HEADER.size
    while place + _CHUNK.size <= size and _BINARY not in chunks:
        length, kind = _CHUNK.unpack_from(data, place)
        place += _CHUNK.size + length
        chunks.setdefault(kind, data[place - length : place])
    return chunks


def _buffer(entry: Any, folder: Path, binary: bytes | None) -> bytes | None:
    """None for the empty stand-in of compressed data."""
    uri = entry.get("uri")
    if uri is None:
        return binary
    if uri.startswith("data:"):
        return b64decode(uri.partition(",")[2])
    path = side_files.inside(folder, unquote(uri))
    if path is None:
        raise MotionError(f"Its buffer '{uri[:80]}' lies outside its folder. Put it beside the file, or export a .glb.")
    if not path.is_file():
        raise MotionError(f"Its buffer '{uri[:80]}' is missing. Put it beside the file, or export a .glb.")
    return read_bytes(path)


def read(path: Path) -> tuple[Any, list[bytearray | None]]:
    data = read_bytes(path)
    with reading("glTF document"):
        chunks = _chunks(data) if data.startswith(b"glTF") else {_JSON: data}
        document = json.loads(chunks[_JSON].rstrip(b"\0") if _BINARY in chunks else chunks[_JSON])
        version = str(document["asset"]["version"])
        if not version.startswith("2"):
            raise MotionError(f"This is glTF {version[:9]}, and only glTF 2 can be read. Export it again as glTF 2.0.")
        buffers: list[bytearray | None] = []
        for number, entry in enumerate(document.get("buffers", [])):
            content = _buffer(entry, path.parent, chunks.get(_BINARY) if number == 0 else None)
            if content is None and "extensions" not in entry:
                raise damaged("a buffer is missing")
            if content is not None and len(content) < entry["byteLength"]:
                raise damaged("a buffer is shorter than it says")
            buffers.append(None if content is None else bytearray(content))
    return document, buffers


def _padded(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % 4)


def write(path: Path, document: Any, data: bytes, embedded: bool, source_folder: Path) -> None:
    """`data` is the first buffer. A .gltf holds it itself if it is to be `embedded`."""
    is_text = path.suffix.lower() == ".gltf"
    with replacing(path) as scratch:
        if is_text and data:
            beside = scratch.with_name(side_files.as_text(path.stem) + ".bin")
            document["buffers"][0]["uri"] = _EMBEDDED + b64encode(data).decode() if embedded else quote(beside.name)
            if not embedded:
                beside.write_bytes(data)
        for image in gltf_sides.outside(document, "images"):
            name = unquote(image["uri"])
            if (brought := side_files.bring(source_folder, name, path.parent)) != name:
                image["uri"] = quote(brought)
        if is_text:
            scratch.write_text(json.dumps(document, indent="\t") + "\n", encoding="utf-8")
            gltf_sides.make_way(scratch, path, ("buffers",))
            return
        chunks = [(_JSON, _padded(json.dumps(document, separators=(",", ":")).encode(), b" "))]
        chunks += [(_BINARY, _padded(data, b"\0"))] if data else []
        body = b"".join(_CHUNK.pack(len(content), kind) + content for kind, content in chunks)
        scratch.write_bytes(_HEADER.pack(b"glTF", 2, _HEADER.size + len(body)) + body)
