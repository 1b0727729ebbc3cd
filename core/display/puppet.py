"""The sample character's 1.75 m body, and posing it in code."""

import numpy as np

from ..clip.motion import Motion, unit_scales
from ..clip.skeleton import Limb, Roles, Skeleton
from ..maths import euler, quat
from ..maths.curve_fit import hermite
from ..maths.vectors import Array, X, Z, smoothstep
from ..solve import two_bone

RATE = 30.0  # frames a second
HEIGHT = 1.75  # metres

HIPS_HEIGHT = 0.97
_ANKLE_HEIGHT = 0.075
_HIP_WIDTH = 0.09
_HEEL = np.array([0, 0.055, -_ANKLE_HEIGHT])
_BALL = np.array([0, -0.135, -0.055])
_TRUNK = [
    ("Hips", "", (0, 0, HIPS_HEIGHT)),
    ("Spine", "Hips", (0, 0, 0.10)),
    ("Chest", "Spine", (0, 0, 0.16)),
    ("Neck", "Chest", (0, 0, 0.255)),
    ("Head", "Neck", (0, 0, 0.095)),
]
_LEFT_SIDE = [
    ("Shoulder", "Chest", (0.03, 0, 0.20)),
    ("UpperArm", "Shoulder", (0.155, 0, -0.01)),
    ("Forearm", "UpperArm", (0.29, 0, 0)),
    ("Hand", "Forearm", (0.255, 0, 0)),
    ("Thigh", "Hips", (_HIP_WIDTH, 0, -0.055)),
    ("Shin", "Thigh", (0, 0, -0.425)),
    ("Foot", "Shin", (0, 0, -0.415)),
    ("Toe", "Foot", tuple(_BALL)),
]
_TIPS = {"Head": (0, 0, 0.175), "Hand": (0.17, 0, 0), "Toe": (0, -0.065, 0)}
SIGN = {"L": 1, "R": -1}


def _skeleton() -> Skeleton:
    bones = [(name, parent, np.array(offset), np.array(_TIPS.get(name, (0, 0, 0)))) for name, parent, offset in _TRUNK]
    for side, sign in SIGN.items():
        mirror = np.array([sign, 1.0, 1.0])
        for name, parent, offset in _LEFT_SIDE:
            above = parent if parent in ("Hips", "Chest") else f"{parent}.{side}"
            bones.append((f"{name}.{side}", above, mirror * offset, mirror * _TIPS.get(name, (0, 0, 0))))
    names, parents, offsets, tips = zip(*bones, strict=True)

    def pair(*parts: str) -> tuple[Limb, ...]:
        return tuple(Limb(*(names.index(f"{part}.{side}") for part in parts)) for side in SIGN)

    legs = pair("Thigh", "Shin", "Foot", "Toe")
    arms = pair("UpperArm", "Forearm", "Hand")
    roles = Roles(names.index("Hips"), names.index("Chest"), names.index("Head"), legs, arms)
    indices = tuple(names.index(parent) if parent else -1 for parent in parents)
    return Skeleton(names, indices, quat.identity(len(names)), np.array(offsets), np.array(tips), roles, HEIGHT)


def curve(t: Array, keys: dict[float, float], slopes: dict[float, float] | None = None) -> Array:
    """A smooth curve through keys at times (frames,), flat at its extremes, as auto-clamped handles are."""
    times, values = np.array(list(keys.items())).T
    rise = np.diff(values) / np.diff(times)
    slope = np.zeros(len(times))
    steady = rise[:-1] * rise[1:] > 0
    slope[1:-1][steady] = 2 / (1 / rise[:-1][steady] + 1 / rise[1:][steady])
    for time, value in (slopes or {}).items():
        slope[list(keys).index(time)] = value
    i = np.clip(np.searchsorted(times, t) - 1, 0, len(times) - 2)
    span = times[i + 1] - times[i]
    u = np.clip((t - times[i]) / span, 0, 1)
    return hermite(values[i], values[i + 1], slope[i], slope[i + 1], span, u)


