"""The hand stage: two-bone IK that has the hands do what they did in the source, once the trunk has its pose.

Each use says where a wrist belongs and how it is turned. The arm eases there, and is otherwise left as proposed. Pairs
are left and right, on the second axis. The constants were chosen by eye.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..anatomy import measurements
from ..anatomy.hand.props import MOST_RESIZED, held_props, prop_growth, props_of
from ..anatomy.solids import CollisionShapes, collision_shapes
from ..clip.kinematics import placement, positions
from ..clip.motion import Motion
from ..clip.posing import mix
from ..clip.skeleton import Limb, ends, uppers
from ..contact.contact import HANDS
from ..contact.hands.uses import AIM, AT_FACE, GRIP, STRIKE
from ..contact.touches import WORLD
from ..maths import quat
from ..maths.filters import envelope, runs, smooth
from ..maths.moves import capped
from ..maths.vectors import Array, Z, length, ramp, side_by_side, unit
from . import two_bone
from .holds import Hold, is_held

_MOST_TILT = np.radians(15)  # that a style adds to a thing in both hands
_OTHER_HEADING = np.radians([15, 30])  # over which a turn of the hips stops being sway, and takes targets along
_HAND_ON_HAND = (0.2, 0.35)  # arm lengths between the palms, over which they stop touching
_TO_THE_MOUTH = unit(np.array([0.0, -1.0, -0.45]))  # from the middle of the head
_IN_FRONT = (0.3, 0.7)  # cosines from the way that the head faces
_ROUNDS = 4
_NEGLIGIBLE = 1e-3  # metres, or radians

# In beats.
_EASING = 0.7
_EASING_TO_A_TARGET = 0.45
_HEADING_BLUR = 1.0


@dataclass(frozen=True, eq=False)
class _Wrists:
    positions: Array  # (frames, 2, 3)
    rotations: Array  # (frames, 2, 4)

    @staticmethod
    def of(motion: Motion) -> "_Wrists":
        joints = ends(motion.skeleton.humanoid("Hands").arms)
        return _Wrists(positions(motion, joints), side_by_side([placement(motion, own).rotation for own in joints]))

    def palms(self, body: CollisionShapes) -> Array:
        return np.asarray(self.positions + quat.rotate(self.rotations, body.only(HANDS).offsets))

    @staticmethod
    def with_palms_at(palms: Array, rotations: Array, body: CollisionShapes) -> "_Wrists":
        return _Wrists(palms - quat.rotate(rotations, body.only(HANDS).offsets), rotations)

    def towards(self, other: "_Wrists", weights: Array) -> "_Wrists":
        way = weights[..., None] * (other.positions - self.positions)
        return _Wrists(self.positions + way, quat.slerp(self.rotations, other.rotations, weights))


def _surface_under(head: CollisionShapes, directions: Array) -> Array:
    """Where lines from the middle of the head, (..., 3), leave it, near enough."""
    far = directions * (length(head.half[0]) + head.radii[0])
    on_box = np.clip(far, -head.half[0], head.half[0])
    return np.asarray(on_box + head.radii[0] * unit(far - on_box))


def _thing_scale(source: Motion, motion: Motion, is_same_rig: bool) -> float:
    """How many times as large a held thing is in the proposal as in the source, which Make Child has scaled."""
    if not is_same_rig:
        arms = [measurements.limb_length(own, own.skeleton.humanoid("Hands").arms[0]) for own in (source, motion)]
        return 1.0 if 1 / MOST_RESIZED < arms[1] / arms[0] < MOST_RESIZED else arms[1] / arms[0]
    held = [prop for prop in props_of(motion) if prop.is_held]
    is_part_of_the_skin = held and not any(prop.is_separate for prop in held)
    growth = 1.0 if is_part_of_the_skin else prop_growth(motion) / prop_growth(source)
    return growth * motion.skeleton.build.arms / source.skeleton.build.arms


class _Stage:
    def __init__(self, source: Motion, motion: Motion, uses: Array, beat: float) -> None:
        self.source, self.motion, self.uses, self.beat = source, motion, uses, beat
        self.old_body, self.body = collision_shapes(source), collision_shapes(motion)
        self.old_arms, self.arms = (own.skeleton.humanoid("Hands").arms for own in (source, motion))
        self.old_size = measurements.limb_length(source, self.old_arms[0])
        self.size = measurements.limb_length(motion, self.arms[0])
        self.proposed, was = _Wrists.of(motion), _Wrists.of(source)
        self.old_palms = was.palms(self.old_body)
        self.old_lines = was.positions - positions(source, uppers(self.old_arms))
        self.shoulders = positions(motion, uppers(self.arms))
        is_same_rig = source.skeleton.names == motion.skeleton.names
        self.old_rotations = (was if is_same_rig else self.proposed).rotations  # a retarget turns them alike
        self.thing_scale = _thing_scale(source, motion, is_same_rig)
        self.heading = self._heading_change()

    def _heading_change(self) -> Array:
        """About Z, (frames, 1, 4)."""
        was, now = (
            body.only(["pelvis"]).on(clip).rotations[:, 0]
            for body, clip in ((self.old_body, self.source), (self.body, self.motion))
        )
        change = quat.continuous(quat.difference(now, was))
        angles = smooth(np.unwrap(2 * np.arctan2(change[:, 3], change[:, 0])), _HEADING_BLUR, self.beat, mirrored=True)
        angles = np.angle(np.exp(1j * angles))
        return quat.about(Z, angles * ramp(np.abs(angles), *_OTHER_HEADING))[:, None]

    def eased(self, frames: Array, beats: float = _EASING) -> Array:
        return np.asarray(np.round(envelope(frames.astype(float), beats, self.beat), 9))

    def directed(self) -> _Wrists:
        """Each arm along the source's line and at least as long, with the hand pointing as it did."""
        lengths = np.maximum(
            length(self.old_lines) * self.size / self.old_size, length(self.proposed.positions - self.shoulders)
        )
        lines = quat.rotate(self.heading, unit(self.old_lines)) * lengths[..., None]
        return _Wrists(self.shoulders + lines, quat.multiply(self.heading, self.old_rotations))

    def at_face(self) -> _Wrists:
        """Each palm as far from the mouth, or from the side of the head, as it was."""
        old_head, head = self.old_body.only(["head"]), self.body.only(["head"])
        was, now = old_head.on(self.source), head.on(self.motion)
        local = quat.unrotate(was.rotations, self.old_palms - was.centres)
        in_front = ramp(-unit(local)[..., 1:2], *_IN_FRONT)
        directions = unit(unit(local) + in_front * (_TO_THE_MOUTH - unit(local)))
        is_a_guard = self.uses[:, STRIKE].any()
        scale = self.size / self.old_size if is_a_guard else self.thing_scale
        local = _surface_under(head, directions) + scale * (local - _surface_under(old_head, directions))
        rotations = quat.multiply(quat.difference(now.rotations, was.rotations), self.old_rotations)
        return _Wrists.with_palms_at(now.centres + quat.rotate(now.rotations, local), rotations, self.body)

    def _between_palms(self) -> Array:
        """From the right palm to the left, (frames, 3), on a thing of the proposal's size."""
        between, body_scale = self.old_palms[:, 0] - self.old_palms[:, 1], self.size / self.old_size
        # On a thing that is longer than this, a small body takes hold nearer.
        span = self.size + np.median(length(self.shoulders[:, 0] - self.shoulders[:, 1]))
        scales, widest = np.full(len(between), body_scale), np.zeros(len(between))
        for start, stop in runs(self.eased(self.uses[:, GRIP]) > 0):
            widest[start:stop] = apart = length(between[start:stop][self.uses[start:stop, GRIP]]).max()
            scale = min(self.thing_scale, max(body_scale, span / max(apart, 1e-9)))
            usual = np.median(length(between[start:stop][self.uses[start:stop, GRIP]])) / self.old_size
            scales[start:stop] = body_scale + (scale - body_scale) * ramp(float(usual), *_HAND_ON_HAND)
        on_the_thing = np.minimum(length(between), widest)  # hands that have let go are as far apart as the body says
        return np.asarray(body_scale * between + ((scales - body_scale) * on_the_thing)[:, None] * unit(between))

    def gripping(self, wrists: _Wrists, leads: Array, aimed: Array) -> _Wrists:
        """The thing goes where the two hands take it on average, or where the one that leads, (frames, 2), does.

        As far as it is `aimed`, (frames,), it is not tilted.
        """
        left_share = (1 + np.clip(leads[:, 0] - leads[:, 1], -1, 1))[:, None] / 2
        turns = quat.difference(wrists.rotations, quat.multiply(self.heading, self.old_rotations))
        tilt = quat.to_vector(quat.slerp(turns[:, 1], turns[:, 0], left_share[:, 0]))
        is_led = np.minimum(leads.max(axis=1, keepdims=True), 1)
        tilt = is_led * tilt + (1 - is_led) * capped(tilt, _MOST_TILT)
        turn = quat.turned_by(tilt * (1 - aimed[:, None]), self.heading[:, 0])
        between, (left, right) = quat.rotate(turn, self._between_palms()), wrists.palms(self.body).swapaxes(0, 1)
        right = right + left_share * (left - between - right)
        palms = np.stack([right + between, right], axis=1)
        wanted = _Wrists.with_palms_at(palms, quat.multiply(turn[:, None], self.old_rotations), self.body)
        return replace(wanted, positions=wanted.positions + self._within_reach(wanted, leads))

    def _within_reach(self, wanted: _Wrists, leads: Array) -> Array:
        """The way, (frames, 1, 3), by which a thing comes nearer so that both arms reach it, unless it is held fast."""
        longest = two_bone.comfortable_reach(length(self.old_lines) * self.size / self.old_size, np.array(self.size))
        shift = np.zeros((len(leads), 3))
        for side in (0, 1) * _ROUNDS:
            line = wanted.positions[:, side] + shift - self.shoulders[:, side]
            shift -= np.maximum(length(line) - longest[:, side], 0)[:, None] * unit(line)
        return np.asarray((shift * np.minimum(2 - leads.max(axis=1, keepdims=True), 1))[:, None])


