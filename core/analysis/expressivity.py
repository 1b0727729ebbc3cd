"""How a person gestures, measured from the wrists (Rajagopal, Horain and Pelachaud 2011)."""

from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from ..clip.motion import Motion
from ..errors import MotionError
from ..maths import quat
from ..maths.vectors import Array, length
from .gesture import habits
from .gesture.wrists import Wrists

AXES = ("lateral", "frontal", "vertical")
# The paper's gains for an extent of +1 and of -1, in the order of the axes.
WIDER = np.array([1.3, 0.25, 0.6])
NARROWER = np.array([0.7, 0.25, 0.25])
# The share by which each measure changes for one unit of its setting.
SPEED_GAIN = 0.2
FLUIDITY_GAIN = 0.2
POWER_GAIN = 0.15

_STILL = 0.02  # arm lengths
_LEAST_MOVEMENT = 0.15  # share of the top speed


@dataclass(frozen=True)
class Profile:
    """Lengths are in arm lengths, so that bodies of any size compare."""

    lateral: float  # mean distance of the wrists from the hips along each axis
    frontal: float
    vertical: float
    distance: float  # the same, in a straight line
    speed: float  # top speed about the hips
    tempo: float  # top speed over the gesture's own size, with each axis counted in its extent
    flow: float  # mean speed while moving, over the top speed
    snap: float  # top acceleration over top speed

    @property
    def extents(self) -> Array:
        """(3,), in the order of the axes."""
        return np.array(astuple(self)[:3])


# Medians of adults' waves, points and beckonings in Kinder-Gator (Aloba et al. 2018), from benchmarks/expressivity.py.
BASELINE = Profile(0.595, 0.198, 0.365, 0.787, 2.82, 4.86, 0.397, 8.87)


def top(values: Array) -> float:
    """The mean between the 93rd and 98th percentiles: the strokes, without the glitches."""
    return float(np.percentile(values, np.linspace(93, 98, 11)).mean())


def profile_of(wrists: Wrists) -> Profile:
    points = wrists.points
    velocity = wrists.rate_of(points)
    speeds = length(velocity)
    if length(np.ptp(points, axis=0)).max() < _STILL or top(speeds) < _STILL:
        raise MotionError(
            "The hands hardly move in this clip, so it has no gesturing to work on. Choose a clip with gestures."
        )
    extents = np.abs(points).mean(axis=(0, 1))
    gesture_size = float(np.sqrt((points / extents).var(axis=0).sum()))
    in_world_axes = quat.rotate(wrists.trunk[:, None], points)
    faster_hand = speeds.max(axis=1)
    while_moving = faster_hand[active_span(faster_hand)]
    return Profile(
        lateral=float(extents[0]),
        frontal=float(extents[1]),
        vertical=float(extents[2]),
        distance=float(length(points).mean()),
        speed=top(length(wrists.rate_of(in_world_axes))),
        tempo=top(length(velocity / extents)) / gesture_size,
        flow=float(while_moving.mean() / top(while_moving)),
        snap=top(length(wrists.rate_of(velocity))) / top(speeds),
    )


def active_span(speed: Array) -> slice:
    """From the first real movement to the last, by the speed, (frames,)."""
    moving = np.flatnonzero(speed >= _LEAST_MOVEMENT * top(speed))
    return slice(int(moving[0]), int(moving[-1]) + 1)


def measure(motion: Motion) -> Profile:
    clip = motion.performance()
    if len(clip) < 3:
        raise MotionError(
            "The clip has fewer than three frames, so it has no gesturing to work on. Choose a longer one."
        )
    return profile_of(Wrists.of(clip))


def spatial_extents(ratios: Array) -> Array:
    """The paper's scale for these ratios of size, both (3,). Each axis's gain goes by the sign."""
    return np.asarray((ratios - 1) / np.where(ratios > 1, WIDER, NARROWER))


def estimates(profile: Profile, neutral: Profile) -> dict[str, float]:
    """Each parameter on the paper's scale, where 0 is the neutral, and not limited to ±1."""
    axes = spatial_extents(profile.extents / neutral.extents)
    return {
        "spatial": float(axes.mean()),
        **dict(zip(AXES, axes.tolist(), strict=True)),
        "temporal": (profile.tempo / neutral.tempo - 1) / SPEED_GAIN,
        "fluidity": (profile.flow / neutral.flow - 1) / FLUIDITY_GAIN,
        "power": (profile.snap / neutral.snap - 1) / POWER_GAIN,
    }


def report(motion: Motion, neutral: Motion | None = None) -> dict[str, Any] | None:
    """The `expressivity` of `inspect`; None for a clip that has none."""
    against = BASELINE if neutral is None else measure(neutral)
    try:
        found = estimates(measure(motion), against)
    except MotionError:
        return None
    found |= habits.estimates(habits.measure(motion), habits.BASELINE if neutral is None else habits.measure(neutral))
    return {
        **{name: round(float(np.clip(value, -1, 1)), 3) for name, value in found.items()},
        "against": "baseline" if neutral is None else "neutral",
        "beyond_limit": {name: round(value, 3) for name, value in found.items() if abs(round(value, 3)) > 1},
    }
