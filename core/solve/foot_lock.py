"""Holding planted feet still.

A foot keeps the roll and pivot that it has. What is taken out is the slip of whichever point bears on the
ground, summed over each stand; that correction then eases away during the swing.

Contacts are (frames, 2, 2), and one foot's are `down`, (frames, 2). `standing` and `active` are (frames,).
"""

from dataclasses import replace

import numpy as np

from ..analysis import bends
from ..analysis.foot_slip import Planted, beyond, fitted_treadmill, slips
from ..anatomy import measurements
from ..clip.kinematics import placement, positions
from ..clip.motion import Motion
from ..clip.posing import root_motion_joint, with_world
from ..clip.skeleton import Limb
from ..contact.soles import TOE, Sole, soles
from ..maths import rotations
from ..maths.filters import envelope, extended, runs, smooth
from ..maths.vectors import Array, Z, accumulated, length, reject
from . import leg_reach

EASE = 0.35  # seconds
COASTING = 0.6  # share of the ease for which a correction keeps its slope
_LEAST_PIVOT = np.radians(5)
_PLACES_TRIED = 17
_MOMENTS_TRIED = 100
_DISTANCE_COST = 0.15  # of moving a foot, against sinking the hips as far
_MARKER_SAMPLES = 20

# In leg lengths.
_DEEPEST_DROP = 0.15
_SPARE_DROP = 0.006
_NEAR_TIE = 3e-4
_MARKER_DISTANCE = 0.02

# In beats.
_GUIDE_FADE = 0.35
_SETTLING = 0.25
_HEIGHT_BLUR = 0.05
_LIFT_FADE = 0.3


def _guided(foot: Sole, guide: Sole, share: Array) -> Sole:
    """This share, (frames,), of the way to the guide."""
    ankle = foot.ankle + share[:, None] * (guide.ankle - foot.ankle)
    return Sole(ankle, rotations.slerp(foot.rotation, guide.rotation, share), guide.offsets)


def _steadied(foot: Sole, down: Array, ease: float, active: Array) -> Sole:
    """While heel and toe are both down, the foot may not turn."""
    flat = down.all(axis=1)
    change = np.zeros((len(down), 3))
    for start, stop in runs(flat):
        turns = foot.rotation[start:stop]
        wanted = rotations.to_vector(rotations.difference(rotations.mean(turns), turns))
        # Past a few degrees it is a slow roll or pivot, which belongs to the performance.
        size = np.maximum(length(wanted), 1e-9)[:, None]
        change[start:stop] = wanted * np.exp(-((size / _LEAST_PIVOT) ** 2))
    change = extended(change, flat, ease / 2, COASTING) * active[:, None]
    return replace(foot, rotation=rotations.turned_by(change, foot.rotation))


def level_shift(foot: Sole, chain: Array, standing: Array, slip: Array, active: Array) -> Array:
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


def _height_shift(foot: Sole, standing: Array, floor: float, settle: int, active: Array) -> tuple[Array, Array]:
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
        level = np.median(lowest[core][fixed]) if fixed.any() else max(np.median(lowest[core]), floor)
        shift[core] = level - lowest[core]
        held[core] = True
    return shift[:, None], held


def _target(motion: Motion, chain: Array, foot: Sole, down: Array, slip: Array, ease: float, active: Array) -> Sole:
    """Where one foot is to be, without this slip, (frames - 1, 3). `ease` is in samples."""
    rate = motion.rate
    floor = motion.setup.floor
    beat = measurements.beat(motion)
    standing = down.any(axis=1)
    level = level_shift(foot, chain, standing, slip, active)
    shift = extended(level, standing, ease, COASTING)
    height, settled = _height_shift(foot, standing, floor, round(_SETTLING * beat * rate), active)
    shift[:, 2] = smooth(extended(height, settled, ease)[:, 0], _HEIGHT_BLUR * beat, rate)
    sunk = floor - foot.points[..., 2].min(axis=1) - shift[:, 2]
    shift[:, 2] += envelope(np.maximum(sunk, 0), _LIFT_FADE * beat, rate)
    placed = replace(foot, ankle=foot.ankle + shift * active[:, None])
    return leg_reach.rolled(placed, chain, down[:, TOE] & (active == 1), rate, beat)


