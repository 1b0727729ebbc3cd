"""Giving a skeleton the root bone that a step asks for. It comes before all steps, so that they see the same joints."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count

import numpy as np

from ..anatomy import root_bone
from ..clip.joint_adding import with_joint_above
from ..clip.motion import Motion
from ..formats.assets.character import Character
from ..formats.source import Source
from ..notes import Note
from .step import Step

_CHANNELS = ("Xposition", "Yposition", "Zposition", "Zrotation", "Xrotation", "Yrotation")


def name_for(motion: Motion, steps: Sequence[Step], taken: Sequence[str] = ()) -> str | None:
    """None if no bone is to be added."""
    if not any(step.adds_root for step in steps) or root_bone.root_of(motion) is not None:
        return None
    names = chain(["root", "root_motion"], (f"root_motion_{number}" for number in count(2)))
    return next(name for name in names if name not in (*motion.skeleton.names, *taken))


def note_of(name: str) -> Note:
    return Note.done(f"Added the bone '{name}'.")


def to_source(source: Source, steps: Sequence[Step]) -> Source:
    if (name := name_for(source.motion, steps)) is None:
        return source
    layout = source.bvh_layout
    if layout:
        ends = frozenset(joint + 1 for joint in layout.end_sites)
        layout = replace(layout, channels=(_CHANNELS, *layout.channels), end_sites=ends)
    skeleton = source.motion.skeleton
    tops = skeleton.children(-1 if skeleton.names[0] else 0)  # a first joint without a name is the rig's object
    return Source(with_joint_above(source.motion, tops, name, np.zeros(3)), (*source.notes, note_of(name)), layout)


def to_character(character: Character, steps: Sequence[Step]) -> tuple[Character, list[Note]]:
    if (
        not any(step.adds_root for step in steps)
        or (name := name_for(character.standard, steps, character.asset.names)) is None
    ):
        return character, []
    unread = Note.warning("VRM players read no root bone, so the hips carry the travel.")
    return character.with_root(name), [unread if character.asset.played else note_of(name)]
