"""Joints that are held at a place, and the holds that keep a clip's touches after it has changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..anatomy import measurements
from ..anatomy.solids import CollisionShapes, Solids, collision_shapes
from ..clip.kinematics import placement
from ..clip.motion import Motion
from ..clip.skeleton import Limb, joints_of
from ..clip.timing import nearest
from ..contact.touches import NOTHING, PARTS, SPOTS, WORLD
from ..maths import quat
from ..maths.filters import runs, smooth, widened
from ..maths.vectors import HORIZONTAL, Array, Z, length, unit

_NOISE = 0.07  # beats: what a touching part does faster than this is not put back into a result
_FURTHEST_ON_BODY = 0.45  # arm lengths
_FURTHEST_IN_WORLD = 0.7  # arm lengths
_CHANGING_OVER = 0.5  # beats
SETTING_OUT = 2.5  # beats in which an arm goes to a hold that is far, chosen by eye


@dataclass(frozen=True, eq=False)
class Hold:
    """Where a joint belongs, as seen from another joint without its scale, or from the world."""

    joint: int
    weight: Array  # (frames,): how far to go there, from 0 to 1
    position: Array  # (frames, 3)
    rotation: Array | None = None  # (frames, 4)
    anchor: int = WORLD
    yields: bool = False  # it is missed rather than forced, where something is in the way
    is_far: bool = False  # it is in the world and far from the proposal, so the arm must set out in good time
    only_turns: bool = False  # its rotation is held, and its position is free

    def position_in(self, clip: Motion, frames: Array | slice = slice(None)) -> Array:
        """In the world, (frames, 3). The clip holds these frames only."""
        anchor = placement(clip, self.anchor)
        return np.asarray(anchor.position + quat.rotate(anchor.rotation, self.position[frames]))

    def at(self, frames: Array) -> "Hold":
        """For a clip made of these frames."""
        rotation = None if self.rotation is None else nearest(self.rotation, frames)
        return replace(
            self, weight=nearest(self.weight, frames), position=nearest(self.position, frames), rotation=rotation
        )

    def miss_in(self, clip: Motion) -> Array:
        """Metres between the joint and where it belongs, (frames,)."""
        return length(self.position_in(clip) - placement(clip, self.joint).position)


def is_held(holds: Sequence[Hold], arms: Sequence[Limb], count: int) -> Array:
    """At which of so many frames each arm has one of the holds, (frames, arms)."""
    found = np.zeros((count, len(arms)), bool)
    for hold, (side, arm) in product(holds, enumerate(arms)):
        found[:, side] |= (hold.weight > 0) & (hold.joint in (arm.lower, arm.end) and not hold.only_turns)
    return found


def _surface_kept(local: Array, anchor: int, hand: int, old: CollisionShapes, new: CollisionShapes) -> Array:
    """Points near one body's shape, (frames, 3) in its axes, as far from the same spot of the other body's."""
    scale = new.leg / old.leg
    new_anchor, new_hand = new.indices([old.names[anchor], old.names[hand]])
    on_box = np.clip(local, -old.half[anchor], old.half[anchor])
    new_on_box = on_box * new.half[new_anchor] / np.maximum(old.half[anchor], 1e-9)
    thicker = new.radii[[new_anchor, new_hand]].sum() - scale * old.radii[[anchor, hand]].sum()
    outward = local - on_box
    return np.asarray(new_on_box + unit(outward) * np.maximum(scale * length(outward) + thicker, 0)[:, None])


def _joint_of(body: CollisionShapes, shape: int, centre: Array, turn: Array) -> tuple[Array, Array]:
    """The position and rotation of the joint whose shape lies there, (frames, 3) and (frames, 4)."""
    rotation = quat.difference(turn, body.rotations[shape])
    return centre - quat.rotate(rotation, body.offsets[shape]), rotation


def _reach_down(body: CollisionShapes, shape: int, turn: Array) -> Array:
    """From a shape's centre to its lowest point, (frames,), when it is turned so, (frames, 4)."""
    return np.asarray(np.abs(quat.unrotate(turn, Z)) @ body.half[shape] + body.radii[shape])


def _with_time_to_change(anchors: Array, reach: int) -> Array:
    """One part's anchors, (frames,). It lets go of the body within this many frames of touching something else.

    Two places that were one in the source may lie well apart in the result.
    """
    result = np.array(anchors)
    for shape in set(anchors.tolist()) - {NOTHING, WORLD}:
        on_other = (anchors != shape) & (anchors != NOTHING)
        result[(anchors == shape) & widened(on_other, reach)] = NOTHING
    return result


