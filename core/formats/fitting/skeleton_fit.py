"""Rotations of a rigid skeleton from joint positions. The rest pose is a T-pose facing -Y."""

from dataclasses import replace

import numpy as np

from ...clip.kinematics import place, positions
from ...clip.motion import Motion, unit_scales
from ...clip.posing import with_world
from ...clip.skeleton import Skeleton
from ...maths import quat
from ...maths.filters import smooth
from ...maths.vectors import Array, X, Y, Z, cross, dot, length, reject, smoothstep, unit
from .cloud import Points
from .layouts import Layout
from .upright import upright_frames

# Seconds of smoothing.
_TWIST_SETTLES_IN = 0.06
_TWIST_REMEMBERED_FOR = 0.4
_HIPS_SETTLE_IN = 0.02
_HAND_SETTLES_IN = 0.025
_TIP_SETTLES_IN = 0.04  # a foot, or a hand's tip
_CORRECTION_SETTLES_IN = 0.04
_MARKERS_SETTLE_IN = 0.008
# The evidence for a twist is a bend's sine, cubed. These are weighed against it.
_REMEMBERED_TWIST = 0.1
_NO_TWIST = 0.02
_TWIST_FADES_OVER = 0.5  # radians before the widest that a limb can twist
_WIDEST_LEG_TWIST = np.radians(90)
_WIDEST_ARM_TWIST = np.radians(170)
_LENGTH_OUTLIER = 0.3  # as a share of a bone's median length
_COLLAPSED = 0.8  # as a share of the other side's length
_STEEPEST_FOOT = 0.7  # its slope's sine, squared
_FLAT_PERCENTILE = 25  # of a foot's heights, below which it stands
_SOLE = 0.02  # leg lengths
_END_BONE = 0.5  # as a share of its own offset
_SIDES = (("Left", 1), ("Right", -1))


def twist_of(hinge: Array, first: Array, second: Array, widest: float, rate: float) -> Array:
    """The turn about the first of two bones, (frames,), that brings its hinge into the plane of their bend.

    All three are directions, (frames, 3). A straight limb has no such plane, so the twist is averaged over time,
    weighted by the bend, and drifts to zero without evidence.
    """
    bend = cross(first, second)
    seen = np.column_stack([dot(hinge, bend), dot(cross(hinge, bend), first)])
    believable = smoothstep((widest - np.abs(np.arctan2(seen[:, 1], seen[:, 0]))) / _TWIST_FADES_OVER)
    weighted = seen * (believable * length(bend) ** 2)[:, None]
    remembered = _REMEMBERED_TWIST * smooth(weighted, _TWIST_REMEMBERED_FOR, rate)
    steady = smooth(weighted, _TWIST_SETTLES_IN, rate) + remembered + [_NO_TWIST, 0]
    return smooth(np.unwrap(np.arctan2(steady[:, 1], steady[:, 0])), _TWIST_SETTLES_IN, rate)


