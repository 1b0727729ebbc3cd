"""Going on from one clip into another (Reitsma 2001)."""

from dataclasses import dataclass

import numpy as np

from ...analysis import signals
from ...analysis.foot_slip import glide_leeway
from ...analysis.gait import find_gait
from ...analysis.physics import tracking
from ...analysis.quality import GRADES, Judge, Quality
from ...anatomy import measurements
from ...anatomy.retargeting import retarget_clip, twin_turn
from ...clip import cycles, timing
from ...clip.calibration_frames import with_calibration_frames
from ...clip.edit import Edit
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...clip.posing import mix, with_feet_attached
from ...clip.timeline import Join, joins_in
from ...clip.timing import TimeMap
from ...contact.feet import find_contacts
from ...contact.soles import treadmill_velocity
from ...errors import MotionError
from ...maths.filters import smooth
from ...maths.vectors import Array, Z, length, reject, smoothstep
from ...notes import Note
from ...settings import moment, setting
from ...solve.constraints import Constraints, FootLock
from ..base import Context, Solver
from . import momentum
from .candidates import Splice, find_splices, find_windows
from .momentum import Meeting
from .splicing import Splicer

_SHORT_CYCLE = 2.5  # seconds
_IN_PLACE = 0.2  # statures that the body ranges over
_PATH_BLUR = 0.3  # seconds
_GENTLE = 15.0  # m/s² of any joint
_JOLT_ALLOWANCE = 1.1
_OFF_THE_FLOOR = 0.2  # leg lengths, as are the next two
_OTHER_POSTURE = 0.45
_LOWEST_CROUCH = 0.4
_PASSING_CROUCH = 0.5  # seconds from or to standing
_LONGER_BLENDS = (1.4, 2.0)

# Memory for one joint on one frame of the result.
_BYTES_A_SAMPLE = 525
_BYTES_A_CANDIDATE = 125


@dataclass(frozen=True)
class Transition:
    """Go on into another clip, at the moment where the two fit best"""

    to: tuple[str, ...] = setting((), clip=True, tip="The clip to go on into, or several in turn")
    length: float = setting(
        0.4,
        limits=(0.05, 5),
        usual=(0.1, 1.5),
        unit="s",
        tip="How long the blend lasts. One that would jolt a limb takes up to twice that",
    )
    choice: int = setting(1, limits=(1, 20), label="Candidate", tip="Which of the candidates to use. 1 scored best")
    candidates: int = setting(5, limits=(1, 20), advanced=True, tip="How many joins to try and score")
    centre: float | None = moment("The middle of the first blend, in this clip")
    entry: float | None = setting(
        None, limits=(0, 100_000), usual=(0, 20), unit="s", tip="The same moment in the next clip"
    )
    tracker: bool = setting(False, advanced=True, tip="Finish each join with Simulate, as a fit body would make it")


def _frame(seconds: float | None, motion: Motion, name: str, skipped: float = 0.0) -> int | None:
    if seconds is None:
        return None
    if seconds - skipped > motion.duration + 1e-6:
        raise MotionError(
            f"The {name} lies beyond its clip's end at {motion.duration + skipped:.2f} s. Choose an earlier one."
        )
    return max(round((seconds - skipped) * motion.rate), motion.setup.calibration_frames)


def _treadmill(motion: Motion) -> Array:
    """(3,), and zero for a creature or a control rig."""
    return treadmill_velocity(motion.performance()) if signals.has_body(motion) else np.zeros(3)


def _on_skeleton(clip: Motion, motion: Motion, name: str, solver: Solver) -> Motion:
    """On legs of other proportions the feet would slide."""
    result = retarget_clip(clip, motion, name).motion
    if not (signals.has_body(clip) and signals.has_body(result)) or twin_turn(clip, motion) is not None:
        return result
    clip = clip.performance()
    constraints = Constraints(find_contacts(clip), lock=FootLock(), leeway=glide_leeway(clip), whole=False)
    return solver.solve(clip, result, constraints, cycles.seam(clip)).motion


def _travelling(motion: Motion) -> Motion:
    """Off its treadmill, if it is on one. A short cycle is repeated, so that every moment of it can be joined."""
    treadmill = _treadmill(motion)
    seam = cycles.seam(motion)
    if seam != "none" and motion.duration < _SHORT_CYCLE and (motion.skeleton.roles is None or find_gait(motion)):
        motion = cycles.continued(motion, seam, 0, cycles.period(motion, seam))
    motion = motion.as_one_off()
    return signals.carried(motion, -np.outer(motion.times, treadmill)) if treadmill.any() else motion


