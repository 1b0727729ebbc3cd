"""A style as the difference between two clips, by role and step phase, on a standard body."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.gait import find_gait
from ...analysis.signals import Signals
from ...anatomy import measurements
from ...anatomy.conform import conform
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...display import sample
from ...errors import MotionError, UsageError
from ...maths import rotations
from ...maths.filters import smooth
from ...maths.vectors import HORIZONTAL, Array
from ...settings import setting
from ...solve import foot_placement
from ..base import Context

VERSION = 1
# The stored order. These are the sample character's bones, in its T-pose.
_TRUNK = ("Hips", "Spine", "Chest", "Neck", "Head")
_EACH_SIDE = ("Shoulder", "UpperArm", "Forearm", "Hand", "Thigh", "Shin", "Foot", "Toe")
_BONES = (*_TRUNK, *(f"{bone}.{side}" for side in "LR" for bone in _EACH_SIDE))
_HARMONICS = 3
_SHAPE = (1 + 2 * _HARMONICS, 3 * len(_BONES) + 1)
_HEADER = 3  # numbers before the table: version, tempo and stride
_WEAKEST_WAVE = 0.05  # share of the strongest, below which a mix of waves is not fitted

# In seconds.
_PHASE_BLUR = 0.05
_STEPPING_FADE = 0.15
_PATH_BLUR = 0.3


def _standard(motion: Motion, name: str) -> Motion:
    motion.skeleton.humanoid("A saved style")
    return conform(motion, sample.CLIPS["wave"]().take(slice(0, 2)), name).motion


def _stored_joints(standard: Motion) -> list[int]:
    return [standard.skeleton.index(bone) for bone in _BONES]


def _waves(motion: Motion) -> tuple[Array, Array]:
    """The constant and the harmonics of the stride, (frames, waves), and which frames step, (frames,)."""
    gait = find_gait(motion)
    phases = gait.phases if gait else np.zeros(len(motion))
    stepping = gait.stepping if gait else np.zeros(len(motion), bool)
    angles = 2 * np.pi * np.outer(smooth(phases, _PHASE_BLUR, motion.rate), range(1, _HARMONICS + 1))
    share = smooth(stepping.astype(float), _STEPPING_FADE, motion.rate, mirrored=True)[:, None]
    return np.column_stack([np.ones(len(motion)), share * np.cos(angles), share * np.sin(angles)]), stepping


def _cadence(motion: Motion) -> float:
    """Strides in a beat, so that bodies of any size compare. Zero without any."""
    gait = find_gait(motion)
    if not gait:
        return 0.0
    strides_a_frame = np.median(np.gradient(gait.phases)[gait.stepping])
    return float(strides_a_frame * motion.rate * measurements.beat(motion))


def _ratio(styled: float, neutral: float) -> float:
    return styled / neutral if styled and neutral else 1.0


def _fitted(standard: Signals, joints: list[int], usual: Array, waves: Array, stepping: Array | None) -> Array:
    """A Style's table for these joints' turns from their usual ones, (joints, 4). Without steps, only the constant."""
    turns = rotations.to_vector(rotations.difference(standard.turns[:, joints], usual))
    values = np.column_stack([turns.reshape(len(standard), -1), standard.offsets[:, 0, 2]])
    if stepping is None:
        waves = waves * np.eye(_SHAPE[0])[0]
    else:
        waves = waves[stepping]
        values = values[stepping]
    return np.asarray(np.linalg.lstsq(waves, values, rcond=_WEAKEST_WAVE)[0])


def _with_same_change(motion: Motion, plain: Motion, styled: Motion) -> Motion:
    """The clip, changed as the plain one is into the styled one on another body."""
    plain_turns, plain_offsets = signals.to_free(conform(plain, motion, "the style").motion)
    styled_turns, styled_offsets = signals.to_free(conform(styled, motion, "the style").motion)
    turns, offsets = signals.to_free(motion)
    turns = rotations.multiply(rotations.difference(styled_turns, plain_turns), turns)
    return signals.from_free(turns, offsets + styled_offsets - plain_offsets, motion)


@dataclass(frozen=True, eq=False)
class Style:
    tempo: float
    stride: float
    table: Array  # (waves, 3 × bones + 1): every bone's turn in its parent's frame, and the hips' height

    @staticmethod
    def between(neutral: Motion, styled: Motion) -> "Style":
        neutral = neutral.performance()
        styled = styled.performance()
        if min(len(neutral), len(styled)) < 4:
            raise MotionError("Learning a style needs at least four frames of each clip. Choose longer ones.")
        standard = _standard(neutral, "neutral")
        joints = _stored_joints(standard)
        neutral_signals = signals.split(standard)
        styled_signals = signals.split(_standard(styled, "styled"))
        usual = rotations.mean(neutral_signals.turns[:, joints])
        neutral_waves, neutral_steps = _waves(neutral)
        styled_waves, styled_steps = _waves(styled)
        both_step = neutral_steps.any() and styled_steps.any()
        before = _fitted(neutral_signals, joints, usual, neutral_waves, neutral_steps if both_step else None)
        after = _fitted(styled_signals, joints, usual, styled_waves, styled_steps if both_step else None)
        return Style(
            tempo=_ratio(_cadence(styled), _cadence(neutral)),
            stride=_ratio(foot_placement.stride_in_legs(styled), foot_placement.stride_in_legs(neutral)),
            table=after - before,
        )

    def packed(self) -> list[float]:
        return [VERSION, *np.round([self.tempo, self.stride, *self.table.ravel()], 4).tolist()]

    @staticmethod
    def unpacked(numbers: Sequence[float]) -> "Style":
        if numbers and numbers[0] > VERSION:
            raise UsageError("This style was saved by a newer Motion Style. Update Motion Style.")
        if len(numbers) != _HEADER + np.prod(_SHAPE) or min(numbers[1:_HEADER]) <= 0:
            raise UsageError("There is no learnt style here. Use Save Style, and apply the preset that it makes.")
        _, tempo, stride = numbers[:_HEADER]
        return Style(tempo, stride, np.reshape(numbers[_HEADER:], _SHAPE))

    def added_to(self, motion: Motion, amount: float) -> Motion:
        """The style is added on the standard body, and the difference that it makes there is carried back."""
        plain = _standard(motion, "this clip")
        waves, stepping = _waves(motion)
        change = amount * waves @ self.table
        own = signals.split(plain)
        joints = _stored_joints(plain)
        turns = np.array(own.turns)
        turns[:, joints] = rotations.turned_by(change[:, :-1].reshape(len(own), -1, 3), turns[:, joints])
        offsets = np.array(own.offsets)
        offsets[:, 0, 2] += change[:, -1]
        styled = signals.join(replace(own, turns=turns, offsets=offsets), plain, plain)
        result = _with_same_change(motion, plain, styled)
        if not stepping.any():  # a walk's legs mean nothing to a clip that stands
            return foot_placement.stepping(motion, result)
        path = signals.body_path(motion) * HORIZONTAL
        travel = smooth(path, _PATH_BLUR, motion.rate) - path[motion.loop_view.margin]
        return signals.carried(result, (self.stride**amount - 1) * travel)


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