def _hold_as_posed(motion: Motion, joint: int, anchor: int, frames: Array) -> Hold:
    own, other = placement(motion, joint), placement(motion, anchor)
    position = quat.unrotate(other.rotation, own.position - other.position)
    return Hold(joint, frames.astype(float), position, quat.relative(other.rotation, own.rotation), anchor)


def _holds(motion: Motion, uses: Array, leads: Array, is_fixed: Array) -> list[Hold]:
    """What keeps the hands at the face, on their grip and pointing their way, while the arms make room for the body."""
    roles = motion.skeleton.humanoid("Hands")
    at_face = uses[:, AT_FACE] & ~is_fixed
    holds = [_hold_as_posed(motion, arm.end, roles.top, own) for arm, own in zip(roles.arms, at_face.T, strict=True)]
    holds = [replace(hold, yields=True) for hold in holds]
    only_left_is_armed = {prop.side for prop in held_props(motion)} == {0}
    left_leads = np.where(leads[:, 0] == leads[:, 1], only_left_is_armed, leads[:, 0] > leads[:, 1])
    is_directed = uses[:, AIM] | uses[:, STRIKE]
    for side, follows in enumerate((~left_leads, left_leads)):
        hand, is_free = roles.arms[side].end, ~(is_fixed | at_face)[:, side]
        on_the_other = uses[:, GRIP] & follows
        holds.append(_hold_as_posed(motion, hand, roles.arms[1 - side].end, is_free & on_the_other))
        points = is_free & (uses[:, GRIP] | is_directed[:, side]) & ~on_the_other
        holds.append(replace(_hold_as_posed(motion, hand, WORLD, points), only_turns=True))
    return [hold for hold in holds if hold.weight.any()]


