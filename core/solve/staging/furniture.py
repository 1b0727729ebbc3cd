"""Finding the surface of a set near where a clip sits or rests a hand. Lengths are in leg lengths."""

from collections.abc import Sequence

import numpy as np

from ...anatomy import measurements
from ...anatomy.solids import collision_shapes
from ...clip.kinematics import paths, placement
from ...clip.motion import Motion
from ...contact.contact import HANDS, Contact, during
from ...contact.touches import SPOTS
from ...maths import quat
from ...maths.filters import runs, widened
from ...maths.vectors import HORIZONTAL, Array, Z, cross, length, unit
from ...world.mesh import TriangleMesh
from ..holds import Hold
from ..planning.seats import between_hips, underside
from ..problem import Problem
from .foot_placement import Ground

# All were chosen by eye.
_SEARCH = 0.9  # around the hips, and no less than this many metres:
_LEAST_SEARCH = 0.6
_SEAT_HEIGHTS = (0.15, 1.3)  # over the ground
_HIGHEST_SEAT = 0.95  # metres, that a small body still climbs
_LEVEL = 0.05  # by which a seat's height may differ under the pelvis
_FROM_THE_EDGE = (0.35, 0.68)  # thigh lengths behind it, at which the hips sit. The calves must hang free
_HALF_WIDTH = 0.1
_HEIGHT_COST = 0.5  # of a difference from the clip's own seat, against a distance
_LEVEL_THIGH = 0.5  # the sine of its slope
_NO_SQUAT = 0.35  # from the hips to the ankles, over the ground
_HAND_SEARCH = 0.45
_A_RUNG = 0.12
_CELLS = 91
TO_A_SEAT = 5.0  # beats that getting onto one may take


def seats_cut_off(motion: Motion, known: Sequence[Contact]) -> list[Contact]:
    """A clip that ends as it has sat down, or begins as it gets up, sits too briefly for that to be detected."""
    leg, hips, found = measurements.leg_length(motion), between_hips(motion), list[Contact]()
    chains = np.array([paths(motion, own.joints) for own in motion.skeleton.humanoid("Sitting").legs])
    thighs, to_ankles = chains[:, 1] - chains[:, 0], (chains[:, 2] - chains[:, 0]).mean(axis=0)
    sits = (np.abs(unit(thighs)[..., 2]).max(axis=0) < _LEVEL_THIGH) & (
        length(to_ankles * HORIZONTAL) > _NO_SQUAT * leg
    )
    for end in (0, len(motion) - 1):
        spans = runs(sits & (length(hips - hips[end]) < _LEVEL * leg))
        for start, stop in (own for own in spans if own[0] <= end < own[1]):
            is_raised = underside(motion, slice(start, stop)) > motion.setup.floor + _SEAT_HEIGHTS[0] * leg
            if is_raised and not any(own.part == "seat" and own.overlaps(start, stop) for own in (*known, *found)):
                found.append(Contact("seat", start, stop, movable=False))
    return found


