"""How near held things come to the head, the trunk and the legs, and how deep they go into them.

Points are (frames, 3, probes): numpy's loops are fastest along the last axis.
"""

from collections.abc import Sequence

import numpy as np

from ..anatomy.body_shapes import LEG_SEGMENTS, TRUNK
from ..anatomy.hand.props import PlacedProp, held_props
from ..anatomy.solids import CollisionShapes, collision_shapes, sampled_frames
from ..clip.collision_shape import OUTWARD
from ..clip.kinematics import placement
from ..clip.motion import Motion
from ..clip.skeleton import SIDES
from ..maths import quat
from ..maths.vectors import Array, length, unit

IN_A_PROPS_WAY = ("head", *TRUNK, *(f"{side}_{segment}" for side in SIDES for segment in LEG_SEGMENTS))


def probes_of(props: Sequence[PlacedProp], clip: Motion) -> Array:
    """Those of all the props in a row, in the world. Single precision halves the time of all that follows."""
    joints = {joint: placement(clip, joint) for joint in {prop.joint for prop in props}}
    bases = {joint: placed.squashed for joint, placed in joints.items()}
    points = [bases[prop.joint] @ prop.points.T + joints[prop.joint].position[..., None] for prop in props]
    return np.concatenate(points, axis=2, dtype=np.float32)


def into_shape(clip: Motion, body: CollisionShapes, shape: int) -> tuple[Array, Array]:
    """The matrices, (frames, 3, 3), and then the shifts, (frames, 3, 1), from the world into a shape's own axes."""
    joint, from_joint = placement(clip, int(body.joints[shape])), quat.to_matrix(body.rotations[shape]).T
    into_joint = joint.basis.swapaxes(1, 2) if joint.scaled is None else np.linalg.inv(joint.squashed)
    turn = from_joint @ into_joint
    return turn, -turn @ joint.position[..., None] - from_joint @ body.offsets[shape][:, None]


def in_shape(clip: Motion, body: CollisionShapes, shape: int, points: Array) -> Array:
    turn, shift = into_shape(clip, body, shape)
    return np.asarray(turn.astype(points.dtype) @ points + shift.astype(points.dtype))


def gaps_to(body: CollisionShapes, shape: int, local: Array, within: float = 0.0) -> Array:
    """How far points in a shape's axes are outside it, (frames, probes). It is exact within so many metres."""
    x, y, z = local.swapaxes(0, 1)
    if body.head_outline is not None and body.names[shape] == "head":
        planes, outline = OUTWARD.astype(local.dtype), body.head_outline.astype(local.dtype)
        gaps = np.sqrt(x * x + y * y + z * z) - outline.max()
        near = gaps <= within
        gaps[near] = (planes @ np.array([x[near], y[near], z[near]]) - outline[:, None]).max(axis=0)
        return np.asarray(gaps)
    x, y, z = (np.abs(own) - half for own, half in zip((x, y, z), body.half[shape].tolist(), strict=True))
    outside = np.sqrt(np.maximum(x, 0) ** 2 + np.maximum(y, 0) ** 2 + np.maximum(z, 0) ** 2)
    return np.asarray(outside + np.minimum(np.maximum(np.maximum(x, y), z), 0) - float(body.radii[shape]))


def ways_out(body: CollisionShapes, shape: int, local: Array) -> Array:
    """The direction from a shape to each of some points in its axes. Both are (points, 3)."""
    if body.head_outline is not None and body.names[shape] == "head":
        return unit(local)
    return unit(local - np.clip(local, -body.half[shape], body.half[shape]) + 1e-6 * local)


def depths_by_part(motion: Motion) -> dict[str, Array]:
    """Metres by which a held thing is deepest in each part of the body, (frames,). Nothing, for empty hands."""
    if not (props := held_props(motion)):
        return {}
    frames, whole = sampled_frames(motion), collision_shapes(motion)
    clip, body = motion.take(frames), whole.only(IN_A_PROPS_WAY)
    # A handle is in the hand, which may well lie against the body.
    in_hand = [2 * whole.only([f"{SIDES[prop.side]}_hand"]).radii[0] for prop in props]
    sticks_out = np.concatenate(
        [length(own.points - own.grip) > size for own, size in zip(props, in_hand, strict=True)]
    )
    points = probes_of(props, clip)[..., sticks_out]
    gaps = {name: gaps_to(body, own, in_shape(clip, body, own, points)) for own, name in enumerate(body.names)}
    return {name: np.interp(np.arange(len(motion)), frames, -own.min(axis=1, initial=0)) for name, own in gaps.items()}


def prop_depths(motion: Motion) -> Array | None:
    """In whichever part it is deepest."""
    depths = depths_by_part(motion)
    return np.max(list(depths.values()), axis=0) if depths else None
