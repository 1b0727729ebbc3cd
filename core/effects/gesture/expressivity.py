"""Applying and cloning gesture expressivity (Rajagopal, Horain and Pelachaud 2011).

Arms run out of reach and strokes share time with holds, so each amount is solved for: the result is measured
until it reads as asked.
"""

from collections.abc import Callable
from dataclasses import astuple, dataclass, fields, replace
from functools import partial

import numpy as np

from ...analysis import expressivity as analysis
from ...analysis.expressivity import NARROWER, WIDER, Profile, measure
from ...analysis.gesture import habits
from ...analysis.gesture.habits import Habits
from ...analysis.gesture.wrists import Wrists
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...contact.feet import find_contacts
from ...errors import UsageError
from ...maths.vectors import Array
from ...notes import Note
from ...settings import setting
from ..base import Context
from ..proposal import Proposal
from .activation import activated
from .gesture import Gesture
from .repetition import repeated
from .search import shortfall

_KEEP_LENGTH_TIP = "Keep the clip's length and the frame on which each stroke ends, as speech needs"
# Pulling a wrist straight back into reach would undo the small frontal change for the sake of the large lateral one.
_GIVE = (WIDER / WIDER.max()) ** 2
_LEAST_GAIN = 0.05
_SPATIAL_LEEWAY = 1.5  # times the extent that was asked for

# For cloning.
_EXTENT_RATIOS = (0.25, 3)  # the least and the most
_SIZE_LEEWAY = 0.9  # the logarithm of a ratio
_REST_SHARE = 0.5  # of the strokes' change of speed, that everything else takes
_SAME_HABIT = 0.15  # on the settings' scale
_NOTABLE_MISS = 0.05  # share of the model's measure


def _gains(extent: float) -> Array:
    """For each axis, (3,)."""
    return np.asarray(np.maximum(1 + extent * (WIDER if extent > 0 else NARROWER), _LEAST_GAIN))


@dataclass(frozen=True)
class Expressivity:
    """Make gestures wider or narrower, faster or slower, smoother or more forceful"""

    spatial: float = setting(
        0.0, limits=(-3, 5), usual=(-1, 1), neutral=0, tip="How much room the hands take. -1 to 1 is the usual range"
    )
    temporal: float = setting(
        0.0, limits=(-4, 10), usual=(-1, 1), neutral=0, tip="How fast the strokes are. 1 is a fifth faster"
    )
    fluidity: float = setting(
        0.0, limits=(-3, 3), usual=(-1, 1), neutral=0, tip="Moves run into each other, or come in bursts"
    )
    power: float = setting(0.0, limits=(-4, 4), usual=(-1, 1), neutral=0, tip="Moves start and stop hard, or softly")
    keep_length: bool = setting(False, steady=True, tip=_KEEP_LENGTH_TIP)
    activation: float = setting(
        0.0,
        limits=(-2, 3),
        usual=(-1, 1),
        neutral=0,
        tip="Below zero the lesser gestures give way to rest. Above it the idle arm, head and trunk join in",
    )
    repetition: float = setting(
        0.0,
        limits=(-1, 4),
        usual=(-1, 1),
        neutral=0,
        tip="-1 takes all repeats out. 1 makes one stroke three, and doubles more",
    )


def _after_habits(
    motion: Motion,
    context: Context,
    activation: float,
    repetition: float,
    keep_length: bool,
    shape: Callable[[Motion, Context], Edit],
) -> Edit:
    """Which strokes there are is settled first, and `shape` then says how they are made."""
    if not (activation or repetition):
        return shape(motion, context)
    first = repeated(motion, repetition, context, keep_length)
    if first.time_map:
        moments = first.time_map.inverse()(first.motion.times)
        context = replace(context, frames=np.interp(moments, motion.times, context.frames))
    second = activated(first.motion, activation, context)
    edit = first.then(second).then(shape(second.motion, context))
    contacts = find_contacts(edit.motion) if first.time_map else None
    return replace(Proposal.of(edit), contacts=contacts, borrows=first.motion is not motion)


def _widen(gesture: Gesture, start: Profile, extent: float) -> None:
    """What reach or the torso takes from one axis, the others make up."""

    def spatial(wrists: Wrists) -> float:
        return float(analysis.spatial_extents(np.abs(wrists.points).mean(axis=(0, 1)) / start.extents).mean())

    gesture.spread(lambda extra: _gains(extent + extra), spatial, extent, _SPATIAL_LEEWAY * abs(extent), _GIVE)
    gesture.hold_tempo(start.tempo)


