"""Walking along a curve, to a mark, or beside someone."""

from dataclasses import dataclass

import numpy as np

from ...analysis import signals
from ...clip.motion import Motion
from ...errors import MotionError, UsageError
from ...notes import Note
from ...settings import point_or_name, setting
from ...world.goals import PathGoal, WithGoal
from ..base import Context

CANNOT_MOVE_LEGS = "needs a humanoid whose legs no constraints move. For one, use Bake to FK Copy."


@dataclass(frozen=True)
class Follow:
    """Walk or run along a curve, to a mark, or beside another character, with as many steps as that takes"""

    path: str | None = setting(
        None, scenery="path", tip="The curve to walk along. Its height only tells Adapt on which storey to start"
    )
    to: str | None = setting(
        None,
        scenery="mark",
        check=point_or_name,
        label="Mark",
        tip="Where the clip is to end or sit down: an object, or x,y,z. With a curve too, it comes after that",
    )
    beside: str | None = setting(None, scenery="character", tip="The character to walk beside, keeping its pace")
    arrive: float | None = setting(
        None,
        limits=(0.01, 100_000),
        usual=(0, 60),
        unit="s",
        deadline=True,
        tip="When the walking is to end, from the clip's start",
    )
    facing: bool = setting(
        False,
        label="Take Facing",
        tip="End facing the mark's -Y, as a character does. A clip that sits down always does",
    )
    reverse: bool = setting(False, tip="Walk the curve from its last point to its first")
    distance: float | None = setting(
        None, limits=(0.05, 100), usual=(0, 2), unit="m", tip="Between the two who walk side by side"
    )
    side: str = setting(
        "auto",
        tip="On which side of the other character to walk",
        choices={"auto": "The side that it starts on", "left": "On its left", "right": "On its right"},
    )


def follow(motion: Motion, settings: Follow, context: Context) -> WithGoal:
    if not (settings.path or settings.to or settings.beside):
        raise UsageError("Follow needs a curve as 'path', a mark as 'to', or a character as 'beside'. Select one too.")
    if settings.beside and (settings.path or settings.to or settings.arrive):
        raise UsageError("The other character sets the way and the time. Leave out 'path', 'to' and 'arrive'.")
    motion.skeleton.humanoid("Follow")
    if not signals.has_body(motion):
        raise MotionError(f"Follow {CANNOT_MOVE_LEGS}")
    if 0 in motion.skeleton.driven and np.ptp(motion.translations[:, 0], axis=0).max() > 1e-4:
        raise MotionError("A constraint or a parent moves this rig already. Turn that off, and let Follow move it.")
    is_turned_in_words = (settings.to or "").count(",") == 3
    goal = PathGoal(
        context.scenery.get("path", [None])[0],
        context.scenery.get("to", [None])[0],
        context.scenery.get("beside", [None])[0],
        settings.reverse,
        settings.facing or is_turned_in_words,
        settings.distance,
        settings.side,
        settings.arrive and settings.arrive / motion.frame_time,
    )
    ways = {"along": settings.path, "to": settings.to, "beside": settings.beside}
    said = " and ".join(f"{word} '{name}'" for word, name in ways.items() if name)
    return WithGoal(motion, notes=(Note.done(f"It goes {said}."),), goal=goal)