class Puppet:
    """Poses the sample body over time. Values are numbers or (frames,). Angles are in degrees; `ahead` is -Y."""

    def __init__(self, seconds: float) -> None:
        self.skeleton = _skeleton()
        self.t = np.arange(round(seconds * RATE) + 1) / RATE
        self.rotations = quat.identity(len(self.t), len(self.skeleton))
        self.offsets = np.tile(self.skeleton.rest_translations, (len(self.t), 1, 1))
        self.feet: dict[str, tuple[Array, Array]] = {}  # side: the ankle's position and rotation
        for side in SIGN:
            self.arm(side)
            self.foot(side)

    def vector(self, *parts: Array | float) -> Array:
        """(frames, parts)."""
        return np.stack([np.broadcast_to(part, self.t.shape) for part in parts], axis=1)

    def keys(self, keys: dict[float, float], slopes: dict[float, float] | None = None) -> Array:
        return curve(self.t, keys, slopes)

    def turn(self, bone: str, bow: Array | float = 0, tilt: Array | float = 0, twist: Array | float = 0) -> None:
        """Bow forward, tilt to the left, twist to the left."""
        angles = np.radians(self.vector(bow, tilt, twist))
        self.rotations[:, self.skeleton.index(bone)] = euler.to_quaternion(angles, "YXZ")

    def hips(self, left: Array | float = 0, ahead: Array | float = 0, up: Array | float = 0) -> None:
        self.offsets[:, 0] = self.vector(left, -ahead, HIPS_HEIGHT + up)

    def arm(
        self,
        side: str,
        swing: Array | float = 0,
        spread: Array | float = 8,
        elbow: Array | float = 14,
        roll: Array | float = 0,
    ) -> None:
        """From hanging: swing forward, spread sideways, bend the elbow, roll outward."""
        sign = SIGN[side]
        rolled = quat.about(X, -np.radians(self.vector(roll)[:, 0]))
        lowered = euler.to_quaternion(np.radians(self.vector(-swing, sign * (90 - spread), 0)), "YXZ")
        self.rotations[:, self.skeleton.index(f"UpperArm.{side}")] = quat.multiply(lowered, rolled)
        self.turn(f"Forearm.{side}", twist=-sign * elbow)

    def foot(
        self,
        side: str,
        ahead: Array | float = 0,
        up: Array | float = 0,
        pitch: Array | float = 0,
        left: Array | float = 0,
        heading: Array | float = 0,
    ) -> None:
        """Place the flat foot beside a point, then rock it back on its heel (pitch above zero) or up on its ball."""
        pitch, heading = self.vector(pitch, heading).T
        outward = quat.about(Z, np.radians(heading + 6.0 * SIGN[side]))
        turn = quat.multiply(outward, quat.about(X, -np.radians(pitch)))
        pivot = np.where(pitch[:, None] > 0, _HEEL, _BALL)
        beside = quat.rotate(quat.about(Z, np.radians(heading)), SIGN[side] * _HIP_WIDTH * X)
        flat = self.vector(left, -ahead, _ANKLE_HEIGHT + up) + beside
        ankle: Array = flat + quat.rotate(outward, pivot) - quat.rotate(turn, pivot)
        self.feet[side] = ankle, turn
        near_floor = 1 - smoothstep(self.vector(up)[:, 0] / 0.08)
        self.turn(f"Toe.{side}", bow=np.minimum(pitch, 0) * near_floor)

    def motion(self) -> Motion:
        motion = Motion(self.skeleton, RATE, self.rotations, self.offsets, unit_scales(len(self.t), len(self.skeleton)))
        for leg, side in zip(self.skeleton.humanoid("The sample").legs, SIGN, strict=True):
            motion = two_bone.solve(motion, leg, X, *self.feet[side]).motion
        return motion
