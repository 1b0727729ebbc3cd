"""Dynamic scaling (Dong et al. 2017): lengths × L and time × √L, which leaves gravity as it was."""

import math
from dataclasses import dataclass, replace

from ...analysis import signals
from ...anatomy import units
from ...anatomy.recognition import assumptions
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.performance import Performance
from ...clip.stretch import stretch
from ...errors import MotionError
from ...notes import Kind, Note
from ..proposal import Proposal

SHORTEST_ADULT = 1.5  # metres
_RIGHT_SIZE = 0.05  # share of the wanted height within which a character has it
_TALLEST_MODEL = 10  # metres. Any larger number is more likely of another unit
_ROUNDING = 0.004  # share of a height
MODES = {
    "character": "Resize this character and retime its action",
    "timing": "Only fit the motion, for a character that is already the right size",
}


@dataclass(frozen=True)
class Sizing:
    height: float
    factor: float | None  # wins over the height
    actor_height: float | None
    resizes: bool


def _actor_height(motion: Motion, settings: Sizing) -> tuple[float, list[Note]]:
    own = motion.skeleton.stature / motion.scaling.size
    if settings.actor_height:
        return settings.actor_height, []
    if own <= 0:
        raise MotionError("This rig has no height to measure. Give a factor, or the actor's height.")
    # A character that already has the wanted size says nothing about who was captured.
    has_the_size = abs(own / settings.height - 1) < _RIGHT_SIZE
    if not settings.resizes and (own < SHORTEST_ADULT or has_the_size):
        return units.ASSUMED_HEIGHT, [Note.assumed(f"The timing is assumed to be a {units.ASSUMED_HEIGHT} m actor's.")]
    return own, assumptions(motion)


def _is_an_outsized_model(motion: Motion) -> bool:
    """Its timing is taken for an adult's, but a height that is asked for is in the metres that it was modelled in."""
    is_guessed = motion.setup.unit_name == units.ASSUMED and motion.skeleton.has_skin
    return is_guessed and 1 < motion.skeleton.stature / motion.setup.unit < _TALLEST_MODEL


def scaled(motion: Motion, settings: Sizing) -> Edit:
    so_far = motion.scaling
    if settings.resizes and settings.actor_height and motion.skeleton.stature > 0:
        unit = motion.setup.unit * settings.actor_height * so_far.size / motion.skeleton.stature
        motion = motion.in_unit(unit, units.unit_name(unit))
    notes: list[Note] = []
    if settings.factor:
        size = pace = settings.factor
    else:
        actor, notes = _actor_height(motion, settings)
        # Measuring a scaled clip again differs by rounding, which must not count as a new height.
        size = _unless_one(settings.height / actor / so_far.size)
        pace = _unless_one(settings.height / actor / so_far.pace)
    if not settings.resizes:
        size = 1.0
    if size == 1 and pace == 1:
        if settings.factor:
            return Edit(motion)
        return Edit(motion, notes=(Note.done(f"The clip already suits a height of {settings.height:.2f} m."),))
    as_modelled = motion.setup.unit if size != 1 and not settings.factor and _is_an_outsized_model(motion) else 1.0
    if as_modelled != 1:
        motion, size, notes = motion.in_unit(1.0, "m"), size * as_modelled, []
    resized = replace(
        motion.resized(size), scaling=replace(so_far, size=so_far.size * size, pace=so_far.pace * pace * as_modelled)
    )
    timed = stretch(resized, math.sqrt(pace))
    if size != 1:
        before = motion.skeleton.stature
        notes.insert(0, Note(Kind.RESIZED, f"Scaled from {before:.2f} m to {before * size:.2f} m."))
    return replace(timed, scale=size, notes=(*notes, *timed.notes), same_poses=timed.same_poses or not timed.time_map)


def in_its_world(edit: Edit, world: str) -> Edit:
    """A scaled clip as a proposal, which stays exactly as it is unless the runner keeps the world."""
    motion = edit.motion
    if world == "scale" or edit.scale == 1 or not signals.has_body(motion) or len(motion.performance()) < 4:
        return edit
    performance = Performance.of(motion)
    return Proposal(performance.clip, performance=performance, sizing=edit, finished=True)


def _unless_one(ratio: float) -> float:
    return 1.0 if abs(ratio - 1) < _ROUNDING else ratio
