"""Footsteps and other contacts, as the JSON that a game hangs sounds and dust on."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from ..anatomy.solids import thinned
from ..clip import cycles
from ..clip.motion import Motion
from ..clip.skeleton import SIDES
from ..contact import touches
from ..contact.feet import find_contacts
from ..maths.filters import runs
from ..maths.vectors import Array
from .rows import write_json

VERSION = 1
Entry: TypeAlias = dict[str, Any]
_ROLE_OF = {"left_knee": "left_shin", "right_knee": "right_shin", "seat": "hips", "back": "chest"}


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


def _contacts(motion: Motion) -> Iterator[tuple[str, str, Array]]:
    """Each part with what it rests on, and when, (frames,)."""
    for side, down in zip(SIDES, find_contacts(motion).any(axis=2).T, strict=True):
        yield f"{side}_foot", "world", down
    for part, anchors in zip(touches.PARTS, touches.find_anchors(motion).T, strict=True):
        for anchor in sorted(set(anchors.tolist()) - {touches.NOTHING}):
            yield part, "world" if anchor == touches.WORLD else thinned(motion).body.names[anchor], anchors == anchor


def _events(motion: Motion, seam: cycles.Seam) -> Iterator[Entry]:
    skeleton = motion.skeleton
    joints = skeleton.humanoid("Contacts").by_name()
    for part, anchor, down in _contacts(motion):
        joint = joints.get(_ROLE_OF.get(part, part), joints["chest"])
        bone = skeleton.names[skeleton.parents[joint] if joint in skeleton.virtual else joint]
        for first, last, begins in _spells(down, seam):
            lands = begins and not 0 < first == motion.setup.calibration_frames
            yield {
                "type": "footstep" if lands and part.endswith("_foot") else "contact",
                "part": part,
                "bone": bone,
                "on": anchor,
                "time": round(first / motion.rate, 4),
                "end": round(last / motion.rate, 4),
                "frame": first,
                "end_frame": last,
            }


def of_clip(name: str, motion: Motion) -> Entry:
    seam = cycles.seam(motion)
    found = _events(motion, seam) if motion.skeleton.roles and len(motion) > 1 else ()
    return {
        "name": name,
        "duration": round(motion.duration, 4),
        "fps": round(motion.rate, 4),
        "loop": seam != "none",
        "events": sorted(found, key=lambda event: event["frame"]),
    }


def beside(result: Path) -> Path:
    return result.with_suffix(".events.json")


def write(path: Path, clips: Sequence[Entry]) -> None:
    write_json(path, {"version": VERSION, "clips": list(clips)})
