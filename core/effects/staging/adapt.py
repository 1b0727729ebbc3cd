"""Standing, walking and sitting on the meshes of a set."""

from dataclasses import dataclass

from ...analysis import signals
from ...clip.motion import Motion
from ...errors import MotionError, UsageError
from ...notes import Note, listed
from ...settings import setting
from ...world.goals import GroundGoal, WithGoal
from ..base import Context
from .follow import CANNOT_MOVE_LEGS


@dataclass(frozen=True)
class Adapt:
    """Put the feet on the ground and the stairs of a set, and seats and hands on its furniture"""

    to: tuple[str, ...] = setting((), scenery="set", label="Set", tip="The objects or collections to stand and sit on")
    lean: float = setting(1.0, limits=(0, 3), usual=(0, 2), tip="How far the trunk leans into a slope")


def adapt(motion: Motion, settings: Adapt, context: Context) -> WithGoal:
    if not settings.to:
        raise UsageError("Adapt needs a set as 'to'. Select the ground and the furniture too, or name them.")
    motion.skeleton.humanoid("Adapt")
    if not signals.has_body(motion):
        raise MotionError(f"Adapt {CANNOT_MOVE_LEGS}")
    note = Note.done(f"It stands on {listed(settings.to)}.")
    return WithGoal(motion, notes=(note,), goal=GroundGoal(tuple(context.scenery["to"]), settings.lean))
