"""Reading Acclaim motion (AMC) with its skeleton (ASF)."""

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
from ..maths import euler, rotations
from ..maths.vectors import Array, unit
from ..notes import Note
from . import axes
from .source import Source
from .text import Line, check_hierarchy, excerpt, number, number_rows, read_lines

USUAL_RATE = 120.0
_DEGREES_OF_FREEDOM = ("tx", "ty", "tz", "rx", "ry", "rz", "l")


@dataclass
class _Bone:
    name: str = ""
    direction: Array = field(default_factory=lambda: np.zeros(3))
    length: float = 0.0
    axis: Array = field(default_factory=lambda: np.zeros(3))
    axis_order: str = "XYZ"
    freedoms: tuple[str, ...] = ()


@dataclass
class _Body:
    bones: dict[str, _Bone]  # by lower-case name, parents first
    parents: list[int]
    position: Array
    length_unit: float  # file units in an inch
    in_degrees: bool


def _words(lines: list[Line]) -> list[tuple[int, list[str]]]:
    split = ((line, text.partition("#")[0].split()) for line, text in lines)
    return [(line, words) for line, words in split if words]


def _numbers(words: list[str], count: int, line: int) -> Array:
    if len(words) < count:
        raise MotionError(f"Line {line} should have {count} number(s). Mend that line.")
    return np.array([number(word, line) for word in words[:count]])


def _set_field(bone: _Bone, key: str, values: list[str], line: int) -> None:
    if key == "name":
        bone.name = values[0] if values else ""
    elif key == "direction":
        bone.direction = unit(_numbers(values, 3, line))
    elif key == "length":
        bone.length = float(_numbers(values, 1, line)[0])
    elif key == "orientation" or (key == "axis" and len(values) != 1):
        bone.axis = _numbers(values, 3, line)
    elif key in ("dof", "order"):
        bone.freedoms = tuple(value.lower() for value in values)
        if not set(bone.freedoms) <= set(_DEGREES_OF_FREEDOM) or len(set(bone.freedoms)) < len(values):
            raise MotionError(f"Line {line} should list some of {', '.join(_DEGREES_OF_FREEDOM)}, each once. Mend it.")
    if key == "axis" and len(values) in (1, 4):
        bone.axis_order = values[-1].upper()
        if sorted(bone.axis_order) != list("XYZ"):
            raise MotionError(f"Line {line} should end in an order of axes, such as XYZ. Mend that line.")


def _read_skeleton(lines: list[Line]) -> _Body:
    root = bone = _Bone("root")
    body, bones, links, section = _Body({}, [], np.zeros(3), 1.0, True), [root], [], ""
    for line, (first, *values) in _words(lines):
        key = first.lower()
        if key.startswith(":"):
            section, bone = key[1:], root
        elif section == "units" and key == "length":
            body.length_unit = float(_numbers(values, 1, line)[0])
        elif section == "units" and key == "angle":
            body.in_degrees = not "".join(values).lower().startswith("rad")
        elif section == "root" and key == "position":
            body.position = _numbers(values, 3, line)
        elif section == "bonedata" and key == "begin":
            check_hierarchy(len(bones) + 1, 0, line)
            bones.append(bone := _Bone())
        elif section == "root" or (section == "bonedata" and bone is not root):
            _set_field(bone, key, values, line)
        elif section == "hierarchy" and key not in ("begin", "end"):
            links.append((line, key, [value.lower() for value in values]))
    if not links:
        raise MotionError(f"The skeleton ends at line {lines[-1][0]} with no :hierarchy. It is cut off: copy it again.")
    _link(body, {item.name.lower(): item for item in bones}, links, lines[-1][0])
    return body


def _link(body: _Body, bones: dict[str, _Bone], links: list[tuple[int, str, list[str]]], last_line: int) -> None:
    children: dict[str, list[tuple[int, str]]] = {}
    for line, parent, names in links:
        if unknown := [name for name in (parent, *names) if name not in bones]:
            raise MotionError(
                f"Line {line} names '{excerpt(unknown[0])}', which :bonedata does not describe. Mend that line."
            )
        children.setdefault(parent, []).extend((line, name) for name in names)
    waiting = [(0, "root", -1, 1)]
    while waiting:
        line, name, above, depth = waiting.pop()
        if name in body.bones:
            raise MotionError(f"Line {line} gives '{name}' a second parent. Mend that line.")
        check_hierarchy(len(body.bones) + 1, depth, line)
        waiting += [(at, child, len(body.bones), depth + 1) for at, child in reversed(children.get(name, []))]
        body.bones[name] = bones[name]
        body.parents.append(above)
    if loose := [name for name in bones if name not in body.bones]:
        raise MotionError(
            f"The :hierarchy ends at line {last_line} without '{loose[0]}'. It may be cut off: copy it again."
        )


