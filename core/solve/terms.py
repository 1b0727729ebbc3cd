"""What is demanded of a body: holds, reach, room between its parts, the floor, and the way that its joints bend.

Bounds come from the input, because real captures touch themselves. Arrays of bounds have a row for each sample.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..analysis import overlap
from ..analysis.bends import signed_bend
from ..anatomy.solids import CollisionShapes, Solids
from ..clip.kinematics import paths, placement
from ..clip.motion import Motion
from ..clip.skeleton import Limb
from ..contact.touches import WORLD
from ..maths import quat
from ..maths.filters import running_max
from ..maths.vectors import Array, Z, cross, length, perpendicular, unit
from .holds import Hold
from .joint_limits import Range
from .spacetime import Grid, Residuals

# The cost of missing by a leg length, against that of turning a shoulder by a radian.
_HOLD_WEIGHT = 5000.0
_REACH_WEIGHT = 5000.0
_ROOM_WEIGHT = 600.0
_FLOOR_WEIGHT = 3000.0
_BEND_WEIGHT = 2000.0
_POINTING_WEIGHT = 20.0  # of a radian
_LEVER = 50.0  # leg lengths to a point that only a turn moves much

# In leg lengths: what is no fault.
_HOLD_TOLERANCE = 0.004
_REACH_TOLERANCE = 0.002
_DEPTH_TOLERANCE = 0.006
_BEND_TOLERANCE = np.radians(1)
_WRIST_TOLERANCE = np.radians(5)

_WRIST_RANGE = np.radians(45)
_STRAIGHT_WITHIN = 0.012  # leg lengths from its hold, beyond which a joint may come by an arc
_NEIGHBOURHOOD = 0.3  # beats on either side of a moment, in which the input's depth counts for it


@dataclass(frozen=True, eq=False)
class Reach:
    """A hold on a limb's end or middle, with the distances from the limb's root at which it can be met."""

    hold: Hold
    root: int
    nearest: Array  # (frames,), in metres
    furthest: Array
    rigid: bool = False  # a knee or elbow cannot come nearer, where a limb would only be cramped


def _out_of_reach(reach: Reach, clip: Motion, frames: Array) -> tuple[Array, Array, Array]:
    """The root, the way from it to the hold, both (frames, 3), and metres by which it is too far, (frames,).

    Those are below zero where it is too near.
    """
    root = placement(clip, reach.root).position
    line = reach.hold.position_in(clip, frames) - root
    distance = length(line)
    return root, unit(line), distance - np.clip(distance, reach.nearest[frames], reach.furthest[frames])


@dataclass(frozen=True, eq=False)
class InReach:
    """The trunk brings each limb near enough to its hold, and leaves it room."""

    reaches: Sequence[Reach]
    grid: Grid

    def __call__(self, clip: Motion, samples: Array) -> Iterator[Residuals]:
        frames = self.grid.frames[samples]
        for reach in self.reaches:
            root, direction, lacking = _out_of_reach(reach, clip, frames)
            rows = np.flatnonzero((reach.hold.weight[frames] > 0) & (lacking != 0))
            faults = np.abs(lacking[rows]) / (_REACH_TOLERANCE * self.grid.leg)
            joints = reach.root, reach.hold.anchor
            yield Residuals.of(rows, *joints, root[rows], direction[rows], lacking[rows], _REACH_WEIGHT, faults)


@dataclass(frozen=True, eq=False)
class HoldTerm:
    """Joints go to their holds, or as near as their limb reaches."""

    holds: Sequence[Hold]
    reaches: Sequence[Reach]
    grid: Grid

    def __call__(self, clip: Motion, samples: Array) -> Iterator[Residuals]:
        frames = self.grid.frames[samples]
        for hold in self.holds:
            rows = np.flatnonzero(hold.weight[frames] > 0)
            if not len(rows):
                continue
            target = hold.position_in(clip, frames)
            for reach in self.reaches:
                if reach.hold is hold:
                    _, direction, lacking = _out_of_reach(reach, clip, frames)
                    target = target - direction * (lacking if reach.rigid else np.maximum(lacking, 0))[:, None]
            point = placement(clip, hold.joint).position[rows]
            miss = target[rows] - point
            # One row along the miss, so that all of it is damped alike, and two that keep the point on that line.
            axes = quat.to_matrix(quat.between(Z, miss + 1e-9 * Z))
            faults = length(miss) / (_HOLD_TOLERANCE * self.grid.leg)
            yield Residuals.of(rows, hold.joint, hold.anchor, point, axes[..., 2], length(miss), _HOLD_WEIGHT, faults)
            on_line = _HOLD_WEIGHT / (1 + (length(miss) / (_STRAIGHT_WITHIN * self.grid.leg)) ** 2)
            for axis in range(2):
                yield Residuals.of(rows, hold.joint, hold.anchor, point, axes[..., axis], 0.0, on_line, faults)


@dataclass(frozen=True, eq=False)
class Pointing:
    """While other terms move a joint, it stays turned as its hold with the world says, unless they need it to turn."""

    holds: Sequence[Hold]
    grid: Grid

    def __call__(self, clip: Motion, samples: Array) -> Iterator[Residuals]:
        frames, lever = self.grid.frames[samples], _LEVER * self.grid.leg
        for hold in self.holds:
            assert hold.rotation is not None
            rows, joint = np.flatnonzero(hold.weight[frames] > 0), placement(clip, hold.joint)
            miss = quat.to_vector(quat.difference(hold.rotation[frames[rows]], joint.rotation[rows]))
            for axis in range(3):
                out, way = (np.tile(np.eye(3)[(axis + own) % 3], (len(rows), 1)) for own in (1, 2))
                points, weight = joint.position[rows] + lever * out, _POINTING_WEIGHT / _LEVER**2
                yield Residuals.of(rows, hold.joint, WORLD, points, way, lever * miss[:, axis], weight, 0.0)


@dataclass(frozen=True, eq=False)
class WristRange:
    """Wrists turn only so far from how they were posed."""

    posed: Motion  # at the grid's samples
    wrists: Sequence[int]
    grid: Grid

    def __call__(self, clip: Motion, samples: Array) -> Iterator[Residuals]:
        lever = _LEVER * self.grid.leg
        for wrist in self.wrists:
            back = quat.to_vector(quat.relative(clip.rotations[:, wrist], self.posed.rotations[samples, wrist]))
            excess, joint = length(back) - _WRIST_RANGE, placement(clip, wrist)
            rows = np.flatnonzero(excess > 0)
            axis = quat.rotate(joint.rotation[rows], unit(back[rows]))
            out = unit(perpendicular(axis))
            joints, points = (wrist, clip.skeleton.parents[wrist]), joint.position[rows] + lever * out
            weight, faults = _BEND_WEIGHT / _LEVER**2, excess[rows] / _WRIST_TOLERANCE
            yield Residuals.of(rows, *joints, points, cross(axis, out), lever * excess[rows], weight, faults)


def least_nearby(values: Array, grid: Grid) -> Array:
    return -running_max(-values, round(_NEIGHBOURHOOD * grid.beat))


class SelfCollision:
    """Limbs keep the clearance from other parts, less any depth that they had. A held one only comes no nearer."""

    def __init__(
        self,
        body: CollisionShapes,
        was: Solids,
        pairs: Sequence[overlap.Pair],
        clearance: float,
        held: Array,
        grid: Grid,
    ) -> None:
        """`held` is (samples, joints), from 0 to 1."""
        shared = [pair for pair in pairs if set(pair) <= {*body.names} & {*was.body.names}]
        self.body = body
        self.was = was
        self.pairs = overlap.numbered(body, shared)
        self.old_pairs = overlap.numbered(was.body, shared)
        self.clearance = clearance
        scale = body.leg / was.body.leg
        old_gaps = scale * least_nearby(overlap.gaps(was, self.old_pairs, clearance / scale), grid)
        unheld = 1 - held[:, body.joints[self.pairs]].max(axis=2)
        self.least = np.minimum(old_gaps + unheld * max(clearance, 0), clearance)

    def __call__(self, clip: Motion, samples: Array) -> Iterator[Residuals]:
        body = self.body
        solids = body.on(clip)
        near = overlap.nearness(solids, self.pairs, self.clearance)
        depths = self.least[samples[near.frames], near.pairs] - near.gaps
        rows = np.flatnonzero(depths > 0)
        frames, pairs, depths, offsets = near.frames[rows], near.pairs[rows], depths[rows], near.offsets[rows]
        segment, other = self.pairs[pairs].T
        # The deeper a limb is, the less the nearest way out says. It leaves on the side that it came from.
        old_side = unit(overlap.nearness_at(self.was, self.old_pairs, samples[frames], pairs).offsets)
        directions = quat.rotate(solids.rotations[frames, other], unit(offsets + depths[:, None] * old_side))
        faults = depths / (_DEPTH_TOLERANCE * body.leg)
        joints = body.joints[segment], body.joints[other]
        yield Residuals.of(frames, *joints, near.points[rows], directions, depths, _ROOM_WEIGHT, faults)


class Floor:
    """Shapes go no deeper into the floor than they did."""

    def __init__(
        self, body: CollisionShapes, was: Solids, names: Sequence[str], floors: tuple[float, float | Array], grid: Grid
    ) -> None:
        """`floors` are the heights of the input's and the result's, which may be (samples, 1)."""
        shared = [name for name in names if name in body.names and name in was.body.names]
        old_floor, floor = floors
        self.body = body.only(shared)
        heights = was.undersides()[:, was.body.indices(shared)] - old_floor
        sunk = body.leg / was.body.leg * least_nearby(np.minimum(heights, 0), grid)
        if body is not was.body:  # a giant's head may sink in by more than the whole of another's
            sunk = sunk * np.minimum(self.body.radii / body.leg / (was.body.only(shared).radii / was.body.leg), 1)
        self.least = floor + sunk

    def __call__(self, clip: Motion, samples: Array) -> Iterator[Residuals]:
        body = self.body
        if not body.names:  # the input has no arms
            return
        solids = body.on(clip)
        depths = self.least[samples] - solids.undersides()
        frames, shapes = np.nonzero(depths > 0)
        depths = depths[frames, shapes]
        rotations = solids.rotations[frames, shapes]
        lowest_corner = -np.sign(quat.unrotate(rotations, Z)) * body.half[shapes]
        points = solids.centres[frames, shapes] + quat.rotate(rotations, lowest_corner)
        faults = depths / (_DEPTH_TOLERANCE * body.leg)
        up = np.broadcast_to(Z, points.shape)
        yield Residuals.of(frames, body.joints[shapes], WORLD, points, up, depths, _FLOOR_WEIGHT, faults)


@dataclass(frozen=True, eq=False)
class Bends:
    """Knees and elbows stay within their limits."""

    limits: Mapping[Limb, Range]
    hinges: Mapping[Limb, Array]

    def __call__(self, clip: Motion, samples: Array) -> Iterator[Residuals]:
        for limb, limits in self.limits.items():
            bend, axis = signed_bend(clip, limb, self.hinges[limb])
            lacking = np.clip(bend, *limits) - bend
            rows = np.flatnonzero(lacking)
            middle, end = paths(clip, [limb.lower, limb.end])[:, rows]
            direction = unit(cross(axis[rows], end - middle))
            amounts = lacking[rows] * length(end - middle)
            faults = np.abs(lacking[rows]) / _BEND_TOLERANCE
            yield Residuals.of(rows, limb.lower, limb.upper, end, direction, amounts, _BEND_WEIGHT, faults)
