"""A 1.75 m character and four clips, authored in code so that nothing needs downloading."""

from collections.abc import Callable

import numpy as np

from ..anatomy.measurements import GRAVITY
from ..clip.motion import Motion, unit_scales
from ..clip.skeleton import Limb, Roles, Skeleton
from ..maths import euler, quat
from ..maths.curve_fit import hermite
from ..maths.vectors import Array, X, Z, smoothstep
from ..solve import two_bone

RATE = 30.0  # frames a second
HEIGHT = 1.75  # metres

_HIPS_HEIGHT = 0.97
_ANKLE_HEIGHT = 0.075
_HIP_WIDTH = 0.09
_HEEL = np.array([0, 0.055, -_ANKLE_HEIGHT])
_BALL = np.array([0, -0.135, -0.055])
_TRUNK = [
    ("Hips", "", (0, 0, _HIPS_HEIGHT)),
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
_SIGN = {"L": 1, "R": -1}


def _skeleton() -> Skeleton:
    bones = [(name, parent, np.array(offset), np.array(_TIPS.get(name, (0, 0, 0)))) for name, parent, offset in _TRUNK]
    for side, sign in _SIGN.items():
        mirror = np.array([sign, 1.0, 1.0])
        for name, parent, offset in _LEFT_SIDE:
            above = parent if parent in ("Hips", "Chest") else f"{parent}.{side}"
            bones.append((f"{name}.{side}", above, mirror * offset, mirror * _TIPS.get(name, (0, 0, 0))))
    names, parents, offsets, tips = zip(*bones, strict=True)

    def pair(*parts: str) -> tuple[Limb, ...]:
        return tuple(Limb(*(names.index(f"{part}.{side}") for part in parts)) for side in _SIGN)

    legs = pair("Thigh", "Shin", "Foot", "Toe")
    arms = pair("UpperArm", "Forearm", "Hand")
    roles = Roles(names.index("Hips"), names.index("Chest"), names.index("Head"), legs, arms)
    indices = tuple(names.index(parent) if parent else -1 for parent in parents)
    return Skeleton(names, indices, quat.identity(len(names)), np.array(offsets), np.array(tips), roles, HEIGHT)


def _curve(t: Array, keys: dict[float, float], slopes: dict[float, float] | None = None) -> Array:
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


class _Puppet:
    """Poses the sample body over time. Values are numbers or (frames,). Angles are in degrees; `ahead` is -Y."""

    def __init__(self, seconds: float) -> None:
        self.skeleton = _skeleton()
        self.t = np.arange(round(seconds * RATE) + 1) / RATE
        self.rotations = quat.identity(len(self.t), len(self.skeleton))
        self.offsets = np.tile(self.skeleton.rest_translations, (len(self.t), 1, 1))
        self.feet: dict[str, tuple[Array, Array]] = {}  # side: the ankle's position and rotation
        for side in _SIGN:
            self.arm(side)
            self.foot(side)

    def vector(self, *parts: Array | float) -> Array:
        """(frames, parts)."""
        return np.stack([np.broadcast_to(part, self.t.shape) for part in parts], axis=1)

    def keys(self, keys: dict[float, float], slopes: dict[float, float] | None = None) -> Array:
        return _curve(self.t, keys, slopes)

    def turn(self, bone: str, bow: Array | float = 0, tilt: Array | float = 0, twist: Array | float = 0) -> None:
        """Bow forward, tilt to the left, twist to the left."""
        angles = np.radians(self.vector(bow, tilt, twist))
        self.rotations[:, self.skeleton.index(bone)] = euler.to_quaternion(angles, "YXZ")

    def hips(self, left: Array | float = 0, ahead: Array | float = 0, up: Array | float = 0) -> None:
        self.offsets[:, 0] = self.vector(left, -ahead, _HIPS_HEIGHT + up)

    def arm(
        self,
        side: str,
        swing: Array | float = 0,
        spread: Array | float = 8,
        elbow: Array | float = 14,
        roll: Array | float = 0,
    ) -> None:
        """From hanging: swing forward, spread sideways, bend the elbow, roll outward."""
        sign = _SIGN[side]
        rolled = quat.about(X, -np.radians(self.vector(roll)[:, 0]))
        lowered = euler.to_quaternion(np.radians(self.vector(-swing, sign * (90 - spread), 0)), "YXZ")
        self.rotations[:, self.skeleton.index(f"UpperArm.{side}")] = quat.multiply(lowered, rolled)
        self.turn(f"Forearm.{side}", twist=-sign * elbow)

    def foot(self, side: str, ahead: Array | float = 0, up: Array | float = 0, pitch: Array | float = 0) -> None:
        """Place the flat foot, then rock it back on its heel (pitch above zero) or up on its ball."""
        pitch = self.vector(pitch)[:, 0]
        outward = quat.about(Z, np.radians(6.0 * _SIGN[side]))
        turn = quat.multiply(outward, quat.about(X, -np.radians(pitch)))
        pivot = np.where(pitch[:, None] > 0, _HEEL, _BALL)
        flat = self.vector(_SIGN[side] * _HIP_WIDTH, -ahead, _ANKLE_HEIGHT + up)
        ankle: Array = flat + quat.rotate(outward, pivot) - quat.rotate(turn, pivot)
        self.feet[side] = ankle, turn
        near_floor = 1 - smoothstep(self.vector(up)[:, 0] / 0.08)
        self.turn(f"Toe.{side}", bow=np.minimum(pitch, 0) * near_floor)

    def motion(self) -> Motion:
        motion = Motion(self.skeleton, RATE, self.rotations, self.offsets, unit_scales(len(self.t), len(self.skeleton)))
        for leg, side in zip(self.skeleton.humanoid("The sample").legs, _SIGN, strict=True):
            motion = two_bone.solve(motion, leg, X, *self.feet[side]).motion
        return motion


def _walk() -> Motion:
    period = 1.1
    stride = 1.28
    cycles = 4
    body = _Puppet(period * cycles)
    cycle = np.arange(len(body.t)) / round(period * RATE)

    def wave(times: int, delay: float) -> Array:
        return np.asarray(np.cos(2 * np.pi * times * (cycle - delay)))

    body.hips(left=0.022 * wave(1, 0.3), ahead=stride * cycle, up=-0.037 - 0.017 * wave(2, 0.03))
    body.turn("Hips", bow=2, tilt=-3 * wave(1, 0.15), twist=-6 * wave(1, 0))
    body.turn("Spine", bow=1, tilt=2.5 * wave(1, 0.15), twist=5 * wave(1, 0))
    body.turn("Chest", bow=0.7 * wave(2, 0.1), tilt=1.2 * wave(1, 0.2), twist=5 * wave(1, 0.02))
    body.turn("Head", bow=-1 - 0.7 * wave(2, 0.1), twist=-3.5 * wave(1, 0.02))
    for side, delay in (("L", 0.0), ("R", 0.5)):
        steps, phase = np.divmod(cycle + delay, 1)
        travel = _curve(phase, {0: 0, 0.6: 0, 0.79: 0.52, 1: 1})
        pitch = _curve(phase, {0: 18, 0.11: 0, 0.33: 0, 0.5: -17, 0.67: -58, 0.85: -5, 1: 18})
        lift = _curve(phase, {0: 0, 0.6: 0, 0.72: 0.045, 0.88: 0.03, 1: 0})
        body.foot(side, ahead=0.27 + stride * (steps - delay + travel), up=lift, pitch=pitch)
        body.arm(side, swing=-3 - 17 * wave(1, delay + 0.02), elbow=24 - 12 * wave(1, delay + 0.07))
    return body.motion()


def _jump() -> Motion:
    body = _Puppet(2.6)
    low, off, land, squat = 0.72, 1.0, 1.5, 1.73  # the key moments, in seconds
    distance = 0.6
    rise = GRAVITY * (land - off) / 2
    speed = distance / 0.8
    up = body.keys(
        {0: -0.01, 0.2: -0.01, low: -0.27, off: 0.02, land: 0.02, squat: -0.22, 2.4: -0.01}, {off: rise, land: -rise}
    )
    start = 0.1
    ahead = body.keys(
        {
            0: 0,
            0.2: 0,
            low: -0.05,
            off: start,
            land: start + speed * (land - off),
            squat: distance - 0.04,
            2.4: distance,
        },
        {off: speed, land: speed},
    )
    body.hips(ahead=ahead, up=up)
    bow = body.keys({0: 0, 0.2: 0, low: 40, off: 8, 1.25: 2, land: 10, squat + 0.04: 32, 2.45: 0})
    for bone, share in (("Hips", 0.6), ("Spine", 0.25), ("Chest", 0.15), ("Neck", -0.3), ("Head", -0.3)):
        body.turn(bone, bow=share * bow)
    for side in _SIGN:
        lift = np.maximum(up - 0.02, 0) + body.keys({off: 0, 1.27: 0.12, land: 0})
        pitch = body.keys({0.87: 0, off + 0.04: -44, 1.3: -25, land: -38, 1.6: 0})
        body.foot(side, ahead=body.keys({off: 0, land: distance}), up=lift, pitch=pitch)
        swing = body.keys({0: 0, 0.2: 0, 0.66: -45, 1.1: 135, land: 60, squat + 0.05: 55, 2.5: 0})
        body.arm(
            side, swing=swing, spread=body.keys({0.6: 8, 1.2: 20, 2.4: 8}), elbow=body.keys({0.66: 14, 1: 45, 2.5: 14})
        )
    return body.motion()


def _wave() -> Motion:
    body = _Puppet(3.4)
    raised = body.keys({0.25: 0, 0.95: 1, 2.5: 1, 3.25: 0})
    waving = body.keys({0.7: 0, 1.05: 1, 2.25: 1, 2.65: 0})
    to_and_fro = waving * np.sin(2 * np.pi * 2 * (body.t - 0.8))
    trailing = waving * np.sin(2 * np.pi * 2 * (body.t - 0.87))
    body.hips(left=0.03 * raised, up=-0.012)
    body.turn("Hips", tilt=-2 * raised)
    body.turn("Chest", tilt=5 * raised + 0.7 * to_and_fro, twist=-4 * raised)
    body.turn("Head", tilt=-6 * raised, twist=4 * raised)
    body.turn("Shoulder.R", tilt=10 * raised)
    elbow = 14 + body.keys({0.2: 0, 0.7: 72, 1: 62, 2.5: 62, 2.8: 68, 3.3: 0}) + 24 * to_and_fro
    body.arm("R", swing=8 * raised, spread=8 + 68 * raised + 4 * to_and_fro, elbow=elbow, roll=72 * raised)
    body.turn("Hand.R", twist=18 * trailing)
    return body.motion()


def _kick() -> Motion:
    body = _Puppet(2.6)
    balance = body.keys({0.15: 0, 0.6: 1, 1.7: 1, 2.35: 0})
    drive = body.keys({0.45: 0, 0.88: -0.7, 1.2: 1, 1.95: 0})
    body.hips(left=0.075 * balance, ahead=0.05 * drive, up=-0.012 - 0.03 * balance)
    body.turn("Hips", bow=-13 * drive, tilt=2 * balance, twist=12 * drive)
    body.turn("Spine", bow=3 * balance, twist=-9 * drive)
    body.turn("Chest", bow=4 * drive, twist=-12 * drive)
    body.turn("Head", bow=9 * balance + 6 * drive, twist=8 * drive)
    body.foot(
        "R",
        ahead=body.keys({0.52: 0, 0.88: -0.42, 1.05: 0.1, 1.2: 0.72, 1.5: 0.36, 1.9: 0}),
        up=body.keys({0.5: 0, 0.88: 0.2, 1.04: 0.06, 1.22: 0.5, 1.5: 0.26, 1.9: 0}),
        pitch=body.keys({0.38: 0, 0.88: -75, 1.05: -35, 1.22: 35, 1.7: -15, 2.0: 0}),
    )
    body.arm("L", swing=42 * drive, spread=8 + 30 * balance, elbow=14 + 28 * balance)
    body.arm("R", swing=-35 * drive, spread=8 + 18 * balance, elbow=14 + 18 * balance)
    return body.motion()


CLIPS: dict[str, Callable[[], Motion]] = {"walk": _walk, "jump": _jump, "wave": _wave, "kick": _kick}
