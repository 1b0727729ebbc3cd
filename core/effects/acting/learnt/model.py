"""What is learnt from one pair of clips.

Turns are rotation vectors on the standard body, and lengths are in legs. Each table holds styled less neutral.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ....errors import UsageError
from ....maths.vectors import Array

# The sample character's bones above the legs. Hips and upper arms turn in the heading's frame, others in a parent's.
TRUNK = ("Hips", "Spine", "Chest", "Neck", "Head")
ARM = ("Shoulder", "UpperArm", "Forearm", "Hand")
BONES = (*TRUNK, *(f"{bone}.{side}" for side in "LR" for bone in ARM))
IN_TRUNK = slice(0, len(TRUNK))
IN_ARMS = (slice(len(TRUNK), len(TRUNK) + len(ARM)), slice(len(TRUNK) + len(ARM), len(BONES)))
OTHER_SIDE = np.r_[IN_TRUNK, IN_ARMS[1], IN_ARMS[0]]  # each bone's counterpart
PARTS = {"back": [0, 1, 2], "head": [3, 4], "arms": [6, 7, 8, 10, 11, 12]}  # which bones share their gains
BANDS = ((1.2, 4), (0.35, 1.2), (0.1, 0.35))  # beats of blur between which lie sway, swing and sharpness

HARMONICS = 3
WAVES = 1 + 2 * HARMONICS  # a constant, and the cosines and sines of the stride
WEAKEST_WAVE = 0.05  # share of the strongest, below which a mix of waves is not fitted

# What is kept of the legs. Slices have the left one and the right.
SWAY = 0  # of the hips, to the left of the path
FOOT_SIDES = slice(1, 3)  # to the left of the path
FOOT_BACKS = slice(3, 5)  # behind the hips
FOOT_TURNS = slice(5, 7)  # to the left
FOOT_PITCHES = slice(7, 9)  # toes up
KNEE_TURNS = slice(9, 11)  # to the left
KNEE_BEND = 11  # of the straighter leg
HEIGHT = 12  # of the hips
LEG_SIGNALS = 13

# A gesture's key: the directions of a left upper arm and forearm, and the change to that arm and to the trunk there.
KEY_POSE = 6
KEY_WIDTH = KEY_POSE + 3 * (len(ARM) + len(TRUNK))

_MIRRORED_TURN = np.array([1, -1, -1])


def _zeros(*shape: int) -> Callable[[], Array]:
    return lambda: np.zeros(shape)


def _ones(*shape: int) -> Callable[[], Array]:
    return lambda: np.ones(shape)


@dataclass(frozen=True, eq=False)
class Example:
    """The defaults change nothing."""

    # What holds for any action.
    pace: float = 1.0  # a factor on the speed
    carriage: Array = field(default_factory=_zeros(len(BONES), 3))
    standing: Array = field(default_factory=_zeros(len(BONES), 3))  # the carriage where the clip does not step
    hands: Array = field(default_factory=_zeros(3))  # the left hand's usual place from its shoulder, in arm lengths
    elbows: Array = field(default_factory=_zeros(2))  # radians: how bent the neutral clip's idle ones are
    gains: Array = field(default_factory=_ones(len(PARTS), len(BANDS)))
    unrest: Array = field(default_factory=_zeros(len(BONES), 3))  # the spread of what follows no rhythm
    weave: float = 0.0  # the same, of the path

    # What belongs to the step cycle.
    running: float = 0.0  # from 0, learnt from walks, to 1
    tempo: float = 1.0  # the same as the pace, for steps
    stride: float = 1.0
    lift: Array = field(default_factory=_ones(2))  # factors on each foot's height in the swing
    roll: float = 1.0  # a factor on the feet's pitch
    legs: Array = field(default_factory=_zeros(WAVES, LEG_SIGNALS))  # beyond those factors
    swing: Array = field(default_factory=_ones(len(BONES)))  # the share of its own swing that each bone keeps
    cycle: Array = field(default_factory=_zeros(WAVES - 1, len(BONES), 3))  # what is then added

    # What belongs to one gesture.
    keys: Array = field(default_factory=_zeros(0, KEY_WIDTH))

    # What its clips showed, besides how much they ran.
    name: str = ""  # of the styled one, for whoever edits the style
    steps: bool = True
    direction: Array = field(default_factory=_zeros(2))  # of the steps: ahead and to the left. Zero suits any


def no_style() -> UsageError:
    return UsageError("There is no learnt style here. Use Save Example, and apply the preset that it makes.")


def mirrored(rotations: Array) -> Array:
    """Rotation vectors, (..., 3), as the other side of the body would make them."""
    return np.asarray(rotations * _MIRRORED_TURN)


def other_handed(style: Example) -> Example:
    """Its mirror image, in which each foot does what the other did."""
    half_a_stride_later = np.array([1, *np.tile((-1) ** np.arange(1, HARMONICS + 1), 2)])
    legs = style.legs * half_a_stride_later[:, None]
    legs[:, SWAY] *= -1
    for pair, sign in ((FOOT_SIDES, -1), (FOOT_BACKS, 1), (FOOT_TURNS, -1), (FOOT_PITCHES, 1), (KNEE_TURNS, -1)):
        legs[:, pair] = sign * legs[:, pair][:, ::-1]
    return replace(
        style,
        carriage=mirrored(style.carriage[OTHER_SIDE]),
        standing=mirrored(style.standing[OTHER_SIDE]),
        elbows=style.elbows[::-1],
        unrest=style.unrest[OTHER_SIDE],
        direction=style.direction * [1, -1],
        lift=style.lift[::-1],
        legs=legs,
        swing=style.swing[OTHER_SIDE],
        cycle=mirrored(style.cycle[:, OTHER_SIDE]) * half_a_stride_later[1:, None, None],
    )


def evened(rotations: Array) -> Array:
    """Turns, (bones, 3), averaged with their mirror image."""
    return np.asarray((rotations + mirrored(rotations[OTHER_SIDE])) / 2)


def waves(phases: Array) -> Array:
    """(frames, WAVES), from the phases of the stride, (frames,)."""
    angles = 2 * np.pi * np.outer(phases, range(1, HARMONICS + 1))
    return np.column_stack([np.ones(len(phases)), np.cos(angles), np.sin(angles)])
