"""Reading tables of joint positions (Dong et al. 2017, section 5): even time, no spikes, upright, on the floor."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..analysis.contacts import find_contacts
from ..anatomy.recognition import Corrections, recognise
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..clip.timing import check_length
from ..errors import MotionError
from ..maths import filters, rotations
from ..maths.vectors import Array, X, Z, angle_between, dot, length, unit
from ..notes import Note
from ..solve import foot_lock
from . import axes
from .layouts import Layout
from .skeleton_fit import fit, upright_frames
from .source import Source
from .table_text import Table, read_table_text

USUAL_RATE = 30.0
LONG_GAP = 0.5  # seconds
_STEEPEST_SENSOR = np.radians(40)
_DEEPEST_DROP = 0.005  # leg lengths; more would turn the sensor's noise into a crouch
_SECONDS_IN = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "ticks": 1e-7, "ns": 1e-9}


def _times(table: Table, given_rate: float | None) -> tuple[Array, float, list[Note]]:
    """Each row's time in seconds, and the rate to sample at."""
    rate = given_rate or USUAL_RATE
    assumed = (
        []
        if given_rate
        else [Note.assumed(f"The table holds no times, so {USUAL_RATE:g} fps is assumed. Set the rate to change it.")]
    )
    if table.clock is None:
        return np.arange(len(table.points)) / rate, rate, assumed
    if (blank := np.isnan(table.clock)).any():
        raise MotionError(f"Line {table.lines[np.argmax(blank)]} has no time. Fill it in, or delete that line.")
    steps = np.diff(np.unique(table.clock))
    if not len(steps):
        return _times(replace(table, clock=None), given_rate)
    step, clock = float(np.median(steps)), table.clock - table.clock.min()
    if table.clock_unit == "frames" or (not table.clock_unit and step <= 4 and (clock % 1 == 0).all()):
        return clock / rate, rate, assumed
    # Of the usual units, only one makes a frame last a believable time.
    second = _SECONDS_IN.get(table.clock_unit) or min(
        _SECONDS_IN.values(), key=lambda size: abs(np.log(size * step * USUAL_RATE))
    )
    own = 1 / (second * float(steps.mean()))
    even = np.ptp(steps) < 0.05 * step and 5 <= own <= 2000
    return clock * second, given_rate or (round(own, 2) if even else USUAL_RATE * max(round(own / USUAL_RATE), 1)), []


def _evenly(table: Table, times: Array, rate: float) -> tuple[Array, list[Note]]:
    """Resample. Rows with one time count once, and a lost joint is bridged."""
    if (back := np.diff(times) < -LONG_GAP).any():
        raise MotionError(
            f"Time runs backwards at line {table.lines[np.argmax(back) + 1]}. Keep one take in a file, in order."
        )
    seen = np.isfinite(table.points[..., 0])
    if not seen.any(axis=0).all():
        raise MotionError(
            f"{table.layout.joints[np.argmin(seen.any(axis=0))]} is never tracked. "
            "Use a take that shows the whole body."
        )
    start, end = times[seen.any(axis=1)].min(), times[seen.any(axis=1)].max()
    if (end - start) * USUAL_RATE > 50 * len(times) + 1000:
        raise MotionError(
            f"Time leaps ahead at line {table.lines[np.argmax(np.diff(times)) + 1]}. Keep one take in a file."
        )
    check_length((end - start) * rate, len(table.layout.joints))
    grid = start + np.arange(int((end - start) * rate + 0.01) + 1) / rate
    points, longest = np.empty((len(grid), *table.points.shape[1:])), 0.0
    for joint in range(points.shape[1]):
        known, first = np.unique(times[seen[:, joint]], return_index=True)
        longest = max(longest, np.diff([start, *known, end]).max())
        for axis, values in enumerate(table.points[seen[:, joint], joint][first].T):
            points[:, joint, axis] = np.interp(grid, known, values)
    return points, [Note.warning(f"Tracking is lost for up to {longest:.1f} s; the gaps were bridged.")] * int(
        longest > LONG_GAP
    )


