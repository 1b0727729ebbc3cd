"""Learning a style from pairs of clips."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PureWindowsPath

from ...clip.motion import Motion
from ...notes import Note, listed, told_once
from .learnt.learning import learn
from .model import Style


def learn_style(pairs: Mapping[str, tuple[Motion, Motion]]) -> tuple[Style, tuple[Note, ...]]:
    """Each is a neutral clip and a styled one, under the styled one's name."""
    learnt = {name: learn(*pair) for name, pair in pairs.items()}
    notes = told_once({PureWindowsPath(name).name: own for name, (_, own) in learnt.items()})
    examples = tuple(replace(example, name=PureWindowsPath(name).name) for name, (example, _) in learnt.items())
    if len(pairs) > 1:
        notes.insert(0, Note.done(f"Learnt from {len(pairs)} pairs: {listed([own.name for own in examples])}."))
    return Style(examples=examples), tuple(notes)
