"""Going on from one clip into another (Reitsma 2001)."""

from dataclasses import dataclass

import numpy as np

from ...analysis import signals
from ...analysis.gait import find_gait
from ...analysis.quality import GRADES, Judge, Quality
from ...anatomy.conform import conform
from ...clip import cycles, timing
from ...clip.edit import Edit
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...clip.timing import TimeMap
from ...errors import MotionError
from ...maths.filters import smooth
from ...maths.vectors import Array, Z, length, reject
from ...notes import Note
from ...settings import setting
from ..base import Context
from .splicing import Pair, Splice


@dataclass(frozen=True)
class Transition:
    """Go on into another clip, at the moment where the two fit best"""

    to: tuple[str, ...] = setting((), clip=True, tip="The clip to go on into, or several in turn")
    length: float = setting(0.4, limits=(0.05, 5), usual=(0.1, 1.5), unit="s", tip="How long the blend lasts")
    choice: int = setting(1, limits=(1, 20), label="Candidate", tip="Which of the candidates to use. 1 scored best")
    candidates: int = setting(5, limits=(1, 20), advanced=True, tip="How many joins to try and score")
    centre: float | None = setting(
        None, limits=(0, 100_000), usual=(0, 20), unit="s", tip="The middle of the first blend, in this clip"
    )
    entry: float | None = setting(
        None, limits=(0, 100_000), usual=(0, 20), unit="s", tip="The same moment in the next clip"
    )


def _frame(seconds: float | None, motion: Motion, name: str, skipped: float = 0.0) -> int | None:
    if seconds is None:
        return None
    if seconds - skipped > motion.duration + 1e-6:
        raise MotionError(
            f"The {name} lies beyond its clip's end at {motion.duration + skipped:.2f} s. Give it in seconds."
        )
    return max(round((seconds - skipped) * motion.rate), motion.setup.lead)


def _belt(motion: Motion) -> Array:
    return signals.belt(motion.performance()) if signals.has_body(motion) else np.zeros(3)


def _travelling(motion: Motion) -> Motion:
    """Off its treadmill, if it is on one. A short cycle is repeated, so that every moment of it can be joined."""
    belt, seam = _belt(motion), cycles.seam(motion)
    if seam != "none" and motion.duration < 2.5 and (motion.skeleton.roles is None or find_gait(motion)):
        motion = cycles.continued(motion, seam, 0, cycles.period(motion, seam))
    motion = motion.as_one_off()
    return signals.carried(motion, -np.outer(motion.times, belt)) if belt.any() else motion


def _score(quality: Quality, splice: Splice, radius: int) -> tuple[int, float]:
    """The verdict, then how near its limits the blend itself comes."""
    frames = slice(max(splice.centre - quality.lead - radius, 0), splice.centre - quality.lead + radius + 1)
    graded = [found for found in quality.findings.values() if found.limits[0]]
    return quality.verdict, sum(float(found.symptom.curve[frames].max()) / found.limits[0] for found in graded)


def transition(motion: Motion, settings: Transition, context: Context) -> Edit:
    radius, notes, centres = max(round(settings.length * motion.rate / 2), 1), [], list[int]()
    result = _travelling(motion)
    for name in settings.to:
        given = context.references[name]
        other = timing.at_exact_rate(conform(given, motion, name).motion, motion.rate)
        if min(len(other), len(result) - result.setup.lead) < 4:
            raise MotionError(f"Joining needs at least four frames, in this clip and in '{name}'. Choose longer ones.")
        other = _travelling(other)
        timing.check_length(len(result) + len(other), len(motion.skeleton))
        pair, judge = Pair(result, other, radius), Judge([result, other])
        by_hand = (
            _frame(settings.centre, result, "centre"),
            _frame(settings.entry, other, "entry", given.setup.lead / given.rate),
        )
        tried = []
        for splice in pair.splices(max(settings.candidates, settings.choice), *((None, None) if centres else by_hand)):
            joined = pair.joined(splice)
            tried.append((_score(judge(joined), splice, radius), splice, joined))
        rank = min(settings.choice, len(tried))
        (verdict, _), splice, result = sorted(tried, key=lambda entry: entry[0])[rank - 1]
        centres.append(splice.centre)
        notes.append(
            Note.done(
                f"Joined at {splice.centre / motion.rate:.2f} s, "
                f"{splice.entry / motion.rate + given.setup.lead / given.rate:.2f} s "
                f"into the next clip. Candidate {rank} of {len(tried)} is {GRADES[verdict]}."
            )
        )
    own, path = (reject(positions(clip, signals.free_joints(clip)[:1])[:, 0], Z) for clip in (motion, result))
    stands = length(np.ptp(own, axis=0)) < 0.2 * motion.skeleton.stature
    if _belt(motion).any() or (stands and all(_belt(context.references[name]).any() for name in settings.to)):
        result = signals.carried(result, own.mean(axis=0) - smooth(path, 0.3, motion.rate))
        notes.append(Note.done("The result stays in place, as on a treadmill."))
    per_frame = max(round(motion.frame_time * motion.rate), 1)
    result = result.take(slice(0, len(result) - (len(result) - 1) % per_frame)).as_one_off(False)
    kept = np.array([0, np.clip(centres[0], 1, min(len(motion), len(result)) - 1) / motion.rate])
    return Edit(result, TimeMap(kept, kept, cuts=True), notes=tuple(notes))
