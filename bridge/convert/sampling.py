"""From a track's curves to each channel's values at evenly spaced frames."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from bpy.types import FCurve, Object

from ...core.clip.timing import check_length
from ...core.errors import MotionError
from ...core.maths.vectors import Array
from ..data import current, curves, keys
from ..data.tracks import Address, Track
from ..rig.binding import Joint

WIDEST_SAMPLING = 1 / 12  # seconds; evenly spaced keys further apart than this are poses, not samples

Unkeyed = Mapping[tuple[str, str], Sequence[float]]  # by bone and property. The object is the bone ""


@dataclass(frozen=True, eq=False)
class Samples:
    frames: Array  # (samples,), of the timeline
    values: dict[Address, Array] = field(default_factory=dict)  # (samples,) each
    unkeyed: Unkeyed = field(default_factory=dict)  # in place of the values that show now

    def channels(self, joint: Joint) -> list[Array]:
        """Location, rotation and scale, each (samples, components), or (1, components) if it has no curve."""
        found = []
        for name in joint.properties:
            path = joint.path(name)
            held = np.array(self.unkeyed.get((joint.name, name)) or getattr(joint.owner, name)[:])
            keyed = {index: self.values[path, index] for index in range(len(held)) if (path, index) in self.values}
            channel = np.tile(held, (len(self.frames) if keyed else 1, 1))
            for index, column in keyed.items():
                channel[:, index] = column
            if not np.isfinite(channel).all():
                raise MotionError(f"{path} is not a number (NaN or infinite). Clear that transform, or mend its curve.")
            found.append(channel)
        return found


def _most_telling(counts: dict[Address, int]) -> Address:
    """One of the curves with the most keys, unless most of the dense curves agree on a lower number.

    A few curves that were keyed by hand between a capture's samples do not change its rate.
    """
    most = max(counts.values())
    dense = [count for count in counts.values() if 2 * count >= most]
    usual, curves_with_it = Counter(dense).most_common(1)[0]
    wanted = usual if 2 * curves_with_it > len(dense) else most
    return next(address for address, count in counts.items() if count == wanted)


def _sample_frames(keyed: dict[Address, FCurve], points: dict[Address, Array], fps: float) -> Array:
    """The keys' own even spacing where they have one, so that nothing is lost; else whole frames."""
    start = min(float(own[0, 0]) for own in points.values())
    end = max(float(own[-1, 0]) for own in points.values())
    if end - start < keys.SAME_FRAME:
        return np.array([start])
    # Custom properties keep their keys when the pose is keyed anew, and have no say in its spacing.
    posing = [(path, index) for path, index in points if not path.endswith("]")]
    address = _most_telling({address: len(points[address]) for address in posing or points})
    densest = points[address][:, 0]
    gap = float(np.median(np.diff(densest))) if len(densest) > 5 else 1.0
    are_held = gap > 1 + keys.SAME_FRAME and keys.held_keys(keyed[address]).any()  # on twos, say
    if len(densest) > 5 and gap <= WIDEST_SAMPLING * fps * 0.99 and not are_held:
        even = np.linspace(start, end, len(densest))
        if keys.lie_on(densest, even):
            return even
    count = max(round((end - start) / np.clip(gap, 0.05, 1)), 1) + 1
    check_length(count, 20)
    return np.linspace(start, end, count)


def _finite_points(track: Track, curve: FCurve) -> Array:
    points = keys.coordinates(curve)
    if not np.isfinite(points).all():
        frame = points[np.argmin(np.isfinite(points).all(axis=1)), 0]
        raise MotionError(
            f"'{track.action.name}' has a key that is not a number (NaN or infinite) in {track.path_of(curve)}"
            f"[{curve.array_index}] at frame {frame:g}. Delete it in the Graph Editor."
        )
    return points


def sample(
    rig: Object, track: Track | None, fps: float, only: str | None = None, frames: Array | None = None
) -> Samples:
    """Without keys, the one frame that shows now. `only` is a path, to spare sampling the others."""
    keyed = {address: curve for address, curve in track.by_address().items() if curve.keyframe_points} if track else {}
    if not track or not keyed:
        return Samples(np.array([float(current.scene().frame_current)]))
    points = {address: _finite_points(track, curve) for address, curve in keyed.items()}
    frames = _sample_frames(keyed, points, fps) if frames is None else frames
    check_length(len(frames), len(current.pose_bones(rig)))
    values = {
        address: keys.sample(curve, points[address], frames)
        for address, curve in keyed.items()
        if only in (None, address[0]) and not curves.is_muted(curve)
    }
    return Samples(frames, values)
