"""Steps that carry what was measured on clips, so that they work later without them."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from pathlib import Path

from ..analysis.expressivity import measure
from ..analysis.gesture import habits
from ..clip.motion import Motion
from ..effects.acting import stored
from ..effects.acting.learning import learn_style
from ..effects.acting.model import Style
from ..errors import UsageError
from ..formats.pairs import clip_list, from_folders, in_pairs
from ..notes import texts
from . import presets
from .step import Step

Clips = str | Sequence[str]


def profile_steps(model: Motion) -> list[Step]:
    measures = astuple(measure(model)) + astuple(habits.measure(model))
    return [Step.of("clone_expressivity", {"profile": [round(value, 5) for value in measures]})]


def style_steps(style: Style) -> list[Step]:
    return [Step.of("apply_style", {"style": stored.as_data(style)})]


def save_style(name: str, neutral: Clips, styled: Clips, load: Callable[[str], Motion], replace: bool) -> Path:
    """Each side is a clip, a list or a folder. What could not be learnt is said in the preset's description."""
    names = in_pairs(*from_folders(clip_list(neutral), clip_list(styled)))
    if not names:
        raise UsageError("Save Style needs a styled clip. Name one.")
    style, notes = learn_style({acted: (load(plain), load(acted)) for plain, acted in names})
    return presets.save(name, style_steps(style), " ".join(texts(notes)), replace)
