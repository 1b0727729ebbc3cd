"""Putting a clip on a mesh: its footholds, its hips and trunk, its seats and its hands."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...analysis import signals
from ...analysis.carriage import upright
from ...anatomy import measurements
from ...clip.motion import Motion
from ...contact.contact import FEET, Contact, bears, during
from ...contact.foot_targets import FootTargets
from ...contact.touches import PARTS
from ...errors import MotionError
from ...maths import quat
from ...maths.filters import bridged, derivative, extended, runs, smooth, widened
from ...maths.vectors import HORIZONTAL, Array, Z, angle_between, cross, length, ramp, unit
from ...world.mesh import TriangleMesh
from ..planning.path_warp import Foothold, PathWarp, Waypoint
from ..planning.seats import Seated, Sitting, between_hips, underside
from ..problem import Problem
from . import foot_placement
from .bending import leaning
from .foot_placement import Ground
from .furniture import TO_A_SEAT, hold_on_set, seat_near, seats_cut_off, without_footrests
from .sole_shape import sole_shapes
from .stairs import ground_along, highest_stair
from .troubles import Trouble

# The trunk's lean for a radian of slope. Leroux, Fung and Barbeau (2002) found it forward uphill and back downhill.
_UPHILL_LEAN = 0.4
_DOWNHILL_LEAN = 0.12
_STEEPEST_WALK = np.radians(35)
_STEEPEST_STAIRS = np.radians(50)
_FEELING_FOR_A_STAIR = np.radians(14)
_LYING = 0.01
_CAPTURE_TILT = np.radians(9)  # by which a captured foot may be off flat. More is acted
_UNEVEN_TILT = np.radians(28)  # the same on uneven ground

# In leg lengths.
_UNDER_A_SEAT = 0.12  # that a foot may step up
_WIDEST_CRACK = 0.25
_DEEPEST_DROP = 0.35  # of the hips
_UNEVEN = 0.07  # between the footholds of a clip
_A_STAIR = 0.1
_SLOPE_BASE = 0.5

# In beats.
_SLOPE_BLUR = 1.2
_SWING = 2.0


def _ground_under(problem: Problem, mesh: TriangleMesh, start: float) -> tuple[Ground, list[Trouble]]:
    motion = problem.motion
    leg, beat = measurements.leg_length(motion), measurements.beat(motion) * motion.rate
    way = smooth(problem.feet.ankles.mean(axis=1), _SLOPE_BLUR / 2, beat)
    seated = during((own for own in problem.contacts if own.part == "seat" and not own.movable), len(motion))
    at_a_seat = widened(seated, round(TO_A_SEAT * beat))
    heights = ground_along(mesh, way, start, np.where(at_a_seat, _UNDER_A_SEAT * leg, highest_stair(leg)))
    if np.isnan(heights).all():
        raise MotionError("None of the set lies under the character's way. Move one to the other, or add the floor.")
    level = bridged(heights[:, None], ~np.isnan(heights))[:, 0]
    gone = np.append(0, np.cumsum(length(np.diff(way * HORIZONTAL, axis=0)) + 1e-9))
    ahead, behind = (np.interp(gone + side * _SLOPE_BASE * leg, gone, level) for side in (1, -1))
    climb = np.maximum(np.maximum(ahead, behind) - level, 0)
    reach = np.where(at_a_seat, _UNDER_A_SEAT * leg, highest_stair(leg)) + 2 * climb
    ground = Ground(mesh, level, reach + leg * (1 - upright(motion)) * ~at_a_seat / 2)

    troubles = []
    holes = [(a, b) for a, b in runs(np.isnan(heights)) if gone[b - 1] - gone[a] > _WIDEST_CRACK * leg]
    for first, stop in holes[:1]:
        what = (
            f"The character walks on air for {gone[stop - 1] - gone[first]:.1f} m, over a hole or an edge of the set,"
        )
        troubles.append(Trouble(what, "Close it, or lead the way around it.", way[first], first))
    overhead = mesh.highest_under(way * HORIZONTAL + np.outer(level + 0.8 * motion.skeleton.stature, Z))
    for frame in np.flatnonzero((overhead > level + ground.reach) & ~at_a_seat & (upright(motion) > 0.5))[:1]:
        what = f"Something {overhead[frame] - level[frame]:.2f} m high is in the way, too high to step on,"
        troubles.append(Trouble(what, "Lead the way around it.", way[frame], int(frame)))
    slopes = np.arctan(np.abs(ahead - behind) / (2 * _SLOPE_BASE * leg))
    is_ramp = np.abs(np.gradient(level)) > np.tan(_STEEPEST_WALK) * np.gradient(gone)
    is_ramp = smooth(is_ramp.astype(float), 1, beat, mirrored=True) > 0.7
    if (steep := np.where(is_ramp, slopes - _STEEPEST_WALK, slopes - _STEEPEST_STAIRS)).max() > 0:
        frame = int(np.argmax(steep))
        what = f"A slope of {np.degrees(slopes[frame]):.0f}° is too steep to walk"
        troubles.append(Trouble(what, "Flatten it, or lead the way across it.", way[frame], frame))
    return ground, troubles


class _Footholds:
    """Each one's way from where the clip has it to the ground, and its tilt."""

    def __init__(self, problem: Problem, ground: Ground, waypoints: list[Waypoint]) -> None:
        self.motion, self.feet, self.ground = problem.motion, problem.feet, ground
        self.shapes, self.standing = sole_shapes(problem.source), problem.constraints.contacts.any(axis=2)
        self.warp = PathWarp(self.motion, self.feet, self.standing, self.motion, [])
        self.points = [shape.points(self.feet, side) for side, shape in enumerate(self.shapes)]
        seated = during((own for own in problem.contacts if own.part == "seat" and not own.movable), len(self.motion))
        nowhere = np.zeros((len(self.motion), 3))
        self.all = self.warp.footholds(nowhere, waypoints)
        self.bearing = [
            own
            for own in self.all
            if seated[own.start : own.stop].any() or bears(problem.source, own.side, slice(own.start, own.stop))
        ]
        levels = [self._own_level(own) for own in self.bearing] or [self.motion.setup.floor]
        self.is_uneven = np.ptp(levels) > _UNEVEN * self.warp.leg
        # What the clip itself stands on, (frames,).
        frames = [(own.start + own.stop) / 2 for own in self.bearing] or [0]
        self.own_level = np.interp(np.arange(len(nowhere)), np.sort(frames), np.array(levels)[np.argsort(frames)])

    def _own_level(self, own: Foothold) -> float:
        frames = own.start + np.flatnonzero(self.standing[own.start : own.stop, own.side])
        return float(np.median(self.points[own.side][frames, :, 2].min(axis=1)))

    def _stood(self, own: Foothold) -> tuple[Foothold, Array]:
        """With its turn as a rotation vector, (3,)."""
        shape, level = self.shapes[own.side], own.offset * HORIZONTAL
        if own not in self.bearing:
            under = self.ground.under(self.points[own.side][own.start, :1] + level, own.start)[0]
            rise = np.nan_to_num(under, nan=self.ground.level[own.start]) - self.own_level[own.start]
            return replace(own, offset=level + rise * Z), np.zeros(3)
        frame = foot_placement.flattest(shape, self.feet, own.side, slice(own.start, own.stop))
        up, points = shape.up(self.feet, own.side)[frame], self.points[own.side][frame]
        # Laid flat about its lowest point, as it would be if its heel or toe came down.
        lowest = points[np.argmin(points[:, 2])]
        outline = lowest + quat.rotate(quat.between(up, Z), points - lowest)
        stand = foot_placement.best_stand(self.ground, outline + level, frame, self.warp.leg)
        is_flat = np.exp(-((angle_between(up, Z) / (_UNEVEN_TILT if self.is_uneven else _CAPTURE_TILT)) ** 6))
        own_up = unit(Z + is_flat * (up - Z))
        own_height = points[2:-2, 2].mean() if is_flat > 0.5 else lowest[2]
        rise = np.nan_to_num(stand.height, nan=self.ground.level[frame]) - own_height
        return replace(own, offset=level + stand.shift + rise * Z), quat.to_vector(quat.between(own_up, stand.normal))

    def _toes_down(self, stood: list[Foothold]) -> Array:
        """Rotation vectors, (frames, 2, 3). Nobody lands on a stair heel first, and going down the toes lead."""
        frames, found, beat = np.arange(len(self.motion)), np.zeros((len(self.motion), 2, 3)), self.warp.beat
        for before, own in pairwise(stood):
            rise = (own.offset[2] - before.offset[2]) / self.warp.leg
            ground = self.ground.level[before.start : own.stop]
            if abs(rise) < _A_STAIR or np.abs(np.diff(ground)).max(initial=0) < _A_STAIR * self.warp.leg / 2:
                continue
            points = self.points[own.side]
            along = unit(points[:, 4:6].mean(axis=1) - points[:, 2:4].mean(axis=1))
            landing = ramp(frames, own.start - _SWING / 2 * beat, own.start - _SWING / 8 * beat)
            toes_up = np.maximum(np.arcsin(along[:, 2]), 0) * (frames < own.stop)
            feeling = _FEELING_FOR_A_STAIR * (rise < 0) * (1 - ramp(frames, own.start, own.start + beat / 2))
            radians = smooth(landing * (toes_up + feeling), _SWING / 20, beat)
            found[:, own.side] += radians[:, None] * unit(cross(Z, along))
        return found

    def placed(self) -> tuple[FootTargets, Array, Array]:
        """The feet, their offsets, (frames, 2, 3), and when each bears, (frames, 2)."""
        count = len(self.motion)
        tilts, held, bearing = np.zeros((count, 2, 3)), np.zeros((count, 2), bool), np.zeros((count, 2), bool)
        stood = []
        for own in self.all:
            moved, tilt = self._stood(own)
            stood.append(moved)
            frames = slice(own.start, own.stop), own.side
            tilts[frames], held[frames], bearing[frames] = tilt, True, self.standing[frames] & (own in self.bearing)
        ends = self.warp.from_end_to_end(stood, np.zeros((count, 3)))
        rises = self.ground.level - self.own_level
        ends = [own if own in stood else replace(own, offset=rises[own.start] * Z) for own in ends]
        offsets = self.warp.feet_offsets(ends)
        eased = [extended(tilts[:, side], held[:, side], _SWING * self.warp.beat) for side in range(2)]
        turns = quat.from_vector(np.stack(eased, axis=1) + self._toes_down(stood))
        # It tips about a point of its sole that stays still while it stands.
        pivots = np.stack([points.mean(axis=1) for points in self.points], axis=1)
        for own in self.all:
            pivots[own.start : own.stop, own.side] = np.median(pivots[own.start : own.stop, own.side], axis=0)
        from_middle = pivots - np.stack([points.mean(axis=1) for points in self.points], axis=1)
        for side in range(2):
            pivots[:, side] += extended(from_middle[:, side], held[:, side], _SWING * self.warp.beat / 2)
            pivots[:, side] -= from_middle[:, side]
        ankles = pivots + offsets + quat.rotate(turns, self.feet.ankles - pivots)
        return replace(self.feet.turned(turns), ankles=ankles), offsets, bearing


