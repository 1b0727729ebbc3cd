"""Making a character's soles meet its floor as those of the clip that it was given meet theirs.

Feet differ in length and ankles in height, so the same turn of a foot lifts the ankle by another amount.
"""

from dataclasses import dataclass

import numpy as np

from ...anatomy import measurements
from ...anatomy.body_shapes import shapes
from ...anatomy.footing import footing
from ...anatomy.standard_pose import FORWARD, t_pose
from ...clip import cycles, looping
from ...clip.kinematics import placement, positions
from ...clip.motion import Motion
from ...clip.posing import shifted, turned
from ...clip.skeleton import Limb, ends
from ...contact.feet import find_contacts
from ...maths import quat
from ...maths.filters import envelope, smooth
from ...maths.vectors import Array, X, Z, length, ramp, reject, unit
from ..proposal import Proposal
from ..scope import in_a_loop
from .leg_room import feet_with_room

# Shares of the way from under the ankle to the ball.
_HEEL_BEHIND = 0.35
_TOES = 0.45

_FLAT_OF_ROUND = 0.8  # share of the rounded end of a foot's shape that is sole

# In leg lengths.
_USUAL_BALL = 0.15  # ahead of the ankle
_SHORTEST_FOOT = 0.05
_SHORTEST_TOES = 0.02
_ON_THE_FLOOR = 0.04  # a planted foot this near the floor is on it, and the rest is the capture's error
_NEAR_THE_FLOOR = (0.04, 0.16)  # over which a lifted foot is let go

# In beats.
_LEVEL_BLUR = 0.06
_HIPS_BLUR = 0.15
_ARRIVAL_BLUR = 0.15

_SOLE_DOWN = (-0.5, 0.0)  # height of the foot's unit up axis, over which an upturned foot comes to count


@dataclass(frozen=True, eq=False)
class _Sole:
    """Points in the plane of a flat foot's sole, measured from its ankle, facing as in the T-pose."""

    flat: Array  # (4,): the foot's world rotation
    heel: Array  # (3,)
    ball: Array  # (3,): where the toes bend, or the front of a foot that has none
    toes: float  # their length

    def turn(self, motion: Motion, leg: Limb) -> Array:
        """How the foot is turned from flat, (frames, 4)."""
        return quat.difference(placement(motion, leg.end).rotation, self.flat)

    def heights(self, motion: Motion, leg: Limb) -> Array:
        """(frames, heel and ball)."""
        offsets = quat.rotate(self.turn(motion, leg)[:, None], np.array([self.heel, self.ball]))
        return np.asarray(placement(motion, leg.end).position[:, 2:] + offsets[..., 2])


def _span_of_skin(body: Motion, leg: Limb, ahead: Array) -> tuple[float, float] | None:
    """How far ahead of the ankle the sole starts and ends, in metres. `ahead` is a direction of the T-pose, (3,)."""
    from_skin = body.skeleton.fitted_shapes.shapes if body.skeleton.fitted_shapes else ()
    if not any(shape.joint == leg.end for shape in from_skin):
        return None
    shape = next(shape for shape in shapes(body).values() if shape.joint == leg.end)
    direction = quat.unrotate(footing(body).rotations[leg.end], ahead)
    middle = direction @ shape.centre
    half = np.abs(quat.unrotate(np.array(shape.turn), direction)) @ shape.half + _FLAT_OF_ROUND * shape.radius
    size = measurements.leg_length(body)
    return float((middle - half) * size), float((middle + half) * size)


def _sole(body: Motion, leg: Limb) -> _Sole:
    stands = footing(body)
    size = measurements.leg_length(body)
    flat = stands.rotations[leg.end]
    if leg.end in body.skeleton.virtual:  # the leg stands on its tip
        tip = -stands.ankle_height * Z
        return _Sole(flat, tip, tip, _SHORTEST_TOES * size)
    ahead = _USUAL_BALL * size * FORWARD
    if leg.toe is not None:
        pose = t_pose(body)
        levelling = quat.difference(flat, pose.rotations[leg.end])
        to_toe = reject(quat.rotate(levelling, pose.positions[leg.toe] - pose.positions[leg.end]), Z)
        if length(to_toe) > _SHORTEST_FOOT * size:
            ahead = to_toe
    ball = float(length(ahead))
    back, front = _span_of_skin(body, leg, unit(ahead)) or (-_HEEL_BEHIND * ball, (1 + _TOES) * ball)
    if leg.toe is None and body.skeleton.has_skin:
        ball = front
    heel, ball_point = np.outer([back, ball], unit(ahead)) - stands.ankle_height * Z
    return _Sole(flat, heel, ball_point, max(front - ball, _SHORTEST_TOES * size))


def _soles(body: Motion) -> list[tuple[Limb, _Sole]]:
    return [(leg, _sole(body, leg)) for leg in body.skeleton.humanoid("Standing on the floor").legs]


def _lowest(motion: Motion, body: Motion) -> Array:
    """The height of each sole's lowest point, (frames, 2), in a clip on this body's skeleton."""
    return np.column_stack([sole.heights(motion, leg).min(axis=1) for leg, sole in _soles(body)])


def _clearance(clip: Motion) -> Array:
    """How far each sole is above the ground, (frames, 2), in leg lengths."""
    stands = footing(clip)
    as_if_flat = (
        positions(clip, ends(clip.skeleton.humanoid("Standing").legs))[..., 2] - stands.ankle_height - stands.ground
    )
    # A tilted foot that dips into the ground is a fault of the clip, unlike one that has stepped down.
    height = np.maximum(_lowest(clip, clip) - stands.ground, np.minimum(as_if_flat, 0))
    return np.asarray(height / measurements.leg_length(clip))


