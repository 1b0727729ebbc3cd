"""Cutting a cycle out of a clip and closing it."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.contacts import find_contacts
from ...analysis.gait import find_gait
from ...analysis.signals import Signals
from ...clip import cycles
from ...clip.edit import Edit
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...clip.timing import TimeMap
from ...errors import MotionError
from ...maths import rotations
from ...maths.vectors import Array, Z, length, reject
from ...notes import Note
from ...settings import setting
from .. import scope
from ..base import Context
from . import matching
from .matching import Poses

_SETTLES_IN = 0.25  # seconds over which a difference in velocity is evened out


@dataclass(frozen=True)
class Loop:
    """Keep the best cycle of the clip, and close it so that it repeats without a seam"""

    in_place: bool = setting(False, tip="Take the travel out, as on a treadmill")
    repeats: int = setting(1, limits=(1, 1000), usual=(1, 10), tip="How many times the result holds the cycle")
    shortest: float = setting(0.5, limits=(0.1, 1000), usual=(0.1, 10), unit="s", tip="The least length of the cycle")
    longest: float = setting(4.0, limits=(0.1, 1000), usual=(0.1, 10), unit="s", tip="The greatest length of the cycle")
    keep_feet: bool = setting(True, label="Keep Feet Planted", tip="Hold planted feet still, also across the seam")


def _best_cycle(clip: Motion, settings: Loop) -> tuple[int, int]:
    """The ends that differ least, against how much the body moves between them."""
    poses, count = Poses.of(clip), len(clip)
    level = poses.level * np.exp(-1j * signals.heading(clip))[:, None] if clip.skeleton.roles else poses.level
    features = np.hstack([level.real, level.imag, poses.upright])
    features -= features.mean(axis=0)
    sums, squares = (np.cumsum(values, axis=0) for values in (features, (features**2).sum(axis=1)))
    gait = find_gait(clip)
    stride = np.count_nonzero(gait.stepping) / max(float(np.ptp(gait.phases[gait.stepping])), 0.5) if gait else 0
    least = min(max(round(settings.shortest * clip.rate), round(0.7 * stride), 3), count - 1)
    most = min(max(round(max(settings.longest, settings.shortest) * clip.rate), least), count - 1)
    best, usual = (np.inf, 0, count - 1), squares[-1] / count + 1e-12
    for lag in np.unique(np.linspace(least, most, min(most - least + 1, 600)).round().astype(int)).tolist():
        starts = np.arange(0, count - lag, max(round(clip.rate / matching.SEARCH_RATE), 1, count // 3000))
        spread = (squares[starts + lag] - squares[starts]) / lag - (
            ((sums[starts + lag] - sums[starts]) / lag) ** 2
        ).sum(axis=1)
        # Without the second term, a moment of standing still would be the best cycle.
        cost = (((features[starts + lag] - features[starts]) ** 2).sum(axis=1) + 0.03 * usual) / (spread + 1e-6 * usual)
        start = int(starts[np.argmin(cost)])
        best = min(best, (float(cost.min()), start, start + lag))
    return best[1:]


def _closing(gap: Array, kink: Array, steps: int, reach: float) -> Array:
    """What to add over a cycle whose end is `gap` beyond its start, and faster by `kink` each frame."""
    t = np.arange(steps + 1.0).reshape(-1, *[1] * gap.ndim)
    ends = t * np.maximum(1 - t / reach, 0) ** 2 + (steps - t) * np.maximum(1 - (steps - t) / reach, 0) ** 2
    return np.asarray(gap * (0.5 - t / steps) + kink / 2 * ends)


def _closed(clip: Motion, start: int, stop: int) -> Motion:
    whole, cut, steps = signals.split(clip), slice(start, stop + 1), stop - start
    reach = min(_SETTLES_IN * clip.rate, steps / 2)

    def kink(changes: Array) -> Array:
        return np.asarray(
            changes[stop - 1 : stop + 1].mean(axis=0) - changes[max(start - 1, 0) : start + 1].mean(axis=0)
        )

    def turned(a: Array, b: Array) -> Array:
        return rotations.to_vector(rotations.multiply(b, rotations.inverse(a)))

    push = _closing(
        turned(whole.turns[start], whole.turns[stop]), kink(turned(whole.turns[:-1], whole.turns[1:])), steps, reach
    )
    gap = whole.offsets[stop] - whole.offsets[start]
    if not signals.has_body(clip):  # a creature's travel is in its root, and stays
        gap[length(gap) > 0.5 * length(np.diff(whole.offsets[cut], axis=0)).sum(axis=0)] = 0
    offsets = whole.offsets[cut] + _closing(gap, kink(np.diff(whole.offsets, axis=0)), steps, reach)
    travel = (
        whole.travel[cut]
        + _closing(np.zeros(3), kink(np.diff(whole.travel, axis=0)), steps, reach)
        - whole.travel[start]
    )
    travel[:, 2] = 0  # a cycle that turned would go round in circles
    closed = Signals(rotations.multiply(rotations.from_vector(push), whole.turns[cut]), offsets, travel)
    return signals.join(closed, clip, clip.take(cut))


def loop(motion: Motion, settings: Loop, context: Context) -> Edit:
    clip, lead, seam = motion.performance(), motion.setup.lead, cycles.seam(motion)
    if len(clip) < 6:
        raise MotionError("The clip has fewer than six frames of motion, too few for a cycle. Choose a longer one.")
    if seam != "none" and (clip.duration <= settings.longest or not find_gait(clip)):
        start, stop, cycle = 0, len(clip) - 1, cycles.continued(clip, seam, 0, int(seam == "leads_on"))
    else:
        start, stop = _best_cycle(clip, settings)
        cycle = _closed(clip, start, stop)
        if settings.keep_feet and signals.has_body(clip):
            down = find_contacts(clip)[np.append(np.arange(start, stop), start)]
            cycle = scope.planted(cycle, down, "repeats")
    rate = (len(cycle) - 1) / (max(round(cycle.duration / motion.frame_time), 1) * motion.frame_time)
    cycle = replace(cycle, rate=rate)
    travel = reject(np.diff(positions(cycle, signals.free_joints(cycle)[:1])[[0, -1], 0], axis=0)[0], Z)
    speed = length(travel / cycle.duration - (signals.belt(cycle) if signals.has_body(cycle) else 0))
    note = Note.done(
        f"The cycle lasts {cycle.duration:.2f} s, from {(lead + start) / clip.rate:.2f} s, and covers {speed:.2f} m/s."
    )
    if settings.in_place and length(travel) > 1e-6:
        cycle = signals.carried(cycle, -np.outer(np.linspace(0, 1, len(cycle)), travel))
    elif seam == "repeats" and settings.repeats == 1 and len(cycle) == len(motion):
        return Edit(motion, notes=(note,))
    time_map = TimeMap((lead + np.array([start, stop])) / clip.rate, np.array([0, (stop - start) / rate]), cuts=True)
    return Edit(
        cycles.continued(cycle, "repeats", 0, (settings.repeats - 1) * (len(cycle) - 1)), time_map, notes=(note,)
    )
