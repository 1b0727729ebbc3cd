"""How a glTF's character stands without animation. Blender's importer rests it in its bind pose instead."""

import numpy as np
from bpy.types import Object

from ...core.clip.kinematics import orientations, positions
from ...core.clip.motion import Motion
from ...core.maths import quat
from ...core.maths.rigid import Rigid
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


def bind_move(rig: Object, standing: Motion) -> Rigid:
    """From the rig at rest to the file's character at rest.

    A skin may be bound far from where it plays, and Blender may rest the whole body as its top joint is posed.
    """
    rests = _rest_matrices(rig, standing)
    ours = np.reshape([own[:3, 3] for own in rests.values()], (-1, 3))
    theirs, least = positions(standing.at_rest())[0, list(rests)], _SAME_PLACE * standing.skeleton.stature
    if len(ours) and length(theirs - ours).max() > least:
        for turn in (np.eye(3), quat.best_fit_matrix(ours - ours.mean(axis=0), theirs - theirs.mean(axis=0))):
            if length(np.ptp(ways := theirs - ours @ turn.T, axis=0)) < least:
                return Rigid(ways.mean(axis=0), quat.from_matrix(turn))
    return Rigid(np.zeros(3), quat.IDENTITY)


def channels(rig: Object, standing: Motion) -> dict[str, dict[str, list[float]]]:
    """The pose bones' values that are not at rest then."""
    skeleton, in_file, found = standing.skeleton, orientations(standing.at_rest())[0], {}
    bind_turn = bind_move(rig, standing).rotation
    for joint, matrix in _rest_matrices(rig, standing).items():
        if skeleton.names[skeleton.parents[joint]] not in current.bones(rig):
            continue
        axes, size = quat.decompose(matrix[:3, :3])[:2]
        into_bone = quat.relative(quat.multiply(bind_turn, axes), in_file[skeleton.parents[joint]])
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