def _lean(motion: Motion, rise: Array, ground: Ground, amount: float) -> Array:
    """Rotation vectors, (frames, 3), for a body that climbs by these heights, (frames,), or lies on a slope."""
    beat, leg = measurements.beat(motion), measurements.leg_length(motion)
    hips = between_hips(motion)
    velocity, climbing = (derivative(smooth(own, _SLOPE_BLUR * beat, motion.rate), motion.rate) for own in (hips, rise))
    velocity, slow = velocity * HORIZONTAL, 0.08 * measurements.natural_speed(motion)
    slope = np.arctan(climbing * length(velocity) / (length(velocity) ** 2 + slow**2))
    lean = amount * np.where(slope > 0, _UPHILL_LEAN, _DOWNHILL_LEAN) * slope
    walking = smooth(lean[:, None] * cross(Z, unit(velocity)), beat / 2, motion.rate, mirrored=True)
    lying = 1 - upright(motion)
    if lying.max() < _LYING:
        return walking
    around = ground.under(hips[:, None] + _SLOPE_BASE * leg * np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)]))
    slopes = np.nan_to_num(around[:, :2] - around[:, 2:]) / (2 * _SLOPE_BASE * leg)
    tilt = quat.to_vector(quat.between(Z, np.column_stack([-slopes, np.ones(len(hips))])))
    return np.asarray(walking + lying[:, None] * (smooth(tilt, beat, motion.rate, mirrored=True) - walking))


