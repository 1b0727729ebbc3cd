"""The sample character's clips, authored in code so that nothing needs downloading."""

from collections.abc import Callable

import numpy as np

from ..anatomy.measurements import GRAVITY
from ..clip.motion import Motion
from ..maths.vectors import Array
from .puppet import RATE, SIGN, Puppet, curve
from .sample_sit import sit


def _walk() -> Motion:
    period = 1.1
    stride = 1.28
    cycles = 4
    body = Puppet(period * cycles)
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
        travel = curve(phase, {0: 0, 0.6: 0, 0.79: 0.52, 1: 1})
        pitch = curve(phase, {0: 18, 0.11: 0, 0.33: 0, 0.5: -17, 0.67: -58, 0.85: -5, 1: 18})
        lift = curve(phase, {0: 0, 0.6: 0, 0.72: 0.045, 0.88: 0.03, 1: 0})
        body.foot(side, ahead=0.27 + stride * (steps - delay + travel), up=lift, pitch=pitch)
        body.arm(side, swing=-3 - 17 * wave(1, delay + 0.02), elbow=24 - 12 * wave(1, delay + 0.07))
    return body.motion()


def _jump() -> Motion:
    body = Puppet(2.6)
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
    for side in SIGN:
        lift = np.maximum(up - 0.02, 0) + body.keys({off: 0, 1.27: 0.12, land: 0})
        pitch = body.keys({0.87: 0, off + 0.04: -44, 1.3: -25, land: -38, 1.6: 0})
        body.foot(side, ahead=body.keys({off: 0, land: distance}), up=lift, pitch=pitch)
        swing = body.keys({0: 0, 0.2: 0, 0.66: -45, 1.1: 135, land: 60, squat + 0.05: 55, 2.5: 0})
        body.arm(
            side, swing=swing, spread=body.keys({0.6: 8, 1.2: 20, 2.4: 8}), elbow=body.keys({0.66: 14, 1: 45, 2.5: 14})
        )
    return body.motion()


def _wave() -> Motion:
    body = Puppet(3.4)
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
    body = Puppet(2.6)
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


CLIPS: dict[str, Callable[[], Motion]] = {"walk": _walk, "jump": _jump, "wave": _wave, "kick": _kick, "sit": sit}