def solve_hands(
    source: Motion,
    motion: Motion,
    uses: Array,
    holds: Sequence[Hold],
    may_change: Array,
    hinges: Mapping[Limb, Array],
    beat: float,
) -> tuple[Motion, list[Hold]]:
    """`may_change` is (frames, 2), and `beat` is in frames. A hand that one of the `holds` has is left to that."""
    if not uses[:, [GRIP]].any() and not any(uses[:, own].any() for own in (AT_FACE, STRIKE, AIM)):
        return motion, []
    stage = _Stage(source, motion, uses, beat)
    head = motion.skeleton.humanoid("Hands").top
    elsewhere, on_head = (
        is_held([own for own in holds if (own.anchor == head) == on], stage.arms, len(motion)) for on in (False, True)
    )
    is_fixed = ~may_change | elsewhere | (on_head & ~uses[:, AT_FACE])
    fixed = np.maximum(stage.eased(is_fixed & may_change), ~may_change)
    directed = stage.eased(uses[:, AIM] | uses[:, STRIKE], _EASING_TO_A_TARGET)
    at_face = stage.eased(uses[:, AT_FACE]) * all("head" in body.names for body in (stage.old_body, stage.body))

    wrists = stage.proposed.towards(stage.directed(), directed * (1 - fixed))
    if at_face.any():  # a strike leaves the guard at once
        wrists = wrists.towards(stage.at_face(), at_face * (1 - fixed) * (1 - directed * ~uses[:, AT_FACE]))
    # A rifle goes with the cheek, and points as the other hand does.
    leads = np.maximum.reduce([2 * fixed, at_face, directed * (1 - at_face[:, ::-1])])
    aimed = directed.max(axis=1) * (1 - fixed.max(axis=1))
    if uses[:, GRIP].any():
        wrists = wrists.towards(stage.gripping(wrists, leads, aimed), stage.eased(uses[:, [GRIP]]) * (1 - fixed))

    ways = length(wrists.positions - stage.proposed.positions) + quat.angle(wrists.rotations, stage.proposed.rotations)
    for side, arm in enumerate(stage.arms):
        if ways[:, side].max() > _NEGLIGIBLE:
            solved = two_bone.solve(motion, arm, hinges[arm], wrists.positions[:, side], wrists.rotations[:, side])
            changes = (ways[:, side] > 1e-7) & may_change[:, side]
            motion = mix(motion, solved.motion, np.outer(changes, np.ones(len(motion.skeleton))))
    return motion, _holds(motion, uses, leads, is_fixed | on_head)
