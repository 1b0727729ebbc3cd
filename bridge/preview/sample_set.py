"""The set of the sample shot: uneven ground, a curved path over it, and a bench with a mark on it."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.display.sample_sit import SEAT_HEIGHT
from ...core.maths.vectors import Array, ramp
from ..data import current
from . import figures

# In metres.
_PATH = [(0, 0, 0), (-0.2, -2.0, 0), (1.6, -4.2, 0), (1.8, -6.0, 0), (1.2, -7.4, 0)]
_BENCH_PLACE, _BENCH_TURN = (0.9, -8.6), np.radians(165)
_BENCH_SIZE = (2.2, 0.42)
_MARK_ON_THE_BENCH = (0.35, 0, SEAT_HEIGHT)
_GROUND_X, _GROUND_Y, _TILE = (-9, 11), (-17, 6), 0.25


def _height(x: Array, y: Array) -> Array:
    """Rolling, but level where the walk starts and around the bench."""
    hills = 0.3 * np.sin(0.9 * y + 0.5 * x) + 0.1 * np.sin(1.3 * x - 0.7 * y)
    return np.asarray(
        hills * ramp(np.hypot(x, y), 0.5, 2.5) * ramp(np.hypot(x - _BENCH_PLACE[0], y - _BENCH_PLACE[1]), 1.8, 4)
    )


def _linked(name: str, data: Any) -> Object:
    current.scene().collection.objects.link(obj := bpy.data.objects.new(name, data))
    return obj


def _mesh(name: str, vertices: Array, faces: Array, finishes: list[str]) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices.tolist(), [], faces.tolist())
    for finish in finishes:
        mesh.materials.append(figures.material(finish))
    return _linked(name, mesh)


def _ground() -> Object:
    x, y = np.meshgrid(np.arange(*_GROUND_X, _TILE), np.arange(*_GROUND_Y, _TILE), indexing="ij")
    rows, columns = (own.ravel() for own in np.indices(x[1:, 1:].shape))
    faces = (rows * x.shape[1] + columns)[:, None] + [0, x.shape[1], x.shape[1] + 1, 1]
    ground = _mesh(
        "Ground", np.column_stack([x.ravel(), y.ravel(), _height(x, y).ravel()]), faces, ["tile", "other tile"]
    )
    ground.data.polygons.foreach_set("material_index", ((rows // 2 + columns // 2) % 2).tolist())
    ground.data.shade_smooth()
    return ground  # type: ignore[no-any-return]


def _bench() -> Object:
    """It faces -Y, as a character does."""
    x, y = np.divide(_BENCH_SIZE, 2)
    boxes = [((-x, x), (-y, y), (SEAT_HEIGHT - 0.06, SEAT_HEIGHT))]
    boxes += [
        ((side * (x - 0.1), side * (x - 0.2)), (-0.8 * y, 0.8 * y), (-0.1, SEAT_HEIGHT - 0.06)) for side in (-1, 1)
    ]
    vertices = np.array([(a, b, c) for xs, ys, zs in boxes for a in sorted(xs) for b in ys for c in zs])
    sides = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    bench: Object = _mesh("Bench", vertices, np.vstack([sides + 8 * box for box in range(len(boxes))]), ["wood"])
    bench.location, bench.rotation_euler = (*_BENCH_PLACE, 0), (0, 0, _BENCH_TURN)
    return bench


def _path() -> Object:
    curve: Any = bpy.data.curves.new("Path", "CURVE")
    curve.dimensions = "3D"
    points = curve.splines.new("BEZIER").bezier_points
    points.add(len(_PATH) - 1)
    for point, place in zip(points, _PATH, strict=True):
        point.co, point.handle_left_type, point.handle_right_type = place, "AUTO", "AUTO"
    path = _linked("Path", curve)
    path.show_in_front = True  # of the hills that it runs through
    return path


def add_set() -> dict[str, Object]:
    """By what each is: "ground", "path", "bench" and "mark"."""
    bench, mark = _bench(), _linked("Mark", None)
    mark.parent, mark.location = bench, _MARK_ON_THE_BENCH
    mark.empty_display_type, mark.empty_display_size = "ARROWS", 0.3
    found = {"ground": _ground(), "path": _path(), "bench": bench, "mark": mark}
    current.view_layer().update()
    return found
