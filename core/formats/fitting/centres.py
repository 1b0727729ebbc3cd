"""The centres of the limbs' joints, from the landmarks around them. Lengths are in metres unless said otherwise."""

import numpy as np

from ...maths import quat
from ...maths.vectors import Array, X, Z, cross, dot, length, reject, unit
from . import clusters
from .cloud import Points
from .marks import SIDES, Marks, leg_length

_MARKER_RADIUS = 0.008
_PELVIS_DEPTH = 0.75  # of its width, where no marker is on its back
_INSIDE_THE_TROCHANTER = 0.25  # of the distance between the two (Weinhandl and O'Connor 2010)
_UNDER_THE_ACROMION = 0.17  # of the distance between the two (Rab et al. 2002)

# In leg lengths. From a marker on the outside of a joint to its centre:
_HALF_WIDTH = {"knee": 0.07, "ankle": 0.05, "elbow": 0.05}
_ANKLE_FROM_HEEL = (0.07, 0.05)  # ahead, and up
_FOOT = (0.155, 0.06)  # from the ankle ahead to the ball, and down
_HAND = 0.1

_BEND_COUNTS = 3.0  # a bend's sine, against the way that a straight limb is likely to face
_OUTWARD = {"left": 1, "right": -1}


def _harrington(width: float, depth: float) -> Array:
    """From between the ASIS to the hip joint: outward, ahead and up (Harrington et al. 2007)."""
    return np.array([0.33 * width + 0.0073, -0.24 * depth - 0.0099, -0.30 * width - 0.0109])


def _davis(width: float, leg: float) -> Array:
    """The same by Davis et al. 1991, whose leg runs from the ASIS to the ankle."""
    theta, beta = np.radians([28.4, 18.0])
    size = 0.115 * leg - 0.0153
    behind = 0.1288 * leg - 0.04856
    return np.array(
        [
            width / 2 - size * np.sin(theta),
            size * np.cos(theta) * np.sin(beta) - behind * np.cos(beta),
            -size * np.cos(theta) * np.cos(beta) - behind * np.sin(beta),
        ]
    )


def _hips_in_the_pelvis(marks: Marks, rough: Points) -> list[Array]:
    """The mean of two regressions: one goes by the pelvis, which clothes and fat widen, and the other by the leg."""
    left, right = (marks.middle("asis", side) for side in SIDES)
    front, across = (left + right) / 2, unit(left - right)
    width = float(np.median(length(left - right)))
    back = "psis" if marks.has_pair("psis") else "sacrum"
    if marks.has(back):
        ahead = reject(front - marks.middle(back), across)
        depth = float(np.median(length(ahead))) - 2 * _MARKER_RADIUS
    else:
        ahead = cross(across, rough["Top"] - (rough["KneeLeft"] + rough["KneeRight"]) / 2)
        depth = _PELVIS_DEPTH * width
    leg = float(np.percentile(length(left - rough["AnkleLeft"]), 95))
    outward, forward, up = (_harrington(width, depth) + _davis(width, leg)) / 2
    seat = front + (forward - _MARKER_RADIUS) * unit(ahead) + up * cross(unit(ahead), across)
    return [seat + sign * outward * across for sign in _OUTWARD.values()]


def _hips(marks: Marks, rough: Points) -> list[Array]:
    left, right = rough["HipLeft"], rough["HipRight"]
    if marks.has_pair("hip_centre") or not marks.on_skin:
        return [left, right]
    if marks.has_pair("asis"):
        return _hips_in_the_pelvis(marks, rough)
    inward = _INSIDE_THE_TROCHANTER * (right - left)
    return [left + inward, right - inward]


def _centre(marks: Marks, joint: str, side: str, guess: Array, outward: Array, leg: float) -> Array:
    """Between its two markers, or beside its only one. `outward` is along its hinge, (frames, 3)."""
    outer, inner = f"{joint} {joint}_outer", f"{joint}_inner"
    if marks.has(f"{joint}_centre", side) or not marks.on_skin:
        return guess
    half_width = _HALF_WIDTH[joint] * leg * unit(outward)
    if marks.has(outer, side) and marks.has(inner, side):
        return np.asarray((marks.middle(outer, side) + marks.middle(inner, side)) / 2)
    if marks.has(inner, side):
        return np.asarray(marks.middle(inner, side) + half_width)
    return np.asarray(marks.middle(outer, side) - half_width) if marks.has(outer, side) else guess


def _hinge(top: Array, middle: Array, end: Array, likely: Array) -> Array:
    """The axis about which a limb bends, (frames, 3), or the likely one where it is straight."""
    upper = unit(middle - top)
    bend = cross(upper, unit(end - middle))
    return unit(_BEND_COUNTS * length(bend)[:, None] * bend + unit(reject(likely, upper)))


def _knee_from_clusters(marks: Marks, side: str, hip: Array, ankle: Array, left: Array) -> Array:
    """For a gait trial, whose markers on the knee were taken off after the standing one."""
    reach = length(ankle - hip)
    bent_by = np.sqrt(np.maximum(np.percentile(reach, 99) ** 2 - reach**2, 0)) / 2
    guess = np.asarray((hip + ankle) / 2 + bent_by[:, None] * unit(cross(ankle - hip, left)))
    thigh = clusters.placed(np.concatenate([marks.cluster("thigh", side), hip[:, None]], axis=1))
    shank = clusters.placed(np.concatenate([marks.cluster("shank", side), ankle[:, None]], axis=1))
    return clusters.joint_between(thigh, shank, guess) if thigh and shank else guess


