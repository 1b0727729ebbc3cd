"""A style as the difference between two clips, by role and step phase, on a standard body."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.contacts import GRAVITY
from ...analysis.gait import find_gait
from ...anatomy import measurements
from ...anatomy.conform import conform
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...display import sample
from ...errors import MotionError, UsageError
from ...maths import rotations
from ...maths.filters import smooth
from ...maths.vectors import Array
from ...settings import setting
from ...solve import foot_placement
from ..base import Context

VERSION = 1
# The stored order. These are the sample character's bones, in its T-pose.
_BONES = (
    *("Hips", "Spine", "Chest", "Neck", "Head"),
    *(
        f"{bone}.{side}"
        for side in "LR"
        for bone in ("Shoulder", "UpperArm", "Forearm", "Hand", "Thigh", "Shin", "Foot", "Toe")
    ),
)
_HARMONICS = 3
_SHAPE = (1 + 2 * _HARMONICS, 3 * len(_BONES) + 1)


def _standard(motion: Motion, name: str) -> Motion:
    motion.skeleton.humanoid("A saved style")
    return conform(motion, sample.CLIPS["wave"]().take(slice(0, 2)), name).motion


def _waves(motion: Motion) -> tuple[Array, Array]:
    """The constant and the harmonics of the stride at each frame, and which frames step."""
    gait = find_gait(motion)
    phases, stepping = (gait.phases, gait.stepping) if gait else (np.zeros(len(motion)), np.zeros(len(motion), bool))
    angles = 2 * np.pi * np.outer(smooth(phases, 0.05, motion.rate), range(1, _HARMONICS + 1))
    share = smooth(stepping.astype(float), 0.15, motion.rate, mirrored=True)[:, None]
    return np.column_stack([np.ones(len(motion)), share * np.cos(angles), share * np.sin(angles)]), stepping


def _cadence(motion: Motion) -> float:
    """Strides in a beat, so that bodies of any size compare. Zero without any."""
    gait = find_gait(motion)
    return (
        float(
            np.median(np.gradient(gait.phases)[gait.stepping])
            * motion.rate
            * np.sqrt(measurements.leg_length(motion) / GRAVITY)
        )
        if gait
        else 0.0
    )


@dataclass(frozen=True, eq=False)
class Style:
    tempo: float
    stride: float
    table: Array  # for each wave: every bone's turn in its parent's frame, and the hips' height

    @staticmethod
    def between(neutral: Motion, styled: Motion) -> "Style":
        originals = [clip.performance() for clip in (neutral, styled)]
        if min(map(len, originals)) < 4:
            raise MotionError("Learning a style needs at least four frames of each clip. Choose longer ones.")
        clips = [_standard(clip, name) for clip, name in zip(originals, ("neutral", "styled"), strict=True)]
        bones, parts = [clips[0].skeleton.index(bone) for bone in _BONES], [signals.split(clip) for clip in clips]
        usual, waves, tables = rotations.mean(parts[0].turns[:, bones]), [_waves(clip) for clip in originals], []
        steps = all(stepping.any() for _, stepping in waves)
        for own, (basis, stepping) in zip(parts, waves, strict=True):
            turns = rotations.to_vector(rotations.multiply(own.turns[:, bones], rotations.inverse(usual)))
            values = np.column_stack([turns.reshape(len(own), -1), own.offsets[:, 0, 2]])
            basis, values = (basis[stepping], values[stepping]) if steps else (basis * np.eye(_SHAPE[0])[0], values)
            tables.append(np.linalg.lstsq(basis, values, rcond=0.05)[0])
        cadences, strides = (
            [measure(clip) for clip in originals] for measure in (_cadence, foot_placement.stride_in_legs)
        )
        tempo, stride = (pair[1] / pair[0] if all(pair) else 1.0 for pair in (cadences, strides))
        return Style(tempo, stride, tables[1] - tables[0])

    def packed(self) -> list[float]:
        return [VERSION, *np.round([self.tempo, self.stride, *self.table.ravel()], 4).tolist()]

    @staticmethod
    def unpacked(numbers: Sequence[float]) -> "Style":
        if numbers and numbers[0] > VERSION:
            raise UsageError("This style was saved by a newer Motion Style. Update Motion Style.")
        if len(numbers) != 3 + np.prod(_SHAPE) or min(numbers[1:3]) <= 0:
            raise UsageError("There is no learnt style here. Use Save Style, and apply the preset that it makes.")
        return Style(numbers[1], numbers[2], np.reshape(numbers[3:], _SHAPE))

    def added_to(self, motion: Motion, amount: float) -> Motion:
        """The style is added on the standard body, and the difference that it makes there is carried back."""
        plain, (basis, stepping) = _standard(motion, "this clip"), _waves(motion)
        own, change = signals.split(plain), amount * basis @ self.table
        turns, offsets, bones = (
            np.array(own.turns),
            np.array(own.offsets),
            [plain.skeleton.index(bone) for bone in _BONES],
        )
        turns[:, bones] = rotations.multiply(
            rotations.from_vector(change[:, :-1].reshape(len(own), -1, 3)), turns[:, bones]
        )
        offsets[:, 0, 2] += change[:, -1]
        styled = signals.join(replace(own, turns=turns, offsets=offsets), plain, plain)
        (before, was), (after, now) = (
            signals.to_free(conform(clip, motion, "the style").motion) for clip in (plain, styled)
        )
        turns, offsets = signals.to_free(motion)
        result = signals.from_free(
            rotations.multiply(rotations.multiply(after, rotations.inverse(before)), turns), offsets + now - was, motion
        )
        if not stepping.any():  # a walk's legs mean nothing to a clip that stands
            return foot_placement.stepping(motion, result)
        path = signals.to_free(motion)[1][:, motion.skeleton.humanoid("A saved style").hips] * [1, 1, 0]
        return signals.carried(
            result, (self.stride**amount - 1) * (smooth(path, 0.3, motion.rate) - path[motion.loop_view.margin])
        )


@dataclass(frozen=True)
class ApplyStyle:
    """Add a style that Save Style learnt. It comes with a preset"""

    amount: float = setting(1.0, limits=(-3, 3), usual=(-1, 2), neutral=0, tip="How much of the style to add")
    keep_timing: bool = setting(False, tip="Keep this clip's own pace")
    style: tuple[float, ...] = setting((), limits=(-100, 100), learnt=True, tip="What was learnt")

    def tempo(self) -> float:
        return 1.0 if self.keep_timing else float(Style.unpacked(self.style).tempo ** self.amount)


def apply_style(motion: Motion, settings: ApplyStyle, context: Context) -> Edit:
    style = Style.unpacked(settings.style)
    return Edit(style.added_to(motion, settings.amount) if settings.amount else motion)