class _Fit:
    def __init__(self, at: Points, layout: Layout, rate: float) -> None:
        self.at = at
        self.layout = layout
        self.rate = rate
        self.upright = upright_frames(at, layout.chest)
        self.world: dict[str, Array] = {}  # rotations, (frames, 4)
        self.offsets: dict[str, Array] = {}  # (3,)

    def line(self, joint: str) -> Array:
        return np.asarray(self.at[joint] - self.at[self.layout.parents[joint]])

    def children(self, joint: str) -> list[str]:
        return [child for child, parent in self.layout.parents.items() if parent == joint]

    def hang(self, joint: str, direction: Array | None = None) -> None:
        """Fix a joint's offset: its mean length, along where it usually lies in its parent's frame."""
        if direction is None:
            direction = quat.unrotate(self.world[self.layout.parents[joint]], self.line(joint)).mean(axis=0)
        lengths = length(self.line(joint))
        median = np.median(lengths)
        typical = np.abs(lengths - median) <= _LENGTH_OUTLIER * median  # a lost joint is no measurement
        self.offsets[joint] = unit(direction) * (lengths[typical].mean() if typical.any() else median)

    def trunk(self, joint: str, up: Array, across: Array) -> None:
        """Turned by two directions, so that standing upright is no turn but the heading."""
        frame = quat.aligning(X, Z, across, up) if len(self.children(joint)) > 1 else quat.aligning(Z, X, up, across)
        heading = quat.aligning(Z, X, Z, across)
        usual = quat.mean(quat.relative(heading, frame)[self.upright])
        self.world[joint] = quat.multiply(frame, quat.inverse(usual))
        for child in self.children(joint):
            self.hang(child)

    def aim(self, joint: str, child: str, rest: Array | None = None, calm: float = 0.0) -> None:
        """The shortest swing from the parent's frame that points the joint at its child.

        `calm`, in seconds, is for hands and feet: sensors place them worst of all, even pointing back up the limb.
        """
        above = self.world[self.layout.parents[joint]]
        line = self.line(child)
        self.hang(child, quat.unrotate(above, line)[self.upright].mean(axis=0) if rest is None else rest)
        straight = unit(quat.rotate(above, self.offsets[child]))
        if calm:
            believable = smoothstep(2 * dot(unit(line), straight) + 0.6)[:, None]
            line = smooth(believable * unit(line) + (1 - believable) * straight, calm, self.rate)
        self.world[joint] = quat.multiply(quat.between(straight, line), above)

    def limb(self, joints: list[str], along: Array, hinge: Array, widest_twist: float) -> None:
        upper, lower, end = joints
        self.aim(upper, lower, along)
        first, second = unit(self.line(lower)), unit(self.line(end))
        twist = twist_of(quat.rotate(self.world[upper], hinge), first, second, widest_twist, self.rate)
        self.world[upper] = quat.multiply(quat.about(first, twist), self.world[upper])
        self.aim(lower, end, along)

    def leg(self, side: str, standing: Array, calm: float) -> None:
        """`standing` masks the frames in which the foot is as it is to be at rest."""
        self.limb([part + side for part in ("Hip", "Knee", "Ankle")], -Z, X, _WIDEST_LEG_TWIST)
        foot = self.line(f"Foot{side}")[standing]
        rise = np.median(foot[:, 2] / length(foot).clip(1e-9))
        at_rest = -np.sqrt(1 - min(rise**2, _STEEPEST_FOOT)) * Y + min(rise, 0) * Z
        self.aim(f"Ankle{side}", f"Foot{side}", at_rest, calm)

    def arm(self, side: str, sign: int) -> None:
        self.limb([part + side for part in ("Shoulder", "Elbow", "Wrist")], sign * X, -sign * Z, _WIDEST_ARM_TWIST)

    def roll(self, joint: str, child: str, crossbar: Array, usual: Array | None = None) -> None:
        """Turn a bone about itself with a line across it, (frames, 3), which lies along Y at rest, either way round.

        Where `usual` masks frames, the line lies as it does in those instead.
        """
        along = unit(self.offsets[child])
        seen = unit(reject(quat.unrotate(self.world[joint], crossbar), along))
        at_rest = Y * (-1 if seen[:, 1].mean() < 0 else 1) if usual is None else seen[usual].mean(axis=0)
        angles = np.unwrap(np.arctan2(dot(cross(at_rest, seen), along), dot(at_rest, seen)))
        angles = smooth(angles, _HAND_SETTLES_IN, self.rate)
        self.world[joint] = quat.multiply(self.world[joint], quat.about(along, angles))

    def motion(self) -> Motion:
        layout, frames = self.layout, len(self.upright)
        names: list[str] = []
        waiting = layout.joints[:1]
        while waiting:
            names.append(waiting.pop())
            waiting += self.children(names[-1])[::-1]
        parents = tuple(names.index(layout.parents[name]) if layout.parents[name] else -1 for name in names)
        offsets = np.array([self.offsets.get(name, np.zeros(3)) for name in names])
        rotations = quat.identity(frames, len(names))
        for j, name in enumerate(names):
            if name in self.world:
                above = self.world.get(layout.parents[name], quat.IDENTITY)
                rotations[:, j] = quat.relative(above, self.world[name])
        offsets[0, 2] = -sum(self.offsets[f"{part}Left"][2] for part in ("Hip", "Knee", "Ankle", "Foot"))
        offsets[0, 2] *= 1 + _SOLE
        translations = np.tile(offsets, (frames, 1, 1))
        translations[:, 0] = self.at[names[0]]
        tips = np.array(
            [np.zeros(3) if self.children(name) else _END_BONE * offsets[j] for j, name in enumerate(names)]
        )
        for side, _ in _SIDES:
            tips[names.index(f"Foot{side}")] = reject(tips[names.index(f"Foot{side}")], Z)
        skeleton = Skeleton(tuple(names), parents, quat.identity(len(names)), offsets, tips)
        return Motion(skeleton, self.rate, quat.continuous(rotations), translations, unit_scales(frames, len(names)))


