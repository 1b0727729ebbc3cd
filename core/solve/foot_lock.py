"""Taking the slip out of planted feet's targets.

A foot keeps the roll and pivot that it has. What is taken out is the slip of whichever point bears on the
ground, summed over each contact; that correction then eases away during the swing.
Contacts are (frames, 2, 2), and one foot's are `down`, (frames, 2). `standing` and `active` are (frames,).
"""

from dataclasses import replace

import numpy as np

from ..analysis.foot_slip import beyond, fitted_treadmill, slips
from ..anatomy import measurements
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..contact.foot_targets import FootTargets
from ..contact.soles import TOE, Sole
from ..maths import quat
from ..maths.filters import envelope, extended, runs, smooth
from ..maths.vectors import Array, Z, accumulated, length, reject
from ..world.ground import World
from . import leg_reach
from .constraints import FootLock

# All were tuned on the clips of benchmarks/feet.py.
_COASTING = 0.6  # share of the ease for which a correction keeps its slope
_LEAST_PIVOT = np.radians(5)
_PLACES_TRIED = 17
_MOMENTS_TRIED = 100
_DISTANCE_COST = 0.15  # of moving a foot, against sinking the hips as far
_NEAR_TIE = 3e-4  # leg lengths

# In beats.
_SETTLING = 0.25
_HEIGHT_BLUR = 0.05
_LIFT_FADE = 0.3


def _steadied(foot: Sole, down: Array, ease: float, active: Array) -> Sole:
    """While heel and toe are both down, the foot may not turn."""
    flat = down.all(axis=1)
    change = np.zeros((len(down), 3))
    for start, stop in runs(flat):
        rotations = foot.rotation[start:stop]
        wanted = quat.to_vector(quat.difference(quat.mean(rotations), rotations))
        # Past a few degrees it is a slow roll or pivot, which belongs to the performance.
        size = np.maximum(length(wanted), 1e-9)[:, None]
        change[start:stop] = wanted * np.exp(-((size / _LEAST_PIVOT) ** 2))
    change = extended(change, flat, ease / 2, _COASTING) * active[:, None]
    return replace(foot, rotation=quat.turned_by(change, foot.rotation))


def _level_shift(foot: Sole, chain: Array, standing: Array, slip: Array, active: Array) -> Array:
    """The horizontal correction of each stand, (frames, 3), from the slip, (frames - 1, 3)."""
    shift = np.zeros((len(standing), 3))
    heel_room = 0.5 * leg_reach.MOST_ROLL * length(foot.offsets[:, TOE]) * leg_reach.trailing(foot, chain)
    for start, stop in runs(standing):
        stand = slice(start, stop)
        drift = reject(accumulated(slip[start : stop - 1]), Z)
        if active[stand].min() < 0.5:  # frames that must not change decide where the foot stands
            shift[stand] = np.average(drift, axis=0, weights=1 - active[stand]) - drift
            continue
        # Of the places that the foot slid through, take the one that is near them all and easiest to reach.
        places = drift[np.linspace(0, len(drift) - 1, _PLACES_TRIED).astype(int)]
        moments = np.linspace(start, stop - 1, min(stop - start, _MOMENTS_TRIED)).astype(int)
        options = places[:, None] - drift[moments - start]
        short = leg_reach.overreach(chain[moments], foot.ankle[moments] + options) - heel_room[moments]
        strain = np.maximum(short, 0).max(axis=1)
        distance = np.sqrt((length(options) ** 2).mean(axis=1))
        hip, _, ankle = chain[start]
        cost = (strain + _DISTANCE_COST * distance) / length(hip - ankle)
        # Near ties are averaged, or rounding would decide between them.
        shift[stand] = np.average(places, axis=0, weights=np.exp((cost.min() - cost) / _NEAR_TIE)) - drift
    return shift


def _height_shift(foot: Sole, standing: Array, floor: Array, settle: int, active: Array) -> tuple[Array, Array]:
    """The vertical correction of each stand, (frames, 1), and the frames it holds for: not landing and lifting."""
    lowest = foot.points[..., 2].min(axis=1)
    shift = np.zeros(len(standing))
    held = np.zeros(len(standing), bool)
    for start, stop in runs(standing):
        inset = min(settle, (stop - start - 1) // 2)
        first = start + inset if start > 0 else start
        last = stop - inset if stop < len(standing) else stop
        core = slice(first, last)
        fixed = active[core] < 0.5
        level = np.median(lowest[core][fixed]) if fixed.any() else max(np.median(lowest[core]), floor[first])
        shift[core] = level - lowest[core]
        held[core] = True
    return shift[:, None], held


def _lift(motion: Motion, foot: Sole, standing: Array, world: World, ease: float, active: Array) -> Array:
    """What keeps a foot at one height while it stands, and out of the ground, (frames,). `ease` is in samples."""
    beat = measurements.beat(motion)
    ground = world.support(foot.ankle, motion.times)
    height, settled = _height_shift(foot, standing, ground, round(_SETTLING * beat * motion.rate), active)
    lift = smooth(extended(height, settled, ease)[:, 0], _HEIGHT_BLUR * beat, motion.rate)
    sunk = ground - foot.points[..., 2].min(axis=1) - lift
    return np.asarray(lift + envelope(np.maximum(sunk, 0), _LIFT_FADE * beat, motion.rate))


def lock_feet(
    motion: Motion,
    targets: FootTargets,
    contacts: Array,
    lock: FootLock,
    leeway: Array | None,
    world: World,
    active: Array,
) -> FootTargets:
    """The targets, still wherever they are planted, but for the leeway of their glides, (frames, 2), in leg lengths."""
    ease = max(lock.ease * motion.rate, 1)
    feet = targets.soles()
    if not lock.slip_only:
        feet = [_steadied(foot, contacts[:, side], ease, active) for side, foot in enumerate(feet)]
    ground_step = (fitted_treadmill(motion, feet, contacts) if lock.treadmill is None else lock.treadmill) / motion.rate
    locked = []
    for side, (leg, foot) in enumerate(zip(motion.skeleton.humanoid("Planting feet").legs, feet, strict=True)):
        standing = contacts[:, side].any(axis=1)
        slip = slips(foot, contacts[:, side], ground_step)
        if leeway is not None:
            slip = beyond(slip, leeway[1:, side] * measurements.leg_length(motion))
        level = _level_shift(foot, positions(motion, leg.joints), standing, slip, active)
        shift = extended(level, standing, ease, _COASTING)
        if not lock.slip_only:
            shift[:, 2] = _lift(motion, foot, standing, world, ease, active)
        locked.append(replace(foot, ankle=foot.ankle + shift * active[:, None]))
    return targets.with_soles(locked)
