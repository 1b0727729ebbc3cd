"""Where a character and the things around it stand, apart from what keys and steps do to them."""

import numpy as np
from bpy.types import Object

from ...core.maths import quat
from ...core.maths.vectors import Array, length
from ..convert import reading
from ..convert.sampling import Unkeyed
from ..data import current
from ..data.tracks import Track, track_of
from ..history import originals, records
from ..history.rest_pose import RestPose
from ..rig import binding, characters


def _own_transform(obj: Object, keyed: Track | None, values: Unkeyed) -> list[Array]:
    """In its parent's space, with keyed channels at rest. `values` overrule those that show."""
    joint = binding.object_joint(obj, in_world=False)
    channels = []
    for name in joint.properties:
        own = values.get(("", name)) or getattr(obj, name)[:]
        is_keyed = [bool(keyed and keyed.find_curve(name, index)) for index in range(len(own))]
        channels.append(np.where(is_keyed, characters.AT_REST[name], own)[None])
    return [own[0] for own in joint.to_local(*channels)]


def _matrix(translation: Array, rotation: Array, scale: Array) -> Array:
    return np.vstack([np.column_stack([quat.to_matrix(rotation) * scale, translation]), [0, 0, 0, 1]])


def _parent_matrix(obj: Object) -> Array:
    return without_keys(obj.parent) @ np.array(obj.matrix_parent_inverse) if obj.parent else np.eye(4)


def without_keys(obj: Object) -> Array:
    """In the world, (4, 4). It is the same on every frame."""
    return np.asarray(_parent_matrix(obj) @ _matrix(*_own_transform(obj, track_of(obj.animation_data), {})))


def of_parent(rig: Object) -> Array:
    """The space of the rig's own transform, (4, 4). A parent that moves it is left out."""
    return np.eye(4) if binding.has_moving_parent(rig) else _parent_matrix(rig)


def own_transform(rig: Object, track: Track | None) -> list[Array]:
    """The rig's translation, rotation and scale in that space, as they were before this track's steps."""
    record = records.record_of(track)
    original = originals.track_in(record.original, track) if track and record.original else track
    return _own_transform(rig, original, reading.unkeyed_at_first(rig, track))


def of_object(rig: Object, track: Track | None) -> Array:
    """The two together, (4, 4)."""
    return np.asarray(of_parent(rig) @ _matrix(*own_transform(rig, track)))


def has_bone(rig: Object, name: str) -> bool:
    return name in current.bones(rig)


def top_bone(rig: Object) -> str:
    return str(next(bone.name for bone in current.bones(rig) if bone.parent is None))


def of_rig(rig: Object, track: Track | None, bone: str) -> Array:
    """The adult's bone at rest in the world, (4, 4), with its length for a unit.

    Unlike the object's own matrix, it stays where it is when a transform is applied or the origin is moved.
    """
    rest = RestPose.of(rig)
    head, tail = rest.ends[rest.names.index(bone)]
    matrix = np.array(current.bones(rig)[bone].matrix_local)
    matrix[:3, :3] *= length(tail - head)
    matrix[:3, 3] = head
    return np.asarray(of_object(rig, track) @ matrix)
