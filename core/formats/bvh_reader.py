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
from ..maths import euler, rotations
from ..maths.vectors import Array
from ..notes import Note
from . import axes
from .source import BvhLayout, Source
from .text import Line, check_hierarchy, excerpt, number, number_rows, read_lines

USUAL_RATE = 30.0
# BVH has no field for a unit. Where it cannot be told from the size, our writer appends it to the
# frame time, after 20 decimals and so below what any reader's floats can hold.
UNIT_MARK = re.compile(r"\d+\.\d{20}00(\d{15})")
UNIT_MARK_SCALE = 1e12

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
            keyword, text = found.group().split()[0].upper(), text[found.end() :].lstrip()
            # A name may hold any word, so only a brace ends it.
            stop = re.search("[{]", text) if keyword in ("ROOT", "JOINT") else _KEYWORD.search(text)
            end = 0 if keyword in "{}" else stop.start() if stop else len(text)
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
            setattr(joints[owner], "tip" if current is None else "offset", offset)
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


def _motion_header(lines: list[Line]) -> tuple[float, Line, int]:
    """The frame count, the frame time's line and text, and how many lines they take."""
    found: dict[str, Line] = {}
    for used, (line, text) in enumerate(lines[:4], 1):
        for key, value in re.findall(r"(frames|frame\s*time)\b\s*:?\s*(\S+)", text, re.IGNORECASE):
            found["count" if key.lower() == "frames" else "time"] = (line, value)
        if len(found) == 2:
            return number(found["count"][1], found["count"][0]), found["time"], used
    raise MotionError(f"'Frames:' and 'Frame Time:' should follow MOTION on line {lines[0][0]}. Export the file again.")


def rate_of(frame_time: float) -> float:
    """The rate meant by a rounded frame time: 0.008333 is 120, and 0.033367 is 29.97."""
    rate = 1 / frame_time
    meant = min((round(rate), round(rate * 1.001) / 1.001), key=lambda usual: abs(usual - rate))
    return meant if abs(meant / rate - 1) < 2e-4 else rate


def _samples(joints: list[_Joint], rows: Array) -> tuple[Array, Array, Array]:
    turns = rotations.identity(len(rows), len(joints))
    translations = np.tile(np.array([joint.offset for joint in joints]), (len(rows), 1, 1))
    scaled = any(channel.endswith("scale") for joint in joints for channel in joint.channels)
    scales = np.ones(translations.shape) if scaled else unit_scales(len(rows), len(joints))
    columns = iter(rows.T)
    for j, joint in enumerate(joints):
        degrees = np.zeros((len(rows), 3))
        for channel in joint.channels:
            target = {"position": translations[:, j], "rotation": degrees, "scale": scales[:, j]}[channel[1:]]
            target[:, "XYZ".index(channel[0])] = next(columns)
        turns[:, j] = rotations.continuous(euler.to_quaternion(np.radians(degrees), euler_order(joint.channels)))
    return turns, translations, scales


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


def read_bvh(path: Path, corrections: Corrections) -> Source:
    lines = read_lines(path)
    start = next((i for i, (_, text) in enumerate(lines[:100]) if text.lstrip()[:9].upper() == "HIERARCHY"), None)
    if start is None:
        raise MotionError("The file does not open with HIERARCHY, so it is no BVH. Check its type, or export it again.")
    split = next((i for i in range(start, len(lines)) if _MOTION.fullmatch(lines[i][1])), None)
    if split is None:
        raise MotionError(f"The file ends at line {lines[-1][0]} with no MOTION section. It is cut off: copy it again.")
    first = (lines[start][0], lines[start][1].lstrip()[9:])
    joints = _hierarchy([first, *lines[start + 1 : split], (lines[split][0], "}" * lines[split][1].count("}"))])
    count, (time_line, time_text), used = _motion_header(lines[split : split + 4])
    data, width = lines[split + used :], sum(len(joint.channels) for joint in joints)
    if not data or not width:
        raise MotionError(f"The file has no frames after line {time_line}. Export it again with its animation.")
    check_length(len(data), len(joints))
    rows = number_rows(data, width)

    notes = []
    if count != len(rows):
        notes.append(
            Note.warning(
                f"The frame count on line {lines[split + used - 2][0]} says {count:.0f}, but the file holds "
                f"{len(rows)} "
                f"frames, ending on line {data[-1][0]}. Those were read"
                + ("; it may be cut off." if count > len(rows) else ".")
            )
        )
    frame_time = number(time_text, time_line)
    rate = corrections.rate or (rate_of(frame_time) if 1e-4 <= frame_time <= 10 else None)
    if rate is None:
        notes.append(
            Note.assumed(
                f"Line {time_line} has no usable frame time, so {USUAL_RATE:g} fps is assumed. "
                "Set the rate to change it."
            )
        )
    skeleton = Skeleton(
        _unique([joint.name for joint in joints]),
        tuple(joint.parent for joint in joints),
        rotations.identity(len(joints)),
        np.array([joint.offset for joint in joints]),
        np.array([joint.tip or [0.0] * 3 for joint in joints]),
    )
    motion = with_roles(Motion(skeleton, rate or USUAL_RATE, *_samples(joints, rows)), corrections)
    up = corrections.up or axes.guess_up(motion)
    mark = UNIT_MARK.fullmatch(time_text)
    unit = int(mark.group(1)) / UNIT_MARK_SCALE if mark else None
    ends = frozenset(j for j, joint in enumerate(joints) if joint.tip is not None)
    layout = BvhLayout(tuple(joint.channels for joint in joints), ends, up)
    return Source(recognise(axes.stood_up(motion) if up == "Y" else motion, corrections, unit), tuple(notes), layout)
