"""Standing each foot on a mesh, and keeping it clear of that while it swings (after Johansen 2009).

Lengths are in leg lengths and times in beats. The constants were chosen by eye.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...analysis.bends import hinges
from ...anatomy import measurements
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...clip.posing import with_world
from ...contact.foot_targets import FootTargets
from ...maths import quat
from ...maths.filters import envelope, extended, running_max, runs, smooth, widened
from ...maths.moves import capped
from ...maths.vectors import HORIZONTAL, Array, Z, angle_between, cross, length, ramp, unit
from ...world.mesh import TriangleMesh
from .. import two_bone
from .sole_shape import SoleShape

_SUPPORTED = 0.012  # the widest gap under a point that bears
_SEARCH = 0.26  # how far a foothold may move, along the foot
_SIDEWAYS = 0.08
_FIRM_EDGE = 0.02  # that it likes to have between itself and an edge
_MOVING_COST = 0.25  # of a leg length, against a sole that nothing bears
_STEEPEST_SOLE = np.radians(38)
_SWING_CLEARANCE = 0.022
_EDGE_ROOM = 1.6  # times that
_GRAZING = 0.002
_A_RISER = 0.07
_MOST_TOE_BEND = np.radians(60)

_SETTLING = 0.12
_BLUR = 0.06
_EASE = 0.8
_HANGING_BACK = 0.4
_LONGEST_SWING = 6.0
_LIFTING = 0.3  # share of a swing in which a foot gets as high as it must


@dataclass(frozen=True, eq=False)
class Ground:
    """A mesh, and which of its surfaces a walker is on."""

    mesh: TriangleMesh
    level: Array  # (frames,): its height under the body, bridged over holes
    reach: Array  # (frames,): how far above and below that a surface counts

    def under(self, points: Array, frames: Array | slice | int = slice(None)) -> Array:
        """Heights (frames, ...) of points (frames, ..., 3), and NaN over a hole."""
        level, reach = (np.reshape(own[frames], (-1, *[1] * (points.ndim - 2))) for own in (self.level, self.reach))
        heights = self.mesh.highest_under(points * HORIZONTAL + (level + reach)[..., None] * Z)
        return np.where(heights > level - 2 * self.reach.max(), heights, np.nan)

    def clearance(self, points: Array, frames: Array | slice = slice(None), deepest: Array | float = np.inf) -> Array:
        """Of the lowest of some points, (frames, points, 3), over it, (frames,). A hole is taken for level ground.

        A point that is further in than `deepest`, (frames,), only brushes a riser, and does not count.
        """
        gaps = points[..., 2] - self.under(points, frames)
        gaps[gaps < -np.reshape(deepest, (-1, 1))] = np.nan
        over_hole = points[..., 2].min(axis=1) - self.level[frames]
        return np.where(np.isnan(gaps).all(axis=1), over_hole, np.nan_to_num(gaps, nan=np.inf).min(axis=1))


@dataclass(frozen=True, eq=False)
class Stand:
    """Where a flat sole rests best."""

    shift: Array  # (3,), level
    height: float  # under its middle. NaN over a hole
    normal: Array  # (3,)


def best_stand(ground: Ground, outline: Array, frame: int, leg: float) -> Stand:
    """For a sole's points, (points, 3), from heel to tip. It moves off an edge, to lie wholly on one surface."""
    outline = outline * HORIZONTAL
    middle, forward = outline.mean(axis=0), unit(outline[-2:].mean(axis=0) - outline[:2].mean(axis=0))
    points = np.vstack([outline, outline[:2] - _FIRM_EDGE * leg * forward, outline[-2:] + _FIRM_EDGE * leg * forward])
    worth = np.append(np.ones(len(outline)), np.full(4, 0.25)) / len(outline)
    design = np.column_stack([(outline - middle)[:, :2], np.ones(len(outline))])

    def tried(shifts: Array) -> tuple[Stand, float]:
        heights = ground.under(points + shifts[:, None], frame)
        known = np.nan_to_num(heights, nan=ground.level[frame] - leg)
        fitted = (known[:, : len(outline)] @ np.linalg.pinv(design).T)[:, :2]
        fitted *= (length(fitted) < np.tan(_STEEPEST_SOLE))[:, None]
        slopes = np.stack([fitted, 0 * fitted])  # along the ground, or level, as on a tread
        over_plane = known - slopes @ (points - middle)[:, :2].T
        tops = over_plane[..., : len(outline)].max(axis=-1)
        gaps = np.where(np.isnan(heights), np.inf, np.abs(tops[..., None] - over_plane))
        costs = ramp(gaps / leg, _SUPPORTED / 2, 2 * _SUPPORTED) @ worth + _MOVING_COST * length(shifts) / leg
        costs += (over_plane - tops[..., None]).max(axis=-1) > _A_RISER * leg  # a heel had better overhang
        costs[1] += 1e-6
        tilt, place = np.unravel_index(np.argmin(costs), costs.shape)
        height = np.nan if np.isnan(heights[place]).all() else tops[tilt, place]
        return Stand(shifts[place], float(height), unit(np.append(-slopes[tilt, place], 1))), float(costs.min())

    stand, cost = tried(np.zeros((1, 3)))
    if cost < 0.01:
        return stand
    ahead, left = np.meshgrid(np.linspace(-_SEARCH, _SEARCH, 65), np.linspace(-_SIDEWAYS, _SIDEWAYS, 3))
    return tried(leg * (np.outer(ahead, forward) + np.outer(left, cross(Z, forward))))[0]


