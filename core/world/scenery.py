"""What a step reads of the world around the character: a line, a mesh, or something that moves."""

import io
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from ..clip import packing
from ..clip.motion import Motion, unit_scales
from ..clip.skeleton import Skeleton
from ..errors import MotionError, UsageError
from ..maths import quat
from ..maths.rigid import Rigid
from ..maths.vectors import Array, Z, length
from .mesh import TriangleMesh

VERSION = 1
_SHORTEST_PATH = 0.01  # metres
_FURTHEST_MARK = 1e6  # metres


@dataclass(frozen=True, eq=False)
class Line:
    points: Array  # (points, 3), in order

    @staticmethod
    def longest_in(vertices: Array, edges: Array) -> "Line":
        """Of edges, (edges, 2), in any order. It runs from the end that is listed first."""
        _, firsts, welded = np.unique(np.round(vertices, 5), axis=0, return_index=True, return_inverse=True)
        neighbours: dict[int, list[int]] = {}
        for a, b in firsts[welded.ravel()][edges].tolist():
            neighbours.setdefault(a, []).append(b)
            neighbours.setdefault(b, []).append(a)
        lines = []
        for start in sorted(neighbours, key=lambda vertex: (len(neighbours[vertex]) != 1, vertex)):
            line = [start]
            while onward := neighbours[line[-1]]:
                onward.remove(following := min(onward))
                neighbours[following].remove(line[-1])
                line.append(following)
            lines.append(vertices[line].astype(float))
        lengths = [length(np.diff(line[:, :2], axis=0)).sum() for line in lines]
        if max(lengths, default=0) < _SHORTEST_PATH:
            raise MotionError("It has no line to walk along. Give it two points or more, apart over the ground.")
        return Line(lines[int(np.argmax(lengths))])


Thing: TypeAlias = Line | TriangleMesh | Motion


def object_path(path: Rigid, rate: float = 1.0) -> Motion:
    """A clip of one joint, with one sample only if it stands still."""
    is_still = not (np.ptp(path.position, axis=0).any() or np.ptp(path.rotation, axis=0).any())
    positions, rotations = (own[: 1 if is_still else None, None] for own in (path.position, path.rotation))
    skeleton = Skeleton(("",), (-1,), rotations[0], positions[0], np.zeros((1, 3)))
    return Motion(skeleton, rate, quat.continuous(rotations), positions, unit_scales(len(rotations), 1))


def transformed(thing: Thing, matrix: Array) -> Thing:
    """By a move, a turn and an even scale, (4, 4)."""
    if np.allclose(matrix, np.eye(4), rtol=0, atol=1e-6):
        return thing
    if isinstance(thing, Line):
        return Line(thing.points @ matrix[:3, :3].T + matrix[:3, 3])
    if isinstance(thing, TriangleMesh):
        return TriangleMesh(thing.vertices @ matrix[:3, :3].T + matrix[:3, 3], thing.triangles)
    turn, sizes = quat.decompose(matrix[:3, :3])
    clip = thing.in_unit(thing.setup.unit * float(np.abs(sizes).mean()), thing.setup.unit_name)
    roots = np.array(clip.skeleton.parents) < 0
    rotations, translations = np.array(clip.rotations), np.array(clip.translations)
    rotations[:, roots] = quat.multiply(turn, rotations[:, roots])
    translations[:, roots] = quat.rotate(turn, translations[:, roots]) + matrix[:3, 3]
    return replace(clip, rotations=rotations, translations=translations).with_setup(
        floor=clip.setup.floor + float(matrix[2, 3])
    )


@dataclass(frozen=True, eq=False)
class Scenery:
    """A thing from a file is in metres and seconds. One from a scene counts them as the character that it is for."""

    thing: Thing
    unit: float = 0.0  # of that character's clip, as in its Setup. Both are 0 for a file
    frame_time: float = 0.0
    start: float = 0.0  # the second of that clip at which the thing's own motion begins
    has_facing: bool = True  # not a mark that is a bare point
    _scaled: dict[float, Thing] = field(default_factory=dict)

    def seen_by(self, motion: Motion) -> Thing:
        """In the clip's metres, which a step may have counted anew."""
        factor = round(motion.setup.unit / self.unit, 5) if self.unit else 1
        if factor not in self._scaled:
            self._scaled[factor] = transformed(self.thing, np.diag([factor, factor, factor, 1]))
        return self._scaled[factor]

    def clip_for(self, motion: Motion) -> tuple[Motion, float]:
        """A thing that moves, without its calibration pose, and the second of the clip at which that begins."""
        thing = self.seen_by(motion)
        assert isinstance(thing, Motion)
        slower = motion.frame_time / self.frame_time if self.frame_time else 1.0
        start = slower * (self.start + thing.setup.calibration_frames / thing.rate)
        clip = thing.performance()
        return (clip if abs(slower - 1) < 1e-6 else replace(clip, rate=clip.rate / slower)), start


def typed_point(text: str) -> Scenery | None:
    """From x,y,z in metres with Z up, and perhaps the degrees that it is turned about Z. None for a name."""
    try:
        numbers = [float(word) for word in text.strip("()[] ").split(",")]
    except ValueError:
        return None
    if len(numbers) == 1:
        return None
    if len(numbers) not in (3, 4) or not (np.abs(numbers) < _FURTHEST_MARK).all():
        raise UsageError(f"Write the point '{text}' as x,y,z in metres, with Z up, or as x,y,z,degrees.")
    place = Rigid(np.array([numbers[:3]]), quat.about(Z, np.radians(numbers[3:] or [0])))
    return Scenery(object_path(place), has_facing=len(numbers) == 4)


def packed(thing: Thing) -> bytes:
    if isinstance(thing, Motion):
        return packing.packed(thing)
    np.savez_compressed(
        file := io.BytesIO(), version=VERSION, **{name: getattr(thing, name) for name in _arrays(thing)}
    )
    return file.getvalue()


def _arrays(thing: Line | TriangleMesh) -> tuple[str, ...]:
    return ("points",) if isinstance(thing, Line) else ("vertices", "triangles")


def unpacked(data: bytes) -> Thing:
    arrays = np.load(io.BytesIO(data))
    if "version" not in arrays:
        return packing.unpacked(data)
    if arrays["version"] > VERSION:
        raise MotionError("A step holds a set that a newer Motion Style stored. Update the add-on to work on it.")
    return Line(arrays["points"]) if "points" in arrays else TriangleMesh(arrays["vertices"], arrays["triangles"])
