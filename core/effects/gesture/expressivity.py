"""Applying and cloning gesture expressivity (Rajagopal, Horain and Pelachaud 2011).

Arms run out of reach and strokes share time with holds, so each amount is solved for: the result is measured
until it reads as asked.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from ...analysis import expressivity as analysis
from ...analysis.expressivity import NARROWER, WIDER, Profile, Wrists, measure, profile_of
from ...clip import timing
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.stretch import on_whole_frames
from ...errors import UsageError
from ...maths.vectors import Array
from ...notes import Note
from ...settings import setting
from ...solve import ik
from .. import scope
from ..base import Context
from . import gesturing
from .gesturing import Phases, solve

_KEEP_LENGTH_TIP = "Keep the clip's length and the frame on which each stroke ends, as speech needs"
_SOLVED_ON = 400  # frames
# Pulling a wrist straight back into reach would undo the small frontal change for the sake of the large lateral one.
_GIVE = (WIDER / WIDER.max()) ** 2


class _Gesture:
    """A clip on its way through several changes."""

    def __init__(self, motion: Motion, context: Context, keep_length: bool) -> None:
        self.original, self.motion, self.context = motion, motion, context
        self.clock = motion.times  # where each frame of the original lies in the clip now
        # Part of a body cannot get ahead of the rest.
        self.keeps_length = keep_length or not context.joints.all()
        self.hinges = ik.hinges(motion)

    def spread(
        self,
        gains: Callable[[float], Array],
        read: Callable[[Wrists], float],
        wanted: float,
        leeway: float,
        give: Array,
    ) -> None:
        sample = self.motion.performance(at_most=_SOLVED_ON)
        amount = solve(
            lambda x: read(Wrists.of(gesturing.spread(sample, gains(x), self.hinges, give))), wanted, -leeway, leeway
        )
        self.motion = gesturing.spread(self.motion, gains(amount), self.hinges, give)

    def set_snap(self, wanted: float) -> None:
        by = gesturing.forceful(self.motion)
        self.motion = by(solve(lambda x: measure(by(x)).snap / wanted, 1, -4, 3))

    def _warp(self, clock_for: Callable[[Phases, float], Array], name: str, wanted: float, most: float) -> None:
        phases = Phases(Wrists.of(self.motion))
        amount = solve(
            lambda x: getattr(profile_of(phases.wrists_on(clock_for(phases, x))), name) / wanted, 1, -most, most
        )
        clock, times = clock_for(phases, amount), self.motion.times
        steps = max(round(clock[-1] * self.original.rate), 2)
        self.motion = timing.sample(
            self.motion, np.interp(np.linspace(0, clock[-1], steps + 1), clock, times), steps / clock[-1]
        )
        self.clock = np.interp(self.clock, times, clock)

    def set_flow(self, wanted: float) -> None:
        self._warp(Phases.smoother, "flow", wanted, 1.0)

    def set_speed(self, name: str, wanted: float, rest: float = 0.0) -> None:
        self._warp(lambda phases, x: phases.quicker(x, self.keeps_length, rest), name, wanted, 1.6)

    def hold_tempo(self, wanted: float) -> None:
        """A new path hurries parts of a stroke. Even that out in the arms alone, with each stroke ending on time."""
        clock = self.clock
        for _ in range(4):  # strokes are found afresh each time
            if abs(measure(self.motion).tempo / wanted - 1) > 0.005:
                self._warp(lambda phases, x: phases.quicker(x, keeps_length=True), "tempo", wanted, 1.6)
        self.clock = clock

    def finish(self, notes: list[Note]) -> Edit:
        """The edit, within the scope: outside a range, time runs as it did."""
        original, frames = self.original, self.context.frames
        if not self.context.joints.all():
            changed = timing.sample(self.motion, original.times, original.rate)
            return Edit(scope.mix(original, changed, np.outer(frames, self.context.joints)), notes=tuple(notes))
        gained = np.diff(self.clock - original.times) * frames[1:]
        if self.keeps_length:
            gained -= gained.sum() * frames[1:] / frames[1:].sum()
        moments, rate, time_map = on_whole_frames(original, original.times + np.append(0, np.cumsum(gained)))
        # Only arms were posed. The rest is taken from the original again, so that it is resampled once.
        arms = np.isin(range(len(original.skeleton)), _arm_joints(original))
        before = timing.sample(original, moments, rate) if time_map else original
        changed = (
            timing.sample(self.motion, np.interp(moments, original.times, self.clock), rate)
            if time_map
            else self.motion
        )
        result = scope.mix(before, changed, np.outer(np.interp(moments, original.times, frames), arms))
        return Edit(result, time_map, notes=tuple(notes))


def _arm_joints(motion: Motion) -> list[int]:
    roles = analysis.with_arms(motion)
    return [joint for arm in roles.arms for joint in motion.skeleton.between(roles.chest, arm.end)]


def _gains(extents: Array) -> Array:
    return np.asarray(np.maximum(1 + extents * np.where(extents > 0, WIDER, NARROWER), 0.05))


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
    keep_length: bool = setting(False, tip=_KEEP_LENGTH_TIP)


def expressivity(motion: Motion, settings: Expressivity, context: Context) -> Edit:
    start, asked = (
        measure(motion),
        {name: getattr(settings, name) for name in ("spatial", "power", "fluidity", "temporal")},
    )
    if not any(asked.values()):
        return Edit(motion)
    gesture, reached = _Gesture(motion, context, settings.keep_length), dict[str, float]()

    def spatial(wrists: Wrists) -> float:
        return float(analysis.spatial_extents(np.abs(wrists.points).mean(axis=(0, 1)) / start.extents).mean())

    for name in filter(asked.get, asked):
        now = measure(gesture.motion)
        if name == "spatial":
            # What reach or the torso takes from one axis, the others make up.
            gesture.spread(
                lambda x: _gains(np.full(3, settings.spatial + x)),
                spatial,
                settings.spatial,
                1.5 * abs(settings.spatial),
                _GIVE,
            )
            gesture.hold_tempo(start.tempo)
        elif name == "power":
            gesture.set_snap(now.snap * (1 + analysis.POWER_GAIN * settings.power))
        elif name == "fluidity":
            gesture.set_flow(now.flow * (1 + analysis.FLUIDITY_GAIN * settings.fluidity))
        else:
            gesture.set_speed("tempo", start.tempo * (1 + analysis.SPEED_GAIN * settings.temporal))
        reached[name] = analysis.estimates(measure(gesture.motion), start if name in ("spatial", "temporal") else now)[
            name
        ]
    short = [name for name, value in reached.items() if abs(value - asked[name]) > 0.15]
    return gesture.finish(
        [Note.warning(f"{name.title()} hit its limit for this clip at {reached[name]:+.2f}.") for name in short]
    )


@dataclass(frozen=True)
class CloneExpressivity:
    """Make this clip gesture as another person's clip does"""

    source: str | None = setting(None, clip=True, tip="A clip of the person to gesture like, on any rig")
    amount: float = setting(1.0, limits=(-1, 2), usual=(0, 1), neutral=0, tip="How far to go")
    keep_length: bool = setting(False, tip=_KEEP_LENGTH_TIP)
    profile: tuple[float, ...] = setting(
        (), limits=(1e-6, 1000), learnt=True, tip="A saved profile's measures, in place of a clip"
    )


