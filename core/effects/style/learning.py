"""Learning a style from pairs of clips."""

from collections.abc import Mapping
from pathlib import PureWindowsPath

from ...clip.motion import Motion
from ...notes import Note, told_once
from .learnt.learning import learn
from .model import Style


def learn_style(pairs: Mapping[str, tuple[Motion, Motion]]) -> tuple[Style, tuple[Note, ...]]:
    """Each is a neutral clip and a styled one, under the styled one's name."""
    learnt = {name: learn(*pair) for name, pair in pairs.items()}
    notes = told_once({PureWindowsPath(name).name: own for name, (_, own) in learnt.items()})
    return Style(examples=tuple(example for example, _ in learnt.values())), tuple(notes)
