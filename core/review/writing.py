"""The review as one HTML file that needs nothing else."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis.quality import GRADES
from ..analysis.repeating import is_cycle
from ..analysis.speed import travel_speed
from ..anatomy import root_bone
from ..clip import timing
from ..clip.motion import Motion
from ..formats.disk.writing import write_text
from ..maths.vectors import Array
from .findings import find_faults
from .skins import Figure

_PAGE = Path(__file__).with_name("page")
_HIGHEST_RATE = 60  # keys a second


@dataclass(frozen=True, eq=False)
class Shown:
    motion: Motion
    figure: Figure


class _Arrays:
    """Each is held once, however many files have it, and is named by its place."""

    def __init__(self) -> None:
        self.places: dict[bytes, int] = {}

    def add(self, values: Array, kind: str = "<f4") -> int:
        return self.places.setdefault(np.ascontiguousarray(values, kind).tobytes(), len(self.places))

    def channels(self, motion: Motion) -> list[list[int]]:
        """Each joint's position, quaternion and scale, with one key where they hold still."""
        parts = motion.translations, motion.rotations[..., [1, 2, 3, 0]], motion.scales
        return [
            [
                self.add(own if np.ptp(own, axis=0).max() > 1e-6 else own[:1])
                for own in (part[:, joint] for part in parts)
            ]
            for joint in range(len(motion.skeleton))
        ]


def _figure(figure: Figure, arrays: _Arrays) -> dict[str, Any]:
    parts = [
        {
            "vertices": arrays.add(part.vertices),
            "triangles": arrays.add(part.triangles, "<u4"),
            "joints": arrays.add(part.joints, "<u2"),
            "weights": arrays.add(part.weights),
            "isProp": part.is_prop,
        }
        for part in figure.parts
    ]
    return {"parents": figure.bind_pose.skeleton.parents, "bind": arrays.channels(figure.bind_pose), "parts": parts}


def _side(shown: Shown, figures: list[Figure], arrays: _Arrays) -> dict[str, Any]:
    motion = shown.motion
    keyed = timing.at_rate(motion, _HIGHEST_RATE) if motion.rate > _HIGHEST_RATE and len(motion) > 1 else motion
    return {
        "figure": figures.index(shown.figure),
        "channels": arrays.channels(keyed),
        "keys": len(keyed),
        "frames": len(motion),
        "duration": motion.duration,
        "speed": travel_speed(motion),
        "hips": root_bone.body_of(motion),
        "floor": motion.setup.floor,
        "stature": motion.skeleton.stature,
    }


def write_review(path: Path, pairs: Mapping[str, tuple[Shown, Shown]], notes: Sequence[str] = ()) -> None:
    """Each pair is a source and its result."""
    faults, seams = find_faults({name: (before.motion, after.motion) for name, (before, after) in pairs.items()})
    arrays, figures = _Arrays(), list(dict.fromkeys(shown.figure for pair in pairs.values() for shown in pair))

    def severity(name: str) -> tuple[float, float]:
        return next(((-fault.grade, -fault.excess) for fault in faults[name]), (0, 0))

    clips = [
        {
            "name": name,
            "grade": GRADES[faults[name][0].grade if faults[name] else 0],
            "loops": is_cycle(pairs[name][0].motion, name),
            "faults": [{"grade": GRADES[own.grade], "frame": own.frame, "text": own.text} for own in faults[name]],
            "sides": [_side(shown, figures, arrays) for shown in pairs[name]],
        }
        for name in sorted(pairs, key=severity)
    ]
    data = {
        "notes": [*filter(None, [seams]), *notes],
        "clips": clips,
        "figures": [_figure(own, arrays) for own in figures],
    }
    data["arrays"] = [base64.b64encode(own).decode() for own in arrays.places]
    scripts = "".join(f"<script>{(_PAGE / name).read_text('utf-8')}</script>\n" for name in ("three.js", "review.js"))
    as_text = json.dumps(data).replace("<", "\\u003c")  # no name can then end the element
    page = (_PAGE / "index.html").read_text("utf-8")
    write_text(path, f'{page}<script id="data" type="application/json">{as_text}</script>\n{scripts}')
