"""Standing points up: their unit, their up axis, a mirror image, and a camera's tilt."""

import numpy as np

from ...anatomy.units import ASSUMED_HEIGHT, UNITS
from ...errors import MotionError
from ...maths import quat
from ...maths.vectors import Array, X, Z, angle_between, cross, dot, length, unit
from ...notes import Note
from ..axes import AXES, standing_turn
from .cloud import Points

_STEEPEST_SENSOR = np.radians(40)
# Of forwardness. The 239 Kinder-Gator takes lie between 0.0 and 1.6, and their mirror images as far below zero.
_MIRRORED_BELOW = -0.1
_GROUND_THAT_COUNTS = 0.4  # leg lengths that the feet must cover to say as much of the floor as the body does
_TILT_WORTH_A_NOTE = 3  # degrees
_UPRIGHT_PERCENTILE = 70
_BELIEVABLE_SIZE = (0.4, 3.5)  # metres across all points
_LOWEST_POINT = (-0.04, 0.08)  # shares of that size above a floor at zero
_NEAR = 0.08  # shares of that size, as is the next
_THINNEST = 0.03  # from the floor to the middle of a lying body
# No sign is enough alone: people lie down, and stand beside the origin.
_SIGNS_OF_UP = {
    "stands": 1.0,
    "starts standing": 0.15,
    "floor at zero": 0.9,
    "level floor": 0.3,
    "Y or Z": 0.5,
    "the format's": 0.35,
}
_CLEAR_LEAD = 0.3


def size_of(points: Array) -> float:
    """The usual diagonal of the box around (frames, points, 3), which have no gaps."""
    size = float(np.median(length(np.ptp(points, axis=1))))
    if size <= 0:
        raise MotionError("The points all lie in one place. Export the take again.")
    return size


def metres_in_a_unit(points: Array, stated: float | None) -> tuple[float, list[Note]]:
    """The stated unit, unless no person is of that size."""
    size = size_of(points)
    for metres in filter(None, (stated, *(UNITS[name] for name in ("m", "cm", "mm", "inch")))):
        if _BELIEVABLE_SIZE[0] <= size * metres <= _BELIEVABLE_SIZE[1]:
            text = f"The file's unit would make the body {size * (stated or 1):.3g} m across, so it was overruled."
            return metres, [Note.assumed(text)] if stated and metres != stated else []
    return ASSUMED_HEIGHT / size, [Note.assumed("The unit of length is unknown. Give the actor's height.")]


def _lowest(points: Array, up: Array) -> Array:
    """On each frame, as a share of the body's size."""
    return np.asarray((points @ up).min(axis=1) / size_of(points))


def has_floor_at_zero(points: Array, up: Array) -> bool:
    return bool(_LOWEST_POINT[0] < np.percentile(_lowest(points, up), 10) < _LOWEST_POINT[1])


def _likelihood(points: Array, along: Array, name: str, usual: str | None) -> float:
    """That this axis is up. `along` is the way that the body stands, (frames, 3)."""
    axis = AXES[name]
    low, middle, high = np.percentile(_lowest(points, axis), [10, 40, 70])
    is_above_zero = np.median((points @ axis).mean(axis=1)) > _THINNEST * size_of(points)
    is_level = np.exp(-(((high - low) / _NEAR) ** 2))
    signs = {
        "stands": max(np.percentile(along @ axis, 90), 0) ** 2,
        "starts standing": max(along[0] @ axis, 0),
        "floor at zero": is_above_zero * np.exp(-((middle / _NEAR) ** 2)) * (1 + is_level) / 2,
        "level floor": is_level,
        "Y or Z": name in ("Y", "Z"),
        "the format's": name == usual,
    }
    return float(sum(_SIGNS_OF_UP[sign] * value for sign, value in signs.items()))