def _read_frames(lines: list[Line], body: _Body) -> tuple[dict[str, Array], bool]:
    """Each moving bone's values, (frames, freedoms), and whether angles are in degrees."""
    rows: dict[str, list[Line]] = {}
    frames, previous, in_degrees, frame_line = 0, 0, body.in_degrees, 0

    def check_frame_is_whole(line: int) -> None:
        if missing := [name for name, own in rows.items() if len(own) < frames] or ["root"] * (not rows):
            raise MotionError(
                f"The frame from line {frame_line} to {line} lacks '{missing[0]}'. "
                "The file is damaged or cut off: copy it again."
            )

    for line, text in lines:
        first, *rest = text.partition("#")[0].split(None, 1) or [":"]
        if (name := first.lower()) in body.bones and frames:
            own = rows.setdefault(name, [])
            if len(own) != frames - 1:
                raise MotionError(
                    f"Line {line} has '{first}' twice in a frame, or in some frames only. Mend that frame."
                )
            own.append((line, "".join(rest)))
        elif not rest and re.fullmatch(r"[0-9]{1,9}", first):
            if frames:
                check_frame_is_whole(line)
                if int(first) != previous + 1:
                    raise MotionError(
                        f"Line {line} starts frame {first} after frame {previous}. Frames are missing: export again."
                    )
            frames, previous, frame_line = frames + 1, int(first), line
        elif name.startswith(":"):
            in_degrees = {":degrees": True, ":radians": False}.get(name, in_degrees)
        elif frames:
            raise MotionError(
                f"Line {line} has '{excerpt(first)}', which is no bone of the skeleton. "
                "Use the ASF file that was made with it."
            )
    if not frames:
        raise MotionError("The file has no frames. Export it again with its animation.")
    check_frame_is_whole(lines[-1][0])
    check_length(frames, len(body.bones))
    widths = {name: len(body.bones[name].freedoms) for name in rows}
    return {name: number_rows(own, widths[name]) for name, own in rows.items() if widths[name]}, in_degrees


def skeleton_file(path: Path) -> Path:
    """35_01.amc belongs to 35_01.asf, or else 35.asf."""
    stems = dict.fromkeys([path.stem, path.stem.rpartition("_")[0], path.stem.partition("_")[0]])
    wanted = [f"{stem}.asf" for stem in stems if stem]
    beside = {other.name.lower(): other for other in path.parent.iterdir()}
    if found := next((beside[name.lower()] for name in wanted if name.lower() in beside), None):
        return found
    raise MotionError(f"Its skeleton is missing. Put {' or '.join(reversed(wanted))} in the same folder.")


def read_amc(path: Path, corrections: Corrections) -> Source:
    lines, asf = read_lines(path), skeleton_file(path)
    try:
        body = _read_skeleton(read_lines(asf))
    except MotionError as error:
        raise MotionError(f"In its skeleton {asf.name}: {error}") from None
    values, in_degrees = _read_frames(lines, body)
    if not values:
        raise MotionError(f"No bone of {asf.name} is free to move. Use the ASF file that was made with this motion.")
    bones, frames = list(body.bones.values()), len(next(iter(values.values())))
    lines_of = np.array([bone.direction * bone.length for bone in bones])
    offsets = np.vstack([body.position, lines_of[body.parents[1:]]])  # a bone starts where its parent ends
    turns, translations = rotations.identity(frames, len(bones)), np.tile(offsets, (frames, 1, 1))
    for j, (name, bone) in enumerate(body.bones.items()):
        columns = dict(zip(bone.freedoms, values[name].T, strict=True)) if name in values else {}
        angles, moved = (
            np.column_stack([columns.get(kind + axis, np.zeros(frames)) for axis in "xyz"]) for kind in "rt"
        )
        order = "".join(dict.fromkeys([key[1].upper() for key in bone.freedoms if key[0] == "r"] + list("XYZ")))
        frame = euler.to_quaternion(np.radians(bone.axis) if body.in_degrees else bone.axis, bone.axis_order)
        turn = euler.to_quaternion(np.radians(angles) if in_degrees else angles, order)
        # A bone's angles are about its own axes, which are given in the world at rest.
        turns[:, j] = rotations.continuous(
            rotations.multiply(rotations.multiply(frame, turn), rotations.inverse(frame))
        )
        translations[:, j] += rotations.rotate(frame, moved) if j else moved
        for child in (child for child, parent in enumerate(body.parents) if parent == j and "l" in columns):
            translations[:, child] += (columns["l"] - bone.length)[:, None] * bone.direction
    skeleton = Skeleton(
        tuple(bone.name for bone in bones), tuple(body.parents), rotations.identity(len(bones)), offsets, lines_of
    )
    motion = with_roles(
        Motion(skeleton, corrections.rate or USUAL_RATE, turns, translations, unit_scales(frames, len(bones))),
        corrections,
    )
    if (corrections.up or axes.guess_up(motion)) == "Y":
        motion = axes.stood_up(motion)
    stated = units.UNITS["inch"] / body.length_unit if body.length_unit > 0 else None
    result = recognise(motion, corrections, stated)
    if not 0.5 < result.skeleton.stature < 2.6:  # not every exporter means inches
        result = recognise(motion, corrections)
    notes = (
        ()
        if corrections.rate
        else (
            Note.assumed(f"AMC files hold no frame rate, so {USUAL_RATE:g} fps is assumed. Set the rate to change it."),
        )
    )
    return Source(result, notes)
