"""How a glTF's character stands without animation. Blender's importer rests it in its bind pose instead."""

import numpy as np
from bpy.types import Object

from ...core.clip.kinematics import orientations, positions
from ...core.clip.motion import Motion
from ...core.maths import quat
from ...core.maths.vectors import Array, length
from ..data import current

_SAME_PLACE = 0.005  # statures
_NEGLIGIBLE = 1e-4  # metres, or radians


def _rest_matrices(rig: Object, standing: Motion) -> dict[int, Array]:
    """In the world, by the file's joints."""
    bones, names = current.bones(rig), standing.skeleton.names
    return {
        joint: np.array(rig.matrix_world @ bones[name].matrix_local)
        for joint, name in enumerate(names)
        if name in bones
    }


def bind_offset(rig: Object, standing: Motion) -> Array:
    """From the rig at rest to the file's character at rest, (3,). A skin may be bound far from where it plays."""
    rests = _rest_matrices(rig, standing)
    ways = np.reshape([positions(standing.at_rest())[0, joint] - own[:3, 3] for joint, own in rests.items()], (-1, 3))
    least = _SAME_PLACE * standing.skeleton.stature
    is_shifted = len(ways) and length(np.ptp(ways, axis=0)) < least < length(ways[0])
    return np.asarray(ways.mean(axis=0)) if is_shifted else np.zeros(3)


def channels(rig: Object, standing: Motion) -> dict[str, dict[str, list[float]]]:
    """The pose bones' values that are not at rest then."""
    skeleton, in_file, found = standing.skeleton, orientations(standing.at_rest())[0], {}
    for joint, matrix in _rest_matrices(rig, standing).items():
        if skeleton.names[skeleton.parents[joint]] not in current.bones(rig):
            continue
        axes, size = quat.decompose(matrix[:3, :3])[:2]
        into_bone = quat.relative(axes, in_file[skeleton.parents[joint]])
        turn = quat.to_vector(quat.difference(standing.rotations[0, joint], skeleton.rest_rotations[joint]))
        shift = standing.translations[0, joint] - skeleton.rest_translations[joint]
        values = {}
        if length(turn) > _NEGLIGIBLE:
            values["rotation_quaternion"] = quat.from_vector(quat.rotate(into_bone, turn)).tolist()
        if length(shift) > _NEGLIGIBLE:
            values["location"] = (quat.rotate(into_bone, shift) / size).tolist()
        if values:
            found[skeleton.names[joint]] = values
    return found
