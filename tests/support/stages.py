"""Curves and sets of known measures, as arrays and as files, and plain measures of a walk on them."""

import tempfile
from itertools import count
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree

from motion_style.core.clip.kinematics import positions
from motion_style.core.formats.source import Source
from motion_style.core.notes import Kind
from motion_style.core.recipes import presets, runner
from motion_style.core.recipes.step import words_of

from . import clips
from .geometry import norm

RISE, GOING, TREADS, FIRST_RISER = 0.17, 0.3, 7, 2.0
_folder, _numbers = tempfile.TemporaryDirectory(), count()


def s_curve(metres=10.0, swing=1.0):
    """From the origin along -Y, first to the left and then to the right. Its tightest radius is metres / (2π swing)."""
    along = np.linspace(0, 1, 400)
    headings = swing * np.sin(2 * np.pi * along)
    steps = np.column_stack([np.sin(headings), -np.cos(headings), 0 * along]) * metres / (len(along) - 1)
    return np.cumsum(steps, axis=0) - steps[0]


def arc(radius, degrees):
    """To the left."""
    angles = np.radians(np.linspace(0, degrees, 200))
    return radius * np.column_stack([1 - np.cos(angles), -np.sin(angles), 0 * angles])


def hill_height(x, y, degrees=20):
    """Its steepest slope is so many degrees, and it goes below zero too."""
    return np.tan(np.radians(degrees)) * np.sin(0.8 * y + 0.6 * x)


def terrain(height=hill_height, cells=70, reach=12.0):
    """Vertices and quads."""
    x, y = np.meshgrid(*[np.linspace(-reach, reach, cells + 1)] * 2, indexing="ij")
    corner = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).ravel()
    quads = corner[:, None] + [0, cells + 1, cells + 2, 1]
    return np.column_stack([x.ravel(), y.ravel(), np.broadcast_to(height(x, y), x.shape).ravel()]), quads


def box(low, high):
    vertices = np.array([(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])])
    return vertices, np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def joined(*parts):
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in parts)])
    return np.vstack([own for own, _ in parts]), np.vstack(
        [own + at for (_, own), at in zip(parts, starts, strict=False)]
    )


def floor(height=0.0):
    return terrain(lambda x, y: height, cells=1, reach=30)


def stairs(rise=RISE, going=GOING, first=FIRST_RISER):
    """Boxes on a floor, along -Y. With a rise below zero they lead down from height zero."""
    bottom = min(rise * TREADS, 0)
    edges = [-first - going * number for number in range(TREADS)]
    if rise > 0:
        return joined(floor(), *(box((-3, -30, 0), (3, y, rise * (n + 1))) for n, y in enumerate(edges)))
    return joined(floor(bottom), *(box((-3, y, bottom), (3, 5, rise * n)) for n, y in enumerate(edges)))


def stair_height(y, rise=RISE, going=GOING, first=FIRST_RISER):
    return rise * np.clip(np.floor((-y - first) / going) + 1, 0, TREADS)


def write_obj(path, vertices, faces=(), line=False):
    """With Y up, as Blender writes it."""
    rows = [f"v {x:.6f} {z:.6f} {-y:.6f}" for x, y, z in vertices]
    rows += ["f " + " ".join(str(corner + 1) for corner in face) for face in faces]
    rows += [f"l {number} {number + 1}" for number in range(1, len(vertices)) if line]
    path.write_text("\n".join(rows) + "\n")
    return path


def _new_file(ending):
    return Path(_folder.name, f"{next(_numbers)}{ending}")


def curve_file(points):
    return write_obj(_new_file(".obj"), points, line=True)


def set_file(vertices, faces):
    return write_obj(_new_file(".obj"), vertices, faces)


def bvh_file(motion):
    return clips.bvh(_new_file(".bvh"), motion)


def staged(source, *steps):
    """The result of steps and presets, with its notes. Empty ones are left out."""
    found = [own for text in steps if text for own in presets.steps_of(*words_of(text))]
    return runner.run_on_file(source if isinstance(source, Source) else Source(source), found)


def warnings(result):
    return " ".join(note.text for note in result.notes if note.kind is Kind.WARNING)


def hips(motion):
    """Between the hip joints, after the calibration pose, (frames, 3)."""
    return positions(motion.performance(), [leg.upper for leg in motion.skeleton.roles.legs]).mean(axis=1)


def feet(motion):
    """(frames, left and right, ankle and toe, 3)."""
    clip = motion.performance()
    return np.stack([positions(clip, [leg.end, leg.toe or leg.end]) for leg in motion.skeleton.roles.legs], axis=1)


def off_the_curve(motion, curve):
    """The furthest that the hips get from it over the ground, and how far from its end they end."""
    dense = np.column_stack([np.interp(np.arange(0, len(curve) - 1, 0.1), range(len(curve)), c) for c in curve.T[:2]])
    path = hips(motion)[:, :2]
    return cKDTree(dense).query(path)[0].max(), norm(path[-1] - curve[-1, :2])


def skate(motion):
    """The mean level speed of the stillest joint of a foot, at the frames at which that is under 25 cm/s."""
    step = max(round(motion.rate / 30), 1)
    speeds = norm(np.diff(feet(motion)[::step, ..., :2], axis=0)).min(axis=2) * motion.rate / step
    still = speeds < 0.25
    return speeds[1:-1][still[1:-1] & still[2:] & still[:-2]].mean()


def step_lengths(motion):
    """The way of the hips from each passing of the feet to the next."""
    path, (left, right) = hips(motion)[:, :2], feet(motion)[:, :, 0, :2].swapaxes(0, 1)
    ahead = ((left - right) * np.gradient(path, axis=0)).sum(axis=1)
    before = np.flatnonzero(ahead[:-1] * ahead[1:] < 0)
    gone = np.append(0, np.cumsum(norm(np.diff(path, axis=0))))
    ways = np.diff(np.interp(before + ahead[before] / (ahead[before] - ahead[before + 1]), range(len(gone)), gone))
    return ways[ways > 0.12]
