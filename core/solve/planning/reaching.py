"""Getting a hand to a handhold, or to a thing that it reached for, with an arm of another length."""

from dataclasses import dataclass

import numpy as np

from ...anatomy import measurements
from ...anatomy.solids import collision_shapes
from ...clip.kinematics import paths, placement
from ...clip.motion import Motion
from ...contact.contact import HANDS, Contact
from ...maths import quat
from ...maths.vectors import HORIZONTAL, Array, Z, length, unit
from ..holds import Hold

# In arm lengths. They were chosen by eye.
_FULL_REACH = 0.96
_NEAREST = 0.4  # how close, over the ground, a shoulder comes to a high thing
_LEANING = 0.3  # what the trunk adds to a level reach
_STRETCHING_UP = 0.06  # and to one straight up
_STOOPING = 1.5  # and to one straight down, with the knees
_TIPTOE = 0.1


@dataclass(frozen=True, eq=False)
class Handhold:
    contact: Contact
    motion: Motion
    wrist: Array  # (frames, 3): where it belongs
    rotation: Array  # (frames, 4)

    @staticmethod
    def of(contact: Contact, motion: Motion, original: Motion) -> "Handhold":
        """The palm goes where the original's is. A pin holds the wrist."""
        theirs, ours = (collision_shapes(clip).only([contact.part]) for clip in (original, motion))
        hand = placement(original, int(theirs.joints[0]))
        rotation = quat.difference(quat.multiply(hand.rotation, theirs.rotations[0]), ours.rotations[0])
        palm = quat.rotate(hand.rotation, theirs.offsets[0]) - quat.rotate(rotation, ours.offsets[0])
        return Handhold(contact, motion, hand.position + palm * (contact.origin != "pinned"), rotation)

    def _arm(self) -> tuple[Array, Array, float]:
        """The shoulder and the wrist as they are proposed, (frames, 3), and the arm's length."""
        arm = self.motion.skeleton.humanoid("Reaching").arms[HANDS.index(self.contact.part)]
        shoulder, wrist = paths(self.motion, [arm.upper, arm.end])
        return shoulder, wrist, measurements.limb_length(self.motion, arm)

    def body_offset(self, rise: Array) -> Array:
        """The level way, (3,), to where the body can reach it: as far off as in the proposal, or closer under it.

        `rise` is how much higher the body will be, (frames,).
        """
        shoulder, wrist, arm = self._arm()
        frames = self.contact.frames
        level = np.median((wrist - shoulder)[frames], axis=0) * HORIZONTAL
        above = np.median((self.wrist[:, 2] - shoulder[:, 2] - rise)[frames]) - _TIPTOE * arm
        furthest = np.sqrt(max((_FULL_REACH * arm) ** 2 - max(above, 0) ** 2, (_NEAREST * arm) ** 2))
        closer = max(length(level) - furthest, 0) * unit(level)
        return np.asarray(np.median((self.wrist - wrist)[frames], axis=0) * HORIZONTAL + closer)

    def _line(self, hips: Array) -> tuple[Array, Array, float]:
        """From the shoulder to the wrist's place, (frames, 3), how far the arm reaches, (frames,), and its length."""
        shoulder, wrist, arm = self._arm()
        return self.wrist - shoulder - hips, np.maximum(_FULL_REACH * arm, length(wrist - shoulder)), arm

    def rise_needed(self, hips: Array) -> Array:
        """By how much the shoulder is too low, (frames,), once the body has these offsets, (frames, 3)."""
        line, reach, _ = self._line(hips)
        short = np.maximum(length(line) - reach, 0) * np.maximum(unit(line) @ Z, 0)
        return np.asarray(short * np.isin(np.arange(len(line)), range(self.contact.start, self.contact.stop)))

    def hold(self, hips: Array) -> tuple[Hold, Array]:
        """As near as arm and trunk get without strain, and the metres that are then missing, (held frames,)."""
        line, reach, arm = self._line(hips)
        by_trunk = np.interp(unit(line) @ Z, [-1, 0, 1], [_STOOPING, _LEANING, _STRETCHING_UP])
        missing = np.maximum(length(line) - reach - arm * by_trunk, 0)
        weight = np.zeros(len(line))
        weight[self.contact.frames] = 1
        joint = self.motion.skeleton.humanoid("Reaching").by_name()[self.contact.part]
        hold = Hold(joint, weight, self.wrist - missing[:, None] * unit(line), self.rotation, is_far=True)
        return hold, missing[self.contact.frames]