def seat_near(motion: Motion, seat: Contact, mesh: TriangleMesh, floor: float) -> tuple[Array, float] | None:
    """The level way from the hips to where they belong, (3,), and the seat's height. `floor` is that of the set."""
    leg = measurements.leg_length(motion)
    legs = motion.skeleton.humanoid("Sitting").legs
    thighs = np.array([np.diff(paths(motion, own.joints[:2])[:, seat.frames], axis=0)[0] for own in legs])
    forward, thigh = unit(thighs.mean(axis=(0, 1)) * HORIZONTAL), float(np.median(length(thighs)))
    steps, spacing = np.linspace(-1, 1, _CELLS, retstep=True)
    reach = max(_SEARCH * leg, _LEAST_SEARCH)
    ways = reach * (steps[:, None, None] * cross(Z, forward) + steps[:, None] * forward)  # (across, ahead, 3)
    top = floor + max(_SEAT_HEIGHTS[1] * leg, _HIGHEST_SEAT)
    heights = mesh.highest_under(np.median(between_hips(motion)[seat.frames], axis=0) * HORIZONTAL + ways + top * Z)
    heights = np.nan_to_num(heights, nan=floor)

    def nearby(across: float, ahead: float) -> Array:
        cells = [np.clip(np.arange(_CELLS) + round(own / reach / spacing), 0, _CELLS - 1) for own in (across, ahead)]
        return np.asarray(heights[np.ix_(*cells)])

    # A bench may be made of slats, so what counts is the highest of some cells in a row.
    heights = np.max([nearby(0, float(ahead * reach * spacing)) for ahead in (-1, 0, 1)], axis=0)
    near, far = np.multiply(_FROM_THE_EDGE, thigh)
    under_pelvis = [nearby(_HALF_WIDTH * leg, 0), nearby(-_HALF_WIDTH * leg, 0), nearby(0, near), nearby(0, -near / 2)]
    is_seat = (heights > floor + _SEAT_HEIGHTS[0] * leg) & (nearby(0, far) < heights - _SEAT_HEIGHTS[0] * leg / 2)
    misfit = np.max(np.abs(under_pelvis - heights), axis=0) > _LEVEL * leg
    is_seat &= np.abs(nearby(0, near / 2) - heights) < _LEVEL * leg
    own_height = underside(motion, seat.frames) - motion.setup.floor
    costs = length(ways) + _HEIGHT_COST * np.abs(heights - floor - own_height) + misfit * reach / 2
    if not is_seat.any():
        return None
    best = np.unravel_index(np.argmin(np.where(is_seat, costs, np.inf)), costs.shape)
    return ways[best], float(heights[best])


def hold_on_set(level: Motion, placed: Motion, contact: Contact, ground: Ground) -> Hold | None:
    """For a hand or knee that rests on the world in the `level` clip, near where the `placed` one has it."""
    if not contact.part.endswith(("hand", "knee", "forearm")):
        return None
    shape = collision_shapes(level).only([SPOTS[contact.part][0]])
    joint, frames = int(shape.joints[0]), contact.frames
    own = placement(level, joint)
    shift = np.median((placement(placed, joint).position - own.position)[frames], axis=0)
    is_hand = contact.part in HANDS
    spot = np.median((own.position + is_hand * quat.rotate(own.rotation, shape.offsets[0]))[frames], axis=0) + shift
    if contact.movable:  # it is on the floor
        height = ground.under(spot[None], (contact.start + contact.stop) // 2)[0]
        shift[2] = np.nan_to_num(height - level.setup.floor, nan=shift[2])
    elif is_hand and (surface := ground.mesh.nearest(spot, _HAND_SEARCH * shape.leg)) is not None:
        is_wall = abs(unit(spot - surface)[2]) < 0.5
        top = ground.mesh.highest_under(surface + _HAND_SEARCH / 4 * shape.leg * Z)
        on_top = np.array([*surface[:2], np.nan_to_num(top, nan=surface[2])]) + shape.radii[0] * Z
        shift += (surface + shape.radii[0] * unit(spot - surface) if is_wall else on_top) - spot
    weight = during([contact], len(level)).astype(float)
    return Hold(joint, weight, own.position + shift, own.rotation if is_hand else None, is_far=is_hand)


def without_footrests(problem: Problem) -> Problem:
    """A seated body's feet that hang, or rest on a rung, stand on nothing of the set. They go with the seat."""
    motion, contacts = problem.motion, np.array(problem.constraints.contacts)
    leg, beat = measurements.leg_length(motion), measurements.beat(motion) * motion.rate
    heights = np.stack([sole.points[..., 2].min(axis=1) for sole in problem.feet.soles()], axis=1)
    for seat in (own for own in problem.contacts if own.part == "seat" and not own.movable):
        near = widened(during([seat], len(motion)), round(TO_A_SEAT * beat))
        is_raised = heights > heights[near].min() + _A_RUNG * leg
        for side in range(2):
            for start, stop in runs(contacts[:, side].any(axis=1)):
                if near[start:stop].any() and is_raised[start:stop, side].mean() > 0.5:
                    contacts[start:stop, side] = False
    return problem.with_constraints(contacts=contacts)
