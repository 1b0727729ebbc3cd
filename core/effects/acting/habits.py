"""What a standing body does now and then, as key poses. All were keyed by eye."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Habit:
    tip: str
    every: float  # seconds, on average
    keys: Mapping[float, Mapping[str, float]]  # channels of a `Pose`, by the seconds of an adult. The rest are zero
    # The seconds in which the left foot steps aside, and back, and its leg lengths.
    step: tuple[tuple[float, float], tuple[float, float], float] | None = None

    @property
    def seconds(self) -> float:
        return max(self.keys)


_BREATH_IN = {"lean": -2, "slouch": -13, "head_pitch": -16, "shoulder_height": 11, "arm_spread": 3}
_NODDING_OFF = {"lean": 9, "slouch": 10, "head_pitch": 30, "head_tilt": 6, "knee_bend": 16, "shoulder_height": -4}
_GLARE_LEFT = {"head_turn": 32, "twist": 9, "hips_side": 0.02}
_GLARE_RIGHT = {"head_turn": -24, "twist": -7, "hips_side": -0.015}
_BOB_LEFT = {"knee_bend": 30, "head_tilt": 9, "twist": 9, "hips_side": 0.03, "arm_spread": 7, "elbow_bend": 14}
_BOB_RIGHT = _BOB_LEFT | {"head_tilt": -9, "twist": -9, "hips_side": -0.03}
_RISEN = {"head_pitch": -4, "shoulder_height": 4}
_EASED_BACK = {"lean": -6, "slouch": -11, "head_pitch": -8, "elbow_bend": 14, "shoulder_height": 3}

HABITS = {
    "sigh": Habit(
        "Draw a deep breath, and sag",
        6.5,
        {
            0: {},
            0.95: _BREATH_IN,
            1.15: _BREATH_IN,
            1.9: {"slouch": 6, "head_pitch": 7, "shoulder_height": -5},
            3.0: {},
        },
    ),
    "droop": Habit(
        "Nod off, and catch itself",
        6.0,
        {
            0: {},
            1.9: _NODDING_OFF,
            2.0: _NODDING_OFF,
            2.36: {"lean": -9, "slouch": -8, "head_pitch": -14, "shoulder_height": 8, "elbow_bend": 16},
            2.75: {"lean": -6, "slouch": -5, "head_pitch": -8, "head_turn": 12, "shoulder_height": 3},
            3.4: {},
        },
    ),
    "fume": Habit(
        "Glare about, and pump the fists",
        3.8,
        {
            0: {},
            0.3: _GLARE_LEFT,
            0.75: _GLARE_LEFT,
            1.1: _GLARE_RIGHT,
            1.4: _GLARE_RIGHT,
            1.75: {"elbow_bend": 30, "shoulder_height": 7, "slouch": -4},
            2.0: {"elbow_bend": -14, "lean": 5, "knee_bend": 14, "head_pitch": 5},
            2.5: {},
        },
    ),
    "bob": Habit(
        "Bob from side to side, as to a tune",
        3.4,
        {0: {}, 0.33: _BOB_LEFT, 0.66: _RISEN, 0.99: _BOB_RIGHT, 1.32: _RISEN, 1.65: _BOB_LEFT, 2.1: {}},
    ),
    "look_about": Habit(
        "Survey the room",
        7.0,
        {
            0: {},
            0.8: {"head_turn": 30, "twist": 7},
            1.5: {"head_turn": 33, "twist": 8},
            2.6: {"head_turn": -22, "twist": -5},
            3.0: {"head_turn": -24, "twist": -6},
            3.7: {},
        },
    ),
    "stretch": Habit("Ease a stiff back", 8.0, {0: {}, 1.2: _EASED_BACK, 1.9: _EASED_BACK, 3.2: {}}),
    "stagger": Habit(
        "Lose its balance, and catch it with a step",
        5.0,
        {
            0: {},
            0.5: {"hips_side": 0.05, "tilt": 9, "head_tilt": 6},
            0.95: {"hips_side": 0.2, "tilt": 12, "lean": 6, "knee_bend": 34, "arm_spread": 22, "head_tilt": 8},
            1.45: {"hips_side": 0.13, "tilt": -5, "knee_bend": 26, "arm_spread": 14, "head_tilt": -7},
            1.95: {"hips_side": -0.05, "tilt": -5, "knee_bend": 20, "arm_spread": 7},
            2.9: {},
        },
        step=((0.45, 0.85), (1.8, 2.25), 0.27),
    ),
}