def _foot_markers(motion: Motion, leg: Limb) -> list[int]:
    """Bones outside the body that ride on a foot throughout, as a game engine's IK bones do."""
    skeleton = motion.skeleton
    on_body = {*skeleton.subtree(root_motion_joint(motion)), *skeleton.subtree(leg.end), *skeleton.lineage(leg.end)}
    others = [j for j in range(len(skeleton)) if j not in on_body and j not in skeleton.driven | skeleton.connected]
    points = positions(motion.performance(at_most=_MARKER_SAMPLES), [leg.end, *others])
    gaps = length(points[:, 1:] - points[:, :1]).max(axis=0)
    near = _MARKER_DISTANCE * measurements.leg_length(motion)
    return [joint for joint, gap in zip(others, gaps, strict=True) if gap < near]


def _with_markers_carried(before: Motion, after: Motion, leg: Limb) -> Motion:
    for marker in _foot_markers(before, leg):
        moved = placement(after, leg.end).position - placement(before, leg.end).position
        after = with_world(after, marker, position=placement(before, marker).position + moved)
    return after


def _only_where_active(before: Motion, after: Motion, active: Array) -> Motion:
    untouched = (active == 0)[:, None, None]
    turns = np.where(untouched, rotations.nearest_sign(before.rotations, after.rotations), after.rotations)
    return replace(after, rotations=turns, translations=np.where(untouched, before.translations, after.translations))


def plant(
    motion: Motion,
    contacts: Array,
    ease: float = EASE,
    active: Array | None = None,
    deepest_drop: float = _DEEPEST_DROP,
    guide: Motion | None = None,
    leeway: Array | None = None,
) -> Planted:
    """Hold the feet by leg IK. `active` weighs each frame from 0, left exactly alone, to 1.

    The hips sink by at most `deepest_drop` leg lengths. Planted feet start from where a `guide` has them.
    They may still slide by the `leeway`, (frames - 1, 2), in leg lengths.
    """
    legs = motion.skeleton.humanoid("Planting feet").legs
    if active is None:
        active = np.ones(len(motion))
    rate = motion.rate
    size = measurements.leg_length(motion)
    beat = measurements.beat(motion)
    ease_samples = max(ease * rate, 1)
    standing = contacts.any(axis=2)

    feet = []
    for side, foot in enumerate(soles(motion)):
        if guide:
            share = envelope(standing[:, side].astype(float), _GUIDE_FADE * beat, rate)
            foot = _guided(foot, soles(guide)[side], share)
        feet.append(_steadied(foot, contacts[:, side], ease_samples, active))
    belt = fitted_treadmill(motion, feet, contacts)

    targets = []
    strain = np.zeros(len(motion))
    for side, (leg, foot) in enumerate(zip(legs, feet, strict=True)):
        chain = positions(motion, leg.joints)
        slip = slips(foot, contacts[:, side], belt / rate)
        if leeway is not None:
            slip = beyond(slip, leeway[:, side] * size)
        target = _target(motion, chain, foot, contacts[:, side], slip, ease_samples, active)
        targets.append(target)
        short = leg_reach.overreach(chain, target.ankle)
        strain = np.maximum(strain, short * leg_reach.needed(standing[:, side], beat, rate))
    strain += np.minimum(strain, _SPARE_DROP * size)  # or the knee would lock at each strike
    drop = leg_reach.hips_drop(np.minimum(strain, deepest_drop * size), beat, rate) * active

    ankles = np.array([target.ankle for target in targets])
    turns = np.array([target.rotation for target in targets])
    steps = leg_reach.Steps(ankles, turns, standing.T)
    like = guide or motion
    result, miss = leg_reach.reached(motion, steps, drop, active, bends.hinges(like), like)
    for leg, foot, target in zip(legs, feet, targets, strict=True):
        if leg.toe is not None:  # toes stay flat while the heel lifts
            unroll = rotations.difference(foot.rotation, target.rotation)
            result = with_world(result, leg.toe, rotations.multiply(unroll, placement(result, leg.toe).rotation))
        result = _with_markers_carried(motion, result, leg)
    return Planted(_only_where_active(motion, result, active), belt, float(drop.max()), miss)
