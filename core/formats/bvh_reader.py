"""Reading Biovision Hierarchy files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..anatomy.recognition import Corrections, recognise, with_roles
from ..clip.motion import Motion, unit_scales
from ..clip.skeleton import Skeleton
from ..clip.timing import check_length
from ..errors import MotionError
from ..maths import euler, quat
from ..maths.vectors import Array
from ..notes import Note
from . import axes
from .source import BvhLayout, Source
from .text import Line, check_hierarchy, excerpt, number, number_rows, read_lines_with_names

USUAL_RATE = 30.0
# BVH has no field for a unit. Where it cannot be told from the size, our writer appends it to the
# frame time, after 20 decimals and so below what any reader's floats can hold.
UNIT_MARK = re.compile(r"\d+\.\d{20}00(\d{15})")
UNIT_MARK_SCALE = 1e12
_FRAME_TIMES = (1e-4, 10)  # seconds
_ROUNDING = 2e-4  # how far a written frame time may be from the one meant, as a share of it
_TITLE_LINES = 100
_MOTION_HEADER_LINES = 4

_CHANNELS = {f"{axis}{kind}".lower(): f"{axis}{kind}" for axis in "XYZ" for kind in ("position", "rotation", "scale")}
_KEYWORD = re.compile(r"[{}]|(?:ROOT|JOINT|End\s+Site|OFFSET|CHANNELS)\b", re.IGNORECASE)
_MOTION = re.compile(r"[\s}]*MOTION\s*(?:Frames\b.*)?", re.IGNORECASE)


@dataclass
class _Joint:
    name: str
    parent: int
    offset: list[float] | None = None
    channels: tuple[str, ...] = ()
    tip: list[float] | None = None


def _statements(lines: list[Line]) -> Iterator[tuple[int, str, str]]:
    """Line, keyword and the text that follows it, wherever the line breaks fall."""
    for line, text in lines:
        text = text.strip()
        while text and not text.startswith(("#", "//")):
            if not (found := _KEYWORD.match(text)):
                raise MotionError(
                    f"Line {line} has '{excerpt(text)}', which is no part of a BVH hierarchy. Mend that line."
                )
            keyword = found.group().split()[0].upper()
            text = text[found.end() :].lstrip()
            # A name may hold any word, so only a brace ends it.
            stop = re.search("[{]", text) if keyword in ("ROOT", "JOINT") else _KEYWORD.search(text)
            end = stop.start() if stop else len(text)
            if keyword in "{}":
                end = 0
            yield line, keyword, text[:end].strip()
            text = text[end:]


def _hierarchy(lines: list[Line]) -> list[_Joint]:
    joints: list[_Joint] = []
    inside: list[int | None] = []  # None is an End Site
    opening: list[int | None] = []
    for line, keyword, rest in _statements(lines):
        current = inside[-1] if inside else None
        if keyword == "{" and opening:
            inside.append(opening.pop())
        elif opening:
            raise MotionError(f"Line {line} should have '{{' before {keyword}. Mend that line.")
        elif (keyword == "ROOT" and not inside) or (keyword == "JOINT" and current is not None):
            check_hierarchy(len(joints) + 1, len(inside) + 1, line)
            opening.append(len(joints))
            joints.append(_Joint(rest or f"Joint{len(joints)}", -1 if current is None else current))
        elif keyword == "END" and current is not None:
            opening.append(None)
        elif keyword == "}" and inside:
            if inside.pop() is not None and current is not None and joints[current].offset is None:
                raise MotionError(f"Line {line} closes '{joints[current].name}', which has no OFFSET. Add one.")
        elif keyword == "OFFSET" and inside:
            offset = [number(word, line) for word in rest.split()]
            if len(offset) != 3:
                raise MotionError(f"Line {line} should have three numbers after OFFSET. Mend that line.")
            owner = next(joint for joint in reversed(inside) if joint is not None)
            if current is None:
                joints[owner].tip = offset
            else:
                joints[owner].offset = offset
        elif keyword == "CHANNELS" and current is not None and current == len(joints) - 1:
            joints[current].channels = _channels(rest.split(), line)
        else:
            raise MotionError(f"Line {line} has {keyword} out of place. Check the braces above it.")
    if inside or opening or not joints:
        raise MotionError(f"The hierarchy is not complete by line {lines[-1][0]}. Check its braces, or export again.")
    return joints


def _channels(words: list[str], line: int) -> tuple[str, ...]:
    channels = tuple(_CHANNELS.get(word.lower(), "") for word in words[1:])
    if not words or number(words[0], line) != len(channels) or "" in channels or len(set(channels)) < len(channels):
        raise MotionError(f"Line {line} should have a count and that many channels, such as Xrotation. Mend that line.")
    return channels


def _motion_header(lines: list[Line]) -> tuple[Line, Line, int]:
    """The frame count and the frame time, each as its line and text, and how many lines they take."""
    found: dict[str, Line] = {}
    for used, (line, text) in enumerate(lines, 1):
        for key, value in re.findall(r"(frames|frame\s*time)\b\s*:?\s*(\S+)", text, re.IGNORECASE):
            found["count" if key.lower() == "frames" else "time"] = (line, value)
        if len(found) == 2:
            return found["count"], found["time"], used
    raise MotionError(f"'Frames:' and 'Frame Time:' should follow MOTION on line {lines[0][0]}. Export the file again.")


def rate_of(frame_time: float) -> float:
    """The rate meant by a rounded frame time: 0.008333 is 120, and 0.033367 is 29.97."""
    rate = 1 / frame_time
    meant = min((round(rate), round(rate * 1.001) / 1.001), key=lambda usual: abs(usual - rate))
    return meant if abs(meant / rate - 1) < _ROUNDING else rate


def _samples(joints: list[_Joint], rows: Array) -> tuple[Array, Array, Array]:
    """From (frames, channels): rotations (frames, joints, 4), translations and scales (frames, joints, 3)."""
    rotations = quat.identity(len(rows), len(joints))
    translations = np.tile(np.array([joint.offset for joint in joints]), (len(rows), 1, 1))
    scaled = any(channel.endswith("scale") for joint in joints for channel in joint.channels)
    scales = np.ones(translations.shape) if scaled else unit_scales(len(rows), len(joints))
    columns = iter(rows.T)
    for j, joint in enumerate(joints):
        degrees = np.zeros((len(rows), 3))
        for channel in joint.channels:
            target = {"position": translations[:, j], "rotation": degrees, "scale": scales[:, j]}[channel[1:]]
            target[:, "XYZ".index(channel[0])] = next(columns)
        rotations[:, j] = quat.continuous(euler.to_quaternion(np.radians(degrees), euler_order(joint.channels)))
    return rotations, translations, scales


def _rest_row(joints: list[_Joint]) -> list[float]:
    return [
        {"position": joint.offset or [0.0] * 3, "rotation": [0.0] * 3, "scale": [1.0] * 3}[channel[1:]][
            "XYZ".index(channel[0])
        ]
        for joint in joints
        for channel in joint.channels
    ]


def euler_order(channels: tuple[str, ...]) -> str:
    """BVH lists rotations from the outermost in, the reverse of the order they are applied in."""
    listed = [channel[0] for channel in channels if channel.endswith("rotation")]
    return "".join(reversed(listed + [axis for axis in "ZXY" if axis not in listed]))


def _unique(names: list[str]) -> tuple[str, ...]:
    seen: dict[str, None] = {}
    for index, name in enumerate(names):
        while name in seen:
            name = f"{name}.{index:03}"
        seen[name] = None
    return tuple(seen)


def _sections(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """What follows the word HIERARCHY, and the lines from MOTION on."""
    opening = enumerate(lines[:_TITLE_LINES])
    start = next((i for i, (_, text) in opening if text.lstrip().upper().startswith("HIERARCHY")), None)
    if start is None:
        raise MotionError("The file does not open with HIERARCHY, so it is no BVH. Check its type, or export it again.")
    split = next((i for i in range(start, len(lines)) if _MOTION.fullmatch(lines[i][1])), None)
    if split is None:
        raise MotionError(f"The file ends at line {lines[-1][0]} with no MOTION section. It is cut off: copy it again.")
    first_line, first_text = lines[start]
    last_line, last_text = lines[split]
    after_the_word = (first_line, first_text.lstrip()[len("HIERARCHY") :])
    closing_braces = (last_line, "}" * last_text.count("}"))
    return [after_the_word, *lines[start + 1 : split], closing_braces], lines[split:]


def _wrong_count(stated: float, line: int, data: list[Line]) -> Note:
    ending = "; it may be cut off." if stated > len(data) else "."
    return Note.warning(
        f"The frame count on line {line} says {stated:.0f}, but the file holds {len(data)} frames, "
        f"ending on line {data[-1][0]}. Those were read{ending}"
    )


def read_bvh(path: Path, corrections: Corrections, may_be_a_pose: bool = False) -> Source:
    """A file that states no frames gives its rest pose, if it `may_be_a_pose`."""
    lines, about_encoding = read_lines_with_names(path)
    hierarchy, lines = _sections(lines)
    joints = _hierarchy(hierarchy)
    (count_line, count_text), (time_line, time_text), used = _motion_header(lines[:_MOTION_HEADER_LINES])
    count = number(count_text, count_line)
    data = lines[used:]
    width = sum(len(joint.channels) for joint in joints)
    if may_be_a_pose and not data and not count:
        data, count = [(time_line, " ".join(map(str, _rest_row(joints))))], 1
    if not data or not width:
        raise MotionError(f"The file has no frames after line {time_line}. Export it again with its animation.")
    check_length(len(data), len(joints))
    rows = number_rows(data, width)

    notes = [] if count == len(data) else [_wrong_count(count, count_line, data)]
    frame_time = number(time_text, time_line)
    rate = corrections.rate or (rate_of(frame_time) if _FRAME_TIMES[0] <= frame_time <= _FRAME_TIMES[1] else None)
    if rate is None:
        assumed = f"Line {time_line} has no usable frame time, so {USUAL_RATE:g} fps is assumed."
        notes.append(Note.assumed(f"{assumed} Set the rate to change it."))
    skeleton = Skeleton(
        _unique([joint.name for joint in joints]),
        tuple(joint.parent for joint in joints),
        quat.identity(len(joints)),
        np.array([joint.offset for joint in joints]),
        np.array([joint.tip or [0.0] * 3 for joint in joints]),
    )
    motion = with_roles(Motion(skeleton, rate or USUAL_RATE, *_samples(joints, rows)), corrections)
    up, about_up = axes.up_axis(motion, corrections.up)
    mark = UNIT_MARK.fullmatch(time_text)
    unit = int(mark.group(1)) / UNIT_MARK_SCALE if mark else None
    ends = frozenset(j for j, joint in enumerate(joints) if joint.tip is not None)
    layout = BvhLayout(tuple(joint.channels for joint in joints), ends, up)
    return Source(recognise(axes.stood_up(motion, up), corrections, unit), (*about_encoding, *notes, *about_up), layout)
