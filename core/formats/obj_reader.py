"""The faces and lines of a Wavefront OBJ file."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..errors import MotionError
from ..maths.vectors import Array
from .text import excerpt, number, read_text


@dataclass
class ObjPart:
    """An object or a group. Its numbers count the file's vertices from zero."""

    triangles: list[tuple[int, int, int]] = field(default_factory=list)
    edges: list[tuple[int, int]] = field(default_factory=list)


def _corners(words: list[str], vertices: int, line: int) -> list[int]:
    try:
        numbers = [int(word.partition("/")[0]) for word in words]
    except ValueError:
        numbers = [0]
    if not all(0 < abs(own) <= vertices for own in numbers):
        raise MotionError(
            f"Line {line} names a vertex that is not there: '{excerpt(' '.join(words))}'. Export it again."
        )
    return [own - 1 if own > 0 else vertices + own for own in numbers]


def read_obj(path: Path) -> tuple[Array, dict[str, ObjPart]]:
    """The vertices, (vertices, 3), in the file's own axes, and its parts by name."""
    vertices: list[list[float]] = []
    parts = {"": (part := ObjPart())}
    has_objects = False
    for line, text in enumerate(read_text(path).replace("\\\n", " ").split("\n"), 1):
        kind, *words = text.partition("#")[0].split() or [""]
        kind = kind.lower()
        if kind == "v":
            if len(words) < 3:
                raise MotionError(f"Line {line} has a vertex without all of x, y and z. Export the file again.")
            vertices.append([number(word, line) for word in words[:3]])
        elif kind == "f":
            corners = _corners(words, len(vertices), line)
            part.triangles += [(corners[0], *pair) for pair in pairwise(corners[1:])]
        elif kind == "l":
            part.edges += pairwise(_corners(words, len(vertices), line))
        elif kind == "curv":
            raise MotionError(f"Line {line} is a NURBS curve. Export it as a mesh of edges.")
        elif kind == "o" or (kind == "g" and not has_objects):
            has_objects = has_objects or kind == "o"
            part = parts.setdefault(" ".join(words), ObjPart())
    return np.reshape(vertices, (-1, 3)), parts
