"""Scaling to any height."""

from dataclasses import dataclass

from ...clip.edit import Edit
from ...clip.motion import Motion
from ...settings import setting
from ..base import Context
from .dynamic_scaling import MODES, Sizing, in_its_world, scaled


@dataclass(frozen=True)
class Scale:
    """Have a smaller or larger body do the same action, with gravity still right"""

    height: float = setting(
        1.22, limits=(0.05, 100), usual=(0.5, 4), unit="m", tip="Standing height of the result. 1.22 m is about age 7"
    )
    factor: float | None = setting(
        None, limits=(0.01, 100), usual=(0, 3), neutral=1, tip="Multiply lengths by this. Wins over the height"
    )
    actor_height: float | None = setting(
        None,
        limits=(0.05, 100),
        usual=(0, 2.2),
        unit="m",
        tip="Height of the person who was captured, where the rig does not tell it",
    )
    mode: str = setting(
        "character",
        label="Change",
        tip="What to change",
        choices=MODES,
    )


def scale(motion: Motion, settings: Scale, context: Context) -> Edit:
    sizing = Sizing(settings.height, settings.factor, settings.actor_height, resizes=settings.mode != "timing")
    return in_its_world(scaled(motion, sizing), context.world)