def with_toes_out_of_the_ground(
    motion: Motion, feet: FootTargets, shapes: list[SoleShape], standing: Array
) -> tuple[Motion, FootTargets]:
    """Captured toes often point into the floor, and the foot would then have to stand on their tips."""
    toes, beat = np.array(feet.toes), measurements.beat(motion)
    for side, (shape, leg) in enumerate(zip(shapes, motion.skeleton.humanoid("Standing").legs, strict=True)):
        if leg.toe is None or not shape.on_toe.any():
            continue
        points = shape.points(feet, side)
        ball, tip = points[:, ~shape.on_toe][:, -2:].mean(axis=1), points[:, -2:].mean(axis=1)
        sunk = np.maximum(points[:, ~shape.on_toe, 2].min(axis=1) - tip[:, 2], 0)
        near_ground = envelope(standing[:, side].astype(float), _SETTLING * beat, motion.rate)
        bend = np.minimum(np.arcsin(np.minimum(sunk / length(tip - ball), 1)), _MOST_TOE_BEND) * near_ground
        across = unit(points[:, 0] - points[:, 1])
        toes[:, side] = quat.turned_by(smooth(bend, _BLUR * beat, motion.rate)[:, None] * across, toes[:, side])
        on_foot = quat.relative(feet.rotations[:, side], toes[:, side])
        motion = with_world(motion, leg.toe, quat.multiply(placement(motion, leg.end).rotation, on_foot))
    return motion, replace(feet, toes=toes)


def flattest(shape: SoleShape, feet: FootTargets, side: int, frames: slice) -> int:
    """The frame at which a standing foot rests on its sole: it rocks least, and is tipped least."""
    up = shape.up(feet, side)[frames]
    rocking = length(np.gradient(up, axis=0)) if len(up) > 1 else np.zeros(1)
    return int(frames.start + np.argmin(rocking * len(up) + angle_between(up, Z)))


def _arch(needed: Array) -> Array:
    """The lowest curve without a dip that is nowhere under these heights, (frames,), and is zero at both ends."""
    corners: list[tuple[int, float]] = []
    for frame, height in enumerate([0.0, *needed[1:-1].tolist(), 0.0]):
        while len(corners) > 1:
            (a, low), (b, high) = corners[-2:]
            if (high - low) * (frame - a) > (height - low) * (b - a):
                break
            corners.pop()
        corners.append((frame, height))
    return np.asarray(np.interp(np.arange(len(needed)), *np.transpose(corners)))