def _shaped(motion: Motion, context: Context, settings: Expressivity) -> Edit:
    if not (settings.spatial or settings.power or settings.fluidity or settings.temporal):
        return Edit(motion)
    start = measure(motion)
    gesture = Gesture(motion, context, settings.keep_length)
    notes = []

    def check(name: str, asked: float, against: Profile) -> None:
        reached = analysis.estimates(measure(gesture.motion), against)[name]
        notes.extend(shortfall(name, asked, reached))

    if settings.spatial:
        _widen(gesture, start, settings.spatial)
        check("spatial", settings.spatial, start)
    if settings.power:
        before = measure(gesture.motion)
        gesture.set_snap(before.snap * (1 + analysis.POWER_GAIN * settings.power))
        check("power", settings.power, before)
    if settings.fluidity:
        before = measure(gesture.motion)
        gesture.set_flow(before.flow * (1 + analysis.FLUIDITY_GAIN * settings.fluidity))
        check("fluidity", settings.fluidity, before)
    if settings.temporal:
        gesture.set_speed("tempo", start.tempo * (1 + analysis.SPEED_GAIN * settings.temporal))
        check("temporal", settings.temporal, start)
    # Spatial extent alone has been through the solver, and a second pass would move the hands again.
    is_solved = context.keeps_body and not (settings.power or settings.fluidity or settings.temporal)
    is_whole = bool(context.joints.all() and context.frames.min() == 1)
    return replace(Proposal.of(gesture.finish(notes)), finished=is_solved and is_whole)


def expressivity(motion: Motion, settings: Expressivity, context: Context) -> Edit:
    measure(motion)  # which refuses a clip without gestures
    shape = partial(_shaped, settings=settings)
    return _after_habits(motion, context, settings.activation, settings.repetition, settings.keep_length, shape)


@dataclass(frozen=True)
class CloneExpressivity:
    """Make this clip gesture as another person's clip does"""

    source: str | None = setting(None, clip=True, tip="A clip of the person to gesture like, on any rig")
    amount: float = setting(1.0, limits=(-1, 2), usual=(0, 1), neutral=0, tip="How far to go")
    keep_length: bool = setting(False, steady=True, tip=_KEEP_LENGTH_TIP)
    profile: tuple[float, ...] = setting(
        (), limits=(1e-6, 1000), learnt=True, tip="A saved profile's measures, in place of a clip"
    )
    habits: bool = setting(True, tip="Also match how much of the body joins in, and how often strokes are repeated")


def _toward(now: float, goal: float, most_share: float) -> float:
    return now * float(np.clip(goal / now, 1 - most_share, 1 + most_share))


def _mean_distance(wrists: Wrists) -> float:
    return float(np.linalg.norm(wrists.points, axis=2).mean())


def _clone_notes(start: Profile, goal: Profile, now: Profile) -> list[Note]:
    notes = [Note.done(f"Reach × {now.distance / start.distance:.2f}, top speed × {now.speed / start.speed:.2f}.")]
    for word, before, wanted, reached in (
        ("reach", start.distance, goal.distance, now.distance),
        ("speed", start.speed, goal.speed, now.speed),
    ):
        if abs(reached / wanted - 1) > _NOTABLE_MISS:
            notes.append(Note.warning(f"The {word} hit its limit: the model's is × {wanted / before:.2f}."))
    return notes


def _cloned(motion: Motion, context: Context, goal: Profile, keep_length: bool) -> Edit:
    start = measure(motion)
    if np.allclose(astuple(goal), astuple(start), rtol=1e-4, atol=0):
        return Edit(motion)
    gesture = Gesture(motion, context, keep_length)
    # The small, doubtful measures first and within the paper's range; then size and speed, which they disturb.
    gesture.set_flow(_toward(start.flow, goal.flow, analysis.FLUIDITY_GAIN))
    gesture.set_speed("speed", goal.speed / (goal.distance / start.distance), _REST_SHARE)
    gesture.set_snap(_toward(measure(gesture.motion).snap, goal.snap, analysis.POWER_GAIN))
    gains = np.clip(goal.extents / measure(gesture.motion).extents, *_EXTENT_RATIOS)
    gesture.spread(lambda extra: gains * np.exp(extra), _mean_distance, goal.distance, _SIZE_LEEWAY, give=np.ones(3))
    gesture.set_speed("speed", goal.speed, _REST_SHARE)
    return gesture.finish(_clone_notes(start, goal, measure(gesture.motion)))


def _model(settings: CloneExpressivity, context: Context) -> tuple[Profile, Habits | None]:
    """A saved profile of version 1 has no habits."""
    if settings.source:
        clip = context.references[settings.source]
        return measure(clip), habits.measure(clip)
    count = len(fields(Profile))
    measures, rest = settings.profile[:count], settings.profile[count:]
    if len(measures) < count or len(rest) not in (0, len(fields(Habits))):
        raise UsageError(
            "Clone Expressivity needs another clip as 'source'. Name one, or add one to the panel's Reference Clips."
        )
    return Profile(*measures), Habits(*rest) if rest else None


def clone_expressivity(motion: Motion, settings: CloneExpressivity, context: Context) -> Edit:
    model, its_habits = _model(settings, context)
    start = measure(motion)
    ratios = np.divide(astuple(model), astuple(start)) ** settings.amount
    shape = partial(_cloned, goal=Profile(*(ratios * astuple(start)).tolist()), keep_length=settings.keep_length)
    if not (its_habits and settings.habits):
        return shape(motion, context)
    apart = habits.estimates(its_habits, habits.measure(motion))
    activation, repetition = (
        float(np.clip(settings.amount * apart[name], -1, 1)) * (abs(apart[name]) > _SAME_HABIT)
        for name in ("activation", "repetition")
    )
    return _after_habits(motion, context, activation, repetition, settings.keep_length, shape)
