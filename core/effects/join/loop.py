"""Cutting a cycle out of a clip and closing it."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.foot_slip import glide_leeway
from ...analysis.gait import find_gait
from ...analysis.signals import Signals
from ...clip import cycles, stepped
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.timing import TimeMap
from ...contact.feet import find_contacts
from ...contact.soles import treadmill_velocity
from ...errors import MotionError
from ...maths import quat
from ...maths.vectors import Array, Z, length, reject
from ...notes import Note
from ...settings import setting
from ...solve.constraints import Constraints, FootLock
from ..base import Context
from . import matching
from .matching import PoseFeatures

_SETTLES_IN = 0.25  # seconds over which a difference in velocity is evened out
_SHORTEST_CYCLE = 0.7  # strides
_MOST_LENGTHS = 600  # that are tried
_MOST_STARTS = 3000  # for each length
_STANDING_COST = 0.03  # share of the whole clip's variance
_TRAVELS = 0.5  # share of its path by which a creature's joint must get somewhere


@dataclass(frozen=True)
class Loop:
    """Keep the best cycle of the clip, and close it so that it repeats without a seam"""

    in_place: bool = setting(False, tip="Take the travel out, as on a treadmill")
    repeats: int = setting(1, limits=(1, 1000), usual=(1, 10), tip="How many times the result holds the cycle")
    shortest: float = setting(0.5, limits=(0.1, 1000), usual=(0.1, 10), unit="s", tip="The least length of the cycle")
    longest: float = setting(4.0, limits=(0.1, 1000), usual=(0.1, 10), unit="s", tip="The greatest length of the cycle")
    keep_feet: bool = setting(True, label="Keep Feet Planted", tip="Hold planted feet still, also across the seam")


def _pose_features(clip: Motion) -> Array:
    """(frames, features), about their mean, whichever way the body faces."""
    poses = PoseFeatures.of(clip)
    level = poses.level
    if clip.skeleton.roles:
        level = level * np.exp(-1j * signals.heading(clip))[:, None]
    features = np.hstack([level.real, level.imag, poses.upright])
    return np.asarray(features - features.mean(axis=0))


def _cycle_lengths(clip: Motion, settings: Loop) -> list[int]:
    """Those to try, in frames."""
    stride = 0.0
    if gait := find_gait(clip):
        stride = np.count_nonzero(gait.stepping) / max(float(np.ptp(gait.phases[gait.stepping])), 0.5)
    least = max(round(settings.shortest * clip.rate), round(_SHORTEST_CYCLE * stride), 3)
    most = max(round(settings.longest * clip.rate), least)
    least = min(least, len(clip) - 1)
    most = min(most, len(clip) - 1)
    spaced = np.linspace(least, most, min(most - least + 1, _MOST_LENGTHS))
    return sorted({round(frames) for frames in spaced.tolist()})


def _best_cycle(clip: Motion, settings: Loop) -> tuple[int, int]:
    """The ends that differ least, against how much the body moves between them."""
    count = len(clip)
    features = _pose_features(clip)
    sums = np.cumsum(features, axis=0)
    squares = np.cumsum((features**2).sum(axis=1))
    clip_variance = squares[-1] / count + 1e-12
    spacing = max(round(clip.rate / matching.SEARCH_RATE), 1, count // _MOST_STARTS)
    best = (np.inf, 0, count - 1)
    for frames in _cycle_lengths(clip, settings):
        starts = np.arange(0, count - frames, spacing)
        stops = starts + frames
        means = (sums[stops] - sums[starts]) / frames
        variance = (squares[stops] - squares[starts]) / frames - (means**2).sum(axis=1)
        mismatch = ((features[stops] - features[starts]) ** 2).sum(axis=1)
        # Without the second term, a moment of standing still would be the best cycle.
        cost = (mismatch + _STANDING_COST * clip_variance) / (variance + 1e-6 * clip_variance)
        start = int(starts[np.argmin(cost)])
        best = min(best, (float(cost.min()), start, start + frames))
    return best[1:]


def _closing(gap: Array, kink: Array, steps: int, reach: float) -> Array:
    """What to add, (steps + 1, ...), over a cycle that ends `gap` beyond its start and faster by `kink` each frame."""
    frame = np.arange(steps + 1.0).reshape(-1, *[1] * gap.ndim)

    def bump(from_end: Array) -> Array:
        return np.asarray(from_end * np.maximum(1 - from_end / reach, 0) ** 2)

    return np.asarray(gap * (0.5 - frame / steps) + kink / 2 * (bump(frame) + bump(steps - frame)))


def _closed(clip: Motion, start: int, stop: int) -> Motion:
    whole = signals.split(clip)
    cut = slice(start, stop + 1)
    steps = stop - start
    reach = min(_SETTLES_IN * clip.rate, steps / 2)

    def kink(changes: Array) -> Array:
        at_start = changes[max(start - 1, 0) : start + 1].mean(axis=0)
        at_stop = changes[stop - 1 : stop + 1].mean(axis=0)
        return np.asarray(at_stop - at_start)

    turn_gap = quat.to_vector(quat.difference(whole.rotations[stop], whole.rotations[start]))
    turn_steps = quat.to_vector(quat.difference(whole.rotations[1:], whole.rotations[:-1]))
    rotations = quat.turned_by(_closing(turn_gap, kink(turn_steps), steps, reach), whole.rotations[cut])

    gap = whole.translations[stop] - whole.translations[start]
    if not signals.has_body(clip):  # a creature's travel is in its root, and stays
        covered = length(np.diff(whole.translations[cut], axis=0)).sum(axis=0)
        gap[length(gap) > _TRAVELS * covered] = 0
    translations = whole.translations[cut] + _closing(gap, kink(np.diff(whole.translations, axis=0)), steps, reach)

    travel = whole.travel[cut] + _closing(np.zeros(3), kink(np.diff(whole.travel, axis=0)), steps, reach)
    travel -= whole.travel[start]
    travel[:, 2] = 0  # a cycle that turned would go round in circles
    return signals.join(Signals(rotations, translations, travel), clip, clip.take(cut))


def loop(motion: Motion, settings: Loop, context: Context) -> Edit:
    clip = stepped.with_in_betweens(motion).performance()
    if len(clip) < 6:
        raise MotionError("The clip has fewer than six frames of motion, too few for a cycle. Choose a longer one.")
    seam = cycles.seam(clip)
    is_one_cycle = seam != "none" and (clip.duration <= settings.longest or not find_gait(clip))
    is_closed = is_one_cycle and not cycles.is_rough(clip)
    if is_closed:
        start, stop = 0, len(clip) - 1
        cycle = cycles.continued(clip, seam, 0, 1 if seam == "leads_on" else 0)
    else:
        start, stop = (0, len(clip) - 1) if is_one_cycle else _best_cycle(clip, settings)
        cycle = _closed(clip, start, stop)
        if signals.has_body(clip) and not context.draft:
            down = find_contacts(clip)[np.append(np.arange(start, stop), start)]
            whole = clip.take(slice(start, stop + 1))
            lock = FootLock() if settings.keep_feet else None
            constraints = Constraints(down, lock=lock, leeway=glide_leeway(whole), borrowed=True)
            cycle = context.solver.solve(whole, cycle, constraints, "repeats").motion
    steps = len(cycle) - 1
    whole_frames = max(round(cycle.duration / motion.frame_time), 1)
    cycle = replace(cycle, rate=steps / (whole_frames * motion.frame_time))

    path = signals.body_path(cycle)
    travel = reject(path[-1] - path[0], Z)
    treadmill = treadmill_velocity(cycle) if signals.has_body(cycle) else 0
    speed = length(travel / cycle.duration - treadmill)
    kept = (motion.setup.calibration_frames + np.array([start, stop])) / clip.rate
    note = Note.done(f"The cycle lasts {cycle.duration:.2f} s, from {kept[0]:.2f} s, and covers {speed:.2f} m/s.")
    if settings.in_place and length(travel) > 1e-6:
        cycle = signals.carried(cycle, -np.outer(np.linspace(0, 1, len(cycle)), travel))
    elif is_closed and seam == "repeats" and settings.repeats == 1 and len(cycle) == len(motion):
        return Edit(motion, notes=(note,))
    cycle = stepped.held_like(motion, cycle, motion.setup.calibration_frames + start + np.arange(len(cycle)))
    time_map = TimeMap(kept, np.array([0, (stop - start) / cycle.rate]), cuts=True)
    repeated = cycles.continued(cycle, "repeats", 0, (settings.repeats - 1) * steps)
    return Edit(repeated, time_map, notes=(note,))