def without_spikes(points: Array, size: float) -> Array:
    """The median of three where a sample leaps out and back. A fast move's real turning point is kept.

    At a real turn the path bends the same way just before and after; around a spike it bends the other way.
    """
    bend = np.diff(filters.padded(points, 2), 2, axis=0)
    before, here, after = bend[:-2], bend[1:-1], bend[2:]
    recoil = np.maximum(dot(before, here), dot(after, here)) < -0.2 * dot(here, here)
    return np.where((recoil & (length(here) > 0.04 * size))[..., None], filters.median(points, 3), points)


def _levelled(points: Array, layout: Layout, size: float) -> tuple[Array, float]:
    """Take out the sensor's tilt, and face the front. Returns the tilt too."""
    at = dict(zip(layout.joints, np.moveaxis(points, 1, 0), strict=True))
    ankles = np.stack([at["AnkleLeft"], at["AnkleRight"]], axis=1)
    tall = upright_frames(at, layout)
    up = unit(unit(at[layout.chest] - ankles.mean(axis=1))[tall].mean(axis=0))
    if angle_between(up, Z) > _STEEPEST_SENSOR:
        up = Z  # lying or crawling: the body says nothing about the sensor
    # Where the feet cover ground they show the floor better than a leaning body does.
    ground = ankles[np.arange(len(ankles)), np.argmin(ankles @ up, axis=1)][tall]
    ground = ground - ground.mean(axis=0)
    up = unit(np.linalg.solve(ground.T @ ground / len(ground) + (0.4 * size) ** 2 * np.eye(3), up))
    turn = rotations.between(up, Z)
    if rotations.rotate(turn, (at["HipLeft"] - at["HipRight"]).mean(axis=0)) @ X < 0:
        turn = rotations.multiply(rotations.about(Z, np.pi), turn)
    level = rotations.rotate(turn, points)
    return level - level[0, 0] * [1, 1, 0], float(np.degrees(angle_between(up, Z)))


def _floor(motion: Motion, size: float) -> float:
    """The level that the lower foot is at most often: lost feet dip far below it, and jumps rise above."""
    feet = [motion.skeleton.index(part + side) for part in ("Ankle", "Foot") for side in ("Left", "Right")]
    lowest = np.sort(positions(motion, feet)[..., 2].min(axis=1))
    span = len(lowest) // 3
    start = int(np.argmin(lowest[span:] - lowest[: len(lowest) - span]))
    return float(lowest[start + span // 2]) - 0.015 * size


def read_table(path: Path, corrections: Corrections) -> Source:
    table = read_table_text(path, corrections.layout)
    times, rate, notes = _times(table, corrections.rate)
    points, gaps = _evenly(table, times, rate)
    index = table.layout.joints.index
    size = 2 * float(np.median(length(points[:, index("KneeLeft")] - points[:, index("HipLeft")])))
    if size <= 0:
        raise MotionError("The joints all lie in one place. Export the table again.")
    points, tilt = _levelled(
        without_spikes(points if corrections.up == "Z" else axes.z_up(points), size), table.layout, size
    )
    motion = fit(points, table.layout, rate)
    known = replace(corrections, floor=None)
    translations = np.array(motion.translations)
    translations[:, 0, 2] -= _floor(motion, size)
    # A sensor's first frames are unsteady, but no calibration pose.
    motion = recognise(replace(motion, translations=translations), replace(known, floor=0.0)).with_setup(lead=0)
    if corrections.plant and len(motion) > 1 and motion.skeleton.roles:
        motion = foot_lock.plant(motion, find_contacts(motion), deepest_drop=_DEEPEST_DROP).motion
    return Source(
        motion, (*notes, *gaps, *[Note.assumed(f"The sensor's tilt of {tilt:.0f}° was taken out.")] * (tilt > 3))
    )
