"""Looking at something."""

from dataclasses import dataclass

from ...clip.anchors import joint_named
from ...clip.motion import Motion
from ...errors import MotionError, UsageError
from ...notes import Note
from ...settings import point_or_name, setting
from ...world.goals import GazeGoal, Weights, WithGoal
from ..base import Context


@dataclass(frozen=True)
class LookAt:
    """Turn eyes, head, neck and chest to an object, a bone or another character"""

    target: str | None = setting(
        None, scenery="target", check=point_or_name, tip="What to look at: an object, a character's face, or x,y,z"
    )
    bone: str | None = setting(None, tip="The bone to look at: that character's, or else its own")
    chest: float = setting(1.0, limits=(0, 3), usual=(0, 2), tip="How much the chest joins in the turn")


def look_at(motion: Motion, settings: LookAt, context: Context) -> WithGoal:
    if not (settings.target or settings.bone):
        raise UsageError("Look At needs a 'target' or a 'bone'. Select what to look at too, or name it.")
    skeleton = motion.skeleton
    head = skeleton.humanoid("Look At").head
    if head is None:
        raise MotionError("This rig has no head that could be found. Name its bone with Correct Rig.")
    if not settings.target and joint_named(skeleton, settings.bone or "") in skeleton.subtree(head):
        raise MotionError(f"'{settings.bone}' turns with the head, so it cannot be looked at. Choose something else.")
    target = context.scenery.get("target", [None])[0]
    note = Note.done(f"It looks at '{settings.target or settings.bone}'.")
    goal = GazeGoal(Weights.of(context.frames), target, settings.bone or "", settings.chest)
    return WithGoal(motion, notes=(note,), goal=goal)
