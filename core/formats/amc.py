"""Reading Acclaim motion (AMC) with its skeleton."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..anatomy import units
from ..anatomy.recognition import Corrections, recognise, with_roles
from ..clip.motion import Motion, unit_scales
from ..clip.skeleton import Skeleton
from ..clip.timing import check_length
from ..errors import MotionError
from ..maths import euler, quat
from ..maths.vectors import Array
from ..notes import Note
from . import axes
from .asf import RATE_KEYWORD, AsfSkeleton, Bone, read_asf, skeleton_file, spaced, stated_rate
from .source import Source
from .text import Line, excerpt, number_rows, read_lines

USUAL_RATE = 120.0
_HUMAN_HEIGHTS = (0.5, 2.6)  # metres
_FRAME_NUMBER = re.compile(r"[0-9]{1,9}")


@dataclass
class _Frames:
    in_degrees: bool
    rate: float | None
    count: int = 0
    rows: dict[str, list[Line]] = field(default_factory=dict)  # each bone's numbers, as text

    def check_last_is_whole(self, first_line: int, last_line: int) -> None:
        missing = [name for name, own in self.rows.items() if len(own) < self.count] if self.rows else ["root"]
        if missing:
            raise MotionError(
                f"The frame from line {first_line} to {last_line} lacks '{missing[0]}'. "
                "The file is damaged or cut off: copy it again."
            )


def _read_frames(lines: list[Line], body: AsfSkeleton) -> _Frames:
    frames = _Frames(body.in_degrees, body.rate)
    previous = 0  # the number of the frame being read
    frame_line = 0
    for line, text in lines:
        if not (words := spaced(text).split(None, 1)):
            continue
        first = words[0]
        name = first.lower()
        rest = "".join(words[1:])
        if name in body.bones and frames.count:
            own = frames.rows.setdefault(name, [])
            if len(own) != frames.count - 1:
                raise MotionError(
                    f"Line {line} has '{first}' twice in a frame, or in some frames only. Mend that frame."
                )
            if "," in rest and len(rest.split()) < len(body.bones[name].freedoms):  # so 1,5 is two numbers
                rest = rest.replace(",", " ")
            own.append((line, rest))
        elif not rest and _FRAME_NUMBER.fullmatch(first):
            if frames.count:
                frames.check_last_is_whole(frame_line, line)
                if int(first) != previous + 1:
                    raise MotionError(
                        f"Line {line} starts frame {first} after frame {previous}. Frames are missing: export again."
                    )
            frames.count += 1
            previous = int(first)
            frame_line = line
        elif name == RATE_KEYWORD:
            frames.rate = stated_rate(rest.split(), line)
        elif name.startswith(":"):
            frames.in_degrees = {":degrees": True, ":radians": False}.get(name, frames.in_degrees)
        elif frames.count:
            raise MotionError(
                f"Line {line} has '{excerpt(first)}', which is no bone of the skeleton. "
                "Use the ASF file that was made with it."
            )
    if not frames.count:
        raise MotionError("The file has no frames. Export it again with its animation.")
    frames.check_last_is_whole(frame_line, lines[-1][0])
    return frames


def _columns(bone: Bone, frames: _Frames) -> dict[str, Array]:
    """The values of each of its freedoms, (frames,). None if the motion leaves the bone out."""
    rows = frames.rows.get(bone.name.lower())
    if not (rows and bone.freedoms):
        return {}
    return dict(zip(bone.freedoms, number_rows(rows, len(bone.freedoms)).T, strict=True))


def _turn(angles: Array, order: str, in_degrees: bool) -> Array:
    return euler.to_quaternion(np.radians(angles) if in_degrees else angles, order)


def _motion(body: AsfSkeleton, frames: _Frames, rate: float) -> Motion:
    bones = list(body.bones.values())
    tips = np.array([bone.direction * bone.length for bone in bones])
    offsets = np.vstack([body.position, tips[body.parents[1:]]])  # a bone starts where its parent ends
    rotations = quat.identity(frames.count, len(bones))
    translations = np.tile(offsets, (frames.count, 1, 1))
    still = np.zeros(frames.count)
    for j, bone in enumerate(bones):
        columns = _columns(bone, frames)
        angles = np.column_stack([columns.get(name, still) for name in ("rx", "ry", "rz")])
        moved = np.column_stack([columns.get(name, still) for name in ("tx", "ty", "tz")])
        listed_axes = [name[1].upper() for name in bone.freedoms if name.startswith("r")]
        order = "".join(dict.fromkeys([*listed_axes, *"XYZ"]))
        own_axes = _turn(bone.axis, bone.axis_order, body.in_degrees)
        turn = quat.multiply(own_axes, _turn(angles, order, frames.in_degrees))
        # A bone's angles are about its own axes, given in the world at rest. The root's orientation turns the take.
        if j > 0:
            turn = quat.multiply(turn, quat.inverse(own_axes))
        rotations[:, j] = quat.continuous(turn)
        translations[:, j] += quat.rotate(own_axes, moved)
        if "l" in columns:
            stretch = (columns["l"] - bone.length)[:, None] * bone.direction
            translations[:, np.array(body.parents) == j] += stretch[:, None]
    names = tuple(bone.name for bone in bones)
    skeleton = Skeleton(names, tuple(body.parents), quat.identity(len(bones)), offsets, tips)
    return Motion(skeleton, rate, rotations, translations, unit_scales(frames.count, len(bones)))


def read_amc(path: Path, corrections: Corrections) -> Source:
    lines = read_lines(path)
    asf = skeleton_file(path)
    body, notes = read_asf(asf)
    frames = _read_frames(lines, body)
    check_length(frames.count, len(body.bones))
    if not any(body.bones[name].freedoms for name in frames.rows):
        raise MotionError(f"No bone of {asf.name} is free to move. Use the ASF file that was made with this motion.")
    for name, rows in frames.rows.items():
        if not body.bones[name].freedoms and rows[0][1].strip():
            notes.append(Note.warning(f"{asf.name} gives no dof for '{name}', so it stays still. Add one there."))
    rate = corrections.rate or frames.rate
    if rate is None:
        rate = USUAL_RATE
        notes.append(Note.assumed(f"The file holds no rate, so {rate:g} fps is assumed. Set the rate to change it."))
    motion = with_roles(_motion(body, frames, rate), corrections)
    up, about_up = axes.up_axis(motion, corrections.up)
    motion, notes = axes.stood_up(motion, up), notes + about_up
    stated_unit = units.UNITS["inch"] / body.length_unit if body.length_unit > 0 else None
    result = recognise(motion, corrections, stated_unit)
    if not _HUMAN_HEIGHTS[0] < result.skeleton.stature < _HUMAN_HEIGHTS[1]:  # not every exporter means inches
        result = recognise(motion, corrections)
    return Source(result, tuple(notes))
