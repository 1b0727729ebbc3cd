"""Points spread over a mesh by area, so that neither fine detail nor a large plain face is over- or underrated."""

from dataclasses import dataclass

import numpy as np

from .vectors import Array, cross, length

_EVEN_STEPS = np.array([0.7548776662, 0.5698402910])  # of a sequence that fills a square evenly


@dataclass(frozen=True, eq=False)
class Surface:
    vertices: Array  # (vertices, 3)
    triangles: Array  # (triangles, 3): vertex indices
    areas: Array  # (triangles,)

    @staticmethod
    def of(vertices: Array, corners: Array, starts: Array) -> "Surface":
        """`corners` lists the vertices of one face after another, and `starts` says where each face begins in it."""
        fan_sizes = np.diff(starts, append=len(corners)) - 2
        first = np.repeat(starts, fan_sizes)
        in_fan = np.arange(len(first)) - np.repeat(np.cumsum(fan_sizes) - fan_sizes, fan_sizes)
        triangles = corners[np.column_stack([first, first + in_fan + 1, first + in_fan + 2])]
        vertices = vertices.astype(float)
        a, b, c = vertices[triangles.T]
        return Surface(vertices, triangles, np.nan_to_num(length(cross(b - a, c - a)) / 2, posinf=0))

    def spread(self, count: int) -> tuple[Array, Array]:
        """So many points, (count, 3), and the nearest corner of each, (count,). They are the same every time."""
        numbers = np.arange(count) + 0.5
        chosen = np.searchsorted(np.cumsum(self.areas), numbers / count * self.areas.sum())
        square = numbers[:, None] * _EVEN_STEPS % 1
        folded = np.where(square.sum(axis=1, keepdims=True) > 1, 1 - square, square)
        shares = np.column_stack([1 - folded.sum(axis=1), folded])
        points = np.einsum("pc,pci->pi", shares, self.vertices[self.triangles[chosen]])
        return points, self.triangles[chosen, shares.argmax(axis=1)]
