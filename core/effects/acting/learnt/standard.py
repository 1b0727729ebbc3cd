"""A clip on the standard body, where a style means the same whatever the rig."""

from dataclasses import replace
from functools import cache, cached_property, lru_cache

import numpy as np

from ....analysis import signals
from ....analysis.bends import bends
from ....analysis.carriage import free_arms, hanging_arms
from ....analysis.strides import find_strides
from ....anatomy import measurements
from ....anatomy.footing import footing
from ....anatomy.retargeting import retarget_clip
from ....anatomy.standard_pose import t_pose
from ....clip.kinematics import placement, positions
from ....clip.motion import Motion
from ....clip.posing import with_world
from ....display import sample
from ....maths import quat
from ....maths.filters import envelope, smooth
from ....maths.vectors import Array, Z, ramp, unit
from .model import BONES, WEAKEST_WAVE, waves

_IN_HEADING = ("Hips", "UpperArm.L", "UpperArm.R")  # parents come first
_LOOSE_ELBOW = np.radians([50, 80])  # the bend over which a standing body's arm comes to be at work
_STRIDE_BLUR = 3.0  # beats
_RUNNERS_ARM = (0.35, 0.6)  # how far down the upper arm must point on the whole


@cache
def _standard_body() -> Motion:
    return sample.CLIPS["wave"]().take(slice(0, 2))


class Standard:
    def __init__(self, clip: Motion, name: str) -> None:
        self.clip = clip
        self.has_arms = bool(clip.skeleton.humanoid("A style").arms)
        self.motion = replace(retarget_clip(clip, _standard_body(), name).motion, loop_view=clip.loop_view)
        self.beat = measurements.beat(clip)
        self.strides = find_strides(clip)
        self.facing = quat.about(Z, signals.heading(self.motion))  # (frames, 4)
        self._swings: dict[tuple[float, float], Array] = {}

    def blurred(self, values: Array, beats: float) -> Array:
        return smooth(values, beats * self.beat, self.motion.rate, mirrored=True)

    @cached_property
    def rotations(self) -> Array:
        """(frames, BONES, 4)."""
        skeleton = self.motion.skeleton
        rotations = np.array(self.motion.rotations[:, [skeleton.index(bone) for bone in BONES]])
        for bone in _IN_HEADING:
            world = placement(self.motion, skeleton.index(bone)).rotation
            rotations[:, BONES.index(bone)] = quat.relative(self.facing, world)
        return quat.continuous(rotations)

    @cached_property
    def arm_lines(self) -> Array:
        """The directions of upper arm and forearm in the heading's frame, (frames, 2, 2, 3). The right is mirrored."""
        arms = self.motion.skeleton.humanoid("A style").arms
        lines = np.stack([unit(np.diff(positions(self.motion, arm.joints), axis=1)) for arm in arms], axis=1)
        return np.asarray(quat.unrotate(self.facing[:, None, None], lines) * [[[1, 1, 1]], [[-1, 1, 1]]])

    @cached_property
    def elbows(self) -> Array:
        """Their bend, (frames, 2)."""
        return np.asarray(bends(self.motion)[:, 2:].clip(0))

    @cached_property
    def free(self) -> Array:
        """From 1 to 0 as a hand comes to hold or rest on something, (frames, 2)."""
        return free_arms(self.clip) if self.has_arms else np.zeros((len(self.clip), 2))

    @cached_property
    def idle(self) -> Array:
        """From 1 to 0 as an arm comes to do the action, (frames, 2). A bent one is idle only in a walk or run."""
        if not self.has_arms:
            return self.free
        bent = ramp(envelope(self.elbows, self.beat, self.motion.rate), *_LOOSE_ELBOW)
        stepping = self.strides.stepping[:, None]
        hanging = hanging_arms(self.clip) * np.maximum(1 - bent, stepping)
        points_down = ramp(self.blurred(-self.arm_lines[:, :, 0, 2], beats=1.5), *_RUNNERS_ARM)
        pumping = points_down * stepping * self.strides.running[:, None]
        return np.asarray(self.blurred(np.maximum(hanging, pumping), beats=0.6) * self.free)

    def swing(self, inner: float, outer: float) -> Array:
        """The movement that lies between two blurs of so many beats, as rotation vectors, (frames, BONES, 3)."""
        if (inner, outer) not in self._swings:
            fine, coarse = (quat.normalized(self.blurred(self.rotations, beats)) for beats in (inner, outer))
            self._swings[inner, outer] = quat.swing(fine, coarse)
        return self._swings[inner, outer]

    def stride_swing(self) -> Array:
        """The movement about the usual pose of the strides nearby, (frames, BONES, 3)."""
        flat = self.rotations.reshape(len(self.rotations), -1)
        harmonics = waves(self.strides.phases)[:, 1:] * self.strides.stepping[:, None]
        # A blur alone would take some of the swing for the pose, at the ends of a clip above all.
        fitted = np.linalg.lstsq(harmonics, flat - flat.mean(axis=0), rcond=WEAKEST_WAVE)[0]
        usual = self.blurred(flat - harmonics @ fitted, _STRIDE_BLUR).reshape(self.rotations.shape)
        return quat.swing(self.rotations, quat.normalized(usual))

    def changed(self, change: Array) -> Motion:
        """The clip on its own rig, with the bones above the legs turned further by (frames, BONES, 3)."""
        skeleton = self.motion.skeleton
        rotations = quat.turned_by(change, self.rotations)
        local = [index for index, bone in enumerate(BONES) if bone not in _IN_HEADING]
        all_rotations = np.array(self.motion.rotations)
        all_rotations[:, [skeleton.index(BONES[index]) for index in local]] = rotations[:, local]
        styled = replace(self.motion, rotations=all_rotations)
        for bone in _IN_HEADING:
            world = quat.multiply(self.facing, rotations[:, BONES.index(bone)])
            styled = with_world(styled, skeleton.index(bone), world)
        return self._with_change(styled)

    @cached_property
    def _on_own_rig(self) -> tuple[Array, Array]:
        return signals.to_free(retarget_clip(self.motion, self.clip, "the style").motion)

    def _with_change(self, styled: Motion) -> Motion:
        """The clip, changed as its standard body is into the styled one."""
        plain_rotations, plain_translations = self._on_own_rig
        for measure in (t_pose, footing):  # it is the same body, on the same feet
            measure.share(self.motion, styled)
        styled_rotations, styled_translations = signals.to_free(retarget_clip(styled, self.clip, "the style").motion)
        rotations, translations = signals.to_free(self.clip)
        rotations = quat.multiply(quat.difference(styled_rotations, plain_rotations), rotations)
        return signals.from_free(rotations, translations + styled_translations - plain_translations, self.clip)


@lru_cache(maxsize=2)
def of_this_clip(clip: Motion) -> Standard:
    """Kept, because a slider asks again on every change. It holds its clip, so it cannot be `cached` of that."""
    return Standard(clip, "this clip")
