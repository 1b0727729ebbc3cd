"""A clip's arms as the detectors see them. Arrays are (samples, left and right, ...), and lengths in arm lengths."""

import numpy as np

from ...anatomy import measurements
from ...anatomy.hand.props import held_props
from ...anatomy.solids import sampled_frames, thinned, thinning
from ...anatomy.standard_pose import FORWARD
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...maths import quat
from ...maths.filters import derivative, running_max, runs, smooth
from ...maths.vectors import Array, Z, angle_between, dot, length, unit

_BLUR = 0.08  # beats


class Arms:
    def __init__(self, motion: Motion) -> None:
        limbs = motion.skeleton.humanoid("Hands").arms
        frames = sampled_frames(motion)
        self.motion, self.solids = motion, thinned(motion)
        self.size = measurements.limb_length(motion, limbs[0])
        # A cartoon's legs are short for its pace.
        leg = measurements.foot_scale(measurements.leg_length(motion), motion.skeleton.stature)
        self.beat = float(np.sqrt(leg / measurements.GRAVITY) * motion.rate / thinning(motion))  # samples
        self.shoulders, self.elbows, self.wrists = (
            positions(motion, joints)[frames] / self.size for joints in zip(*(own.joints for own in limbs), strict=True)
        )
        self.hand_shapes = self.solids.body.indices(["left_hand", "right_hand"])
        self.palms = self.solids.centres[:, self.hand_shapes] / self.size
        self.lines = self.wrists - self.shoulders
        self.forearms = unit(self.wrists - self.elbows)
        self.bends = angle_between(self.elbows - self.shoulders, self.forearms)
        self.lifts = angle_between(self.elbows - self.shoulders, -Z)  # of the upper arms, from straight down
        self.slopes = unit(self.lines)[..., 2]
        self.is_armed = np.isin(range(2), [prop.side for prop in held_props(motion)])
        # A boxer's chest is turned away from what he faces.
        facing = [name for name in ("chest", "head") if name in self.solids.body.names]
        from_chest = self.palms - self.solids.centres[:, self.solids.body.indices(["chest"])] / self.size
        forwards = quat.rotate(self.solids.rotations[:, self.solids.body.indices(facing)], FORWARD)
        self.ahead = dot(from_chest[:, :, None], forwards[:, None]).max(axis=2)

    def __len__(self) -> int:
        return len(self.palms)

    def seen_from(self, shape: str, points: Array) -> Array:
        """Points, (samples, 2, 3), in the axes of a part of the body: X to its left, -Y ahead and Z up."""
        index = self.solids.body.names.index(shape)
        centre, rotation = self.solids.centres[:, index, None], self.solids.rotations[:, index, None]
        return quat.unrotate(rotation, points - centre / self.size)

    def velocity(self, path: Array) -> Array:
        """In a beat."""
        return derivative(smooth(path, _BLUR, self.beat), self.beat)

    def extent(self, path: Array, beats: float) -> Array:
        """The size of the box around a path, (samples, ..., axes), in so many beats about each sample."""
        reach = max(round(beats * self.beat / 2), 1)
        return length(running_max(path, reach) + running_max(-path, reach))

    def spells(self, begins: Array, lasts: Array, shortest: float, share: float = 0.0) -> Array:
        """The stretches of `lasts` that take so many beats or the whole clip, with more than a share of `begins`."""
        found = np.zeros(len(self), bool)
        for start, stop in runs(lasts):
            is_long = stop - start >= min(shortest * self.beat, len(self))
            found[start:stop] = is_long and begins[start:stop].mean() > share
        return found

    def without_gaps(self, mask: Array, beats: float) -> Array:
        """A mask, (samples,), with its shorter gaps filled."""
        filled = np.array(mask)
        for start, stop in runs(~mask):
            filled[start:stop] = stop - start < beats * self.beat and start > 0 and stop < len(mask)
        return filled