def _clearing(ground: Ground, points: Array, frames: slice, leg: float, beat: float) -> Array:
    """The way, (frames, 3), by which a sole's points, (frames, points, 3), clear what is between two footholds.

    A foot too near a riser to rise in time hangs back, and one that lands behind an edge gets past it early.
    """
    progress = np.linspace(0, 1, len(points))
    margin = _SWING_CLEARANCE * leg * np.sin(np.pi * progress)
    # An edge must not slip between two points, or between two frames.
    wider = margin[:, None, None] * unit((points[-1, 0] - points[0, 0]) * HORIZONTAL) * _EDGE_ROOM
    points = np.concatenate([points, points - wider, points + wider], axis=1)
    needed = np.maximum(margin - ground.clearance(points, frames), 0)
    arch = _arch(running_max(needed, max(round(_BLUR * beat), 1)))
    from_ends = np.minimum(progress, 1 - progress)
    lift = smooth(np.minimum(arch, arch.max() * from_ends / _LIFTING), _BLUR, beat)
    way = np.outer(lift, Z)
    middles = points.mean(axis=1)
    to_nearer_end = (np.where((progress < 0.5)[:, None], middles[0], middles[-1]) - middles) * HORIZONTAL
    shares = np.zeros(len(points))
    for share in np.linspace(0, 1, 9) if (lift < needed - margin - _SUPPORTED * leg).any() else ():
        moved = points + (way + shares[:, None] * to_nearer_end)[:, None]
        shares[ground.clearance(moved, frames) < -_SUPPORTED * leg] = min(share + 0.125, 1)
    pulls = [envelope(shares * half, _HANGING_BACK, beat) for half in (progress < 0.5, progress >= 0.5)]
    for pull, end in zip(pulls, (0, -1), strict=True):
        way += (pull * ramp(np.abs(progress + end), 0.7, 0.3))[:, None] * (middles[end] - middles) * HORIZONTAL
    return np.asarray(way)


def on_the_ground(
    motion: Motion, feet: FootTargets, shapes: list[SoleShape], ground: Ground, bearing: Array
) -> FootTargets:
    """Each foot's lowest point on the ground while it bears, (frames, 2), and never under it."""
    leg, beat = measurements.leg_length(motion), measurements.beat(motion) * motion.rate
    shifts = np.zeros(feet.ankles.shape)
    for side, shape in enumerate(shapes):
        points, spans = shape.hull(feet, side), runs(bearing[:, side])
        settled = ~widened(~bearing[:, side], round(_SETTLING * beat))
        settled[[(start + stop) // 2 for start, stop in spans]] = True
        gap = capped(ground.clearance(points, deepest=_A_RISER * leg)[:, None], _SEARCH * leg)
        shifts[:, side, 2] = smooth(extended(-gap, settled, _EASE * beat)[:, 0], _BLUR, beat)
        for (_, lifts), (lands, _) in pairwise(spans):
            swing = slice(lifts - 1, lands + 1)
            is_a_step = length(np.diff(points[[lifts - 1, lands], 0], axis=0))[0] > _SEARCH * leg
            if is_a_step and lands - lifts < _LONGEST_SWING * beat:
                shifts[swing, side] += _clearing(ground, points[swing] + shifts[swing, side, None], swing, leg, beat)
        deepest = np.where(widened(bearing[:, side], round(_SETTLING * beat)), _A_RISER * leg, np.inf)
        sunk = np.maximum(-ground.clearance(points + shifts[:, side, None], deepest=deepest), 0)
        in_the_air = envelope(sunk * ~settled, 2 * _SETTLING, beat) * (1 - envelope(1.0 * settled, _BLUR, beat))
        shifts[:, side, 2] += np.maximum(sunk, in_the_air)
    return feet.moved(shifts)


def back_on_the_ground(solved: Motion, wanted: FootTargets, shapes: list[SoleShape], ground: Ground) -> Motion:
    """The solver lets a foot give way to spare a knee. Where that has put one in the ground or off it, it returns."""
    size, beat = measurements.leg_length(solved), measurements.beat(solved) * solved.rate
    feet = FootTargets.of(solved)
    for side, (shape, leg) in enumerate(zip(shapes, solved.skeleton.humanoid("Standing").legs, strict=True)):
        hull = shape.hull(feet, side)
        at_a_riser = ground.clearance(hull) < -_SWING_CLEARANCE * size
        back = (wanted.ankles - feet.ankles)[:, side] * HORIZONTAL
        back *= envelope(at_a_riser.astype(float), _SETTLING, beat)[:, None]
        gap, wanted_gap = (
            ground.clearance(own, deepest=_A_RISER * size) for own in (hull + back[:, None], shape.hull(wanted, side))
        )
        sunk = np.maximum(-gap - _GRAZING * size, 0)
        hovers = np.clip(gap - 2 * _GRAZING * size, 0, _SUPPORTED * size) * (wanted_gap < _GRAZING * size)
        if sunk.any() or back.any() or hovers.any():
            lift = envelope(sunk, _SETTLING, beat) - np.minimum(smooth(hovers, _SETTLING, beat), np.maximum(gap, 0))
            target = feet.ankles[:, side] + back + np.outer(lift, Z)
            solved = two_bone.solve(solved, leg, hinges(solved)[leg], target).motion
    return solved