@dataclass(frozen=True, eq=False)
class _Candidate:
    splice: Splice
    motion: Motion
    verdict: int
    strain: float  # how near its limits the blend itself comes


def _strain(quality: Quality, splice: Splice, radius: int) -> float:
    centre = splice.centre - quality.calibration_frames
    blend = slice(max(centre - radius, 0), centre + radius + 1)
    graded = [found for found in quality.findings.values() if found.limits[0]]
    return sum(found.symptom.worst_in(blend) / found.limits[0] for found in graded)


def _ranked(meeting: Meeting, splices: list[Splice], radius: int, judge: Judge) -> list[_Candidate]:
    """The clips joined at each splice, the best first."""
    splicer = Splicer(meeting.first, meeting.second, radius, meeting.solver)
    candidates = []
    for splice in splices:
        joined = splicer.joined(splice)
        quality = judge(joined)
        candidates.append(_Candidate(splice, joined, quality.verdict, _strain(quality, splice, radius)))
    return sorted(candidates, key=lambda candidate: (candidate.verdict, candidate.strain))


def _without_jolt(meeting: Meeting, chosen: _Candidate, radius: int, sources: list[Motion]) -> Motion:
    """A blend that would throw a limb harder than either clip does takes longer."""
    most = max(_GENTLE, *(_JOLT_ALLOWANCE * signals.jolt(source.performance()) for source in sources))
    reach = round(_LONGER_BLENDS[-1] * radius) + 2
    window = slice(
        max(chosen.splice.centre - reach, meeting.first.setup.calibration_frames), chosen.splice.centre + reach
    )
    best, least = chosen.motion, signals.jolt(chosen.motion.take(window))
    for times in _LONGER_BLENDS:
        if least > most:
            longer = Splicer(meeting.first, meeting.second, round(times * radius), meeting.solver).joined(chosen.splice)
            if (jolt := signals.jolt(longer.take(window))) < least:
                best, least = longer, jolt
    return best


def _changes_posture(first: Array, second: Array, splice: Splice, rate: float) -> bool:
    """From each clip's hip heights in leg lengths, (frames,). The crouch of a landing or take-off is no posture."""
    leaving, entering = first[splice.centre], second[splice.entry]
    if abs(leaving - entering) <= _OTHER_POSTURE:
        return False
    reach = round(_PASSING_CROUCH * rate)
    before = first[max(splice.centre - reach, 0) : splice.centre + 1]
    after = second[splice.entry : splice.entry + reach + 1]
    left_to_rise = entering - before.max() if leaving < entering else leaving - after.max()
    return bool(left_to_rise > _OTHER_POSTURE / 2 or min(leaving, entering) < _LOWEST_CROUCH)


def _height_notes(meeting: Meeting, splice: Splice, result: Motion) -> list[Note]:
    """On a next clip that goes on in the air, or whose hips are at quite another height."""
    if not signals.has_body(result):
        return []
    hips, leg = result.skeleton.humanoid("Joining").hips, measurements.leg_length(result)
    first, second, joined = (
        placement(clip, hips).position[:, 2] - clip.setup.floor for clip in (meeting.first, meeting.second, result)
    )
    if abs(lift := joined[-1] - second[-1]) > _OFF_THE_FLOOR * leg:
        text = f"The next clip goes on {lift:+.2f} m from the floor, where a foot stands. If that is wrong, set Centre."
        return [Note.warning(text)]
    if _changes_posture(first / leg, second / leg, splice, result.rate):
        return [
            Note.warning("One clip stands where the other sits or lies. Join one between them that gets up or down.")
        ]
    return []


def _tracked(motion: Motion, joins: list[Join], seconds: float, solver: Solver) -> Motion:
    """Simulated for this long on either side of each join, fading out for as long again."""
    apart = np.abs(motion.times[:, None] - [join.at for join in joins]).min(axis=1)
    frames = smoothstep(2 - apart / seconds) * (np.arange(len(motion)) >= motion.setup.calibration_frames)
    clip = motion.performance()
    simulated = with_calibration_frames(motion, Edit(tracking.by_a_fit_body(clip))).motion
    mixed = with_feet_attached(motion, mix(motion, simulated, np.outer(frames, np.ones(len(motion.skeleton)))))
    constraints = Constraints(
        find_contacts(motion),
        lock=FootLock(),
        leeway=glide_leeway(motion),
        legs=frames,
        same_footsteps=True,
        frames=frames,
    )
    return solver.solve(motion, mixed, constraints).motion


