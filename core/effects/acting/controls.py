"""The parts of a style that a person sets by name. All the defaults change nothing."""

from dataclasses import dataclass
from typing import Any

from ...settings import setting
from .habits import HABITS


def _angle(most: float, tip: str, **details: Any) -> float:
    return setting(0.0, limits=(-2 * most, 2 * most), usual=(-most, most), unit="°", neutral=0, tip=tip, **details)


def _factor(least: float, most: float, tip: str, **details: Any) -> float:
    return setting(1.0, limits=(least, most), usual=(max(least, 0.1), 2), neutral=1, tip=tip, **details)


def _amount(tip: str, most: float = 3, **details: Any) -> float:
    return setting(0.0, limits=(0, most), usual=(0, min(most, 2)), neutral=0, tip=tip, **details)


@dataclass(frozen=True)
class Carriage:
    lean: float = _angle(30, "Tip the trunk forward, or back")
    slouch: float = _angle(30, "Round the upper back and shoulders, or push the chest out")
    head_pitch: float = _angle(40, "Look down, or up")
    head_tilt: float = _angle(20, "Let the head hang to the left, or to the right")
    shoulder_height: float = _angle(20, "Raise the shoulders, or drop them")
    arm_spread: float = _angle(30, "Hold hanging arms away from the body, or close to it")
    elbow_bend: float = _angle(45, "Bend hanging arms, or straighten them")
    fists: float = _amount("Clench the hands that are idle, on a rig with fingers", most=1)
    stance_width: float = setting(
        0.0,
        limits=(-0.3, 0.6),
        usual=(-0.1, 0.3),
        unit="m",
        neutral=0,
        tip="Set the feet further apart, as for an adult's legs",
    )
    knee_bend: float = setting(
        0.0,
        limits=(0, 120),
        usual=(0, 60),
        unit="°",
        neutral=0,
        tip="Lower the hips by as much as bends straight knees this far",
    )


@dataclass(frozen=True)
class Gait:
    stride: float = _factor(0.2, 2, "Multiply the length of the steps, in any direction", steady=1.0, heading="Gait")
    tempo: float = _factor(0.1, 10, "Multiply the speed on the ground. Jumps still fall as gravity has it", steady=1.0)
    arm_swing: float = _factor(0, 4, "Multiply the swing of hanging arms")
    bounce: float = _factor(0, 4, "Multiply the rise and fall of the hips")
    foot_lift: float = _factor(0.2, 3, "Multiply how high the feet rise in a step")
    sway: float = _angle(12, "Rock the trunk over the foot that stands")
    run_stoop: float = setting(
        1.0, limits=(0, 1), advanced=True, tip="The share of lean, slouch and bent knees and elbows that a run takes"
    )
    run_elbow_bend: float = _angle(70, "Bend a runner's arms further, or let them hang", advanced=True)


@dataclass(frozen=True)
class Effort:
    stroke_size: float = _factor(
        0.2, 2.5, "Multiply how far a gesturing arm moves, and how high it is raised", heading="Effort"
    )
    stroke_speed: float = _factor(0.6, 2.5, "Multiply the top speed of strokes and kicks. Each still ends on its frame")
    wind_up: float = _amount("Draw an arm back before a stroke")
    follow_through: float = _amount("Let an arm swing past the end of a stroke")
    trunk_effort: float = _factor(0.1, 4, "Multiply how much trunk and head join in a gesture")
    kick_height: float = _factor(0.3, 1.6, "Multiply the height of kicks, which keep their direction")


@dataclass(frozen=True)
class Behaviour:
    behaviour: float = _amount(
        "How much a standing body breathes, shifts its weight and has its habit", most=6, heading="Behaviour"
    )
    habit: str = setting(
        "none",
        tip="What it does now and then",
        choices={"none": "Nothing"} | {name: habit.tip for name, habit in HABITS.items()},
    )
    breath_rate: float = setting(14.0, limits=(4, 60), unit="/min", advanced=True, tip="Breaths in a minute")
    breath_depth: float = setting(1.0, limits=(0, 5), advanced=True, tip="1 is a calm breath")
    weight_shift: float = setting(1.0, limits=(0, 3), advanced=True, tip="How far the weight goes from leg to leg")
    seed: int = setting(
        0, limits=(0, 1_000_000), usual=(0, 100), advanced=True, tip="Another number gives other moments"
    )


# By their names in a saved style.
PARTS = {"posture": Carriage, "gait": Gait, "effort": Effort, "behaviour": Behaviour}


@dataclass(frozen=True)
class Posture(Behaviour, Effort, Gait, Carriage):
    """Change how the body is carried, how it walks, how hard it gestures, and what it does while it stands"""
