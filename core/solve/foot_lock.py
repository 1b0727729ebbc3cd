"""Holding planted feet still.

A foot keeps the roll and pivot that it has. What is taken out is the slip of whichever point bears on the
ground, summed over each stand; that correction then eases away during the swing.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..analysis.contacts import GRAVITY, HEEL, TOE, Sole, belt_velocity, soles
from ..anatomy import measurements
from ..clip.kinematics import place, positions
from ..clip.motion import Motion
from ..clip.posing import carrier, shifted, with_world
from ..clip.skeleton import Limb
from ..maths import rotations
from ..maths.filters import envelope, runs, smooth
from ..maths.vectors import Array, Z, cross, dot, length, reject, smoothstep, unit
from . import ik

EASE = 0.35  # seconds
_MOST_ROLL = np.radians(25)
_STEEPEST_TILT = np.tan(np.radians(2))  # a floor that slopes less than this was meant to be level


@dataclass(frozen=True, eq=False)
class Planted:
    motion: Motion
    belt: Array  # the ground's velocity
    drop: float  # the most that the hips were lowered, in metres
    miss: float  # the most that a planted foot fell short of its place


def _eased(values: Array, held: Array, ease: float, coasts: bool = True) -> Array:
    """Carry the held frames' values, and at first their slope, into the gaps, fading over `ease` samples."""
    result = np.where(held[:, None], values, 0.0)
    for start, stop in runs(~held):
        span = min(ease, stop - start + 1) if start > 0 and stop < len(held) else ease
        for edge, inward in ((start - 1, -1), (stop, 1)):
            if not 0 <= edge < len(held):
                continue
            inner = edge + inward
            slope = values[edge] - values[inner] if coasts and 0 <= inner < len(held) and held[inner] else 0.0
            away = np.arange(1, min(stop - start, int(span)) + 1)[:, None]
            coasting = away * np.maximum(1 - away / min(span, 0.6 * ease), 0) ** 2
            result[edge - inward * away[:, 0]] += values[edge] * (1 - smoothstep(away / span)) + slope * coasting
    return result


def _guided(foot: Sole, guide: Sole, share: Array) -> Sole:
    ankle = foot.ankle + share[:, None] * (guide.ankle - foot.ankle)
    return Sole(ankle, rotations.slerp(foot.rotation, guide.rotation, share), guide.offsets)


def _steadied(foot: Sole, down: Array, ease: float, active: Array) -> Sole:
    """While heel and toe are both down, the foot may not turn."""
    flat, change = down.all(axis=1), np.zeros((len(down), 3))
    for start, stop in runs(flat):
        turns = foot.rotation[start:stop]
        wanted = rotations.to_vector(rotations.multiply(rotations.mean(turns), rotations.inverse(turns)))
        # Past a few degrees it is a slow roll or pivot, which belongs to the performance.
        size = np.maximum(length(wanted), 1e-9)[:, None]
        change[start:stop] = wanted * np.exp(-((size / np.radians(5)) ** 2))
    change = _eased(change, flat, ease / 2) * active[:, None]
    return replace(foot, rotation=rotations.multiply(rotations.from_vector(change), foot.rotation))


def _slips(foot: Sole, down: Array, ground_step: Array) -> Array:
    """How far the bearing point moves from each frame to the next, (frames - 1, 3)."""
    steps, held = np.diff(foot.points, axis=0) - ground_step, down[1:] & down[:-1]
    on_toe = held[:, TOE] | (~held[:, HEEL] & down[1:, TOE])
    return np.where(on_toe[:, None], steps[:, TOE], steps[:, HEEL])


def overreach(chain: Array, target: Array) -> Array:
    """How far a hip must sink for its ankle to reach the target. `chain` is hip, knee and ankle, (frames, 3, 3)."""
    hip, knee, ankle = np.moveaxis(chain, 1, 0)
    reach = ik.comfortable_reach(length(ankle - hip), length(knee - hip) + length(ankle - knee))
    line = hip - target
    return np.asarray(line[..., 2] - np.sqrt(np.maximum(reach**2 - length(line[..., :2]) ** 2, 0)))


