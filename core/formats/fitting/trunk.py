"""A pelvis, spine and head between the limbs' joints. Markers show how they turn, but not where their joints are."""

import numpy as np

from ...anatomy.measurements import ANKLE_HEIGHT, HEAD_JOINT_HEIGHT, SHOULDER_HEIGHT
from ...maths import quat
from ...maths.vectors import Array, X, Y, Z, length, unit
from . import clusters
from .cloud import Points
from .marks import SIDES, Marks, leg_length
from .upright import upright_frames

# Shares of the trunk's length, from between the hip joints to between the shoulders.
_HIPS_AT = 0.11
_SPINE_AT = 0.3
_CHEST_AT = 0.6
_COLLARBONES_APART = 0.12

_FOLLOWS_THE_THIGHS = 0.3  # how far a pelvis without markers leans with them, against the trunk
_NECK_AT = 0.45  # share of the way from between the shoulders to the head's joint
_FACE_AHEAD = 0.1  # leg lengths, as is the next
_SMALLEST_HEAD = 0.06  # between its markers. A smaller cluster shows nothing but noise

Turns = dict[str, Array]  # in the world, (frames, 4)


def _turns(cluster: Array, nominal: Array, upright: Array) -> Array:
    part = clusters.placed(cluster)
    return clusters.turned_like(part, nominal, upright) if part else nominal


def _pelvis(marks: Marks, at: Points, trunk: Array | None) -> Array:
    """Its turns. `trunk` is the line from the seat to the collar, if that is known."""
    seat = (at["HipLeft"] + at["HipRight"]) / 2
    thighs = unit(seat - (at["KneeLeft"] + at["KneeRight"]) / 2)
    up = thighs if trunk is None else unit(trunk) + _FOLLOWS_THE_THIGHS * thighs
    across = at["HipLeft"] - at["HipRight"]
    cluster = marks.cluster("asis psis sacrum pelvis_cluster" + ("" if marks.on_skin else " hip"))
    if not (part := clusters.placed(cluster)):
        return quat.aligning(X, Z, across, up)
    if trunk is None:  # the line from the feet is upright in a walk, and the thighs lean forward
        trunk = seat - (at["AnkleLeft"] + at["AnkleRight"]) / 2
    upright = upright_frames(at | {"Seat": seat}, "Seat")
    return clusters.turned_like(part, quat.aligning(X, Z, across, trunk), upright)


def _collar(marks: Marks, at: Points) -> Array | None:
    if "ShoulderLeft" not in at:
        return None
    collar = np.asarray((at["ShoulderLeft"] + at["ShoulderRight"]) / 2)
    thorax = clusters.placed(marks.cluster("thorax")) if marks.on_skin else None
    return clusters.carried(thorax, collar) if thorax else collar  # which leaves a shrug to the collarbones


def _head(marks: Marks, at: Points, chest: Array, trunk: float, upright: Array) -> tuple[Points, Array | None]:
    """The neck's and the head's joints, and the head's turns if its markers show them."""
    leg = leg_length(at)
    cluster = marks.cluster("head face head_back")
    if marks.has("head"):
        centre = marks.middle("head")
    elif marks.has("face") and not marks.has("head_back"):
        centre = marks.middle("face") + _FACE_AHEAD * leg * quat.rotate(chest, Y)
    else:
        centre = cluster.mean(axis=1)
    stature = (leg + trunk) / (SHOULDER_HEIGHT - ANKLE_HEIGHT)
    neck = (HEAD_JOINT_HEIGHT - SHOULDER_HEIGHT) * stature
    base = at["Collar"] + _NECK_AT * neck * quat.rotate(chest, Z)
    joints = {"Neck": base, "Head": base + (1 - _NECK_AT) * neck * unit(centre - base)}
    breadth = np.median(length(cluster - cluster.mean(axis=1, keepdims=True)))
    part = clusters.placed(cluster) if breadth > _SMALLEST_HEAD * leg else None
    carriage = quat.aligning(Z, X, centre - at["Collar"], quat.rotate(chest, X))
    return joints, clusters.turned_like(part, carriage, upright) if part else None


def with_trunk(marks: Marks, limbs: Points) -> tuple[Points, Turns]:
    """The limbs' joints with those of the trunk and head that are marked, and how those turn."""
    at = dict(limbs)
    seat = (at["HipLeft"] + at["HipRight"]) / 2
    collar = _collar(marks, at)
    rotations = {"Hips": _pelvis(marks, at, None if collar is None else collar - seat)}
    pelvis_up = quat.rotate(rotations["Hips"], Z)
    trunk = 0.6 * leg_length(at) if collar is None else float(np.percentile(length(collar - seat), 90))
    at["Hips"] = seat + _HIPS_AT * trunk * pelvis_up
    if collar is None:
        return at, rotations

    at["Collar"] = collar
    at["Spine"] = seat + _SPINE_AT * trunk * pelvis_up
    upright = upright_frames(at, "Collar")
    nominal = quat.aligning(Z, X, collar - at["Spine"], at["ShoulderLeft"] - at["ShoulderRight"])
    chest = rotations["Chest"] = _turns(marks.cluster("thorax"), nominal, upright)
    at["Chest"] = collar - (1 - _CHEST_AT) * trunk * quat.rotate(chest, Z)
    across = quat.rotate(chest, X)
    rotations["Spine"] = quat.aligning(Z, X, at["Chest"] - at["Spine"], across + quat.rotate(rotations["Hips"], X))
    for ending, sign in zip(SIDES.values(), (1, -1), strict=True):
        at[f"Collarbone{ending}"] = collar + sign * _COLLARBONES_APART / 2 * trunk * across
    if marks.has("head face head_back"):
        joints, head = _head(marks, at, chest, trunk, upright)
        at |= joints
        rotations |= {} if head is None else {"Head": head}
    return at, rotations
