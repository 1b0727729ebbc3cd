"""Closed tubes, as meshes. Rings are (count, around, 3), and the first and last of them are single points."""

import numpy as np

from ..maths.vectors import Array, X, cross, perpendicular, reject, unit

Faces = list[tuple[int, ...]]

_AROUND = 20  # vertices in a ring
ANGLES = np.linspace(0, 2 * np.pi, _AROUND, endpoint=False)[:, None]
_NEARLY_PARALLEL = 0.9  # cosine


def mesh(rings: Array) -> tuple[Array, Faces]:
    """Vertices, (vertices, 3), and faces."""
    count = len(rings) - 2
    start_pole = count * _AROUND
    end_pole = start_pole + 1

    def vertex(ring: int, index: int) -> int:
        return ring * _AROUND + index % _AROUND

    faces: Faces = []
    for ring in range(count - 1):
        for i in range(_AROUND):
            faces.append((vertex(ring, i), vertex(ring, i + 1), vertex(ring + 1, i + 1), vertex(ring + 1, i)))
    faces += [(vertex(0, i + 1), vertex(0, i), start_pole) for i in range(_AROUND)]
    faces += [(vertex(count - 1, i), vertex(count - 1, i + 1), end_pole) for i in range(_AROUND)]
    return np.concatenate([rings[1:-1].reshape(-1, 3), rings[[0, -1], 0]]), faces


def rounded(values: Array) -> Array:
    """Cut the corners of an outline, (points, axes), twice (Chaikin), keeping its ends."""
    for _ in range(2):
        cuts = np.stack([0.75 * values[:-1] + 0.25 * values[1:], 0.25 * values[:-1] + 0.75 * values[1:]], axis=1)
        values = np.concatenate([values[:1], cuts.reshape(-1, values.shape[1])[1:-1], values[-1:]])
    return values


def revolved(span: tuple[Array, Array], outline: Array, radius: float, deep: float = 1, wide: Array = X) -> Array:
    """The rings of an outline, (count, 2), turned between two points. `deep` flattens them across `wide`, (3,)."""
    start, end = span
    along = unit(end - start)
    side = unit(reject(wide, along)) if abs(wide @ along) < _NEARLY_PARALLEL else perpendicular(along)
    circle = radius * (np.cos(ANGLES) * side + deep * np.sin(ANGLES) * cross(along, side))
    return np.asarray(start + outline[:, :1, None] * (end - start) + outline[:, 1:, None] * circle)
