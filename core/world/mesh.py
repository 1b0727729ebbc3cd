"""A set as triangles, with an index that makes a height query cost the same however many there are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import MotionError
from ..maths.vectors import Array, cross, dot, length, nearest_on_line, unit

MOST_TRIANGLES = 10_000_000
_WALL = 0.05  # the height of a unit normal, under which nothing can stand on a face
_SMALLEST_CELL = -10  # as a power of two, in metres
_ROW = 2**31  # cells
_ON_THE_EDGE = 1e-5  # share of a triangle, so that no point falls between two of them
_PAIRS_AT_ONCE = 500_000  # of a point and a triangle


def check_size(triangles: int) -> None:
    if triangles > MOST_TRIANGLES:
        raise MotionError(
            f"The set has {triangles:,} triangles, over the limit of {MOST_TRIANGLES:,}. "
            "Choose only what the character walks and sits on, or decimate it."
        )


def _cross_2d(a: Array, b: Array) -> Array:
    return np.asarray(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])


@dataclass(frozen=True, eq=False)
class _Grid:
    """Square cells over the ground, for the triangles that are about as large as one."""

    cell: float
    keys: Array  # (entries,), sorted: a cell
    triangles: Array  # (entries,): a triangle that may reach into it

    @staticmethod
    def of(cell: float, triangles: Array, low: Array, high: Array) -> "_Grid":
        """`low` and `high` are the corners of their bounds, (triangles, 2)."""
        first, last = (np.floor(corner / cell).astype(np.int64) for corner in (low, high))
        keys, entries = [], []
        for step in np.ndindex(2, 2):
            reaches = (first + step <= last).all(axis=1)
            keys.append((first[reaches] + step) @ [_ROW, 1])
            entries.append(triangles[reaches])
        order = np.argsort(all_keys := np.concatenate(keys), kind="stable")
        return _Grid(cell, all_keys[order], np.concatenate(entries)[order])

    def candidates(self, points: Array) -> Iterator[tuple[Array, Array]]:
        """Indices of points and of triangles in their cells, (pairs,) each, a batch at a time."""
        keys = np.floor(points[:, :2] / self.cell).astype(np.int64) @ [_ROW, 1]
        starts = np.searchsorted(self.keys, keys)
        counts = np.searchsorted(self.keys, keys, "right") - starts
        for batch in np.array_split(np.arange(len(points)), 1 + counts.sum() // _PAIRS_AT_ONCE):
            own = counts[batch]
            within_cell = np.arange(own.sum()) - np.repeat(np.cumsum(own) - own, own)
            yield np.repeat(batch, own), self.triangles[np.repeat(starts[batch], own) + within_cell]


@dataclass(frozen=True, eq=False)
class TriangleMesh:
    """In metres, with Z up. Which way a face is wound does not matter."""

    vertices: Array  # (vertices, 3)
    triangles: Array  # (triangles, 3)

    @staticmethod
    def joined(parts: Sequence["TriangleMesh"]) -> "TriangleMesh":
        check_size(sum(len(part.triangles) for part in parts))
        starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
        triangles = [part.triangles + start for part, start in zip(parts, starts, strict=False)]
        return TriangleMesh(np.concatenate([part.vertices for part in parts]), np.concatenate(triangles))

    @staticmethod
    def level(height: float, reach: float = 1e5) -> "TriangleMesh":
        corners = [(x * reach, y * reach, height) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        return TriangleMesh(np.array(corners), np.array([(0, 1, 2), (0, 2, 3)]))

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        """The lowest and the highest corner of each triangle's box, (triangles, 3)."""
        a, b, c = (self.vertices[corner] for corner in self.triangles.T)
        return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)

    @cached_property
    def _grids(self) -> list[_Grid]:
        a, b, c = (self.vertices[corner] for corner in self.triangles.T)
        normals = cross(b - a, c - a)
        floors = np.flatnonzero(np.abs(normals[:, 2]) > _WALL * length(normals))
        low, high = (corner[floors, :2] for corner in self._bounds)
        sizes = np.maximum(np.ceil(np.log2((high - low).max(axis=1, initial=0))), _SMALLEST_CELL)
        return [_Grid.of(2.0**size, *(own[sizes == size] for own in (floors, low, high))) for size in np.unique(sizes)]

    def surfaces(self, points: Array) -> tuple[Array, Array]:
        """Every surface over or under the points, (n, 3): the point's index and the height, (surfaces,) each."""
        indices, heights = [np.zeros(0, int)], [np.zeros(0)]
        for rows, triangles in (batch for grid in self._grids for batch in grid.candidates(points)):
            a, b, c = (self.vertices[corner].astype(float) for corner in self.triangles[triangles].T)
            to_b, to_c, to_point = b - a, c - a, points[rows] - a
            area = _cross_2d(to_b, to_c)
            u, v = _cross_2d(to_point, to_c) / area, _cross_2d(to_b, to_point) / area
            inside = np.minimum(np.minimum(u, v), 1 - u - v) > -_ON_THE_EDGE
            indices.append(rows[inside])
            heights.append((a[:, 2] + u * to_b[:, 2] + v * to_c[:, 2])[inside])
        return np.concatenate(indices), np.concatenate(heights)

    def highest_under(self, points: Array) -> Array:
        """The height, (...), of what each point, (..., 3), would drop onto. NaN where there is nothing."""
        flat = points.reshape(-1, 3)
        rows, heights = self.surfaces(flat)
        below = heights <= flat[rows, 2]
        found = np.full(len(flat), -np.inf)
        np.maximum.at(found, rows[below], heights[below])
        return np.where(np.isinf(found), np.nan, found).reshape(points.shape[:-1])

    def nearest(self, point: Array, within: float) -> Array | None:
        """The nearest point of any face, (3,), walls too. None if there is none so near."""
        low, high = self._bounds
        near = np.flatnonzero(((low < point + within) & (high > point - within)).all(axis=1))
        corners = self.vertices[self.triangles[near]].astype(float)
        following = np.roll(corners, -1, axis=1)
        normals = unit(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        on_plane = point - dot(point - corners[:, 0], normals)[:, None] * normals
        is_inside = (dot(cross(following - corners, point - corners), normals[:, None]) > 0).all(axis=1)
        options = np.concatenate([on_plane[is_inside], nearest_on_line(point, corners, following).reshape(-1, 3)])
        distances = length(options - point)
        return options[np.argmin(distances)] if distances.min(initial=np.inf) < within else None