def on_own_floor(character: Motion) -> Motion:
    """With the floor that it was built on, whatever its present action does, unless the user has named another."""
    if character.skeleton.roles is None:
        return character
    stands = footing(character)
    found = measurements.floor_level(character)
    if abs(character.setup.floor - found) > 1e-4 * measurements.leg_length(character):
        return character
    built_on = stands.modelled_floor
    return character.with_setup(floor=float(stands.ground.mean()) if built_on is None else built_on)


def levelled(result: Motion, clip: Motion, character: Motion) -> Motion:
    """The whole result raised or lowered by one distance, so that its lower sole is mostly as high as the clip's."""
    wanted = character.setup.floor + _clearance(clip).min(axis=1) * measurements.leg_length(character)
    low = wanted <= np.median(wanted)
    miss = np.median((wanted - _lowest(result, character).min(axis=1))[low])
    return shifted(result, np.tile(miss * Z, (len(result), 1)))


def _bridged(values: Array, known: Array) -> Array:
    """Straight lines across the frames that are not known; zero if none is. Both are (frames,)."""
    frames = np.arange(len(values))
    return np.interp(frames, frames[known], values[known]) if known.any() else np.zeros(len(values))


def _with_toes_clear(motion: Motion, character: Motion, lift: Array, planted: Array) -> Motion:
    """Toes bend up where they would go into the ground. The feet's `lift` and `planted` are (frames, 2)."""
    for side, (leg, sole) in enumerate(_soles(character)):
        if leg.toe is None or leg.toe in motion.skeleton.driven:
            continue
        turn = quat.difference(placement(motion, leg.toe).rotation, footing(character).rotations[leg.toe])
        dip = np.arctan2(-quat.rotate(turn, FORWARD)[:, 2], quat.rotate(turn, Z)[:, 2])
        heights = sole.heights(motion, leg) + lift[:, side, None]
        ground = character.setup.floor + planted[:, side] * (heights.min(axis=1) - character.setup.floor)
        room = np.maximum(heights[:, 1] - ground, 0) / sole.toes  # radians
        sole_down = ramp(quat.rotate(sole.turn(motion, leg), Z)[:, 2], *_SOLE_DOWN)
        bend = np.maximum(dip - room, 0) * sole_down
        motion = turned(motion, leg.toe, -bend[:, None] * quat.rotate(turn, X))
    return motion


def _grounded(result: Motion, clearance: Array, standing: Array, clip: Motion, character: Motion) -> Proposal:
    """`clearance` is the clip's, in leg lengths, and `standing` says which feet are planted. Both are (frames, 2)."""
    rate = result.rate
    beat = measurements.beat(character)
    on_floor = standing & (np.abs(clearance) < _ON_THE_FLOOR)
    error = np.column_stack([_bridged(clearance[:, side], on_floor[:, side]) for side in range(2)])
    clearance = np.maximum(clearance - error, np.minimum(clearance + _ON_THE_FLOOR, 0))
    wanted = character.setup.floor + clearance * measurements.leg_length(character)
    miss = wanted - _lowest(result, character)

    planted = np.minimum(2 * smooth(standing.astype(float), _ARRIVAL_BLUR * beat, rate, mirrored=True), 1)
    ups = np.column_stack([quat.rotate(sole.turn(result, leg), Z)[:, 2] for leg, sole in _soles(character)])
    weights = np.maximum(planted, 1 - ramp(clearance, *_NEAR_THE_FLOOR)) * ramp(ups, *_SOLE_DOWN)

    # The hips take what the planted feet agree on, so that the knees keep the clip's bend.
    unmarked = ~standing.any(axis=1, keepdims=True) & (clearance < _ON_THE_FLOOR)
    bearing = weights * (standing | unmarked)
    total = bearing.sum(axis=1)
    shared = _bridged((miss * bearing).sum(axis=1) / np.maximum(total, 1e-9), total > 0.5)
    rise = smooth(shared, _HIPS_BLUR * beat, rate, mirrored=True)[:, None]
    lift = rise + smooth(weights * (miss - rise), _LEVEL_BLUR * beat, rate)
    # A long foot that points down would dip into the floor even where the clip's is well clear of it.
    dip = np.minimum(wanted, character.setup.floor) - (wanted - miss + lift)
    lift = lift + envelope(np.maximum(dip, 0) * (1 - planted) * ramp(ups, *_SOLE_DOWN), _ARRIVAL_BLUR * beat, rate)

    result = _with_toes_clear(result, character, lift, planted)
    return Proposal(shifted(result, rise * Z), feet=feet_with_room(result, clip).moved(lift[..., None] * Z))


def grounded(result: Motion, clip: Motion, character: Motion, seam: cycles.Seam) -> Proposal:
    """Each sole as high above the character's floor as the clip's is above its own, in legs. A loop stays closed."""
    frames = np.arange(len(result)) if seam == "none" else looping.frames_in_cycle(result, seam)[1]
    standing = find_contacts(clip).any(axis=2)[frames]

    def work(longer: Motion) -> Proposal:
        # The cycles of a climb stand at other heights.
        climb = (_lowest(longer, character) - _lowest(result, character)[frames]) / measurements.leg_length(character)
        return _grounded(longer, _clearance(clip)[frames] + climb, standing, clip, character)

    return in_a_loop(result, seam, work)
