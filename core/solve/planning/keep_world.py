"""The passes that put a proposal into its input's world: plan the steps, warp the path, sit down, and reach."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...analysis import signals
from ...anatomy import measurements
from ...anatomy.solids import collision_shapes
from ...clip.kinematics import placement, positions
from ...clip.motion import Motion
from ...clip.skeleton import ends
from ...contact import contact
from ...contact.contact import HANDS
from ...contact.foot_targets import FootTargets
from ...contact.soles import treadmill_velocity
from ...contact.touches import NOTHING, PARTS, SPOTS, WORLD
from ...maths.filters import cubic_at, extended, widened
from ...maths.vectors import HORIZONTAL, Array, Z, length
from ..holds import SETTING_OUT, Hold
from ..problem import Problem
from ..tiptoe import on_tiptoe
from .extra_steps import extra_steps
from .footsteps import plan_steps, walking_bouts
from .path_warp import PathWarp, Waypoint
from .reaching import Handhold
from .resequencing import Route, replayed
from .seats import Seated, Sitting, between_hips, seat_offset, underside
from .shortfalls import Shortfall, hard_steps, missed_marks, with_a_size_that_works
from .step_limit import shifts_within_reach
from .walking import route_of, walk_of

# In leg lengths.
_SAME_PLACE = 0.002
_SAME_SIZE = 0.03
_WALKING = 0.15  # in a beat
_DEEPEST_DROP = 0.35  # of the hips, on steps that were made for longer legs
_DEEPEST_DROP_ON_A_FLOOR = 0.1  # beyond which a trailing foot had better leave early
_NOTABLE_MISS = 0.03
_MOST_OFF_THE_FEET = 0.15  # by which the hips are moved to a mark

# In beats.
_TO_THE_MARK = 2.0


def _waypoints(problem: Problem, seats: Sequence[Sitting], hands: Sequence[Handhold], rise: Array) -> list[Waypoint]:
    """`rise` is how much higher than proposed the body will be, (frames,)."""
    found = [Waypoint(sitting.seat.frames, sitting.offset * HORIZONTAL, is_seat=True) for sitting in seats]
    motion, original = problem.motion, problem.in_world
    if abs(measurements.leg_length(motion) / measurements.leg_length(original) - 1) < _SAME_SIZE:
        return found  # it reaches all from where it stood
    found += [Waypoint(hand.contact.frames, hand.body_offset(rise)) for hand in hands]
    for own in problem.contacts:
        if own.part in ("hips", "head") or (own.part == "seat" and own.movable):  # pinned, or on the floor
            theirs, ours = (_part(clip, own.part)[own.frames] for clip in (original, motion))
            found.append(Waypoint(own.frames, np.median(theirs - ours, axis=0) * HORIZONTAL, is_seat=True))
    return found


def _part(motion: Motion, name: str) -> Array:
    return placement(motion, motion.skeleton.humanoid("A pin").top).position if name == "head" else between_hips(motion)


def _to_its_marks(motion: Motion, hips: Array, route: Route, marks: Array) -> Array:
    """What to add to the hips' offsets, (frames, 3), so that an end in mid-walk is on its mark, (first and last, 3)."""
    leg, beat = measurements.leg_length(motion), measurements.beat(motion) * motion.rate
    is_end, misses = np.zeros(len(motion), bool), np.zeros(hips.shape)
    is_end[[0, -1]] = length(np.diff(route.points, axis=0)[[0, -1]]) * beat > _WALKING * leg
    misses[[0, -1]] = (marks - (between_hips(motion) + hips)[[0, -1]]) * HORIZONTAL
    misses *= np.minimum(_MOST_OFF_THE_FEET * leg / np.maximum(length(misses), 1e-9), 1)[:, None]
    return extended(misses, is_end, _TO_THE_MARK * beat)


def _held(problem: Problem, hands: Sequence[Handhold], hips: Array) -> tuple[list[Hold], list[Shortfall]]:
    """The hands on what they held, and whatever else rests on the set where the body now has it."""
    motion = problem.motion
    leg, floor = measurements.leg_length(motion), motion.setup.floor
    holds, shortfalls = [], []
    for hand in hands:
        hold, missing = hand.hold(hips)
        holds.append(hold)
        frame = hand.contact.start + int(np.argmax(missing))
        if missing.max() > _NOTABLE_MISS * leg:
            what = f"What the {hand.contact.part.replace('_', ' ')} goes to, {hand.wrist[frame, 2] - floor:.2f} m up,"
            feet = positions(motion, ends(motion.skeleton.humanoid("Reaching").legs))[frame] + hips[frame]
            shortfalls.append(
                Shortfall("reach", what, frame, 1 + missing.max() / length(hold.position[frame] - feet).max())
            )
    for own in (own for own in problem.contacts if own.part in PARTS and own.part not in HANDS and not own.movable):
        joint, theirs = (
            int(collision_shapes(clip).only([SPOTS[own.part][0]]).joints[0]) for clip in (motion, problem.source)
        )
        path = placement(problem.source, theirs).position  # as still as it was
        path = path + np.median((placement(motion, joint).position + hips - path)[own.frames], axis=0)
        holds.append(Hold(joint, contact.during([own], len(motion)).astype(float), path))
    return holds, shortfalls