class _Keeper:
    """Carries touches over from a source to a result with the same frames, and perhaps another body."""

    def __init__(self, source: Motion, result: Motion, same_place: bool) -> None:
        self.source = source
        self.result = result
        self.same_place = same_place
        self.same_body = source.skeleton is result.skeleton
        self.old = collision_shapes(source)
        self.new = self.old if self.same_body else collision_shapes(result)

    def on_body(self, name: str, anchor: int, was: Solids) -> tuple[Array, Array]:
        """The hand's joint as the joint of the shape that it rests on sees it."""
        hand = self.old.names.index(name)
        new_anchor = self.new.names.index(self.old.names[anchor])
        local = was.local(anchor, was.centres[:, hand])
        if not self.same_body:
            local = _surface_kept(local, anchor, hand, self.old, self.new)
        centre = self.new.offsets[new_anchor] + quat.rotate(self.new.rotations[new_anchor], local)
        turn = quat.relative(was.rotations[:, anchor], was.rotations[:, hand])
        turn = quat.multiply(self.new.rotations[new_anchor], turn)
        return _joint_of(self.new, self.new.names.index(name), centre, turn)

    def moved_world(self, points: Array, was: Solids, now: Solids, spell: slice) -> tuple[Array, Array]:
        """What is touched stands where it did against the feet. Returns the points and the turn about Z, (4,)."""
        feet = ["left_foot", "right_foot"]
        old_feet = self.old.indices(feet)
        new_feet = self.new.indices(feet)
        change = quat.difference(now.rotations[spell, new_feet], was.rotations[spell, old_feet])
        yaw = quat.normalized(quat.mean(change.reshape(-1, 4)) * [1, 0, 0, 1])
        old_origin = was.centres[spell, old_feet].mean(axis=(0, 1)) * HORIZONTAL + self.source.setup.floor * Z
        new_origin = now.centres[spell, new_feet].mean(axis=(0, 1)) * HORIZONTAL + self.result.setup.floor * Z
        return new_origin + self.new.leg / self.old.leg * quat.rotate(yaw, points - old_origin), yaw

    def in_world(self, name: str, was: Solids, now: Solids, spell: slice) -> tuple[Array, Array]:
        """The joint's place for one spell of the frames that the solids hold."""
        old_shape = self.old.names.index(name)
        shape = self.new.names.index(name)
        centre = was.centres[spell, old_shape]
        turn = was.rotations[spell, old_shape]
        if not self.same_place:
            centre, yaw = self.moved_world(centre, was, now, spell)
            turn = quat.multiply(yaw, turn)
        if self.same_body:
            return _joint_of(self.new, shape, centre, turn)
        # It is the underside that rests on something, and no lower than the floor.
        underside = centre[:, 2] - self.new.leg / self.old.leg * _reach_down(self.old, old_shape, turn)
        height = np.maximum(underside, self.result.setup.floor) + _reach_down(self.new, shape, turn)
        centre = centre * HORIZONTAL + np.outer(height, Z)
        if not name.endswith("hand"):  # a longer trunk lies further along the floor
            centre = centre + (now.centres[spell, shape] - centre).mean(axis=0) * HORIZONTAL
        return _joint_of(self.new, shape, centre, turn)

    def holds(self, anchors: Array) -> Iterator[Hold]:
        count = len(anchors)
        touched = np.flatnonzero((anchors != NOTHING).any(axis=1))
        if not len(touched):
            return
        was = self.old.on(self.source.take(touched))
        now = was if self.same_body and self.same_place else self.new.on(self.result.take(touched))
        changing = round(_CHANGING_OVER * measurements.beat(self.source) * self.source.rate)
        for part, found in zip(PARTS, anchors.T, strict=True):
            name = SPOTS[part][0]
            column = _with_time_to_change(found, changing)
            for anchor in np.unique(column[column != NOTHING]).tolist():
                if name not in self.new.names or (anchor != WORLD and self.old.names[anchor] not in self.new.names):
                    continue
                joint = int(self.new.joints[self.new.names.index(name)])
                position = np.zeros((count, 3))
                rotation = quat.identity(count)
                anchor_joint = WORLD
                if anchor == WORLD:
                    for start, stop in runs(column == anchor):
                        spell = slice(*np.searchsorted(touched, [start, stop]))
                        position[start:stop], rotation[start:stop] = self.in_world(name, was, now, spell)
                else:
                    position[touched], rotation[touched] = self.on_body(name, anchor, was)
                    anchor_joint = int(self.new.joints[self.new.names.index(self.old.names[anchor])])
                rotations = rotation if name.endswith("hand") else None
                yield Hold(joint, (column == anchor).astype(float), position, rotations, anchor_joint, anchor != WORLD)


def _without_noise(hold: Hold, result: Motion) -> Hold:
    """The hold keeps the result's own quickest movement, so that a cleaned clip does not get its jitter back."""
    anchor = placement(result, hold.anchor)
    own = quat.unrotate(anchor.rotation, placement(result, hold.joint).position - anchor.position)
    position = np.array(hold.position)
    blur = _NOISE * measurements.beat(result)
    for start, stop in runs(hold.weight > 0):
        position[start:stop] = own[start:stop] + smooth((position - own)[start:stop], blur, result.rate)
    return replace(hold, position=position)


def _within_reason(hold: Hold, result: Motion) -> Hold:
    """Without the spells that a body of another build cannot copy, such as a hand on a lap that its belly covers."""
    arms = result.skeleton.humanoid("Keeping touches").arms
    if not any(hold.joint in arm.joints for arm in arms):
        return hold
    furthest = (_FURTHEST_IN_WORLD if hold.anchor == WORLD else _FURTHEST_ON_BODY) * measurements.limb_length(
        result, arms[0]
    )
    miss = hold.miss_in(result)
    weight = np.array(hold.weight)
    for start, stop in runs(hold.weight > 0):
        weight[start:stop] *= miss[start:stop].mean() < furthest
    return replace(hold, weight=weight)


def _one_way(holds: list[Hold], arms: Sequence[Limb]) -> list[Hold]:
    """Of two arms that rest on each other, one is held to the other. Two holds could agree only far away."""
    in_arms = joints_of(arms)
    taken: Array | int = 0
    found = []
    for hold in holds:
        if hold.anchor in in_arms:
            hold = replace(hold, weight=hold.weight * (taken == 0))
            taken = taken + hold.weight
        found.append(hold)
    return found


def keeping_touches(source: Motion, result: Motion, anchors: Array, same_place: bool) -> list[Hold]:
    """`anchors` are the source's, (frames, parts). With `same_place` the result's world is the source's."""
    keeper = _Keeper(source, result, same_place)
    holds = list(keeper.holds(anchors))
    if not keeper.same_body:
        holds = [_within_reason(hold, result) for hold in holds]
    return [_without_noise(hold, result) for hold in _one_way(holds, result.skeleton.humanoid("Keeping touches").arms)]