def clone_expressivity(motion: Motion, settings: CloneExpressivity, context: Context) -> Edit:
    if not settings.source and len(settings.profile) != len(fields(Profile)):
        raise UsageError(
            "Clone Expressivity needs another clip as 'source'. Name one, or add one to the panel's Reference Clips."
        )
    start = measure(motion)
    model = measure(context.references[settings.source]) if settings.source else Profile(*settings.profile)
    goal = Profile(
        *(
            getattr(start, f.name) * (getattr(model, f.name) / getattr(start, f.name)) ** settings.amount
            for f in fields(Profile)
        )
    )
    if np.allclose([getattr(goal, f.name) / getattr(start, f.name) for f in fields(Profile)], 1, atol=1e-4):
        return Edit(motion)
    gesture = _Gesture(motion, context, settings.keep_length)
    # The small, doubtful measures first and within the paper's range; then size and speed, which they disturb.
    gesture.set_flow(
        start.flow * float(np.clip(goal.flow / start.flow, 1 - analysis.FLUIDITY_GAIN, 1 + analysis.FLUIDITY_GAIN))
    )
    gesture.set_speed("speed", goal.speed / (goal.distance / start.distance), rest=0.5)
    snap = measure(gesture.motion).snap
    gesture.set_snap(snap * float(np.clip(goal.snap / snap, 1 - analysis.POWER_GAIN, 1 + analysis.POWER_GAIN)))
    ratios = np.clip(goal.extents / measure(gesture.motion).extents, 0.25, 3)
    gesture.spread(
        lambda x: ratios * np.exp(x),
        lambda w: float(np.linalg.norm(w.points, axis=2).mean()),
        goal.distance,
        0.9,
        np.ones(3),
    )
    gesture.set_speed("speed", goal.speed, rest=0.5)

    now = measure(gesture.motion)
    notes = [Note.done(f"Reach × {now.distance / start.distance:.2f}, top speed × {now.speed / start.speed:.2f}.")]
    for name, word in (("distance", "reach"), ("speed", "speed")):
        if abs(getattr(now, name) / getattr(goal, name) - 1) > 0.05:
            notes.append(
                Note.warning(
                    f"The {word} hit its limit: the model's is × {getattr(goal, name) / getattr(start, name):.2f}."
                )
            )
    return gesture.finish(notes)
