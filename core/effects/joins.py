"""Joining and overlaying clips (Reitsma 2001)."""

from dataclasses import dataclass, replace

import numpy as np

from .. import cycles, parts, rotations, scope, signals, timing
from ..analysis.quality import GRADES, Judge, Quality
from ..conform import conform
from ..edit import Edit
from ..ensemble import Company
from ..errors import MotionError
from ..filters import smooth
from ..gait import find_gait
from ..joining import Pair, Splice
from ..kinematics import positions
from ..motion import Motion
from ..settings import setting
from ..timing import TimeMap
from ..vectors import Array, Z, length, reject, smoothstep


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
    motion = motion.with_setup(one_off=True)
    return signals.carried(motion, -np.outer(motion.times, belt)) if belt.any() else motion


def _score(quality: Quality, splice: Splice, radius: int) -> tuple[int, float]:
    """The verdict, then how near its limits the blend itself comes."""
    frames = slice(max(splice.centre - quality.lead - radius, 0), splice.centre - quality.lead + radius + 1)
    graded = [found for found in quality.findings.values() if found.limits[0]]
    return quality.verdict, sum(float(found.symptom.curve[frames].max()) / found.limits[0] for found in graded)


def transition(motion: Motion, settings: Transition, company: Company) -> Edit:
    radius, notes, centres = max(round(settings.length * motion.rate / 2), 1), [], list[int]()
    result = _travelling(motion)
    for name in settings.to:
        given = company.clips[name]
        other = timing.at_exact_rate(conform(given, motion, name).motion, motion.rate)
        if min(len(other), len(result) - result.setup.lead) < 4:
            raise MotionError(f"Joining needs at least four frames, in this clip and in '{name}'. Choose longer ones.")
        other = _travelling(other)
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
            f"Joined at {splice.centre / motion.rate:.2f} s, "
            f"{splice.entry / motion.rate + given.setup.lead / given.rate:.2f} s "
            f"into the next clip. Candidate {rank} of {len(tried)} is {GRADES[verdict]}."
        )
    own, path = (reject(positions(clip, signals.free_joints(clip)[:1])[:, 0], Z) for clip in (motion, result))
    stands = length(np.ptp(own, axis=0)) < 0.2 * motion.skeleton.stature
    if _belt(motion).any() or (stands and all(_belt(company.clips[name]).any() for name in settings.to)):
        result = signals.carried(result, own.mean(axis=0) - smooth(path, 0.3, motion.rate))
        notes.append("The result stays in place, as on a treadmill.")
    per_frame = max(round(motion.frame_time * motion.rate), 1)
    result = result.take(slice(0, len(result) - (len(result) - 1) % per_frame)).with_setup(one_off=False)
    kept = np.array([0, np.clip(centres[0], 1, min(len(motion), len(result)) - 1) / motion.rate])
    return Edit(result, TimeMap(kept, kept, cuts=True), notes=tuple(notes))


@dataclass(frozen=True)
class Overlay:
    """Play a part of another clip's body over this clip, such as a wave on a walk"""

    source: str = setting("", clip=True, tip="The clip to take the part from. It begins at the range's start")
    mode: str = setting(
        "replace",
        tip="How the two are combined",
        choices={"replace": "The part moves as in the other clip", "add": "Its change from its first pose is added"},
    )
    amount: float = setting(1.0, limits=(0, 2), usual=(0, 1), neutral=0, tip="How much of the other clip shows")
    keep_idle: bool = setting(
        True, label="Keep Idle Arm", tip="An arm that the other clip hardly moves keeps this clip's swing"
    )


def _idle_arm(other: Motion, joints: Array) -> list[str]:
    roles = other.skeleton.roles
    if roles is None or not roles.arms or not all(joints[arm.upper] for arm in roles.arms):
        return []
    turns = [other.rotations[:, [arm.upper, arm.lower]] for arm in roles.arms]
    activity = [float(rotations.angle(own, rotations.mean(own)).mean()) for own in turns]
    wrists, hips = (positions(other, js)[..., 2].max(axis=0) for js in ([arm.end for arm in roles.arms], [roles.hips]))
    hanging = wrists < hips + 0.08 * other.skeleton.stature
    return [
        side for i, side in enumerate(("left_arm", "right_arm")) if hanging[i] and activity[i] < 0.4 * activity[1 - i]
    ]


def overlay(motion: Motion, settings: Overlay, company: Company) -> Edit:
    if not settings.amount:
        return Edit(motion)
    found = conform(company.clips[settings.source], motion, settings.source)
    other, joints, notes = found.motion, company.joints & found.known, []
    joints[motion.skeleton.lineage(signals.free_joints(motion)[0])] = False  # this clip carries the other
    for arm in _idle_arm(other, joints) if settings.keep_idle else ():
        joints &= ~parts.mask(motion.skeleton, arm)
        notes.append(f"The {arm.replace('_', ' ')} is idle in the other clip, and keeps its own motion.")
    if not joints.any():
        raise MotionError("The other clip has none of these bones, or they carry the body. Choose another body part.")
    times, weights = motion.times - motion.times[np.argmax(company.frames > 0)], settings.amount * company.frames
    fade, seam, loops = min(0.25, motion.duration / 4), cycles.seam(other), cycles.seam(motion) != "none"
    if seam != "none" and find_gait(other):
        other = cycles.continued(other, seam, 0, int(seam == "leads_on"))
        moments = np.maximum(times, 0) % other.duration
    else:
        moments = np.clip(times, 0, other.duration)
        if other.duration < times[-1]:
            weights = weights * smoothstep((other.duration - times) / min(fade, other.duration / 4 + 1e-6))
        elif other.duration > times[-1] + 0.5:
            notes.append(
                f"The other clip's last {other.duration - times[-1]:.1f} s do not fit. Loop can repeat this one first."
            )
    if loops:
        weights = weights * smoothstep(np.minimum(motion.times, motion.duration - motion.times) / fade)
    turns = timing.sample(other, moments, motion.rate).rotations
    if settings.mode == "add":
        turns = rotations.multiply(rotations.multiply(turns, rotations.inverse(other.rotations[0])), motion.rotations)
    laid = rotations.slerp(motion.rotations, turns, weights[:, None])
    return Edit(
        scope.mix(motion, replace(motion, rotations=laid), np.outer(weights > 0, joints).astype(float)),
        notes=tuple(notes),
    )