def _trailing(foot: Sole, chain: Array) -> Array:
    """From 0 to 1: how far the foot is behind its hip, where lifting the heel helps the leg to reach."""
    heel, toe = np.moveaxis(foot.points, 1, 0)
    behind = dot(chain[:, 0] - foot.ankle, unit(reject(toe - heel, Z))) / length(chain[:, 0] - chain[:, 2])
    return smoothstep(behind / 0.2)


def _rolled(foot: Sole, chain: Array, on_toe: Array, rate: float, beat: float) -> Sole:
    """The foot, rocked up on its toe where a trailing leg would not reach it otherwise."""
    heel, toe = np.moveaxis(foot.points, 1, 0)
    axis = unit(cross(Z, toe - heel))

    def rocked(radians: Array) -> Sole:
        turn = rotations.about(axis, radians)
        ankle = toe + rotations.rotate(turn, foot.ankle - toe)
        return replace(foot, ankle=ankle, rotation=rotations.multiply(turn, foot.rotation))

    short = overreach(chain, foot.ankle)
    gained = np.maximum(short - overreach(chain, rocked(np.full(len(axis), _MOST_ROLL)).ankle), 1e-6)
    wanted = _MOST_ROLL * np.clip(short / gained, 0, 1) * _trailing(foot, chain) * on_toe
    return rocked(smooth(1.25 * wanted, 0.2 * beat, rate))


def _level_shift(foot: Sole, chain: Array, standing: Array, slips: Array, active: Array) -> Array:
    """The horizontal correction of each stand."""
    shift = np.zeros((len(standing), 3))
    heel_room = 0.5 * _MOST_ROLL * length(foot.offsets[:, TOE]) * _trailing(foot, chain)
    for start, stop in runs(standing):
        drift = reject(np.cumsum(np.vstack([np.zeros(3), slips[start : stop - 1]]), axis=0), Z)
        if active[start:stop].min() < 0.5:  # frames that must not change decide where the foot stands
            shift[start:stop] = np.average(drift, axis=0, weights=1 - active[start:stop]) - drift
            continue
        # Of the places that the foot slid through, take the one that is near them all and easiest to reach.
        options = drift[np.linspace(0, len(drift) - 1, 17).astype(int), None] - drift
        short = overreach(chain[start:stop], foot.ankle[start:stop] + options) - heel_room[start:stop]
        strain = np.maximum(short, 0).max(axis=1)
        cost = (strain + 0.15 * np.sqrt((length(options) ** 2).mean(axis=1))) / length(
            chain[start, 0] - chain[start, 2]
        )
        # Near ties are averaged, or rounding would decide between them.
        shift[start:stop] = np.average(options, axis=0, weights=np.exp((cost.min() - cost) / 3e-4))
    return shift


