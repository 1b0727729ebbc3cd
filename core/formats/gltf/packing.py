"""Laying a document's data out again, without what is no longer used.

Extensions that we do not know may refer to any array by its number. So only those of animations and skins are
renumbered, and a gap that they leave is filled with an empty entry.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

from .accessors import COMPRESSIONS, FLOAT, Accessors, parts_of

Reference = tuple[Any, str]  # an entry, and its key that holds an accessor's number


def movable(document: Any) -> Iterator[Reference]:
    for animation in document.get("animations", []):
        yield from ((sampler, key) for sampler in animation["samplers"] for key in ("input", "output"))
    yield from ((skin, "inverseBindMatrices") for skin in document.get("skins", []) if "inverseBindMatrices" in skin)


def of_meshes(document: Any) -> Iterator[int]:
    for primitive in (primitive for mesh in document.get("meshes", []) for primitive in mesh["primitives"]):
        for attributes in (primitive["attributes"], *primitive.get("targets", [])):
            yield from attributes.values()
        if "indices" in primitive:
            yield primitive["indices"]


def _refill(entries: list[Any], free: set[int], newcomers: list[Any], filler: Any) -> list[int]:
    """Put the newcomers in the lowest free places, and return those."""
    open_places = (place for place in count() if place in free or place >= len(entries))
    places = [next(open_places) for _ in newcomers]
    size = 1 + max([*places, *(set(range(len(entries))) - free)], default=-1)
    entries[:] = [
        entries[place] if place < len(entries) and place not in free else dict(filler) for place in range(size)
    ]
    for place, newcomer in zip(places, newcomers, strict=True):
        entries[place] = newcomer
    return places


def _append(data: bytearray, content: bytes | bytearray) -> int:
    data += bytes(-len(data) % 4)
    data += content
    return len(data) - len(content)


def packed(arrays: Accessors, free: set[int], free_views: set[int]) -> bytes:
    """The one buffer that the document now describes. `free` are the accessors that only `movable` may still use."""
    document = arrays.document
    accessors, views = document.setdefault("accessors", []), document.setdefault("bufferViews", [])
    free = (free | set(arrays.added)) - set(of_meshes(document))
    free -= {index for index in free if arrays.is_compressed(index)} & {entry[key] for entry, key in movable(document)}
    references = [(entry, key) for entry, key in movable(document) if entry[key] in free]
    moving = list(dict.fromkeys(entry[key] for entry, key in references))

    def views_of(indices: set[int]) -> set[int]:
        return {part["bufferView"] for index in indices for part in parts_of(accessors[index])}

    free_views = (free_views | views_of(free)) - views_of(set(range(len(accessors))) - free)
    data = bytearray()
    stand_ins = [number for number, buffer in enumerate(arrays.buffers) if buffer is None]
    contents = [arrays.stored(index).tobytes() for index in moving]
    for view in (view for number, view in enumerate(views) if number not in free_views):
        for part in (view, *filter(None, map(view.get("extensions", {}).get, COMPRESSIONS))):
            if (buffer := arrays.buffers[part["buffer"]]) is None:
                part["buffer"] = 1 + stand_ins.index(part["buffer"])
            else:
                start = part.get("byteOffset", 0)
                part.update(buffer=0, byteOffset=_append(data, buffer[start : start + part["byteLength"]]))

    # The format wants no view to serve both a skin and an animation.
    blocks = {accessors[index]["type"] == "MAT4": bytearray() for index in moving}
    newcomers = [
        accessors[index] | {"byteOffset": _append(blocks[accessors[index]["type"] == "MAT4"], own)}
        for index, own in zip(moving, contents, strict=True)
    ]
    new_views = [{"buffer": 0, "byteOffset": _append(data, own), "byteLength": len(own)} for own in blocks.values()]
    view_of = dict(zip(blocks, _refill(views, free_views, new_views, {"buffer": 0, "byteLength": 1}), strict=True))
    for newcomer in newcomers:
        newcomer["bufferView"] = view_of[newcomer["type"] == "MAT4"]
        newcomer.pop("sparse", None)
    places = _refill(accessors, free, newcomers, {"componentType": FLOAT, "count": 1, "type": "SCALAR"})
    place_of = dict(zip(moving, places, strict=True))
    for entry, key in references:
        entry[key] = place_of[entry[key]]

    old = document.get("buffers", [])
    first: Any = next((entry for number, entry in enumerate(old) if number not in stand_ins), {})
    first.pop("uri", None)
    document["buffers"] = [first | {"byteLength": len(data)}, *(old[number] for number in stand_ins)] if data else []
    for section in ("accessors", "bufferViews", "buffers", "animations"):  # the format allows no empty list
        if not document.get(section, True):
            del document[section]
    return bytes(data)
