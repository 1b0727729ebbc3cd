"""Rotations of a rigid skeleton from joint positions. The rest pose is a T-pose facing -Y."""

from dataclasses import replace

import numpy as np

from ..clip.kinematics import place, positions
from ..clip.motion import Motion, unit_scales
from ..clip.posing import with_world
from ..clip.skeleton import Skeleton
from ..maths import rotations
from ..maths.filters import smooth
from ..maths.vectors import Array, X, Y, Z, cross, dot, length, reject, smoothstep, unit
from .layouts import Layout

# Seconds of smoothing.
_TWIST_SETTLES_IN = 0.06
_TWIST_REMEMBERED_FOR = 0.4
_HIPS_SETTLE_IN = 0.02
_HAND_SETTLES_IN = 0.025
_TIP_SETTLES_IN = 0.04  # a foot, or a hand's tip
_CORRECTION_SETTLES_IN = 0.04
# The evidence for a twist is a bend's sine, cubed. These are weighed against it.
_REMEMBERED_TWIST = 0.1
_NO_TWIST = 0.02
_TWIST_FADES_OVER = 0.5  # radians before the widest that a limb can twist
_WIDEST_LEG_TWIST = np.radians(90)
_WIDEST_ARM_TWIST = np.radians(170)
_UPRIGHT_PERCENTILE = 70
_LENGTH_OUTLIER = 0.3  # as a share of a bone's median length
_COLLAPSED = 0.8  # as a share of the other side's length
_STEEPEST_FOOT = 0.7  # its slope's sine, squared
_SOLE = 0.02  # leg lengths
_END_BONE = 0.5  # as a share of its own offset

Points = dict[str, Array]  # each joint's path, (frames, 3)


def by_joint(points: Array, layout: Layout) -> Points:
    """From (frames, joints, 3), in the layout's order."""
    return dict(zip(layout.joints, np.moveaxis(points, 1, 0), strict=True))


def upright_frames(at: Points, layout: Layout) -> Array:
    """The frames in which the body is most stretched out, as a mask, (frames,)."""
    height = length(at[layout.chest] - at["AnkleLeft"]) + length(at[layout.chest] - at["AnkleRight"])
    height = height - length(at["AnkleLeft"] - at["AnkleRight"])
    return np.asarray(height >= np.percentile(height, _UPRIGHT_PERCENTILE))


class _Fit:
    def __init__(self, points: Array, layout: Layout, rate: float) -> None:
        self.at = by_joint(points, layout)
        self.layout = layout
        self.rate = rate
        self.upright = upright_frames(self.at, layout)
        self.world: dict[str, Array] = {}  # rotations, (frames, 4)
        self.offsets: dict[str, Array] = {}  # (3,)

    def line(self, joint: str) -> Array:
        return np.asarray(self.at[joint] - self.at[self.layout.parents[joint]])

    def children(self, joint: str) -> list[str]:
        return [child for child, parent in self.layout.parents.items() if parent == joint]

    def hang(self, joint: str, direction: Array | None = None) -> None:
        """Fix a joint's offset: its mean length, along where it usually lies in its parent's frame."""
        if direction is None:
            direction = rotations.unrotate(self.world[self.layout.parents[joint]], self.line(joint)).mean(axis=0)
        lengths = length(self.line(joint))
        median = np.median(lengths)
        typical = np.abs(lengths - median) <= _LENGTH_OUTLIER * median  # a lost joint is no measurement
        self.offsets[joint] = unit(direction) * (lengths[typical].mean() if typical.any() else median)

    def trunk(self, joint: str, up: Array, across: Array) -> None:
        """Turned by two directions, so that standing upright is no turn but the heading."""
        frame = (
            rotations.aligning(X, Z, across, up)
            if len(self.children(joint)) > 1
            else rotations.aligning(Z, X, up, across)
        )
        heading = rotations.aligning(Z, X, Z, across)
        usual = rotations.mean(rotations.relative(heading, frame)[self.upright])
        self.world[joint] = rotations.multiply(frame, rotations.inverse(usual))
        for child in self.children(joint):
            self.hang(child)

    def aim(self, joint: str, child: str, rest: Array | None = None, calm: float = 0.0) -> None:
        """The shortest swing from the parent's frame that points the joint at its child.

        `calm`, in seconds, is for hands and feet: sensors place them worst of all, even pointing back up the limb.
        """
        above = self.world[self.layout.parents[joint]]
        line = self.line(child)
        self.hang(child, rotations.unrotate(above, line)[self.upright].mean(axis=0) if rest is None else rest)
        straight = unit(rotations.rotate(above, self.offsets[child]))
        if calm:
            believable = smoothstep(2 * dot(unit(line), straight) + 0.6)[:, None]
            line = smooth(believable * unit(line) + (1 - believable) * straight, calm, self.rate)
        self.world[joint] = rotations.multiply(rotations.between(straight, line), above)

    def limb(self, joints: list[str], along: Array, hinge: Array, widest_twist: float) -> None:
        upper, lower, end = joints
        self.aim(upper, lower, along)
        first, second = unit(self.line(lower)), unit(self.line(end))
        # The twist turns the hinge into the plane of the bend. A straight limb has none, so the
        # twist is averaged over time, weighted by the bend, and drifts to zero without evidence.
        bend = cross(first, second)
        carried = rotations.rotate(self.world[upper], hinge)
        seen = np.column_stack([dot(carried, bend), dot(cross(carried, bend), first)])
        believable = smoothstep((widest_twist - np.abs(np.arctan2(seen[:, 1], seen[:, 0]))) / _TWIST_FADES_OVER)
        weighted = seen * (believable * length(bend) ** 2)[:, None]
        remembered = _REMEMBERED_TWIST * smooth(weighted, _TWIST_REMEMBERED_FOR, self.rate)
        steady = smooth(weighted, _TWIST_SETTLES_IN, self.rate) + remembered + [_NO_TWIST, 0]
        twist = smooth(np.unwrap(np.arctan2(steady[:, 1], steady[:, 0])), _TWIST_SETTLES_IN, self.rate)
        self.world[upper] = rotations.multiply(rotations.about(first, twist), self.world[upper])
        self.aim(lower, end, along)

    def body(self) -> None:
        at = self.at
        layout = self.layout
        hips, shoulders = (unit(at[f"{part}Left"] - at[f"{part}Right"]) for part in ("Hip", "Shoulder"))
        root, spine = layout.joints[:2]
        seat = (at["HipLeft"] + at["HipRight"]) / 2
        self.trunk(
            root, unit(at[layout.chest] - seat) + unit(at[spine] - seat), smooth(hips, _HIPS_SETTLE_IN, self.rate)
        )
        self.trunk(spine, self.line(layout.chest), hips + shoulders)
        self.trunk(layout.chest, unit(at["Head"] - at[layout.chest]), shoulders)
        if layout.parents["Head"] != layout.chest:
            self.aim(layout.parents["Head"], "Head")
        for side, sign in (("Left", 1), ("Right", -1)):
            self.limb([part + side for part in ("Hip", "Knee", "Ankle")], -Z, X, _WIDEST_LEG_TWIST)
            arm = [part + side for part in ("Shoulder", "Elbow", "Wrist")]
            self.limb(arm, sign * X, -sign * Z, _WIDEST_ARM_TWIST)
            foot = self.line(f"Foot{side}")[self.upright]
            rise = np.median(foot[:, 2] / length(foot).clip(1e-9))
            at_rest = -np.sqrt(1 - min(rise**2, _STEEPEST_FOOT)) * Y + min(rise, 0) * Z
            self.aim(f"Ankle{side}", f"Foot{side}", at_rest, calm=_TIP_SETTLES_IN)
            self.aim(f"Wrist{side}", f"Hand{side}", sign * X, calm=_HAND_SETTLES_IN)
            if f"HandTip{side}" in at:
                self.aim(f"Hand{side}", f"HandTip{side}", sign * X, calm=_TIP_SETTLES_IN)
                self.hang(f"Thumb{side}")
        for part in ("Knee", "Ankle", "Elbow", "Wrist"):
            # A limb that is hidden for most of a take collapses; its twin knows better.
            short, long = sorted((self.offsets[part + side] for side in ("Left", "Right")), key=np.linalg.norm)
            if length(short) < _COLLAPSED * length(long):
                short[:] = unit(short) * length(long)