def _belongs_in_place(motion: Motion, others: list[Motion]) -> bool:
    """Whether the clip is on a treadmill, or stands while all the others are."""
    if _treadmill(motion).any():
        return True
    stands = length(np.ptp(reject(signals.body_path(motion), Z), axis=0)) < _IN_PLACE * motion.skeleton.stature
    return bool(stands) and all(_treadmill(other).any() for other in others)


def _kept_in_place(result: Motion, motion: Motion) -> Motion:
    home = reject(signals.body_path(motion), Z).mean(axis=0)
    path = smooth(reject(signals.body_path(result), Z), _PATH_BLUR, motion.rate)
    return signals.carried(result, home - path)


def transition(motion: Motion, settings: Transition, context: Context) -> Edit:
    radius = max(round(settings.length * motion.rate / 2), 1)
    count = max(settings.candidates, settings.choice)
    notes = []
    joins: list[Join] = []
    result = _travelling(motion)
    for name in settings.to:
        given = context.references[name]
        other = timing.at_exact_rate(_on_skeleton(given, motion, name, context.solver), motion.rate)
        if min(len(other), len(result) - result.setup.calibration_frames) < 4:
            raise MotionError(f"Joining needs at least four frames, in this clip and in '{name}'. Choose longer ones.")
        other = _travelling(other)
        bytes_each = _BYTES_A_SAMPLE + _BYTES_A_CANDIDATE * max(settings.candidates, settings.choice)
        timing.check_length(len(result) + len(other), len(motion.skeleton), bytes_each)
        skipped = given.setup.calibration_frames / given.rate
        centre = _frame(settings.centre, result, "centre")
        entry = _frame(settings.entry, other, "entry", skipped)
        if joins:  # those settings are for the first join
            centre = entry = None
        last_join = max((join.at for join in joins or joins_in(context.timeline)), default=0)
        since = int(np.clip(round(last_join * motion.rate), 0, len(result) - 4))
        meeting = Meeting(result, other, find_windows(result, other, radius, centre, entry, since), context.solver)
        meeting = momentum.at_one_speed(meeting, find_splices(result, other, meeting.windows, 1)[0], since)
        splices = find_splices(meeting.first, meeting.second, meeting.windows, count)
        candidates = _ranked(meeting, splices, radius, Judge([result, other]))
        rank = min(settings.choice, len(candidates))
        chosen = candidates[rank - 1]
        result = _without_jolt(meeting, chosen, radius, [result, other])
        entered = (chosen.splice.entry - meeting.added) / motion.rate + skipped
        joins.append(Join(name, chosen.splice.centre / motion.rate, entered))
        notes.append(
            Note.done(
                f"Joined at {joins[-1].at:.2f} s, {max(entered, 0):.2f} s into the next clip. "
                f"Candidate {rank} of {len(candidates)} is {GRADES[chosen.verdict]}."
            )
        )
        notes += _height_notes(meeting, chosen.splice, result)
        for change, seconds in (("brakes", meeting.braking), ("speeds up", meeting.starting)):
            notes += [Note.done(f"It {change} for {seconds:.1f} s.")] * bool(seconds)
    if settings.tracker and signals.has_body(result):
        result = _tracked(result, joins, settings.length, context.solver)
    if _belongs_in_place(motion, [context.references[name] for name in settings.to]):
        result = _kept_in_place(result, motion)
        notes.append(Note.done("The result stays in place, as on a treadmill."))
    samples_in_frame = max(round(motion.frame_time * motion.rate), 1)
    beyond_last_frame = (len(result) - 1) % samples_in_frame
    result = result.take(slice(0, len(result) - beyond_last_frame)).as_one_off(False)
    kept = np.array([0, np.clip(round(joins[0].at * motion.rate), 1, min(len(motion), len(result)) - 1) / motion.rate])
    return Edit(result, TimeMap(kept, kept, cuts=True), notes=tuple(notes), joins=tuple(joins))
