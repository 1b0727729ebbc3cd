"""Footsteps and other contacts, as the JSON that a game hangs sounds and dust on."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ..analysis.repeating import is_an_idle, is_cycle
from ..analysis.speed import ground_velocity, travel_speed
from ..anatomy import measurements, root_bone
from ..anatomy.solids import thinned
from ..clip import cycles
from ..clip.kinematics import placement
from ..clip.motion import Motion
from ..clip.skeleton import SIDES
from ..contact import touches
from ..contact.contact import bears, fixed_contacts
from ..contact.feet import find_contacts
from ..contact.soles import sole_points
from ..maths.filters import runs
from ..maths.vectors import Array, length
from .rows import write_json

VERSION = 1
FRAME_OF = {"time": "frame", "end": "end_frame"}
Entry: TypeAlias = dict[str, Any]
_ROLE_OF = {"left_knee": "left_shin", "right_knee": "right_shin", "seat": "hips", "back": "chest"}
# In leg lengths of a body with human proportions.
_LEAST_LIFT = 0.06  # a foot that neither rises nor moves this far has taken no step
_LEAST_STEP = 0.1
_NEAR_THE_FLOOR = 0.35
_LOWEST = 0.015  # over a foot's lowest point


def _spells(down: Array, seam: cycles.Seam) -> list[tuple[int, int, bool]]:
    """The first and last frame of each contact, and whether it begins in the clip. In a loop one may span the seam."""
    cycle = down[:-1] if seam == "repeats" else down
    spells = [(start, stop - 1, start > 0) for start, stop in runs(cycle)]
    if seam == "none" or not cycle[0] or cycle.all():
        return spells
    (_, first_end, _), *later = spells
    if cycle[-1]:
        return [*later[:-1], (later[-1][0], first_end, True)]
    return [(0, first_end, True), *later]


def _feet_down(motion: Motion, seam: cycles.Seam) -> Array:
    """(frames, 2). Feet that hang still in a fall or in water stand on nothing, and both feet of a run come down."""
    down, soles = np.array(find_contacts(motion).any(axis=2)), sole_points(motion)
    if motion.contacts is not None:
        return down
    leg = measurements.foot_scale(measurements.leg_length(motion), motion.skeleton.stature)
    heights, treadmill = soles[..., 2].min(axis=2), ground_velocity(motion)
    if abs(heights.min() - motion.setup.floor) > _NEAR_THE_FLOOR * leg and not fixed_contacts(motion):
        return np.zeros_like(down)
    if seam != "none" and treadmill.any():
        down |= ~down.any(axis=0) & (heights < heights.min(axis=0) + _LOWEST * leg)
    paths = soles.mean(axis=2) - np.outer(motion.times, treadmill)[:, None]
    for side in range(2):
        gaps = runs(~down[:, side])
        swings = [[gap] for gap in gaps if gap[0] > 0 and gap[1] < len(down)]
        swings += [[gap for gap in gaps if gap[0] == 0 or gap[1] == len(down)]] * (seam != "none")
        for swing in swings if down[:, side].any() else ():
            frames = [slice(max(start - 1, 0), stop + 1) for start, stop in swing]
            lift = max((np.ptp(heights[own, side]) for own in frames), default=0)
            way = sum(length(np.ptp(paths[own, side, :2], axis=0)) for own in frames)
            for start, stop in swing:
                down[start:stop, side] = lift < _LEAST_LIFT * leg and way < _LEAST_STEP * leg
    return down


def _is_a_step(motion: Motion, side: int, first: int, last: int) -> bool:
    """Not if the body swims or lies, or if the foot only dangles."""
    frames = slice(first, last + 1 if last >= first else None)
    return motion.contacts is not None or (bears(motion, side, frames) and not is_an_idle(motion))


def _contacts(motion: Motion, seam: cycles.Seam) -> Iterator[tuple[str, str, Array]]:
    """Each part with what it rests on, and when, (frames,)."""
    for side, down in zip(SIDES, _feet_down(motion, seam).T, strict=True):
        yield f"{side}_foot", "world", down
    for part, anchors in zip(touches.PARTS, touches.find_anchors(motion).T, strict=True):
        for anchor in sorted(set(anchors.tolist()) - {touches.NOTHING}):
            yield part, "world" if anchor == touches.WORLD else thinned(motion).body.names[anchor], anchors == anchor


def _events(motion: Motion, seam: cycles.Seam) -> Iterator[Entry]:
    skeleton = motion.skeleton
    joints = skeleton.humanoid("Contacts").by_name()
    for part, anchor, down in _contacts(motion, seam):
        joint = joints.get(_ROLE_OF.get(part, part), joints["chest"])
        bone = skeleton.names[skeleton.parents[joint] if joint in skeleton.virtual else joint]
        for first, last, begins in _spells(down, seam):
            lands = begins and not 0 < first == motion.setup.calibration_frames
            steps = lands and part.endswith("_foot") and _is_a_step(motion, int(part.startswith("right")), first, last)
            yield {
                "type": "footstep" if steps else "contact",
                "part": part,
                "bone": bone,
                "on": anchor,
                "time": round(first / motion.rate, 4),
                "end": round(last / motion.rate, 4),
                "frame": first,
                "end_frame": last,
            }


def _root_travel(motion: Motion) -> Entry:
    """Of the root bone if that carries it, and else of the hips. The axes are glTF's."""
    clip, root = motion.performance(), root_bone.root_of(motion)
    joint = root if root is not None and root_bone.carries_travel(clip, root) else root_bone.body_of(clip)
    x, y, z = np.subtract(*placement(clip, joint).position[[-1, 0]]).round(4).tolist()
    return {
        "travel": [x + 0.0, z + 0.0, 0.0 - y],
        "turn": round(float(np.degrees(root_bone.own_turning(clip, joint)[-1])), 1),
    }


def of_clip(name: str, motion: Motion, own: Sequence[Entry] = (), source: Motion | None = None) -> Entry:
    """`own` are the user's events, in its seconds. A clip is a loop if its ends meet and its `source` was one."""
    seam = cycles.seam(motion)
    found = list(_events(motion, seam)) if motion.skeleton.roles and len(motion) > 1 else []
    for event in own:
        moments = {key: float(np.clip(event[key], 0, motion.duration)) for key in FRAME_OF if key in event}
        frames = {FRAME_OF[key]: round(seconds * motion.rate) for key, seconds in moments.items()}
        found.append(event | {key: round(seconds, 4) for key, seconds in moments.items()} | frames)
    judged = source if source and cycles.seam(source) != "none" else motion
    return {
        "name": name,
        "duration": round(motion.duration, 4),
        "fps": round(motion.rate, 4),
        "loop": seam != "none" and is_cycle(judged, name),
        "speed": round(travel_speed(motion), 3),
        **_root_travel(motion),
        "events": sorted(found, key=lambda event: event["frame"]),
    }


def beside(result: Path) -> Path:
    return result.with_suffix(".events.json")


def write(path: Path, clips: Sequence[Entry]) -> None:
    write_json(path, {"version": VERSION, "clips": list(clips)})