def _height_shift(foot: Sole, standing: Array, floor: float, settle: int, active: Array) -> tuple[Array, Array]:
    """The vertical correction of each stand, and the frames it holds for: not the touching down and lifting off."""
    lowest, shift, held = foot.points[..., 2].min(axis=1), np.zeros(len(standing)), np.zeros(len(standing), bool)
    for start, stop in runs(standing):
        inset = min(settle, (stop - start - 1) // 2)
        core = slice(start + inset * (start > 0), stop - inset * (stop < len(standing)))
        fixed = active[core] < 0.5
        level = np.median(lowest[core][fixed]) if fixed.any() else max(np.median(lowest[core]), floor)
        shift[core], held[core] = level - lowest[core], True
    return shift[:, None], held


def _without_knee_pop(chain: Array, target: Array, rate: float, beat: float) -> Array:
    """The target, a few millimetres higher or lower where that spares a nearly straight knee a sudden move."""
    hip, knee, ankle = np.moveaxis(chain, 1, 0)
    thigh, shin, now, line = length(knee - hip), length(ankle - knee), length(ankle - hip), target - hip

    def bend(span: Array) -> Array:
        return np.asarray(np.arccos(np.clip((span**2 - thigh**2 - shin**2) / (2 * thigh * shin), -1, 1)))

    wanted = np.minimum(length(line), ik.comfortable_reach(now, thigh + shin))
    calmer = np.maximum(bend(now) + smooth(bend(wanted) - bend(now), 0.14 * beat, rate), 0)
    span = np.sqrt(thigh**2 + shin**2 + 2 * thigh * shin * np.cos(calmer))
    limit = 0.012 * (thigh + shin)
    give = limit * np.tanh((wanted - span) / limit)
    return np.asarray(target + (give * smoothstep(-2 * line[:, 2] / length(line) - 0.5))[:, None] * Z)


def _foot_markers(motion: Motion, leg: Limb) -> list[int]:
    """Bones outside the body that ride on a foot throughout, as a game engine's IK bones do."""
    skeleton = motion.skeleton
    on_body = {*skeleton.subtree(carrier(motion)), *skeleton.subtree(leg.end), *skeleton.lineage(leg.end)}
    others = [j for j in range(len(skeleton)) if j not in on_body and j not in skeleton.driven | skeleton.connected]
    at = positions(motion.performance(at_most=20), [leg.end, *others])
    apart = length(at[:, 1:] - at[:, :1]).max(axis=0)
    return [j for j, gap in zip(others, apart, strict=True) if gap < 0.02 * measurements.leg_length(motion)]


def _fitted_belt(motion: Motion, feet: list[Sole], contacts: Array) -> Array:
    """On a treadmill, the mean speed of the planted feet, so that locking them leaves it as it was."""
    belt = belt_velocity(motion, np.stack([foot.points for foot in feet], axis=1), contacts)
    if not belt.any():
        return belt
    held = contacts[1:].any(axis=2) & contacts[:-1].any(axis=2)
    slips = np.stack([_slips(foot, contacts[:, side], np.zeros(3)) for side, foot in enumerate(feet)], axis=1)
    return reject(slips[held].mean(axis=0), Z) * motion.rate


def plant(
    motion: Motion,
    contacts: Array,
    ease: float = EASE,
    active: Array | None = None,
    deepest_drop: float = 0.15,
    guide: Motion | None = None,
) -> Planted:
    """Hold the feet by leg IK. `active` weighs each frame from 0, left exactly alone, to 1.

    The hips sink by at most `deepest_drop` leg lengths. Planted feet start from where a `guide` has them.
    """
    legs, floor = motion.skeleton.humanoid("Planting feet").legs, motion.setup.floor
    active = np.ones(len(motion)) if active is None else active
    size = measurements.leg_length(motion)
    beat, samples = np.sqrt(size / GRAVITY), max(ease * motion.rate, 1)
    feet = list(soles(motion))
    for side, guiding in enumerate(soles(guide) if guide else ()):
        feet[side] = _guided(
            feet[side], guiding, envelope(contacts[:, side].any(axis=1) * 1.0, 0.35 * beat, motion.rate)
        )
    feet = [_steadied(foot, contacts[:, side], samples, active) for side, foot in enumerate(feet)]
    belt, standing = _fitted_belt(motion, feet, contacts), contacts.any(axis=2)
    targets, strain = [], np.zeros(len(motion))
    for side, (leg, foot) in enumerate(zip(legs, feet, strict=True)):
        chain, stands = positions(motion, leg.joints), standing[:, side]
        slips = _slips(foot, contacts[:, side], belt / motion.rate)
        shift = _eased(_level_shift(foot, chain, stands, slips, active), stands, samples)
        height = _height_shift(foot, stands, floor, round(0.25 * beat * motion.rate), active)
        shift[:, 2] = smooth(_eased(*height, samples, coasts=False)[:, 0], 0.05 * beat, motion.rate)
        sunk = floor - foot.points[..., 2].min(axis=1) - shift[:, 2]
        shift[:, 2] += envelope(np.maximum(sunk, 0), 0.3 * beat, motion.rate)
        placed = replace(foot, ankle=foot.ankle + shift * active[:, None])
        targets.append(_rolled(placed, chain, contacts[:, side, TOE] * (active == 1), motion.rate, beat))
        arriving = np.minimum(2 * smooth(stands.astype(float), 0.25 * beat, motion.rate), 1)
        strain = np.maximum(strain, overreach(chain, targets[-1].ankle) * arriving)

    strain += np.minimum(strain, 0.006 * size)  # a little to spare, or the knee would lock at each strike
    drop = envelope(np.minimum(strain, deepest_drop * size), 0.5 * beat, motion.rate) * active
    result = shifted(motion, -drop[:, None] * Z) if drop.max() > 1e-6 else motion
    hinges, miss = ik.hinges(motion), 0.0
    for leg, foot, target, stands in zip(legs, feet, targets, standing.T, strict=True):
        give = _without_knee_pop(positions(result, leg.joints), target.ankle, motion.rate, beat) - target.ankle
        reached = ik.reach(result, leg, hinges[leg], target.ankle + give * active[:, None], target.rotation)
        result, miss = reached.motion, max(miss, float((reached.miss * stands).max()))
        if leg.toe is not None:  # toes stay flat while the heel lifts
            flat = rotations.multiply(foot.rotation, rotations.inverse(target.rotation))
            result = with_world(result, leg.toe, rotations.multiply(flat, place(result, [leg.toe])[leg.toe].rotation))
        for marker in _foot_markers(motion, leg):
            moved = place(result, [leg.end])[leg.end].position - place(motion, [leg.end])[leg.end].position
            result = with_world(result, marker, position=place(motion, [marker])[marker].position + moved)
    untouched = (active == 0)[:, None, None]
    turns = np.where(untouched, rotations.nearest_sign(motion.rotations, result.rotations), result.rotations)
    translations = np.where(untouched, motion.translations, result.translations)
    return Planted(replace(result, rotations=turns, translations=translations), belt, float(drop.max()), miss)


def levelled(motion: Motion, contacts: Array) -> Motion:
    """The clip without the slight tilt of a badly calibrated capture floor. Ramps and stairs stay."""
    points = np.stack([foot.points for foot in soles(motion)], axis=1)[contacts]
    centre, size = points.mean(axis=0), measurements.leg_length(motion)
    level, height = (points - centre)[:, :2], points[:, 2] - centre[2]
    # Damped, so that a direction in which the feet hardly spread gets no slope.
    slope = np.linalg.solve(level.T @ level / len(level) + (0.2 * size) ** 2 * np.eye(2), level.T @ height / len(level))
    rise = level @ slope
    if length(slope) > _STEEPEST_TILT or np.ptp(rise) < 0.015 * size or (height - rise).std() > 0.025 * size:
        return motion
    path = positions(motion, [carrier(motion)])[:, 0, :2] - centre[:2]
    return shifted(motion, (np.percentile(rise, 10) - path @ slope)[:, None] * Z)


def plant_by_hips(motion: Motion, contacts: Array) -> Planted:
    """Dong et al.'s form: leave the pose alone and move the whole body, so that the supporting foot stays put."""
    feet, frames = soles(motion), np.arange(len(motion))
    belt, standing = _fitted_belt(motion, feet, contacts), contacts.any(axis=2)
    if not (held := standing[1:] & standing[:-1]).any():
        return Planted(motion, belt, 0.0, 0.0)
    slips = np.stack([_slips(foot, contacts[:, side], belt / motion.rate) for side, foot in enumerate(feet)], axis=1)
    # With both feet down, the weight passes gradually from the one that is about to lift.
    weights = np.zeros(held.shape)
    for side in range(2):
        for start, stop in runs(held[:, side]):
            weights[start:stop, side] = (
                np.minimum(np.minimum(frames[1 : stop - start + 1], frames[stop - start : 0 : -1]), motion.rate / 5)
                ** 2
            )
    supported = held.any(axis=1)
    slip = (slips * weights[..., None]).sum(axis=1)[supported] / weights.sum(axis=1)[supported, None]
    # Through a flight the body keeps the correction's speed, as it would keep its own.
    steps = np.column_stack([np.interp(frames[:-1], frames[:-1][supported], column) for column in slip.T])
    shift = -np.cumsum(np.vstack([np.zeros(3), steps]), axis=0)
    shift -= shift[motion.loop_view.margin]

    lowest = np.where(standing, np.stack([foot.points[..., 2].min(axis=1) for foot in feet], axis=1), np.inf).min(
        axis=1
    )
    grounded = standing.any(axis=1)
    above = lowest[grounded] - max(np.median(lowest[grounded]), motion.setup.floor)
    on_stairs = np.ptp(above) > 0.2 * measurements.leg_length(motion)
    shift[:, 2] = 0 if on_stairs else -smooth(np.interp(frames, frames[grounded], above), 0.03, motion.rate)
    return Planted(shifted(motion, shift), belt, 0.0, 0.0)