def _leg(marks: Marks, side: str, rough: Points, hips: list[Array]) -> Points:
    ending, sign, leg = SIDES[side], _OUTWARD[side], leg_length(rough)
    hip, knee, ankle, ball = hips[sign < 0], *(rough[joint + ending] for joint in ("Knee", "Ankle", "Foot"))
    pelvis = unit(hips[0] - hips[1])
    has_toes = marks.has("toe toe_inner toe_outer", side)
    foot = unit(ball - (marks.middle("heel", side) if marks.has("heel", side) else ankle)) * has_toes
    if not marks.has("ankle_centre ankle ankle_outer ankle_inner", side):
        ankle = ankle + leg * (_ANKLE_FROM_HEEL[0] * foot + _ANKLE_FROM_HEEL[1] * unit(reject(knee - ankle, foot)))
    if not marks.has_knee(side):
        knee = _knee_from_clusters(marks, side, hip, ankle, pelvis)
    guessed_knee, guessed_ankle = knee, ankle
    for _ in range(2):  # the hinge is told from the centres, and they from it
        foot_left = cross(foot, unit(ankle - knee))
        left = _hinge(hip, knee, ankle, pelvis + foot_left)
        knee = _centre(marks, "knee", side, guessed_knee, sign * left, leg)
        ankle = _centre(marks, "ankle", side, guessed_ankle, sign * (left + foot_left), leg)
    if marks.has("toe_inner", side) and marks.has("toe_outer", side):
        ball = (marks.middle("toe_inner", side) + marks.middle("toe_outer", side)) / 2
    elif marks.has("toe", side):
        ball = marks.middle("toe", side)
    elif not has_toes:
        shin = quat.aligning(Z, X, knee - ankle, left)
        ball = ankle + quat.rotate(shin, -leg * np.array([0, *_FOOT]))
        # It turns with the shin, but not into the floor that the lower foot stands on.
        sole = np.minimum(rough["AnkleLeft"][:, 2], rough["AnkleRight"][:, 2]) - _FOOT[1] * leg
        ball[:, 2] = np.maximum(ball[:, 2], sole)
    return {f"Hip{ending}": hip, f"Knee{ending}": knee, f"Ankle{ending}": ankle, f"Foot{ending}": ball}


def _shoulders(marks: Marks, rough: Points, seat: Array) -> Points:
    width = float(np.median(length(rough["ShoulderLeft"] - rough["ShoulderRight"])))
    down = _UNDER_THE_ACROMION * width * unit(seat - rough["Top"])
    found = {}
    for side, ending in SIDES.items():
        is_on_top = marks.has("acromion shoulder" if marks.on_skin else "acromion", side)
        is_given = marks.has("shoulder_centre", side)
        found[f"Shoulder{ending}"] = rough[f"Shoulder{ending}"] + (down if is_on_top and not is_given else 0)
    return found


def _arm(marks: Marks, side: str, rough: Points, at: Points) -> Points:
    ending, sign, leg = SIDES[side], _OUTWARD[side], leg_length(at)
    shoulder, guess, wrist = at[f"Shoulder{ending}"], rough[f"Elbow{ending}"], rough[f"Wrist{ending}"]
    # The outside of the elbow faces outward on a hanging arm, and up on a spread one.
    up = unit(rough["Top"] - (at["HipLeft"] + at["HipRight"]) / 2)
    likely = sign * unit(at["ShoulderLeft"] - at["ShoulderRight"]) + up / 2
    elbow = guess
    for _ in range(2):
        elbow = _centre(marks, "elbow", side, guess, -sign * _hinge(shoulder, elbow, wrist, -sign * likely), leg)
    hand = marks.middle("hand", side) if marks.has("hand", side) else wrist + _HAND * leg * unit(wrist - elbow)
    if np.median(dot(hand - wrist, wrist - elbow)) <= 0:  # such a marker is on the wrist itself
        hand = wrist + _HAND * leg * unit(wrist - elbow)
    return {f"Elbow{ending}": elbow, f"Wrist{ending}": wrist, f"Hand{ending}": hand}


def limbs(marks: Marks) -> Points:
    """The joints of the legs, and of the shoulders and arms if they are marked."""
    rough = marks.roughly()
    hips = _hips(marks, rough)
    at = _leg(marks, "left", rough, hips) | _leg(marks, "right", rough, hips)
    if marks.has_shoulders:
        at |= _shoulders(marks, rough, (hips[0] + hips[1]) / 2)
    for side in SIDES if marks.has_arms else ():
        at |= _arm(marks, side, rough, at)
    return at


def crossbars(marks: Marks) -> Points:
    """Lines across the wrists and the feet, which show how they roll, by the joint that they turn."""
    found = {}
    for side, ending in SIDES.items():
        for joint, landmark in (("Elbow", "wrist"), ("Ankle", "toe")):
            if marks.has(f"{landmark}_inner", side) and marks.has(f"{landmark}_outer", side):
                found[joint + ending] = marks.middle(f"{landmark}_outer", side) - marks.middle(
                    f"{landmark}_inner", side
                )
    return found
