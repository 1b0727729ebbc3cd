"""What glTF and FBX have in common. Lengths and axes are the file's own."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from struct import error as struct_error
from typing import Self
from zlib import error as zlib_error

import numpy as np

from ...clip.timing import TimeMap
from ...errors import MotionError
from ...maths import quat
from ...maths.vectors import Array
from ...notes import Note
from ..text import MAX_DEPTH, MAX_NUMBER
from .tracks import KeyCurve

MAX_NODES = 100_000
LEFT_WITHOUT_MESH = Note.warning("Tracks of shape keys and materials need their mesh, and were left out.")
FACE_LEFT_OUT = Note.warning("Only bones go onto another skeleton, so expressions, gaze and shape keys were left out.")
_SAME = (2e-6, 2e-6, 3e-5)  # of the largest offset, rotation and scale: what 32-bit floats cannot tell apart
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)


def damaged(fault: str) -> MotionError:
    return MotionError(f"The file is damaged: {fault}. Export it again from the program that made it.")


@contextmanager
def reading(part: str) -> Iterator[None]:
    """Inside, a part that lacks the form that its format demands is a refusal."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (*_MALFORMED, struct_error, zlib_error):
        raise damaged(f"its {part} cannot be read") from None


def check_numbers(values: Array, what: str) -> None:
    if not (np.abs(values) < MAX_NUMBER).all():
        raise damaged(f"{what} holds values that are no numbers")


def parents_first(parents: Sequence[int]) -> list[int]:
    """All nodes, depth first."""
    children: dict[int, list[int]] = {}
    for node, parent in enumerate(parents):
        children.setdefault(parent, []).append(node)
    order, waiting = [], [(-1, 0)]
    while waiting:
        node, depth = waiting.pop()
        if depth > MAX_DEPTH:
            raise MotionError(f"The file passes the limit of {MAX_DEPTH} nested nodes. Check its hierarchy.")
        order.append(node)
        waiting += [(child, depth + 1) for child in reversed(children.get(node, ()))]
    if len(order) <= len(parents):
        raise damaged("its nodes form a cycle, in which one is its own ancestor")
    return order[1:]


@dataclass(frozen=True, eq=False)
class Poses:
    """Nodes against their parents, (..., nodes, n)."""

    translations: Array
    rotations: Array
    scales: Array

    @property
    def parts(self) -> tuple[Array, Array, Array]:
        return self.translations, self.rotations, self.scales

    def of(self, nodes: Sequence[int]) -> "Poses":
        return Poses(*(part[..., list(nodes), :] for part in self.parts))

    def repeated(self, frames: int) -> "Poses":
        return Poses(*(np.tile(part, (frames, 1, 1)) for part in self.parts))

    def differing(self, other: "Poses", usual: "Poses") -> Array:
        """Which parts of each node are not the other's on some frame, (nodes, 3). `usual` tells their size."""
        ours = self.translations, quat.nearest_sign(self.rotations, other.rotations), self.scales
        misses = [np.abs(own - theirs).max(axis=(0, 2)) for own, theirs in zip(ours, other.parts, strict=True)]
        sizes = np.abs(usual.translations).max(initial=0), 1, np.abs(usual.scales).max(axis=1)
        return np.column_stack([miss > same * size for miss, same, size in zip(misses, _SAME, sizes, strict=True)])

    def matrices(self) -> Array:
        found = np.zeros((*self.translations.shape[:-1], 4, 4))
        found[..., :3, :3] = quat.to_matrix(self.rotations) * self.scales[..., None, :]
        found[..., :3, 3] = self.translations
        found[..., 3, 3] = 1
        return found


@dataclass(eq=False)
class Binding:
    """The joints of a skin, and the way from its meshes' space into each one's."""

    joints: list[int]
    inverse_binds: Array  # (joints, 4, 4)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Vertices under one node. Of a compressed mesh only a few points of its bounds are known."""

    node: int
    vertices: Array  # (vertices, 3)
    triangles: Array  # (triangles, 3)
    # Moves each vertex, and its morph targets, by its own map, (vertices, 4, 4). None if they are shared or packed.
    move: Callable[[Array], None] | None
    binding: Binding | None = None
    joints: Array = field(default_factory=lambda: np.zeros((0, 1), int))  # (vertices, influences), into the binding's
    weights: Array = field(default_factory=lambda: np.zeros((0, 1)))  # the same shape
    is_compressed: bool = False


@dataclass(frozen=True, eq=False)
class Rewrite:
    """New poses for some nodes of a clip."""

    times: Array  # (frames,)
    nodes: Sequence[int]
    poses: Poses  # (frames, nodes, n)
    time_map: TimeMap | None = None  # in the file's seconds. With one, even poses that are the same get new keys
    unmoved: Collection[int] = ()  # nodes whose tracks keep their timing
    leeway: Array | None = None  # (nodes, 3): how far each part may be off, so that it needs fewer keys

    def track(self, place: int, part: int, values: Array, stepped: bool) -> KeyCurve:
        """For a node's location, rotation or scale, from its values at the times. A rotation may be Euler degrees."""
        is_quaternion = values.shape[1] == 4
        track = KeyCurve.through(self.times, values, stepped, is_quaternion)
        if self.leeway is None:
            return track
        leeway = self.leeway[place, part]
        if part == 1:  # a quaternion moves by half the angle, and three Euler angles may add up
            leeway = leeway / 2 if is_quaternion else np.degrees(leeway) / np.sqrt(3)
        return track.reduced(leeway)