def remaining_touches(problem: Problem) -> Array | None:
    """The source's anchors, (frames, parts), less those that the solver would move with the body's feet.

    A hand on its way to a handhold, or from it, has no time to rest on anything.
    """
    anchors = problem.constraints.anchors
    if anchors is None:
        return None
    movable = [[own for own in problem.contacts if own.part == part and own.movable] for part in PARTS]
    on_floor = np.column_stack([contact.during(own, len(anchors)) for own in movable])
    found = np.where((anchors == WORLD) & ~on_floor, NOTHING, anchors)
    reach = round(SETTING_OUT * measurements.beat(problem.motion) * problem.motion.rate)
    for hand in HANDS:
        holding = contact.during((own for own in problem.contacts if own.part == hand and not own.movable), len(found))
        found[widened(holding, reach), PARTS.index(hand)] = NOTHING
    return found


def _warped(
    problem: Problem, feet: FootTargets, path: Array, route: Route, marks: Array
) -> tuple[Problem, list[Shortfall]]:
    """`path` is the level way, (frames, 3), from the proposal's route to the world's."""
    motion, original, constraints = problem.motion, problem.in_world, problem.constraints
    fixed = [own for own in problem.contacts if not own.movable]
    has_arms = bool(motion.skeleton.humanoid("Reaching").arms)
    hands = [Handhold.of(own, motion, original) for own in fixed if own.part in HANDS and has_arms]
    seats = [Sitting(motion, own, seat_offset(motion, original, own)) for own in fixed if own.part == "seat"]

    warp = PathWarp(motion, feet, constraints.contacts.any(axis=2), original, fixed)
    rise = np.zeros(len(path))
    if hands:
        rise = warp.hips_offsets(warp.feet_offsets(warp.from_end_to_end(warp.footholds(path, []), path)))[:, 2]
    waypoints = _waypoints(problem, seats, hands, rise)
    wanted_footholds = warp.footholds(path, waypoints)
    footholds = warp.from_end_to_end(wanted_footholds, path)
    shifts = shifts_within_reach(footholds, waypoints, warp.in_flight, warp.leg)
    footholds = [own.moved(shift) for own, shift in zip(footholds, shifts, strict=True)]
    at_ends = ([own.start == 0 for own in footholds], [own.stop == len(path) for own in footholds])
    off_the_marks = np.array([shifts[chosen].mean(axis=0) for chosen in at_ends])
    offsets = warp.feet_offsets(footholds)
    hips = warp.hips_offsets(offsets)
    too_far = [Waypoint(own.contact.frames, own.body_offset(rise)) for own in hands if own.hold(hips)[1].any()]
    steps = extra_steps(footholds, [] if seats else too_far, len(path), warp.leg, warp.beat)
    hips = hips + warp.hips_offsets(steps.shift)
    if length(offsets).max() > _SAME_PLACE * warp.leg:
        hips = hips + _to_its_marks(motion, hips, route, marks + off_the_marks)
    elif not (hands or seats):
        return problem, []

    contacts = constraints.contacts & ~steps.in_the_air[..., None]
    placed = Seated(motion, hips, feet.moved(offsets + steps.shift + steps.lift), contacts)
    shortfalls = [*hard_steps(problem, wanted_footholds), *missed_marks(off_the_marks, len(path), warp.leg)]
    for sitting in seats:
        placed = sitting.onto_seat(placed, feet)
        what = f"The seat, {underside(original, sitting.seat.frames) - motion.setup.floor:.2f} m up,"
        shortfalls.append(Shortfall("seat", what, sitting.seat.start, placed.too_high))
    on_feet = 1 - np.max([np.zeros(len(path)), *(sitting.share for sitting in seats)], axis=0)
    wanted = np.max([np.zeros(len(path)), *(hand.rise_needed(placed.hips) for hand in hands)], axis=0) * on_feet
    feet, contacts, rise = on_tiptoe(placed.feet, placed.contacts, wanted, warp.beat)
    hips = placed.hips + np.outer(rise, Z)

    holds, missed = _held(replace(problem, motion=placed.motion), hands, hips)
    constraints = replace(
        constraints,
        feet=feet,
        contacts=contacts,
        anchors=remaining_touches(problem),
        pins=holds,
        deepest_drop=_DEEPEST_DROP if any(own.is_fixed for own in footholds) else _DEEPEST_DROP_ON_A_FLOOR,
        frames=None,
    )
    return replace(problem, motion=signals.carried(placed.motion, hips), constraints=constraints), shortfalls + missed


def keep_world(problem: Problem, loops: bool) -> tuple[Problem, list[Shortfall]]:
    """The proposal at its own stride and pace, from the original's start to its end, and what is beyond its body."""
    motion, original = problem.motion, problem.in_world
    if len(motion) < 3 or treadmill_velocity(original).any():  # a treadmill runs at any speed
        return problem, []
    beat = measurements.beat(motion) * motion.rate
    feet = problem.feet
    own = route_of(motion, feet.ankles, beat)
    world = route_of(original, positions(original, ends(original.skeleton.humanoid("A path").legs)), beat)
    walk = walk_of(problem, feet, own, world, loops)
    plan = plan_steps(walk, walking_bouts(walk))
    wanted = world.points
    if plan.has_cuts:
        problem, own = replayed(problem, feet, own, plan)
        feet, wanted = problem.feet, cubic_at(world.points[:, None], plan.progress)[:, 0]
    problem, shortfalls = _warped(problem, feet, wanted - own.points, own, between_hips(original)[[0, -1]])
    actor = measurements.leg_length(original) / measurements.leg_length(motion)
    return problem, with_a_size_that_works(shortfalls, actor if actor > 1 + _SAME_SIZE else 1)
