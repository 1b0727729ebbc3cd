"""The term that keeps held things out of the body and the floor, as far as they were in the source."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..analysis.prop_overlap import IN_A_PROPS_WAY, gaps_to, in_shape, into_shape, probes_of, ways_out
from ..anatomy.body_shapes import TRUNK
from ..anatomy.hand.props import PlacedProp, held_props
from ..anatomy.solids import collision_shapes
from ..clip.kinematics import placement
from ..clip.motion import Motion
from ..contact.touches import WORLD
from ..maths import quat
from ..maths.vectors import Array, Z, unit
from .holds import Hold
from .spacetime import Grid, Residuals
from .terms import least_nearby

# All were chosen by eye.
_WEIGHT = 1500.0  # as in `terms`
_TOLERANCE = 0.01  # leg lengths
_ROOM = 0.015  # statures that are kept free, since clothes stand out of the shapes
_UNKNOWN_SLACK = 0.15  # share of a shape's thickness, by which a prop that the source lacks may sink in
_OLD_SIDE = 2.5  # times the share of a shape's thickness that a point is in by
_MOST_SQUASHED = 1.3  # times as far as in the world, a point may move in a squashed shape


def _identities(props: Sequence[PlacedProp]) -> list[tuple[str, int, int]]:
    return [(prop.name, prop.joint, len(prop.points)) for prop in props]


class PropCollision:
    """Only the arms may move while it is in use, so a point is measured again only once it may have reached a shape."""

    def __init__(self, measured: Motion, clip: Motion, source: Motion, floor: float | Array, grid: Grid) -> None:
        """The props and shapes are those of `measured`. The clip and its source have the grid's samples.

        `floor` is the result's height, which may be (samples, 1).
        """
        self.props = props = held_props(measured)
        self.body = body = collision_shapes(measured).only(IN_A_PROPS_WAY)
        self.old_body = collision_shapes(source).only(IN_A_PROPS_WAY)
        self.owners = np.repeat(range(len(props)), [len(prop.points) for prop in props])  # of each probe
        self.thickness = body.radii + body.half.min(axis=1)
        # The least gap to each shape, (shapes, samples, props), and height, (samples, props).
        self.least = -_UNKNOWN_SLACK * self.thickness[:, None, None] * np.ones((len(source), len(props)))
        self.lowest = np.zeros((len(source), len(props))) + floor
        self.in_source: list[Array] = []  # the probes in each shape's axes
        if _identities(held_props(source)) == _identities(props) and self.old_body.names == body.names:
            self._bound_by_source(source, grid)
        shapes = range(len(body.names))
        self.into_shapes = [into_shape(clip, body, shape) for shape in shapes]
        self.points = probes_of(props, clip)
        # Each probe's way so far, (samples, probes), and how long that may get before it can be in each shape.
        self.travelled = np.zeros(self.points[:, 0].shape, np.float32)
        self.safe_until = [
            gaps_to(body, shape, in_shape(clip, body, shape, self.points), self.least[shape].max())
            - self.least[shape][:, self.owners].astype(np.float32)
            for shape in shapes
        ]

    def _bound_by_source(self, source: Motion, grid: Grid) -> None:
        points, firsts = probes_of(held_props(source), source), np.flatnonzero(np.diff(self.owners, prepend=-1))

        def least_of_each(gaps: Array) -> Array:
            return self.body.leg / self.old_body.leg * least_nearby(np.minimum.reduceat(gaps, firsts, axis=1), grid)

        room = _ROOM * source.skeleton.stature
        for shape in range(len(self.body.names)):
            self.in_source.append(in_shape(source, self.old_body, shape, points))
            self.least[shape] = np.minimum(least_of_each(gaps_to(self.old_body, shape, self.in_source[-1], room)), room)
        self.lowest += np.minimum(least_of_each(points[:, 2] - source.setup.floor), 0)

    def _rows(self, frames: Array, probes: Array, against: int, points: Array, ways: Array, depths: Array) -> Residuals:
        """A thing counts the same however many of its points are in."""
        owners = self.owners[probes]
        together = frames * len(self.props) + owners
        joints = np.array([prop.joint for prop in self.props])[owners]
        weights, faults = _WEIGHT / np.bincount(together)[together], depths / (_TOLERANCE * self.body.leg)
        return Residuals.of(frames, joints, against, points[frames, :, probes], ways, depths, weights, faults)

    def _old_side(self, shape: int, samples: Array, probes: Array, nearest: Array) -> Array:
        """The way from a shape to these points in the source, (rows, 3), or else the way that most of them lie."""
        if not self.in_source:
            return unit(np.column_stack([np.bincount(samples, axis) for axis in nearest.T]))[samples]
        return ways_out(self.old_body, shape, self.in_source[shape][samples, :, probes])

    def _too_deep(self, shape: int, samples: Array, travelled: Array) -> tuple[Array, Array, Array, Array]:
        """The frames and probes that are, with their depths and their places in the shape's axes."""
        frames, probes = np.divmod(np.flatnonzero(travelled > self.safe_until[shape][samples]), len(self.owners))
        at, (turn, shift) = samples[frames], self.into_shapes[shape]
        local = np.einsum("nij,nj->ni", turn[at], self.points[at, :, probes]) + shift[at, :, 0]
        gaps = gaps_to(self.body, shape, local.T[None].astype(np.float32), self.least[shape].max())[0]
        depths = self.least[shape, at, self.owners[probes]] - gaps
        self.safe_until[shape][at, probes] = travelled[frames, probes] - depths
        inside = depths > 0
        return frames[inside], probes[inside], depths[inside], local[inside]

    def __call__(self, clip: Motion, samples: Array) -> Iterator[Residuals]:
        body, points = self.body, probes_of(self.props, clip)
        self.travelled[samples] += _MOST_SQUASHED * np.sqrt(np.square(points - self.points[samples]).sum(axis=1))
        self.points[samples], travelled = points, self.travelled[samples]
        for shape, joint in enumerate(body.joints.tolist()):
            frames, probes, depths, local = self._too_deep(shape, samples, travelled)
            if not len(frames):
                continue
            # The deeper it is, the less the nearest way out says. It leaves on the side that it came from.
            nearest = ways_out(body, shape, local)
            side = self._old_side(shape, samples[frames], probes, nearest)
            ways = unit(nearest + _OLD_SIDE * (depths / self.thickness[shape])[:, None] * side)
            ways = quat.rotate(placement(clip, joint).rotation[frames], quat.rotate(body.rotations[shape], ways))
            yield self._rows(frames, probes, joint, points, ways, depths)
        depths = self.lowest[samples][:, self.owners] - points[:, 2]
        frames, probes = np.nonzero(depths > 0)
        yield self._rows(frames, probes, WORLD, points, np.broadcast_to(Z, (len(frames), 3)), depths[frames, probes])

    def depths(self, clip: Motion) -> Array:
        """How much too deep each hand's props are, as a share of the thickness of what they are in.

        The clip has all of the grid's samples. Returns (samples, left and right, above the hips and below).
        """
        found, sides = np.zeros((len(clip), 2, 2)), np.zeros(len(clip.skeleton), int)
        sides[[prop.joint for prop in self.props]] = [prop.side for prop in self.props]
        thickness = dict(zip(self.body.joints.tolist(), self.thickness, strict=True)) | {WORLD: self.body.leg / 2}
        above = self.body.only(["head", *TRUNK]).joints
        for rows in (rows for rows in self(clip, np.arange(len(clip))) if len(rows.frames)):
            shares = rows.amounts * (rows.faults > 1) / thickness[rows.against[0]]
            np.maximum.at(found[..., int(rows.against[0] not in above)], (rows.frames, sides[rows.joints]), shares)
        return found


def holds_beside_props(touches: Sequence[Hold], in_use: Sequence[Hold], armed: Sequence[int]) -> list[Hold]:
    """To make room for its prop, a hand of these leaves what it touches. On a grip or at the face it only turns."""
    kept = [hold for hold in touches if hold.joint not in armed and hold.anchor not in armed]
    kept += [hold for hold in in_use if hold.joint not in armed]
    return kept + [replace(hold, rotation=None) for hold in in_use if hold.joint in armed and not hold.only_turns]
