"""A clip on its way through several changes of expressivity, each solved for until it measures as asked."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...analysis import bends, signals
from ...analysis.expressivity import measure, profile_of
from ...analysis.gesture.wrists import Wrists, with_arms
from ...clip import cycles, timing
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.posing import mix
from ...clip.skeleton import ends
from ...clip.stretch import on_whole_frames
from ...contact.feet import find_contacts
from ...maths.vectors import Array
from ...notes import Note
from ...solve.constraints import Constraints
from ..base import Context
from . import gesturing
from .phases import Phases
from .search import Search, find_amount

_SOLVED_ON = 400  # frames
_SPREAD_TOLERANCE = 0.02
_SNAP_TOLERANCE = 0.004  # share of the snap
_TEMPO_ROUNDS = 8
# A tempo that is held at the price of a snap is not worth it.
_JOLT_ALLOWANCE = 1.75
_UNSEEN_JOLT = 10.0  # m/s²
_TEMPO_TOLERANCE = 0.008  # share of the tempo

# The amounts that are searched.
_SNAP_RANGE = (-4, 3)
_MOST_SMOOTHING = 1.0
_MOST_QUICKENING = 1.6


def _wrists_jolt(motion: Motion) -> float:
    return signals.jolt(motion, ends(with_arms(motion).arms))


class Gesture:
    def __init__(self, motion: Motion, context: Context, keep_length: bool) -> None:
        self.original = motion
        self.motion = motion
        self.context = context
        self.clock = motion.times  # (frames,): where each frame of the original lies in the clip now
        # Part of a body cannot get ahead of the rest.
        self.keeps_length = keep_length or not context.joints.all()
        self.hinges = bends.hinges(motion)

    def spread(
        self,
        gains: Callable[[float], Array],
        read: Callable[[Wrists], float],
        wanted: float,
        leeway: float,
        give: Array,
    ) -> None:
        """Move the wrists by the gains, (3,), for that amount within ± `leeway` at which they read as wanted."""
        sample = self.motion.performance(at_most=_SOLVED_ON)

        def spread_by(amount: float, clip: Motion = sample) -> Motion:
            return gesturing.spread(clip, gains(amount), self.hinges, give)

        search = Search(spread_by, lambda clip: read(Wrists.of(clip)), -leeway, leeway, _SPREAD_TOLERANCE)
        amount, result = search.through(partial(self._kept_whole, sample), wanted)
        if sample is not self.motion:
            result = self._kept_whole(self.motion, spread_by(amount, self.motion))
        self.motion = result

    def _kept_whole(self, before: Motion, after: Motion) -> Motion:
        if not self.context.keeps_body or self.context.draft:
            return after
        constraints = Constraints(find_contacts(before), same_footsteps=True, joints=gesturing.arm_mask(before))
        seam: cycles.Seam = "repeats" if cycles.seam(before) == "repeats" else "none"
        return self.context.solver.solve(before, after, constraints, seam).motion

    def set_snap(self, wanted: float) -> None:
        with_force = gesturing.forceful(self.motion)
        search = Search(with_force, lambda clip: measure(clip).snap / wanted, *_SNAP_RANGE, _SNAP_TOLERANCE)
        _, self.motion = search.through(partial(self._kept_whole, self.motion), 1)

    def _warp(self, clock_for: Callable[[Phases, float], Array], name: str, wanted: float, most: float) -> None:
        """Retime the clip until the Profile's measure of that name is as wanted."""
        phases = Phases(Wrists.of(self.motion))

        def share_of_wanted(amount: float) -> float:
            profile = profile_of(phases.wrists_on(clock_for(phases, amount)))
            return float(getattr(profile, name) / wanted)

        clock = clock_for(phases, find_amount(share_of_wanted, 1, -most, most))
        times = self.motion.times
        steps = max(round(clock[-1] * self.original.rate), 2)
        moments = np.interp(np.linspace(0, clock[-1], steps + 1), clock, times)
        self.motion = timing.sample(self.motion, moments, steps / clock[-1])
        self.clock = np.interp(self.clock, times, clock)

    def set_flow(self, wanted: float) -> None:
        self._warp(Phases.smoother, "flow", wanted, _MOST_SMOOTHING)

    def set_speed(self, name: str, wanted: float, rest: float = 0.0) -> None:
        self._warp(partial(Phases.quicker, keeps_length=self.keeps_length, rest=rest), name, wanted, _MOST_QUICKENING)

    def hold_tempo(self, wanted: float) -> None:
        """A new path hurries parts of a stroke. Even that out in the arms alone, with each stroke ending on time."""
        body, clock = self.motion, self.clock
        arms = np.outer(np.ones(len(body)), gesturing.arm_mask(body))
        aim = wanted
        best, least = body, abs(measure(body).tempo / wanted - 1)
        most_jolt = max(_JOLT_ALLOWANCE * _wrists_jolt(self.original) + _UNSEEN_JOLT, _wrists_jolt(body))
        # Strokes are found afresh each time, and the solver undoes some of the change.
        for tried in range(1 if self.context.draft else _TEMPO_ROUNDS):
            if least < _TEMPO_TOLERANCE:
                break
            self._warp(partial(Phases.quicker, keeps_length=True), "tempo", aim, _MOST_QUICKENING)
            is_there = abs(measure(self.motion).tempo / aim - 1) < _TEMPO_TOLERANCE
            if not is_there:  # a clip that is all stroke has no time to spare, so its corners are rounded
                softer = gesturing.forceful(self.motion)
                search = Search(softer, lambda clip: measure(clip).tempo / wanted, _SNAP_RANGE[0], 0, _TEMPO_TOLERANCE)
                self.motion = softer(find_amount(search.measured, 1, search.low, search.high))
            on_the_body = mix(body, timing.sample(self.motion, body.times, body.rate), arms)
            self.motion = self._kept_whole(self.original, on_the_body)
            ratio = measure(self.motion).tempo / wanted
            aim /= np.sqrt(ratio) if is_there and tried >= _TEMPO_ROUNDS // 2 - 1 else 1
            if abs(ratio - 1) < least and _wrists_jolt(self.motion) <= most_jolt:
                best, least = self.motion, abs(ratio - 1)
        self.motion, self.clock = best, clock

    def finish(self, notes: list[Note]) -> Edit:
        """The edit, within the scope: outside a range, time runs as it did."""
        original = self.original
        frames = self.context.frames
        if not self.context.joints.all():
            changed = timing.sample(self.motion, original.times, original.rate)
            return Edit(mix(original, changed, np.outer(frames, self.context.joints)), notes=tuple(notes))
        gained = np.diff(self.clock - original.times) * frames[1:]
        if self.keeps_length:
            gained -= gained.sum() * frames[1:] / frames[1:].sum()
        moments, rate, time_map = on_whole_frames(original, original.times + np.append(0, np.cumsum(gained)))
        if time_map:
            before = timing.sample(original, moments, rate)
            changed = timing.sample(self.motion, np.interp(moments, original.times, self.clock), rate)
        else:
            before = original
            changed = self.motion
        # Only arms were posed. The rest is taken from the original again, so that it is resampled once.
        weights = np.outer(np.interp(moments, original.times, frames), gesturing.arm_mask(original))
        return Edit(mix(before, changed, weights), time_map, notes=tuple(notes))