def fit_sensor(at: Points, layout: Layout, rate: float) -> Motion:
    """For a depth sensor, whose joints are unsteady."""
    fit = _Fit(at, layout, rate)
    hips, shoulders = (unit(at[f"{part}Left"] - at[f"{part}Right"]) for part in ("Hip", "Shoulder"))
    root, spine = layout.joints[:2]
    seat = (at["HipLeft"] + at["HipRight"]) / 2
    fit.trunk(root, unit(at[layout.chest] - seat) + unit(at[spine] - seat), smooth(hips, _HIPS_SETTLE_IN, rate))
    fit.trunk(spine, fit.line(layout.chest), hips + shoulders)
    fit.trunk(layout.chest, unit(at["Head"] - at[layout.chest]), shoulders)
    if layout.parents["Head"] != layout.chest:
        fit.aim(layout.parents["Head"], "Head")
    for side, sign in _SIDES:
        fit.leg(side, fit.upright, _TIP_SETTLES_IN)
        fit.arm(side, sign)
        fit.aim(f"Wrist{side}", f"Hand{side}", sign * X, calm=_HAND_SETTLES_IN)
        if f"HandTip{side}" in at:
            fit.aim(f"Hand{side}", f"HandTip{side}", sign * X, calm=_TIP_SETTLES_IN)
            fit.hang(f"Thumb{side}")
    for part in ("Knee", "Ankle", "Elbow", "Wrist"):
        # A limb that is hidden for most of a take collapses; its twin knows better.
        short, long = sorted((fit.offsets[part + side] for side in ("Left", "Right")), key=np.linalg.norm)
        if length(short) < _COLLAPSED * length(long):
            short[:] = unit(short) * length(long)
    return _limbs_closer(_body_closer(fit.motion(), at), at, _CORRECTION_SETTLES_IN)


def fit_markers(at: Points, layout: Layout, rate: float, rotations: dict[str, Array], crossbars: Points) -> Motion:
    """For joint centres, with the world rotations of the trunk, and lines across the bones whose roll is known."""
    fit = _Fit(at, layout, rate)
    fit.world |= rotations
    for joint in rotations:
        for child in fit.children(joint):
            fit.hang(child)
    if "Neck" in at:
        fit.aim("Neck", "Head", Z)
    for side, sign in _SIDES:
        height = at[f"Ankle{side}"][:, 2] + at[f"Foot{side}"][:, 2]
        standing = height <= np.percentile(height, _FLAT_PERCENTILE)
        fit.leg(side, standing, calm=0)
        if f"Ankle{side}" in crossbars:
            fit.roll(f"Ankle{side}", f"Foot{side}", crossbars[f"Ankle{side}"], standing)
        if f"Elbow{side}" in at:
            fit.aim(f"Collarbone{side}", f"Shoulder{side}")
            fit.arm(side, sign)
            if f"Elbow{side}" in crossbars:
                fit.roll(f"Elbow{side}", f"Wrist{side}", crossbars[f"Elbow{side}"])
            fit.aim(f"Wrist{side}", f"Hand{side}", calm=_MARKERS_SETTLE_IN)
            fit.offsets[f"Hand{side}"] = sign * length(fit.offsets[f"Hand{side}"]) * X  # its marker is on its back
    return _limbs_closer(fit.motion(), at, _MARKERS_SETTLE_IN)


def _body_closer(motion: Motion, at: Points) -> Motion:
    """A sensor's bones stretch and its shoulders shrug. This moves the body by the error that its joints share."""
    errors = np.stack([at[name] for name in motion.skeleton.names], axis=1) - positions(motion)
    translations = np.array(motion.translations)
    translations[:, 0] += smooth(np.median(errors, axis=1), _CORRECTION_SETTLES_IN, motion.rate)
    return replace(motion, translations=translations)


def _limbs_closer(motion: Motion, at: Points, settles_in: float) -> Motion:
    """Copying directions leaves joints beside their marks, so each limb is turned towards them."""
    skeleton = motion.skeleton
    for parts in (("Shoulder", "Elbow", "Wrist"), ("Hip", "Knee", "Ankle")):
        for side, _ in _SIDES if f"{parts[1]}Left" in at else ():
            top, *below = (skeleton.index(part + side) for part in parts)
            world = place(motion, below)
            lines = np.stack([world[j].position - world[top].position for j in below])
            marks = np.stack([at[part + side] for part in parts[1:]]) - world[top].position
            swing = cross(lines, marks).sum(axis=0) / dot(lines, lines).sum(axis=0)[:, None].clip(1e-12)
            swing = smooth(swing, settles_in, motion.rate)
            motion = with_world(motion, top, quat.multiply(quat.from_vector(swing), world[top].rotation))
    return motion
