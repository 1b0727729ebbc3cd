"""The steps that another action of the character shares with the one that reads it. It is read without those.

The reading action applies them itself further on, so they would otherwise be applied twice.
"""

import json
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Object

from ...core.recipes import recipe, stack
from ...core.recipes.stack import Box
from ...core.recipes.step import Step
from ..data import curves
from ..data.tracks import Track
from ..history import changes, originals, records
from ..history.rest_pose import RestPose


class Split(NamedTuple):
    kept: list[Step]
    left_out: list[str]  # the boxes' labels


def _what_it_does(box: Box) -> object:
    """A body has one size, and a preset is the same at any amount. Whether it is muted for now does not count."""
    if any(step.effect.resizes and step.settings.mode != "timing" for step in box.steps):
        return "size"
    return box.label if box.is_preset else (box.label, box.steps[0].settings, box.scope)


def split(track: Track, later: Sequence[Step]) -> Split:
    """Of the track that is read. `later` are the steps after the one that reads it."""
    again = [_what_it_does(box) for box in stack.boxes(later) if not any(own.effect.of_one_clip for own in box.steps)]
    boxes = [box for box in stack.boxes(records.record_of(track).steps) if not box.muted]
    kept = stack.flat(box for box in boxes if _what_it_does(box) not in again)
    return Split(kept, [box.label for box in boxes if _what_it_does(box) in again])


def has_new_edits(rig: Object, track: Track) -> bool:
    """Whether its keys hold work that none of its steps has taken in."""
    found = changes.since_last_step(rig, track, RestPose.of(rig))
    return found.edited and found.touched != frozenset()


def digest(track: Track, kept: Sequence[Step]) -> str:
    """Of its original with these steps. With none, it is that of the original's keys."""
    original = records.record_of(track).original
    of_keys = curves.digest_of_all((originals.track_in(original, track) if original else track).curves)
    made = [recipe.to_data(kept), [item.digest for step in kept for item in step.provenance.inputs]]
    return f"{of_keys} {zlib.crc32(json.dumps(made).encode()):x}" if kept else of_keys