def up_axis(points: Array, body: Array | None, given: str | None, usual: str | None) -> tuple[Array, list[Note]]:
    """`body` is the line from the feet upwards, (frames, 3). Without one, it is the longest side of the points' box."""
    if given:
        return AXES[given], []
    if body is None:
        extents = np.median(np.ptp(points, axis=1), axis=0)
        along = extents / extents.max() * np.where(np.median(points.max(axis=1), axis=0) < extents / 4, -1, 1)
    else:
        along = unit(body)
    scores = {name: _likelihood(points, np.atleast_2d(along), name, usual) for name in AXES}
    best, second = sorted(scores, key=lambda name: -scores[name])[:2]
    note = Note.assumed(f"{best} is taken to be up, though {second} could be. If the body is on its side, set Up.")
    return AXES[best], [note] if scores[best] - scores[second] < _CLEAR_LEAD else []


def stood_along(points: Array, up: Array) -> Array:
    return quat.rotate(standing_turn(up), points)


def upright_frames(at: Points, chest: str) -> Array:
    """The frames in which the body is most stretched out, as a mask, (frames,)."""
    height = length(at[chest] - at["AnkleLeft"]) + length(at[chest] - at["AnkleRight"])
    height = height - length(at["AnkleLeft"] - at["AnkleRight"])
    return np.asarray(height >= np.percentile(height, _UPRIGHT_PERCENTILE))


def is_mirrored(at: Points, chest: str) -> bool:
    """Whether knees, feet and hands point to the body's back, which is told from its left and its up."""
    hips = unit(at["HipLeft"] - at["HipRight"])
    trunk = unit(at[chest] - (at["HipLeft"] + at["HipRight"]) / 2)
    forwardness = 0.0
    for side in ("Left", "Right"):
        thigh = unit(at[f"Knee{side}"] - at[f"Hip{side}"])
        shin = unit(at[f"Ankle{side}"] - at[f"Knee{side}"])
        foot = unit(at[f"Foot{side}"] - at[f"Ankle{side}"])
        forwardness += float(dot(cross(thigh + foot, shin), hips).mean()) / 2
        if f"Wrist{side}" in at:
            front = cross(unit(at["ShoulderLeft"] - at["ShoulderRight"]), trunk)
            forwardness += float(dot(unit(at[f"Wrist{side}"] - at[f"Shoulder{side}"]), front).mean()) / 2
    return forwardness < _MIRRORED_BELOW


def unmirroring(at: Points, chest: str) -> tuple[Array, list[Note]]:
    """Signs for the axes, (3,). With one flipped, as game engines write them, knees would bend backwards."""
    if not is_mirrored(at, chest):
        return np.ones(3), []
    trunk = unit(at[chest] - (at["HipLeft"] + at["HipRight"]) / 2).mean(axis=0)
    is_upside_down = angle_between(trunk, -Z) < _STEEPEST_SENSOR
    note = Note.assumed(
        "The body is a mirror image, so the file's "
        + ("height" if is_upside_down else "depth")
        + " was flipped. If instead left and right are swapped in the names, mend that."
    )
    return np.array([1, 1, -1] if is_upside_down else [1, -1, 1]), [note]


def levelling(at: Points, chest: str, leg: float) -> tuple[Array, list[Note]]:
    """The turn, (4,), that takes a camera's tilt out and faces the body to the front."""
    ankles = np.stack([at["AnkleLeft"], at["AnkleRight"]], axis=1)
    tall = upright_frames(at, chest)
    up = unit(unit(at[chest] - ankles.mean(axis=1))[tall].mean(axis=0))
    if angle_between(up, Z) > _STEEPEST_SENSOR:
        up = Z  # lying or crawling: the body says nothing about the sensor
    # Where the feet cover ground they show the floor better than a leaning body does.
    ground = ankles[np.arange(len(ankles)), np.argmin(ankles @ up, axis=1)][tall]
    ground = ground - ground.mean(axis=0)
    spread = ground.T @ ground / len(ground)
    up = unit(np.linalg.solve(spread + (_GROUND_THAT_COUNTS * leg) ** 2 * np.eye(3), up))
    turn = quat.between(up, Z)
    if quat.rotate(turn, (at["HipLeft"] - at["HipRight"]).mean(axis=0)) @ X < 0:
        turn = quat.multiply(quat.about(Z, np.pi), turn)
    tilt = float(np.degrees(angle_between(up, Z)))
    return turn, [Note.assumed(f"The sensor's tilt of {tilt:.0f}° was taken out.")] if tilt > _TILT_WORTH_A_NOTE else []
