"""Reading an Acclaim skeleton (ASF)."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import MotionError
from ..maths.vectors import Array, unit
from ..notes import Note
from .text import Line, check_hierarchy, excerpt, number, read_lines

_DEGREES_OF_FREEDOM = ("tx", "ty", "tz", "rx", "ry", "rz", "l")
_DECIMAL_COMMA = re.compile(r"[-+\u2212]?\d+,\d+([eE][-+]?\d+)?")
_RATES = (1, 10_000)  # frames a second
RATE_KEYWORD = ":samples-per-second"


@dataclass
class Bone:
    name: str = ""
    line: int = 0
    direction: Array = field(default_factory=lambda: np.zeros(3))
    length: float = 0.0
    axis: Array = field(default_factory=lambda: np.zeros(3))  # Euler angles; for the root, its orientation
    axis_order: str = "XYZ"
    freedoms: tuple[str, ...] = ()
    stated: set[str] = field(default_factory=set)  # the keywords that the file has for it


@dataclass
class AsfSkeleton:
    bones: dict[str, Bone] = field(default_factory=dict)  # by lower-case name, parents first
    parents: list[int] = field(default_factory=list)
    position: Array = field(default_factory=lambda: np.zeros(3))
    length_unit: float = 1.0  # file units in an inch
    in_degrees: bool = True
    rate: float | None = None


@dataclass(frozen=True)
class _Link:
    line: int
    parent: str
    children: list[str]


def spaced(text: str) -> str:
    """Without its comment, and with spaces for commas and parentheses. A number's one comma, as in 1,5, is decimal."""
    text = text.partition("#")[0].replace("(", " ").replace(")", " ")
    if "," not in text:
        return text
    words = (word.strip(",") for word in text.split())
    return " ".join(word if _DECIMAL_COMMA.fullmatch(word) else word.replace(",", " ") for word in words)


def _numbers(words: list[str], count: int, line: int) -> Array:
    if len(words) < count:
        raise MotionError(f"Line {line} should have {count} number(s). Mend that line.")
    return np.array([number(word, line) for word in words[:count]])


def stated_rate(words: list[str], line: int) -> float:
    rate = float(_numbers(words, 1, line)[0])
    if not _RATES[0] <= rate <= _RATES[1]:
        raise MotionError(f"Line {line} should give a rate from {_RATES[0]} to {_RATES[1]}. Mend or delete that line.")
    return rate


def _set_field(bone: Bone, key: str, values: list[str], line: int) -> None:
    bone.stated.add(key)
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


def _parse(lines: list[Line]) -> AsfSkeleton:
    body = AsfSkeleton()
    root = Bone("root")
    bones = [root]
    links: list[_Link] = []
    section = ""
    bone = root  # the one being described
    for line, text in lines:
        if not (words := spaced(text).split()):
            continue
        key = words[0].lower()
        values = words[1:]
        if key == RATE_KEYWORD:
            body.rate = stated_rate(values, line)
        elif key.startswith(":"):
            section = key[1:]
            bone = root
        elif section == "units" and key == "length":
            body.length_unit = float(_numbers(values, 1, line)[0])
        elif section == "units" and key == "angle":
            body.in_degrees = not "".join(values).lower().startswith("rad")
        elif section == "root" and key == "position":
            body.position = _numbers(values, 3, line)
        elif section == "bonedata" and key == "begin":
            check_hierarchy(len(bones) + 1, 0, line)
            bone = Bone(line=line)
            bones.append(bone)
        elif section == "root" or (section == "bonedata" and bone is not root):
            _set_field(bone, key, values, line)
        elif section == "hierarchy" and key not in ("begin", "end"):
            links.append(_Link(line, key, [value.lower() for value in values]))
    last_line = lines[-1][0]
    if not links:
        raise MotionError(f"The skeleton ends at line {last_line} with no :hierarchy. It is cut off: copy it again.")
    _link(body, _by_name(bones), links, last_line)
    return body


def _by_name(bones: list[Bone]) -> dict[str, Bone]:
    found: dict[str, Bone] = {}
    for bone in bones:
        if not bone.name or bone.name.lower() in found:
            raise MotionError(f"The bone from line {bone.line} has no name of its own. Give it one.")
        found[bone.name.lower()] = bone
    return found


def _link(body: AsfSkeleton, bones: dict[str, Bone], links: list[_Link], last_line: int) -> None:
    children: dict[str, list[tuple[int, str]]] = {}
    for link in links:
        if unknown := [name for name in (link.parent, *link.children) if name not in bones]:
            raise MotionError(
                f"Line {link.line} names '{excerpt(unknown[0])}', which :bonedata does not describe. Mend that line."
            )
        children.setdefault(link.parent, []).extend((link.line, name) for name in link.children)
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


def _omissions(body: AsfSkeleton, path: Path) -> list[Note]:
    _, *bones = body.bones.values()
    moving = [bone for bone in bones if bone.freedoms]
    notes = []
    for keyword, needing, outcome in (
        ("length", bones, "it is taken as zero"),
        ("direction", [bone for bone in bones if bone.length], "the length is taken as zero"),
        ("axis", moving, "the world's axes are taken"),
    ):
        if lacking := [bone for bone in needing if keyword not in bone.stated]:
            more = f" and {len(lacking) - 1} more" if len(lacking) > 1 else ""
            which = f"'{lacking[0].name}' (line {lacking[0].line}){more}"
            notes.append(Note.warning(f"{path.name} gives no {keyword} for {which}, so {outcome}. Add it there."))
    return notes


def read_asf(path: Path) -> tuple[AsfSkeleton, list[Note]]:
    try:
        body = _parse(read_lines(path))
    except MotionError as error:
        raise MotionError(f"In its skeleton {path.name}: {error}") from None
    return body, _omissions(body, path)


def skeleton_file(path: Path) -> Path:
    """The ASF file beside an AMC file that has its name, or else the longest start of it before an underscore."""
    parts = path.stem.split("_")
    stems = ["_".join(parts[:count]) for count in range(len(parts), 0, -1)]
    wanted = [f"{stem}.asf" for stem in stems if stem]
    try:
        beside = {name.lower(): name for name in os.listdir(path.parent)}
    except OSError:  # a folder that may be entered, but not listed
        beside = {}
    for name in wanted:
        found = path.with_name(beside.get(name.lower(), name))
        if os.path.isfile(found):
            return found
    raise MotionError(f"Its skeleton is missing. Put {' or '.join(reversed(wanted))} in the same folder.")
