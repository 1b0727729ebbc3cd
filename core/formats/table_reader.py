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
from ..maths.vectors import Array, X, Z, angle_between, cross, dot, length, unit
from ..notes import Note
from ..solve import foot_lock
from . import axes
from .layouts import Layout
from .skeleton_fit import Points, by_joint, fit, upright_frames
from .source import Source
from .table_text import Table, read_table_text

USUAL_RATE = 30.0
LONG_GAP = 0.5  # seconds
_STEEPEST_SENSOR = np.radians(40)
_DEEPEST_DROP = 0.005  # leg lengths; more would turn the sensor's noise into a crouch
_SECONDS_IN = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "ticks": 1e-7, "ns": 1e-9}
_WIDEST_FRAME_STEP = 4  # whole numbers that rise by no more count frames
_EVEN_TIMES = 0.05  # the spread of the steps, as a share of one
_OWN_RATES = (5, 2000)  # frames a second
_MOST_FRAMES_A_ROW = 50  # with `_SPARE_FRAMES`: more is a leap of the clock, and no gap to bridge
_SPARE_FRAMES = 1000
_SMALLEST_SPIKE = 0.04  # leg lengths
_LEAST_RECOIL = 0.2  # the bend beside a spike, as a share of the spike's own
# Of `_forwardness`. The 239 Kinder-Gator takes lie between 0.0 and 1.6, and their mirror images as far below zero.
_MIRRORED_BELOW = -0.1
_GROUND_THAT_COUNTS = 0.4  # leg lengths that the feet must cover to say as much of the floor as the body does
_SOLE = 0.015  # leg lengths
_TILT_WORTH_A_NOTE = 3  # degrees


def _counted_times(frames: Array, given_rate: float | None) -> tuple[Array, float, list[Note]]:
    if given_rate:
        return frames / given_rate, given_rate, []
    note = Note.assumed(f"The table holds no times, so {USUAL_RATE:g} fps is assumed. Set the rate to change it.")
    return frames / USUAL_RATE, USUAL_RATE, [note]


def _times(table: Table, given_rate: float | None) -> tuple[Array, float, list[Note]]:
    """Each row's time in seconds, (rows,), and the rate to sample at."""
    if table.clock is not None and (blank := np.isnan(table.clock)).any():
        raise MotionError(f"Line {table.lines[np.argmax(blank)]} has no time. Fill it in, or delete that line.")
    if table.clock is None or np.ptp(table.clock) == 0:
        return _counted_times(np.arange(len(table.points)), given_rate)
    steps = np.diff(np.unique(table.clock))
    step = float(np.median(steps))
    clock = table.clock - table.clock.min()
    looks_counted = not table.clock_unit and step <= _WIDEST_FRAME_STEP and (clock % 1 == 0).all()
    if table.clock_unit == "frames" or looks_counted:
        return _counted_times(clock, given_rate)
    # Of the usual units, only one makes a frame last a believable time.
    second = _SECONDS_IN.get(table.clock_unit) or min(
        _SECONDS_IN.values(), key=lambda size: abs(np.log(size * step * USUAL_RATE))
    )
    own = 1 / (second * float(steps.mean()))
    is_even = np.ptp(steps) < _EVEN_TIMES * step and _OWN_RATES[0] <= own <= _OWN_RATES[1]
    rate = round(own, 2) if is_even else USUAL_RATE * max(round(own / USUAL_RATE), 1)
    return clock * second, given_rate or rate, []


def _check_take(table: Table, times: Array, seen: Array) -> None:
    """`seen` is (rows, joints)."""
    if (back := np.diff(times) < -LONG_GAP).any():
        raise MotionError(
            f"Time runs backwards at line {table.lines[np.argmax(back) + 1]}. Keep one take in a file, in order."
        )
    if not seen.any(axis=0).all():
        raise MotionError(
            f"{table.layout.joints[np.argmin(seen.any(axis=0))]} is never tracked. "
            "Use a take that shows the whole body."
        )
    if np.ptp(times[seen.any(axis=1)]) * USUAL_RATE > _MOST_FRAMES_A_ROW * len(times) + _SPARE_FRAMES:
        raise MotionError(
            f"Time leaps ahead at line {table.lines[np.argmax(np.diff(times)) + 1]}. Keep one take in a file."
        )


def _leg_length(table: Table) -> float:
    hip, knee = (table.points[:, table.layout.joints.index(name)] for name in ("HipLeft", "KneeLeft"))
    thighs = length(knee - hip)
    thighs = thighs[np.isfinite(thighs)]
    if not len(thighs) or np.median(thighs) <= 0:
        raise MotionError("The joints all lie in one place. Export the table again.")
    return 2 * float(np.median(thighs))


def _evenly(table: Table, times: Array, seen: Array, rate: float, leg: float) -> tuple[Array, list[Note]]:
    """Resample, as (frames, joints, 3). Rows with one time count once, and a lost joint is bridged."""
    tracked = times[seen.any(axis=1)]
    start, end = tracked.min(), tracked.max()
    check_length((end - start) * rate, len(table.layout.joints))
    grid = start + np.arange(int((end - start) * rate + 0.01) + 1) / rate
    points = np.empty((len(grid), *table.points.shape[1:]))
    longest = 0.0
    for joint in range(points.shape[1]):
        known, first = np.unique(times[seen[:, joint]], return_index=True)
        longest = max(longest, np.diff([start, *known, end]).max())
        # Spikes go first: resampling would spread each over two frames, where it passes for a movement.
        path = without_spikes(table.points[seen[:, joint], joint][first], leg)
        for axis, values in enumerate(path.T):
            points[:, joint, axis] = np.interp(grid, known, values)
    if longest <= LONG_GAP:
        return points, []
    return points, [Note.warning(f"Tracking is lost for up to {longest:.1f} s; the gaps were bridged.")]


