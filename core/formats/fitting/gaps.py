"""Even time, and a place for every point on every frame."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from ...clip.timing import check_length
from ...maths import filters, quat
from ...maths.vectors import Array, cross, dot, length, unit
from ...notes import Note
from .cloud import Cloud

LONG_GAP = 0.5  # seconds
_SHORT_GAP = 0.05  # seconds, over which a straight line does
_IN_VIEW = 0.7  # share of the points that are usually seen, from which the person is in view
_NEIGHBOURS = 5
_COMPARED = 300  # frames in which neighbours are sought
_DISTANCE_COUNTS = 0.03  # of a neighbour's distance, against the change in it
_LEAST_SINE = 0.25  # of the corner of three neighbours
_SMALLEST_SPIKE = 0.04  # leg lengths
_LEAST_RECOIL = 0.2  # the bend beside a spike, as a share of the spike's own


def without_spikes(points: Array, leg: float) -> Array:
    """The median of three where a sample of (frames, ..., 3) leaps out and back. A real turning point is kept.

    At a real turn the path bends the same way just before and after; around a spike it bends the other way.
    """
    bend = np.diff(filters.padded(points, 2), 2, axis=0)
    before, here, after = bend[:-2], bend[1:-1], bend[2:]
    recoil = np.maximum(dot(before, here), dot(after, here)) < -_LEAST_RECOIL * dot(here, here)
    is_spike = recoil & (length(here) > _SMALLEST_SPIKE * leg)
    return np.where(is_spike[..., None], filters.median(points, 3), points)


def in_view(cloud: Cloud) -> Cloud:
    """Without the frames before the person comes into view, and after they have left."""
    counts = cloud.seen.sum(axis=1)
    first, last = np.flatnonzero(counts >= _IN_VIEW * np.percentile(counts[counts > 0], 90))[[0, -1]]
    kept = slice(first, last + 1)
    notes = []
    if last - first + 1 < len(counts):
        start, end = cloud.times[[first, last]] - cloud.times[0]
        notes.append(Note.assumed(f"The person is in view from {start:.2f} s to {end:.2f} s, and the rest was cut."))
    cloud = replace(cloud, points=cloud.points[kept], times=cloud.times[kept], notes=(*cloud.notes, *notes))
    return cloud.only(np.flatnonzero(cloud.seen.any(axis=0)).tolist())


def _neighbours(points: Array, marker: int) -> list[int]:
    """The markers that keep their distance from this one best."""
    own = np.flatnonzero(np.isfinite(points[:, marker, 0]))
    sampled = points[own[:: len(own) // _COMPARED + 1]]
    others = np.flatnonzero(np.isfinite(sampled[..., 0]).any(axis=0))
    distances = length(sampled[:, others] - sampled[:, marker, None])
    doubt = np.nanstd(distances, axis=0) + _DISTANCE_COUNTS * np.nanmean(distances, axis=0)
    return [int(other) for other in others[np.argsort(doubt)] if other != marker][:_NEIGHBOURS]


def _filled(points: Array, marker: int, rate: float) -> Array:
    """Its path, (frames, 3). In a gap it rides on three neighbours, or else beside one."""
    path = np.array(points[:, marker])
    known = np.isfinite(path[:, 0])
    straight = filters.bridged(path, known)
    for start, stop in filters.runs(~known):
        if stop - start <= _SHORT_GAP * rate and start > 0 and stop < len(path):
            path[start:stop] = straight[start:stop]
    neighbours = _neighbours(points, marker)
    for group in [*combinations(neighbours, 3), *combinations(neighbours, 1)]:
        known = np.isfinite(path[:, 0])
        usable = np.isfinite(points[:, group, 0]).all(axis=1)
        if not ((usable & ~known).any() and (usable & known).any()):
            continue
        origin, *others = np.moveaxis(np.nan_to_num(points[:, group]), 1, 0)
        rotations = quat.identity(len(path))
        if others:
            first, second = (unit(other - origin) for other in others)
            if np.median(length(cross(first, second))[usable]) < _LEAST_SINE:
                continue
            rotations = quat.from_axes(first, second)
        offsets = filters.bridged(quat.unrotate(rotations, path - origin), known & usable)
        path[usable & ~known] = (origin + quat.rotate(rotations, offsets))[usable & ~known]
    return filters.bridged(path, np.isfinite(path[:, 0]))


def with_gaps_filled(cloud: Cloud) -> Cloud:
    """For markers, of which several sit on each part of the body."""
    seen = cloud.seen
    points = np.array(cloud.points)
    longest = {}
    for marker in np.flatnonzero(~seen.all(axis=0)):
        points[:, marker] = _filled(cloud.points, int(marker), cloud.rate)
        longest[cloud.names[marker]] = max(stop - start for start, stop in filters.runs(~seen[:, marker])) / cloud.rate
    notes = []
    if longest and longest[worst := max(longest, key=lambda name: longest[name])] > LONG_GAP:
        text = f"{len(longest)} marker(s) have gaps, {worst} for {longest[worst]:.1f} s. They follow their neighbours."
        notes.append(Note.assumed(text))
    return replace(cloud, points=points, notes=(*cloud.notes, *notes))


def evenly(cloud: Cloud, leg: float | None) -> Cloud:
    """Resampled at its rate. Rows with one time count once, and what is lost is bridged. With a `leg`, spikes go."""
    seen, times = cloud.seen, cloud.times
    tracked = times[seen.any(axis=1)]
    start, end = tracked.min(), tracked.max()
    check_length((end - start) * cloud.rate, len(cloud.names))
    grid = start + np.arange(int((end - start) * cloud.rate + 0.01) + 1) / cloud.rate
    points = np.empty((len(grid), *cloud.points.shape[1:]))
    longest = 0.0
    for joint in range(points.shape[1]):
        known, first = np.unique(times[seen[:, joint]], return_index=True)
        longest = max(longest, np.diff([start, *known, end]).max())
        path = cloud.points[seen[:, joint], joint][first]
        # Spikes go first: resampling would spread each over two frames, where it passes for a movement.
        path = without_spikes(path, leg) if leg else path
        for axis, values in enumerate(path.T):
            points[:, joint, axis] = np.interp(grid, known, values)
    notes = [Note.warning(f"Tracking is lost for up to {longest:.1f} s; the gaps were bridged.")]
    return replace(cloud, points=points, times=grid, notes=(*cloud.notes, *(notes if longest > LONG_GAP else ())))
