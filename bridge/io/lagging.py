"""Which clips of an export have not had the steps that make the character what it is."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.notes import Kind, Note, listed
from ...core.recipes import rivals, stack
from ..data import keys, stored
from ..data.tracks import Track
from ..history import object_scale, records
from . import takes

_SAME_SIZE = 0.01  # ratio
_STILL = 1e-5


def suits(size: float, timed_for: float) -> bool:
    return abs(timed_for / size - 1) < _SAME_SIZE


def _moves(track: Track) -> bool:
    """A held pose has no timing and no manner."""
    first, last = track.key_range() or (0, 0)
    values = (keys.coordinates(curve)[:, 1] for curve in track.curves if curve.keyframe_points)
    return last - first >= 1.5 and any(np.ptp(own) > _STILL for own in values)


def mistimed(names: Sequence[str], way_out: str) -> list[Note]:
    if not names:
        return []
    text = f"{listed(names)} {'is' if len(names) == 1 else 'are'} timed for another size than the character has."
    return [Note(Kind.OTHER_ACTIONS, f"{text} {way_out}")]


def notes(rig: Object, tracks: Sequence[Track]) -> list[Note]:
    """For the actions that go into one file."""
    if len(tracks) < 2:
        return []
    tracks = [track for track in tracks if not stored.get(track.action, "layer")]
    clips = {takes.name_of(rig, track): records.timing_of(track) for track in tracks if _moves(track)}
    size = object_scale.size_of(rig)
    unsuited = [name for name, own in clips.items() if not (suits(size, own.size) or suits(size, own.pace))]
    model = next((name for name in clips if name not in unsuited), None)
    way_out = f"Play '{model}' and use Apply to Actions" if model else "Use Apply to Actions with a step of its size"
    found = mistimed(unsuited, f"{way_out}, then export again.")
    boxes = {name: [box for box in stack.boxes(own.steps) if box.is_a_trait] for name, own in clips.items()}
    traits = {rivals.kind_of(box): (name, box) for name in reversed(boxes) for box in boxes[name]}
    for kind, (name, box) in traits.items():
        if any(step.effect.resizes for step in box.steps):
            lacking = [other for other, own in clips.items() if other not in unsuited and own.pace == 1]
            lacking = lacking if clips[name].pace != 1 and name not in unsuited else []
        else:
            lacking = [other for other, own in boxes.items() if kind not in map(rivals.kind_of, own)]
        if lacking:
            text = (
                f"{listed(lacking)} {'has' if len(lacking) == 1 else 'have'} not had {box.label}, which '{name}' has."
            )
            found.append(Note(Kind.OTHER_ACTIONS, f"{text} If all should, play '{name}' and use Apply to Actions."))
    return found