def fit(points: Array, layout: Layout, rate: float) -> Motion:
    """`points` is (frames, joints, 3), Z up, in the layout's order."""
    solved = _Fit(points, layout, rate)
    solved.body()
    names: list[str] = []
    waiting = layout.joints[:1]
    while waiting:
        names.append(waiting.pop())
        waiting += solved.children(names[-1])[::-1]
    parents = tuple(names.index(layout.parents[name]) if layout.parents[name] else -1 for name in names)
    offsets = np.array([solved.offsets.get(name, np.zeros(3)) for name in names])
    turns = rotations.identity(len(points), len(names))
    for j, name in enumerate(names):
        if name in solved.world:
            turns[:, j] = rotations.relative(
                solved.world.get(layout.parents[name], rotations.IDENTITY), solved.world[name]
            )
    offsets[0, 2] = -sum(solved.offsets[f"{part}Left"][2] for part in ("Hip", "Knee", "Ankle", "Foot"))
    offsets[0, 2] *= 1 + _SOLE
    translations = np.tile(offsets, (len(points), 1, 1))
    translations[:, 0] = points[:, 0]
    tips = np.array([np.zeros(3) if solved.children(name) else _END_BONE * offsets[j] for j, name in enumerate(names)])
    for side in ("Left", "Right"):
        tips[names.index(f"Foot{side}")] = reject(tips[names.index(f"Foot{side}")], Z)
    skeleton = Skeleton(tuple(names), parents, rotations.identity(len(names)), offsets, tips)
    motion = Motion(skeleton, rate, rotations.continuous(turns), translations, unit_scales(len(points), len(names)))
    return _closer(motion, np.stack([solved.at[name] for name in names], axis=1))


def _closer(motion: Motion, seen: Array) -> Motion:
    """A sensor's bones stretch and its shoulders shrug, so copying directions leaves joints beside their marks.

    Move the body by the error that its joints share, then turn each limb towards its marks, (frames, joints, 3).
    """
    skeleton = motion.skeleton
    translations = np.array(motion.translations)
    translations[:, 0] += smooth(np.median(seen - positions(motion), axis=1), _CORRECTION_SETTLES_IN, motion.rate)
    motion = replace(motion, translations=translations)
    for parts in (("Shoulder", "Elbow", "Wrist"), ("Hip", "Knee", "Ankle")):
        for side in ("Left", "Right"):
            top, *below = (skeleton.index(part + side) for part in parts)
            world = place(motion, below)
            lines = np.stack([world[j].position - world[top].position for j in below])
            marks = np.moveaxis(seen[:, below], 1, 0) - world[top].position
            swing = cross(lines, marks).sum(axis=0) / dot(lines, lines).sum(axis=0)[:, None].clip(1e-12)
            swing = smooth(swing, _CORRECTION_SETTLES_IN, motion.rate)
            motion = with_world(motion, top, rotations.multiply(rotations.from_vector(swing), world[top].rotation))
    return motion