def _seated(placed: Seated, own_feet: FootTargets, seat: Contact, offset: Array) -> Seated:
    """Feet that hang already go up or down with the seat."""
    sitting = Sitting(placed.motion, seat, offset)
    hanging = np.outer(sitting.share, placed.contacts[seat.frames].any(axis=2).mean(axis=0) < 0.5)
    hanging *= 1 - smooth(placed.contacts.any(axis=2).astype(float), 0.3, sitting.beat, mirrored=True)
    shift = hanging[..., None] * offset
    return sitting.onto_seat(replace(placed, feet=placed.feet.moved(shift)), own_feet)


def adapt(
    problem: Problem, mesh: TriangleMesh, start_height: float, lean: float
) -> tuple[Problem, Ground, list[Trouble]]:
    """Seats and handholds go to the nearest that the mesh has, and else stay as they are against the ground."""
    brief_seats = seats_cut_off(problem.motion, problem.contacts)
    problem = without_footrests(replace(problem, contacts=(*problem.contacts, *brief_seats)))
    shapes, standing = sole_shapes(problem.source), problem.constraints.contacts.any(axis=2)
    level, feet = foot_placement.with_toes_out_of_the_ground(problem.motion, problem.feet, shapes, standing)
    problem = replace(problem.with_constraints(feet=feet), motion=level)
    ground, troubles = _ground_under(problem, mesh, start_height)
    seats = {}
    for seat in (own for own in problem.contacts if own.part == "seat" and not own.movable):
        if found := seat_near(level, seat, mesh, float(ground.level[seat.start])):
            seats[seat] = found
        else:
            place = between_hips(level)[seat.start]
            troubles.append(
                Trouble("The set has nothing to sit on", "Put a seat there, and add it.", place, seat.start)
            )

    footholds = _Footholds(problem, ground, [Waypoint(seat.frames, way, True) for seat, (way, _) in seats.items()])
    feet, offsets, bearing = footholds.placed()
    hips = footholds.warp.hips_offsets(offsets)
    # A body that lies rests on what is under its hips, and not under its feet.
    lying, beat = 1 - upright(level), measurements.beat(level)
    if lying.max() > _LYING:
        under_hips = np.nan_to_num(ground.under(between_hips(level) + hips) - ground.level)
        hips[:, 2] += lying * smooth(under_hips, beat, level.rate, mirrored=True)
    motion = leaning(signals.carried(level, hips), _lean(level, hips[:, 2], ground, lean))
    placed = Seated(motion, np.zeros(hips.shape), feet, problem.constraints.contacts)
    for seat, (way, height) in seats.items():
        offset = (way - np.median(hips[seat.frames], axis=0)) * HORIZONTAL + (
            height - underside(motion, seat.frames)
        ) * Z
        placed = _seated(placed, problem.feet.moved(hips[:, None]), seat, offset)
        if placed.too_high > 1:
            what = f"A seat {height - ground.level[seat.start]:.2f} m up is too high for this body"
            troubles.append(Trouble(what, "Lower it.", between_hips(motion)[seat.start], seat.start))
    motion = signals.carried(placed.motion, placed.hips)
    feet = foot_placement.on_the_ground(motion, placed.feet, shapes, ground, bearing & placed.contacts.any(axis=2))

    resting = (own for own in problem.contacts if own.part in PARTS and own.part not in FEET)
    holds = list(filter(None, (hold_on_set(level, motion, own, ground) for own in resting)))
    under_feet = np.minimum(ground.level, feet.ankles[..., 2].min(axis=1) + shapes[0].flat[:, 2].min())
    changes = {"feet": feet, "contacts": placed.contacts, "pins": holds, "deepest_drop": _DEEPEST_DROP}
    return replace(problem.with_constraints(ground=under_feet, **changes), motion=motion), ground, troubles