def without_spikes(points: Array, leg: float) -> Array:
    """The median of three where a sample of (frames, ..., 3) leaps out and back. A real turning point is kept.

    At a real turn the path bends the same way just before and after; around a spike it bends the other way.
    """
    bend = np.diff(filters.padded(points, 2), 2, axis=0)
    before, here, after = bend[:-2], bend[1:-1], bend[2:]
    recoil = np.maximum(dot(before, here), dot(after, here)) < -_LEAST_RECOIL * dot(here, here)
    is_spike = recoil & (length(here) > _SMALLEST_SPIKE * leg)
    return np.where(is_spike[..., None], filters.median(points, 3), points)


def _forwardness(at: Points, layout: Layout) -> float:
    """How far knees, feet and hands point to the body's front, which is told from its left and its up."""
    hips = unit(at["HipLeft"] - at["HipRight"])
    trunk = unit(at[layout.chest] - (at["HipLeft"] + at["HipRight"]) / 2)
    front = cross(unit(at["ShoulderLeft"] - at["ShoulderRight"]), trunk)
    total = 0.0
    for side in ("Left", "Right"):
        thigh = unit(at[f"Knee{side}"] - at[f"Hip{side}"])
        shin = unit(at[f"Ankle{side}"] - at[f"Knee{side}"])
        foot = unit(at[f"Foot{side}"] - at[f"Ankle{side}"])
        arm = unit(at[f"Wrist{side}"] - at[f"Shoulder{side}"])
        total += float((dot(cross(thigh + foot, shin), hips) + dot(arm, front)).mean())
    return total / 2


def _unmirrored(points: Array, layout: Layout) -> tuple[Array, list[Note]]:
    """A table with one axis flipped, as game engines write them, would get knees that bend backwards."""
    at = by_joint(points, layout)
    if _forwardness(at, layout) >= _MIRRORED_BELOW:
        return points, []
    trunk = unit(at[layout.chest] - at[layout.joints[0]]).mean(axis=0)
    is_upside_down = angle_between(trunk, -Z) < _STEEPEST_SENSOR
    note = Note.assumed(
        "The body is a mirror image, so the table's "
        + ("height" if is_upside_down else "depth")
        + " was flipped. If instead left and right are swapped in the header, mend that."
    )
    return points * ([1, 1, -1] if is_upside_down else [1, -1, 1]), [note]


def _levelled(points: Array, layout: Layout, leg: float) -> tuple[Array, list[Note]]:
    """Take the sensor's tilt out of (frames, joints, 3), and face the front."""
    at = by_joint(points, layout)
    ankles = np.stack([at["AnkleLeft"], at["AnkleRight"]], axis=1)
    tall = upright_frames(at, layout)
    up = unit(unit(at[layout.chest] - ankles.mean(axis=1))[tall].mean(axis=0))
    if angle_between(up, Z) > _STEEPEST_SENSOR:
        up = Z  # lying or crawling: the body says nothing about the sensor
    # Where the feet cover ground they show the floor better than a leaning body does.
    ground = ankles[np.arange(len(ankles)), np.argmin(ankles @ up, axis=1)][tall]
    ground = ground - ground.mean(axis=0)
    spread = ground.T @ ground / len(ground)
    up = unit(np.linalg.solve(spread + (_GROUND_THAT_COUNTS * leg) ** 2 * np.eye(3), up))
    turn = rotations.between(up, Z)
    if rotations.rotate(turn, (at["HipLeft"] - at["HipRight"]).mean(axis=0)) @ X < 0:
        turn = rotations.multiply(rotations.about(Z, np.pi), turn)
    level = rotations.rotate(turn, points)
    tilt = float(np.degrees(angle_between(up, Z)))
    notes = [Note.assumed(f"The sensor's tilt of {tilt:.0f}° was taken out.")] if tilt > _TILT_WORTH_A_NOTE else []
    return level - level[0, 0] * [1, 1, 0], notes


def _floor(motion: Motion, leg: float) -> float:
    """The level that the lower foot is at most often: lost feet dip far below it, and jumps rise above."""
    feet = [motion.skeleton.index(part + side) for part in ("Ankle", "Foot") for side in ("Left", "Right")]
    lowest = np.sort(positions(motion, feet)[..., 2].min(axis=1))
    span = len(lowest) // 3
    start = int(np.argmin(lowest[span:] - lowest[: len(lowest) - span]))
    return float(lowest[start + span // 2]) - _SOLE * leg


def read_table(path: Path, corrections: Corrections) -> Source:
    table = read_table_text(path, corrections.layout)
    times, rate, about_time = _times(table, corrections.rate)
    seen = np.isfinite(table.points[..., 0])
    _check_take(table, times, seen)
    leg = _leg_length(table)
    points, about_gaps = _evenly(table, times, seen, rate, leg)
    if corrections.up != "Z":
        points = axes.z_up(points)
    points, about_mirror = _unmirrored(points, table.layout)
    points, about_tilt = _levelled(points, table.layout, leg)
    motion = fit(points, table.layout, rate)
    translations = np.array(motion.translations)
    translations[:, 0, 2] -= _floor(motion, leg)
    motion = recognise(replace(motion, translations=translations), replace(corrections, floor=0.0))
    motion = motion.with_setup(lead=0)  # a sensor's first frames are unsteady, but no calibration pose
    if corrections.plant and len(motion) > 1 and motion.skeleton.roles:
        motion = foot_lock.plant(motion, find_contacts(motion), deepest_drop=_DEEPEST_DROP).motion
    return Source(motion, (*about_time, *about_gaps, *about_mirror, *about_tilt))