class Clip(ABC):
    name: str

    @abstractmethod
    def tracks(self) -> Iterator[tuple[int | None, KeyCurve]]:
        """Each with its node, or None if it animates something else."""

    @abstractmethod
    def posed_nodes(self) -> set[int]:
        """Those with a track of their location, rotation or scale."""

    @abstractmethod
    def poses(self, nodes: Sequence[int], times: Array) -> Poses:
        """What has no track is as the file has it without animation."""

    @abstractmethod
    def rewrite(self, change: Rewrite) -> None:
        """Tracks that already give these poses stay as they are."""

    @abstractmethod
    def moves_face(self) -> bool:
        """Whether it animates shape keys, or a VRM's expressions or gaze."""

    @abstractmethod
    def mirror_face(self, strangers: Collection[int]) -> None:
        """Swap the left and right of those, except on these nodes."""

    def span(self, unmoved: Collection[int] = ()) -> tuple[float, float]:
        """First and last second, whatever these nodes do."""
        ends = [track.times[[0, -1]] for node, track in self.tracks() if node not in unmoved]
        return (float(np.min(ends)), float(np.max(ends))) if ends else (0.0, 0.0)


class Asset(ABC):
    """A file in memory. Nodes are numbered as it lists them."""

    path: Path
    names: list[str]
    parents: list[int]
    pose: Poses  # without animation, (nodes, n)
    bones: set[int]  # the nodes that the file itself calls joints
    added: frozenset[int] = frozenset()  # joints that are new, and have no tracks yet
    things: set[int]  # meshes, cameras and lights
    bindings: list[Binding]
    clips: list[Clip]
    to_z_up: Array  # (4,): the turn from the file's axes to ours
    unit: float  # metres
    rate: float | None = None  # that the file states
    roles: dict[str, int]  # that the file states
    aligned_scale: frozenset[int] = frozenset()  # as in a Skeleton
    spring_bones: frozenset[int] = frozenset()
    turning_only: frozenset[int] = frozenset()  # nodes that the format allows no tracks of location or scale
    played: frozenset[int] = frozenset()  # if players ignore the tracks of some joints, all the others

    @property
    def has_armature(self) -> bool:
        """Whether an importer finds one."""
        return bool(self.bones)

    @abstractmethod
    def meshes(self) -> list[Mesh]: ...

    @abstractmethod
    def set_pose(self, pose: Poses) -> None: ...

    @abstractmethod
    def rebind(self, binding: Binding, inverse_binds: Array) -> None: ...

    @abstractmethod
    def resize_extras(self, factors: dict[int, float]) -> None:
        """Scale the lengths that belong to these nodes, beside their offsets and meshes."""

    @abstractmethod
    def add_bone(self, name: str, children: Sequence[int], rest: Array) -> int:
        """A joint between these siblings and their parent, at the parent's own place. `rest` is `world` as bound."""

    @abstractmethod
    def add_clip(self, name: str) -> Clip: ...

    @abstractmethod
    def adopt_clip(self, other: Self, name: str) -> None:
        """All the animation of another export of the same objects, as one clip that starts at zero."""

    @abstractmethod
    def remove_clip(self, clip: Clip) -> None: ...

    @abstractmethod
    def remove_meshes(self) -> list[Note]: ...

    @abstractmethod
    def set_rate(self, rate: float) -> None: ...

    @abstractmethod
    def save(self, path: Path) -> None: ...

    def world(self) -> Array:
        """Each node's matrix without animation, (nodes + 1, 4, 4). The last is the identity, for a root's parent."""
        local = self.pose.matrices()
        world = np.tile(np.eye(4), (len(local) + 1, 1, 1))
        for node in parents_first(self.parents):
            world[node] = world[self.parents[node]] @ local[node]
        return world

    def lineage(self, node: int) -> list[int]:
        """From a root down to this node."""
        line = []
        while node >= 0:
            line.append(node)
            node = self.parents[node]
        return line[::-1]

    def below(self, nodes: Collection[int]) -> list[int]:
        """These nodes and all that hang from them, parents first."""
        found: dict[int, None] = {}
        for node in parents_first(self.parents):
            if node in nodes or self.parents[node] in found:
                found[node] = None
        return list(found)


def moved(points: Array, matrices: Array) -> Array:
    """Points, (points, 3), by one matrix or by one each."""
    return np.asarray((matrices[..., :3, :3] @ points[..., None])[..., 0] + matrices[..., :3, 3])


def blended(mesh: Mesh, of_joints: Array) -> Array:
    """Each vertex's weighted mean, (vertices, 4, 4), of a matrix for each joint of the binding."""
    weights = mesh.weights + 1e-12  # a vertex without weights goes with the first joint that it names
    weights = weights / weights.sum(axis=1, keepdims=True)
    total = np.zeros((len(weights), 4, 4))
    for joints, shares in zip(mesh.joints.T, weights.T, strict=True):
        total += shares[:, None, None] * of_joints[joints]
    return total
